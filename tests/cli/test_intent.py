import csv
import io
import json
from pathlib import Path

import pytest

import plsasim as ps
from plsasim.io.reading import read_options
from plsasim.io.writing import write_table
from plsasim.matching.intents.files import read_examples
from tests.matching.messages import LABELS, MESSAGES, NEW, TEXTS
from tests.samples import themed_texts


@pytest.fixture
def intent(plsasim):
    """Runs `plsasim intent` where the model "m" and the labelled "new.csv" lie."""
    write_table("train.csv", {"text": TEXTS, "intent": LABELS})
    write_table("new.csv", {"id": ["01", "02", "03", "04"], "text": NEW, "intent": list(MESSAGES)})
    plsasim("intent", "train", "train.csv", "-o", "m")
    assert "4 intents from 20 messages" in plsasim.remarks
    return lambda *arguments, **options: plsasim("intent", *arguments, **options)


def rows(output):
    return list(csv.DictReader(io.StringIO(output)))


def test_training_gives_the_model_of_the_api(intent):
    ps.IntentClassifier().fit(TEXTS, LABELS).save("api")
    assert Path("api").read_bytes() == Path("m").read_bytes()


def test_a_copy_of_a_training_file_counts_once(intent):
    write_table("copy.jsonl", {"text": TEXTS, "intent": LABELS})
    intent("train", "train.csv", "copy.jsonl", "-o", "again")
    assert Path("again").read_bytes() == Path("m").read_bytes()


def test_predict_keeps_the_columns_and_adds_answers(intent):
    found = rows(intent("predict", "m", "new.csv", "--top", 2, "--explain"))
    assert list(found[0]) == [
        "id", "text", "input_intent", "intent", "probability", "intent_2", "probability_2", "words"
    ]  # fmt: skip
    assert [row["intent"] for row in found] == list(MESSAGES)
    assert (found[1]["id"], found[1]["words"].split()[0]) == ("02", "balance")
    assert float(found[0]["probability"]) > float(found[0]["probability_2"])


def test_predict_leaves_the_intent_empty_when_it_abstains(intent):
    write_table("odd.jsonl", {"text": ["I lost my card", "zebra quiz", None]})
    intent("predict", "m", "odd.jsonl", "--abstain", 0.2, "-o", "out.json")
    found = json.loads(Path("out.json").read_text(encoding="utf-8"))
    assert [row["intent"] for row in found] == ["lost card", None, None]
    assert found[0]["familiarity"] > 0.2 > found[1]["familiarity"]


def test_messages_with_nothing_known_get_no_intent_and_are_counted(plsasim, intent):
    texts = [NEW[0], None, "???", "我的卡丢了", "xqzt vbnm"]
    write_table("odd.jsonl", {"text": texts, "label": ["lost card"] * 5})
    first, *others = rows(intent("predict", "m", "odd.jsonl", "--top", 2, "--explain"))
    assert "4 of the 5 messages got no intent" in plsasim.remarks
    assert first["intent"] == "lost card"
    added = "intent", "probability", "intent_2", "probability_2", "words"
    assert {row[name] for row in others for name in added} == {""}
    for ending in "json", "xlsx", "parquet":
        intent("predict", "m", "odd.jsonl", "-o", f"out.{ending}")
        columns = ps.Corpus.read(f"out.{ending}").columns
        assert columns["intent"][1:] == [None] * 4
    with pytest.warns(UserWarning, match="no text"):
        scores = json.loads(intent("evaluate", "m", "odd.jsonl", "--json"))
    assert [scores[name] for name in ("accuracy", "abstained", "precision")] == [0.2, 0.8, 1]


@pytest.mark.parametrize("ending", ["csv", "jsonl", "xlsx", "parquet"])
def test_the_topics_of_infer_are_learnt_as_intents(plsasim, ending):
    texts = themed_texts(per_theme=12)
    model = ps.TopicModel(3).fit(texts)
    model.save("topics")
    write_table("in.csv", {"said": [*texts, "Quokkas yodel.", "Zebras too."]})
    plsasim("infer", "topics", "in.csv", "-o", f"out.{ending}")
    for option, names in ([], model.topic_names_), (["--label-column", "top_topic"], "012"):
        with pytest.warns(UserWarning, match="empty in 2 of the 38 rows, which are skipped"):
            plsasim("intent", "train", f"out.{ending}", "-o", "m", *option)
        assert ps.load("m").classes_.tolist() == sorted(names)
        assert "from 36 messages" in plsasim.remarks


