"""Users' tables of messages: reading their labels, scoring against them, adding the answers."""

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from plsasim._base.labels import answers_at, as_classes, label_text, spelled_alike
from plsasim._base.storage.atomic import PathLike
from plsasim.io.documents import split_records
from plsasim.io.formats import ReadOptions
from plsasim.io.records import SAMPLE_ROWS
from plsasim.io.text_column import column_names, count_words, fold, listed
from plsasim.io.values import as_text
from plsasim.matching.metrics import class_scores, macro_scores
from plsasim.matching.table_rows import (
    cell,
    label_column_of,
    labelled_rows,
    read_tables,
    without_copies,
)

if TYPE_CHECKING:
    from plsasim.matching.intents.model import IntentClassifier

TOPIC_NAMES = ("topic_name", "top_topic")  # as `plsasim infer` writes them
# In order of preference.
LABEL_NAMES = (
    "intent", "интент", "намерение", "label", "метка", "category", "категория", "class", "класс",
    "target", "topic", "тема", *TOPIC_NAMES,
)  # fmt: skip


def read_examples(
    paths: Iterable[PathLike], label_column: str | None, options: ReadOptions
) -> tuple[list[str], list[str]]:
    """The messages and their labels. Each file may name its columns differently."""
    usual = [label_column] if label_column else LABEL_NAMES
    texts: list[str] = []
    labels: list[str] = []
    tables = read_tables(paths, options, usual, "messages and their labels")
    for table, records in without_copies(tables):
        name = table.name
        names = column_names(row for _, row in records[:SAMPLE_ROWS])
        others = [column for column in names if fold(column) not in map(fold, options.wanted)]
        column = label_column_of(others, label_column, LABEL_NAMES, name)
        records = table.records = labelled_rows(records, column, table)
        labelling = [column, *set(TOPIC_NAMES).intersection(others)]
        for _, row in records:
            label = cell(row, column, name)
            labels.append(label_text(label if isinstance(label, float) else as_text(label)))
            for key in labelling:
                row.pop(key, None)  # or long labels could pass for the text
        found = [text for text, _ in split_records(table, options.summary)]
        if any(found) and not options.wanted and not any(map(count_words, found)):
            raise ValueError(
                f"{name}: no column holds words; give --text-column one of {listed(names)}"
            )
        texts += found
    if not texts:
        raise ValueError("there are no messages in the input")
    for text in texts:
        options.summary.add_text(text)
    if n_empty := options.summary.n_empty:
        warnings.warn(f"{n_empty:,} of the {len(texts):,} messages have no text", stacklevel=2)
    return texts, list(map(str, spelled_alike(labels)))


def evaluate_examples(
    model: "IntentClassifier", texts: list[str], labels: list[str]
) -> dict[str, Any]:
    """Overall scores and each intent's. Labels that the model lacks all mean "none of these"."""
    classes = model.classes_.tolist()
    names: list[str | None] = [*map(label_text, classes), None]
    places = {intent: place for place, intent in enumerate(classes)}
    truth = np.array([places.get(label, len(classes)) for label in as_classes(labels, classes)])
    if unknown := sorted({labels[i] for i in np.flatnonzero(truth == len(classes))}):
        warnings.warn(
            f"{np.sum(truth == len(classes)):,} messages have labels that the model lacks, so "
            f"only no intent is right for them: {listed(unknown)}",
            stacklevel=2,
        )
    chances, answers = model.predict_proba(texts), model._places(texts) % len(names)
    used = np.union1d(truth, answers)
    each = (column.tolist() for column in class_scores(truth, answers, used))
    intents = [
        {"intent": names[i], "messages": int(n), "precision": precision, "recall": recall, "f1": f1}
        for i, precision, recall, f1, n in zip(used, *each, strict=True)
    ]
    result = {"messages": len(texts), **macro_scores(truth, answers, chances)._asdict()}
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
        answers = [row[rank] if row else (None, np.nan) for row in ranked]
        added[f"intent{suffix}"] = [intent for intent, _ in answers]
        added[f"probability{suffix}"] = np.array([chance for _, chance in answers])
    added["intent"] = answers_at(model.classes_, model._places(texts), model.abstain_label).tolist()
    if model.abstain:
        added["familiarity"] = model.familiarity(texts)
    if explain:
        added["words"] = [" ".join(word for word, _ in model.explain(text)) for text in texts]
    return added
