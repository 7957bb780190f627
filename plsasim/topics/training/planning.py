"""The one place that decides what a fit runs, from the parameters and the size of the data."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from plsasim.semantics.space import Space
from plsasim.text.corpus import Corpus
from plsasim.text.parts import in_parts
from plsasim.topics.inputs.capacity import ENOUGH_A_TOPIC
from plsasim.topics.inputs.reading import Input
from plsasim.topics.inputs.training_set import Size
from plsasim.topics.results.plan import Plan, SemanticPlan
from plsasim.topics.settings import MIN_COUNT, Settings

FINAL_BETA = 0.003
LEAST_ONLINE_BETA = 0.045  # for PLSA too, or a term could never enter a topic that has lost it
CALM_SHARE = 0.2  # of the iterations that an effort makes
LEARN_ALPHA_AT = 9, 14, 30  # iterations
CONTRAST = 0.0075
DOCUMENTS_HOLD_MORE = 1.5  # an overshot document holds more of a cell's vote than its term does
USUAL_LENGTH = 60  # distinct terms in a document
# Alpha and contrast are estimated from how documents mix topics, which takes this much text.
FEWEST_DOCUMENTS, SHORTEST_MEAN_LENGTH = 200, 15
# With fewer tokens for each topic, the errors of a rough measure of sizes do not average out.
ROUGH_SIZE_TOKENS = 1000
# With this many topics, reading only a row's largest counters is quicker than reading them all.
ACTIVE_TOPICS = range(200, 2**16 + 1)  # a slot has 16 bits for its topic

LONG_TEXT = 30  # terms on average, from which on LDA groups texts better
VERY_LONG_TEXT = 200  # a longer one counts as this long, so that a few do not decide for all
LISTED = 10  # terms of a topic
SAMPLED_A_TOPIC = 50
NEIGHBOURS, MOST_NEIGHBOURS = 1.6, 20  # times the root of a topic's usual size, up to the limit
# The fewer the texts, the more links are chance, so there is less smoothing, over fewer of them.
FEWEST_STEPS, MOST_STEPS, NEIGHBOURS_A_STEP = 4, 10, 2.5
MOST_FINE_GROUPS = 2000  # beyond the topics; joining them takes the square of their number


class Effort(NamedTuple):
    most_spectral_topics: int  # the spectral start takes the square of their number
    n_power_steps: int
    n_rotations: int
    n_iter: int  # of LDA, on documents of the usual length
    tol: float  # of classic EM, which needs more or fewer iterations by the data
    alpha: float  # where LDA starts
    n_active_topics: int  # of a document; the kernel takes 16 or 32
    polishes: bool  # learns alpha, adds contrast, and measures sizes exactly
    n_online_iter: int  # on each mini-batch


EFFORTS = {
    "fast": Effort(199, 2, 2, 7, 1e-3, 0.08, 16, False, 2),
    "balanced": Effort(500, 4, 8, 20, 1e-4, 0.02, 32, True, 3),
    "thorough": Effort(500, 16, 30, 50, 1e-5, 0.02, 32, True, 6),
}


class SemanticEffort(NamedTuple):
    n_sampled: int
    n_axes: int
    n_candidates: int
    n_fine_groups: int  # for each topic


SEMANTIC_EFFORTS = {
    "fast": SemanticEffort(5000, 64, 1500, 3),
    "balanced": SemanticEffort(20_000, 128, 2000, 5),
    "thorough": SemanticEffort(100_000, 192, 10_000, 10),
}


def with_algorithm(given: Input, *, has_start: bool = False, is_online: bool = False) -> Input:
    """With "auto" settled, and what follows from the algorithm."""
    settings, algorithm, reason = given.settings, given.settings.algorithm, ""
    if algorithm == "auto":
        algorithm, reason = _choose_algorithm(given, has_start)
    if algorithm == "semantic" and has_start:
        raise ValueError("start has no meaning for a semantic model: use seeds or labels")
    if algorithm == "semantic" and "min_count" in settings.unset and not is_online:
        min_count = _min_count(given.texts.corpus, settings.n_topics)
        settings = replace(settings, phrases=replace(settings.phrases, min_count=min_count))
    return replace(given, settings=replace(settings, algorithm=algorithm), reason=reason)


def _min_count(corpus: Corpus, n_topics: int) -> int:
    """Terms only describe semantic topics, and a small collection needs rarer ones for that.

    A word that was used once may be private, so it is a term only if there is no other way.
    """
    counts = np.sort(corpus.term_counts)[::-1]
    wanted, needed = (counts[n * n_topics :][:1].sum() for n in (LISTED, ENOUGH_A_TOPIC))
    return int(min(max(wanted, 1 + (needed > 1)), MIN_COUNT))


def _choose_algorithm(given: Input, has_start: bool) -> tuple[str, str]:
    corpus = given.documents
    if given.embeddings is not None:
        return "semantic", "the texts come with vectors"
    if not isinstance(corpus, Corpus) or corpus.analyzer.is_verbatim:
        return "lda", "the documents are given as terms"
    if needs_em := given.settings.needs_em or "start" * has_start:
        return "lda", f"{needs_em} is set"
    lengths = np.concatenate(list(in_parts(corpus).parts.map(Corpus.lengths)))
    mean = lengths.clip(max=VERY_LONG_TEXT).sum() / max(np.count_nonzero(lengths), 1)
    if mean < LONG_TEXT:
        return "semantic", f"the texts are short, with {mean:.1f} terms on average"
    return "lda", f"the texts have {LONG_TEXT} terms or more on average"


def make_semantic_plan(given: Input, space: Space, n_terms: int, schedule: str) -> SemanticPlan:
    settings, n_topics = given.settings, given.settings.n_topics
    effort = SEMANTIC_EFFORTS[settings.effort]
    n_sampled = max(effort.n_sampled, SAMPLED_A_TOPIC * n_topics)
    n_texts, source = (
        min(given.n_documents, n_sampled),
        "embeddings" if space.is_given else "meanings",
    )
    n_steps = round(min(max(n_texts**0.5 / 10, FEWEST_STEPS), MOST_STEPS))
    n_neighbours = max(NEIGHBOURS * (n_texts / n_topics) ** 0.5, 4)
    return SemanticPlan(
        "semantic",
        settings.effort,
        n_topics,
        "words and their letters" if not space.dim else f"{source} and words",
        schedule,
        n_sampled,
        effort.n_axes,
        effort.n_candidates,
        round(min(n_neighbours, NEIGHBOURS_A_STEP * n_steps, MOST_NEIGHBOURS)),
        n_steps,
        n_topics + min(max(effort.n_fine_groups * n_topics, 200), MOST_FINE_GROUPS),
        given.n_documents,
        n_terms,
        reason=given.reason,
    )


def make_plan(
    settings: Settings, size: Size, phrases: str | None, schedule: str, *, has_start: bool = False
) -> Plan:
    """`phrases` is the kind that the matrix has. Seeds, labels and regularisers play no part."""
    effort, n_topics, is_lda = EFFORTS[settings.effort], settings.n_topics, settings.is_lda
    is_online, is_published = schedule == "online", settings.phrases.as_published
    overshoots = is_lda and settings.document_passes is None
    has_room = n_topics < min(size.n_rows, size.n_terms)
    is_spectral = has_room and 1 < n_topics <= effort.most_spectral_topics and not is_published
    start = "given" if has_start else "spectral" if is_spectral and not is_online else "documents"

    # Longer documents mix more topics, which take longer to pull apart, as does a rough start.
    stretch = min(max((size.n_cells / max(size.n_rows, 1) / USUAL_LENGTH) ** 0.15, 0.7), 1.4)
    n_needed = round(effort.n_iter * stretch) + 2 * (start == "documents")
    n_iter, tol = (n_needed, 0.0) if overshoots else (settings.max_iter, effort.tol)
    if is_online:
        n_iter, tol = effort.n_online_iter, 0.0
    elif settings.tol is not None:
        n_iter, tol = settings.max_iter, settings.tol
    n_iter = min(n_iter, settings.max_iter)
    n_planned = min(n_needed, n_iter)

    has_text = (
        size.n_rows >= FEWEST_DOCUMENTS and size.n_tokens >= SHORTEST_MEAN_LENGTH * size.n_rows
    )
    polishes = effort.polishes and settings.algorithm == "lda" and has_text and n_topics > 1
    polishes &= not is_online
    ranks_by_itself = bool(phrases) and not is_published  # see `TermLists`
    contrast = CONTRAST * (polishes and not ranks_by_itself)

    # Repeats of a word in a document vote for each other, so the more there are, the more a term
    # holds out, and the more prior keeps it free to move. The counters end up smooth enough that
    # the finished topics need little of it. All this is as was best for held-out perplexity.
    repeats = round(min(max(size.n_tokens / max(size.n_cells, 1), 1) ** 2, 2), 1) * is_lda
    beta = 0.013 * repeats**2 * (100 / max(n_topics, 10)) ** 0.6  # more topics have less each
    beta = beta if settings.beta is None else settings.beta
    held_out = repeats * min(50 / n_topics, 1) ** 0.4
    if is_online:  # the old counters hold nothing of a mini-batch, so there is less to hold out
        beta, held_out = max(settings.beta or 0, LEAST_ONLINE_BETA), 0.6 * is_lda
        repeats = held_out
    # Steps of the spectral start are cheap with few topics, and each topic then matters more.
    spectral_work = min(max(100 / n_topics, 1) ** 0.4, 2) * (start == "spectral")
    return Plan(
        settings.algorithm,
        settings.effort,
        n_topics,
        _matrix(settings, phrases),
        schedule,
        start,
        round(effort.n_power_steps * spectral_work),
        round(effort.n_rotations * spectral_work),
        n_iter,
        tol,
        overshoots,
        n_iter - overshoots * (n_planned - max(int(CALM_SHARE * n_planned), 1)),
        effort.n_active_topics * (overshoots and not is_online and n_topics in ACTIVE_TOPICS),
        effort.alpha * is_lda if settings.alpha is None else settings.alpha,
        polishes and settings.alpha is None and settings.max_iter >= LEARN_ALPHA_AT[0],
        beta,
        min(FINAL_BETA, beta / 10) * is_lda if settings.beta is None else settings.beta,
        held_out,
        DOCUMENTS_HOLD_MORE * repeats,
        contrast if settings.contrast is None else settings.contrast,
        effort.polishes or 0 < size.n_tokens < ROUGH_SIZE_TOKENS * n_topics,
        size.n_rows,
        size.n_terms,
    )


def _matrix(settings: Settings, phrases: str | None) -> str:
    names = {"plain": "words and phrases", "sim": "words and phrases with SIM"}
    matrix = "words" if phrases is None else names.get(phrases, "words and ITER's phrases with SIM")
    matrix += " as published" * (settings.phrases.as_published and phrases in ("sim", "iter"))
    return f"a network of {matrix}" if settings.algorithm == "wntm" else matrix
