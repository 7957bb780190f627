from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plsasim.io.reading import read_documents
from plsasim.text.cleaning.mail import strip_replies

OWN = "The printer is broken.\nIt shows error 5."
TAILS = [
    "> old\n>> older",
    "|> old\n\n>3. old",
    "On Mon, 5 Jun 2023 at 10:15, Ann <ann@a.org> wrote:\n\n> old",
    "On Mon, 5 Jun 2023 at 10:15, Ann Lee <\nann@a.org> wrote:\n> old",
    "On Jun 5, 2023, at 10:15, Ann <ann@a.org> wrote:\nold, with no marks",
    "In article <1@a.org> ann@a.org\n(Ann) writes:\n| old\n|> older",
    "Ann wrote:\nAL> old",
    "-----Original Message-----\nFrom: Ann\nold",
    "From: Ann\nSent: Monday\nTo: Bob\nSubject: printer\n\nold",
    "От: Анна\nОтправлено: 5 июня\nКому: Борис\nТема: принтер\n\nстарое",
    "-------- Исходное сообщение --------\nстарое",
    "пн, 5 июн. 2023 г. в 10:15, Анна <anna@a.ru>:\n> старое",
    "05.06.2023, 10:15, Анна <anna@a.ru>:\nстарое",
    "Анна писал(а):\n> старое",
    "-- \nBob, who likes to end on a long and witty quotation.",
    "--\nBob Smith",
    "Best regards,\nBob Smith\nHead of Sales\n+1 555 0100",
    "Thanks, Bob",
    "С уважением,\nБорис Иванов\n\nОтправлено с iPhone",
    "Regards,\nBob\nSent from my iPhone\n\n> old",
]


@pytest.mark.parametrize("tail", TAILS)
def test_replies_and_signatures_go(tail):
    assert strip_replies(f"{OWN}\n\n{tail}\n") == OWN
    assert strip_replies(f"{OWN}\n{tail}".replace("\n", "\r\n")) == OWN


@pytest.mark.parametrize(
    "text",
    [
        "On Monday the minister wrote:\nTaxes will rise.",
        "Users hit:\n>500 in London\n>= 3 in Paris",
        "I ran\n>>> import x\nand\nSQL> select 1",
        "| a | b |\n# a comment",
        "Hello\nThanks,\nbut it still fails",
        "Hello\nThanks, it works now",
        "First part\n--\nand the second part of it",
        "Hello\nSent from my account to the wrong person",
        "From: Ann\nSent: Monday\nTo: Bob\nSubject: printer\n\nIt is broken.",
        "FYI\n--- Forwarded message ---\nFrom: Ann\nDate: Monday\nSubject: a\n\nIt is broken.",
        "My trip\nFrom: London\nTo: Paris\nwas cancelled",
        "Thanks,\nBob",
        "",
    ],
)
def test_the_authors_text_stays(text):
    assert strip_replies(text) == text


def test_answers_between_quotes_and_after_a_signature_stay():
    text = (
        "On 5 Jun 2023 10:15, a@a.org wrote:\n> Why?\nBecause.\n> How?\nSo.\nBest,\nBob\nP.S. Call"
    )
    assert strip_replies(text) == "Because.\nSo.\nP.S. Call"
    assert strip_replies("Hi\nThanks,\nBob\nAlso, it is slow.") == "Hi\nAlso, it is slow."


@given(
    st.lists(st.sampled_from("\n".join([OWN, *TAILS]).split("\n")) | st.text("a>- :1", max_size=5))
)
def test_lines_are_only_ever_removed(lines):
    original = (line.strip() for line in lines)
    kept = strip_replies("\n".join(lines)).splitlines()
    assert all(line.strip() in original for line in kept)


def test_newsgroup_posts_lose_their_quotes_and_keep_the_rest(data_file):
    posts = list(islice(read_documents(data_file("20newsgroups.jsonl.xz")), 1000))
    cleaned = list(map(strip_replies, posts))
    before, after = "\n".join(posts), "\n".join(cleaned)
    assert after.count("\n>") < 0.01 * before.count("\n>")
    assert len(after) > 0.6 * len(before)
    assert all(cleaned)
