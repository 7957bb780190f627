"""A topic model's parameters, checked."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from plsasim._base.checks import (
    check_choice,
    check_flag,
    check_integer,
    check_number,
    check_strings,
    is_missing,
)
from plsasim._base.runtime.memory import resolve_memory
from plsasim._base.runtime.threads import resolve_threads
from plsasim._base.seeds import draw_seed
from plsasim.phrases.measures import Measure, check_measure
from plsasim.phrases.patterns import Patterns, check_patterns
from plsasim.semantics.encoders import Encoder, check_encoder
from plsasim.text.analyzer import Analyzer, choose_analyzer
from plsasim.text.inputs import is_dask
from plsasim.text.languages.stemming import STEMMERS
from plsasim.topics.regularizers import Regularizer, check_regularizers

Seeds = dict[str, tuple[str, ...]]

MAX_TOPICS, MAX_SEMANTIC_TOPICS = 100_000, 2000
MIN_COUNT = 5
HALF_LIFE_A_TOPIC = 500  # documents
_MAY_BE_UNSET = "n_threads", "memory", "random_state", "min_count"
COUNTS_SHARE = 1 / 16  # of the memory budget, for one copy of counts that are in several parts


@dataclass(frozen=True)
class PhraseSettings:
    mode: str | None
    measure: Measure
    n_phrases: int
    patterns: Patterns | None
    phraser: Any
    sim_weight: float
    sim_stemmer: str | None
    n_rounds: int
    min_count: int
    as_published: bool

    @classmethod
    def of(cls, model: Any) -> "PhraseSettings":
        check_choice("phrases", model.phrases, (None, "plain", "sim", "iter"))
        check_choice("sim_stemmer", model.sim_stemmer, (None, *STEMMERS))
        if model.phrases == "iter" and model.phraser is not None:
            raise ValueError(
                "phrases='iter' makes its own phrases: use phraser with 'sim' or 'plain'"
            )
        if model.phrases is None and model.phraser is not None:
            raise ValueError(
                "phrases=None means words only, so the phraser's phrases would go unused: "
                "leave one of the two out"
            )
        return cls(
            model.phrases,
            check_measure(model.measure),
            check_integer("n_phrases", model.n_phrases, 0),
            check_patterns(model.patterns),
            model.phraser,
            check_number("sim_weight", model.sim_weight, 0, 1000),
            model.sim_stemmer,
            check_integer("n_rounds", model.n_rounds, 0),
            check_integer(
                "min_count", MIN_COUNT if model.min_count is None else model.min_count, 1
            ),
            check_flag("as_published", model.as_published),
        )


@dataclass(frozen=True)
class Settings:
    """None leaves a value to the plan."""

    algorithm: str
    effort: str
    n_topics: int
    phrases: PhraseSettings
    analyzer: Analyzer | None
    encoder: Encoder | None
    seeds: Seeds
    modalities: dict[str, float]
    regularizers: tuple[Regularizer, ...]
    n_background: int
    document_passes: int | None
    alpha: float | None
    beta: float | None
    contrast: float | None
    max_iter: int
    tol: float | None
    half_life: float | None  # in documents
    max_waiting: int
    seed: int
    n_threads: int
    memory: int
    show_progress: bool
    unset: frozenset[str]  # which of n_threads, memory, random_state and min_count were None

    @classmethod
    def of(cls, model: Any) -> "Settings":
        check_choice("algorithm", model.algorithm, ("auto", "lda", "plsa", "wntm", "semantic"))
        check_choice("effort", model.effort, ("fast", "balanced", "thorough"))
        choose_analyzer(model.analyzer, {})
        _refuse_stand_ins(model)
        n_topics = check_integer("n_topics", model.n_topics, 1, MAX_TOPICS)
        n_background = check_integer("n_background", model.n_background, 0, n_topics - 1)
        if (n_named := len(seeds := check_seeds(model.seeds))) > n_topics - n_background:
            raise ValueError(
                f"{n_named} seed lists need n_topics of {n_named + n_background} or more"
            )
        half_life, passes = model.half_life, model.document_passes
        if isinstance(half_life, str):
            check_choice("half_life, if not a number of documents,", half_life, ("auto", None))
            half_life = HALF_LIFE_A_TOPIC * n_topics
        least_prior = 0 if model.algorithm == "plsa" else 1e-6
        settings = cls(
            model.algorithm,
            model.effort,
            n_topics,
            PhraseSettings.of(model),
            model.analyzer,
            check_encoder(model.encoder),
            seeds,
            _check_modalities(model.modalities),
            check_regularizers(model.regularizers, n_topics, n_background),
            n_background,
            None if passes is None else check_integer("document_passes", passes, 1, 1000),
            _optional("alpha", model.alpha, least_prior, 1e6),
            _optional("beta", model.beta, least_prior, 1e6),
            _optional("contrast", model.contrast, 0, 0.1),
            check_integer("max_iter", model.max_iter, 1),
            _optional("tol", model.tol, 0),
            _optional("half_life", half_life, 1),
            check_integer("max_waiting", model.max_waiting, 0),
            draw_seed(model.random_state),
            resolve_threads(model.n_threads),
            resolve_memory(model.memory),
            bool(model.verbose),
            frozenset(name for name in _MAY_BE_UNSET if getattr(model, name) is None),
        )
        settings.check_algorithm("an encoder" if settings.encoder else "")
        return settings

    def check_algorithm(self, own_vectors: str) -> None:
        """`own_vectors` says what a user has given for the texts' meaning, if anything."""
        if own_vectors and self.algorithm not in ("auto", "semantic"):
            raise ValueError(
                f"algorithm={self.algorithm!r} counts words, so {own_vectors} would go unused: "
                "leave one of the two out"
            )
        if (own_vectors or self.algorithm == "semantic") and self.needs_em:
            raise ValueError(
                f"{self.needs_em} has no meaning for a semantic model: leave it out, or use "
                f"algorithm='lda'{f' without {own_vectors}' * bool(own_vectors)}"
            )

    @property
    def needs_em(self) -> str:
        """The first parameter that only the algorithms on counts have, if any is set."""
        optional = "document_passes", "alpha", "beta", "contrast", "tol"
        given = {
            "n_background": self.n_background,
            "regularizers": self.regularizers,
            "modalities": self.modalities,
            **{name: getattr(self, name) is not None for name in optional},
            "phrases='iter'": self.phrases.mode == "iter",
            "as_published": self.phrases.as_published,
            f"n_topics over {MAX_SEMANTIC_TOPICS:,}": self.n_topics > MAX_SEMANTIC_TOPICS,
        }
        return next((name for name, is_given in given.items() if is_given), "")

    @property
    def is_lda(self) -> bool:
        return self.algorithm != "plsa"

    @property
    def n_subjects(self) -> int:
        """The topics that are not background."""
        return self.n_topics - self.n_background

    @property
    def counts_memory(self) -> int:
        return int(COUNTS_SHARE * self.memory)


