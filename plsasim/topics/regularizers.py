"""Additive regularisers (ARTM): what each adds to the counters after an E-step."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plsasim._base.caching import cached_property
from plsasim._base.checks import check_choice, check_flag, check_integer, check_number
from plsasim._base.storage.file_format import State, Storable
from plsasim.topics.kernel.rows import Counters, new_counters

BACKGROUND_SHARE = 0.05  # of each document's length, added to the background topics


@dataclass(frozen=True, eq=False, repr=False)
class TrainingState:
    """What a regulariser sees: the model as it was before this iteration's update.

    Documents that are on disk or on a cluster come to `document_offsets` a run at a time:
    `theta` and `document_lengths` then start at `first_document`.
    """

    iteration: int  # from 0
    terms: Sequence[str]
    topic_totals: NDArray[np.float64]  # tokens in each topic, offsets included
    document_lengths: NDArray[np.float64]
    n_background: int  # the last topics are background topics
    _term_counters: Counters
    _document_counters: Callable[[], Counters]
    _scales: NDArray[np.float64]
    n_documents: int
    first_document: int = 0

    @property
    def n_topics(self) -> int:
        return len(self.topic_totals)

    @cached_property
    def phi(self) -> NDArray[np.float32]:
        """p(term | topic), terms x topics."""
        return self._term_counters[:, : self.n_topics] * self._scales.astype(np.float32)

    @cached_property
    def theta(self) -> NDArray[np.float32]:
        """p(topic | document), documents x topics."""
        counters = self._document_counters()[:, : self.n_topics]
        return counters / np.maximum(counters.sum(axis=1, keepdims=True), 1e-30)


class Regularizer:
    """Subclass this and override either method. Offsets are in tokens, and may be negative."""

    def term_offsets(self, state: TrainingState) -> ArrayLike | None:
        """What to add to the terms x topics counters: anything that broadcasts to them."""
        return None

    def document_offsets(self, state: TrainingState) -> ArrayLike | None:
        """What to add to the documents x topics counters."""
        return None


@dataclass(frozen=True, kw_only=True)
class _BuiltIn(Regularizer, Storable):
    strength: float
    topics: Collection[int] | str | None = None
    iterations: tuple[int, int | None] | range | None = None
    relative: bool = True

    _FEWEST_TOPICS = 1

    def __post_init__(self) -> None:
        relative = check_flag("relative", self.relative)
        limit = 1000 if relative else 1e15
        check_number(f"the strength of {type(self).__name__}", self.strength, 0, limit)
        if self.topics is None or isinstance(self.topics, str):
            check_choice(
                "topics, if not a list of numbers,", self.topics, (None, "all", "background")
            )
        else:
            numbers = self.topics if isinstance(self.topics, Collection) else [self.topics]
            object.__setattr__(
                self, "topics", tuple(check_integer("a topic", t, 0) for t in numbers)
            )
        if (span := self.iterations) is not None:
            if isinstance(span, range) and span.step == 1:
                span = span.start, span.stop
            if not isinstance(span, tuple | list) or len(span) != 2:
                raise ValueError(
                    f"iterations must be (first, end or None) or a range, not {span!r}"
                )
            first, end = check_integer("the first of iterations", span[0], 0), span[1]
            end = None if end is None else check_integer("the end of iterations", end, first + 1)
            object.__setattr__(self, "iterations", (first, end))

    @property
    def turning_points(self) -> list[int]:
        return [iteration for iteration in self.iterations or () if iteration]

    def check_fits(self, n_topics: int, n_background: int) -> None:
        if self.topics == "background" and not n_background:
            raise ValueError(f"{self!r} acts on background topics: set n_background")
        if isinstance(self.topics, tuple) and max(self.topics, default=0) >= n_topics:
            raise ValueError(f"{self!r} names a topic that a model of {n_topics} lacks")

    def ever_acts(self, n_topics: int, n_background: int) -> bool:
        weights = self.weights(self.iterations[0] if self.iterations else 0, n_topics, n_background)
        return int(np.count_nonzero(weights)) >= self._FEWEST_TOPICS

    def weights(self, iteration: int, n_topics: int, n_background: int) -> NDArray[np.float32]:
        """`strength` for each topic that it acts on at this iteration, and 0 for the others."""
        weights = np.zeros(n_topics, np.float32)
        n_subjects = n_topics - n_background
        if isinstance(self.topics, str) or self.topics is None:
            named = {
                None: (0, n_subjects),
                "all": (0, n_topics),
                "background": (n_subjects, n_topics),
            }
            weights[slice(*named[self.topics])] = self.strength
        else:
            weights[list(self.topics)] = self.strength
        first, end = self.iterations or (0, None)
        return weights * (first <= iteration and (end is None or iteration < end))

    def _state(self) -> State:
        """A user's subclass is saved as the class that it extends, so without its own fields."""
        names = [field.name for field in fields(Smooth if isinstance(self, Smooth) else _BuiltIn)]
        return {name: getattr(self, name) for name in names}

    @classmethod
    def _restore(cls, state: State) -> "_BuiltIn":
        return cls(**state)


