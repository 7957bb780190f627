"""The repairs in their order. Each is a function of the one text, and is imported when needed."""

from collections.abc import Callable
from functools import cache
from importlib import import_module

from plsasim._base.checks import check_integer
from plsasim._base.storage.file_format import State
from plsasim._kernels.damage import find_signs
from plsasim.text.cleaning.draft import Draft

# Whatever is saved keeps the edition of the rules that read its text. The first made no repairs.
FIRST_RULES, RULES = 1, 2
MOST_LAYERS = 3

_LAYERS = ("escapes", "transport", "mojibake")  # any of these can hide another
_WORDS = ("invisible", "look_alikes", "apostrophes", "hyphens")
_FOR_DOCUMENTS = (*_WORDS, "placeholders", "social")


def repair_document(text: str, named: frozenset[str] = frozenset()) -> str:
    """The text as its author meant it. What is `named` is neither split nor removed."""
    if (signs := find_signs(text)) is None:
        return text
    draft = Draft(text, signs, named)
    _apply(draft, ("uuencoded",))
    _decode(draft)
    _apply(draft, _FOR_DOCUMENTS)
    return draft.text


def repair_message(text: str) -> str:
    """For intents and paraphrases, in which a placeholder or a handle may be the very point."""
    if (signs := find_signs(text)) is None:
        return text
    draft = Draft(text, signs, frozenset())
    _decode(draft)
    _apply(draft, _WORDS)
    if draft.needs("social"):
        from plsasim.text.cleaning.social import repair_message

        repair_message(draft)
    return draft.text if draft.text.strip() else text


def check_rules(rules: int) -> int:
    return check_integer("rules", rules, FIRST_RULES, RULES)


def stored_rules(state: State) -> int:
    return check_rules(state.get("rules", FIRST_RULES))


def _decode(draft: Draft) -> None:
    for _ in range(MOST_LAYERS):
        before = draft.text
        for sign in _LAYERS:
            if sign in draft.signs:
                _apply(draft, (sign,))
        if draft.text is before or not draft.signs:
            break


def _apply(draft: Draft, signs: tuple[str, ...]) -> None:
    for sign in signs:
        if draft.needs(sign):
            _repair_of(sign)(draft)


@cache
def _repair_of(sign: str) -> Callable[[Draft], None]:
    return import_module(f"{__package__}.{sign}").repair
