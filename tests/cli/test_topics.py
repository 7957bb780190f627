import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import plsasim as ps
from tests.samples import RUSSIAN_THEMES, themed_texts

TEXTS = themed_texts(per_theme=10)


def write(name, rows):
    Path(name).write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")


def table(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


@pytest.fixture
def printed(plsasim):
    write("in.jsonl", [{"id": f"d{i}", "text": text} for i, text in enumerate(TEXTS)])
    return plsasim("fit", "in.jsonl", "--topics", 3, "--output", "model")


def test_fit_prints_and_saves_what_the_api_finds(plsasim, printed):
    assert "30 documents" in plsasim.remarks
    assert "English" in plsasim.remarks
    expected = ps.TopicModel(3).fit(TEXTS)
    assert np.array_equal(ps.load("model").components_, expected.components_)
    assert [line[12:].split(", ") for line in printed.splitlines()] == expected.top_terms()
    assert plsasim("topics", "model") == printed


def test_a_saved_corpus_stands_for_its_files(plsasim, printed):
    assert plsasim("fit", "in.jsonl", "-t", 3, "--save-corpus", "saved") == printed
    assert plsasim("fit", "saved", "-t", 3, "--memory", "300MB") == printed
    for command in ["phrases"], ["evaluate", "model", "--seeds", 0]:
        assert plsasim(*command, "saved") == plsasim(*command, "in.jsonl")
    with pytest.warns(UserWarning, match="keeps the text options"):
        plsasim("phrases", "saved", "--stop-words", "bank")
    assert "the only input" in plsasim("fit", "saved", "in.jsonl", fails=True)
    assert "holds a TopicModel" in plsasim("fit", "model", fails=True)
    assert "raw text" in plsasim("fit", "saved", "--scheduler", "nowhere", fails=True)


def test_a_scheduler_without_dask(plsasim, printed, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "plsasim._base.partitions.cluster", raising=False)
    assert "[dask]" in plsasim("infer", "model", "in.jsonl", "--scheduler", "nowhere", fails=True)


def test_topics_as_json(plsasim, printed):
    topics = json.loads(plsasim("topics", "model", "--json", "--top", 4))
    assert [topic["topic"] for topic in topics] == [0, 1, 2]
    assert [topic["terms"] for topic in topics] == ps.load("model").top_terms(4)
    assert sum(topic["size"] for topic in topics) == pytest.approx(1, abs=1e-5)


def test_infer_gives_one_row_a_document_in_order(plsasim, printed):
    texts = [TEXTS[1], None, "zebra", TEXTS[0]]
    write("new.jsonl", [{"id": i, "text": t, "top_topic": "mine"} for i, t in enumerate(texts)])
    rows = table(plsasim("infer", "model", "new.jsonl"))
    expected = ps.load("model").transform(texts)
    assert [(row["id"], row["input_top_topic"]) for row in rows] == [(i, "mine") for i in "0123"]
    shares = [[float(row[f"topic_{t}"]) for t in range(3)] for row in rows]
    np.testing.assert_allclose(shares, expected * [[1], [0], [0], [1]], atol=1e-5)
    tops = expected.argmax(axis=1)
    assert [row["top_topic"] for row in rows] == [str(tops[0]), "", "", str(tops[3])]


def test_infer_to_a_workbook(plsasim, printed):
    write("new.jsonl", [{"id": "=1+1", "text": TEXTS[0]}])
    plsasim("infer", "model", "new.jsonl", "--output", "out.xlsx")
    documents, summary = openpyxl.load_workbook("out.xlsx").worksheets
    assert [cell.value for cell in documents[2][:2]] == ["=1+1", TEXTS[0]]
    assert documents["A2"].data_type == "s"
    assert sorted(cell.value for cell in summary["C"][1:]) == [0, 0, 0, 1]


def test_a_hidden_topics_documents_go_to_no_other_and_the_counts_add_up(plsasim, printed):
    write("new.jsonl", [{"text": text} for text in [*TEXTS, "", "zebra"]])

    def summary():
        plsasim("infer", "model", "new.jsonl", "--output", "out.xlsx")
        return list(openpyxl.load_workbook("out.xlsx").worksheets[1].values)[1:]

    before = summary()
    assert [row[3] for row in before[:3]] == pytest.approx(ps.load("model").topic_sizes_, 1e-4)
    assert "(no topic" in plsasim("curate", "model", "--hide", 1).splitlines()[-1]
    *shown, (topic, name, n_documents, share, _) = summary()
    assert shown == [before[0], before[2]]
    assert (topic, name, n_documents) == (None, "(no topic)", before[1][2] + 2)
    assert share == pytest.approx(before[1][3], 1e-4)
    assert sum(row[2] for row in shown) + n_documents == len(TEXTS) + 2
    assert f"{n_documents} have no topic" in plsasim.remarks


def test_text_and_model_options(plsasim):
    Path("in.txt").write_text("\n".join(themed_texts(RUSSIAN_THEMES)), encoding="cp1251")
    Path("stop.txt").write_text("Биржа\nвратарь\n", encoding="utf-16")
    options = [
        "--stop-words",
        "stop.txt",
        "--algorithm",
        "plsa",
        "--phrases",
        "plain",
        "--max-df",
        "0.9",
    ]
    printed = plsasim("fit", "in.txt", "-t", 2, "--phrase-list", "курс рубля", *options)
    assert "Russian" in plsasim.remarks
    assert "курс рубля" in printed
    assert not any(term in printed for term in ("биржа", "вратарь", "ценные бумаги"))


def test_curation_shows_in_every_output(plsasim, printed):
    plsasim("curate", "model", "--rename", "2=Mine", "--hide", "0")
    assert plsasim("topics", "model").splitlines()[1].split()[::2][:2] == ["2", "Mine:"]
    assert [topic["topic"] for topic in json.loads(plsasim("topics", "model", "--json"))] == [1, 2]
    rows = table(plsasim("infer", "model", "in.jsonl"))
    assert "topic_0" not in rows[0]
    assert ("2", "Mine") in {(row["top_topic"], row["topic_name"]) for row in rows}
    assert plsasim("curate", "model", "--reset") == printed


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit absent.jsonl", "absent.jsonl"),
        ("fit in.jsonl --topics 0", "at least 1"),
        ("fit in.jsonl --topics many", "--topics"),
        ("fit in.jsonl --colour", "--colour"),
        ("fit in.jsonl --text-column body", "id, text"),
        ("fit in.jsonl --language Elvish", "Elvish"),
        ("fit in.jsonl --min-df some", "--min-df"),
        ("fit in.jsonl --stop-words absent.txt", "absent.txt"),
        ("fit in.jsonl --min-count 9999", "min_count"),
        ("fit in.jsonl --output nowhere/model", "no folder"),
        ("fit in.jsonl --output in.jsonl", "overwrite"),
        ("fit *.jsonl --output in.jsonl", "overwrite"),
        ("infer model . --output in.jsonl", "overwrite"),
        ("fit", "FILE"),
        ("topics in.jsonl", "not saved by plsasim"),
        ("topics absent", "no file absent"),
        ("infer model in.jsonl --output out.doc", "xlsx"),
        ("curate model --rename oil", "3=oil"),
        ("curate model --rename 0=oil --hide 7", "at most 2"),
        ("frobnicate", "frobnicate"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(plsasim, printed, command, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in plsasim(*command.split(), fails=True).replace("'", "")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_standard_input_in_another_folder(printed):
    command = [sys.executable, "-m", "plsasim", "infer", "model", "-"]
    done = subprocess.run(command, input="crude oil\nthe envoy\n", capture_output=True, text=True)
    assert (done.returncode, len(table(done.stdout))) == (0, 2)
    assert done.stderr.startswith("Read 2 documents from standard input: one a line;")


def test_demo(plsasim):
    printed = plsasim("demo")
    assert len(printed.splitlines()) == 20
    assert all(word in printed for word in ("matrix", "filter", "distribution"))


def test_help_and_version(plsasim, monkeypatch):
    assert "infer" in plsasim()
    assert "--text-column" in plsasim("fit", "--help")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert plsasim("--version") == f"plsasim {ps.__version__}, {ps.instruction_set()}, 1 thread\n"
