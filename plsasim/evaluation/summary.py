"""All the figures that judge one model."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_integer
from plsasim._base.runtime.threads import resolve_threads
from plsasim.evaluation.coherence import TOP, Coherence, coherence_table
from plsasim.evaluation.term_lists import is_model
from plsasim.evaluation.variety import diversity, stability
from plsasim.text.corpus import as_corpus
from plsasim.topics.results.counts import is_matrix
from plsasim.topics.results.perplexity import Completion

if TYPE_CHECKING:
    from plsasim.topics.model import TopicModel


@dataclass(frozen=True)
class Evaluation:
    topic_ids: list[int]
    topic_names: list[str]
    completion: Completion  # perplexity, tokens scored, and how many of them were floored
    is_training_text: bool  # if so, the perplexity is not held out
    coherence: Coherence
    diversity: float
    stability: NDArray[np.float64] | None

    def topic_scores(self) -> dict[str, NDArray[np.float64]]:
        more = {} if self.stability is None else {"stability": self.stability}
        return self.coherence.scores | more

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON: the means, and then one object a topic."""
        scores = self.topic_scores()
        return {
            "perplexity": self.completion.perplexity,
            "tokens_scored": self.completion.n_scored,
            "tokens_floored": self.completion.n_floored,
            "is_training_text": self.is_training_text,
            **{name: float(values.mean()) for name, values in scores.items()},
            "diversity": self.diversity,
            "coverage": self.coherence.coverage,
            "topics": [
                {
                    "topic": topic,
                    "name": self.topic_names[row],
                    **{name: float(values[row]) for name, values in scores.items()},
                    "absent": self.coherence.absent[row],
                }
                for row, topic in enumerate(self.topic_ids)
            ],
        }


def evaluate(
    model: "TopicModel", X: Any, *, reference: Any = None, top: int = TOP, n_seeds: int = 0
) -> Evaluation:
    """Perplexity on X, coherence in `reference` (or else in X), and diversity.

    With `n_seeds`, also `stability`, which takes that many more fits to X.
    """
    if not is_model(model):
        raise TypeError("evaluate needs a TopicModel; give lists of terms to coherence")
    topics, n_threads = model._fitted.curation.all_topics, resolve_threads(model.n_threads)
    check_integer("n_seeds", n_seeds, 0)
    if not is_matrix(X):
        X = as_corpus(X, model.analyzer_, n_threads)
    counts = model._applier().count(X).counts
    term_counts = np.bincount(counts.indices, counts.data, counts.shape[1])
    return Evaluation(
        model.topic_ids_,
        model.topic_names_,
        model._applier().complete(counts),
        bool(np.allclose(term_counts, topics.term_counts)),
        coherence_table(model, X if reference is None else reference, top=top, n_threads=n_threads),
        diversity(model),
        stability(model, X, n_seeds=n_seeds, top=top) if n_seeds else None,
    )
