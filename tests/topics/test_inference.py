import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_matrix

import plsasim as ps
from plsasim._kernels.cells import count_sorted
from plsasim.topics.results.perplexity import complete_documents, split_halves
from tests.samples import planted, themed_texts
from tests.topics import reference


@pytest.fixture(scope="module", params=["lda", "plsa"])
def model(request):
    return ps.TopicModel(5, algorithm=request.param).fit(planted()[1][:250])


def test_transform_is_the_fold_in(model):
    counts = planted()[1][250:]
    expected = reference.fold_in(counts.toarray(), model.components_.T, model.alpha_)
    np.testing.assert_allclose(model.transform(counts), expected, atol=1e-4)


def test_perplexity_is_document_completion(model):
    counts = planted()[1][250:]
    first, second = (half.toarray() for half in split_halves(counts, 0))
    p = reference.fold_in(first, model.components_.T, 0.05) @ model.components_
    expected = np.exp(-(second * np.log(np.maximum(p, 1e-12))).sum() / second.sum())
    assert model.perplexity(counts) == pytest.approx(expected, rel=1e-4)
    assert expected < 0.5 * ps.TopicModel(1).fit(counts).perplexity(counts)


def test_impossible_tokens_are_floored_and_counted():
    topics = ps.TopicModel(1, algorithm="plsa").fit(csr_matrix([[4, 0]]))._fitted.topics
    result = complete_documents(csr_matrix([[0, 6]]), topics.phi, 1, 1)
    assert result == (pytest.approx(1e12), 3, 3)


def test_perplexity_needs_two_tokens(model):
    with pytest.raises(ValueError, match="at least 2 terms"):
        model.perplexity(csr_matrix(([1], ([0], [0])), (2, 200)))


@given(arrays(np.int64, (4, 6), elements=st.integers(0, 9)), st.integers(0, 100))
def test_halves_add_up_and_the_first_is_rounded_down(counts, seed):
    first, second = split_halves(csr_matrix(counts), seed)
    assert ((first + second).toarray() == counts).all()
    assert first.min() >= 0
    assert second.min() >= 0
    assert (np.ravel(first.sum(axis=1)) == counts.sum(axis=1) // 2).all()


def test_every_cell_has_the_same_chance():
    first, _ = split_halves(csr_matrix(np.tile([1, 5, 1, 1], (4000, 1))), 0)
    np.testing.assert_allclose(np.ravel(first.mean(axis=0)), [0.5, 2.5, 0.5, 0.5], rtol=0.06)


def test_huge_and_fractional_counts_split():
    counts = csr_matrix([[2**40, 0.5, 3.25], [1.5, 2, 0]])
    first, second = split_halves(counts, 0)
    assert (first + second != counts).nnz == 0
    assert first[0, 0] == pytest.approx(2**39, rel=1e-4)


@given(st.lists(st.lists(st.sampled_from([*"abcdef", "."]), max_size=40), max_size=4))
def test_a_few_documents_are_counted_as_a_matrix_is(documents):
    corpus, terms = ps.Corpus.from_tokens(documents), ["e", "z", "a", "c", "b"]
    columns, lexicon = dict(zip(terms, range(5), strict=True)), corpus.lexicon
    found = count_sorted(
        corpus.tokens, corpus.offsets, lexicon.kept_term_ids, lexicon.terms, columns
    )
    matrix = corpus.to_matrix(terms=terms)[0]
    np.testing.assert_equal(found, (matrix.data, matrix.indices, matrix.indptr))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"algorithm": "plsa", "phrases": None},
        {"algorithm": "wntm", "phrases": "iter"},
        {"phraser": ps.Phraser(threshold=1), "seeds": {"peace": ["peace treaty"]}},
        {"phraser": ps.Phraser("significance", window=3, threshold=0.05)},
    ],
)
def test_one_text_few_texts_and_many_get_the_same_bits(options):
    texts = ["", "emu", " ".join(themed_texts(per_theme=3)), *themed_texts(per_theme=2)]
    model = ps.TopicModel(19, max_iter=5, **options).fit(themed_texts())
    alone, few = np.vstack([model.transform([text]) for text in texts]), model.transform(texts)
    many = model.transform([*texts, *themed_texts(per_theme=700)])[: len(texts)]
    np.testing.assert_equal([alone, few], [many] * 2)
    assert any(" " in term for term in model.terms_) == (model.phrases is not None)


def test_few_texts_get_the_topics_that_they_get_among_many():
    texts = themed_texts(per_theme=30)
    model, few = ps.TopicModel(3).fit(texts), [*texts[::10], "", "Xylophones."]
    tops = model.predict(few).tolist()
    assert tops == model.predict(few * 2000)[: len(few)].tolist()
    assert set(tops[:-2]) == {0, 1, 2} and tops[-2:] == [-1, -1]


def test_perplexity_is_the_same_a_few_documents_at_a_time(model, monkeypatch):
    counts = planted()[1][250:290]
    at_once = model.perplexity(counts)
    monkeypatch.setattr("plsasim.topics.results.assignment.SHARES_AT_ONCE", 3 * 5)
    monkeypatch.setattr("plsasim.topics.results.perplexity._CELLS_AT_ONCE", 7 * 5)
    assert model.perplexity(counts) == at_once
