import lzma
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plsasim.text.languages.interface import GENITIVE, NOMINATIVE, TAGS, fold
from plsasim.text.languages.russian import LANGUAGE, nominative_phrase
from tests.text.batches import batch, split


def analyse(documents, n_threads=1):
    """Each document's (lemma, tag, flags) triples."""
    forms, tokens, offsets = batch(documents)
    tagger = LANGUAGE.tagger()
    codes = tagger.tag(forms, tokens, offsets, n_threads)
    lemmas, tags, flags = tagger.read([forms[token] for token in tokens], codes)
    triples = list(zip(lemmas, [TAGS[tag] for tag in tags], flags.tolist(), strict=True))
    return [triples[start:end] for start, end in pairwise(offsets)]


def reading(text, word):
    return analyse([text])[0][split(text).index(word)]


@pytest.mark.parametrize(
    ("text", "word", "lemma", "tag"),
    [
        ("Путина", "Путина", "Путин", "PROPN"),
        ("визит Трампа", "Трампа", "Трамп", "PROPN"),
        ("живу в москве", "москве", "Москва", "PROPN"),
        ("санкции США", "США", "США", "PROPN"),
        ("матч ЦСКА", "ЦСКА", "ЦСКА", "PROPN"),
        ("решение МОК", "МОК", "МОК", "PROPN"),
        ("пишут СМИ", "СМИ", "СМИ", "NOUN"),
        ("заявили в МИДе", "МИДе", "МИД", "PROPN"),
        ("ВНИМАНИЕ НЕ РАБОТАЕТ КАРТА", "КАРТА", "карта", "NOUN"),
        ("Данные показывают рост", "Данные", "данные", "NOUN"),
        ("для малого бизнеса", "малого", "малый", "ADJ"),
        ("в конце прошлого года", "прошлого", "прошлый", "ADJ"),
        ("планы будущего президента", "будущего", "будущий", "ADJ"),
        ("о будущем страны", "будущем", "будущее", "NOUN"),
        ("ошибки прошлого", "прошлого", "прошлое", "NOUN"),
        ("бывшего мэра", "бывшего", "бывший", "ADJ"),
        ("трубы из стали", "стали", "сталь", "NOUN"),
        ("они стали друзьями", "стали", "стать", "VERB"),
        ("слова Марии Захаровой", "Захаровой", "Захарова", "PROPN"),
        ("сенатор Алексей Пушков", "Пушков", "Пушков", "PROPN"),
        ("встреча с Брындозовым", "Брындозовым", "Брындозов", "PROPN"),
        ("много денег", "денег", "деньги", "NOUN"),
        ("к счастью", "счастью", "счастье", "NOUN"),
        ("основных причин", "основных", "основной", "ADJ"),
        ("зелёные ёлки", "ёлки", "елка", "NOUN"),
        ("волна кибератак", "кибератак", "кибератака", "NOUN"),
        ("он погуглил", "погуглил", "погуглить", "VERB"),
        ("визит премьер-министра", "премьер-министра", "премьер-министр", "NOUN"),
        ("для стран-участниц", "стран-участниц", "страна-участница", "NOUN"),
        ("из-за дождя", "из-за", "из-за", "ADP"),
        ("самолёт Ил-76", "Ил-76", "Ил-76", "PROPN"),
        ("купил iPhone", "iPhone", "iPhone", "PROPN"),
        ("в 2018 году", "2018", "2018", "ADJ"),
        ("ждал 12 дней", "12", "12", "NUM"),
        ("да \U00018410", "\U00018410", "\U00018410", "X"),
    ],
)
def test_readings(text, word, lemma, tag):
    assert reading(text, word)[:2] == (lemma, tag)


def test_case_flags():
    assert reading("курс рубля", "рубля")[2] == GENITIVE
    assert reading("цена бумаги", "бумаги")[2] == GENITIVE
    assert reading("ценные бумаги", "бумаги")[2] == NOMINATIVE
    assert reading("в России", "России")[2] == 0


@pytest.mark.parametrize("form", ["", " ", "\n", "\0", "\ud800", "я" * 10**5, "-", "İя", "Hello"])
def test_what_cannot_be_analysed_is_unchanged(form):
    assert analyse([[form]])[0][0][0] == form


