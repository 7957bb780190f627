import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import plsasim as ps
from plsasim.privacy.masking import masked, stems
from plsasim.report.excerpts import PASSAGE_TOKENS
from plsasim.report.prose import spaced
from tests.report.conftest import SUBJECTS

# Each detail is between bars.
DETAILS = {
    "[e-mail]": """
        Write to |ann.lee@example.com|, please. ; It is |Ann_Lee+bank@mail.example.co.uk|.
        Mail |o'brien@example.org| now ; mail (|ann@intranet|) ; Пишите на |иван@почта.рф| мне
        Use |ann.smith at example dot com| ; Use |ann [at] example [dot] com|
        Use |ann(at)example.org|
        Use |ann @ example.com| ; Use |ann dot lee AT example DOT com| ; Use |annlee at gmail.com|
        Это |ivan собака mail точка ru| ; Use |ann@example dot com| ; Use |ann@example.Com|
        Use |sean.o'brien@acme.com| ; Use |o’brien@acme.ie| ; Use |ann.lee @ acme.es|
        Use |ann.lee (at) acme.se| ; Use |ann.lee [at] wp [dot] pl| ; Use |ann.lee at acme.com|
        Use |olu.adeyemi at acme.dk| ; Use |priya at acme.com| ; Use |tomasz_k (at) gmail (dot) com|
        Use |ann%40acme.com| ; Use |ann.smith (at) acme.info| ; Use |sales @ acme.com|
        Use |ｊｏｚｅｆ＠ａｃｍｅ．ｃｏｍ| now
    """,
    "[link]": """
        See |https://example.com/reset?user=ann&key=1|. ; See |linkedin.com/in/ann-lee|, or not
        Я в |t.me/ivan_petrov| ; Я в |vk.com/id12345| ; See (|www.facebook.com/ann.lee|)
    """,
    "[handle]": """
        Ask |@ann_lee92|, please ; RT |@ann|: yes ; Ask |@ann.smith| ; Пишите |@иван|
        Ask |u/annlee|
        My Skype is |ann.lee92| ; Мой логин: |ivan_p| ; password: |hunter2|
        Skype: |zhangwei| ; Skype: |wei.zhang88| ; My username is |zhangwei|, thanks
        On skype |zhangwei| ; Skype ID: |live:wei_88|
        Telegram - |happy_cat| ; password: |sunshine| ; Пароль: |солнышко|
        My password is |sunshine|. ; password = "|Tr0ub4dor&3|" ; PASSWORD: |123abc|
    """,
    "[number]": """
        Call |+1 (415) 555-0123|. ; Call |(415)555-0123| ; Call |415.555.0123| ; Call |415 555 0123|
        Call |4155550123|, |4155550124| ; Call |555-0123| ; Call |415 – 555 – 0123|
        Call |415/555-0123| ; Call |０９０－１２３４－５６７８| now
        Call |+44 (0)20 7946 0958| ; Call |020 7946 0000| ; Call |07700 900123|
        Call |+1.4155550123|
        Call |06 12 34 56 78| ; Call |06.12.34.56.78| ; Call |+34 612 345 000| ; Call |612 345 678|
        Call |1-800-555-2019| ; Call |(415) 555.0123| ; Call |+49 30/1234567| ; Call |415 555 2000|
        Звоните |+7 (916) 123-45-67| ; Мой |8(916)1234567| ; Мой |8 916 123 45 67|
        Мой |89161234567|
        Мой |8 800 200 00 00| ; Мой |+79161234567| ; Мой |123-45-67| ; Мой тел. |23-45-67|
        Card |4111 1111 1111 1111| ; Card |4111-1111-1111-1111| ; Card |4111111111111111| failed
        Card |5500 0000 0000 0004| ; Card |4000000000000000| ; Card |3782 822463 10005|
        Card |4111.1111.1111.1111| ; Card |4111,1111,1111,1111| ; Card |4111  1111  1111  1111|
        Карта |2200 1999 2015 2016| ; Card |4111 1111 1111 1111| $50
        Card |４１１１１１１１１１１１１１１１|
        Card |4111 1111 1111 1111|, exp |12/25|, CVV |123| ; My PIN is |4821|
        A card ending in |4242| ; My Visa |4242| ; MRN |123456|
        Card |**** **** **** 4242| ; Card |XXXX-XXXX-XXXX-4242| ; Card |4111 **** **** 4242|
        Pay |GB82 WEST 1234 5698 7654 32| now ; Pay |DE89370400440532013000| now
        Pay |NL91 ABNA 0417 1643 00| now ; Pay |FR14 2004 1010 0505 0001 3M02 606| now
        Account |31926819|, sort code |60-16-13| ; Счёт |40817810099910004312| ; SSN |078-05-1120|
        СНИЛС |112-233-445 95| ; Паспорт |45 06 123456| ; Паспорт |4506 № 123456|
        It is |C01234567|
        It is |QQ 12 34 56 C| ; DOB: |12/03/1985| ; On 12.03.2024 |415-555-0123| rang
        From |192.168.1.10| ; From |8.8.8.8|. ; From |2001:db8:85a3::8a2e:370:7334|
        From |00:1A:2B:3C:4D:5E| ; Call |273-753-8886x418|
    """,
    "[address]": """
        I live at |221B Baker Street, London NW1 6XE|. ; Send it to |12 N. Main St, Apt 4| today
        At |1600 Pennsylvania Ave, Washington, DC 20500| ; To |P.O. Box 12| ; At |55.7558, 37.6173|
        Живу на |ул. Ленина, д. 5, кв. 17| давно ; Это |Невский проспект, 28|
        Везите на |Мира 5, кв. 17|
        It is |7 Elm Court| ; It is |SW1A 1AA|
        It is |12 baker street, london nw1 6xe| ; At |123 main st apt 4| ; It is |nw1 6xe|
        At |14 Maplewood Crescent, Leeds LS6 2AB| ; At |7 elm close, leeds ls6 2ab|
        At |40 old kent road| ; Живу на |ул. ленина 5| ; Это |проспект мира, д. 5, кв. 17|
    """,
}
ORDINARY = """
    In 2019, 2020 and 2021 ; 1990-2005 ; 1990 – 2005 ; 2019/2020 ; 1941-45 ; 2018 2019 2020
    On 2024-03-25 ; 25.03.2024 ; 3/25/2024 10:30 ; 25/03/24 10:30:15 ; 20240325 ; 12-15.03.2024
    2024-03-25T10:30:00+03:00 ; Mon, 25 Mar 2024 10:30:00 +0300 ; 01.03.2024-15.03.2024 ; 9:00-18:00
    2024-03-25 10:30:15.123456 ; 2024-03-01 - 2024-03-15
    $1,299.99 ; 12,500,000 ; 1 000 000 ; 1 250 000 000 ; 2 345 678 ; 1000000 ; 12500000 ; 1.000.000
    1234567 рублей ; $1234567 ; 146 880 432 человека ; 1 234 567,89 ; 12345.67 ; 12,34,567
    10 000-15 000 ; 1500-3000 ; 10,000-15,000 ; 12.5-13.75% ; 3.14159265 ; In 2005 300 people came
    В 2015 120 000 человек ; won 6-4 3-6 7-6 (5) ; 3:1 (1:0, 2:1) ; pages 1234-1256
    resolutions 242 (1967) and 1718 (2006) ; resolution 55/2 ; S/2004/1234 ; Regulation 2016/679
    1920x1080 ; error 0x80070005 ; version 1.2.3.4 ; iOS 17.4.1 ; COVID-19 ; a 401(k) ; 24/7
    my phone is 2 years old ; I bought the phone in 2019 ; the card was charged 1 250 000
    10 items @ 5 each ; look at example.com ; and/or ; ASP.NET/C# ; the dot com boom
    On Wall Street ; 3 hard drive failures ; the year ending in 2015 ; срок 12 месяцев
    a 130 MB Hard Drive ; scores of 0.8439, 0.6631 ; 1,989 Wall Street Journal sentences
    the 1973 Supreme Court ruling ; a PS5 1TB ; за 1 кв. 2024 года
    It's at example.com ; Buy it at acme.es ; my password is wrong ; my password is not working
    Forgot password: how do I reset it ; Login: failed ; Twitter is a website ; Skype is down
    Забыл пароль: что делать ; a 2 lane road ; 3 miles down the road ; 5 km coastal road
    2 ways to drive ; in q1 2nd half ; на улице было 5 градусов ; Visa 2024 ; the last 4 months
"""


