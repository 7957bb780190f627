import warnings
from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plsasim as ps
from plsasim.evaluation.measures import MEASURES
from plsasim.phrases.phrase_set import PhraseSet

PETS = [["cat", "dog", "fish"], ["cat", "dog"], ["cat", "bird"], ["fish"], []]


def scores(topics, corpus, **options):
    table = ps.coherence_table(topics, corpus, n_threads=1, **options)
    return {name: values.tolist() for name, values in table.scores.items()}


@pytest.mark.parametrize(
    ("ours", "theirs"), [("npmi", "c_npmi"), ("c_v", "c_v"), ("umass", "u_mass")]
)
def test_agrees_with_gensim(ours, theirs):
    gensim = pytest.importorskip("gensim")
    rng = np.random.default_rng(0)
    texts = [[f"w{n % 90}" for n in rng.zipf(1.3, size)] for size in [0, 1, 9, 10, 110, *[200] * 8]]
    dictionary = gensim.corpora.Dictionary(texts)
    topics = [rng.choice(sorted(dictionary.token2id), 6, replace=False).tolist() for _ in range(4)]
    peer = gensim.models.CoherenceModel(
        topics=topics, texts=texts, dictionary=dictionary, coherence=theirs, processes=1
    )
    found = ps.coherence(topics, texts, ours, gensim_windows=True)
    np.testing.assert_allclose(found, peer.get_coherence_per_topic(), atol=1e-6)


def test_the_papers_measures_by_hand():
    found = scores([["cat", "dog", "bird"]], PETS)
    assert found["tc_pmi"] == pytest.approx([log(2 * 5 / (3 * 2)) + log(5 / 3) + 0])
    assert found["tc_lcp"] == pytest.approx([log(2 / 3) + log(1 / 3) + log(1 / 2)])


def test_nsim_goes_further_down_the_ranking():
    texts = [["big", "cat", "dog"], ["cat", "fish"], ["dog", "fish", "big", "cat"], ["owl"]]
    nsim = ps.coherence(
        [["big cat", "cat", "dog", "big", "fish", "owl"]], texts, "tc_pmi_nsim", top=3
    )
    assert nsim == ps.coherence([["big cat", "dog", "fish"]], texts, "tc_pmi")


def test_how_many_terms_are_scored():
    words = list("abcdefghijkl")
    texts = [words[i:] for i in range(12)]
    whole, ten = scores([words], texts), scores([words[:10]], texts)
    assert [name for name in whole if whole[name] == ten[name]] == list(MEASURES)[3:]
    assert scores([words], texts, top=10) == ten


@pytest.mark.parametrize("measure", MEASURES)
def test_an_absent_word_is_reported(measure):
    with pytest.warns(UserWarning, match="lacks 1 .*'emu'"):
        emu, fish = ps.coherence([["cat", "dog", "emu"], ["cat", "dog", "fish"]], PETS * 2, measure)
    assert np.isfinite(emu)
    assert emu < fish


@given(
    st.lists(st.lists(st.sampled_from("abcde"), max_size=14), max_size=8).filter(any),
    st.lists(st.sampled_from("abcde"), min_size=2, unique=True),
    st.integers(0, 5),
)
def test_absent_words_never_help(texts, topic, place):
    longer = [*topic[:place], "emu", "yak", *topic[place:]]
    for before, after in scores([topic, longer], texts).values():
        assert np.isfinite(after)
        assert after <= before + 1e-9


def test_coverage_and_a_topic_of_one_term():
    result = ps.coherence_table([["cat", "emu", "yak"], ["dog"]], PETS)
    assert (result.absent, result.coverage) == ([["emu", "yak"], []], 0.5)
    assert result.scores["npmi"].tolist() == [-1, -1]


def test_every_way_of_writing_a_term_scores_alike():
    texts = ["Rates of interest rose in New York banks.", "The bank cut the rate.", "A dog."] * 2
    expected = scores([["rate interest", "new york", "bank"]], texts)
    for topic in (
        ["rate of interest", "New York", "banks"],
        ["rate_of_interest", "new_york", "Bank"],
    ):
        assert scores([topic], texts) == expected
    assert expected["tc_pmi"] == pytest.approx([log(3) + 2 * log(1.5)])


def test_underscores_match_tokens_either_way():
    joined, apart = [["new_york", "taxi"], ["cow"]], [["new", "york", "taxi"], ["cow"]]
    for term in ("new_york", "new york"):
        for texts in (joined, apart):
            assert ps.coherence([[term, "taxi"]], texts, "tc_pmi") == pytest.approx([log(2)])


def test_two_spellings_of_a_term_count_once():
    texts = ["The bank and the banks lend money.", "A bank.", "A dog."]
    assert scores([["bank", "banks", "money"]], texts) == scores([["bank", "money"]], texts)


def test_presence_is_counted_before_merging(corpus):
    merged = PhraseSet([("interest", "rate"), ("central", "bank")]).merge(corpus, 1)
    topics = [["interest", "bank", "interest rate", "loan", "central"]]
    assert scores(topics, merged, window="document") == scores(topics, corpus, window="document")


def test_a_model_scores_as_its_top_terms(model, corpus, held_out):
    for distinct in (True, False):
        lists = model.top_terms(5, distinct=distinct)
        found = ps.coherence(model, held_out, top=5, distinct=distinct)
        assert np.array_equal(found, ps.coherence(lists, held_out))
    assert (
        ps.coherence(model, corpus, top=5).min() > ps.coherence([["loan", "goal"]], corpus)[0] + 1
    )


def test_counts_are_whole_documents(corpus):
    counts, terms = corpus.to_matrix()
    model = ps.TopicModel(3).fit(counts, terms=terms)
    assert scores(model, counts) == scores(model, corpus, window="document")
    with pytest.raises(ValueError, match="no word order"):
        ps.coherence(model, counts, window=10)


def test_a_generator_is_read_once():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert scores(iter([iter(["cat", "dog"])]), iter(PETS)) == scores([["cat", "dog"]], PETS)


@pytest.mark.parametrize(
    ("topics", "corpus", "options", "message"),
    [
        (["cat", "dog"], PETS, {}, "topic 0 is the string"),
        ("cat dog", PETS, {}, "list of lists"),
        ([[("cat", 0.5), ("dog", 0.1)]], PETS, {}, "only strings"),
        ([], PETS, {}, "no topics"),
        ([["cat", "dog"], []], PETS, {}, "topic 1 has no terms"),
        ([["cat", "dog"]], "cat dog", {}, "single str"),
        ([["cat", "dog"]], [], {}, "no words"),
        ([["cat", "dog"]], np.eye(2), {}, "same columns"),
        ([["cat", "dog"]], PETS, {"measure": "cv"}, "'c_v'"),
        ([["cat", "dog"]], PETS, {"window": 1}, "at least 2"),
        ([["cat", "dog"]], PETS, {"window": "page"}, "'document'"),
        ([["cat", "dog"]], PETS, {"top": 1}, "at least 2"),
        (ps.TopicModel(), PETS, {}, "not trained"),
    ],
)
def test_bad_input(topics, corpus, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ps.coherence(topics, corpus, **options)
