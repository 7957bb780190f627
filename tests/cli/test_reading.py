"""What commands say of their input, and how their rows lead back to it."""

import csv
import io
import shutil
from pathlib import Path

import pytest

from tests.cli.test_outputs import WRITERS, inputs, run  # noqa: F401
from tests.samples import RUSSIAN_THEMES, themed_texts

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
# ruff: noqa: F811

READERS = [
    *(command for command in WRITERS if ".csv " in command and "rating" not in command),
    "infer news.model news.csv",
    "evaluate news.model news.csv --seeds 0",
    "report news.model news.csv -o out.html",
    "intent evaluate intent tickets.csv",
    "paraphrase evaluate paraphrase pairs.csv",
]


def rows_of(printed):
    return list(csv.DictReader(io.StringIO(printed)))


@pytest.mark.parametrize("command", READERS)
def test_every_command_says_what_it_read(run, plsasim, command):
    run(command)
    line = next(line for line in plsasim.remarks.splitlines() if line.startswith("Read "))
    assert all(part in line for part in (".csv: column", " with text, ", " empty; in English"))


@pytest.mark.parametrize("command", ["fit -t 2", "infer news.model", "intent predict intent"])
def test_the_encoding_column_empty_rows_and_language_are_said(run, plsasim, command):
    rows = [("id", "Отзыв"), *enumerate([*themed_texts(RUSSIAN_THEMES, per_theme=10), "", " "])]
    with Path("ru.csv").open("w", encoding="koi8-r", newline="") as file:
        csv.writer(file).writerows(rows)
    run(f"{command} ru.csv")
    n = len(rows) - 1
    assert plsasim.remarks.startswith(
        f"Read {n} documents from ru.csv: encoding koi8-r; column 'Отзыв'; "
        f"{n - 2} with text, 2 empty; in Russian.\n"
    )


def test_an_empty_file_is_named(run, plsasim):
    Path("empty.csv").touch()
    run("fit empty.csv", fails=True)
    assert plsasim.remarks.startswith("Read no documents from empty.csv.")


def test_a_few_whole_files_come_with_a_hint(run, plsasim):
    shutil.copy("answers.txt", "more.txt")
    assert [row["file"] for row in rows_of(run("infer news.model answers.txt more.txt"))] == [
        "answers.txt",
        "more.txt",
    ]
    assert "from 2 files: one a file; --format text would read one a line" in plsasim.remarks


@pytest.mark.parametrize(
    "command",
    [
        "infer news.model",
        "intent predict intent",
        "paraphrase match index",
        "vectors embed glove.6B.100d.txt",
        "vectors senses disambiguate adagram oil",
        "vectors starspace predict starspace",
        "vectors starspace embed starspace",
        "vectors starspace rank --candidates answers.txt -n 1 starspace",
    ],
)
@pytest.mark.parametrize("name", ["in.txt", "in.csv"])
def test_rows_of_bare_texts_have_their_text_file_and_line(run, command, name):
    Path(name).write_text(
        ("text" if name == "in.csv" else "") + "\ncrude oil\n\n \nthe oil price\n"
    )
    found = [(row["text"], row["file"], row["line"]) for row in rows_of(run(f"{command} {name}"))]
    assert found == [("crude oil", name, "2"), ("the oil price", name, "5")]


@pytest.mark.parametrize("first", ["Pair,,Notes", "First,Second,Notes", "Pairs of March"])
@pytest.mark.parametrize("names", ["text_a,text_b", "question1,question2"])
def test_pairs_under_two_header_rows(run, first, names):
    Path("in.csv").write_text(f"{first}\n{names},note\nHe bought a car.,He got a car.,x\n")
    assert len(rows_of(run("paraphrase similarity in.csv"))) == 1


def test_a_report_in_the_input_folder_is_never_a_document(run, plsasim):
    Path("dir").mkdir()
    shutil.copy("news.csv", "dir")
    for options in "--report dir/r.html", "--report dir/r.html", "":
        run(f"fit dir -t 3 --max-iter 3 {options}")
        assert plsasim.remarks.startswith("Read 140 documents from dir")


def test_a_pair_scores_alike_however_its_accents_and_spaces_are_stored(run):
    texts = ["How do I find a café?", " How\xa0do I find a cafe\u0301? "]
    Path("in.csv").write_text(
        "text_a,text_b\n" + "".join(f"{t},Where is it?\n" for t in texts), "utf-8"
    )
    rows = rows_of(run("paraphrase predict paraphrase in.csv"))
    assert [row["text_a"] for row in rows] == texts
    assert rows[0]["probability"] == rows[1]["probability"]


def test_a_column_of_groups_may_be_spelled_otherwise(run):
    assert run("phrases news.csv --by AUTHOR") == run("phrases news.csv --by author")


@pytest.mark.parametrize(
    "command", ["fit a.csv --labels label", "paraphrase index a.csv --id-column label -o out"]
)
def test_a_table_with_no_rows_is_not_said_to_lack_a_column(plsasim, command):
    Path("a.csv").write_text("label,text\n", "utf-8")
    assert "no column" not in plsasim(*command.split(), fails=True)
    assert "Read no " in plsasim.remarks


def test_a_locale_that_cannot_hold_the_arguments_is_named(plsasim, monkeypatch):
    Path("a.txt").write_text("2 1\ncafé 1\ntea 2\n", "utf-8")
    monkeypatch.setattr("sys.getfilesystemencoding", lambda: "ascii")
    word = "café".encode().decode("ascii", "surrogateescape")
    with pytest.warns(UserWarning, match="PYTHONUTF8"):
        plsasim("vectors", "neighbours", "a.txt", word, fails=True)
