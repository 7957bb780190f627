"""The pipeline for every language that has no tagger: lower-cased words, no parts of speech."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from plsasim.text.languages.interface import TAG_IDS, Language, Readings
from plsasim.text.languages.neutral.codes import NAMES, UNDETERMINED, resolve_code

__all__ = ["UNDETERMINED", "function_words", "language", "resolve_code", "shape_tag"]

# The languages for which NLTK has a Snowball stemmer.
_STEMMED = (
    "ar", "da", "de", "en", "es", "fi", "fr", "hu", "it", "nl", "no", "pt", "ro", "ru", "sv",
)  # fmt: skip


def shape_tag(form: str) -> str:
    """X for a word, NUM for a number and PUNCT for anything else."""
    if not form or any(map(str.isalpha, form)):
        return "X"
    return "NUM" if any(map(str.isnumeric, form)) else "PUNCT"


class NeutralTagger:
    """Gives each form one reading, whatever its context."""

    def tag(
        self,
        forms: Sequence[str],
        tokens: NDArray[np.int32],
        offsets: NDArray[np.int64],
        n_threads: int,
    ) -> NDArray[np.uint8]:
        return np.zeros(len(tokens), np.uint8)

    def read(self, forms: list[str], codes: NDArray[np.uint8]) -> Readings:
        # str.lower turns the Turkish İ into an i with a second, combining dot.
        lemmas = [form.replace("İ", "i").lower() for form in forms]
        tags = np.array([TAG_IDS[shape_tag(form)] for form in forms], np.uint8)
        return Readings(lemmas, tags, np.zeros(len(forms), np.uint8))


@cache
def function_words() -> dict[str, frozenset[str]]:
    """The model-labelled function words of each language that has a list, by code."""
    lists: dict[str, frozenset[str]] = {}
    for line in (files(__name__) / "function_words.txt").read_text("utf-8").splitlines():
        code, *words = line.split()
        if code != "#":
            lists[code] = lists.get(code, frozenset()).union(words)
    return lists


@cache
def language(code: str) -> Language:
    """The neutral pipeline, with the stop words and stemmer that exist for this code."""
    code = resolve_code(code)
    return Language(
        code=code,
        tagger=NeutralTagger,
        stop_words=function_words().get(code, frozenset()),
        patterns=("X X",),
        snowball=NAMES[code] if code in _STEMMED else None,
        is_tagged=False,
    )
