import csv
import json
from pathlib import Path

import pytest

import plsasim as ps
from plsasim.privacy.people import identifies_people
from tests.cli.conftest import plsasim as plsasim
from tests.report.test_masking import excerpts

PERSONAL_HEADERS = """
    name, Name, customer_name, customerName, CUSTOMER NAME, customer.name, customername, Full Name,
    first_name, lastName, surname, name_first, email, E-mail, customer_email, EmailAddress, phone,
    Phone Number, phone_home, mobile, address, billing_address_line_1, author, authors, user,
    username, user_id, userID, screen_name, login, agent, support_agent, assignee, assigned_to,
    created_by, From, customer id, account_number, card_last4, IP, ip_address, IPAddress, dob,
    Date of Birth, birthday, postcode, post_code, postal_code, zip, Zip Code, lat, longitude,
    coordinates, ssn, Name of the patient, What is your name?, Your e-mail (optional), ФИО, Ф.И.О.,
    Имя, Фамилия, Имя клиента, ID клиента, Контактный телефон, Номер телефона, Электронная почта,
    Адрес доставки, Дата рождения, Автор, Исполнитель, Ответственный, Номер карты, Как вас зовут?
"""
OTHER_HEADERS = """
    country, country_name, product_name, productName, filename, label, year, created, channel, plan,
    customer_type, customer_segment, customer_satisfaction, type of customer, agent_team,
    user_rating,
    phone_model, email_subject, author_country, company, city, id, status, card_type, source, topic,
    Тип клиента, Название продукта, Имя файла, Страна, Канал, Модель телефона, Оценка оператора
"""
PERSONAL_VALUES = [
    ["ann@example.com", "bo@example.org"],
    ["+1 415 555 0123", "(212) 555-0188", "n/a"],
    [4155550123, 2125550188],
    [4155550123.0, float("nan"), 79161234567.0],
    ["4111 1111 1111 1111", "5500-0000-0000-0004"],
    ["@quill", "@zed"],
    ["10.0.0.1", "10.0.0.2"],
    ["12 Baker Street", "4 Mill Road"],
    ["Ann Lee", "Mark Brown", "Unassigned"],
    ["LEE, ANN", "SMITH, JOHN"],
    ["Priya", "Tom", "Olga"],
    ["Wei", "Priya", "Olu", "Grace", "Mark", "Bill"],
    ["Grace", "Mark", "Bill", "Rose"],
    ["Priya", "Olu", "Chidi", "Xiomara"],
    ["Visa 4242", "Mastercard 5100"],
    [1, 2, 3, 4, 14155550123, 14155550188],
    ["J. Quill", "Dr. Zed"],
    ["Oluwaseun Adeyemi", "Somchai Rattanakosin"],
    ["ann.lee", "john_s92"],
    ["jsmith", "kmiller7"],
    ["user_1", "user_2"],
    ["Иванова Анна Петровна", "Сергей Ким"],
    ["Петров И.И.", "Шмыгло А. Б."],
    ["Ольга", "Дмитрий"],
    ["Ann Quill <aq@example.com>", "Zed <z@example.com>"],
    [["ann@example.com"], [], ["bo@example.org", "cy@example.org"]],
    [{"name": "Quill", "plan": "free"}, {"name": "Zed", "plan": "paid"}],
]
OTHER_VALUES = [
    ["Sierra Leone", "United States", "Burkina Faso", "New Zealand", "Georgia", "Jordan", "Chad"],
    ["April", "May", "June"],
    ["Victoria", "Charlotte", "Austin"],
    ["Red", "Amber", "Green"],
    ["Bill", "Payment", "Refund"],
    ["Credit Card", "Savings Account", "Galaxy S24", "Acme Widget"],
    ["email", "phone", "chat"],
    ["Москва", "Владимир", "Нижний Новгород", "Ростов-на-Дону"],
    ["Доставка", "Возврат товара", "Оплата"],
    ["2024-03-25T10:30:00Z", "2024-03-26T11:00:00Z"],
    [20240325, 20240326],
    [1999, 2000],
    [0.123456789, 1234.56789],
    [950, 1234567, 12500000],
    ["1.2.3", "1.10.0"],
    ["Tier 1", "Tier 2"],
    [None, ""],
]
CUSTOMERS = ["Ann Quill", "Bill Zedwick", "Oluwaseun Adeyemi", "Priya Raman", "Tom Oakes"]