def test_a_long_run_of_ambiguous_words_is_decoded():
    lemmas = [lemma for lemma, _, _ in analyse([["новой", "книги"] * 500])[0]]
    assert lemmas == ["новый", "книга"] * 500


WORDS = st.sampled_from(split("Стали стали из . в МОК НЕ Захарова данные новые 12 мая , и мыла"))


@given(st.lists(st.lists(WORDS | st.text(max_size=3), max_size=8), max_size=5))
def test_a_document_is_read_alike_alone_and_in_any_batch(documents):
    assert analyse(documents, 3) == [analyse([document])[0] for document in documents]


def test_forms_may_grow_between_batches():
    documents = ["трубы из стали", "они стали друзьями"]
    forms, tokens, offsets = batch(documents)
    tagger = LANGUAGE.tagger()
    first = tagger.tag(forms[:3], tokens[:3], offsets[:2], 1)
    second = tagger.tag(forms, tokens[3:], offsets[:2], 1)
    assert [*first, *second] == LANGUAGE.tagger().tag(forms, tokens, offsets, 1).tolist()


def test_threads_share_the_dictionary():
    texts = [f"Иванов купил {n} ценных бумаг у Брын{'д' * n}ова" for n in range(40)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: analyse([text])[0], texts)) == analyse(texts)


@pytest.mark.parametrize(("tokens", "offsets"), [([1], [0, 1]), ([-1], [0, 1]), ([0], [0, 2])])
def test_indices_are_checked(tokens, offsets):
    with pytest.raises(ValueError, match="tokens"):
        LANGUAGE.tagger().tag(["да"], np.array(tokens, np.int32), np.array(offsets, np.int64), 1)


def test_stop_words():
    assert {"заявить", "также", "который", "являться"} <= LANGUAGE.stop_words
    assert not {"данные", "банк", "год", "мир", "право"} & LANGUAGE.stop_words


def test_accuracy_on_the_development_treebank(data_file):
    with lzma.open(data_file("ru_gsd_dev.conllu.xz"), "rt", encoding="utf-8") as file:
        blocks = file.read().replace("\u0301", "").strip().split("\n\n")
    gold = [[line.split("\t") for line in b.split("\n") if line[0] != "#"] for b in blocks]
    pairs = zip(gold, analyse([[row[1] for row in rows] for rows in gold]), strict=True)
    right = [
        (fold([row[2]]), row[3]) == (fold([lemma]), tag)
        for rows, found in pairs
        for row, (lemma, tag, _) in zip(rows, found, strict=True)
        if row[3] in ("NOUN", "PROPN", "ADJ", "VERB")
    ]
    assert np.mean(right) > 0.94


@pytest.mark.parametrize(
    ("oblique", "nominative"),
    [
        ("ценных бумаг", "ценные бумаги"),
        ("ценной бумаги", "ценная бумага"),
        ("ценные бумаги", "ценные бумаги"),
        ("ЦЕННЫХ БУМАГ", "ЦЕННЫЕ БУМАГИ"),
        ("курса рубля", "курс рубля"),
        ("рынке ценных бумаг", "рынок ценных бумаг"),
        ("цен на нефть", "цены на нефть"),
        ("молодых людей", "молодые люди"),
        ("меньшей мере", "меньшая мера"),
        ("Чёрном море", "Чёрное море"),
        ("тяжелых металлов", "тяжелые металлы"),
        ("Соединённых Штатов Америки", "Соединённые Штаты Америки"),
        ("Великой Отечественной войны", "Великая Отечественная война"),
        ("стран-участниц НАТО", "страны-участницы НАТО"),
        ("Владимира Путина", "Владимир Путин"),
        ("Алины Загитовой", "Алина Загитова"),
        ("президента Трампа", "президент Трамп"),
        ("советника Трампа", "советник Трампа"),
        ("президента России Владимира Путина", "президент России Владимир Путин"),
        ("компании Apple", "компания Apple"),
        ("Wall Street", "Wall Street"),
        ("очень быстро", "очень быстро"),
    ],
)
def test_nominative_phrase(oblique, nominative):
    assert nominative_phrase(oblique.split()) == nominative.split()


@given(st.lists(WORDS | st.text("аеиоубвкнрстАКС-", max_size=7) | st.text(max_size=3), max_size=4))
def test_nominative_phrase_keeps_every_word(words):
    assert list(map(bool, nominative_phrase(words))) == list(map(bool, words))