def cases(text):
    return [case.strip() for line in text.strip().splitlines() for case in line.split(" ; ")]


def rebuilt(text):
    corpus = ps.Corpus.from_texts([text], "en")
    return "".join(spaced(corpus.lexicon.forms[token] for token in corpus.tokens))


def excerpts(data):
    return ["".join(e["pieces"]) for topic in data["topics"] for e in topic["excerpts"]]


@pytest.mark.parametrize(
    ("mask", "case"), [(mask, case) for mask, text in DETAILS.items() for case in cases(text)]
)
def test_details_are_masked_as_written_and_as_rebuilt_from_tokens(mask, case):
    parts = case.split("|")
    text, expected = "".join(parts), mask.join(parts[::2])
    assert masked(text) == expected
    assert masked(rebuilt(text)).replace(" ", "") == expected.replace(" ", "")


@pytest.mark.parametrize("text", cases(ORDINARY))
def test_ordinary_numbers_and_words_stay(text):
    for form in text, rebuilt(text):
        assert masked(form) == form


@given(
    st.lists(st.text("0123456789", min_size=4, max_size=4), min_size=3, max_size=3),
    st.sampled_from(["4276", "5469", "2202"]),
    st.sampled_from(["", " ", "-", ".", " - ", "\xa0", "–", "\n", "_", "/"]),
)
def test_any_card_is_masked(groups, first, separator):
    text = f"My card {separator.join([first, *groups])} is lost."
    assert masked(text) == masked(rebuilt(text)) == "My card [number] is lost."


