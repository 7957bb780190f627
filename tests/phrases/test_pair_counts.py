from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

import plsasim as ps
from plsasim.phrases import pair_counts
from plsasim.text import parts

RNG = np.random.default_rng(0)
DOCUMENTS = [[f"w{n}" for n in RNG.zipf(1.5, 40) % 50] for _ in range(200)]
PAIRS = Counter(pair for words in DOCUMENTS for pair in pairwise(words) if pair[0] != pair[1])


def listed():
    corpus = ps.Corpus.from_tokens(DOCUMENTS, memory="256MB")
    return ps.collocations(corpus, "gravity_count", top=10_000, min_count=2)


def test_several_passes_give_what_one_gives(monkeypatch):
    at_once, passes, here = listed(), [], pair_counts._here
    monkeypatch.setattr(pair_counts, "BUDGET_A_PAIR", 2**20)
    monkeypatch.setattr(parts, "BUDGET_A_TOKEN", 2**17)
    monkeypatch.setattr(pair_counts, "_here", lambda *a: passes.append(1) or here(*a))
    assert listed() == at_once
    assert len(passes) > 3
    assert {p.lemmas: p.count for p in at_once} == {p: n for p, n in PAIRS.items() if n >= 2}


def test_when_even_the_frequent_pairs_do_not_fit_the_commonest_stay_exact(monkeypatch):
    monkeypatch.setattr(pair_counts, "BUDGET_A_PAIR", 2**20)
    monkeypatch.setattr(pair_counts, "BUDGET_A_FREQUENT_PAIR", 2**28 // 50)
    with pytest.warns(UserWarning, match="pairs of words seen under"):
        kept = {phrase.lemmas: phrase.count for phrase in listed()}
    assert 40 < len(kept) <= 50
    assert kept == {pair: n for pair, n in PAIRS.items() if n >= min(kept.values())}