@dataclass(frozen=True)
class Smooth(_BuiltIn):
    """Add the same amount to every counter of some topics.

    Parameters
    ----------
    strength : float
        Relative: the amount as a share of the mean counter, a topic's for terms and a document's
        for documents. With `relative=False`, the amount in tokens, which is BigARTM's tau.
    on : "terms" or "documents"
    topics : list of int, "background" or "all"
        By default all but the background topics.
    iterations : (first, end or None), or range
        Counted from 0. By default all.
    """

    strength: float = 0.1
    on: str = "terms"

    _SIGN = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("on", self.on, ("terms", "documents"))

    def term_offsets(self, state: TrainingState) -> ArrayLike | None:
        if self.on != "terms":
            return None
        weights = self._SIGN * self.weights(state.iteration, state.n_topics, state.n_background)
        if not self.relative:
            return weights
        # The totals hold the last iteration's smoothing, which must not feed on itself.
        return weights * state.topic_totals / (1 + weights.clip(min=0)) / len(state.terms)

    def document_offsets(self, state: TrainingState) -> ArrayLike | None:
        fixed, per_token = self.document_rule(state.iteration, state.n_topics, state.n_background)
        if per_token.any():
            return np.outer(state.document_lengths.astype(np.float32), per_token)
        return fixed if fixed.any() else None

    def document_rule(
        self, iteration: int, n_topics: int, n_background: int
    ) -> NDArray[np.float32]:
        """Two rows: each topic's offset in any document, and for each of the document's tokens."""
        rule = np.zeros((2, n_topics), np.float32)
        if self.on == "documents":
            weights = self._SIGN * self.weights(iteration, n_topics, n_background)
            rule[int(self.relative)] = weights / n_topics if self.relative else weights
        return rule


@dataclass(frozen=True)
class Sparse(Smooth):
    """Take the same amount from every counter of some topics, down to 0. See `Smooth`."""

    strength: float = 0.1

    _SIGN = -1


@dataclass(frozen=True)
class Decorrelate(_BuiltIn):
    """Take from each topic the terms that other topics have too.

    A relative `strength` is the share of the topics' tokens taken in an iteration, before
    clipping at 0. With `relative=False` it is BigARTM's tau. See `Smooth` for the rest.
    """

    strength: float = 0.05

    _FEWEST_TOPICS = 2

    def term_offsets(self, state: TrainingState) -> ArrayLike | None:
        weights = self.weights(state.iteration, state.n_topics, state.n_background)
        chosen = weights > 0
        if chosen.sum() < self._FEWEST_TOPICS:
            return None
        scales = (state._scales * chosen).astype(np.float32)
        phi = state._term_counters[:, : state.n_topics] * scales
        offsets = phi - np.einsum("wt->w", phi)[:, None]
        offsets *= phi
        scale = self.strength
        if self.relative:
            overlap = -np.einsum("wt->w", offsets).sum(dtype=float)
            scale *= state.topic_totals[chosen].sum() / max(overlap, 1e-12)
        offsets *= np.float32(scale)
        return offsets


