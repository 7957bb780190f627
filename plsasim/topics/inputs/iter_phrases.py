"""PLSA-ITER: phrases made from the top words of the previous fit."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np

from plsasim.phrases.candidates import Candidates
from plsasim.topics.results.ranking import top_of
from plsasim.topics.results.topics import Topics

N_TOP_WORDS = 10

Pair = tuple[str, ...]


def top_words(topics: Topics) -> list[list[str]]:
    """Each topic's most probable single words."""
    words = np.flatnonzero([" " not in term for term in topics.terms])
    return [
        [topics.terms[column] for column in words[top_of(topics.phi[words, topic], N_TOP_WORDS)]]
        for topic in range(topics.n_topics)
    ]


def pair_places(candidates: Candidates) -> dict[Pair, int]:
    """Each candidate's place in the ranking by frequency."""
    pairs = candidates.pairs(candidates.ranking(candidates.table.count))
    return {pair: place for place, pair in enumerate(pairs)}


def pairs_within(word_lists: Iterable[list[str]], places: dict[Pair, int]) -> set[Pair]:
    """For each two words of one list, the commoner of their orders that is a candidate."""
    found: set[Pair] = set()
    for words in word_lists:
        for pair in combinations(words, 2):
            if orders := [order for order in (pair, pair[::-1]) if order in places]:
                found.add(min(orders, key=places.__getitem__))
    return found