def check_ignored(y: Any) -> None:
    """A target has no gaps, so a `y` that has some was meant as labels."""
    is_column = (
        np.iterable(y) and getattr(y, "ndim", 1) == 1 and not (is_dask(y) or isinstance(y, str))
    )
    if is_column and any(is_missing(v) or (isinstance(v, str) and not v.strip()) for v in y):
        raise ValueError(
            "y is ignored, and one with missing values can only be meant as labels: "
            "pass them as labels=..."
        )


def check_seeds(seeds: Any) -> Seeds:
    if seeds is None:
        return {}
    if not isinstance(seeds, Mapping):
        raise TypeError(f"seeds must be like {{'energy': ['oil', 'natural gas']}}, not {seeds!r}")
    checked = {}
    for name, given in seeds.items():
        words = [given] if isinstance(given, str) else given
        checked[str(name)] = tuple(sorted(set(check_strings(f"seeds[{name!r}]", words))))
        if not str(name).strip() or not any(map(str.strip, checked[str(name)])):
            raise ValueError(f"each entry of seeds needs a name and a word; {name!r} lacks one")
    return checked


def _check_modalities(modalities: Any) -> dict[str, float]:
    if modalities is None:
        return {}
    if not isinstance(modalities, Mapping):
        raise TypeError(
            f"modalities must map columns to weights, as in {{'author': 5}}, not {modalities!r}"
        )
    weights = {
        name: check_number(f"modalities[{name!r}]", modalities[name], 0, 1e6)
        for name in check_strings("modalities", modalities)
    }
    return {name: max(weight, 1e-6) for name, weight in weights.items() if weight}


def _optional(name: str, value: Any, *bounds: float) -> float | None:
    return None if value is None else check_number(name, value, *bounds)


def _refuse_stand_ins(model: Any) -> None:
    """Saving leaves a remark in place of a user's code."""
    regularizers = model.regularizers
    values = regularizers if isinstance(regularizers, list | tuple) else [regularizers]
    for name, value in [("measure", model.measure), *(("regularizers", each) for each in values)]:
        if isinstance(value, str) and value.startswith("<"):
            raise TypeError(
                f"the file could not hold this model's {name}, {value}: "
                f"give it again with set_params({name}=...)"
            )
