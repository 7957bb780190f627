import lzma
from array import array
from collections import Counter
from itertools import product

import numpy as np
import pymorphy3
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymorphy3.units import KnownSuffixAnalyzer

from plsasim._kernels.lattice import decode
from plsasim._kernels.morphology import Dictionary
from plsasim._kernels.readings import CANDIDATE_BYTES
from plsasim.text.languages.interface import fold
from plsasim.text.languages.russian.dictionary import dictionary, tag_names
from plsasim.text.languages.russian.grammar import STATES
from plsasim.text.languages.russian.lexicon import reader

PEER = pymorphy3.MorphAnalyzer()
CANDIDATE = np.dtype([("weights", "f4", 2), ("state", "u2"), ("reading", "u1"), ("traits", "u1")])
LETTERS = "абвгдеёжзийклмнопрстуфхцчшщъыьэюя"


def has_own_lemma(tag):
    return "Supr" in tag or ("femn" in tag and ("Surn" in tag or "Patr" in tag))


def comparable(word, tag, lemma):
    """We depart from the peer for women's surnames, superlatives and "счастье"."""
    return tag, "" if has_own_lemma(tag) else fold([lemma])[0].replace("ь", "и")


def assert_parses_agree(word):
    found = PEER.dictionary.words.similar_items(word, PEER.char_substitutes)
    theirs = PEER.parse(word) if found else []
    theirs = [p for p in theirs if "Init" not in p.tag]
    probability = PEER.prob_estimator.p_t_given_w.prob
    assert Counter(
        (*comparable(word, tag_names()[tag], lemma), score)
        for tag, lemma, score in dictionary().parse(word)
    ) == Counter(
        (*comparable(word, str(p.tag), p.normal_form), probability(word, p.tag)) for p in theirs
    )


@pytest.mark.parametrize(
    "word",
    ["стали", "елки", "ёлки", "все", "людей", "наилучшего", "побольше", "из-за", "2-го", "", "\0",
     "а\x01", "\U00018410", "е" * 500],
)  # fmt: skip
def test_parses_agree_with_pymorphy3(word):
    assert_parses_agree(word)


@given(st.text(LETTERS[:22], min_size=2, max_size=3))
def test_parses_agree_across_the_dictionary(prefix):
    for _, word in zip(range(15), PEER.dictionary.words.iterkeys(prefix), strict=False):
        assert_parses_agree(word)


def test_parses_agree_on_real_text(data_file):
    with lzma.open(data_file("ru_gsd_dev.conllu.xz"), "rt", encoding="utf-8") as lines:
        for word in {line.split("\t")[1].lower() for line in lines if "\t" in line}:
            assert_parses_agree(word)


@given(st.text(LETTERS, max_size=3), st.sampled_from(["", "ами", "ует", "ского", "ка", "ение"]))
def test_guesses_agree_with_pymorphy3(middle, ending):
    word = "бутявк" + middle + ending
    unit = KnownSuffixAnalyzer()
    unit.init(PEER)
    theirs = {comparable(word, str(p[1]), p[2]) for p in unit.parse(word, word, set())}
    ours = {comparable(word, tag_names()[t], lemma) for t, lemma, _ in dictionary().guess(word)}
    assert ours == theirs


def test_a_cut_dictionary_file_is_refused():
    with pytest.raises(ValueError, match="damaged"):
        Dictionary(b"\xff\0\0\0", b"", b"", [], [], [], None, None, None, None)


@given(st.text(LETTERS + LETTERS.upper() + "-.1İ", max_size=12) | st.text())
def test_candidates_are_well_formed(form):
    packed, *fields = reader().analyse(form)
    candidates = np.frombuffer(packed, CANDIDATE)
    assert CANDIDATE.itemsize == CANDIDATE_BYTES
    assert 1 <= len(candidates) <= 32
    assert np.all((candidates["weights"] > 0) & np.isfinite(candidates["weights"]))
    assert candidates["state"].max() < len(STATES)
    assert set(candidates["reading"]) == set(range(len(fields) // 2))
    assert all(bool(lemma) == bool(form) for lemma in fields[::2])


def enumerated_codes(columns, transitions):
    """Sums the weight of every path. State 0 is the boundary."""
    traits = [2, *(column["traits"][0] for column in columns), 0]
    plain = [
        bool((before | after) & 4 if own & 4 else before & 2)
        for before, own, after in zip(traits, traits[1:], traits[2:], strict=False)
    ]
    totals = np.zeros((len(columns), 3, 3))
    for path in product(*columns):
        states = [0, *(candidate["state"] for candidate in path), 0]
        weight = transitions[states[:-1], states[1:]].prod(dtype=float)
        weight *= np.prod([c["weights"][int(p)] for c, p in zip(path, plain, strict=True)])
        for position, candidate in enumerate(path):
            case = {0: 0, 1: 1, 8: 2}[candidate["traits"] & 9]
            totals[position, candidate["reading"], case] += weight
    best = totals.sum(2).argmax(1)
    chosen = totals[np.arange(len(columns)), best]
    shares = chosen / chosen.sum(1, keepdims=True)
    return (4 * best + 2 * (shares[:, 2] > 0.3) + (shares[:, 1] > 0.3)).tolist()


@given(st.integers(0, 10**6), st.sampled_from([1, 3]))
def test_decoding_matches_enumeration(seed, n_threads):
    random = np.random.default_rng(seed)
    forms = [np.zeros(size, CANDIDATE) for size in random.integers(1, 4, 6)]
    for form in forms:
        form["weights"] = random.uniform(0.01, 1, (len(form), 2))
        form["state"] = random.integers(0, 5, len(form))
        form["reading"] = random.integers(0, len(form), len(form))
        form["traits"] = random.choice([0, 1, 8], len(form)) | random.choice([0, 2, 4])
    transitions = random.lognormal(0, 2, (5, 5)).astype(np.float32)
    documents = [random.integers(0, 6, size) for size in random.integers(0, 6, 3)]
    tokens = np.concatenate(documents).astype(np.int32)
    codes = np.zeros(len(tokens), np.uint8)
    decode(
        bytearray(np.concatenate(forms).tobytes()),
        array("q", np.cumsum([0, *map(len, forms)])),
        transitions,
        0,
        tokens,
        np.cumsum([0, *map(len, documents)], dtype=np.int64),
        codes,
        n_threads,
    )
    expected = [enumerated_codes([forms[t] for t in d], transitions) for d in documents]
    assert codes.tolist() == [code for document in expected for code in document]
