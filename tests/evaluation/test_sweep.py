from xml.etree import ElementTree

import numpy as np
import pytest

import plsasim as ps
from plsasim.evaluation.sweep import Sweep, Trial, recommend
from tests import samples


def planted(n_topics, n_documents, length):
    counts = samples.planted(n_topics, n_documents, 400, length)[1]
    return [[f"w{term}" for term in np.repeat(row.indices, row.data)] for row in counts]


def advice(*rows):
    return recommend(trials(*rows), one_topic_perplexity=2000)


def trials(*rows):
    return [Trial(k, perplexity, quality, 1, quality, n) for k, perplexity, quality, n in rows]


@pytest.mark.parametrize(("n_topics", "n_documents", "length"), [(5, 100, 60), (12, 600, 40)])
def test_recovers_a_planted_number_that_was_never_tried(n_topics, n_documents, length):
    texts = planted(n_topics, n_documents, length)
    sweep = ps.choose_n_topics(texts, [2, 8, 16, 24], model=ps.TopicModel(n_threads=1))
    assert sweep.n_topics == pytest.approx(n_topics, rel=0.2)


def test_counts_texts_and_threads_agree(corpus):
    sweep = ps.choose_n_topics(corpus, range(2, 6), model=ps.TopicModel(n_threads=1))
    assert sweep.n_topics == 3
    assert ps.choose_n_topics(corpus.to_matrix(5)[0], [5, 4, 3, 2]) == sweep


def test_a_fit_that_fused_two_topics_does_not_mislead():
    assert advice((5, 500, 0.2, 5), (10, 330, 0.3, 9), (20, 300, 0.1, 10))[0] == 10


def test_quality_decides_while_prediction_keeps_improving():
    assert advice((10, 900, 0.1, 10), (20, 800, 0.2, 20), (40, 700, 0.15, 39))[0] == 20
    assert advice((10, 900, 0.2, 9), (75, 800, 0.1, 50), (100, 700, 0.1, 56))[0] == 10


def test_a_few_broad_topics_do_not_win_on_quality_alone():
    assert advice((2, 1700, 0.3, 2), (20, 800, 0.2, 20), (40, 700, 0.15, 40))[0] == 20


def test_says_when_the_answer_lies_outside_the_range():
    assert "higher range" in advice((5, 900, 0.1, 5), (10, 800, 0.2, 10))[1]
    n_topics, reason = advice((20, 300, 0.2, 6), (40, 310, 0.1, 6))
    assert n_topics == 20
    assert "lower range" in reason


def test_charts_of_a_flat_curve(tmp_path):
    sweep = Sweep(7, "Because a < b.", trials((5, 300.0, 0.0, 5), (10, 300.0, 0.0, 5)))
    sweep.plot(tmp_path / "chart.svg")
    chart = ElementTree.parse(tmp_path / "chart.svg").getroot()
    assert len(chart.findall(".//{*}circle")) == 6
    assert "Because a < b." in chart.itertext()
    assert str(sweep).endswith("Recommended: 7 topics. Because a < b.")
    with pytest.raises(ValueError, match=r"\.svg"):
        sweep.plot(tmp_path / "chart.png")


@pytest.mark.parametrize(
    ("candidates", "message"),
    [
        (10, "range"),
        ([5, 5], "two different"),
        ([0, 5], "at least 1"),
        ([2, 3], "needs 8 documents"),
    ],
)
def test_bad_input(candidates, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ps.choose_n_topics(np.ones((4, 4)), candidates)
