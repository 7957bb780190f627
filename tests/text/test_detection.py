import json
import lzma
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plsasim.text.languages.detection import Detector
from plsasim.text.languages.neutral import function_words
from tests.text.batches import batch

SENTENCES = {
    "en": "The bank raised its interest rate because prices were rising.",
    "ru": "Банк повысил ставку, потому что цены растут.",
    "de": "Die Bank hat den Zins erhöht, weil die Preise steigen.",
    "fr": "La banque a relevé son taux parce que les prix sont en hausse.",
    "es": "El banco subió el tipo de interés porque los precios están subiendo.",
    "it": "La banca ha alzato il tasso perché i prezzi sono in aumento.",
    "pt": "O banco não aumentou a taxa porque os preços estão a cair.",
    "nl": "De bank heeft de rente verhoogd omdat het leven duurder wordt.",
    "sv": "Banken höjde räntan eftersom det är dyrt och priserna inte sjunker.",
    "pl": "Bank podniósł stopy, ale to nie jest koniec, bo ceny już rosną.",
    "tr": "Banka faizi artırdı çünkü fiyatlar çok hızlı ve daha fazla yükseliyor.",
    "id": "Bank menaikkan suku bunga karena harga yang terus naik dan tidak stabil.",
    "uk": "Банк підвищив ставку, тому що ціни зростають.",
    "bg": "Банката повиши лихвата, защото цените се покачват и ще растат.",
    "el": "Η τράπεζα αύξησε το επιτόκιο γιατί οι τιμές ανεβαίνουν.",
}
UNLISTED = [
    "Benki imeongeza riba kwa sababu bei za bidhaa zinapanda haraka.",
    "Ngân hàng đã tăng lãi suất vì giá cả đang tăng nhanh.",
    "Itinaas ng bangko ang interes dahil tumataas ang mga presyo at may krisis.",
    "Банк пайыздық мөлшерлемені көтерді, өйткені бағалар өсіп жатыр.",
    "由于物价上涨，银行提高了利率。",
]
NO_EVIDENCE = [
    "card blocked",
    "Anna Schmidt, Jean Dupont, Luis García",
    "for(i=0;i<n;i++) x[i]=f(i);",
]


def detect(documents, main):
    return Detector().detect(*batch(documents), main)


@pytest.mark.parametrize("main", [None, "en", "ru", "de", "uk", "und"])
def test_real_evidence_beats_the_main_language(main):
    assert detect(SENTENCES.values(), main) == list(SENTENCES)


@pytest.mark.parametrize("main", [None, "en", "ru"])
def test_unlisted_languages_are_undetermined(main):
    assert detect(UNLISTED, main) == ["und"] * len(UNLISTED)


def test_capitals_do_not_hide_a_language():
    texts = [SENTENCES[code].upper() for code in ("en", "de", "uk")] + [UNLISTED[0].upper()]
    assert detect(texts, "en") == ["en", "de", "uk", "und"]


@pytest.mark.parametrize(
    ("main", "latin", "cyrillic"),
    [
        ("en", "en", "ru"),
        ("de", "de", "ru"),
        ("uk", "en", "uk"),
        ("ru", "en", "ru"),
        (None, "en", "ru"),
    ],
)
def test_little_evidence_gives_the_main_language_if_the_script_fits(main, latin, cyrillic):
    assert detect([*NO_EVIDENCE, "карта"], main) == [latin] * 3 + [cyrillic]
    assert detect(["", "12 34 !"], main) == [main or "en"] * 2


def test_a_main_language_without_a_profile_is_kept():
    assert detect(["", UNLISTED[0], SENTENCES["ru"]], "sw") == ["sw", "sw", "ru"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Купил Apple iPhone 15 Pro Max", "ru"),
        ("Не работает docker compose up", "ru"),
        ("Центробанк cнизил ключевую ставку", "ru"),  # with a Latin c
        ("The word спасибо is how you thank someone", "en"),
        ("apple banana cherry orange grape melon", "en"),
        ("car son pour plus car engine wheel brake driver road", "en"),
        ("war die hat man den army soldier battle weapon", "en"),
        ("We had a naïve idea about the café menu", "en"),
    ],
)
@pytest.mark.parametrize("main", ["en", "ru"])
def test_borrowed_words_do_not_mislead(text, code, main):
    assert detect([text], main) == [code]


def test_main_language():
    def main(documents):
        return Detector().main_language(*batch(documents))

    assert main([SENTENCES["en"]] * 3 + [SENTENCES["ru"]] * 2) == "en"
    assert main([SENTENCES["en"]] * 2 + [SENTENCES["ru"]] * 3) == "ru"
    assert main(SENTENCES["de"].split()) == "de"
    assert main(UNLISTED[0].split()) == "und"
    assert main([]) == main([""]) == "en"


@given(st.sampled_from(sorted(function_words())), st.randoms(use_true_random=True))
def test_the_list_that_covers_most_words_wins(code, random):
    lists = function_words()
    words = random.sample(sorted(word for word in lists[code] if len(word) > 1), 40)
    (verdict,) = detect([words], None)
    assert len(lists[verdict].intersection(words)) == len(words)


WORDS = st.sampled_from(" ".join([*SENTENCES.values(), *UNLISTED]).split()) | st.text(max_size=5)


@given(
    st.lists(st.lists(WORDS, max_size=12), max_size=6), st.sampled_from([None, "en", "ru", "fr"])
)
def test_a_verdict_depends_only_on_its_document(documents, main):
    alone = [detect([document], main)[0] for document in documents]
    assert detect(documents, main) == alone
    detector = Detector()
    for n in range(len(documents)):
        forms, tokens, offsets = batch(documents[: n + 1])
        assert detector.detect(forms, tokens, offsets[n:], main) == [alone[n]]


@pytest.mark.parametrize(("tokens", "offsets"), [([1], [0, 1]), ([-1], [0, 1]), ([0], [0, 2])])
def test_indices_are_checked(tokens, offsets):
    with pytest.raises(ValueError, match="tokens"):
        Detector().detect(["a"], np.array(tokens, np.int32), np.array(offsets, np.int64), None)


@pytest.mark.parametrize(
    ("name", "code"),
    [("20newsgroups", "en"), ("acl_abstracts", "en"), ("banking77", "en"), ("ru_intents", "ru")],
)
def test_real_corpora(data_file, name, code):
    with lzma.open(data_file(f"{name}.jsonl.xz"), "rt", encoding="utf-8") as lines:
        encoded = batch([json.loads(line)["text"] for line in islice(lines, 1000)])
    assert Detector().main_language(*encoded) == code
    assert Detector().detect(*encoded, code).count(code) >= 997
