"""Reading texts so that any two of them can be aligned and compared in microseconds."""

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.caching import cached_property
from plsasim._base.idf import idf
from plsasim._base.runtime.threads import worth_threads
from plsasim._base.storage.file_format import State, Storable, expect, stored_array, stored_weights
from plsasim._kernels import pair_features as kernel
from plsasim.matching.paraphrases.batch import Batch, cosines
from plsasim.matching.paraphrases.methods import Rows
from plsasim.matching.words import Tokens, look_up, tables

if TYPE_CHECKING:
    from plsasim.vectors.model import WordVectors

# Rarer lemmas all pass for unseen ones, or a training pair would vouch for its own words.
MIN_TEXTS = 3
MAX_LEMMAS = 65_000  # ids have 16 bits
MAX_DIM, MAX_TOKENS = kernel.MAX_DIM, kernel.MAX_TOKENS
OWN_DIM = 48
LEAST_TOKENS = 100_000  # that vectors are worth training on


class Read(NamedTuple):
    texts: kernel.Texts
    dim: int  # of its word vectors
    embeddings: NDArray[np.float32] | None
    meanings: NDArray[np.float32] | None
    tokens: Tokens
    weights: NDArray[np.float32]  # of the tokens' forms
    has_long: bool  # whether a text has more tokens than are aligned


class Comparison(NamedTuple):
    """Text k of pair i has the tokens from `starts[2 * i + k]` to the next start."""

    features: NDArray[np.float32]
    traits: NDArray[np.uint16]
    starts: NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class PairVocabulary(Storable):
    """The lemmas of the training texts. Row 0 of `rarities` and `vectors` is for all others."""

    lemmas: NDArray[np.uint32]  # sorted codes
    rarities: NDArray[np.float32]  # inverse document frequencies, up to 1
    vectors: NDArray[np.float32]

    @classmethod
    def empty(cls) -> "PairVocabulary":
        return cls(np.zeros(0, np.uint32), np.ones(1, np.float32), np.zeros((1, 0), np.float32))

    @classmethod
    def learn(cls, tokens: Tokens, seed: int | None = None) -> "PairVocabulary":
        """With a seed, train vectors too. The texts are distinct, so repeats count once."""
        n_texts, codes = len(tokens.offsets) - 1, tokens.words["lemma"][tokens.numbers]
        texts = np.arange(n_texts, dtype=np.uint64).repeat(np.diff(tokens.offsets))
        uses = np.sort(texts << np.uint64(32) | codes)
        uses = uses[np.diff(uses, prepend=~uses[:1]) != 0]
        lemmas, counts = np.unique(uses.astype(np.uint32), return_counts=True)
        kept = np.sort(np.argsort(-counts, kind="stable")[:MAX_LEMMAS])
        kept = kept[counts[kept] >= MIN_TEXTS]
        total = n_texts + 1000  # a few texts say little about what is common
        rarities = idf(np.append(MIN_TEXTS, counts[kept]), total) / idf(MIN_TEXTS, total)
        vectors = np.zeros((len(rarities), 0), np.float32)
        if seed is not None and counts[kept].sum() >= LEAST_TOKENS:
            vectors = _train_vectors(lemmas[kept], codes, tokens.offsets, seed)
        return cls(lemmas[kept], rarities.astype(np.float32), vectors)

    def read(self, batch: Batch) -> Read:
        """Pretrained vectors, if the batch has them, take the place of the vocabulary's own."""
        tokens = batch.tokens
        ids = look_up(self.lemmas, self._ids, tokens.words["lemma"])
        weights = np.sqrt(self.rarities[ids] * tokens.words["prior"])
        pretrained = batch.extras.vectors
        vectors = self.vectors[ids] if pretrained is None else _vectors_of(tokens.forms, pretrained)
        words = tokens.words.view(np.uint8)
        texts = kernel.Texts(tokens.numbers, tokens.offsets, words, weights, ids, vectors)
        has_long = len(tokens.numbers) > MAX_TOKENS and np.diff(tokens.offsets).max() > MAX_TOKENS
        dim = vectors.shape[1]
        return Read(texts, dim, batch.embeddings, batch.meanings, tokens, weights, has_long)

    @cached_property
    def _ids(self) -> NDArray[np.uint16]:
        return np.arange(1, len(self.lemmas) + 1, dtype=np.uint16)

    def _state(self) -> State:
        lemmas = self.lemmas.view(np.int32)
        return {"lemmas": lemmas, "rarities": self.rarities, "vectors": self.vectors}

    @classmethod
    def _restore(cls, state: State) -> "PairVocabulary":
        lemmas = stored_array(state, "lemmas", np.int32).view(np.uint32)
        rarities = stored_array(state, "rarities", np.float32, (len(lemmas) + 1,), below=1.001)
        vectors = stored_weights(state, "vectors", (len(rarities), None), 1.001)
        expect(len(lemmas) <= MAX_LEMMAS and vectors.shape[1] in (0, OWN_DIM), "size of vectors")
        return cls(lemmas, rarities, vectors)


