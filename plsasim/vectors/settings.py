"""Every choice about how word vectors are trained."""

from dataclasses import dataclass
from typing import Any

from plsasim._base.checks import check_choice, check_integer, check_number
from plsasim._base.runtime.threads import resolve_threads
from plsasim.vectors.subwords import MAX_BUCKETS

METHODS = ("skipgram", "cbow", "fasttext", "glove")
LOSSES = ("negative", "hierarchical")
RATES = {"skipgram": 0.025, "cbow": 0.05, "fasttext": 0.025, "glove": 0.15}


@dataclass(frozen=True)
class VectorSettings:
    """Checked when made. None stands for the method's usual value.

    GloVe has its own loss, and ignores `loss` and `negative`.
    """

    method: str = "skipgram"
    loss: str = "negative"
    dim: int = 100
    window: int = 5
    negative: int = 5
    epochs: int = 5
    learning_rate: float | None = None
    sample: float | None = None  # words commoner than this share are thinned out; 0 keeps all
    min_n: int = 3
    max_n: int = 6
    buckets: int = 2_000_000
    seed: int = 0
    n_threads: int | None = None

    def __post_init__(self) -> None:
        check_choice("method", self.method, METHODS)
        check_choice("loss", self.loss, LOSSES)
        is_sampled = self.loss == "negative" and self.method != "glove"
        tidied: dict[str, Any] = {
            "dim": check_integer("dim", self.dim, 1, 10_000),
            "window": check_integer("window", self.window, 1, 1000),
            "negative": check_integer("negative", self.negative, int(is_sampled), 1000),
            "epochs": check_integer("epochs", self.epochs, 1, 10**6),
            "min_n": check_integer("min_n", self.min_n, 1, 100),
            "max_n": check_integer("max_n", self.max_n, self.min_n, 100),
            "buckets": check_integer("buckets", self.buckets, 1, MAX_BUCKETS),
        }
        if self.sample is not None:
            tidied["sample"] = check_number("sample", self.sample, 0, 1)
        if self.learning_rate is not None:
            tidied["learning_rate"] = check_number("learning_rate", self.learning_rate, 1e-9, 1e6)
        resolve_threads(self.n_threads)
        for name, value in tidied.items():
            object.__setattr__(self, name, value)

    @property
    def rate(self) -> float:
        return self.learning_rate or RATES[self.method]

    def sample_for(self, n_tokens: int) -> float:
        if self.sample is not None:
            return self.sample
        # GloVe reads the text once, so what it drops is lost: a small text is thinned less.
        return max(1e-4, 400 / n_tokens) if self.method == "glove" else 1e-3
