import csv
import io
import json
from pathlib import Path

import pytest

import plsasim as ps
from plsasim.io.reading import read_options
from plsasim.io.writing import write_table
from plsasim.matching.paraphrases.files import read_pairs
from tests.matching.questions import labelled_pairs

PAIRS, LABELS = labelled_pairs(300)
FIRST, SECOND = map(list, zip(*PAIRS, strict=True))


def rows_of(output):
    return list(csv.DictReader(io.StringIO(output)))


@pytest.fixture
def trained(plsasim):
    write_table("pairs.csv", {"id": range(300), "q1": FIRST, "q2": SECOND, "label": LABELS})
    plsasim("paraphrase", "train", "pairs.csv", "-o", "model", "--threads", 1)
    return ps.load("model")


def test_train_evaluate_and_predict(plsasim, trained):
    assert "300 pairs" in plsasim.remarks
    write_table("test.jsonl", {"text_a": FIRST, "text_b": SECOND, "same": list(map(bool, LABELS))})
    scores = json.loads(plsasim("paraphrase", "evaluate", "model", "test.jsonl", "--json"))
    assert scores == {"pairs": 300, "threshold": 0.5, **trained.evaluate(PAIRS, LABELS)._asdict()}
    strict = plsasim("paraphrase", "evaluate", "model", "pairs.csv", "--precision", 0.99)
    assert f"threshold {trained.threshold_for(0.99):8.4f}" in strict
    rows = rows_of(plsasim("paraphrase", "predict", "model", "pairs.csv"))
    assert list(rows[0]) == ["id", "q1", "q2", "label", "paraphrase", "probability"]
    assert [int(row["paraphrase"]) for row in rows] == trained.predict(PAIRS).tolist()
    chances = trained.predict_proba(PAIRS)[:, 1]
    assert [float(row["probability"]) for row in rows] == pytest.approx(chances, rel=1e-5)


def test_a_stray_label_is_named_and_missing_texts_are_counted(plsasim, trained):
    Path("odd.csv").write_text("q1,q2,label\na,b,1\nc,,N/A\n")
    with pytest.warns(UserWarning, match="1 of the 2 pairs lack a text"):
        assert "label 'N/A'" in plsasim("paraphrase", "evaluate", "model", "odd.csv", fails=True)


def test_duplicates_index_and_match(plsasim, trained):
    known = ["How do I fix my car?", "Why should I sell my boat?", "How do I repair my car?"]
    write_table("faq.csv", {"text": known, "code": ["a", "b", None]})
    for model in ([], ["--model", "model"]):
        (row,) = rows_of(plsasim("paraphrase", "duplicates", "faq.csv", "--threshold", 0.6, *model))
        assert [row[name] for name in ("row_a", "row_b", "code_a", "text_b")] == [*"13a", known[2]]
    plsasim("paraphrase", "index", "faq.csv", "-m", "model", "--id-column", "Code", "-o", "index")
    Path("new.txt").write_text("Why should I sell a boat?\nCheap flights to Oslo\n")
    rows = rows_of(plsasim("paraphrase", "match", "index", "new.txt"))
    assert [(row["match"], row["match_id"]) for row in rows] == [(known[1], "b"), ("", "")]
    assert "not ParaphraseIndex" in plsasim("paraphrase", "match", "model", "new.txt", fails=True)


def test_pairs_without_a_label_are_skipped_and_spellings_do_not_matter(plsasim, trained):
    labels = [None, *(["0.0", " True"][label] for label in LABELS[1:])]
    write_table("test.csv", {"q1": FIRST, "q2": SECOND, "label": labels})
    with pytest.warns(UserWarning, match="empty in 1 of the 300 rows"):
        scores = json.loads(plsasim("paraphrase", "evaluate", "model", "test.csv", "--json"))
    assert scores["accuracy"] == trained.score(PAIRS[1:], LABELS[1:])


