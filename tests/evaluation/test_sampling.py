from collections import Counter

import numpy as np
import pytest

import plsasim as ps


def test_terms_follow_the_drawn_shares(model):
    sample = model.sample(5, 200_000, alpha=1)
    expected = sample.shares @ model.components_
    np.testing.assert_allclose(sample.counts.toarray() / 200_000, expected, atol=0.004)


def test_shares_follow_the_topics_sizes_and_alpha(model):
    sparse, even = (model.sample(4000, 1, alpha=alpha).shares for alpha in (1e-6, 100))
    np.testing.assert_allclose(sparse.mean(axis=0), model.topic_sizes_, atol=0.03)
    assert sparse.max(axis=1).mean() > 0.99
    assert even.max() < 0.6


def test_lengths_token_lists_and_seeds(model):
    sample = model.sample(3, [4, 0, 9])
    lists = sample.token_lists()
    assert list(map(len, lists)) == [4, 0, 9]
    row = sample.counts[2]
    assert Counter(lists[2]) == {
        model.terms_[c]: n for c, n in zip(row.indices, row.data, strict=True)
    }
    assert model.sample(3, [4, 0, 9]).token_lists() == lists
    assert model.sample(3, [4, 0, 9], random_state=1).token_lists() != lists


@pytest.mark.parametrize("arguments", [(0,), (2, -1), (2, 1.5), (2, [1, 2, 3]), (10**6, 10**6)])
def test_bad_sizes(model, arguments):
    with pytest.raises((TypeError, ValueError), match=r"length|n_documents|at most"):
        model.sample(*arguments)


def test_an_edited_list_of_terms_is_not_read_past_its_end():
    model = ps.TopicModel(2, max_iter=1).fit(np.eye(4))
    model.terms_.pop()
    with pytest.raises(ValueError, match="4 columns, but 3 terms"):
        model.sample(5)
