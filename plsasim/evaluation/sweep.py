"""Choosing the number of topics: fit a range of sizes, score each, and recommend one."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plsasim._base.checks import check_integer
from plsasim._base.estimator import clone
from plsasim._base.progress import progress
from plsasim._base.storage.atomic import PathLike, replacing
from plsasim.evaluation.charts import svg_chart, text_chart
from plsasim.evaluation.coherence import coherence_table
from plsasim.evaluation.redundancy import count_distinct_topics
from plsasim.evaluation.variety import diversity
from plsasim.text.corpus import as_corpus
from plsasim.text.repeats.copies import without_copies
from plsasim.topics.inputs.capacity import ENOUGH_A_TOPIC
from plsasim.topics.inputs.term_matrix import choose_words
from plsasim.topics.model import TopicModel
from plsasim.topics.results.counts import check_counts, is_matrix
from plsasim.topics.settings import MAX_TOPICS, Settings

CANDIDATES = (2, 5, 10, 15, 20, 30, 50, 75, 100)
FEWEST_DOCUMENTS = 8
FULL = 0.75  # a fit has topics to spare if fewer than this share of them are distinct
SAME_PERPLEXITY = 1.03  # a ratio
ENOUGH_GAIN = 2 / 3  # of the best fit's gain in log-likelihood over a single topic
NEARLY_BEST = 0.02  # of the best quality: what a change of seed can do


class Trial(NamedTuple):
    n_topics: int
    perplexity: float  # held out
    npmi: float  # the topics' mean, in whole documents
    diversity: float
    quality: float  # NPMI times diversity
    n_distinct: int  # topics that held-out text tells apart


@dataclass(frozen=True)
class Sweep:
    """Prints as a table with bars, and shows as a chart in Jupyter."""

    n_topics: int  # the recommendation
    reason: str
    trials: list[Trial]

    def plot(self, path: PathLike) -> None:
        """Write the chart as an SVG file."""
        with replacing(check_chart_path(path)) as temporary:
            temporary.write_text(svg_chart(self), encoding="utf-8")

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"trials": [trial._asdict() for trial in self.trials]}

    def __str__(self) -> str:
        return text_chart(self)

    def _repr_svg_(self) -> str:
        return svg_chart(self)


def choose_n_topics(
    X: Any, candidates: Iterable[int] | None = None, *, model: TopicModel | None = None
) -> Sweep:
    """Fit each of `candidates` (by default 2 to 100) and recommend a number within their range.

    X is whatever `TopicModel.fit` takes, and `model` supplies the other settings. The fits are
    on words alone, unsteered: under SIM's weights, topics that the text lacks would seem to
    predict it.
    """
    if not isinstance(model := TopicModel() if model is None else model, TopicModel):
        raise TypeError(f"model must be a TopicModel with the settings to use, not {model!r}")
    sizes = check_candidates(CANDIDATES if candidates is None else candidates)
    model = clone(model).set_params(seeds=None, modalities=None, regularizers=(), n_background=0)
    model.set_params(phrases=None, phraser=None, measure="tf")
    settings = Settings.of(model)
    model.set_params(random_state=settings.seed, n_threads=settings.n_threads, verbose=False)
    counts, terms = _word_counts(X, model)
    training, held_out = _split(counts, settings.seed)
    if candidates is None:
        most = max(min(len(training), counts.shape[1]) // ENOUGH_A_TOPIC, CANDIDATES[1])
        sizes = [size for size in sizes if size <= most]
    training_counts, held_out_counts = counts[training], counts[held_out]
    trials: list[Trial] = []
    with progress("Topics fitted", sum(sizes), show=settings.show_progress) as report:
        for size in sizes:
            model.set_params(n_topics=size).fit(training_counts, terms=terms)
            trials.append(_score(model, counts, held_out_counts, settings.n_threads))
            report(sum(trial.n_topics for trial in trials))
    one_topic = TopicModel(1, max_iter=2, n_threads=settings.n_threads).fit(training_counts)
    return Sweep(*recommend(trials, one_topic.perplexity(held_out_counts)), trials)


def recommend(trials: list[Trial], one_topic_perplexity: float) -> tuple[int, str]:
    """The number of topics, and why. `trials` go from the fewest topics to the most."""
    fewest, most = trials[0].n_topics, trials[-1].n_topics
    best = min(trials, key=lambda trial: trial.perplexity)
    if best.n_topics < most or _has_levelled_off(trials):
        return max(best.n_distinct, fewest), (
            f"The fit with {best.n_topics} topics predicts held-out text best, and "
            f"{best.n_distinct} of them are distinct. The text supports no more."
            + " Try a lower range."
            * (best.n_distinct < fewest)
        )
    # A few broad topics can be coherent and diverse, and yet describe little.
    limit = best.perplexity * max(one_topic_perplexity / best.perplexity, 1) ** (1 - ENOUGH_GAIN)
    adequate = [trial for trial in trials if trial.perplexity <= limit]
    highest = max(trial.quality for trial in adequate)
    chosen = next(t for t in adequate if t.quality >= highest - NEARLY_BEST * abs(highest))
    return chosen.n_topics, (
        f"Of the fits that predict well, it has the best quality. Prediction still improves at "
        f"{most}, so use more for finer topics."
        if chosen.n_topics < most
        else f"The fits are still improving at {most} topics: try a higher range."
    )


def _has_levelled_off(trials: list[Trial]) -> bool:
    """Whether the last fit has topics to spare, and an earlier one with room was about as good."""
    *earlier, last = trials
    roomy = [trial.perplexity for trial in earlier if trial.n_topics > last.n_distinct]
    as_good = min(roomy, default=0) <= SAME_PERPLEXITY * last.perplexity
    return as_good and last.n_distinct < FULL * last.n_topics


def check_chart_path(path: PathLike) -> Path:
    if Path(path).suffix.lower() != ".svg":
        raise ValueError(f"cannot write {path}: the chart's name must end in .svg")
    return Path(path)


def check_candidates(candidates: Iterable[int]) -> list[int]:
    if isinstance(candidates, str) or not isinstance(candidates, Iterable):
        raise TypeError(f"candidates must be numbers, such as range(5, 55, 5), not {candidates!r}")
    sizes = sorted({check_integer("each candidate", size, 1, MAX_TOPICS) for size in candidates})
    if len(sizes) < 2:
        raise ValueError("give at least two different numbers of topics to choose from")
    return sizes


def _word_counts(X: Any, model: TopicModel) -> tuple[csr_matrix, list[str] | None]:
    if is_matrix(X):
        return check_counts(X), None
    settings = Settings.of(model)
    corpus = without_copies(as_corpus(X, model.analyzer, settings.n_threads))
    words = choose_words(corpus, settings.phrases.min_count, settings.n_threads)
    return corpus.to_matrix(terms=words, n_threads=settings.n_threads)


def _split(counts: csr_matrix, seed: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Hold out a tenth of the documents: more of a small corpus, and less of a large one."""
    lengths = np.ravel(counts.sum(axis=1))
    usable = np.flatnonzero(lengths >= 2)
    if len(usable) < FEWEST_DOCUMENTS:
        raise ValueError(
            f"choosing the number of topics needs {FEWEST_DOCUMENTS} documents of two or more "
            f"terms, and there are {len(usable)}: give more text, or split long documents"
        )
    size = min(np.clip(len(usable) // 10, 200, 5000), len(usable) // 4)
    held_out = np.sort(np.random.default_rng(seed).choice(usable, size, replace=False))
    return np.setdiff1d(np.flatnonzero(lengths), held_out), held_out


def _score(model: TopicModel, counts: csr_matrix, held_out: csr_matrix, n_threads: int) -> Trial:
    npmi = float(
        coherence_table(model, counts, ["npmi"], n_threads=n_threads).scores["npmi"].mean()
    )
    variety = diversity(model)
    return Trial(
        model.n_topics,
        model.perplexity(held_out),
        npmi,
        variety,
        max(npmi, 0) * variety,
        count_distinct_topics(model._fitted.topics, held_out, n_threads),
    )
