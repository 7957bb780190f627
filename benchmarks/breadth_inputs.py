"""The inputs of breadth.py at each size, and the functions that its lines may call."""

import csv
import json
import lzma
import os
import random
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import cache
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import plsasim as ps


class Collection(NamedTuple):
    texts: str
    n_texts: int  # at the usual size
    messages: str = ""
    pairs: tuple[str, ...] = ()


COLLECTIONS = {
    "English, short": Collection("", 2000, "banking77", ("qqp",)),
    "English, long": Collection("20newsgroups", 250),
    "Russian, short": Collection("", 2000, "ru_intents", ("paraphraser_ru", "stsb_ru")),
    "Russian, long": Collection("ru_news", 60),
}
SIZES = {"tiny": 0, "usual": 1, "large": 10}
N_TINY, N_MESSAGES, N_PAIRS, N_TOPICS = 20, 300, 300, 100
# Imported when a line first names them.
MODULES = {
    "gensim": "gensim",
    "tomotopy": "tomotopy",
    "pandas": "pandas",
    "decomposition": "sklearn.decomposition",
    "sklearn_text": "sklearn.feature_extraction.text",
    "intent_peers": "intent_peers",
    "vector_queries": "vector_queries",
}


@cache
def rows(data: Path, name: str) -> list[dict[str, str]]:
    """A seeded shuffle of the start of a data set."""
    path = next(data.glob(f"{name}.*.xz"))
    with lzma.open(path, "rt", encoding="utf-8") as file:
        if ".tsv" in path.suffixes:
            found = list(
                islice(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE), 12000)
            )
        else:
            found = list(map(json.loads, islice(file, 600 if name == "ru_news" else None)))
    random.Random(0).shuffle(found)
    return found


def inputs(data: Path, collection: Collection, size: str) -> dict[str, Any]:
    def take(items: Sequence[Any], usual: int) -> list[Any]:
        wanted = usual * SIZES[size] or N_TINY
        assert len(items) >= wanted, f"{collection} is too small"
        return list(items[:wanted])

    names: dict[str, Any] = {"n_topics": N_TOPICS * SIZES[size] or 10}
    names["rare"] = 1 if size == "tiny" else 5
    if collection.pairs:
        pairs = [row for name in collection.pairs for row in rows(data, name)]
        texts = [row[side] for row in pairs for side in ("text_a", "text_b")]
        labels = [f"group {len(text) % 20}" for text in texts]
        pairs, messages = take(pairs, N_PAIRS), take(rows(data, collection.messages), N_MESSAGES)
        names["pairs"] = [(row["text_a"], row["text_b"]) for row in pairs]
        names["same"] = [int(row["label"]) for row in pairs]
        names["messages"] = [row["text"] for row in messages]
        names["intents"] = [row["label"] for row in messages]
    else:
        texts, labels = (
            [row[key] for row in rows(data, collection.texts)] for key in ("text", "label")
        )
        names["pairs"] = take(list(pairwise(texts)), collection.n_texts // 10)
    names["texts"], names["labels"] = (take(x, collection.n_texts) for x in (texts, labels))
    names["usual_texts"] = names["texts"][: collection.n_texts]
    return names


def table(name: str, **columns: Sequence[Any]) -> str:
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    return name


def lines(name: str, texts: Iterable[str]) -> str:
    Path(name).write_text("\n".join(texts) + "\n", encoding="utf-8")
    return name


def rotations(words: list[str], n: int) -> list[list[str]]:
    return [(words + words)[start : start + n] for start in range(len(words))]


def fresh(suffix: str = "") -> str:
    return uuid4().hex + suffix


def saved(model: Any, name: str) -> str:
    model.save(f"{name}.plsasim")
    return f"{name}.plsasim"


def exported(vectors: ps.WordVectors, name: str) -> str:
    vectors.export(name)
    return name


def synced(save: Callable[[str], Any]) -> None:
    """With the wait for the disk that our files get."""
    save("peer")
    with Path("peer").open("rb+") as file:
        os.fsync(file.fileno())


def rated_sheet(model: ps.TopicModel) -> tuple[str, str]:
    ps.write_rating_sheet({"model": model}, "blank.csv", "key.csv")
    with Path("blank.csv").open(encoding="utf-8-sig", newline="") as file:
        columns = {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}
    marks = {name: ["yes"] * len(cells) for name, cells in columns.items() if "good" in name}
    return table("sheet.csv", **columns | marks), "key.csv"


def spacy_docs(tokens: list[list[str]]) -> list[Any]:
    from spacy.lang.xx import MultiLanguage
    from spacy.tokens import Doc

    vocabulary = MultiLanguage().vocab
    return [Doc(vocabulary, words, lemmas=words, pos=["NOUN"] * len(words)) for words in tokens]


def trained_tomotopy(tokens: list[list[str]], n_topics: int) -> Any:
    import tomotopy

    model = tomotopy.LDAModel(k=n_topics, min_cf=5, seed=1)
    for document in filter(None, tokens):
        model.add_doc(document)
    model.train(10, workers=1)
    return model


FUNCTIONS = copy, table, lines, rotations, fresh, saved, exported, synced, rated_sheet
NAMES = {"ps": ps, "out": "out"} | {
    function.__name__: function for function in (*FUNCTIONS, spacy_docs, trained_tomotopy)
}
