"""The options of `fit` that steer topics: seeds, labels, modalities and regularisers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import plsasim as ps
from plsasim.io.seed_files import read_seeds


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

    def labels_of(self, columns: Any, n_documents: int, n_topics: int) -> Any:
        from plsasim._base.labels import spelled_alike
        from plsasim.topics.inputs.labels import find_column, read_labels

        if self.labels is None:
            return None
        column = find_column(columns, self.labels)
        spellings = [value for value in column if isinstance(value, str) and value.strip()]
        usual = dict(zip(spellings, spelled_alike(spellings), strict=True))
        column = [usual.get(value, value) if isinstance(value, str) else value for value in column]
        seeds = read_seeds(self.seeds) if self.seeds else {}
        if read_labels(column, n_documents, seeds, n_topics - self.background) is None:
            raise ValueError(f"the labels in {self.labels!r} are all missing")
        return column


def _modality(text: str) -> tuple[str, float]:
    name, equals, weight = text.rpartition("=")
    try:
        return (name, float(weight)) if equals else (text, 1.0)
    except ValueError:
        raise ValueError(
            f"--modality takes a column and a weight, as in author=5; not {text!r}"
        ) from None
