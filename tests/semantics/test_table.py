"""The shipped table, and the kernels that read it."""

import hashlib
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file

from plsasim._base.runtime.simd import load_kernel
from plsasim._kernels.cpu import instruction_sets
from plsasim._kernels.pieces import Pieces
from plsasim.semantics.neighbours import unit_rows
from plsasim.semantics.table import PATH, shipped_table

FIRST, CONTINUING = ["a", "ab", "abc", "b", "1", "я"], ["a", "b", "bc", "ca"]
PAIRS = [(0, 3), (3, 3), (5, 2)]


def ragged(rows, dtype=np.int32):
    offsets = np.cumsum([0, *map(len, rows)], dtype=np.int64)
    return np.array([item for row in rows for item in row], dtype), offsets


def listed(items, offsets):
    return [items[start:end].tolist() for start, end in pairwise(offsets)]


def greedy(word):
    found, start = [], 0
    while start < len(word):
        continues = start > 0 and word[start - 1 : start + 1].isalpha()
        pieces = CONTINUING if continues else FIRST
        best = max((p for p in pieces if word.startswith(p, start)), key=len, default="")
        found += [pieces.index(best) + continues * len(FIRST)] if best else []
        start += len(best) or 1
    return found


def vectors(*texts):
    words, table = [word for text in texts for word in text.split()], shipped_table()
    offsets = np.cumsum([0, *(len(text.split()) for text in texts)], dtype=np.int64)
    return table.vectors((np.arange(len(words), dtype=np.int32), offsets), table.split(words), 1)


@given(st.lists(st.lists(st.text("abc-1я😀", max_size=7), max_size=5), max_size=4))
def test_a_text_has_its_longest_pieces_and_the_pairs_of_its_words(texts):
    text = "".join(f"{piece}\n" for piece in FIRST + CONTINUING)
    pieces = Pieces(text, len(FIRST), np.array(PAIRS, np.int32))
    words = [word for text in texts for word in text]
    split = pieces.split(words)
    assert listed(*split) == list(map(greedy, words))
    rows = pieces.rows(np.arange(len(words), dtype=np.int32), ragged(texts, object)[1], *split)
    for found, text in zip(listed(*rows), texts, strict=True):
        own = [piece for word in text for piece in greedy(word)]
        pairs = pairwise(piece for piece in own if piece < len(FIRST))
        own += [len(FIRST + CONTINUING) + PAIRS.index(pair) for pair in pairs if pair in PAIRS]
        assert sorted(found) == sorted(own)


@pytest.mark.parametrize("variant", instruction_sets())
def test_sums_of_rows_equal_numpys(variant):
    arrays, rng = load_file(PATH), np.random.default_rng(0)
    codes, scales = arrays["codes"], arrays["scales"]
    texts = [rng.integers(len(codes), size=n) for n in (3, 0, 1, 40)]
    out = np.zeros((len(texts), 300), np.float32)
    load_kernel("text_vectors", variant).add_rows(*ragged(texts), codes, scales, out[:, :256], 2)
    sums = [scales[t] @ (np.hstack([codes[t] & 15, codes[t] >> 4]) - 7.5) for t in texts]
    np.testing.assert_allclose(out, np.pad(unit_rows(sums), ((0, 0), (0, 44))), atol=1e-5)


@pytest.mark.parametrize("variant", instruction_sets())
@pytest.mark.parametrize("shape", [(0, 5, 16), (1, 1, 16), (13, 37, 48)])
def test_products_equal_numpys_and_need_no_other_row(variant, shape):
    rng, multiply = np.random.default_rng(0), load_kernel("text_vectors", variant).multiply
    rows, weights = rng.random(shape[:2], np.float32), rng.random(shape[1:], np.float32)
    together, alone = np.zeros((2, shape[0], shape[2]), np.float32)
    multiply(rows, weights, together, 2)
    for row in range(len(rows)):
        multiply(rows[row : row + 1], weights, alone[row : row + 1], 1)
    np.testing.assert_allclose(together, rows @ weights, 1e-5)
    assert np.array_equal(together, alone)


def test_the_table_is_the_one_that_saved_models_rely_on():
    assert hashlib.sha256(PATH.read_bytes()).hexdigest()[:16] == "522433605f23957b"
    assert len(shipped_table().pieces) == len(shipped_table().scales)  # no two hashes are equal
    assert sum(path.stat().st_size for path in PATH.parents[1].rglob("*.safetensors")) < 25e6


@pytest.mark.parametrize(
    ("text", "near", "far"),
    [
        ("the doctor treated her", "a physician cured the patient", "the train left her"),
        ("врач вылечил больного", "доктор помог пациенту", "поезд ушел вовремя"),
        ("врач вылечил больного", "the doctor cured the patient", "the train left on time"),
        ("uitableviewcontroller", "table view", "banana bread"),
    ],
)
def test_texts_with_no_word_in_common_are_near_by_meaning(text, near, far):
    own, *others = vectors(text, near, far)
    assert own @ others[0] > own @ others[1] + 0.2


@pytest.mark.parametrize("slip", ["trasnfer", "transfr", "transffer", "transfir"])
def test_a_misspelt_word_is_read_as_the_word(slip):
    assert np.array_equal(*vectors(slip, "transfer"))


def test_negation_counts_and_an_unknown_script_gives_zeros():
    plain, denied, unknown = vectors("my card has arrived", "my card has not arrived", "卡片")
    assert plain @ denied < 0.97
    assert not unknown.any()
