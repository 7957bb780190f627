"""How topics differ: from each other (diversity) and from one seed to the next (stability)."""

import copy
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_integer
from plsasim._base.runtime.threads import resolve_threads
from plsasim._base.seeds import draw_seed
from plsasim.evaluation.term_lists import is_model, term_lists
from plsasim.text.corpus import Corpus, apply_mergers, as_corpus
from plsasim.topics.results.counts import is_matrix

if TYPE_CHECKING:
    from plsasim.topics.model import TopicModel


def diversity(topics: Any, top: int = 25) -> float:
    """The share of distinct terms in all the topics' top lists: 1 if no two topics share one."""
    lists = term_lists(topics, check_integer("top", top, 1), distinct=False)
    return len(set(chain(*lists))) / sum(map(len, lists))


def agreement(topics: Any, others: Any, top: int = 10) -> NDArray[np.float64]:
    """For each topic, the share of its top terms that its partner among `others` has too.

    Each side is a model, which gives its most probable `terms_`, or lists of terms. Topics pair
    one to one, so as to share the most terms in all, and a topic left without a partner scores 0.
    """
    from scipy.optimize import linear_sum_assignment

    top = check_integer("top", top, 1)
    own, theirs = (term_lists(t, top, distinct=False) for t in (topics, others))
    holds = Corpus.from_tokens([*own, *theirs]).to_matrix(2)[0].sign().astype(np.float32)
    sizes = np.array([max(len(set(terms)), 1) for terms in own])
    # A dense side, because topics often share their commonest terms with hundreds of others.
    shared = holds[: len(own)] @ holds[len(own) :].T.toarray(order="C") / sizes[:, None]
    rows, partners = linear_sum_assignment(shared, maximize=True)
    scores = np.zeros(len(own))
    scores[rows] = shared[rows, partners]
    return scores


def stability(
    model: "TopicModel",
    X: Any,
    y: Any = None,
    *,
    labels: Any = None,
    embeddings: Any = None,
    columns: Mapping[str, Any] | None = None,
    n_seeds: int = 2,
    top: int = 10,
) -> NDArray[np.float64]:
    """Each topic's mean `agreement` with fits to X that have the same settings and other seeds.

    Pass the training text to see what the seed alone changes. The other data are as in `fit`.
    """
    from plsasim.topics.settings import check_ignored

    if not is_model(model):
        raise TypeError("stability refits a TopicModel; compare lists of terms with agreement")
    check_integer("top", top, 1)
    check_ignored(y)
    placement = model._fitted.placement
    if placement and placement.space.is_given and embeddings is None and model.encoder is None:
        raise ValueError("training used embeddings, so pass them again as embeddings=...")
    more = {"labels": labels, "embeddings": embeddings, "columns": columns}
    refits = _refits(model, X, more, check_integer("n_seeds", n_seeds, 1))
    return np.mean([agreement(model, other, top) for other in refits], axis=0)


def _refits(
    model: "TopicModel", X: Any, more: dict[str, Any], n_seeds: int
) -> Iterable["TopicModel"]:
    terms, n_threads = model.terms_, resolve_threads(model.n_threads)
    if model._fitted.labelled and more["labels"] is None:
        raise ValueError("training used labels, so pass them again as labels=...")
    if not is_matrix(X):
        given = model._fitted.mergers[: model._fitted.n_given_mergers]
        X = as_corpus(X, model.analyzer_, n_threads)
        X = X if X.mergers else apply_mergers(X, given, n_threads)
    seed = draw_seed(model.random_state)
    for step in range(1, n_seeds + 1):
        # Not a clone, which would forget what a fitted Phraser has learnt.
        other = copy.copy(model).set_params(random_state=(seed + step) % 2**63)
        yield other.fit(X, terms=terms if is_matrix(X) else None, **more)
