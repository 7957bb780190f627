"""The texts that are classified or compared, each of which is held whole with all its n-grams."""

from typing import Any

from plsasim.io.limits import check_length
from plsasim.text.cleaning.repairs import FIRST_RULES, repair_message
from plsasim.text.inputs import texts_of

LONGEST = 5_000_000  # characters; an intent classifier takes about 140 bytes for each


def messages_of(documents: Any) -> list[str]:
    texts = list(texts_of(documents))
    for position, text in enumerate(texts):
        if len(text) > LONGEST:
            check_message(text, f"text {position}")
    return texts


def repaired(texts: list[str], rules: int) -> list[str]:
    """As a model with this edition of the rules reads them."""
    return texts if rules == FIRST_RULES else list(map(repair_message, texts))


def check_message(text: str, name: str) -> None:
    check_length(text, LONGEST, f"{name}, which starts {text[:30]!r},", "Split or shorten it")
