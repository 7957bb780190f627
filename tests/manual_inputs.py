"""Small made-up inputs, under the names that the manual's examples use."""

import csv
import gzip
import json

import openpyxl

import plsasim as ps
from tests.matching.messages import LABELS, NEW, TEXTS
from tests.matching.questions import all_questions, labelled_pairs
from tests.samples import THEMES, themed_texts

SECTIONS = THEMES | {
    "energy": [
        "Natural gas and oil heat the town for half of the year.",
        "The price of natural gas fell this year, as did the interest rate.",
        "Oil, gas, coal: all cost more.",
        "A man told the king and a woman that gas is the key to peace.",
    ],
    "savings": [
        "The interest rate on a loan follows the interest rate on savings.",
        "A low interest rate is bad for a saver, and a high interest rate for a borrower.",
    ],
    "rivers": [
        "A fish swam past the boat near the bank.",
        "The man tied his boat to the bank and lost the key.",
        "The coach left the match to catch a fish in the river.",
    ],
    "спорт": [
        "Сборная выиграла матч чемпионата мира.",
        "Чемпионат мира начался на новом стадионе.",
        "Тренер готовит команду к чемпионату мира.",
    ],
}
NEWS = themed_texts(SECTIONS, per_theme=20)
COLUMNS = {
    "section": [*SECTIONS] * 20,
    "author": ["Ann", "Bob"] * 70,
    "year": [2020 + number // 30 for number in range(len(NEWS))],
}
PAIRS, PAIR_LABELS = labelled_pairs(200)
QUESTIONS = all_questions()[:40]
ANSWERS = [f"See page {number}." for number in range(40)]


def variables(folder):
    corpus = ps.Corpus.read(folder / "news.csv")
    token_lists = [corpus.terms(number) for number in range(len(corpus))]
    return {
        "ps": ps,
        "corpus": corpus,
        "model": ps.load(folder / "news.model"),
        "texts": NEWS,
        "new_texts": NEWS[:3],
        "held_out": themed_texts(SECTIONS, per_theme=5, seed=1),
        "labels": COLUMNS["section"],
        "years": COLUMNS["year"],
        "token_lists": token_lists,
        "term_lists": [["oil", "barrel", "tanker"], ["bank", "loan", "inflation"]],
        "messages": TEXTS,
        "intents": LABELS,
        "pairs": PAIRS,
        "pair_labels": PAIR_LABELS,
        "questions": QUESTIONS,
        "answers": ANSWERS,
    }


def write_files(folder):
    news = {"text": NEWS, **COLUMNS}
    tickets = {"text": TEXTS, "intent": LABELS}
    first, second = zip(*PAIRS, strict=True)
    pairs = {"text_a": first, "text_b": second, "label": PAIR_LABELS}
    mail = {"id": range(len(NEWS)), "subject": COLUMNS["section"], "body": NEWS}
    spoken = [f"Your Excellency, {text}" if i < 9 else text for i, text in enumerate(NEWS)]
    speeches = {"country": ["FJI", "TUV"] * 70, "year": COLUMNS["year"], "speech": spoken}
    tables = {
        "news.csv news.jsonl speeches.csv posts.jsonl held-out.csv archive.jsonl": news,
        "archive/2023.jsonl archive/2023/march.csv.gz exports/may.csv": news,
        "new.csv april.csv": {"text": NEWS[:6]},
        "tickets.csv train.csv test.csv": tickets,
        "inbox.csv inbox.xlsx": {"text": NEW},
        "tickets.xlsx": mail,
        "speeches.xlsx": speeches,
        "train.tsv test.tsv pairs.csv pairs.tsv new.xlsx": pairs,
        "faq.csv": {"question": QUESTIONS, "answer": ANSWERS},
    }
    for names, columns in tables.items():
        for name in names.split():
            write_table(folder / name, columns)
    lines = {
        "texts.txt queries.txt": QUESTIONS[:5],
        "answers.txt": ANSWERS,
        "lists/finance.txt": ["loan", "inflation"],
        "lists/rivers.txt": ["fish", "boat"],
        "simlex999.txt": ["oil gas 7", "oil king 1", "man woman 6"],
        "questions-words.txt": [": people", "man king woman key"],
        "glove.6B.100d.txt": ["the 0.1 0.2", "bank 0.3 -0.1"],
    }
    for names, entries in lines.items():
        for name in names.split():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text("\n".join(entries) + "\n", "utf-8")
    model = ps.TopicModel(6).fit(NEWS)
    for name in "news.model", "a.model", "b.model", "topics.plsasim":
        model.save(folder / name)


def rate_sheet(folder):
    """What two raters do between one step of an example and the next."""
    if (sheet := folder / "sheet.xlsx").exists():
        book = openpyxl.load_workbook(sheet)
        for number, (*_, mark) in enumerate(book.active.iter_rows(min_row=2)):
            mark.value = "yes" if number % 3 else "no"
        for name in "ann.xlsx", "bob.xlsx":
            book.save(folder / name)
        sheet.unlink()


def write_table(path, columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        book.active.title = "March"
        for row in rows:
            book.active.append(row)
        return book.save(path)
    with (gzip.open if path.suffix == ".gz" else open)(
        path, "wt", encoding="utf-8", newline=""
    ) as file:
        if path.suffix == ".jsonl":
            file.writelines(
                json.dumps(dict(zip(columns, row, strict=True))) + "\n" for row in rows[1:]
            )
        else:
            csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else ",").writerows(rows)
