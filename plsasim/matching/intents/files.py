"""Users' tables of messages: reading their labels, scoring against them, adding the answers."""

import unicodedata
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from plsasim._base.atomic import PathLike
from plsasim.matching.metrics import class_scores, macro_scores
from plsasim.matching.table_rows import column_names, label_cell, label_column_of, read_rows
from plsasim.text.files.reading import ReadOptions
from plsasim.text.files.records import SAMPLE_ROWS, split_records
from plsasim.text.files.sources import find_sources
from plsasim.text.files.text_column import count_words, fold, listed
from plsasim.text.files.values import as_text

if TYPE_CHECKING:
    from plsasim.matching.intents.model import IntentClassifier

# In order of preference.
LABEL_NAMES = (
    "intent", "интент", "намерение", "label", "метка", "category", "категория", "class", "класс",
    "target", "topic", "тема",
)  # fmt: skip


def read_examples(
    paths: Iterable[PathLike], label_column: str | None, **reading: Any
) -> tuple[list[str], list[str]]:
    """The messages and their labels. `reading` holds options of `read_documents`."""
    options = ReadOptions.checked(**reading)
    usual = [(name,) for name in ([label_column] if label_column else LABEL_NAMES)]
    texts: list[str] = []
    labels: list[str] = []
    for source in find_sources(paths):  # each may name its columns differently
        name, records = read_rows(source, options, usual, "messages and their labels")
        if not records:
            continue
        names = column_names(row for _, row in records[:SAMPLE_ROWS])
        others = [column for column in names if fold(column) not in map(fold, options.wanted)]
        column = label_column_of(others, label_column, LABEL_NAMES, name)
        for place, row in records:
            labels.append(label_text(label_cell(row, column, f"{name}, {place}")))
            row.pop(column, None)  # or long labels could pass for the text
        found = [text for text, _ in split_records(records, name, options.wanted, False)]
        if any(found) and not options.wanted and not any(map(count_words, found)):
            raise ValueError(
                f"{name}: no column holds words; give --text-column one of {listed(names)}"
            )
        texts += found
    if not texts:
        raise ValueError("there are no messages in the input")
    if n_empty := sum(not text.strip() for text in texts):
        warnings.warn(f"{n_empty:,} of the {len(texts):,} messages have no text", stacklevel=2)
    spellings: dict[str, list[str]] = {}
    for label in sorted(set(labels)):
        spellings.setdefault(fold(label), []).append(label)
    if alike := [label for group in spellings.values() if len(group) > 1 for label in group]:
        warnings.warn(f"these labels look alike, but are kept apart: {listed(alike)}", stacklevel=2)
    return texts, labels


def label_text(value: Any) -> str:
    """One spelling for a label, whether its format holds 7 as a string, an integer or a float."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return unicodedata.normalize("NFC", " ".join(as_text(value).split()))


def evaluate_examples(
    model: "IntentClassifier", texts: list[str], labels: list[str]
) -> dict[str, Any]:
    """Overall scores and each intent's. Labels that the model lacks all mean "none of these"."""
    classes = model.classes_.tolist()
    names: list[str | None] = [*map(label_text, classes), None]
    places = {name: place for place, name in enumerate(names)}
    truth = np.array([places.get(label, len(classes)) for label in labels])
    if unknown := sorted(set(labels) - set(places)):
        warnings.warn(
            f"{np.sum(truth == len(classes)):,} messages have labels that the model lacks, so "
            f"only abstaining is right for them: {listed(unknown)}",
            stacklevel=2,
        )
    chances = model.predict_proba(texts)
    answers = chances.argmax(axis=1)
    if model.abstain:
        answers[model.familiarity(texts) < model.abstain] = len(classes)
    each = class_scores(truth, answers, len(names))
    intents = [
        {"intent": name, "messages": examples, "precision": precision, "recall": recall, "f1": f1}
        for name, examples, answered, precision, recall, f1 in zip(
            names, *(column.tolist() for column in each), strict=True
        )
        if examples or answered
    ]
    result = {"messages": len(texts), **macro_scores(truth, answers, chances)._asdict()}
    if model.abstain:
        result["abstained"] = float(np.mean(answers == len(classes)))
    return {**result, "intents": intents}


def answer_columns(
    model: "IntentClassifier", texts: list[str], top: int, explain: bool
) -> dict[str, Any]:
    """The `top` intents of each message, with what else the model and the caller ask for."""
    ranked = model.top_k(texts, top)
    added: dict[str, Any] = {}
    for rank in range(min(top, len(model.classes_))):
        suffix = f"_{rank + 1}" if rank else ""
        added[f"intent{suffix}"] = [row[rank][0] for row in ranked]
        added[f"probability{suffix}"] = np.array([row[rank][1] for row in ranked])
    if model.abstain:
        added["intent"] = model.predict(texts)
        added["familiarity"] = model.familiarity(texts)
    if explain:
        added["words"] = [" ".join(word for word, _ in model.explain(text)) for text in texts]
    return added
