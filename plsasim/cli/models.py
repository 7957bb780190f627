"""Opening a saved model, and reading text as its training text was read."""

from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import plsasim as ps
from plsasim.cli.options import FileOptions

if TYPE_CHECKING:
    from plsasim import Analyzer, Corpus, TopicModel
    from plsasim.vectors.text_estimator import TextEstimator

T = TypeVar("T")
M = TypeVar("M", bound="TextEstimator")


def load_as(path: Path, kind: type[T]) -> T:
    loaded = ps.load(path)
    if not isinstance(loaded, kind):
        raise ValueError(
            f"{path} holds a model of type {type(loaded).__name__}, not {kind.__name__}"
        )
    return loaded


def load_topics(path: Path) -> "TopicModel":
    return load_as(path, ps.TopicModel)


def load_vector_model(path: Path, kind: type[M], n_threads: int | None = None) -> M:
    model = load_as(path, kind)
    model._check_fitted("analyzer_")
    model.n_threads = n_threads
    return model


def text_analyzer(model: "TopicModel | TextEstimator", call: str = "use the model") -> "Analyzer":
    if model.analyzer_ is None or model.analyzer_.given:
        raise ValueError(
            "this model was trained on tokens or counts prepared outside plsasim, "
            f"so prepare new text alike and {call} from Python"
        )
    return model.analyzer_


def read_for(
    model: "TopicModel | TextEstimator", files: list[str], reading: FileOptions
) -> "Corpus":
    return reading.read(files, text_analyzer(model))
