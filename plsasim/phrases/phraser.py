"""The transformer that learns phrases and merges them in new text."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_integer, check_number, check_strings
from plsasim._base.estimator import Estimator, clone
from plsasim._base.runtime.threads import resolve_threads
from plsasim._base.storage.file_format import State, stored
from plsasim.phrases.c_value import mine_c_value
from plsasim.phrases.groups import group_members, select_documents
from plsasim.phrases.measures import MEASURES, Measure, check_measure
from plsasim.phrases.mining import MiningSettings, mine_bigrams, take_list
from plsasim.phrases.patterns import check_patterns
from plsasim.phrases.phrase import Phrase
from plsasim.phrases.significance import MAX_WINDOW, NEGATIONS, mine_significance
from plsasim.phrases.spans import MAX_PHRASE_WORDS
from plsasim.phrases.topmine import mine_topmine
from plsasim.text.analyzer import Analyzer, choose_analyzer
from plsasim.text.corpus import Corpus, Merger, apply_mergers, as_corpus, stored_mergers
from plsasim.text.languages.interface import fold

MINERS = {
    "topmine": mine_topmine,
    "c_value": mine_c_value,
    "nc_value": mine_c_value,
    "significance": mine_significance,
}


class Phraser(Estimator):
    """Learns phrases, and turns documents into a `Corpus` in which each is one term.

    Parameters
    ----------
    method : "topmine", "c_value", "nc_value", "significance", or a measure
        A measure, one of `plsasim.MEASURES` or a function of `PairCounts`, finds bigrams.
    phrases : list of str
        Your own phrases, as people write them, in place of `method`.
    threshold : float
        The lowest score. By default 5 for "topmine", 0.5 for "significance", and else none.
    top : int
        The most phrases to take. By default 1000 if no threshold applies, and else all.
    min_count : int
        Rarer sequences of words are not candidates.
    max_words : int
    patterns : list of str
        Which neighbours may be in one phrase, such as ["ADJ NOUN", "NOUN of NOUN"].
    idf : bool
        Multiply each score by the mean IDF of its words, after `threshold` and before `top`.
    window, negations, min_letters
        For "significance": how many tokens apart a pair may be, the words that join the next
        one whatever the score, and the length of the shortest word that may be in a pair.
    analyzer : Analyzer
        For raw text. A `Corpus` brings its own.
    n_threads : int
        None means the cores that the process may use. It never changes the result.

    Attributes
    ----------
    phrases_ : list of Phrase, best first
    analyzer_ : what new text is analysed with
    mergers_ : the steps that `transform` applies, those of the training corpus included
    """

    def __init__(
        self,
        method: Measure = "topmine",
        *,
        phrases: Collection[str] | None = None,
        threshold: float | None = None,
        top: int | None = None,
        min_count: int = 5,
        max_words: int = 6,
        patterns: Sequence[str] | None = None,
        idf: bool = False,
        window: int = 1,
        negations: Collection[str] = NEGATIONS,
        min_letters: int = 4,
        analyzer: Analyzer | None = None,
        n_threads: int | None = None,
    ) -> None:
        self.method = method
        self.phrases = phrases
        self.threshold = threshold
        self.top = top
        self.min_count = min_count
        self.max_words = max_words
        self.patterns = patterns
        self.idf = idf
        self.window = window
        self.negations = negations
        self.min_letters = min_letters
        self.analyzer = analyzer
        self.n_threads = n_threads

    def fit(self, X: Any, y: Any = None) -> "Phraser":
        """Learn from a `Corpus`, raw texts or token lists."""
        settings = self.check_parameters()
        corpus = as_corpus(X, self.analyzer, settings.n_threads)
        if settings.phrases is not None:
            mergers, self.phrases_ = take_list(corpus, settings)
        else:
            miner = MINERS.get(str(settings.method), mine_bigrams)
            mergers, self.phrases_ = miner(corpus, settings)
        self.analyzer_, self.mergers_ = corpus.analyzer, (*corpus.mergers, *mergers)
        return self

    def transform(self, X: Any) -> Corpus:
        """The documents with each phrase as one term: its lemmas joined by a space."""
        self._check_fitted("mergers_")
        n_threads = resolve_threads(self.n_threads)
        return apply_mergers(as_corpus(X, self.analyzer_, n_threads), self.mergers_, n_threads)

    def fit_transform(self, X: Any, y: Any = None) -> Corpus:
        """`fit` and then `transform`, reading and analysing X once."""
        corpus = as_corpus(X, self.analyzer, self.check_parameters().n_threads)
        return self.fit(corpus).transform(corpus)

    def mine_groups(self, X: Any, groups: Any) -> dict[Any, "PhraseGroup"]:
        """Fit a copy of this phraser on each group of documents.

        `groups` has a label or a list of labels for each document, or is a boolean
        documents x groups matrix, such as `topic_model.transform(X) >= 0.1`.
        """
        corpus = as_corpus(X, self.analyzer, self.check_parameters().n_threads)
        mined = {}
        for label, rows in group_members(groups, len(corpus)).items():
            part, phraser = select_documents(corpus, rows), clone(self)
            merged = phraser.fit_transform(part)
            counts = merged.term_counts
            made = np.unique(merged.lexicon.term_ids[len(part.lexicon) :])
            share = counts[made].sum() / max(counts.sum(), 1)
            distinct = (counts[made] > 0).sum() / max((counts > 0).sum(), 1)
            mined[label] = PhraseGroup(rows, phraser, float(share), float(distinct))
        return mined

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The term of each of `phrases_`."""
        self._check_fitted("phrases_")
        return np.array([" ".join(phrase.lemmas) for phrase in self.phrases_], object)

    def set_output(self, *, transform: str | None = None) -> "Phraser":
        """Does nothing: a Corpus is not a table, but later steps of a Pipeline may give one."""
        return self

    def check_parameters(self) -> MiningSettings:
        """Raise for any parameter that `fit` would refuse, before time is spent on reading."""
        choose_analyzer(self.analyzer, {})
        method = _check_method(self.method)
        window = check_integer("window", self.window, 1, MAX_WINDOW)
        if window > 1 and method != "significance":
            raise ValueError(f"window={window} needs method='significance'")
        return MiningSettings(
            method,
            None if self.phrases is None else _check_list("phrases", self.phrases),
            None if self.threshold is None else check_number("threshold", self.threshold),
            None if self.top is None else check_integer("top", self.top, 0),
            check_integer("min_count", self.min_count, 1),
            check_integer("max_words", self.max_words, 2, MAX_PHRASE_WORDS),
            check_patterns(self.patterns),
            bool(self.idf),
            window,
            tuple(fold(list(_check_list("negations", self.negations or ())))),
            check_integer("min_letters", self.min_letters, 0),
            resolve_threads(self.n_threads),
        )

    def _state(self) -> State:
        state: State = {"parameters": self._stored_parameters()}
        if "mergers_" in vars(self):
            phrases = [phrase.as_tuple() for phrase in self.phrases_]
            state |= {"phrases": phrases, "analyzer": self.analyzer_, "mergers": self.mergers_}
        return state

    @classmethod
    def _restore(cls, state: State) -> "Phraser":
        phraser = cls._from_parameters(state["parameters"])
        if "mergers" in state:
            phraser.phrases_ = list(map(Phrase.from_tuple, state["phrases"]))
            phraser.analyzer_ = stored(state, "analyzer", Analyzer)
            phraser.mergers_ = stored_mergers(state)
        return phraser


