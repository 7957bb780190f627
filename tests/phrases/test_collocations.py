import re
from collections import Counter
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plsasim as ps
from plsasim.io.reading import read_documents
from plsasim.phrases import batches
from tests.phrases import reference


def found(texts, **options):
    return {p.text: p.count for p in ps.collocations(texts, min_count=1, **options)}


@given(reference.documents, st.integers(1, 4), st.integers(1, 3), st.sampled_from([1, 9, 999]))
def test_table_matches_the_reference(docs, min_count, n_threads, batch):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batches, "BATCH_TOKENS", batch)
        table = ps.collocation_table(ps.Corpus.from_tokens(docs), min_count, n_threads=n_threads)
        streamed = ps.collocation_table(iter(docs), min_count, n_threads=n_threads)
    assert {k: list(v) for k, v in streamed.items()} == {k: list(v) for k, v in table.items()}
    f = reference.ngram_counts(docs, 2)
    pairs = [pair for pair in f if len(set(pair)) == 2]
    after, before = Counter(x for x, _ in pairs), Counter(y for _, y in pairs)
    frequent = sorted((p for p in pairs if f[p] >= min_count), key=lambda p: (-f[p], p))
    assert table["lemmas"] == frequent
    for row, (x, y) in enumerate(frequent):
        counts = f[x, y], f[x,], f[y,], sum(map(len, docs)), after[x], before[y]
        actual = {name: table[name][row] for name in ps.MEASURES}
        assert actual == pytest.approx(reference.measures(*counts), abs=1e-9)


def test_eight_measures_agree_with_nltk_on_real_text(data_file):
    nltk = pytest.importorskip("nltk.collocations")
    texts = islice(read_documents(data_file("acl_abstracts.jsonl.xz"), text_column="text"), 300)
    words = re.findall("[a-z]+", " ".join(texts).lower())
    finder = nltk.BigramCollocationFinder.from_words(words)
    finder.apply_freq_filter(5)
    finder.apply_ngram_filter(str.__eq__)
    table = ps.collocation_table([words])
    assert set(table["lemmas"]) == set(finder.ngram_fd)
    assert len(table["lemmas"]) > 300
    table["tf"], table["cubic_mi"] = table["tf"] / len(words), 2 ** table["cubic_mi"] / len(words)
    theirs = "raw_freq pmi mi_like dice jaccard student_t chi_sq likelihood_ratio"
    ours = "tf mi cubic_mi dice jaccard t_score chi_square log_likelihood"
    for name, peer in zip(ours.split(), theirs.split(), strict=True):
        expected = dict(finder.score_ngrams(getattr(nltk.BigramAssocMeasures, peer)))
        np.testing.assert_allclose(table[name], [expected[p] for p in table["lemmas"]], 1e-6, 1e-9)


@pytest.mark.parametrize("measure", [*ps.MEASURES, lambda table: -table.first_count])
def test_top_is_the_start_of_the_whole_ranking(measure):
    docs = np.random.default_rng(0).choice(list("abcdefg"), (5, 60)).tolist()
    every = ps.collocations(docs, measure, None, 2)
    assert every == sorted(every, key=lambda p: (-p.score, -p.count, p.lemmas))
    assert ps.collocations(docs, measure, 7, 2) == every[:7]


def test_english_patterns_stop_at_punctuation_and_documents():
    texts = ["The central banks raised the rate of interest. Banks fear the market", "Prices fell."]
    assert found(texts) == {"central banks": 1, "rate of interest": 1}
    assert found(texts, patterns=["VERB the NOUN"]) == {"raised the rate": 1, "fear the market": 1}


def test_russian_phrases_are_shown_in_the_nominative():
    assert "ценные бумаги" in found(["Он говорил о ценных бумагах."])


def test_patterns_for_one_language_replace_the_general_ones():
    texts = ["It is the central bank of the country.", "Это новый закон, а не курс рубля."]
    assert set(found(texts, patterns=["ADJ NOUN", "ru: NOUN NOUN:gen"])) == {
        "central bank",
        "курс рубля",
    }


@pytest.mark.parametrize("pattern", ["NOUN", "NOUN THING", "NOUN ADJ NOUN", "ru: NOUN:dat NOUN"])
def test_bad_patterns_are_explained(pattern):
    with pytest.raises(ValueError, match="cannot use the pattern"):
        ps.collocations(["text"], patterns=[pattern])


@pytest.mark.parametrize("texts", [[], [""], ["the of"], ["a central bank"]])
def test_nothing_frequent_gives_nothing(texts):
    assert ps.collocations(texts) == []
    assert {len(column) for column in ps.collocation_table(texts).values()} == {0}


def test_a_russian_first_name_does_not_join_the_country_before_it():
    texts = ["Это слова президента России Владимира Путина, а не МИД Израиля или МИД России."]
    expected = {"президент России", "Владимир Путин", "МИД Израиля", "МИД России"}
    assert set(found(texts)) == expected | {"слова президента"}


def test_token_lists_name_the_bad_item():
    with pytest.raises(TypeError, match="in item 2 of documents"):
        ps.collocations([["a", "b"], None, ["a", 1]])
