"""What a fit is given: its settings, and the documents' counts in one or more parts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, vstack

from plsasim._base.caching import cached_property
from plsasim._base.memory import USUAL_MACHINE
from plsasim._base.parts import Parts
from plsasim._kernels.counting import tally
from plsasim.topics.regularizers import Regularizer
from plsasim.topics.rows import sum_runs

COUNTS_SHARE = 1 / 16  # of the budget, for one copy of counts that are in several parts


@dataclass(frozen=True)
class Settings:
    algorithm: str
    n_topics: int
    alpha: float
    beta: float
    max_iter: int
    tol: float
    seed: int
    n_threads: int
    show_progress: bool = False
    learn_alpha: bool = False
    learn_beta: bool = False
    contrast: float | None = 0.0  # None leaves it to the course of the fit
    regularizers: tuple[Regularizer, ...] = ()
    n_background: int = 0
    document_passes: int | None = None
    memory: int = USUAL_MACHINE // 2
    brisk: bool = False  # see pace.py
    n_slots: int = 0  # the most active topics that a document has

    @property
    def is_lda(self) -> bool:
        return self.algorithm != "plsa"

    @property
    def counts_memory(self) -> int:
        return int(COUNTS_SHARE * self.memory)


class Documents(NamedTuple):
    """Matrices with a row for each of some consecutive documents."""

    counts: csr_matrix
    boosted: csr_matrix | None = None  # the same cells, with what SIM adds
    guidance: csr_matrix | None = None  # tokens added to the named topics
    modalities: Sequence[csr_matrix] = ()  # weighted

    def weighted(self) -> csr_matrix:
        """What decides each document's shares. The terms' counters always get the real counts."""
        if (boosted := self.boosted) is None:
            return self.counts
        scales = row_sums(self.counts) / np.maximum(row_sums(boosted), 1e-30)
        weights = boosted.data * np.repeat(scales.astype(np.float32), np.diff(boosted.indptr))
        return csr_matrix((weights, boosted.indices, boosted.indptr), boosted.shape)

    def select(self, rows: Any) -> "Documents":
        return Documents.combine([self], lambda matrices: matrices[0][rows])

    @staticmethod
    def stack(parts: Sequence["Documents"]) -> "Documents":
        return parts[0] if len(parts) == 1 else Documents.combine(parts, lambda m: vstack(m, "csr"))

    @staticmethod
    def combine(parts: Sequence["Documents"], join: Callable[[Any], csr_matrix]) -> "Documents":
        columns = zip(*((*part[:3], *part.modalities) for part in parts), strict=True)
        counts, boosted, guidance, *others = (None if c[0] is None else join(c) for c in columns)
        return Documents(counts, boosted, guidance, others)


class Margins(NamedTuple):
    """Of one kind of token."""

    totals: NDArray[np.float64]  # each term's count
    n_cells: NDArray[np.int64]  # each term's documents


class Census(NamedTuple):
    lengths: NDArray[np.float64]
    starts: list[int]  # each part's first document, and then the number of documents
    part_cells: list[int]
    margins: list[Margins]  # the text's, and then the modalities'


@dataclass(frozen=True)
class Problem:
    """What is to be explained, and what is known of the answer."""

    parts: Parts[Documents]
    terms: Sequence[str] = ()
    seeds: csr_matrix | None = None  # terms x named topics; columns sum to 1 or 0
    start: NDArray[np.float64] | None = None  # topics x terms

    @cached_property
    def census(self) -> Census:
        parts = self.parts.map(_census)
        first = next(parts)
        lengths, cells = [first.lengths], first.part_cells
        for part in parts:
            lengths.append(part.lengths)
            cells += part.part_cells
            for (totals, n_cells), more in zip(first.margins, part.margins, strict=True):
                totals += more.totals
                n_cells += more.n_cells
        starts = np.cumsum([0, *map(len, lengths)]).tolist()
        return first._replace(lengths=np.concatenate(lengths), starts=starts, part_cells=cells)

    @property
    def n_terms(self) -> int:
        return len(self.census.margins[0].totals)

    def boosts(self) -> NDArray[np.float64]:
        """By how many times SIM raises each term's count."""
        totals = self.census.margins[0].totals
        boosted: Any = sum(self.parts.map(_boosted_totals))
        return np.divide(boosted, totals, out=np.ones(len(totals)), where=totals > 0)

    def rows(self, documents: NDArray[np.intp]) -> csr_matrix:
        """The counts of a few documents, in the order given."""
        order = np.argsort(documents)
        found = self.parts.map(_counts_of, self._by_part(documents[order]))
        return vstack(list(found), "csr")[np.argsort(order)]

    def named_profiles(self) -> csr_matrix:
        """Named topics x terms: the counts of the documents that are guided towards each."""
        if self.seeds is None:
            return csr_matrix((0, self.n_terms))
        return csr_matrix(sum(self.parts.map(_named_profiles)))

    def only(self, documents: NDArray[np.intp], memory: int) -> "Problem":
        """The problem on some of the documents, given in rising order."""
        chosen = self._by_part(documents)
        return replace(self, parts=self.parts.derive(Documents.select, chosen, memory=memory))

    def _by_part(self, documents: NDArray[np.intp]) -> Iterable[NDArray[np.intp]]:
        starts = self.census.starts
        cuts = pairwise(documents.searchsorted(starts))
        return [documents[a:b] - start for (a, b), start in zip(cuts, starts, strict=False)]


def row_sums(matrix: csr_matrix) -> NDArray[np.float64]:
    return sum_runs(matrix.data, matrix.indptr)


def column_sums(matrix: csr_matrix) -> NDArray[np.float64]:
    ones = np.ones(matrix.shape[0], np.result_type(matrix.dtype, np.int64))  # to add in 64 bits
    return (ones @ matrix).astype(float)


def row_marks(matrix: csr_matrix) -> NDArray[np.float64]:
    """A number that tells rows apart. Whole weights keep it the same on any machine."""
    mixed = np.arange(matrix.shape[1], dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return matrix @ ((mixed >> np.uint64(36)) + 1.0)


def _census(part: Documents) -> Census:
    counts = part.counts
    margins = list(map(_margins, (counts, *part.modalities)))
    return Census(row_sums(counts), [], [counts.nnz], margins)


def _margins(matrix: csr_matrix) -> Margins:
    columns = np.ascontiguousarray(matrix.indices, np.int32)
    return Margins(column_sums(matrix), tally(columns, matrix.shape[1]))


def _boosted_totals(part: Documents) -> NDArray[np.float64]:
    return column_sums(part.counts if part.boosted is None else part.boosted)


def _counts_of(part: Documents, rows: NDArray[np.intp]) -> csr_matrix:
    return part.counts[rows]


def _named_profiles(part: Documents) -> csr_matrix:
    return csr_matrix(part.guidance, dtype=np.float64).T @ part.counts