BUILT_IN = Smooth, Sparse, Decorrelate  # not a user's subclasses, which may do anything


def check_regularizers(
    regularizers: object, n_topics: int, n_background: int
) -> tuple[Regularizer, ...]:
    """The caller's regularisers that do anything, and then those of the background topics."""
    if isinstance(regularizers, Regularizer):
        regularizers = (regularizers,)
    if not isinstance(regularizers, list | tuple):
        raise TypeError(f"regularizers must be a list, such as [Sparse()], not {regularizers!r}")
    for regularizer in regularizers:
        if not isinstance(regularizer, Regularizer):
            raise TypeError(
                "each of regularizers must be a Smooth, Sparse, Decorrelate, or an instance of "
                f"your own subclass of plsasim.Regularizer, not {regularizer!r}"
            )
        if isinstance(regularizer, _BuiltIn):
            regularizer.check_fits(n_topics, n_background)
    acting = (
        each
        for each in regularizers
        if type(each) not in BUILT_IN or each.ever_acts(n_topics, n_background)
    )
    return (*acting, *_background(n_topics, n_background))


def _background(n_topics: int, n_background: int) -> tuple[Regularizer, ...]:
    """Smoothing that gives the last topics a part in every document, and of every term."""
    if not n_background:
        return ()
    strength = min(BACKGROUND_SHARE * n_topics / n_background, 1000)
    return Smooth(topics="background"), Smooth(strength, "documents", topics="background")


def treat_topics_alike(regularizers: Sequence[Any]) -> bool:
    """Whether no topic's number means anything to them."""
    return all(type(each) in BUILT_IN and each.topics in (None, "all") for each in regularizers)


def last_turning_point(regularizers: Sequence[Regularizer]) -> int:
    """The last iteration at which a regulariser starts or stops."""
    built_in = [each for each in regularizers if isinstance(each, _BuiltIn)]
    return max((i for each in built_in for i in each.turning_points), default=0)


def never_started(regularizers: Sequence[Regularizer], n_iter: int) -> list[Regularizer]:
    built_in = [each for each in regularizers if isinstance(each, _BuiltIn)]
    return [each for each in built_in if each.iterations and each.iterations[0] >= n_iter]


def summed_offsets(
    regularizers: Sequence[Regularizer],
    side: str,
    state: TrainingState,
    buffer: Counters | None = None,
) -> Counters | None:
    """The offsets for one `side`, "term" or "document", in one row or in all of `buffer`."""
    n_rows = len(state._term_counters if side == "term" else state.document_lengths)
    shape, parts = (n_rows, state.n_topics), []
    for regularizer in regularizers:
        offsets = getattr(regularizer, f"{side}_offsets")(state)
        if offsets is None:
            continue
        with np.errstate(over="ignore"):
            offsets = np.atleast_2d(np.asarray(offsets, np.float32))
        if side == "document" and len(offsets) == state.n_documents:
            offsets = offsets[state.first_document :][:n_rows]
        fits = offsets.ndim == 2 and all(
            a in (1, b) for a, b in zip(offsets.shape, shape, strict=True)
        )
        if not (fits and offsets.min() >= -1e15 and offsets.max() <= 1e15):
            if fits and np.isfinite(offsets).all():
                raise ValueError(
                    f"{type(regularizer).__name__} adds or takes {abs(offsets).max():.2g} tokens "
                    "at once, and the limit is 1e15: lower the strengths, or scale the counts down"
                )
            raise ValueError(
                f"{type(regularizer).__name__}.{side}_offsets must give finite numbers that "
                f"broadcast to {shape}, but at iteration {state.iteration} it gave shape "
                f"{offsets.shape}, from {offsets.min()} to {offsets.max()}"
            )
        parts.append(offsets)
    if not parts:
        return None
    *smaller, largest = sorted(parts, key=np.size)  # so that a full table is written only once
    n_rows = max(map(len, parts))
    total = new_counters(n_rows, state.n_topics) if buffer is None else buffer[:n_rows]
    np.add(largest, sum(smaller), out=total[:, : state.n_topics])
    return total
