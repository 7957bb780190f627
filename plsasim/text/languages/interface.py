"""What a language must supply, and the tags and flags that all languages share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

# Universal Dependencies tags. Saved files hold these positions, so only append.
TAGS = (
    "X", "NOUN", "PROPN", "ADJ", "VERB", "ADV", "ADP", "AUX", "CCONJ", "DET", "INTJ", "NUM",
    "PART", "PRON", "PUNCT", "SCONJ", "SYM",
)  # fmt: skip
TAG_IDS = {tag: number for number, tag in enumerate(TAGS)}

# Bits of Readings.flags. Saved files hold them too.
GENITIVE = 1
NOMINATIVE = 2
CASE_FLAGS = {"": 0, "gen": GENITIVE, "nom": NOMINATIVE}  # as written after a tag: "NOUN:gen"


class Readings(NamedTuple):
    """One analysis for each of some written forms."""

    lemmas: list[str]
    tags: NDArray[np.uint8]
    flags: NDArray[np.uint8]


class Tagger(Protocol):
    """Analyses the batches of one corpus. It may keep whatever it works out about each form."""

    def tag(
        self,
        forms: Sequence[str],
        tokens: NDArray[np.int32],
        offsets: NDArray[np.int64],
        n_threads: int,
    ) -> NDArray[np.uint8]:
        """For each token, a code for the reading that its context calls for.

        `tokens` index `forms`, which only grows from call to call. Document d is
        `tokens[offsets[d]:offsets[d + 1]]`, and its codes depend on no other document.
        """

    def read(self, forms: list[str], codes: NDArray[np.uint8]) -> Readings:
        """The analysis of each form under its code. Called once for each distinct pair."""


@dataclass(frozen=True)
class Language:
    """Each language module defines one of these as LANGUAGE."""

    code: str
    tagger: type[Tagger]
    stop_words: frozenset[str]  # lower case; compared with both lemma and written form
    patterns: tuple[str, ...]  # phrase patterns: "ADJ NOUN", "NOUN of NOUN", "NOUN NOUN:gen"
    snowball: str | None  # the name of NLTK's Snowball stemmer
    # For a language with cases: puts the words of a phrase into the nominative.
    nominative: Callable[[list[str]], list[str]] | None = None
    is_tagged: bool = True  # whether its tagger gives parts of speech, and not X for every word
    first_tagger: type[Tagger] | None = None  # that of the first rules, if it has changed since

    def plain_tagger(self) -> Tagger:
        """For the first edition of the rules, and for words that have no case and no sentence."""
        return (self.first_tagger or self.tagger)()


def fold(words: list[str]) -> list[str]:
    """Words as they are compared: lower case, with ё as е."""
    together = "\0".join(words).lower().replace("ё", "е").split("\0")
    if len(together) == len(words):
        return together
    return [word.lower().replace("ё", "е") for word in words]
