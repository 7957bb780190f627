import gzip
import io
import sys
from dataclasses import replace
from itertools import pairwise, permutations
from pathlib import Path

import openpyxl
import pytest

import plsasim as ps
from plsasim.cli import printing, repeats
from plsasim.io.writing import write_table
from tests.cli.test_inference import start
from tests.samples import themed_texts
from tests.topics.online.test_update import SPORT, TEXTS, saved


@pytest.fixture
def feed(plsasim):
    ps.TopicModel(4).fit(TEXTS).rename_topic(0, "Mine").save("model")
    rows = "".join(f'sport,"{text}"\n' for text in themed_texts(SPORT))
    Path("day.csv").write_text(f"desk,text\n{rows}", encoding="utf-8")


def test_update_gives_what_partial_fit_does(plsasim, feed):
    expected = ps.load("model").set_params(half_life=50.0, effort="fast")
    expected.partial_fit(themed_texts(SPORT), labels=["sport"] * 30)
    options = "--half-life", 50, "--effort", "fast", "--labels", "desk"
    printed = plsasim("update", "model", "day.csv", "-o", "model", *options)
    updated = ps.load("model")
    expected._model_state = replace(expected._fitted, file_digests=updated._fitted.file_digests)
    assert Path("model").read_bytes() == saved(expected)
    assert "Mine: " in printed
    assert "sport: " in printed
    assert "penalty kick" in plsasim.remarks


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("model day.csv -o day.csv", "would overwrite"),
        ("model day.csv", "--output"),
        ("model absent.csv -o model", "absent.csv"),
        ("model day.csv -o model --half-life soon", "takes a number"),
        ("model day.csv -o model --half-life nan", "half_life"),
        ("model day.csv -o model --labels author", "no column"),
        ("tokens day.csv -o model", "partial_fit from Python"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_the_model(plsasim, feed, arguments, message):
    ps.TopicModel(1).fit([["a", "b"]] * 5).save("tokens")
    before = Path("model").read_bytes()
    assert message in plsasim("update", *arguments.split(), fails=True)
    assert Path("model").read_bytes() == before


def write_day(name, seed, n_documents=30):
    texts = themed_texts(SPORT, 60, seed)[:n_documents]
    write_table(name, {"id": list(range(n_documents)), "text": texts})


def n_learnt(path="model"):
    return ps.load(path)._fitted.n_documents


def pipe_in(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))


@pytest.mark.parametrize(
    "again", ["a.csv", "./copy.csv", "a.csv.gz", "a.jsonl", "a.xlsx", "a.parquet", "-", "a.*"]
)
@pytest.mark.parametrize("first", ["fit -t 2", "update model"])
def test_a_repeated_file_is_skipped(plsasim, feed, monkeypatch, first, again):
    for name in "a.csv", "copy.csv", "a.jsonl", "a.xlsx", "a.parquet":
        write_day(name, 1)
    Path("a.csv.gz").write_bytes(gzip.compress(Path("a.csv").read_bytes().replace(b"\n", b"\r\n")))
    pipe_in(monkeypatch, Path("a.csv").read_bytes())
    plsasim(*first.split(), "a.csv", "-o", "model")
    plsasim("update", "model", "day.csv", "-o", "model")
    before = ps.load("model")
    plsasim("update", "model", again, "-o", "model", "--labels", "id")
    assert "already counted" in plsasim.remarks
    assert n_learnt() == before._fitted.n_documents
    assert (ps.load("model").components_ == before.components_).all()


@pytest.mark.parametrize("command", ["fit -t 2", "update model"])
def test_copies_in_one_command_count_once(plsasim, feed, command):
    for name, seed in ("a.csv", 1), ("b.csv", 2), ("c.csv", 1):
        write_day(name, seed)
    plsasim(*command.split(), "a.csv", "b.csv", "c.csv", "-o", "model")
    assert "Read 60 documents" in plsasim.remarks
    assert "Skipped 30 documents that are already counted, in c.csv." in plsasim.remarks


@pytest.mark.parametrize("command", ["infer model", "phrases", "vectors train -o out"])
def test_a_file_that_is_named_twice_is_read_once(plsasim, feed, command):
    once = plsasim(*command.split(), "day.csv"), plsasim.remarks.partition("\n")[0]
    with pytest.warns(UserWarning, match="given twice is read once: day.csv, and 2 more"):
        printed = plsasim(
            *command.split(), "d*.csv", "*y.csv", "day.csv", Path("day.csv").resolve()
        )
    assert (printed, plsasim.remarks.partition("\n")[0]) == once


def test_only_the_new_rows_of_a_growing_file_count(plsasim, feed, monkeypatch):
    monkeypatch.setattr(repeats, "WAITING_BYTES", 2000)
    expected = ps.load("model")
    for first, end in pairwise([0, 20, 45, 46]):
        write_day("log.csv", 1, end)
        plsasim("update", "model", "log.csv", "-o", "model")
        expected.partial_fit(themed_texts(SPORT, 60, 1)[first:end])
    assert (ps.load("model").components_ == expected.components_).all()


def test_only_the_new_files_of_a_folder_count(plsasim):
    Path("inbox").mkdir()
    for number, text in enumerate([*TEXTS, TEXTS[0], "Oil.", ""]):
        Path(f"inbox/{number}.txt").write_text(text.replace(". ", ".\n"))
    plsasim("fit", "inbox", "-t", 3, "-o", "model")
    assert n_learnt() == len(TEXTS) + 3
    Path(f"inbox/{len(TEXTS) + 2}.txt").unlink()
    Path("inbox/new.txt").write_text(f"{TEXTS[0][:100]} The goalkeeper left.")
    plsasim("update", "model", "inbox", "-o", "model")
    plsasim("update", "model", "inbox/3.txt", "-o", "model")
    assert n_learnt() == len(TEXTS) + 4