@given(
    st.text("0123456789", min_size=7, max_size=7),
    st.sampled_from(["(415) ###-####", "415.###.####", "+7 916 ### ## ##", "8-916-###-##-##"]),
)
def test_any_phone_number_is_masked(digits, shape):
    text = f"Ring {shape.replace('#', '{}').format(*digits)} today."
    assert masked(text) == masked(rebuilt(text)) == "Ring [number] today."


@pytest.mark.parametrize(
    ("text", "known", "expected"),
    [
        ("Hi, this is ANN  LEE.", ["Ann Lee"], "Hi, this is [name]."),
        ("The bill is wrong. Bill", ["Bill"], "The bill is wrong. [name]"),
        ("Заказ Анны Ивановой, верю", ["Анна Иванова", "Вера"], "Заказ [name], верю"),
        ("A gift card from gift_card", ["gift_card"], "A gift card from [name]"),
        ("I am C-1042 and paid 17", ["C-1042", "17", ""], "I am [private] and paid 17"),
    ],
)
def test_known_values_are_masked(text, known, expected):
    assert masked(text, known) == expected


@pytest.mark.parametrize(
    "unit", ["a", "a.", "a-", "1 ", "1.", "1,", "a@", "a dot ", "*", "ab:", "a at ", "1 a "]
)
def test_long_repetitive_text_does_not_take_quadratic_time(unit):
    text = unit * 50_000 + " ? or @, / ann@example.com 4111 1111 1111 1111"
    assert masked(text).endswith("[e-mail] [number]")