@pytest.mark.parametrize("header", PERSONAL_HEADERS.split(","))
def test_a_header_gives_a_column_away(header):
    assert identifies_people(header.strip(), ["a", "b"])


@pytest.mark.parametrize("header", OTHER_HEADERS.split(","))
def test_other_headers_do_not(header):
    assert not identifies_people(header.strip(), ["a", "b"])


@pytest.mark.parametrize("values", PERSONAL_VALUES, ids=str)
def test_values_give_a_column_away(values):
    assert identifies_people("field_3", values * 30)


@pytest.mark.parametrize("values", OTHER_VALUES, ids=str)
def test_other_values_do_not(values):
    assert not identifies_people("field_3", values * 30)


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("card", ["VISA 4242", "MC 5100"]),
        ("card_expiry", ["12/27", "01/26"]),
        ("card_exp", ["2027-12", "2026-01"]),
        ("exp", ["12/2027", "01/2026"]),
        ("last4", [1234, 5678, 9012]),
        ("Last four digits", [1234.0, 5678.0, None]),
        ("pin", ["0042", "7391"]),
        ("mrn", [123456, 234567]),
        ("patient_nhs", [123456, 234567]),
        ("employee_badge", ["B1", "B2"]),
        ("customer", ["Brown", "Cook", "Baker"]),
        ("agent", ["grace", "mark", "bot"]),
        ("assignee", ["unassigned", "bot", "system", "Xiomara"]),
        ("username", ["sunshine", "dragon"]),
        ("surname", ["brown", "green"]),
    ],
)
def test_header_and_values_together_give_a_column_away(header, values):
    assert identifies_people(header, values * 30)


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("contact", ["phone", "app", "chat"]),
        ("Contact", ["Phone", "E-mail", "WhatsApp", "SMS"]),
        ("account", ["virtual card", "top-up", "basic"]),
        ("account", ["virtual_card", "top_up", "bill_payment"]),
        ("account", ["Basic", "Premium", "Visa"]),
        ("card", ["visa", "mastercard"]),
        ("mobile", ["ios", "android"]),
        ("customer", ["new", "returning"]),
        ("Контакт", ["телефон", "чат", "почта"]),
        ("customer_since", [2019, 2020]),
        ("customer_spend", [95, 1250, 4310]),
        ("card_limit", [1000, 5000]),
        ("error_code", [4012, 5031]),
    ],
)
def test_kinds_and_quantities_identify_nobody(header, values):
    assert not identifies_people(header, values * 30)


def test_a_yes_or_no_identifies_nobody():
    assert not identifies_people("has_email", [True, False, None])


@pytest.fixture(scope="module")
def tickets(rows, tmp_path_factory):
    """Five customers, who write again and again."""
    made = []
    for i, row in enumerate(rows):
        name = CUSTOMERS[i % 5]
        mail = f"{name.replace(' ', '.').lower()}@example.com"
        text = f"Hi, this is {name}. {row['text']} The bill is late. Ring 415-555-01{i:02} or "
        made.append(
            {
                "ticket_id": 20300400 + i,
                "text": f"{text}write to {mail}. Thanks, {name.split()[0]}",
                "customer_name": name,
                "customer_email": mail,
                "x": f"+44 20 7946 095{i % 5}",
                "channel": "call 212-555-0188" if i % 9 == 0 else ["web", "chat", "app"][i % 4 % 3],
                "subject": f"Case {i} is the one of {name}",
                "note": f"private remark {i}",
            }
        )
    path = tmp_path_factory.mktemp("tickets") / "tickets.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(made[0]))
        writer.writeheader()
        writer.writerows(made)
    return path


