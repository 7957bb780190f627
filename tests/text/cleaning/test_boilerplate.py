import io
from itertools import cycle, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plsasim as ps
from plsasim.io.reading import read_documents
from tests.samples import themed_texts
from tests.text.cleaning.texts import FOOTER, varied_texts, with_footer
from tests.topics.test_measuring import assert_real

TEXTS = varied_texts(1000)
NAMES = ["Ann", "Boris", "Carol", "Dmitry", "Elena", "Farid", "Greta"]
NOTICE = "This message is confidential, and meant for its addressee. If that is not you, delete it."


def inside(text, words):
    return text.replace(" is ", f" {words} is ", 1)


ADDITIONS = {
    "footer": lambda text, i: f"{text} {FOOTER.format(1900 + i)}",
    "line": lambda text, i: f"{text}\n\n© Acme Publishing Ltd. All rights reserved {i}",
    "no stop": lambda text, i: f"{text[:-1]} {FOOTER.format('')}",
    "lower case": lambda text, i: f"{text[:-1]} copyright acme publishing all rights reserved",
    "device": lambda text, i: f"{text}\nSent from my iPhone",
    "disclaimer": lambda text, i: f"{text} {NOTICE}",
    "header": lambda text, i: f"{NOTICE}\n{text}",
    "masthead": lambda text, i: f"Acme News Service | {text}",
    "brackets": lambda text, i: inside(text, "(a group that courts banned in Russia)"),
    "commas": lambda text, i: inside(text, ", a group that courts banned in Russia,"),
    "placeholder": lambda text, i: inside(text, "[diagram]"),
    "address": lambda text, i: f"{text} To stop these letters, write to u{i}@a.org or ring {i}.",
    "no words between": lambda text, i: f"{text[:-1]} " + " ".join(f"w{n}" for n in range(600)),
}


def terms(texts, **options):
    return list(ps.Corpus.from_texts(texts, "en", **options))


def lengths(texts, **options):
    return list(map(len, terms(texts, **options)))


@pytest.mark.parametrize("every", [1, 4, 50])
@pytest.mark.parametrize("kind", ADDITIONS)
def test_what_is_added_to_many_documents_leaves_no_term(kind, every):
    dirty = [text if i % every else ADDITIONS[kind](text, i) for i, text in enumerate(TEXTS)]
    assert lengths(dirty) == lengths(TEXTS) != lengths(dirty, keep_repeats=True)


@pytest.mark.parametrize("texts", [themed_texts(), varied_texts(60, 30), varied_texts(60, 1)])
def test_a_footer_goes_from_stock_sentences_long_texts_and_single_lines(texts):
    assert terms(with_footer(texts)) == terms(texts) == terms(texts, keep_repeats=True)


def test_the_order_of_the_documents_does_not_matter():
    texts = varied_texts(3000, 1)
    by_theme = [*texts[::3], *texts[1::3], *texts[2::3]]
    assert terms(with_footer(by_theme, every=2)) == terms(by_theme)


def test_a_form_goes_but_for_what_is_filled_in():
    form = "{} This letter was sent to {} by Acme Press on request. Unsubscribe at any moment."
    found = terms(list(map(form.format, TEXTS, cycle(NAMES))))
    assert [own[:-1] for own in found] == terms(TEXTS)


def test_a_footer_that_goes_with_one_subject_goes_too():
    texts = varied_texts(300, 3)
    assert terms(with_footer(texts, every=3)) == terms(texts)


@pytest.mark.parametrize(
    "place", ["{name} {text}", "{start} with {name}.", "{start} ({name}).", None]
)
@pytest.mark.parametrize(
    "name",
    [
        "the Association of South-East Asian Nations",
        "the Treaty on the Non-Proliferation of Nuclear Weapons",
        "ASEAN",
    ],
)
def test_names_stay(name, place):
    texts = [
        place.format(name=name, text=t, start=t[:-1]) if place else inside(t, f", {name},")
        for t in TEXTS
    ]
    assert terms(texts) == terms(texts, keep_repeats=True)


@pytest.mark.parametrize("others", [[], TEXTS])
@pytest.mark.parametrize(
    "form",
    [
        "{greeting} My card has not arrived. {plea}",
        "{greeting} my card has not arrived",
        "My card has not arrived. Regards, {name} {surname}",
        "Hello, this is {name} {surname} from Paris. My card has not arrived.",
    ],
)
def test_a_common_message_stays(form, others):
    greetings = "Hi,", "Good morning.", "Dear team,", "I ordered it last week and", "Sorry but", ""
    pleas = "Please help.", "What should I do?", "Can you check the delivery?", "I need it soon."
    choices = product(greetings, pleas, NAMES, ["Smith", "Chen", "Novak"])
    texts = [form.format(greeting=g, plea=p, name=n, surname=s) for g, p, n, s in choices]
    assert all({"card", "arrive"} <= set(own) for own in terms(texts + others)[: len(texts)])


