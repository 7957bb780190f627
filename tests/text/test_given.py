import numpy as np
import pytest

import plsasim as ps

WORDS = ["Banks", "raise", "the", "rate", "of", "interest", ",", "high", "prices"]
TAGS = ["NOUN", "VERB", "DET", "NOUN", "ADP", "NOUN", "PUNCT", "ADJ", "NOUN"]
PENN = ["NNS", "VBP", "DT", "NN", "IN", "NN", ",", "JJ", "NNS"]


def pairs(corpus):
    return {phrase.lemmas for phrase in ps.collocations(corpus, min_count=1)}


def test_tokens_are_terms_as_given():
    documents = [WORDS, [], ["a"], ["new york", ""]]
    assert list(ps.Corpus.from_tokens(iter(map(iter, documents)))) == documents
    assert ps.TopicModel(2, min_count=1).fit_transform(documents).shape == (4, 2)


class Label(str):
    def __str__(self):
        return self


class Caseless(str):
    def __hash__(self):
        return hash(self.lower())


@pytest.mark.parametrize("kind", [np.str_, Label, Caseless])
def test_a_subclass_of_str_gives_one_plain_term(kind):
    corpus = ps.Corpus.from_tokens([[kind("Red"), kind("Fox")]] * 2)
    counts, terms = corpus.to_matrix(1)
    assert (terms, counts.toarray().tolist()) == (["Fox", "Red"], [[1, 1], [1, 1]])
    assert set(map(type, terms)) == {str}


def test_without_tags_any_neighbours_pair_but_not_across_punctuation():
    assert pairs(ps.Corpus.from_tokens([WORDS[4:]])) == {("of", "interest"), ("high", "prices")}


@pytest.mark.parametrize("tags", [TAGS, PENN])
def test_tags_bring_patterns(tags):
    corpus = ps.Corpus.from_tokens([WORDS], tags=[tags])
    assert pairs(corpus) == {("rate", "interest"), ("high", "prices")}


def test_russian_tags_may_carry_the_genitive():
    words, tags = ["курс", "рубля", "банку"], ["NOUN", "NOUN:gen", "NOUN"]
    assert pairs(ps.Corpus.from_tokens([words], [tags], language="ru")) == {("курс", "рубля")}


@pytest.mark.parametrize(
    ("documents", "tags", "error", "message"),
    [
        ("red fox", None, TypeError, r"\[\['red', 'fox'\]"),
        (["red fox"], None, TypeError, r"\[\['red', 'fox'\].*item 0"),
        ([["red"], [1]], None, TypeError, "item 1 of documents"),
        ([["red", "fox"]], [["ADJ"]], ValueError, "document 0 has 2 tokens and 1 tags"),
        ([["red"], []], [["ADJ"]], ValueError, "document 1 has 0 tokens and no tags"),
        ([["red"]], [["ADJ"], ["ADJ"]], ValueError, "document 1 has no tokens and 1 tags"),
        ([["red"]], [[1]], TypeError, "item 0 of tags"),
        ([["red"]], [["COLOUR"]], ValueError, "unknown tag 'COLOUR'"),
    ],
)
def test_bad_input_is_named(documents, tags, error, message):
    with pytest.raises(error, match=message):
        ps.Corpus.from_tokens(documents, tags)


def test_a_model_of_tokens_does_not_lemmatise_new_text():
    model = ps.TopicModel(2).fit([["Banks", "the"]] * 5 + [["ran", "mice"]] * 5)
    assert np.array_equal(model.transform(["Banks the"]), model.transform([["Banks", "the"]]))
    assert model.known_share(["Banks the"]) == [1]
    tagged = ps.TopicModel(1).fit(ps.Corpus.from_tokens([WORDS] * 5, [TAGS] * 5))
    with pytest.raises(TypeError, match="from_tokens"):
        tagged.transform(["high prices"])


def test_spacy_docs():
    spacy = pytest.importorskip("spacy")
    from spacy.tokens import Doc

    lemmas = [word.lower().removesuffix("s") for word in WORDS]
    english = Doc(spacy.blank("en").vocab, WORDS, lemmas=lemmas, pos=TAGS)
    russian = Doc(
        spacy.blank("ru").vocab,
        ["курса", "рубля", "банку"],
        lemmas=["курс", "рубль", "банк"],
        pos=["NOUN"] * 3,
        morphs=["Case=Gen", "Case=Gen", "Case=Dat"],
    )
    untagged = spacy.blank("de")("Die Zinsen steigen!")
    corpus = ps.Corpus.from_spacy([english, russian, english[:0].as_doc(), untagged, english])
    assert (
        corpus.terms(0) == corpus.terms(4) == ["bank", "raise", "rate", "interest", "high", "price"]
    )
    assert list(corpus)[1:4] == [["курс", "рубль", "банк"], [], ["zinsen", "steigen"]]
    assert {phrase.text for phrase in ps.collocations(corpus, min_count=1)} == {
        *("rate of interest", "high prices", "курс рубля", "Zinsen steigen")
    }
    model = ps.TopicModel(2, min_count=1).fit([english, russian])
    assert model.known_share([english]) == [1]
    assert list(ps.Corpus.from_texts([english])) == [corpus.terms(0)]
    assert list(ps.Corpus.from_tokens([english])) == [corpus.terms(0)]


def test_spacy_spans_and_any_vocabulary():
    spacy = pytest.importorskip("spacy")
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

    doc = Doc(spacy.blank("en").vocab, WORDS, lemmas=[word.lower() for word in WORDS], pos=TAGS)
    spans = [doc[:3], doc[3:], doc[:0]]
    expected = list(ps.Corpus.from_spacy([span.as_doc() for span in spans]))
    assert list(ps.Corpus.from_spacy(spans)) == list(ps.Corpus.from_texts(spans)) == expected
    others = [Doc(Vocab(), ["crude", "oil"]), spacy.blank("lij")("Zena bella")]
    corpus = ps.Corpus.from_spacy(others)
    assert (list(corpus), corpus.language) == ([["crude", "oil"], ["zena", "bella"]], "und")