def test_copies_give_a_row_each(plsasim):
    write_table(
        "in.csv", {"text": ["Where is my card?", *["Thank you"] * 30_000, "where is my card"]}
    )
    rows = rows_of(plsasim("paraphrase", "duplicates", "in.csv"))
    assert "Of 30,002 texts, 30,000 are duplicates, in 2 groups" in plsasim.remarks
    assert [(row["group"], row["row_a"]) for row in rows] == [("1", "2")] * 29_999 + [("2", "1")]
    assert [int(row["row_b"]) for row in rows] == list(range(3, 30_003))


def test_similarity_needs_no_model(plsasim):
    wanted = ps.ParaphraseModel().similarity(*PAIRS[0])
    assert plsasim("paraphrase", "similarity", "--texts", *PAIRS[0]) == f"{wanted:.4f}\n"
    write_table("pairs.tsv", {"old": FIRST, "new": SECOND})
    first = rows_of(plsasim("paraphrase", "similarity", "pairs.tsv"))[0]
    assert float(first["similarity"]) == pytest.approx(wanted, rel=1e-5)


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "json", "parquet", "xlsx"])
def test_every_format_gives_the_same_pairs(tmp_path, ending):
    table = {"qid": range(300), "Question 1": FIRST, "Question 2": SECOND, "is_duplicate": LABELS}
    write_table(path := tmp_path / f"pairs.{ending}", table)
    assert read_pairs([path], read_options(), labelled=True)[:2] == (PAIRS, LABELS)


def test_a_format_has_the_same_names_as_for_documents(tmp_path):
    write_table(path := tmp_path / "pairs", {"q1": FIRST, "q2": SECOND}, format="jsonl")
    assert read_pairs([path], read_options(format="ndjson"), labelled=False).pairs == PAIRS


@pytest.mark.parametrize(
    ("content", "pairs"),
    [
        (
            'text_a\ttext_b\tlabel\n"Up" is it\tIs it "up\t1\n"a\t\t0\n',
            [('"Up" is it', 'Is it "up'), ('"a', "")],
        ),
        (
            "Quality\t#1 ID\t#1 String\t#2 String\n1\t7\ta b c\td e\n0\t8\tf\tg h\n",
            [("a b c", "d e"), ("f", "g h")],
        ),
        (
            "it is so\tso it is\t1\nit is not\tit is\t0\n",
            [("it is so", "so it is"), ("it is not", "it is")],
        ),
        ("текст1;текст2;метка\nдом;изба;ИСТИНА\nдом;кот;0,0\n", [("дом", "изба"), ("дом", "кот")]),
    ],
)
@pytest.mark.filterwarnings("ignore:1 of the 2 pairs")
def test_usual_layouts(tmp_path, content, pairs):
    (path := tmp_path / "pairs.tsv").write_text(content, encoding="utf-8")
    assert read_pairs([path], read_options(), labelled=True)[:2] == (pairs, [1, 0])


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("q1,q2,label\na,b,\nc,d,\n", [], "'label' is empty in every row"),
        ("q1,q2,label\na,b,1\nc,d,1\n", [], "every label is 1"),
        ("q1,q2,label\n", [], "no pairs"),
        ("q1,q2,label\na,b,1\nc,d,0\ne,f,1\ng,h,0\ni,j,n/a\n", [], "rarest is 'n/a'"),
        ("q1,label,split\na b,1,train\n", [], "which two columns"),
        ("q1,q2\na,b\n", [], "--label-column"),
        ("x,y,z,label\na b,c d,e f,1\n", [], "which two columns"),
        ("q1,q2,label\na,b,1\n", ["--text-column", "q1"], "twice"),
        ("q1,q2,label\na,b,1\n", ["--format", "text"], "plain text"),
        ("q1,q2,label\na,b,1\n", ["--method", "bert"], "method must be"),
        ("q1,q2,label\na,b,1\n", ["-o", "pairs.csv"], "overwrite the input"),
    ],
)
def test_a_mistake_gets_one_line(plsasim, content, options, message):
    Path("pairs.csv").write_text(content)
    assert message in plsasim("paraphrase", "train", "pairs.csv", "-o", "m", *options, fails=True)
    assert not Path("m").exists()