@pytest.mark.parametrize("joint", [" to fix ", ". ", "\n\n"])
def test_a_formula_that_names_the_subject_stays(joint):
    formula = f"To amend the Internal Revenue Code of 1986{joint}"
    texts = [formula * (i % 3 == 1) + text for i, text in enumerate(TEXTS)]
    assert terms(texts) == terms(texts, keep_repeats=True)


@pytest.mark.parametrize("name", ["bill_titles", "banking77", "survey_answers", "ru_intents"])
def test_real_short_texts_lose_nothing_but_an_added_footer(name, data_file):
    texts = list(read_documents(data_file(f"{name}.jsonl.xz")))
    clean = ps.Corpus.from_texts(texts)
    assert len(clean.analyzer.boilerplate) == 0
    dirty = ps.Corpus.from_texts(with_footer(texts))
    assert "acme" not in dirty.to_matrix()[1]
    assert dirty.lengths().sum() == pytest.approx(clean.lengths().sum(), rel=0.02)


def test_the_legal_formula_of_russian_news_is_no_phrase(data_file):
    corpus = ps.Corpus.read(data_file("ru_news.jsonl.xz"))
    banned = sum(" запретить территория россия " in f" {' '.join(own)} " for own in corpus)
    assert banned < 15  # of over 500
    assert "Исламское государство" in [p.text for p in ps.collocations(corpus, "tf", top=200)]


def test_the_same_words_elsewhere_and_kept_terms_stay():
    texts = [*with_footer(TEXTS), "Acme has the rights."]
    assert terms(texts)[-1] == ["acme", "right"]
    assert terms(texts, keep_terms=["Copyright"])[0][-1] == "copyright"


def test_boilerplate_makes_no_phrase():
    found = ps.collocations(with_footer(TEXTS), "tf")
    assert found
    assert not any("Acme" in phrase.text for phrase in found)


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_a_model_treats_new_text_alike_and_holds_none_of_it(method):
    texts, file = with_footer(TEXTS), io.BytesIO()
    getattr(ps.TopicModel(3), method)(texts).save(file)
    model, clean = ps.load(file.getvalue()), getattr(ps.TopicModel(3), method)(TEXTS)
    assert b"acme" not in file.getvalue().lower()
    np.testing.assert_array_equal(model.components_, clean.components_)
    expected, few = clean.transform(TEXTS[:3]), texts[:3]
    for X in few, ps.Corpus.from_texts(few), ps.Corpus.from_texts(texts, keep_repeats=True)[:3]:
        np.testing.assert_array_equal(model.transform(X), expected)
    np.testing.assert_array_equal([model.transform([text])[0] for text in few], expected)
    assert model.known_share(few).tolist() == [1, 1, 1]
    assert_real(model, ps.Corpus.from_texts(texts))


def test_a_model_brings_back_what_only_the_corpus_has_set_aside(tmp_path):
    texts = with_footer(TEXTS)
    ps.Corpus.from_texts(texts).save(tmp_path / "corpus")
    counts, names = ps.Corpus.from_texts(TEXTS).to_matrix()
    for model in ps.TopicModel(3).fit(TEXTS), ps.TopicModel(3).fit(counts, terms=names):
        alone = model.known_share(texts[:1])[0]
        assert model.known_share(ps.load(tmp_path / "corpus"))[0] == alone < 0.7
        assert model.known_share(texts)[0] == alone


@pytest.mark.parametrize("keep", [False, True])
def test_a_feed_learns_a_footer_that_comes_later(keep):
    model = ps.TopicModel(3, analyzer=ps.Analyzer(keep_repeats=keep)).fit(with_footer(TEXTS))
    model.partial_fit(ps.Corpus.from_texts([f"{text} {NOTICE}" for text in TEXTS]))
    assert any("addressee" in term for term in model.terms_) == keep
    assert keep or model.known_share([f"Oil. {NOTICE}", *with_footer(["Oil."])]).tolist() == [1, 1]


def test_given_tokens_are_terms_as_given():
    tokens = [text.split() for text in with_footer(TEXTS)]
    assert list(ps.Corpus.from_tokens(tokens)) == tokens


PIECES = ["bank", "Oil", "rose", "the", ".", ",", "(", ")", "[", "]", "\n\n", "7", "цена", NOTICE]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12), max_size=40), st.integers(1, 9))
def test_any_text_only_ever_loses_terms_and_alone_as_in_a_batch(documents, n_forms):
    texts = [" ".join([f"word{i}"] * (i % 3) + d) for i in range(n_forms) for d in documents]
    corpus = ps.Corpus.from_texts(texts, "en")
    for text, own, whole in zip(texts[:20], corpus, terms(texts, keep_repeats=True), strict=False):
        rest = iter(whole)
        assert all(term in rest for term in own)
        assert ps.Corpus.from_texts([text], analyzer=corpus.analyzer).terms(0) == own


def test_word_vectors_of_mail_leave_out_a_disclaimer():
    footer = "This message is confidential and meant only for its addressee."
    texts = [f"{text}\n\n{footer}" for text in themed_texts(per_theme=40)]
    plain, mail = (ps.WordVectors(analyzer=ps.Analyzer(mail=m)).fit(texts) for m in (False, True))
    assert "addressee" in plain and "addressee" not in mail
