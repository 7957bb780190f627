"""What EM is given: the documents' counts, in parts, and what is known of the answer."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, vstack

from plsasim._base.caching import cached_property
from plsasim._base.partitions.parts import Parts
from plsasim._kernels.counting import tally
from plsasim.topics.kernel.rows import sum_runs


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
        """By a slice, or by rising numbers."""
        if not isinstance(rows, slice) and len(rows) == self.counts.shape[0]:
            return self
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


class Summary(NamedTuple):
    lengths: NDArray[np.float64]
    starts: list[int]  # each part's first document, and then the number of documents
    part_cells: list[int]
    margins: list[Margins]  # the text's, and then the modalities'


class Size(NamedTuple):
    n_rows: int  # that are not empty
    n_terms: int
    n_cells: int
    n_tokens: float


@dataclass(frozen=True)
class TrainingSet:
    parts: Parts[Documents]
    terms: Sequence[str] = ()
    seeds: csr_matrix | None = None  # terms x named topics; columns sum to 1 or 0
    start: NDArray[np.float64] | None = None  # topics x terms

    @cached_property
    def summary(self) -> Summary:
        parts = self.parts.map(_summary)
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
        return len(self.summary.margins[0].totals)

    @property
    def size(self) -> Size:
        lengths, _, part_cells, _ = self.summary
        return Size(int(np.count_nonzero(lengths)), self.n_terms, sum(part_cells), lengths.sum())

    def boosts(self) -> NDArray[np.float64]:
        """By how many times SIM raises each term's count."""
        totals = self.summary.margins[0].totals
        boosted: Any = sum(self.parts.map(_boosted_totals))
        return np.divide(boosted, totals, out=np.ones(len(totals)), where=totals > 0)

    def gathered(self, documents: NDArray[np.intp]) -> Documents:
        """Some documents, given in rising order, brought to one place."""
        return Documents.stack(list(self.parts.map(Documents.select, self._by_part(documents))))

    def named_profiles(self) -> csr_matrix:
        """Named topics x terms: the counts of the documents that are guided towards each."""
        if self.seeds is None:
            return csr_matrix((0, self.n_terms))
        return csr_matrix(sum(self.parts.map(_named_profiles)))

    def _by_part(self, documents: NDArray[np.intp]) -> Iterable[NDArray[np.intp]]:
        starts = self.summary.starts
        cuts = pairwise(documents.searchsorted(starts))
        return [documents[a:b] - start for (a, b), start in zip(cuts, starts, strict=False)]


def row_sums(matrix: csr_matrix) -> NDArray[np.float64]:
    return sum_runs(matrix.data, matrix.indptr)


def column_sums(matrix: csr_matrix) -> NDArray[np.float64]:
    ones = np.ones(matrix.shape[0], np.result_type(matrix.dtype, np.int64))  # to add in 64 bits
    return (ones @ matrix).astype(float)


def narrowed(matrix: csr_matrix) -> tuple[csr_matrix, NDArray[np.intp]]:
    """The columns that are not empty, and their numbers."""
    used = np.zeros(matrix.shape[1], bool)
    used[matrix.indices] = True
    if len(columns := np.flatnonzero(used)) == len(used):
        return matrix, columns
    cells = matrix.data, (used.cumsum(dtype=np.int32) - 1)[matrix.indices], matrix.indptr
    return csr_matrix(cells, (matrix.shape[0], len(columns))), columns


def row_marks(matrix: csr_matrix) -> NDArray[np.float64]:
    """A number that tells rows apart. Whole weights keep it the same on any machine."""
    mixed = np.arange(matrix.shape[1], dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return matrix @ ((mixed >> np.uint64(36)) + 1.0)


def _summary(part: Documents) -> Summary:
    counts = part.counts
    margins = list(map(_margins, (counts, *part.modalities)))
    return Summary(row_sums(counts), [], [counts.nnz], margins)


def _margins(matrix: csr_matrix) -> Margins:
    columns = np.ascontiguousarray(matrix.indices, np.int32)
    return Margins(column_sums(matrix), tally(columns, matrix.shape[1]))


def _boosted_totals(part: Documents) -> NDArray[np.float64]:
    return column_sums(part.counts if part.boosted is None else part.boosted)


def _named_profiles(part: Documents) -> csr_matrix:
    return csr_matrix(part.guidance, dtype=np.float64).T @ part.counts
