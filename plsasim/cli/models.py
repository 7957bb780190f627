"""Opening a saved model, and reading text as its training text was read."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import plsasim as ps
from plsasim.cli.options import FileOptions

if TYPE_CHECKING:
    from plsasim import Analyzer, Corpus, TopicModel
    from plsasim.semantics.encoders import Encoder
    from plsasim.vectors.text_estimator import TextEstimator

T = TypeVar("T")
M = TypeVar("M", bound="TextEstimator")


def load_as(path: Path, kind: type[T], load: Callable[[Path], Any] | None = None) -> T:
    loaded = (load or ps.load)(path)
    if not isinstance(loaded, kind):
        raise ValueError(
            f"{path} holds a model of type {type(loaded).__name__}, not {kind.__name__}"
        )
    return loaded


def load_topics(path: Path, encoder: str | None = None) -> "TopicModel":
    """A model that was trained with an encoder needs it only to read text."""
    from plsasim._base.storage.file_format import load_without_encoder

    model = load_as(path, ps.TopicModel, load_without_encoder)
    if encoder or model.encoder is not None:
        model._use_encoder(named_encoder(encoder) or _asking_for(str(model.encoder)))
    return model


def named_encoder(name: str | None) -> "Encoder | None":
    from plsasim.semantics.encoders import sentence_transformer

    return sentence_transformer(name) if name else None


def _asking_for(saved: str) -> "Encoder":
    """A file never makes a command download or open what it names."""

    def encoder(texts: list[str]) -> None:
        raise ValueError(
            f"this model was trained with the encoder {encoder.__name__!r}: "
            "name it with --encoder, or pass it to plsasim.load in Python"
        )

    encoder.__name__ = saved.removeprefix("<function ").removesuffix(">")
    return encoder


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
