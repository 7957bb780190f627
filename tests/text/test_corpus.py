import json
import pickle
import sqlite3
from collections import Counter
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV

import plsasim as ps
from plsasim.text import encoding
from plsasim.text.corpus import as_corpus
from tests.samples import RUSSIAN_THEMES, themed_texts

ENGLISH = "The banks were quickly raising their rates."
RUSSIAN = "Компания Google купила зелёные заводы."
GERMAN = "Die Banken haben die Zinsen für ihre Kunden nicht erhöht."


def terms(text, **options):
    return ps.Corpus.from_texts([text], **options).terms(0)


def test_terms_are_content_lemmas():
    assert terms(ENGLISH) == ["bank", "quickly", "raise", "rate"]
    assert terms(RUSSIAN) == ["компания", "google", "купить", "зеленый", "завод"]


def test_analyze():
    assert [(t.text, t.lemma, t.pos) for t in ps.analyze("Mice ran.\n\n", language="en")] == [
        *(("Mice", "mouse", "NOUN"), ("ran", "run", "VERB"), (".", ".", "PUNCT"))
    ]
    words = ["курс", "рубля\u0301", "", "two words", "\U00018410"]
    tokens = ps.analyze(words, language="ru")
    assert [token.text for token in tokens] == words
    assert (tokens[1].lemma, tokens[1].genitive, tokens[4].lemma) == ("рубль", True, words[4])
    assert ps.analyze("") == ps.analyze([]) == []


def test_each_document_gets_its_own_language():
    corpus = ps.Corpus.from_texts([ENGLISH, RUSSIAN, GERMAN, ENGLISH])
    assert (corpus.language, corpus.languages) == ("en", {"en": 2, "ru": 1, "de": 1})
    assert list(corpus)[:2] == [terms(ENGLISH), terms(RUSSIAN)]
    assert corpus.terms(2) == ["banken", "zinsen", "kunden", "erhöht"]


def test_a_named_language_gets_its_stemmer():
    assert terms(GERMAN, language="German") == ["bank", "zins", "kund", "erhoht"]
    assert terms(GERMAN, language="de", stemmer=None)[0] == "banken"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"stop_words": ["Bank", "raising"]}, "quickly rate"),
        ({"keep_terms": ["The", "be"]}, "the bank be quickly raise rate"),
        ({"pos": ["noun"]}, "bank rate"),
        ({"pos": ["DET", "NOUN"], "default_stop_words": False}, "the bank rate"),
        ({"lemmatize": False}, "banks quickly raising rates"),
        ({"lemmatize": ["VERB"]}, "banks quickly raise rates"),
        ({"stemmer": "porter"}, "bank quickli rais rate"),
        ({"stemmer": "lancaster"}, "bank quick rais rat"),
        ({"stemmer": "snowball", "lemmatize": False}, "bank quick rais rate"),
    ],
)
def test_options(options, expected):
    assert terms(ENGLISH, **options) == expected.split()
    assert terms(ENGLISH, analyzer=ps.Analyzer(**options)) == expected.split()


def test_russian_stems_and_stop_words():
    assert terms(RUSSIAN, stemmer="snowball", stop_words=["Зелёный"]) == [
        *("компан", "google", "куп", "завод")
    ]
    assert terms("Новое ПО вышло, он написал the best", language="ru")[:2] == ["новый", "по"]