def test_a_passage_that_cuts_through_a_card_shows_none_of_it(report, model):
    sentence = "orbit rocket planet comet moon galaxy " * 4
    for gap in range(PASSAGE_TOKENS // 4):
        cards = "or 7391 8462 9573 6284 " * 40
        text = "so " * gap + cards + sentence + cards
        (shown,) = excerpts(report(model, [text]))
        assert "or [number]" in shown
        assert not any(map(str.isdigit, shown))


def test_a_long_address_is_masked_before_it_is_shortened(report, model, rows):
    (shown,) = excerpts(report(model, [f"{rows[2]['text']} {'annlee' * 10}@example.com"]))
    assert shown == f"{rows[2]['text']} [e-mail]"


def signed(rows, signature):
    rng = random.Random(0)
    return [f"{row['text']} {signature}" if rng.random() < 0.4 else row["text"] for row in rows]


@pytest.mark.parametrize("with_excerpts", [True, False])
def test_a_signature_leaves_no_term(report, rows, with_excerpts):
    texts = signed(rows, "Follow @zed_quill, pay DE89370400440532013000")
    model = ps.TopicModel(3, analyzer=ps.Analyzer(keep_repeats=True)).fit(texts)
    assert "de89370400440532013000" in model.terms_
    data = report(model, texts, excerpts=with_excerpts)
    assert "[number]" in data["vocabulary"]["written"]
    assert not any(secret in report.text.lower() for secret in ("zed_quill", "370400440532"))
    assert "de89370400440532013000" in model.terms_


@pytest.mark.parametrize("case", [case for text in DETAILS.values() for case in cases(text)])
def test_no_part_of_a_detail_comes_back_as_a_term(report, rows, case):
    parts = case.split("|")
    texts = signed(rows, "".join(parts))
    data = report(ps.TopicModel(3, max_iter=5).fit(texts), texts, excerpts=False)
    shown = [*data["vocabulary"]["written"], *(topic["label"] for topic in data["topics"])]
    shown = re.sub(r"\[[a-z-]+\]", " ", " ".join(shown))
    secrets = {word for word in stems(" ".join(parts[1::2])) if len(word) > 2}
    secrets -= set(stems(" ".join([*parts[::2], *SUBJECTS.values()])))
    assert not secrets.intersection(stems(shown))
    assert "orbit" in shown


def test_a_word_that_is_seldom_in_a_detail_stays_a_term(report, rows):
    texts = [
        row["text"] + " I live at 12 Orbit Road." * (i % 15 == 0) for i, row in enumerate(rows)
    ]
    data = report(ps.TopicModel(3).fit(texts), texts)
    assert {"orbit", "live"} < set(data["vocabulary"]["written"])
    assert "Orbit Road" not in report.text


def test_the_name_before_an_address_goes_with_it(report, rows):
    texts = signed(rows, "Write to Zed Oakes <zo@example.com>.")
    data = report(ps.TopicModel(3).fit(texts), texts)
    assert "Oakes" not in report.text
    assert "orbit" in data["vocabulary"]["written"]


def test_a_phrase_is_not_completed_with_a_detail(report):
    rng = random.Random(0)
    words = ["".join(rng.choices("bcdfglmnprst", k=6)) for _ in range(1500)]
    texts = [" ".join(rng.choices(words, k=40)) for _ in range(300)]
    texts = [
        f"{t}. Customer Care Zhangwei (at) acme.com" if i % 3 else t for i, t in enumerate(texts)
    ]
    corpus = ps.Corpus.from_texts(texts, analyzer=ps.Analyzer("en", keep_repeats=True))
    model = ps.TopicModel(3).fit(corpus)
    assert "Customer Care Zhangwei" in model.written_terms_
    report(model, corpus)
    assert "zhangwei" not in report.text.lower()


def test_given_tokens_are_masked_as_terms(report, rows):
    secrets = ["zed@example.com", "415-555-0123", "4111111111111111", "@zed_quill"]
    tokens = [text.split() for text in signed(rows, " ".join(secrets * 5))]
    model = ps.TopicModel(3).fit([*tokens, *[secrets * 9] * 30]).hide_topics([0])
    assert set(secrets) < set(" ".join(model.terms_).split())
    for corpus in tokens, None:
        report(model, corpus)
        assert not any(secret in report.text for secret in secrets)
    page = model.reset_topics()._repr_html_()
    assert "[e-mail]" in page
    assert not any(secret in page for secret in secrets)


def test_a_handle_is_shown_as_a_term_only_if_it_was_asked_for(report, rows):
    texts = signed(rows, "Follow @zed_quill")
    for options, shown in (
        ({"keep_terms": ["@zed_quill"]}, "@zed_quill"),
        ({"rules": 1, "keep_repeats": True}, "[handle]"),
    ):
        model = ps.TopicModel(3, phrases=None, analyzer=ps.Analyzer(**options)).fit(texts)
        written = report(model, texts, excerpts=False)["vocabulary"]["written"]
        assert shown in written and "zed_quill" not in written