def leaks(page):
    words = "quill zedwick oluwaseun adeyemi priya raman oakes example.com 555-01 7946+095 remark"
    return [word for word in words.split() if word.replace("+", " ") in page.lower()]


@pytest.mark.parametrize("with_excerpts", [True, False])
def test_nobody_is_in_a_report_of_tickets(report, tickets, with_excerpts):
    corpus = ps.Corpus.read(tickets, "text", keep_repeats=True)
    model = ps.TopicModel(3).fit(corpus)
    assert leaks(" ".join(model.terms_))
    data = report(model, corpus, excerpts=with_excerpts)
    assert leaks(report.text) == []
    assert "bill" in data["vocabulary"]["written"]
    assert [set(table["labels"]) for table in data["breakdowns"]] == [{"web", "chat", "app"}]


def test_the_rest_of_a_ticket_stays_readable(report, tickets):
    corpus = ps.Corpus.read(tickets, "text")
    data = report(ps.TopicModel(3).fit(corpus), corpus)
    for text in excerpts(data):
        assert text.startswith("Hi, this is [name]. The")
        assert "The bill is late. Ring [number] or write to [e-mail]. Thanks" in text
    first = data["topics"][0]["excerpts"][0]
    caption = dict(first["caption"])
    assert caption["ticket_id"] == str(20300400 + first["document"])
    assert caption["subject"] == f"Case {first['document']} is the one of [name]"


@pytest.mark.parametrize(
    ("value", "text", "expected"),
    [
        ("Ann Quill", "i am ann, or ms quill.", "i am [name], or ms [name]."),
        ("Quill, Ann", "I am Ann Quill.", "I am [name]."),
        ("ann.quill@example.com", "I am Ann Quill.", "I am [name]."),
        ("Will Oakes", "I will pay. Will", "I will pay. [name]"),
        ("Иванова Анна", "Это заказ Анны Ивановой.", "Это заказ [name]."),
        ("Billing Team", "A billing error.", "A billing error."),
        ("billing", "Billing is a billing error.", "Billing is a billing error."),
        ("virtual card", "My virtual card.", "My virtual card."),
    ],
)
def test_a_documents_own_people_are_masked(report, model, rows, tmp_path, value, text, expected):
    row = {"text": f"{rows[2]['text']} {text}", "owner_name": value}
    (path := tmp_path / "one.jsonl").write_text(json.dumps(row), encoding="utf-8")
    corpus = ps.Corpus.read(path, "text", language="en")
    assert excerpts(report(model, corpus)) == [f"{rows[2]['text']} {expected}"]


def with_columns(rows, tmp_path, **columns):
    """Each column's values are repeated to fill it."""
    made = [
        {"text": row["text"]} | {name: v[i % len(v)] for name, v in columns.items()}
        for i, row in enumerate(rows)
    ]
    (path := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, made)), encoding="utf-8")
    return ps.Corpus.read(path, "text", language="en")


def test_a_harmless_column_groups_documents_and_masks_nothing(report, model, rows, tmp_path):
    corpus = with_columns(rows, tmp_path, account=["central bank", "goal", "orbit"])
    data = report(model, corpus)
    assert [table["column"] for table in data["breakdowns"]] == ["account"]
    assert "[name]" not in json.dumps(data)


def captions(data):
    return {value for t in data["topics"] for e in t["excerpts"] for _, value in e["caption"]}


@pytest.mark.parametrize(
    "shape",
    [
        "+1-415-555-13{:02}", "sms-141555596{:02}", "41555596{:02}", "tel_415_555_96{:02}",
        "(415) 555-96{:02}", "555-96{:02}", "a141555596{:02}", "4111-1111-1111-96{:02}",
        "priya_raman_{}", "raman{}@acme.com",
    ],
)  # fmt: skip
@pytest.mark.parametrize("every", [1, 4])
def test_an_id_shows_no_contact(report, model, rows, tmp_path, shape, every):
    ids = [f"T{i}" if i % every else shape.format(i) for i in range(len(rows))]
    shown = captions(report(model, with_columns(rows, tmp_path, id=ids)))
    assert shown.isdisjoint(ids[::every])
    assert any("[" in value for value in shown) if every > 1 else not shown


