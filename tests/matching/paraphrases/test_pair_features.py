from collections import Counter
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plsasim as ps
from plsasim._kernels import pair_features as k
from plsasim.matching import words
from plsasim.matching.paraphrases import pair_features
from plsasim.matching.paraphrases.batch import Batch, Extras
from plsasim.matching.paraphrases.pair_features import PairVocabulary, compare
from plsasim.matching.words import code_of, tokenize
from tests.matching.questions import all_questions

# No two are alike in spelling or meaning, and each is its own lemma.
UNRELATED = ["oak", "zebra", "the", "violin", "7", "quartz", "of"]
sentences = st.lists(st.sampled_from(UNRELATED), max_size=9)


def described(a, b, vectors=None):
    read = PairVocabulary.empty().read(Batch([a, b], Extras(vectors)))
    return compare(read, np.int64([0]), read, np.int64([1]))


def features(a, b, vectors=None):
    return described(a, b, vectors).features[0]


def lemmas(text):
    tokens = tokenize([text])
    return tokens.words["lemma"][tokens.numbers].tolist()


def weight(word):
    return float(tokenize([word]).words["prior"][0]) ** 0.5


@cache
def subsequence(a, b):
    if not (a and b):
        return 0
    if a[0] == b[0]:
        return 1 + subsequence(a[1:], b[1:])
    return max(subsequence(a[1:], b), subsequence(a, b[1:]))


def grams(items, n):
    return [tuple(items[i : i + n]) for i in range(len(items) - n + 1)]


def share(found):
    return sum(found) / len(found) if found else 0


def side(own, other):
    losses = sorted([0, 0, *(weight(word) for word in own if word not in other)])
    total = sum(map(weight, own))
    return {
        k.TOKENS: len(own),
        k.CHARACTERS: sum(map(len, own)),
        k.WEIGHT: total,
        k.EXACT: 1 - sum(losses) / total if own else 0,
        k.RELATED: 1 - sum(losses) / total if own else 0,
        k.FORMS: share([word in other for word in own]),
        k.BIGRAMS: share([gram in grams(other, 2) for gram in grams(own, 2)]),
        k.TRIGRAMS: share([gram in grams(other, 3) for gram in grams(own, 3)]),
        k.LOST: sum(losses),
        k.LOST_TOKENS: len(losses) - 2,
        k.WORST: losses[-1],
        k.SECOND_WORST: losses[-2],
        k.LOST_NUMBERS: own.count("7") * ("7" not in other),
    }


@given(sentences, sentences)
def test_features_match_their_definitions(a, b):
    found = features(" ".join(a), " ".join(b))
    sides = [found[start + np.array(list(side(a, b)))] for start in (0, k.N_SIDE)]
    wanted = [pytest.approx(list(side(*texts).values()), abs=1e-5) for texts in [(a, b), (b, a)]]
    assert [list(s) for s in sides] in (wanted, wanted[::-1])
    assert found[k.LOST] <= found[k.N_SIDE + k.LOST]
    in_order = 2 * subsequence(tuple(a), tuple(b)) / max(len(a + b), 1)
    assert found[k.IN_ORDER] == pytest.approx(in_order)
    runs = [n for n in range(10) if set(grams(a, n)) & set(grams(b, n))]
    assert found[k.LONGEST_RUN] == max(runs)
    assert found[k.PREFIX] == max(n for n in range(min(len(a), len(b)) + 1) if a[:n] == b[:n])
    x, y = (Counter(gram for word in text for gram in grams(f" {word} ", 3)) for text in (a, b))
    norms = np.linalg.norm(list(x.values())) * np.linalg.norm(list(y.values()))
    cosine = sum(x[gram] * y[gram] for gram in x) / norms if norms else 0
    assert found[k.LETTER_COSINE] == pytest.approx(cosine, abs=1e-5)


@given(*[st.text("ab cd,Я1-'\n", max_size=30) | st.text(max_size=20)] * 2)
def test_any_pair_is_described_alike_in_both_orders(a, b):
    for one, other in zip(described(a, b), described(b, a), strict=True):
        assert np.isfinite(one).all()
        assert np.array_equal(one, other)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Mice ran", "mouse runs"),
        ("don't", "do not"),
        ("1,000,000", "1000000"),
        ("two percent", "2%"),
        ("black-hat", "black hat"),
        ("U.S.", "U.S"),
        ("<b>salt</b> &amp; oil", "salt & oil"),
        ("Ёлки выросли", "елка вырастет"),
        ("пять млн", "5 миллионов"),
    ],
)
def test_spellings_of_one_word_share_a_lemma(a, b):
    assert lemmas(a) == lemmas(b)


