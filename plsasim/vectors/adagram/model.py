"""AdaGram: several vectors for a word, one for each of its senses."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.caching import cached_property
from plsasim._base.checks import check_integer, check_number, check_strings
from plsasim._base.runtime.threads import resolve_threads
from plsasim._base.seeds import RandomState
from plsasim._base.storage.file_format import State, stored
from plsasim.semantics.neighbours import NeighbourIndex
from plsasim.text.analyzer import Analyzer
from plsasim.text.corpus import Corpus
from plsasim.vectors.adagram.senses import MAX_SENSES, MAX_WINDOW, Senses, SenseSettings, train
from plsasim.vectors.lookup import UnknownWordError, WordIndex
from plsasim.vectors.text_estimator import TextEstimator
from plsasim.vectors.vocabulary import build_vocabulary, spell


class Neighbour(NamedTuple):
    word: str
    sense: int
    cosine: float


class Sense(NamedTuple):
    sense: int
    prior: float
    neighbours: list[Neighbour]


class Occurrences(NamedTuple):
    """One entry for each occurrence of a word, in the order of the texts."""

    documents: NDArray[np.intp]
    positions: NDArray[np.intp]  # among the document's tokens, punctuation included
    probabilities: NDArray[np.float64]  # occurrences x the word's senses

    @property
    def senses(self) -> NDArray[np.intp]:
        return self.probabilities.argmax(axis=1)


class AdaGram(TextEstimator):
    """Learns how many senses each word has, a vector for each, and which one a context calls for.

    A word's senses are numbered from 0, commonest first.

    Parameters
    ----------
    max_senses : int
        The most senses of one word. A word also needs 25 occurrences for each.
    merge_above : float
        Senses of a word whose cosine is higher become one: lower gives fewer and broader senses.
    min_prior : float
        Senses with a smaller share of their word are dropped.
    alpha : float
        The concentration of the stick-breaking prior.
    dim, window, epochs, min_count, unit, learning_rate, sample, analyzer, random_state
        As for `WordVectors`.
    n_threads : int
        None means the cores that the process may use. Training repeats exactly only on one.

    Attributes
    ----------
    words_ : list of str, commonest first
    counts_, n_senses_ : arrays with an entry for each word
    """

    _CACHES = ("_word_index", "_neighbour_index")

    def __init__(
        self,
        max_senses: int = 5,
        *,
        merge_above: float = 0.7,
        min_prior: float = 1e-3,
        alpha: float = 0.1,
        dim: int = 100,
        window: int = 10,
        epochs: int = 3,
        min_count: int = 5,
        unit: str = "words",
        learning_rate: float = 0.05,
        sample: float = 1e-4,
        analyzer: Analyzer | None = None,
        n_threads: int | None = None,
        random_state: RandomState = 0,
    ) -> None:
        self.max_senses = max_senses
        self.merge_above = merge_above
        self.min_prior = min_prior
        self.alpha = alpha
        self.dim = dim
        self.window = window
        self.epochs = epochs
        self.min_count = min_count
        self.unit = unit
        self.learning_rate = learning_rate
        self.sample = sample
        self.analyzer = analyzer
        self.n_threads = n_threads
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> "AdaGram":
        """Train on a `Corpus`, raw texts or token lists, which are read once."""
        settings = self.check_parameters()
        corpus = self._read_training(X)
        vocabulary = build_vocabulary(corpus, self.min_count, self.unit)
        if len(vocabulary) < 2:
            raise ValueError(
                f"only {vocabulary.words[0]!r} occurs min_count={self.min_count} times, "
                "so it has no context: lower min_count or give more text"
            )
        self.senses_ = train(vocabulary, settings, self._random())
        self._adopt_reading(corpus)
        for name in self._CACHES:
            self.__dict__.pop(name, None)
        return self

    @property
    def words_(self) -> list[str]:
        return self._senses.words

    @property
    def counts_(self) -> NDArray[np.int64]:
        return self._senses.counts

    @property
    def n_senses_(self) -> NDArray[np.int64]:
        return np.diff(self._senses.first)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._find(word) >= 0

    def priors(self, word: str) -> NDArray[np.float64]:
        """The share of the word's occurrences that each of its senses has."""
        return self._senses.priors[self._rows(word)].copy()

    def vectors(self, word: str) -> NDArray[np.float32]:
        """The word's senses x dim, measured from the mean of all senses."""
        return self._senses.centred[self._rows(word)].copy()

    def senses(self, word: str, n: int = 10) -> list[Sense]:
        """Each sense with its prior and the `n` nearest senses of other words, one a word."""
        senses, rows, n = self._senses, self._rows(word), check_integer("n", n, 0)
        queries, own = senses.centred[rows], np.arange(rows.start, rows.stop)
        near = self._neighbour_index.search(
            queries,
            min(n * int(self.n_senses_.max()), len(senses.vectors) - len(own)),
            exclude=np.tile(own, (len(own), 1)),
            n_threads=resolve_threads(self.n_threads),
        )
        result = []
        for number, (found, cosines) in enumerate(zip(*near, strict=True)):
            words = senses.owners[found]
            best = np.sort(np.unique(words, return_index=True)[1])[:n]
            names = [senses.words[other] for other in words[best]]
            numbers = (found - senses.first[words])[best].tolist()
            neighbours = list(map(Neighbour, names, numbers, cosines[best].tolist()))
            result.append(Sense(number, float(senses.priors[own[number]]), neighbours))
        return result

    def most_similar(self, word: str, sense: int = 0, n: int = 10) -> list[Neighbour]:
        """The neighbours of one sense."""
        senses = self.senses(word, n)
        return senses[check_integer(f"the sense of {word!r}", sense, 0, len(senses) - 1)].neighbours

    def disambiguate(self, word: str, context: str | Iterable[str]) -> NDArray[np.float64]:
        """The probability of each of the word's senses in one text or one list of tokens."""
        document = context if isinstance(context, str) else list(check_strings("context", context))
        return self.disambiguate_all(word, [document])[0]

    def disambiguate_all(self, word: str, X: Any) -> NDArray[np.float64]:
        """Texts x the word's senses: the mean over the word's occurrences in each text.

        A text that lacks the word is taken to surround it, and one with no known word gets
        the priors.
        """
        number = self._number(word)
        words, bounds, _ = self._known_words(self._read(X))
        lacking = np.diff(np.searchsorted(np.flatnonzero(words == number), bounds)) == 0
        words = np.insert(words, ((bounds[:-1] + bounds[1:]) // 2)[lacking], number)
        bounds[1:] += lacking.cumsum()
        at, shares = self._weigh(number, words, bounds)
        totals = np.add.reduceat(shares, np.searchsorted(at, bounds[:-1]))
        return totals / totals.sum(axis=1, keepdims=True)

    def occurrences(self, word: str, X: Any) -> Occurrences:
        """Where the word is in some texts, and the probability of each sense there."""
        number, corpus = self._number(word), self._read(X)
        words, bounds, places = self._known_words(corpus)
        at, shares = self._weigh(number, words, bounds)
        documents = np.searchsorted(bounds, at, "right") - 1
        return Occurrences(documents, places[at] - corpus.offsets[documents], shares)

    def check_parameters(self) -> SenseSettings:
        """Raise for any parameter that `fit` would refuse, before time is spent on reading."""
        self._check_shared_parameters()
        return SenseSettings(
            check_integer("dim", self.dim, 1, 10_000),
            check_integer("window", self.window, 1, MAX_WINDOW),
            check_integer("epochs", self.epochs, 1, 10**6),
            check_number("learning_rate", self.learning_rate, 1e-9, 1e6),
            check_number("sample", self.sample, 0, 1),
            check_integer("max_senses", self.max_senses, 1, MAX_SENSES),
            check_number("alpha", self.alpha, 1e-6, 1e6),
            check_number("merge_above", self.merge_above, 0, 1),
            check_number("min_prior", self.min_prior, 0, 1),
            resolve_threads(self.n_threads),
        )

    @property
    def _senses(self) -> Senses:
        self._check_fitted("senses_")
        return self.senses_

    @cached_property
    def _word_index(self) -> WordIndex:
        return WordIndex(self.words_)

    @cached_property
    def _neighbour_index(self) -> NeighbourIndex:
        return NeighbourIndex(self._senses.centred)

    def _find(self, word: str) -> int:
        number = self._word_index.find(word)
        return number if number >= 0 else self._word_index.rows.find(self._as_trained(word))

    def _number(self, word: str) -> int:
        if not isinstance(word, str):
            raise TypeError(f"word must be one string, not {word!r:.80}")
        if (number := self._find(word)) < 0:
            near = " or ".join(map(repr, self._word_index.suggest(word)))
            hint = f"did you mean {near}?" if near else "it was too rare in training, or left out"
            raise UnknownWordError(f"{word!r} is not in the vocabulary: {hint}")
        return number

    def _rows(self, word: str) -> slice:
        number = self._number(word)
        return slice(*self._senses.first[number : number + 2].tolist())

    def _known_words(
        self, corpus: Corpus
    ) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.intp]]:
        """The words in the vocabulary, the documents' bounds among them, and their tokens."""
        words = self._word_index.rows.find_all(spell(corpus, self.unit_))[corpus.tokens]
        places = np.flatnonzero(words >= 0)
        return words[places], np.searchsorted(places, corpus.offsets).astype(np.int64), places

    def _weigh(
        self, number: int, words: NDArray[np.int32], bounds: NDArray[np.int64]
    ) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        at = np.flatnonzero(words == number)
        n_threads = resolve_threads(self.n_threads)
        return at, self._senses.posteriors(number, words, bounds, at, n_threads)

    def _fitted_state(self) -> State:
        return {"senses": self.senses_}

    def _restore_fitted(self, state: State) -> None:
        self.senses_ = stored(state, "senses", Senses)