@pytest.mark.parametrize(
    "shape",
    [
        "203004{:02}", "INC00123{:02}", "TKT-2024-0001{:02}", "20240325-00{:02}", "2401.123{:02}",
        "550e8400-e29b-41d4-a716-4466554400{:02}", "doc_5f3a12345678901b{:02}",
    ],
)  # fmt: skip
def test_serial_numbers_and_hashes_stay(report, model, rows, tmp_path, shape):
    ids = [shape.format(i) for i in range(len(rows))]
    shown = captions(report(model, with_columns(rows, tmp_path, id=ids)))
    assert shown
    assert shown < set(ids)


def labels_in(data):
    return {topic["label"] for topic in data["topics"]}


@pytest.mark.parametrize(
    ("header", "values", "is_evident"),
    [
        ("customer_email", ["ann.lee@acme.com", "bo@acme.com", "cy@acme.com"], True),
        ("x", ["Ann Quill", "Priya Raman", "Tom Oakes"], True),
        ("user_id", ["C-1042", "C-77", "C-5"], False),
    ],
)
def test_labels_that_identify_people_name_no_topic(
    report, rows, tmp_path, header, values, is_evident
):
    corpus = with_columns(rows, tmp_path, **{header: values})
    model = ps.TopicModel(3).fit(corpus, labels=corpus.columns[header])
    for given in [corpus, None][: 1 + is_evident]:
        assert len(labels_in(report(model, given, excerpts=False))) == 3
        assert not any(value in report.text for value in values)
    assert not (is_evident and any(value in model._repr_html_() for value in values))
    assert (
        labels_in(report(model, corpus, columns=[header])) == set(model.topic_names_) == {*values}
    )


def test_other_names_of_topics_stay_but_for_their_details(report, rows, tmp_path):
    corpus = with_columns(rows, tmp_path, team=[1, 2, 3], user_id=range(50))
    model = ps.TopicModel(4, seeds={"Ann Lee": ["orbit"]})
    model.fit(corpus, labels=corpus.columns["team"])
    assert labels_in(report(model, corpus)) == {"Ann Lee", "1", "2", "3"}
    model.rename_topic(0, "Ask Ann Lee, ann@acme.com")
    assert "Ask Ann Lee, [e-mail]" in labels_in(report(model, corpus))


def test_named_columns_are_added_as_they_are(report, model, tickets):
    corpus = ps.Corpus.read(tickets, "text")
    for columns in ["X", "note"], {name: corpus.columns[name] for name in ("x", "note")}:
        choice = ps.write_report(model, corpus, report.path, columns=columns)
        assert choice.shown == ["ticket_id", "x", "channel", "subject", "note"]
        assert choice.personal == ["customer_name", "customer_email"]
        assert leaks(report.path.read_text(encoding="utf-8")) == ["7946+095", "remark"]


def test_the_command_lists_the_columns(plsasim, tickets):
    given = tickets, "--text-column", "text"
    plsasim("fit", *given, "-t", 3, "-o", "model", "--report", "fit.html")
    assert leaks(Path("fit.html").read_text(encoding="utf-8")) == []
    plsasim("report", "model", *given, "-o", "a.html", "--no-excerpts", "--column", "customer_name")
    assert plsasim.remarks.partition("\n")[2] == (
        "Wrote a.html. Columns in it: customer_name, channel. Not used: ticket_id, subject, note. "
        "Left out, as they may identify people: customer_email, x (--column adds one).\n"
    )
    assert "Ann Quill" in Path("a.html").read_text(encoding="utf-8")
    error = plsasim("report", "model", *given, "-o", "b.html", "--column", "nmae", fails=True)
    assert "no column 'nmae'; the columns are: ticket_id, customer_name" in error
