"""Where a Russian person's name starts after another name: "президента России | Владимира"."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.numbering import take
from plsasim.text.languages.interface import TAG_IDS
from plsasim.text.lexicon import Lexicon

_PLACE, _GIVEN_NAME = 1, 2


def places_and_given_names(
    lexicon: Lexicon, among: NDArray[np.bool_]
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Of some Russian analyses, those that name a place or a body, and the first names."""
    names = np.flatnonzero(among & (lexicon.tags == TAG_IDS["PROPN"])).astype(np.int32)
    kinds = np.fromiter(map(_kind, take(lexicon.lemmas, names)), np.uint8, len(names))
    return names[kinds & _PLACE > 0], names[kinds & _GIVEN_NAME > 0]


@lru_cache(maxsize=2**17)
def _kind(lemma: str) -> int:
    from plsasim.text.languages.russian.dictionary import dictionary, grammemes, tag_names

    if lemma.isupper() and len(lemma) > 1 and "." not in lemma:
        return _PLACE
    parses = dictionary().parse(lemma.lower().replace("ё", "е"))
    tags = [grammemes(tag_names()[tag]) for tag, _, _ in sorted(parses, key=lambda p: -p[2])]
    every = set().union(*tags)
    is_place = bool(every & {"Geox", "Orgn"}) and not every & {"Name", "Surn", "Patr"}
    return _PLACE * is_place | _GIVEN_NAME * (bool(tags) and "Name" in tags[0])
