"""What training produces: the topics and their terms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from plsasim._base.caching import cached_property
from plsasim._base.runtime.aligned import padded
from plsasim._base.storage.file_format import State, Storable, expect, stored_array, stored_strings
from plsasim.topics.kernel.rows import Counters
from plsasim.topics.results.inference import normalized
from plsasim.topics.results.ranking import top_rows


@dataclass(frozen=True, eq=False, repr=False)
class Topics(Storable):
    phi: Counters  # terms x topics, in the kernel's layout
    sizes: NDArray[np.float64]  # each topic's share of the training tokens
    terms: list[str]
    written: list[str]
    term_counts: NDArray[np.float64]
    endings: Sequence[tuple[int, str]] = ()  # (column, the terms that `written` adds to it)
    # By how many times SIM raised each term's count. None where lists go by `phi` alone: there are
    # no phrases, or `phi` holds the boosted counts itself.
    boosts: NDArray[np.float32] | None = None
    # Trained topics x packed terms: see `measuring.find_strays`. None in a file of format 1 or 2,
    # whose lists do not ask whether a term belongs.
    strays: NDArray[np.uint8] | None = None
    # Each topic's share of the tokens of `terms`, where `sizes` count other words too.
    term_sizes: NDArray[np.float64] | None = None

    @property
    def n_topics(self) -> int:
        return len(self.sizes)

    @property
    def mixing(self) -> NDArray[np.float64]:
        """The weights with which the columns of `phi` add up to the collection."""
        return self.sizes if self.term_sizes is None else self.term_sizes

    @cached_property
    def components(self) -> NDArray[np.float64]:
        return normalized(self.phi[:, : self.n_topics].T)

    @cached_property
    def columns(self) -> dict[str, int]:
        return dict(zip(self.terms, range(len(self.terms)), strict=True))

    @cached_property
    def whole_terms(self) -> list[str]:
        """Each term with those that its written name adds, up to any link: see endings.py."""
        terms = list(self.terms)
        for column, ending in self.endings:
            terms[column] += f" {ending}"
        return terms

    def check_has_terms(self) -> None:
        if not self.terms:
            raise ValueError("this model has no terms yet: give partial_fit more text")

    def rankings(self, n: int) -> list[list[int]]:
        """The columns of each topic's `n` most probable terms, among those that it can produce."""
        best = top_rows(self.phi[:, : self.n_topics], n)
        lengths = np.count_nonzero(best >= 0, axis=1).tolist()
        return [row[:length] for row, length in zip(best.tolist(), lengths, strict=True)]

    def widened_strays(self, n_terms: int) -> NDArray[np.uint8]:
        """A copy, with room for new terms."""
        strays = np.zeros((self.n_topics, -(-n_terms // 8)), np.uint8)
        if self.strays is not None:
            strays[:, : self.strays.shape[1]] = self.strays
        return strays

    def are_strays(self, topics: list[int], columns: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Whether the documents of each of these trained topics use a term less than others do."""
        assert self.strays is not None
        bits = self.strays[np.array(topics)[:, None], columns // 8] >> (7 - columns % 8) & 1
        return np.all(bits, axis=0)

    @classmethod
    def _restore(cls, state: State) -> "Topics":
        n_terms = len(stored_strings(state, "terms"))
        stored_strings(state, "written", n_terms)
        n_topics = len(stored_array(state, "sizes", np.float64, below=1.01))
        expect(abs(state["sizes"].sum() - 1) < 0.01, "size")
        stored_array(state, "phi", np.float32, (n_terms, padded(n_topics)), below=1.01)
        stored_array(state, "term_counts", np.float64, (n_terms,), below=np.inf)
        state["endings"] = [(int(column), str(term)) for column, term in state["endings"]]
        expect(all(0 <= column < n_terms for column, _ in state["endings"]), "endings")
        if state.get("boosts") is not None:
            stored_array(state, "boosts", np.float32, (n_terms,), below=np.inf)
        if state.get("strays") is not None:
            stored_array(state, "strays", np.uint8, (n_topics, -(-n_terms // 8)))
        if state.get("term_sizes") is not None:
            expect(stored_array(state, "term_sizes", np.float64, (n_topics,), 1.01).all(), "size")
        topics = cls(**state)
        expect(len(topics.columns) == n_terms, "terms: some are repeated")
        return topics