def test_stems_are_shown_as_words():
    model = ps.TopicModel(3, analyzer=ps.Analyzer(stemmer="porter")).fit(themed_texts())
    assert model.written_terms_[model.terms_.index("refineri")] == "refinery"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"language": "no such tongue"}, "no such tongue"),
        ({"stop_words": "the"}, "list of strings"),
        ({"pos": ["NN"]}, "'NOUN'"),
        ({"stemmer": "best"}, "'porter'"),
        ({"max_df": 1.5}, "max_df"),
        ({"min_df": -1}, "min_df"),
        ({"stopwords": []}, "unknown option 'stopwords'.*stop_words"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ps.Corpus.from_texts([], **options)


def test_document_frequency_limits():
    def vocabulary(**options):
        texts = ["oil, gas, coal", "oil, gas", "oil", "oil, wood, wood"]
        return ps.Corpus.from_texts(texts, "en", **options).to_matrix()[1]

    assert vocabulary() == ["oil", "gas", "wood", "coal"]
    assert vocabulary(min_df=2) == vocabulary(min_df=0.5) == ["oil", "gas"]
    assert vocabulary(max_df=2) == vocabulary(max_df=0.5) == ["gas", "wood", "coal"]
    assert vocabulary(max_df=1, keep_terms=["oil"]) == ["oil", "wood", "coal"]


def test_only_evenly_spread_words_are_ubiquitous():
    texts = [f"{text} Report, report." for text in themed_texts(per_theme=50)]
    texts = [text + " Uranium," * 8 * (i % 5 < 3) for i, text in enumerate(texts)]
    vocabulary = ps.Corpus.from_texts(texts, keep_repeats=True).to_matrix()[1]
    assert "report" not in vocabulary
    assert "uranium" in vocabulary
    assert "report" in ps.Corpus.from_texts(texts, max_df=1.0, keep_repeats=True).to_matrix()[1]
    assert "report" in ps.Corpus.from_texts(texts[:50], keep_repeats=True).to_matrix()[1]


def test_mail_cleaning_is_learnt_and_saved(tmp_path):
    footer = "Acme Widgets accepts no liability for zebra damage of any kind."
    texts = [
        f"{text} Case {i}.\n> quoted giraffe\n{footer}" for i, text in enumerate(themed_texts())
    ]
    model = ps.TopicModel(3, phrases=None, analyzer=ps.Analyzer(keep_repeats=True)).fit(texts)
    assert {"liability", "giraffe"} <= set(model.terms_)
    ps.TopicModel(3, analyzer=ps.Analyzer(mail=True)).fit(iter(texts)).save(tmp_path / "model")
    model = ps.load(tmp_path / "model")
    assert not {"liability", "giraffe"} & set(model.terms_)
    assert model.known_share([f"Crude oil\n{footer}"]) == [1]


def test_containers_and_missing_values():
    polars = pytest.importorskip("polars")
    texts = ["oil", None, "gas"]
    for source in (
        iter(texts),
        np.array(["oil", np.nan, "gas"], object),
        np.array(["oil", "", "gas"]),
        pd.Series(texts, index=[7, 5, 3]),
        pd.Series(texts, dtype="string"),
        polars.Series(texts),
    ):
        assert list(ps.Corpus.from_texts(source)) == [["oil"], [], ["gas"]]


@pytest.mark.parametrize(
    "wrong", ["red fox", b"fox", {"a": "fox"}, pd.DataFrame({"text": ["a"]}), 5]
)
def test_things_that_are_not_collections_of_texts(wrong):
    with pytest.raises(TypeError, match="must be a list of strings"):
        ps.Corpus.from_texts(wrong)


def test_batches_and_threads_change_nothing(monkeypatch):
    texts = [*themed_texts(per_theme=5), "", *themed_texts(RUSSIAN_THEMES, per_theme=5)]
    expected = list(ps.Corpus.from_texts(texts, n_threads=1))
    monkeypatch.setattr(encoding, "BATCH_TOKENS", 100)
    assert list(ps.Corpus.from_texts(texts, n_threads=3)) == expected


def test_a_database_cursor_is_read_on_its_own_thread():
    with closing(sqlite3.connect(":memory:")) as database:
        query = "with recursive n(i) as (values (1) union all select i + 1 from n where i < 300) "
        rows = database.execute(query + "select ? || i from n", ["red fox, " * 4000])
        corpus = ps.Corpus.from_texts((text for (text,) in rows), n_threads=2, keep_repeats=True)
    assert len(corpus) == 300 and set(corpus.lengths()) == {8000}


@given(st.lists(st.lists(st.sampled_from("abcdef"), max_size=12), max_size=80), st.integers(1, 3))
def test_matrix_matches_counter(documents, n_threads):
    corpus = ps.Corpus.from_tokens(documents)
    counts, columns = corpus.to_matrix(3, n_threads=n_threads)
    totals = Counter(word for words in documents for word in words)
    assert columns == sorted((w for w in totals if totals[w] >= 3), key=lambda w: (-totals[w], w))
    assert counts.toarray().tolist() == [[words.count(w) for w in columns] for words in documents]
    assert corpus.lengths().tolist() == list(map(len, documents))


def test_matrix_matches_count_vectorizer():
    corpus = ps.Corpus.from_texts(themed_texts())
    peer = CountVectorizer(analyzer=list)
    expected = peer.fit_transform(corpus)
    assert (corpus.to_matrix(terms=peer.get_feature_names_out().tolist())[0] != expected).nnz == 0


def test_a_saved_corpus_is_whole_and_mapped(tmp_path):
    rows = [{"id": i, "text": text} for i, text in enumerate([ENGLISH, None, RUSSIAN])]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    corpus = ps.Corpus.read(tmp_path / "in.jsonl", stop_words=["bank"])
    corpus.save(tmp_path / "corpus")
    for copy in (ps.load(tmp_path / "corpus"), pickle.loads(pickle.dumps(corpus))):
        assert list(copy) == list(corpus)
        assert dict(copy.columns) == {"id": [0, 1, 2]}
        assert (copy.analyzer, copy.languages) == (corpus.analyzer, corpus.languages)
    mapped = ps.load(tmp_path / "corpus")
    assert not mapped.tokens.flags.writeable
    assert ps.TopicModel(2, min_count=1).fit(mapped).transform(mapped).shape == (3, 2)


def test_an_empty_corpus(tmp_path):
    ps.Corpus.from_texts([]).save(tmp_path / "corpus")
    corpus = ps.load(tmp_path / "corpus")
    assert (len(corpus), corpus.to_matrix()[0].shape, ps.collocations(corpus)) == (0, (0, 0), [])
    with pytest.raises(IndexError):
        corpus.terms(0)


def test_a_noun_stopped_as_topics_show_it_goes_in_every_form():
    texts = ["The result and the results of builds and buildings.", "Болельщик ждёт болельщиков."]
    corpus = ps.Corpus.from_texts(texts, stop_words=["Results", "building", "болельщики"])
    assert list(corpus) == [["build"], ["ждать"]]


def test_options_take_none_for_no_words_and_refuse_strings_for_flags():
    assert ps.Analyzer("Auto", None, None, lemmatize=np.True_) == ps.Analyzer()
    for name in ("mail", "keep_repeats", "default_stop_words", "lemmatize"):
        with pytest.raises(TypeError, match=name):
            ps.Analyzer(**{name: "no"})


def test_a_share_of_one_as_min_df_means_every_document():
    corpus = ps.Corpus.from_texts(["oil and gas", "oil and coal"], min_df=1.0, max_df=1.0)
    assert corpus.to_matrix()[1] == ["oil"]


def test_arrays_of_words_are_tokens_but_one_column_of_texts_is_refused():
    words = np.array([["The", "banks"], ["Two", "mice"]])
    assert list(as_corpus(words, ps.Analyzer("en"), 1)) == [["bank"], ["mouse"]]
    with pytest.raises(TypeError, match="one column"):
        as_corpus(np.array([["crude oil"], ["central bank"]]), None, 1)


@pytest.mark.parametrize("rows", [[2, 0, 2], slice(1, None), [True, False, True], slice(0)])
def test_part_of_a_corpus_is_a_corpus(tmp_path, rows):
    (path := tmp_path / "a.csv").write_text("id,text\na,The oil\nb,\nc,Курс рубля\n", "utf-8")
    whole = ps.Corpus.read(path)
    whole[rows].save(tmp_path / "part")
    part, chosen = ps.load(tmp_path / "part"), np.arange(3)[rows]
    assert list(part) == [whole.terms(i) for i in chosen]
    assert part.columns.get("id", []) == ["abc"[i] for i in chosen]
    assert sum(part.languages.values()) == len(chosen)


def test_a_grid_search_splits_a_corpus_as_it_does_the_texts():
    texts = themed_texts()
    search = GridSearchCV(ps.TopicModel(), {"n_topics": [1, 3]}, cv=2)
    expected = search.fit(texts).cv_results_["mean_test_score"]
    scores = search.fit(ps.Corpus.from_texts(texts)).cv_results_["mean_test_score"]
    assert scores.tolist() == expected.tolist()


def test_iterating_gives_each_documents_terms_across_batches(monkeypatch):
    monkeypatch.setattr("plsasim.text.corpus.BATCH_TOKENS", 4)
    corpus = ps.Corpus.from_texts(["", "The cats chased mice.", "of the", "Dogs bark.", ""] * 2)
    assert list(corpus) == [[], ["cat", "chase", "mouse"], [], ["dog", "bark"], []] * 2
