"""Where a collection's texts lie: what each means, beside a sketch of the words that it uses.

The sketch is a random projection of TF-IDF over lemmas and their letters. It tells apart what
the table takes for the same, such as two product names, and is all there is in other languages.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.caching import cached_property
from plsasim._base.checks import check_flag, check_integer, check_number
from plsasim._base.idf import idf
from plsasim._base.runtime.threads import worth_threads
from plsasim._base.storage.file_format import State, Storable, expect, stored_array
from plsasim._kernels.counting import tally
from plsasim._kernels.features import cues_of, hash_features, values_of
from plsasim.semantics import table
from plsasim.semantics.encoders import MOST_DIM
from plsasim.semantics.wording import Wording
from plsasim.text.corpus import Corpus
from plsasim.text.large.ragged import Ragged
from plsasim.text.parts import in_parts

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

SKETCH, LONE_SKETCH = 128, 512  # numbers: beside a meaning, and with none
GRAM_SHARE = 0.9
JUDGED_WORDS = 300
MOST_FEATURES = 2**17

Vectors = NDArray[np.float32]
Cues = tuple[NDArray[np.uint32], NDArray[np.int64]]  # ragged


@dataclass(frozen=True, eq=False, repr=False)
class Space(Storable):
    dim: int  # of the meaning, which is 0 where there is none
    is_given: bool  # whether the meaning is a user's vectors
    features: NDArray[np.uint32]  # sorted hashes of words and n-grams
    counts: NDArray[np.float32]
    n_texts: int
    scale: float = 1.0  # of the meaning, against the sketch

    @classmethod
    def empty(cls, corpus: Corpus, embeddings: Vectors | None) -> "Space":
        dim = table.DIM * _is_in_table(corpus) if embeddings is None else embeddings.shape[1]
        return cls(dim, embeddings is not None, np.zeros(0, np.uint32), np.zeros(0, np.float32), 0)

    @property
    def width(self) -> int:
        return self.dim + SKETCH if self.dim else LONE_SKETCH

    def with_words_of(self, corpus: Corpus) -> "Space":
        found = [(self.features, self.counts), *in_parts(corpus).parts.map(_count_features)]
        features, counts = summed(*map(np.concatenate, zip(*found, strict=True)))
        best = np.sort(np.argsort(-counts, kind="stable")[:MOST_FEATURES])
        best = best[counts[best] > 1]
        return replace(
            self,
            features=features[best],
            counts=counts[best].astype(np.float32),
            n_texts=self.n_texts + len(corpus),
        )

    @cached_property
    def rarities(self) -> NDArray[np.float32]:
        return rarities_of(self.counts, self.n_texts)

    @classmethod
    def _restore(cls, state: State) -> "Space":
        features = stored_array(state, "features", np.uint32)
        is_given = check_flag("is_given", state["is_given"])
        dim = check_integer("dim", state["dim"], is_given, MOST_DIM)
        expect((features[1:] > features[:-1]).all(), "order of features")
        return cls(
            dim if is_given else table.DIM * bool(dim),
            is_given,
            features,
            stored_array(state, "counts", np.float32, features.shape, below=np.inf),
            check_integer("n_texts", state["n_texts"], 0),
            check_number("scale", state["scale"], 1e-6, 1e6),
        )


class Reader:
    """Gives vectors to the texts of one corpus. What depends on its words is worked out once."""

    def __init__(self, space: Space, wording: Wording, n_threads: int) -> None:
        self.space, self.n_threads = space, n_threads
        features, shares, offsets = hash_features(wording.terms, GRAM_SHARE)
        self._words = features, shares, offsets
        rarities = values_of(space.features, space.rarities, features)
        self._features = features, shares * rarities, offsets
        has_table = space.dim and not space.is_given
        self._pieces = table.shipped_table().split(wording.forms) if has_table else None

    def vectors(self, texts: Ragged, embeddings: Vectors | None) -> Vectors:
        space = self.space
        vectors = np.zeros((len(texts[1]) - 1, space.width), np.float32)
        meaning, sketch = vectors[:, : space.dim], vectors[:, space.dim :]
        if self._pieces is not None:
            table.shipped_table().vectors(texts, self._pieces, self.n_threads, meaning)
        elif embeddings is not None:
            meaning[:] = embeddings
        meaning *= space.scale
        n_threads = worth_threads(self.n_threads, len(texts[0]), table.THREAD_TOKENS)
        table.kernel.add_sketches(*texts, *self._features, sketch, n_threads)
        return vectors

    def tf_idf(self, texts: Ragged) -> "csr_matrix":
        """Texts x the space's features, at length 1, with the root of each count."""
        from scipy.sparse import csr_matrix

        (tokens, offsets), (features, shares, ends) = texts, self._words
        known, n_forms = self.space.features, len(ends) - 1
        places = known[:-1].searchsorted(features)
        cells = shares * (self._features[1] > 0), places, ends
        uses = np.ones(len(tokens), np.float32), tokens, offsets
        matrix = csr_matrix(uses, (len(offsets) - 1, n_forms))
        matrix = (matrix @ csr_matrix(cells, (n_forms, max(len(known), 1)))).sqrt()
        matrix.data *= self.space.rarities[matrix.indices]
        lengths = np.sqrt(np.ravel(matrix.power(2).sum(axis=1)))
        matrix.data /= lengths.repeat(np.diff(matrix.indptr))
        return matrix

    def cues(self, texts: Ragged) -> Cues:
        """Hashes of each text's words, and of its pairs of neighbouring words."""
        return cues_of(texts[0], texts[1], *self._words)


def rarities_of(counts: NDArray[np.floating], n_texts: float) -> NDArray[np.float32]:
    """0 for what no two texts can share."""
    return (idf(counts, n_texts).clip(min=0.1) * (counts > 1)).astype(np.float32)


def _is_in_table(corpus: Corpus) -> bool:
    """Whether most texts are in its languages. Nobody has asked that of a caller's own tokens."""
    if not (corpus.analyzer.is_verbatim and corpus.language == "und"):
        return 2 * sum(corpus.languages.get(code, 0) for code in table.LANGUAGES) >= len(corpus)
    commonest = np.argsort(-corpus.analysis_counts, kind="stable")[:JUDGED_WORDS].tolist()
    text = " ".join(corpus.lexicon.forms[i] for i in commonest)
    return Corpus.from_texts([text]).language in table.LANGUAGES


def _count_features(part: Corpus) -> tuple[NDArray[np.uint32], NDArray[np.float64]]:
    wording = Wording(part)
    features, _, offsets = hash_features(wording.terms, GRAM_SHARE)
    uses = sum(tally(tokens, len(wording.terms)) for _, (tokens, _) in wording.runs())
    counts = np.repeat(uses, np.diff(offsets))
    return summed(features[counts > 0], counts[counts > 0])


def summed(
    features: NDArray[Any], counts: NDArray[np.number]
) -> tuple[NDArray[Any], NDArray[np.float64]]:
    distinct, places = np.unique(features, return_inverse=True)
    return distinct, np.bincount(places, counts.astype(float), len(distinct)).astype(float)