def compare(
    left: Read, left_rows: Rows, right: Read, right_rows: Rows, n_threads: int = 1
) -> Comparison:
    """csrc/matching/pair_features.pyx names the features.

    An encoder adds its cosine and distance, or else the table adds its cosine.
    """
    if not left.dim == right.dim <= MAX_DIM:
        raise ValueError("the word vectors have been trained again since: make a new index")
    features, traits, starts = kernel.compare(
        left.texts, left_rows, right.texts, right_rows, tables()["bonds"],
        worth_threads(n_threads, len(left_rows), 500),
    )  # fmt: skip
    if left.embeddings is not None and right.embeddings is not None:
        cosine = cosines(left.embeddings, left_rows, right.embeddings, right_rows)
        features = np.column_stack([features, cosine, 1 - cosine])
    elif left.meanings is not None and right.meanings is not None:
        cosine = cosines(left.meanings, left_rows, right.meanings, right_rows)
        features = np.column_stack([features, cosine])
    return Comparison(features, traits, starts)


def lost_in_tails(
    left: Read, left_rows: Rows, right: Read, right_rows: Rows
) -> NDArray[np.float64]:
    """The share of each pair's weight that lies beyond the alignment and in one text only."""
    lost = np.zeros(len(left_rows))
    if not (left.has_long or right.has_long):
        return lost
    sides = (left, left_rows), (right, right_rows)
    lengths = [read.tokens.offsets[rows + 1] - read.tokens.offsets[rows] for read, rows in sides]
    for pair in np.flatnonzero(np.maximum(*lengths) > MAX_TOKENS):
        a, b = (_weighted_lemmas(read, rows[pair]) for read, rows in sides)
        alone = sum(
            weights[MAX_TOKENS:][~np.isin(lemmas[MAX_TOKENS:], others)].sum()
            for (lemmas, weights), (others, _) in ((a, b), (b, a))
        )
        lost[pair] = alone / (a[1].sum() + b[1].sum() + 1e-6)
    return lost


def _weighted_lemmas(read: Read, row: int) -> tuple[NDArray[np.uint32], NDArray[np.float64]]:
    forms = read.tokens.numbers[read.tokens.offsets[row] : read.tokens.offsets[row + 1]]
    return read.tokens.words["lemma"][forms], read.weights[forms].astype(np.float64)


def _train_vectors(
    lemmas: NDArray[np.uint32], codes: NDArray[np.uint32], offsets: Rows, seed: int
) -> NDArray[np.float32]:
    from plsasim.semantics.neighbours import unit_rows
    from plsasim.vectors.model import WordVectors

    names = np.array(list(map(str, range(len(lemmas) + 1))), object)
    words = names[look_up(lemmas, np.arange(1, len(names)), codes)].tolist()
    # One thread, because several race.
    model = WordVectors(dim=OWN_DIM, window=8, epochs=10, min_count=1, n_threads=1)
    model.set_params(random_state=seed).fit(words[a:b] for a, b in pairwise(offsets.tolist()))
    vectors = model[names[1:]]
    return np.pad(unit_rows(vectors - vectors.mean(axis=0)), [(1, 0), (0, 0)])


def _vectors_of(forms: list[str], model: "WordVectors") -> NDArray[np.float32]:
    """Unit rows, padded as the kernel wants them; zeros for a word with no vector."""
    from plsasim.semantics.neighbours import unit_rows

    dim = model.vectors_.shape[1]
    vectors = np.zeros((len(forms), dim + -dim % 8), np.float32)
    if known := [i for i, form in enumerate(forms) if model.subwords_ or form in model]:
        vectors[known, :dim] = unit_rows(model[[forms[i] for i in known]])
    return vectors
