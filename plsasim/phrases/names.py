"""Where a Russian person's name starts after another name: "президента России | Владимира"."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from plsasim.text.language import TAG_IDS
from plsasim.text.lexicon import Lexicon


def places_and_given_names(lexicon: Lexicon, grammar: int) -> tuple[NDArray[np.intp], ...]:
    """The Russian analyses that name a place or a body, and those that are first names."""
    names = np.flatnonzero((lexicon.tags == TAG_IDS["PROPN"]) & (lexicon.grammar_ids == grammar))
    kinds = np.array([_kind(lexicon.lemmas[i]) for i in names.tolist()], bool).reshape(-1, 2)
    return names[kinds[:, 0]], names[kinds[:, 1]]


@lru_cache(maxsize=2**17)
def _kind(lemma: str) -> tuple[bool, bool]:
    from plsasim.text.russian.dictionary import dictionary, grammemes, tag_names

    if lemma.isupper() and len(lemma) > 1 and "." not in lemma:
        return True, False
    parses = dictionary().parse(lemma.lower().replace("ё", "е"))
    tags = [grammemes(tag_names()[tag]) for tag, _, _ in sorted(parses, key=lambda p: -p[2])]
    every = set().union(*tags)
    is_place = bool(every & {"Geox", "Orgn"}) and not every & {"Name", "Surn", "Patr"}
    return is_place, bool(tags) and "Name" in tags[0]
