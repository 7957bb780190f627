"""The options of `fit` that steer topics: seeds, labels, modalities and regularisers."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import plsasim as ps

if TYPE_CHECKING:
    from plsasim import Corpus

_FORMS = 'write a line such as "energy: oil, natural gas" for each topic, or a JSON object of lists'
_WRAPPING = " \t\xa0\"'“”«»[]"  # what spreadsheets, YAML and habit put around a word


@dataclass
class SteeringOptions:
    seeds: Annotated[
        Path | None, Option(help="A file of lines such as 'energy: oil, natural gas', or JSON.")
    ] = None
    labels: Annotated[str | None, Option(help="A column whose values get a topic each.")] = None
    modality: Annotated[
        list[str] | None,
        Option(metavar="COLUMN[=WEIGHT]", help="Model a column of tags or authors too."),
    ] = None
    background: Annotated[int, Option(help="Topics that soak up general vocabulary.")] = 0
    sparse_terms: Annotated[float, Option(help="Fewer terms in a topic; try 0.1.")] = 0
    sparse_documents: Annotated[float, Option(help="Fewer topics in a document; try 0.3.")] = 0
    smooth_terms: Annotated[float, Option(help="More terms in a topic; try 0.1.")] = 0
    smooth_documents: Annotated[float, Option(help="More topics in a document; try 0.1.")] = 0
    decorrelate: Annotated[float, Option(help="Make topics differ more; try 0.05.")] = 0

    def parameters(self) -> dict[str, Any]:
        regularizers = [
            ps.Sparse(self.sparse_terms),
            ps.Sparse(self.sparse_documents, "documents"),
            ps.Smooth(self.smooth_terms),
            ps.Smooth(self.smooth_documents, "documents"),
            ps.Decorrelate(self.decorrelate),
        ]
        return {
            "seeds": read_seeds(self.seeds) if self.seeds else None,
            "modalities": dict(map(_modality, self.modality or ())) or None,
            "n_background": self.background,
            "regularizers": [each for each in regularizers if each.strength],
        }

    def labels_of(self, corpus: "Corpus", n_topics: int) -> Any:
        from plsasim.topics.guidance import find_column, read_labels

        if self.labels is None:
            return None
        column = find_column(corpus.columns, self.labels)
        seeds = read_seeds(self.seeds) if self.seeds else {}
        read_labels(column, len(corpus), seeds, n_topics - self.background, required=True)
        return column


def read_seeds(path: Path) -> dict[str, list[str]]:
    from plsasim.text.files import read_documents

    text = "\n".join(read_documents(path, format="document")).strip()
    seeds: dict[str, list[str]] = {}
    for name, words in (_json_entries if text.startswith(("{", "[")) else _lines)(text, path):
        if isinstance(words, str):
            words = [word.strip(_WRAPPING) for word in re.split("[,;\t]", words)]
        if not (isinstance(words, list) and all(isinstance(word, str) for word in words)):
            raise ValueError(f"in {path}, the seeds of {name!r} are not a list of words: {_FORMS}")
        seeds.setdefault(name, []).extend(filter(None, words))
    if not seeds:
        raise ValueError(f"{path} has no seeds: {_FORMS}")
    return seeds


def _json_entries(text: str, path: Path) -> Iterable[tuple[str, Any]]:
    try:
        entries = json.loads(text, object_pairs_hook=tuple)  # a dict would lose a repeated name
    except json.JSONDecodeError as error:
        raise ValueError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(entries, tuple):
        raise ValueError(f"{path} holds a JSON list, which names no topic: {_FORMS}")
    return entries


def _lines(text: str, path: Path) -> Iterable[tuple[str, Any]]:
    for line in (line.strip(_WRAPPING + ",;") for line in text.splitlines()):
        if line and not line.startswith("#"):
            name, colon, words = line.partition(":")
            if not colon:
                raise ValueError(f"{path} has the line {line[:60]!r}: {_FORMS}")
            yield name.strip(_WRAPPING), words.partition(" # ")[0]


def _modality(text: str) -> tuple[str, float]:
    name, equals, weight = text.rpartition("=")
    try:
        return (name, float(weight)) if equals else (text, 1.0)
    except ValueError:
        raise ValueError(
            f"--modality takes a column and a weight, as in author=5; not {text!r}"
        ) from None
