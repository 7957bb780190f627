"""StarSpace's kernel, batches and features against slow and obvious versions."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_matrix
from scipy.special import softmax

import plsasim as ps
from plsasim._base.runtime.aligned import zero_rows
from plsasim._base.runtime.simd import load_kernel
from plsasim._kernels.cpu import instruction_sets
from plsasim.vectors.sampling import random_rows
from plsasim.vectors.starspace import features as starspace_features
from plsasim.vectors.starspace.examples import Groups, Labelled, Pairs
from plsasim.vectors.starspace.features import Features
from tests.vectors.splitmix import splitmix

DIM, RATE, SEED, MARGIN, SCALE = 21, 0.1, 11, 0.3, 7


def features_of(items, side, first_place, dropout):
    for place, item in enumerate(side[side >= 0].tolist(), first_place):
        row = items[item]
        for i, cell in enumerate(zip(row.indices, row.data, strict=True)):
            if i % 256 == 0:
                bits = splitmix(SEED + (place << 32) + i)
            if next(bits) >> 32 >= dropout * 2**32 or row.nnz == 1:
                yield cell


def slow_batch(items, related, batch, table, squares, hinge, dropout):
    sides, targets, owners, keys, offsets = batch
    bags = [list(features_of(items, s, i * len(s), dropout)) for i, s in enumerate(sides)]
    vectors = np.array([sum((w * table[f] for f, w in bag), 0 * table[0]) for bag in bags])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-30
    lefts, rights = np.split(vectors, [len(targets)])
    derivatives = np.zeros((len(lefts), len(rights)))
    for i, target in enumerate(targets):
        cosines, order = rights @ lefts[i], np.roll(np.arange(len(keys)), -SEED)
        negatives = [c for c in order if c != target and not related[owners[i], keys[c]]]
        if not hinge:
            both = [target, *negatives]
            derivatives[i, both] = softmax(SCALE * cosines[both] + [0, *offsets[negatives]])
            derivatives[i, target] -= 1
        elif violators := [c for c in negatives if cosines[c] > cosines[target] - MARGIN][:10]:
            derivatives[i, violators], derivatives[i, target] = 1 / len(violators), -1
    gradients = np.vstack([derivatives @ rights, derivatives.T @ lefts])
    for bag, vector, gradient in zip(bags, vectors, gradients, strict=True):
        gradient -= (gradient @ vector) * vector
        for feature, weight in bag:
            squares[feature] += np.mean((weight * gradient) ** 2)
            table[feature] -= RATE * weight * gradient / np.sqrt(squares[feature])
            table[feature] /= max(np.linalg.norm(table[feature]), 1)


def some_examples(kind, random):
    if kind == "labels":
        return Labelled(csr_matrix(random.random((25, 15)) < 0.15))
    if kind == "pairs":
        return Pairs(*random.integers(40, size=(2, 30)))
    return Groups(random.integers(9, size=40), kind)


@pytest.mark.parametrize("variant", instruction_sets())
@pytest.mark.parametrize(("hinge", "dropout"), [(False, 0), (False, 0.4), (True, 0.4)])
@pytest.mark.parametrize("kind", ["labels", "pairs", "item-rest"])
def test_a_batch_follows_the_formulas_on_any_threads(variant, hinge, dropout, kind):
    random = np.random.default_rng(0)
    density = np.array([0.9, 0, *[0.02] * 38])[:, None]  # a long item and an empty one too
    items = random.random((40, 320), np.float32) * (random.random((40, 320)) < density)
    items[30:] = np.eye(10, 320)
    items, examples = csr_matrix(items), some_examples(kind, random)
    batch = [array[:1] for array in examples.epoch(30, random)]
    batch[4] += random.random(batch[4].shape)
    start, related = random_rows(320, DIM, 0.35, random), examples.related.sorted_indices()
    results = []
    for n_threads in (1, 3):
        table, squares = start.copy(), np.full(320, 1e-2, np.float32)
        load_kernel("starspace", variant).train(
            *(np.float32([RATE]), np.uint64([SEED]), *batch),
            indptr=items.indptr.astype(np.int64),
            features=items.indices,
            weights=items.data,
            related_indptr=related.indptr.astype(np.int64),
            related=related.indices,
            table=table,
            squares=squares,
            scratch=zero_rows(200, DIM).reshape(2, 100, -1),
            dim=DIM,
            hinge=hinge,
            margin=MARGIN,
            scale=SCALE,
            dropout=dropout,
            n_threads=n_threads,
        )
        results.append(table[:, :DIM])
    slow, squares = start[:, :DIM].astype(float), np.full(320, 1e-2)
    slow_batch(items, related.toarray(), [a[0] for a in batch], slow, squares, hinge, dropout)
    assert abs(slow - start[:, :DIM]).max() > 0.05
    np.testing.assert_allclose(results[0], slow, atol=1e-4)
    np.testing.assert_array_equal(*results)


@given(
    st.lists(st.integers(0, 4), min_size=6, max_size=40),
    st.sampled_from(["item-item", "rest-item", "item-rest"]),
)
def test_a_text_meets_only_others_of_its_group(groups, mode):
    groups = np.array(groups)
    sides, targets, *_ = Groups(groups, mode).epoch(4, np.random.default_rng(0))
    lefts, rights = (side.reshape(targets.size, -1) for side in np.split(sides, 2, axis=1))
    own, rest = (rights, lefts) if mode == "rest-item" else (lefts, rights)
    assert set(own[:, 0]) == set(np.flatnonzero(np.bincount(groups)[groups] > 1))
    assert (own[:, 1:] == -1).all()
    for text, others in zip(own[:, 0], rest, strict=True):
        fellows = set(np.flatnonzero(groups == groups[text])) - {text}
        assert len(set(others) & fellows) == (others >= 0).sum()
        assert (others >= 0).sum() == min(len(fellows), 1 if mode == "item-item" else 8)


@pytest.mark.parametrize("n_labels", [3, 400])
def test_each_label_of_each_text_is_a_target_in_an_epoch(n_labels):
    random = np.random.default_rng(0)
    labels = csr_matrix(random.random((50, n_labels)) < 0.3)
    sides, targets, owners, keys, _ = Labelled(labels).epoch(64, random)
    found = zip(owners.ravel(), np.take_along_axis(keys, targets, 1).ravel(), strict=True)
    assert set(found) == set(zip(*labels.nonzero(), strict=True))
    np.testing.assert_array_equal(sides[..., 0], np.hstack([owners, keys + 50]))
    assert keys.shape[1] == min(n_labels, 256)


def slow_features(words):
    marked = [f"<{word}>" for word in words]
    grams = [w[i : i + n] for w in marked for n in range(2, 6) for i in range(len(w) - n + 1)]
    return [Counter(words), Counter(pairwise(words)), Counter(grams)]


documents = st.lists(st.lists(st.text("aя", min_size=1, max_size=3), max_size=8), max_size=8)


@given(documents.filter(any), documents)
def test_features_are_tf_idf_of_words_pairs_and_n_grams(training, new):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(starspace_features, "TOKENS_AT_ONCE", 7)
        corpus = ps.Corpus.from_tokens(training)
        features = Features.learn(corpus, "words", 1, 1000, pairs=True, grams=True)
        rows = features.transform(ps.Corpus.from_tokens(training + new))
    seen = list(zip(*map(slow_features, training), strict=True))
    assert rows.shape == (len(training + new), len(features))
    for words, row in zip(training + new, rows, strict=True):
        kinds = []
        for counts, known, least in zip(slow_features(words), seen, (1, 2, 2), strict=True):
            values = [
                (1 + math.log(n))
                * (1 + math.log((1 + len(known)) / (1 + sum(key in each for each in known))))
                for key, n in counts.items()
                if sum(each[key] for each in known) >= least
            ]
            kinds += [np.array(values) / math.hypot(*values)] if values else []
        expected = [value / len(kinds) ** 0.5 for kind in kinds for value in kind]
        assert sorted(row.data) == pytest.approx(sorted(expected), abs=1e-5)
