"""What the vector models share: reading new text as the training text was read."""

from typing import Any

import numpy as np

from plsasim._base.checks import check_choice, check_integer
from plsasim._base.estimator import Estimator
from plsasim._base.runtime.threads import resolve_threads
from plsasim._base.seeds import RandomState, check_random_state, new_generator
from plsasim._base.storage.file_format import State, stored
from plsasim.text.analyzer import Analyzer, choose_analyzer
from plsasim.text.corpus import Corpus, Merger, apply_mergers, stored_mergers
from plsasim.vectors.texts import read_documents
from plsasim.vectors.vocabulary import UNITS, spell


class TextEstimator(Estimator):
    analyzer: Analyzer | None
    unit: str
    min_count: int
    n_threads: int | None
    random_state: RandomState
    analyzer_: Analyzer | None
    mergers_: tuple[Merger, ...]
    _IMPORTS_VECTORS = False  # those of other programs come without an analyzer

    def _check_shared_parameters(self) -> None:
        choose_analyzer(self.analyzer, {})
        check_choice("unit", self.unit, UNITS)
        check_integer("min_count", self.min_count, 1)
        resolve_threads(self.n_threads)
        check_random_state(self.random_state)

    def _random(self) -> np.random.Generator:
        return new_generator(self.random_state)

    def _read_training(self, X: Any) -> Corpus:
        n_threads = resolve_threads(self.n_threads)
        return read_documents(X, self.analyzer, self.unit != "words", n_threads)

    def _adopt_reading(self, corpus: Corpus) -> None:
        self.analyzer_, self.mergers_, self.unit_ = corpus.analyzer, corpus.mergers, self.unit

    def _read(self, X: Any) -> Corpus:
        self._check_fitted("analyzer_")
        n_threads = resolve_threads(self.n_threads)
        needs_tags = self.unit_ != "words" or bool(self.mergers_)
        corpus = read_documents(X, self.analyzer_, needs_tags, n_threads)
        return apply_mergers(corpus, self.mergers_, n_threads) if self.analyzer_ else corpus

    def _as_trained(self, word: str) -> str:
        """What training would have made of the word: its lemma, say."""
        if self.unit_ == "words" or self.analyzer_ is None or self.analyzer_.given:
            return word
        corpus = self._read([word.replace("_", " ")])
        return (len(corpus.tokens) == 1 and spell(corpus, self.unit_)[corpus.tokens[0]]) or word

    def _state(self) -> State:
        state: State = {"parameters": self._stored_parameters()}
        if "analyzer_" in vars(self):
            state |= {"analyzer": self.analyzer_, "mergers": self.mergers_, "unit": self.unit_}
            state |= self._fitted_state()
        return state

    @classmethod
    def _restore(cls, state: State) -> Any:
        model = cls._from_parameters(state["parameters"])
        if "analyzer" in state:
            check_choice("unit", state["unit"], UNITS)
            is_imported = cls._IMPORTS_VECTORS and state["analyzer"] is None
            model.analyzer_ = None if is_imported else stored(state, "analyzer", Analyzer)
            model.mergers_, model.unit_ = stored_mergers(state), state["unit"]
            model._restore_fitted(state)
        return model

    def _fitted_state(self) -> State:
        raise NotImplementedError

    def _restore_fitted(self, state: State) -> None:
        raise NotImplementedError
