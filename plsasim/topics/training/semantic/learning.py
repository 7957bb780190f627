"""From a batch of texts, and what was learnt before it, to a `Placement`."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve

from plsasim._base.runtime.aligned import zero_rows
from plsasim._base.runtime.blas import one_blas_thread
from plsasim.semantics.space import Space, Vectors
from plsasim.semantics.spheres import Groups, moments_of, sums_of
from plsasim.topics.inputs.capacity import ENOUGH_A_TOPIC
from plsasim.topics.inputs.labels import Values
from plsasim.topics.inputs.reading import Input
from plsasim.topics.results.placement import Placement
from plsasim.topics.results.plan import SemanticPlan
from plsasim.topics.results.votes import Votes
from plsasim.topics.training.semantic import anchors, axes
from plsasim.topics.training.semantic.grouping import find_groups, smoothed
from plsasim.topics.training.semantic.sample import Sample, draw_sample

MEANING = 2.0  # times the sketch's variance
SHRINKAGE = 0.5  # of the mean variance within topics, added to every direction's
NEVER = -1e9  # the score of a topic that has no text


def learn_placement(
    given: Input,
    plan: SemanticPlan,
    topic_of: Mapping[str, int],
    labels: Values | None,
    earlier: Placement | None = None,
    kept: float = 1.0,
) -> Placement:
    """`topic_of` has the named topics, and `kept` is what remains of the earlier texts' weight."""
    settings, texts = given.settings, given.texts
    space = (earlier.space if earlier else Space.empty(*texts)).with_words_of(texts.corpus)
    rng, n_threads = np.random.default_rng([settings.seed, space.n_texts]), settings.n_threads
    known = anchors.by_labels(labels, topic_of, given.n_documents)
    sample = draw_sample(texts, space, known, plan.n_sampled, rng, n_threads)
    earlier = earlier or _untrained(space, plan.n_topics)
    if not len(vectors := sample.vectors):
        if plan.schedule != "online":
            raise ValueError("no two texts share a word or its letters, so there are no topics")
        return replace(earlier, space=space)
    if not earlier.n_texts.any():
        space = _balanced(space, vectors)
    with one_blas_thread():
        known, absent = anchors.by_seeds(given, space, vectors, sample.known, topic_of)
        if absent and plan.schedule != "online":
            raise ValueError(
                f"no text is about the seeds of {absent[0]!r}: "
                f"{', '.join(settings.seeds[absent[0]])}. Use words that the texts might have"
            )
        if earlier.n_texts.any():
            known = anchors.by_earlier(earlier, sample, known, n_threads)
        moments = moments_of(vectors, n_threads)
        if sample.tf_idf is None:
            points = axes.of_vectors(vectors, moments, plan.n_axes, n_threads)
        else:
            points = axes.of_words(sample.tf_idf, plan.n_axes, rng, n_threads)
        points = smoothed(points, plan, rng, n_threads)
        is_free = earlier.n_texts == 0
        is_free[list(topic_of.values())] = False
        topics = _topics_of(points, sample._replace(known=known), is_free, plan, rng, n_threads)
        each = sample.n_documents / len(vectors)  # distinct texts, so that no copy narrows a topic
        return _discriminant(
            space,
            earlier.votes.plus(sample.cues, topics, kept),
            kept * earlier.n_texts + each * np.bincount(topics, None, plan.n_topics),
            kept * earlier.sums + each * sums_of(vectors, topics, plan.n_topics),
            kept * earlier.moments + each * moments,
        )


def _topics_of(
    points: Vectors,
    sample: Sample,
    is_free: NDArray[np.bool_],
    plan: SemanticPlan,
    rng: np.random.Generator,
    n_threads: int,
) -> Groups:
    settled, known = np.unique(np.append(-1, sample.known), return_inverse=True)
    topics = np.append(settled[1:], np.flatnonzero(is_free))
    if plan.schedule == "online":  # later batches will fill the others
        topics = topics[: max(len(settled) - 1, len(points) // ENOUGH_A_TOPIC, 1)]
    if not len(topics):
        raise ValueError("every topic has a name, and no text of this batch is about any of them")
    weights = sample.weights
    return topics[find_groups(points, weights, known[1:] - 1, len(topics), plan, rng, n_threads)]


def _balanced(space: Space, vectors: Vectors) -> Space:
    """Some encoders put all texts close together. `vectors` are scaled in place."""
    meaning = vectors[:, : space.dim]
    variance = 1 - np.square(meaning.mean(axis=0, dtype=float)).sum()
    meaning *= (scale := float(MEANING / max(variance, 0.02)) ** 0.5)
    return replace(space, scale=scale)


def _discriminant(
    space: Space, votes: Votes, n_texts: NDArray[np.float64], sums: Vectors, moments: Vectors
) -> Placement:
    """Fisher's linear discriminant: the topics are Gaussians with one covariance."""
    means = sums / np.maximum(n_texts, 1e-30)[:, None]
    total = moments.astype(float) / n_texts.sum()
    within = total - means.T @ (sums / n_texts.sum())
    # Few texts in many dimensions lie close to their topics' means, and hide the true spread.
    spread = max(within.trace(), 0.1 * total.trace()) / len(within)
    within[np.diag_indices_from(within)] += spread * (SHRINKAGE + len(within) / n_texts.sum())
    directions = cho_solve(cho_factor(within), means.T)
    weights = zero_rows(*directions.shape)
    weights[:, : len(means)] = directions
    biases = np.log(np.maximum(n_texts / n_texts.sum(), 1e-30))
    biases -= np.einsum("wt,tw->t", directions, means) / 2
    biases = np.where(n_texts > 0, biases, NEVER).astype(np.float32)
    return Placement(space, weights, biases, votes, n_texts, sums, moments)


def _untrained(space: Space, n_topics: int) -> Placement:
    width = space.width
    sums, moments = (np.zeros((n_rows, width), np.float32) for n_rows in (n_topics, width))
    weights, biases = zero_rows(width, n_topics), np.zeros(n_topics, np.float32)
    return Placement(
        space, weights, biases, Votes.empty(n_topics), np.zeros(n_topics), sums, moments
    )