@pytest.mark.parametrize(
    ("trained", "tested"),
    [
        (["1", "2"], ["1.0", " 2.00"]),
        ([1.0, 2.0], ["1", "2,0"]),
        (["1.0", "20"], [1, "2.0e+01"]),
        ([True, False], ["TRUE", "false"]),
        (["true", "false"], [1, 0]),
        (["007", "7"], ["007", 7.0]),
        (["lost_card", "Balance"], ["Lost card", "balance"]),
    ],
)
def test_a_label_is_the_same_in_the_training_and_the_test_file(plsasim, trained, tested):
    write_table("a.jsonl", {"text": TEXTS[:10], "label": [trained[i // 5] for i in range(10)]})
    write_table("b.jsonl", {"text": NEW[:2], "label": tested})
    plsasim("intent", "train", "a.jsonl", "-o", "m")
    assert json.loads(plsasim("intent", "evaluate", "m", "b.jsonl", "--json"))["accuracy"] == 1


def test_predict_without_messages_gives_a_header(intent):
    Path("none.csv").write_text("text,id\n", encoding="utf-8")
    assert intent("predict", "m", "none.csv").strip() == "text,id,intent,probability"


def test_evaluate_counts_mistakes(intent):
    write_table("off.csv", {"text": NEW, "label": ["lost card", "balance", "balance", "погода"]})
    result = json.loads(intent("evaluate", "m", "off.csv", "--json", "--by-intent"))
    expected = {"messages": 4, "accuracy": 0.75, "precision": 0.75, "recall": 0.625, "f1": 2 / 3}
    assert {name: result[name] for name in expected} == pytest.approx(expected)
    assert result["intents"][0] == pytest.approx(
        {"intent": "balance", "messages": 2, "precision": 1, "recall": 0.5, "f1": 2 / 3}
    )
    lines = intent("evaluate", "m", "new.csv", "--by-intent").splitlines()
    assert [line.split() for line in lines[1:6]] == [
        [name, "1.0000"] for name in ("accuracy", "precision", "recall", "f1", "auc")
    ]


def test_unknown_labels_are_right_only_when_it_abstains(intent):
    write_table("odd.csv", {"text": [TEXTS[0], "is it a quiz"], "intent": ["lost card", "other"]})
    for share, accuracy in (0, 0.5), (0.2, 1):
        with pytest.warns(UserWarning, match="labels that the model lacks"):
            result = intent("evaluate", "m", "odd.csv", "--json", "--abstain", share)
        assert json.loads(result)["accuracy"] == accuracy


def test_a_number_is_one_label_in_every_format(intent):
    write_table("a.xlsx", {"Текст": TEXTS[:7], "Интент": [1.0] * 5 + [2.0] * 2})
    write_table("b.csv", {"text": TEXTS[7:10], "label": ["2", " 2", "2 "]})
    intent("train", "a.xlsx", "b.csv", "-o", "n")
    assert ps.load("n").class_counts_.tolist() == [5, 5]
    ps.IntentClassifier().fit(TEXTS[:10], [1] * 5 + [2] * 5).save("api")
    assert json.loads(intent("evaluate", "api", "b.csv", "--json"))["accuracy"] == 1


def test_messages_without_text_are_counted_and_kept(intent):
    write_table("gap.jsonl", {"text": [NEW[0], None], "intent": ["lost card", "transfer"]})
    with pytest.warns(UserWarning, match="1 of the 2 messages have no text"):
        assert json.loads(intent("evaluate", "m", "gap.jsonl", "--json"))["accuracy"] == 0.5


@pytest.mark.parametrize("ending", ["csv", "jsonl", "xlsx"])
@pytest.mark.parametrize("label", ["{}", "the user wants to say {} to us"])
def test_the_text_is_found_beside_the_label_whatever_their_lengths(tmp_path, ending, label):
    texts, labels = ["hi", "bye", "hello"], [label.format(word) for word in "aba"]
    write_table(path := tmp_path / f"short.{ending}", {"phrase": texts, "intent": labels})
    assert read_examples([path], None, read_options()) == (texts, labels)


def test_labels_that_differ_only_in_case_are_one(tmp_path):
    write_table(path := tmp_path / "t.csv", {"text": TEXTS[:3], "intent": ["Card", "card", "card"]})
    with pytest.warns(UserWarning, match="read the label 'Card' as 'card'$"):
        assert read_examples([path], None, read_options())[1] == ["card"] * 3


def test_columns_can_be_named(intent):
    write_table(
        "t.csv", {"asked": TEXTS, "Queue": [f"the queue for all about {x}" for x in LABELS]}
    )
    intent("train", "t.csv", "--label-column", "queue", "--text-column", "asked", "-o", "n")
    assert ps.load("n").predict(NEW[1:2]).tolist() == ["the queue for all about balance"]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"text": ["a b", "c d"], "queue": ["x", "y"]}, "--label-column"),
        ({"text": ["a b", "c d"], "intent": [" ", None]}, "'intent' is empty in every row"),
        ({"text": ["a b", "c d"], "intent": [["x", "y"], ["x"]]}, "several values"),
        ({"text": ["a b", "c d"], "intent": ["x", "x"]}, "at least two intents"),
        ({"id": [1, 2], "intent": ["x", "y"]}, "no column holds words"),
    ],
)
def test_bad_tables_get_one_line_and_no_model(plsasim, columns, message):
    write_table("bad.jsonl", columns)
    assert message in plsasim("intent", "train", "bad.jsonl", "-o", "m", fails=True)
    assert not Path("m").exists()


def test_inputs_are_not_overwritten_and_other_models_are_refused(intent):
    assert "overwrite" in intent("train", "train.csv", "-o", "train.csv", fails=True)
    assert "overwrite" in intent("predict", "m", "new.csv", "-o", "new.csv", fails=True)
    ps.Analyzer().save("analyzer")
    assert "not IntentClassifier" in intent("predict", "analyzer", "new.csv", fails=True)
