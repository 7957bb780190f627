"""AdaGram's senses: training them, and weighing them in a context."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.caching import cached_property
from plsasim._base.checks import check_integer
from plsasim._base.runtime.aligned import zero_rows
from plsasim._base.runtime.simd import load_kernel
from plsasim._base.runtime.threads import worth_threads
from plsasim._base.softmax import softmax
from plsasim._base.storage.file_format import (
    State,
    Storable,
    expect,
    stored_array,
    stored_strings,
    stored_weights,
)
from plsasim.semantics.neighbours import unit_rows
from plsasim.vectors.epochs import LARGEST_WEIGHT, cut, run_epochs
from plsasim.vectors.sampling import (
    Rows,
    Tree,
    huffman_tree,
    keep_table,
    mean_vector,
    random_rows,
)
from plsasim.vectors.vocabulary import Vocabulary

MAX_SENSES = 32  # the kernel's MOST_SENSES
MAX_WINDOW = 200
COUNT_PER_SENSE = 25  # occurrences; with fewer, a sense only learns its contexts by heart
# Neighbouring words are far from independent, so their evidence counts for less than its sum.
TRUST = 0.4
REACH = 6  # a context has this many windows of words on each side, before subsampling
PIECE_TOKENS = 512
FLOATS_AT_ONCE = 2**20


class SenseSettings(NamedTuple):
    dim: int
    window: int
    epochs: int
    learning_rate: float
    sample: float
    max_senses: int
    alpha: float
    merge_above: float
    min_prior: float
    n_threads: int


@dataclass(frozen=True, eq=False, repr=False)
class Senses(Storable):
    """Word w has the senses from `first[w]` to `first[w + 1]`, commonest first."""

    words: list[str]
    counts: NDArray[np.int64]
    kept: NDArray[np.float64]  # by word: the chance that subsampling keeps it
    first: NDArray[np.int64]
    priors: NDArray[np.float64]
    vectors: Rows
    nodes: Rows
    dim: int
    window: int

    @cached_property
    def tree(self) -> Tree:
        return context_tree(self.counts, self.kept)

    @cached_property
    def owners(self) -> NDArray[np.intp]:
        return np.repeat(np.arange(len(self.words)), np.diff(self.first))

    @cached_property
    def centred(self) -> NDArray[np.float32]:
        """The vectors less their mean, which all of them share and which blurs their cosines."""
        weights = (self.counts * self.kept)[self.owners] * self.priors
        return self.vectors[:, : self.dim] - mean_vector(self.vectors, weights)[: self.dim]

    def posteriors(
        self,
        word: int,
        words: NDArray[np.int32],
        bounds: NDArray[np.int64],
        at: NDArray[np.intp],
        n_threads: int,
    ) -> NDArray[np.float64]:
        """Positions x the word's senses. Text i is `words[bounds[i]:bounds[i + 1]]`."""
        priors, reach = self.priors[self.first[word] : self.first[word + 1]], REACH * self.window
        n_threads = worth_threads(n_threads, len(at), 200)
        kernel = load_kernel("adagram")
        model = kernel.Senses(self.first, self.vectors, self.nodes, self.tree, reach, n_threads)
        logs = np.zeros((len(at), len(priors)))
        step = max(16 * FLOATS_AT_ONCE // (reach * max(self.dim, 100)), 1)
        for start in range(0, len(at), step):
            part = slice(start, start + step)
            model.weigh(words[at[part]], *self._contexts(words, bounds, at[part]), logs[part])
        return softmax(TRUST * logs + np.log(priors))

    def _contexts(
        self, words: NDArray[np.int32], bounds: NDArray[np.int64], at: NDArray[np.intp]
    ) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """The words around each position, weighted by distance and by the chance of being kept."""
        texts = np.searchsorted(bounds, at, "right")[:, None, None]
        places = at[:, None, None] + np.outer([-1, 1], np.arange(1, REACH * self.window + 1))
        contexts = words.take(places, mode="clip")
        kept = self.kept[contexts] * ((bounds[texts - 1] <= places) & (places < bounds[texts]))
        between = kept.cumsum(axis=2) - kept
        weights = kept / (1 + 3 * between / self.window)
        return contexts.reshape(len(at), -1), weights.reshape(len(at), -1).astype(np.float32)

    @classmethod
    def _restore(cls, state: State) -> "Senses":
        n_words = len(words := stored_strings(state, "words"))
        expect(len(set(words)) == n_words > 1, "words")
        counts = stored_array(state, "counts", np.int64, (n_words,), 2**62 // n_words)
        kept = stored_array(state, "kept", np.float64, (n_words,), 1 + 1e-9)
        expect(counts.all() and kept.min() >= 2**-31, "counts")
        first = stored_array(state, "first", np.int64, (n_words + 1,), 2**31)
        sizes = np.diff(first)
        expect(first[0] == 0 and 0 < sizes.min() <= sizes.max() <= MAX_SENSES, "numbers of senses")
        priors = stored_array(state, "priors", np.float64, (first[-1],), 1 + 1e-9)
        expect(priors.all() and np.allclose(np.add.reduceat(priors, first[:-1]), 1), "priors")
        stride = zero_rows(0, check_integer("dim", state["dim"], 1, 10_000)).shape[1]
        for name, n_rows in (("vectors", first[-1]), ("nodes", n_words - 1)):
            stored_weights(state, name, (n_rows, stride), LARGEST_WEIGHT)
        check_integer("window", state["window"], 1, MAX_WINDOW)
        return cls(**state)


def context_tree(counts: NDArray[np.int64], kept: NDArray[np.float64]) -> Tree:
    """The Huffman tree of the words as subsampling leaves them."""
    return huffman_tree(np.minimum.accumulate(np.ceil(counts * kept).astype(np.int64)))


def train(vocabulary: Vocabulary, settings: SenseSettings, random: np.random.Generator) -> Senses:
    corpus, counts, dim = vocabulary.corpus, vocabulary.counts, settings.dim
    keep = keep_table(vocabulary, settings.sample)
    kept = np.zeros(len(counts) + 1)
    kept[vocabulary.word_of] = keep / 2**31
    kept = kept[:-1]
    # Every sense starts with an equal share. Senses that start empty seldom come to life.
    sizes = np.clip(counts // COUNT_PER_SENSE, 1, settings.max_senses)
    first, sense_counts = np.append(np.int64(0), sizes.cumsum()), np.repeat(counts / sizes, sizes)
    vectors = random_rows(len(sense_counts), dim, 0.5 / dim, random)
    nodes = random_rows(len(counts) - 1, dim, 0.5 / dim, random)
    n_threads = worth_threads(settings.n_threads, len(corpus.tokens), 10_000)
    tree = context_tree(counts, kept)
    model = load_kernel("adagram").Senses(first, vectors, nodes, tree, settings.window, n_threads)
    for pieces in run_epochs(
        cut(corpus.offsets, max(PIECE_TOKENS, 8 * settings.window)),
        [vectors, nodes],
        epochs=settings.epochs,
        learning_rate=settings.learning_rate,
        random=random,
        n_threads=n_threads,
        tokens=corpus.tokens,
    ):
        model.train(
            *pieces,
            tokens=corpus.tokens,
            offsets=corpus.offsets,
            word_of=vocabulary.word_of,
            keep=keep,
            counts=sense_counts,
            alpha=settings.alpha,
            trust=TRUST,
        )
    mean = mean_vector(vectors, sense_counts * np.repeat(kept, sizes))
    first, priors, vectors = distinct_senses(first, sense_counts, vectors, mean, settings)
    words, window = vocabulary.words, settings.window
    return Senses(words, counts, kept, first, priors, vectors, nodes, dim, window)


def expected_priors(counts: NDArray[np.float64], alpha: float) -> NDArray[np.float64]:
    """Words x senses: the means of the stick-breaking weights, given the senses' counts."""
    later = counts[:, ::-1].cumsum(axis=1)[:, ::-1] - counts
    breaks = (1 + counts) / (1 + counts + alpha + later)
    breaks[:, -1] = 1
    breaks[:, 1:] *= (1 - breaks[:, :-1]).cumprod(axis=1)
    return breaks


def distinct_senses(
    first: NDArray[np.int64],
    counts: NDArray[np.float64],
    vectors: Rows,
    mean: NDArray[np.float32],
    settings: SenseSettings,
) -> tuple[NDArray[np.int64], NDArray[np.float64], Rows]:
    """Merge each word's near copies, in place, drop its rare senses, and sort the rest."""
    sizes, priors = np.diff(first), np.ones(len(counts))
    for size in np.unique(sizes[sizes > 1]).tolist():
        senses = first[:-1][sizes == size, None] + np.arange(size)
        for rows in np.array_split(senses, 1 + senses.size * settings.dim // FLOATS_AT_ONCE):
            shares, merged = expected_priors(counts[rows], settings.alpha), vectors[rows] - mean
            _merge(shares, merged, settings.merge_above)
            shares *= shares >= shares.max(axis=1, keepdims=True).clip(max=settings.min_prior)
            priors[rows], vectors[rows] = shares / shares.sum(axis=1, keepdims=True), merged + mean
    owners = np.repeat(np.arange(len(sizes)), sizes)
    order = np.lexsort((-priors, owners))
    order = order[priors[order] > 0]
    chosen = zero_rows(len(order), settings.dim)
    vectors.take(order, axis=0, out=chosen, mode="clip")
    first = np.searchsorted(owners[order], np.arange(len(first))).astype(np.int64)
    return first, priors[order], chosen


def _merge(shares: NDArray[np.float64], vectors: Rows, above: float) -> None:
    """In each word, replace the two nearest senses by their mean while their cosine is `above`."""
    size = shares.shape[1]
    for _ in range(size - 1):
        units = unit_rows(vectors) * (shares > 0)[..., None]
        cosines = np.triu(np.einsum("wad,wbd->wab", units, units), 1).reshape(len(units), size**2)
        words = np.flatnonzero(cosines.max(axis=1).clip(max=1) > above)
        a, b = ((words, sense) for sense in np.divmod(cosines[words].argmax(axis=1), size))
        vectors[a] += (shares[b] / (shares[a] + shares[b]))[:, None] * (vectors[b] - vectors[a])
        shares[a] += shares[b]
        shares[b] = 0
