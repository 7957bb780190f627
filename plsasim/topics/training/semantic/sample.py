"""The texts that topics are found in. In a large collection, the others are only placed."""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, vstack

from plsasim._base.runtime.aligned import zero_rows
from plsasim.semantics.space import Cues, Reader, Space, Vectors
from plsasim.semantics.spheres import Groups, ranks_within
from plsasim.semantics.table import kernel
from plsasim.semantics.texts import Texts
from plsasim.semantics.wording import Wording
from plsasim.text.corpus import Corpus
from plsasim.text.parts import in_parts
from plsasim.text.repeats.sample import places_in

LABELLED_EACH = 20  # documents of each label are in the sample, however rare the label is


class Sample(NamedTuple):
    """Distinct texts, in an order that does not depend on the documents'."""

    vectors: Vectors
    cues: Cues
    tf_idf: csr_matrix | None  # where the texts have no meanings
    weights: NDArray[np.float32]  # how often each occurs
    known: Groups  # its topic by its label, or -1
    n_documents: int  # that it stands for


def draw_sample(
    texts: Texts, space: Space, known: Groups, size: int, rng: np.random.Generator, n_threads: int
) -> Sample:
    parts = in_parts(texts.corpus).parts
    lengths = list(parts.map(_are_filled))
    filled = np.flatnonzero(np.concatenate(lengths))
    rows = rng.permutation(filled)
    if len(labelled := np.flatnonzero(known[rows] >= 0)):
        labelled = labelled[known[rows[labelled]].argsort(kind="stable")]
        firsts = labelled[ranks_within(known[rows[labelled]]) < LABELLED_EACH]
        rows = np.append(rows[firsts], np.delete(rows, firsts))
    rows, starts = np.sort(rows[:size]), np.cumsum([0, *map(len, lengths)])
    by_part = [rows[a:b] for a, b in pairwise(rows.searchsorted(starts))]
    embeddings = (None if texts.embeddings is None else texts.embeddings[own] for own in by_part)
    own_rows = map(np.subtract, by_part, starts)
    *arrays, words = zip(
        *parts.map(partial(_read, space, n_threads), own_rows, embeddings), strict=True
    )
    vectors, cues, n_cues = (np.concatenate(each) if each[1:] else each[0] for each in arrays)
    chosen, weights = _distinct(vectors, known[rows])
    ends = n_cues.cumsum()[chosen]
    own_cues = cues[places_in(ends - n_cues[chosen], ends)], np.append(0, n_cues[chosen].cumsum())
    tf_idf = None if space.dim else vstack(words, "csr")[chosen]
    return Sample(vectors[chosen], own_cues, tf_idf, weights, known[rows[chosen]], len(filled))


def _distinct(vectors: Vectors, known: Groups) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """One of each set of equal rows, other than zeros, and the size of the set."""
    probe = zero_rows(vectors.shape[1], 1)
    probe[:, :2] = np.random.default_rng(0).normal(size=(len(probe), 2))
    kernel.multiply(vectors, probe, products := zero_rows(len(vectors), 1), 1)
    marks = products.view(np.int64)[:, 0]
    rows = np.flatnonzero(marks)
    rows = rows[np.lexsort((marks[rows], known[rows]))]
    is_new = (np.diff(marks[rows], prepend=0) != 0) | (np.diff(known[rows], prepend=0) != 0)
    return rows[is_new], np.diff(np.flatnonzero(is_new), append=len(rows)).astype(np.float32)


def _are_filled(part: Corpus) -> NDArray[np.bool_]:
    return np.diff(part.offsets) > 0


def _read(
    space: Space, n_threads: int, part: Corpus, rows: NDArray[np.intp], embeddings: Vectors | None
) -> tuple[Vectors, NDArray[np.uint32], NDArray[np.int64], csr_matrix | None]:
    reader = Reader(space, wording := Wording(part), n_threads)
    vectors = reader.vectors(texts := wording.chosen(rows), embeddings)
    vectors[wording.lengths(texts) == 0] = 0
    cues, offsets = reader.cues(texts)
    return vectors, cues, np.diff(offsets), None if space.dim else reader.tf_idf(texts)
