import numpy as np
import pytest

import plsasim as ps
from tests.samples import planted, themed_texts

TEXTS = themed_texts()


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (TEXTS[:12], "20 topics are too many for 12 (documents|terms): ask for . at most"),
        ([" ".join(TEXTS)], "too many for 1 document: give more .* paragraphs"),
        (["I consent to the terms"] * 500, "only one text .* column with the text"),
        (["Very good service", "Bad service", "Good food", None] * 99, "3 different texts among"),
        ([f"red {n}, green" + ", blue" * n for n in range(60)], "3 terms: .* min_count"),
    ],
)
@pytest.mark.parametrize("algorithm", ["lda", "plsa"])
def test_more_topics_than_the_text_can_bear_are_refused(texts, message, algorithm):
    with pytest.raises(ValueError, match=message):
        ps.TopicModel(algorithm=algorithm).fit(texts)


def test_the_advised_number_fits_without_a_word(recwarn):
    with pytest.warns(UserWarning, match="ask for 9 at most"):
        ps.TopicModel(20, min_count=1).fit(TEXTS[:30])
    recwarn.clear()
    ps.TopicModel(9, min_count=1).fit(TEXTS[:30])
    assert not recwarn.list


def test_counts_are_fitted_as_scikit_learn_would_but_not_in_silence():
    with pytest.warns(UserWarning, match="too many for 4 documents"):
        assert np.isfinite(ps.TopicModel(20).fit(planted()[1][:4]).components_).all()


def test_a_word_network_can_be_made_of_one_long_text():
    assert len(ps.TopicModel(3, algorithm="wntm").fit([" ".join(TEXTS)]).topic_ids_) == 3