def test_other_sheets_columns_and_ids_are_new(plsasim, feed):
    book, n_before = openpyxl.Workbook(), n_learnt()
    for title, seed, first in ("one", 1, 0), ("two", 2, 0), ("three", 2, 100):
        sheet = book.create_sheet(title)
        sheet.append(["id", "text", "reply"])
        for number, pair in enumerate(pairwise(themed_texts(SPORT, 11, seed)), first):
            sheet.append([number, *pair])
    book.save("book.xlsx")
    for options in "one", "two", "three", "one --text-column reply":
        plsasim("update", "model", "book.xlsx", "-o", "model", "--sheet", *options.split())
    assert n_learnt() == n_before + 40


def test_a_saved_corpus_counts_once(plsasim, feed):
    write_day("a.csv", 1, 25)
    plsasim("fit", "a.csv", "-t", 2, "--save-corpus", "corpus", "-o", "model")
    plsasim("fit", "corpus", "-t", 2, "-o", "other")
    for model, names in ("model", ["day.csv", "corpus"]), ("other", ["a.csv", "day.csv", "corpus"]):
        for name in names:
            plsasim("update", model, name, "-o", model)
        assert n_learnt(model) == 55


@pytest.mark.parametrize("names", [["corpus", "a.csv"], ["a.csv", "corpus"]])
@pytest.mark.parametrize("by_command", [True, False])
def test_a_saved_corpus_and_its_source_count_once(plsasim, feed, names, by_command):
    write_day("a.csv", 1, 25)
    write_day("b.csv", 2, 20)
    if by_command:
        plsasim("fit", "b.csv", "a.csv", "-t", 2, "--save-corpus", "corpus")
    else:
        ps.Corpus.read("a.csv").save("corpus")
    n_before = n_learnt()
    for name in *names, "b.csv":
        plsasim("update", "model", name, "-o", "model")
    assert n_learnt() == n_before + 45


@pytest.mark.parametrize("names", [*permutations(["short.csv", "long.csv", "longest.csv"])])
def test_the_start_of_another_file_counts_once_in_any_order(plsasim, monkeypatch, names):
    monkeypatch.setattr(repeats, "WAITING_BYTES", 200)
    for name, n_documents in ("short.csv", 2), ("long.csv", 30), ("longest.csv", 40):
        write_day(name, 1, n_documents)
    plsasim("phrases", *names)
    assert "Read 40 documents" in plsasim.remarks


@pytest.mark.parametrize("command", ["phrases", "sweep -t 2,3 --max-iter 3"])
def test_copies_of_a_file_change_no_count(plsasim, feed, command):
    Path("copy.csv").write_bytes(Path("day.csv").read_bytes())
    assert plsasim(*command.split(), "day.csv", "copy.csv") == plsasim(*command.split(), "day.csv")


def test_a_model_from_python_knows_its_training_text(plsasim, feed):
    write_table("training.csv", {"text": TEXTS})
    plsasim("update", "model", "training.csv", "-o", "model")
    assert "already counted" in plsasim.remarks
    assert n_learnt() == len(TEXTS)


def test_a_model_remembers_only_so_many_files_and_no_names(plsasim, feed, monkeypatch):
    monkeypatch.setattr(repeats, "MOST_DIGESTS", 6)
    n_before = n_learnt()
    for seed in 1, 2, 3, 3, 2:
        write_day(name := f"secret{seed}.csv", seed)
        plsasim("update", "model", name, "-o", "model")
    assert n_learnt() == n_before + 90
    assert len(ps.load("model")._fitted.file_digests) == 6
    assert b"secret" not in Path("model").read_bytes()


def test_commands_that_change_one_model_take_turns(feed, tmp_path):
    write_day("a.csv", 1)
    write_day("b.csv", 2)
    names, n_before = set(tmp_path.iterdir()), n_learnt()
    pause = (
        "import sys, plsasim\n"
        "save = plsasim.TopicModel.save\n"
        "plsasim.TopicModel.save = lambda *both: (sys.stdin.read(), save(*both))"
    )
    first = start(tmp_path, "update", "model", "day.csv", "-o", "model", before=pause)
    assert first.stderr.readline().startswith("Read 30 documents")
    others = [
        start(tmp_path, *command.split())
        for command in (
            "update model a.csv -o ./model",
            f"update {Path('model').resolve()} b.csv a.csv -o model",
            "curate model --rename 1=Yours",
            "curate model --rename 2=Theirs -o model",
        )
    ]
    for process in others:
        assert process.stderr.readline().startswith("Waiting for another command")
    for process in first, *others:
        process.communicate()
        assert process.returncode == 0
    assert n_learnt() == n_before + 90
    assert ps.load("model").topic_names_[:3] == ["Mine", "Yours", "Theirs"]
    assert set(tmp_path.iterdir()) == names


def test_a_model_that_is_replaced_during_an_update_is_kept(plsasim, feed, monkeypatch):
    ps.TopicModel(2).fit(TEXTS).save("fresh")
    monkeypatch.setattr(printing, "remark", lambda _: Path("fresh").replace("model"))
    assert "run it again" in plsasim("update", "model", "day.csv", "-o", "model", fails=True)
    assert ps.load("model").n_topics == 2