@dataclass(frozen=True, eq=False)
class PhraseGroup:
    documents: NDArray[np.intp] = field(repr=False)
    phraser: Phraser  # fitted on them
    share: float  # of the group's terms after merging, counting every occurrence
    vocabulary_share: float  # of its distinct terms

    @property
    def phrases(self) -> list[Phrase]:
        return self.phraser.phrases_


def mergers_from(phraser: Any, corpus: Corpus, n_threads: int) -> tuple[Merger, ...]:
    """The steps that `corpus` still needs for a fitted or unfitted Phraser, or a phrase list."""
    if not isinstance(phraser, Phraser):
        phraser = Phraser(phrases=_check_list("phraser, if it is not a Phraser,", phraser))
    if "mergers_" not in vars(phraser):
        phraser = clone(phraser).set_params(n_threads=n_threads).fit(corpus)
    done = len(corpus.mergers)
    apply_mergers(corpus, phraser.mergers_[:done], n_threads)  # only checks that they agree
    return phraser.mergers_[done:]


def _check_method(method: Measure) -> Measure:
    name = str(method).lower().replace("-", "_")
    try:
        return name if name in MINERS else check_measure(method)
    except ValueError:
        raise ValueError(
            f"unknown method {method!r}; the methods are {', '.join(MINERS)} and the measures "
            f"{', '.join(MEASURES)}. Give a list of your own as phrases="
        ) from None


def _check_list(name: str, values: Any) -> tuple[str, ...]:
    """`check_strings` for a parameter, which is read again at each fit and when it is saved."""
    if not isinstance(values, Collection):
        raise TypeError(f"{name} must be a list of strings, not {values!r}")
    strings = check_strings(name, values)
    return tuple(sorted(strings)) if isinstance(values, set | frozenset) else strings
