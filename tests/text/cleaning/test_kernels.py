"""The kernels against plain Python."""

import re
from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plsasim._kernels.recurring import (
    compare_groups,
    gather_spans,
    list_units,
    marks_beside,
    run_keys,
)
from plsasim._kernels.wording import find_passages, fingerprints, read_forms
from plsasim.text.repeats.sample import CLOSING, EDGE, OPENING, PAUSE, STOP

FORMS = ["a", "b", "c", "A", "7", ",", "(", ")", ".", "["]
CODES, MARKS = read_forms(FORMS)
IS_TERM = np.array([form in "ab" for form in FORMS], np.uint8)
documents = st.lists(st.lists(st.integers(0, len(FORMS) - 1), max_size=25), min_size=1, max_size=5)


def ragged(rows):
    tokens = np.array([token for row in rows for token in row], np.int32)
    return tokens, np.cumsum([0, *map(len, rows)], dtype=np.int64)


def words_of(row):
    return [int(CODES[token]) for token in row if CODES[token]]


def key(words):
    factor, total = 0x9E3779B97F4A7C15, 0
    for word in words:
        total = total * factor + word
    anchor = ([0, *words][-2] << 32 | words[-1]) * factor % 2**64 >> 48
    return anchor << 48 | len(words) << 40 | total * factor % 2**64 >> 24


def test_forms_are_words_marks_or_nothing():
    alike = ["Ltd", "LTD", "ltd."], ["запрещённая", "Запрещенные", "запрещённый"], ["я"], ["и"]
    codes = [set(read_forms(forms)[0].tolist()) for forms in alike]
    assert list(map(len, codes)) == [1] * 4
    assert len(set.union(*codes) - {0}) == 4
    codes, marks = read_forms(["", "2021", "a@b.org", "http://a.org", "«", "[…]", "—", "\n", "]"])
    assert not codes.any()
    assert marks.tolist() == [0] * 6 + [PAUSE, STOP, CLOSING]


@given(documents)
def test_fingerprints_are_equal_where_the_words_are(rows):
    prints = fingerprints(*ragged(rows), CODES)
    for i, j in combinations(range(len(rows)), 2):
        assert (prints[i] == prints[j]) == (words_of(rows[i]) == words_of(rows[j]))


@given(documents, st.lists(st.lists(st.sampled_from([0, 1, 2, 9]), min_size=1, max_size=4)))
def test_passages_are_found_wherever_their_words_follow_each_other(rows, passages):
    keys, (tokens, offsets) = sorted({key(words_of(p)) for p in passages}), ragged(rows)
    expected = [
        [keys.index(own), start, end]
        for first, last in pairwise(offsets.tolist())
        for start, end in combinations(range(first, last + 1), 2)
        if CODES[tokens[start]] and CODES[tokens[end - 1]]
        if (own := key(words_of(tokens[start:end]))) in keys
    ]
    found = find_passages(tokens, offsets, CODES, np.array(keys, np.uint64))
    assert sorted(found.tolist()) == sorted(expected)


@given(documents, st.lists(st.integers(0, 2**64 - 1)))
def test_keys_from_a_damaged_file_do_no_harm(rows, keys):
    tokens, offsets = ragged(rows)
    near = [key([int(CODES[0])] * 2) >> 48 << 48 | each >> 16 for each in keys]
    found = find_passages(tokens, offsets, CODES, np.array(keys + near, np.uint64))
    assert (found[:, 2] <= len(tokens)).all()


@given(documents)
def test_units_are_the_sentences_and_clauses_with_terms(rows):
    expected = []
    for row in rows:
        for sentence in "".join(FORMS[token] for token in row).split("."):
            clauses = re.split(r"(?=[,()\[])", sentence)
            units = [(sentence, 1)] + [(c, 1 if c[:1] in ("(", "[") else 2) for c in clauses]
            if len(words_of(map(FORMS.index, clauses[-1]))) == len(
                words_of(map(FORMS.index, sentence))
            ):
                units.pop()  # it is the sentence itself
            expected += [
                key(words_of(map(FORMS.index, text)))
                for text, fewest in units
                if sum(map(text.count, "ab")) >= fewest
            ]
    assert Counter(list_units(*ragged(rows), CODES, MARKS, IS_TERM).tolist()) == Counter(expected)


@given(st.lists(st.lists(st.integers(0, 2), min_size=2, max_size=9), min_size=1))
def test_runs_are_gathered_and_keyed(rows):
    tokens, offsets = ragged(rows)
    spans = offsets[:-1][::-1].copy(), offsets[1:][::-1].copy()
    assert gather_spans(tokens, *spans).tolist() == ragged(rows[::-1])[0].tolist()
    assert run_keys(CODES[tokens], *spans).tolist() == [key(words_of(row)) for row in rows[::-1]]


def test_marks_are_gathered_up_to_the_next_word_or_the_edge():
    tokens = np.array([FORMS.index(form) for form in "a,7(b)[c"], np.int32)

    def beside(places, limit, step):
        arrays = np.array(places, np.int64), np.full(len(places), limit, np.int64)
        return marks_beside(tokens, CODES, MARKS, *arrays, step).tolist()

    assert beside([1, 5, 7, 8], 8, 1) == [PAUSE | OPENING, CLOSING | OPENING, 0, EDGE | STOP]
    assert beside([3, -1], -1, -1) == [PAUSE | OPENING, EDGE | STOP]


@given(documents, st.integers(1, 6), st.integers(1, 20))
def test_groups_are_compared_by_pairs_from_different_documents(rows, most_each, enough):
    term_ids = np.array([0, 1, 2, 0] + [-1] * 6, np.int32)
    rates, weights, read = np.array([0.5, 0.3, 0.2]), np.array([1.0, 2, 5]), []
    for row in rows:
        if sum(map(len, read)) < enough:
            read.append([term for term in term_ids[row] if term >= 0][:most_each])
    pairs = [(a, b) for one, other in combinations(read, 2) for a in one for b in other]
    crossed = sum(weights[term] * rates[term] for own in read for term in own)
    expected = sum(map(len, read)), crossed, len(pairs), sum(weights[a] for a, b in pairs if a == b)
    members = np.tile(np.arange(len(rows), dtype=np.int64), 2)
    bounds = np.arange(3, dtype=np.int64) * len(rows)
    found = compare_groups(
        *ragged(rows), term_ids, rates, weights, members, bounds, most_each, enough
    )
    assert found[0].tolist() == found[1].tolist() == pytest.approx(expected)