@pytest.mark.parametrize(
    ("a", "b", "least", "most"),
    [
        ("satelite", "satellite", 0.85, 0.95),
        ("wieght", "weight", 0.85, 0.95),
        ("healthcare", "health care", 0.9, 1),
        ("in IAEA", "in International Atomic Energy Agency", 0.9, 1),
        ("purchase", "buy", 0.6, 0.95),
        ("московский", "москва", 0.4, 0.9),
        ("12345", "12346", 0, 0),
        ("hot", "cold", 0, 0),
    ],
)
def test_unlike_words_are_matched_in_part(a, b, least, most):
    assert least <= features(a, b)[k.COVERAGE] <= most


@pytest.mark.parametrize(
    ("a", "b", "clash"),
    [
        ("sales rose 5 percent", "sales rose 8 percent", k.NUMBER_CLASH),
        ("we met Smith", "we met Jones", k.NAME_CLASH),
        ("it works", "it doesn't work", k.NEGATION_CLASH),
        ("hot tea", "cold tea", k.OPPOSITES),
        ("dog bites man", "man bites dog", k.INVERSIONS),
    ],
)
def test_what_changes_a_meaning_is_noticed(a, b, clash):
    assert (features(a, b)[clash], features(a, a)[clash]) == (1, 0)


def test_vectors_give_cosines_of_words_and_of_texts():
    rows = np.random.default_rng(0).random((3, 11))
    vectors = ps.WordVectors.from_arrays(["oak", "zebra", "violin"], rows)
    oak, zebra, violin = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    found = features("oak zebra quartz", "oak violin quartz", vectors)
    a, b = (weight("oak") * oak + weight(w) * v for w, v in [("zebra", zebra), ("violin", violin)])
    assert found[k.VECTOR_COSINE] == pytest.approx(a @ b / np.sqrt(a @ a * (b @ b)), abs=1e-5)
    assert found[k.LOSS_COSINE] == pytest.approx(zebra @ violin, abs=1e-5)


def test_traits_tell_each_tokens_fate():
    _, traits, starts = described("the oak violin", "the oak of quartz violin")
    assert starts.tolist() == [0, 3, 8]
    assert traits[:, k.MATCHED].tolist() == [1, 1, 1, 1, 1, 0, 0, 1]
    assert traits[:, k.GAP].tolist() == [0, 0, 0, 0, 0, 8, 8, 0]


def test_a_long_text_is_aligned_in_part_but_its_letters_all_count():
    head = "oak " * k.MAX_TOKENS
    found, traits, _ = described(head + "zebra " * 5000, head + "violin " * 5000)
    assert len(traits) == 2 * k.MAX_TOKENS
    assert found[0, k.LETTER_COSINE] < 0.01


def test_a_vocabulary_counts_texts_and_trains_vectors(monkeypatch):
    monkeypatch.setattr(pair_features, "LEAST_TOKENS", 0)
    texts = [*all_questions(), "zebra zebra zebra zebra"]
    vocabulary = PairVocabulary.learn(tokenize(texts), seed=0)
    rows = {code: row for row, code in enumerate(vocabulary.lemmas.tolist(), 1)}
    assert code_of("zebra") not in rows
    assert vocabulary.rarities[rows[code_of("car")]] == pytest.approx(
        np.log(1401 / 40) / np.log(1401 / 3)
    )
    car, boat, why = (vocabulary.vectors[rows[code_of(word)]] for word in ("car", "boat", "why"))
    assert car @ boat > car @ why
    assert not vocabulary.vectors[0].any()


def test_the_cache_of_forms_is_bounded(monkeypatch):
    monkeypatch.setattr(words, "CACHED_FORMS", 5)
    monkeypatch.setattr(words, "_records", {})
    for text in ("a b c", "c d e f g", "g h i j k l m n"):
        assert lemmas(text) == list(map(code_of, text.split()))
        assert len(words._records) <= 5
