"""Linking each text to its nearest, in time that grows with their number and not its square."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plsasim._base.runtime.aligned import aligned_zeros
from plsasim.semantics.space import Vectors
from plsasim.semantics.spheres import Groups, by_blocks, k_means, sums_of, unit
from plsasim.semantics.table import kernel

CELL = 160  # texts, on average
CELL_STEPS = 3  # of k-means
ONE_SIDED = 1 / 7  # the weight of a link that is not returned, since hubs draw many of those


@dataclass(frozen=True)
class Cells:
    """Vectors in groups, laid out for the kernel."""

    first_tiles: NDArray[np.int64]
    tiles: Vectors
    members: NDArray[np.int32]

    @classmethod
    def of(cls, vectors: Vectors, cells: Groups) -> "Cells":
        sizes, order = np.bincount(cells), cells.argsort(kind="stable")
        first_tiles = np.append(np.int64(0), (-(-sizes // kernel.COLUMNS)).cumsum())
        members = np.full((first_tiles[-1], kernel.COLUMNS), -1, np.int32)
        shifts = first_tiles[:-1] * kernel.COLUMNS - (sizes.cumsum() - sizes)
        members.ravel()[np.arange(len(order)) + shifts.repeat(sizes)] = order
        tiles = aligned_zeros((len(members), vectors.shape[1], kernel.COLUMNS))
        tiles[:] = vectors[members].transpose(0, 2, 1)
        return cls(first_tiles, tiles, members)

    def search(self, queries: Vectors, probes: NDArray[np.integer], n: int) -> NDArray[np.int32]:
        """Queries x n: the nearest members of each query's row of cells, and then any -1."""
        n_cells, n_probes = len(self.first_tiles) - 1, probes.shape[1]
        # A query's first cell goes first, as its members rule out most of the others.
        turns = (probes + n_cells * (np.arange(n_probes) > 0)).ravel()
        order = turns.astype(np.min_scalar_type(2 * n_cells)).argsort(kind="stable")
        askers, cells = (order // n_probes).astype(np.int64), probes.ravel()[order].astype(np.int64)
        found = np.full((len(queries), n), -1, np.int32)
        scores = np.full(found.shape, -2, np.float32)
        layout = self.first_tiles, self.tiles, self.members
        kernel.search_cells(queries, askers, cells, *layout, found, scores)
        return found


class CellIndex:
    """A query looks through the `n_probes` cells whose centres are nearest to it."""

    def __init__(self, vectors: Vectors, cells: Groups, n_probes: int) -> None:
        centres = unit(sums_of(vectors, cells, cells.max() + 1))
        self._n_probes = min(n_probes, len(centres))
        self._centres = Cells.of(centres, np.zeros(len(centres), np.intp))
        self._texts = Cells.of(vectors, cells)

    def search(self, queries: Vectors, n: int) -> NDArray[np.int32]:
        probes = self._centres.search(queries, np.zeros((len(queries), 1), np.intp), self._n_probes)
        return self._texts.search(queries, probes, n)


def find_neighbours(
    vectors: Vectors, n: int, n_candidates: int, rng: np.random.Generator, n_threads: int
) -> NDArray[np.int32]:
    """Texts x n: the nearest, with the text itself, in the cells that are nearest to it.

    Up to `n_candidates` texts, that is exact. Where those cells have too few, the rest are -1.
    """
    starts = vectors[rng.choice(len(vectors), -(-len(vectors) // CELL), replace=False)]
    groups = np.unique(k_means(vectors, starts, CELL_STEPS, n_threads), return_inverse=True)[1]
    index = CellIndex(vectors, groups, -(-n_candidates // CELL))
    return np.concatenate(by_blocks(partial(index.search, n=n), vectors, n_threads))


def link(neighbours: NDArray[np.int32]) -> csr_matrix:
    """Symmetric weights: 1 between texts that have each other as neighbours."""
    n_texts, n = neighbours.shape
    others = np.where(neighbours < 0, np.arange(n_texts)[:, None], neighbours).ravel()
    cells = np.ones(len(others), np.float32), others, np.arange(n_texts + 1) * n
    links = csr_matrix(cells, (n_texts, n_texts))
    links = links + links.T
    links.data = np.where(links.data > 1, 1, ONE_SIDED).astype(np.float32)
    return links
