import csv
import json
from pathlib import Path

import pytest

import plsasim as ps
from plsasim.report.people import identifies_people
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
        ("billing", "A billing error.", "A billing error."),
    ],
)
def test_a_documents_own_people_are_masked(report, model, rows, tmp_path, value, text, expected):
    row = {"text": f"{rows[2]['text']} {text}", "owner": value}
    (path := tmp_path / "one.jsonl").write_text(json.dumps(row), encoding="utf-8")
    corpus = ps.Corpus.read(path, "text", language="en")
    assert excerpts(report(model, corpus)) == [f"{rows[2]['text']} {expected}"]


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
    assert plsasim.remarks == (
        "Wrote a.html. Columns in it: customer_name, channel. Not used: ticket_id, subject, note. "
        "Left out, as they may identify people: customer_email, x (--column adds one).\n"
    )
    assert "Ann Quill" in Path("a.html").read_text(encoding="utf-8")
    error = plsasim("report", "model", *given, "-o", "b.html", "--column", "nmae", fails=True)
    assert "no column 'nmae'; the columns are: ticket_id, customer_name" in error
