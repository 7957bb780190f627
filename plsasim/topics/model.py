"""The topic model estimator."""

import secrets
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.base import TransformerMixin

from plsasim._base.checks import check_choice, check_integer, check_number, check_strings
from plsasim._base.estimator import Estimator
from plsasim._base.storage import State, expect, stored
from plsasim._base.threads import resolve_threads
from plsasim.phrases.collocations import Phrase
from plsasim.phrases.measures import Measure, check_measure
from plsasim.phrases.patterns import check_patterns
from plsasim.text.analyzer import Analyzer, choose_analyzer
from plsasim.text.corpus import Merger, apply_mergers, as_corpus, stored_mergers
from plsasim.text.stemming import STEMMERS
from plsasim.text.vocabulary import count_terms
from plsasim.topics.counts import check_counts, is_matrix
from plsasim.topics.curation import Curation
from plsasim.topics.em import Settings
from plsasim.topics.fitted import Topics
from plsasim.topics.inference import complete_documents, fold_in
from plsasim.topics.sampling import Sample, draw_documents
from plsasim.topics.training import PhraseSettings, Trained, train_on_corpus, train_on_counts

MAX_TOPICS = 100_000
LDA_ALPHA = 0.02
LDA_BETA = 0.02


class TopicModel(TransformerMixin, Estimator):
    """Topics of a collection, with multi-word terms.

    Parameters
    ----------
    n_topics : int
    algorithm : "lda" or "plsa"
    phrases : "sim", "plain", "iter" or None
        "plain" adds the best bigrams as terms. "sim" also lets terms that share a word
        reinforce each other. "iter" makes bigrams from the top words of a previous fit.
    measure, n_phrases, patterns
        How bigrams are ranked, how many are taken and which qualify: see `collocations`.
    phraser : Phraser or list of str
        Phrases of any length, in place of the ranked bigrams.
    sim_weight : float
        How much similar terms add to each other's counts (lambda). 0 is the same as "plain".
    sim_stemmer : None, "porter", "lancaster" or "snowball"
        Makes terms similar when they share a stem, not only a word.
    n_rounds : int
        The most rounds that "iter" runs after its fit on words.
    min_count : int
        Rarer words and phrases are left out.
    analyzer : Analyzer
        For raw text. A `Corpus` brings its own.
    alpha, beta : float
        Priors added to a document's and a term's topic counts. By default 0 for PLSA, and
        0.02 for LDA, which then learns each topic's alpha for use in training.
    max_iter, tol
        Training stops when the log-likelihood changes by less than `tol`, relatively, in an
        iteration, or after `max_iter`.
    n_threads : int
        None means the cores that the process may use. It never changes the result.
    random_state : int or None
    verbose : bool
        Whether to draw a progress bar when standard error is a terminal.

    Attributes
    ----------
    components_ : array of n_topics x n_terms, whose rows sum to 1
    terms_, written_terms_ : each column's lemmas joined by a space, and its usual spelling
    topic_ids_, topic_names_, topic_sizes_ : for each row of `components_`. Training numbers
        topics from the largest down, and a topic keeps its number when others are hidden.
    phrase_rounds_ : for "iter", the `Phrase`s that each round added
    n_iter_, history_ : iterations run, and (iteration, training perplexity) along the way
    analyzer_ : what new text is analysed with; None after training on unnamed counts
    """

    def __init__(
        self,
        n_topics: int = 20,
        *,
        algorithm: str = "lda",
        phrases: str | None = "sim",
        measure: Measure = "tf",
        n_phrases: int = 1000,
        patterns: Sequence[str] | None = None,
        phraser: Any = None,
        sim_weight: float = 1.0,
        sim_stemmer: str | None = None,
        n_rounds: int = 1,
        min_count: int = 5,
        analyzer: Analyzer | None = None,
        alpha: float | None = None,
        beta: float | None = None,
        max_iter: int = 200,
        tol: float = 1e-4,
        n_threads: int | None = None,
        random_state: int | None = 0,
        verbose: bool = True,
    ) -> None:
        self.n_topics = n_topics
        self.algorithm = algorithm
        self.phrases = phrases
        self.measure = measure
        self.n_phrases = n_phrases
        self.patterns = patterns
        self.phraser = phraser
        self.sim_weight = sim_weight
        self.sim_stemmer = sim_stemmer
        self.n_rounds = n_rounds
        self.min_count = min_count
        self.analyzer = analyzer
        self.alpha = alpha
        self.beta = beta
        self.max_iter = max_iter
        self.tol = tol
        self.n_threads = n_threads
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: None = None, *, terms: Iterable[str] | None = None) -> "TopicModel":
        """Train on a `Corpus`, raw texts, token lists, or counts (documents x terms).

        Counts are used as they are, and `terms` names their columns.
        """
        settings, phrase_settings = self.check_parameters()
        if is_matrix(X):
            names = None if terms is None else list(check_strings("terms", terms))
            trained = train_on_counts(check_counts(X), names, settings)
            analyzer = None if terms is None else self.analyzer or Analyzer()
        elif terms is not None:
            raise ValueError("terms names the columns of a matrix of counts, and X is not one")
        else:
            corpus = as_corpus(X, self.analyzer, settings.n_threads)
            trained = train_on_corpus(corpus, settings, phrase_settings)
            analyzer = corpus.analyzer
        self._adopt(trained, analyzer, settings.alpha, settings.beta)
        return self

    def fit_transform(self, X: Any, y: None = None, **options: Any) -> NDArray[np.float64]:
        """`fit` and then `transform`, reading and analysing X once."""
        if not is_matrix(X):
            X = as_corpus(X, self.analyzer, self.check_parameters()[0].n_threads)
        return self.fit(X, y, **options).transform(X)

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Each document's topic shares. One with no known term gets 1 / n_topics of each."""
        return self.transform_with_known_share(X)[0]

    def known_share(self, X: Any) -> NDArray[np.float64]:
        """The share of each document's terms that the model knows; 0 if it has none.

        Even topic shares mean "a bit of everything" when this is high, and "no idea" when low.
        What goes to hidden topics does not count as known.
        """
        if self._curation().hidden:
            return self.transform_with_known_share(X)[1]
        return _known_share(*self._counts(X))

    def transform_with_known_share(self, X: Any) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """`transform` and `known_share`, reading and analysing X once."""
        counts, lengths = self._counts(X)
        topics, n_threads = self.curation_.all_topics, resolve_threads(self.n_threads)
        shares = fold_in(counts, topics.phi, topics.n_topics, self.alpha_, n_threads)
        shares, shown = self.curation_.shown_shares(shares)
        return shares, _known_share(counts, lengths) * shown

    def perplexity(self, X: Any) -> float:
        """Held-out perplexity by document completion; lower is better.

        It is per term, so it compares only models with the same vocabulary.
        """
        counts, topics = self._counts(X)[0], self.curation_.all_topics
        n_threads = resolve_threads(self.n_threads)
        return complete_documents(counts, topics.phi, topics.n_topics, n_threads).perplexity

    def score(self, X: Any, y: None = None) -> float:
        """The mean held-out log-probability of a term, for scikit-learn's model selection."""
        return -float(np.log(self.perplexity(X)))

    def sample(
        self,
        n_documents: int,
        length: int | Sequence[int] = 100,
        *,
        alpha: float = 0.1,
        random_state: int | None = 0,
    ) -> Sample:
        """Draw documents from the topics. A smaller `alpha` gives each document fewer topics."""
        topics = self.components_, self.topic_sizes_, self.terms_
        return draw_documents(*topics, n_documents, length, alpha, random_state)

    def top_terms(self, n: int = 10, *, distinct: bool = True) -> list[list[str]]:
        """Each topic's most probable terms, as people write them.

        With `distinct`, near-repeats give way: a phrase stands in for the words in it.
        """
        written = self.topics_.written
        return [[written[c] for c in row] for row in self.top_columns(n, distinct=distinct)]

    def top_columns(self, n: int = 10, *, distinct: bool = True) -> list[list[int]]:
        """The columns of `components_` that `top_terms` lists."""
        topics, n = self.topics_, check_integer("n", n, 1)
        choose = topics.readable if distinct else topics.ranking
        return [choose(topic, n) for topic in range(topics.n_topics)]

    def to_pyldavis(self, X: Any) -> dict[str, Any]:
        """Arguments for pyLDAvis: `pyLDAvis.prepare(**model.to_pyldavis(corpus))`."""
        from plsasim.report.export import pyldavis_arguments

        return pyldavis_arguments(self, X)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        return np.array([f"topic_{t}" for t in self.topic_ids_], object)

    @property
    def components_(self) -> NDArray[np.float64]:
        return self.topics_.components

    @property
    def terms_(self) -> list[str]:
        return self.topics_.terms

    @property
    def written_terms_(self) -> list[str]:
        return self.topics_.written

    @property
    def topic_sizes_(self) -> NDArray[np.float64]:
        return self.topics_.sizes

    @property
    def topic_names_(self) -> list[str]:
        rows = zip(self.topic_ids_, self.top_terms(), strict=True)
        return [self.custom_names_.get(topic) or ", ".join(terms[:3]) for topic, terms in rows]

    @property
    def topic_ids_(self) -> list[int]:
        return list(self._curation().groups)

    @property
    def custom_names_(self) -> dict[int, str]:
        return self._curation().names

    @property
    def topics_(self) -> Topics:
        return self._curation().shown_topics

    def rename_topic(self, topic: int, name: str) -> "TopicModel":
        """Give a topic a name; "" brings back the automatic one."""
        self.curation_ = self._curation().renamed(topic, name)
        return self

    def merge_topics(self, topics: Iterable[int]) -> "TopicModel":
        """Make one topic of several, under the number of the first."""
        self.curation_ = self._curation().merged(topics)
        return self

    def hide_topics(self, topics: Iterable[int]) -> "TopicModel":
        """Leave topics out of every output. They still absorb their words in `transform`."""
        self.curation_ = self._curation().without(topics)
        return self

    def bar_term(self, topic: int, term: str) -> "TopicModel":
        """Give a term, spelt as in `top_terms` or `terms_`, no probability in a topic."""
        self.curation_ = self._curation().with_barred(topic, term)
        return self

    def reset_topics(self) -> "TopicModel":
        """Undo all renaming, merging, hiding and barring."""
        self.curation_ = Curation(self._curation().trained)
        return self

    def check_parameters(self) -> tuple[Settings, PhraseSettings]:
        """Raise for any parameter that `fit` would refuse, before time is spent on reading."""
        check_choice("algorithm", self.algorithm, ("lda", "plsa"))
        check_choice("phrases", self.phrases, (None, "plain", "sim", "iter"))
        check_choice("sim_stemmer", self.sim_stemmer, (None, *STEMMERS))
        choose_analyzer(self.analyzer, {})
        is_lda = self.algorithm == "lda"
        alpha = LDA_ALPHA * is_lda if self.alpha is None else self.alpha
        beta = LDA_BETA * is_lda if self.beta is None else self.beta
        seed = secrets.randbits(63) if self.random_state is None else self.random_state
        if isinstance(seed, np.random.RandomState | np.random.Generator):
            seed = int.from_bytes(seed.bytes(4), "little")
        return Settings(
            self.algorithm,
            check_integer("n_topics", self.n_topics, 1, MAX_TOPICS),
            check_number("alpha", alpha, 1e-6 * is_lda, 1e6),
            check_number("beta", beta, 1e-6 * is_lda, 1e6),
            check_integer("max_iter", self.max_iter, 1),
            check_number("tol", self.tol, 0),
            check_integer("random_state", seed, 0),
            resolve_threads(self.n_threads),
            bool(self.verbose),
            learn_alpha=is_lda and self.alpha is None,
        ), PhraseSettings(
            self.phrases,
            check_measure(self.measure),
            check_integer("n_phrases", self.n_phrases, 0),
            check_patterns(self.patterns),
            self.phraser,
            check_number("sim_weight", self.sim_weight, 0, 1000),
            self.sim_stemmer,
            check_integer("n_rounds", self.n_rounds, 0),
            check_integer("min_count", self.min_count, 1),
        )

    def _adopt(
        self, trained: Trained, analyzer: Analyzer | None, alpha: float, beta: float
    ) -> None:
        self.curation_ = Curation(trained.topics)
        self.mergers_: tuple[Merger, ...] = trained.mergers
        self.phrase_rounds_ = trained.rounds
        self.n_iter_, self.history_ = trained.n_iter, trained.history
        self.analyzer_, self.alpha_, self.beta_ = analyzer, alpha, beta
        self.n_features_in_ = len(trained.topics.terms)

    def _curation(self) -> Curation:
        self._check_fitted("curation_")
        return self.curation_

    def _counts(self, X: Any) -> tuple[csr_matrix, NDArray[Any] | None]:
        """Counts in the model's columns, and for text, how many terms each document has."""
        topics = self.topics_
        if is_matrix(X):
            counts = check_counts(X)
            if counts.shape[1] != len(topics.terms):
                raise ValueError(
                    f"X has {counts.shape[1]} columns, but the model has {len(topics.terms)} terms"
                )
            return counts, None
        if self.analyzer_ is None:
            raise TypeError(
                "this model was trained on counts with unnamed columns, so it cannot read text: "
                "pass counts, or train with fit(counts, terms=...)"
            )
        n_threads = resolve_threads(self.n_threads)
        corpus = apply_mergers(as_corpus(X, self.analyzer_, n_threads), self.mergers_, n_threads)
        return count_terms(corpus, topics.columns, n_threads), corpus.lengths()

    def _repr_html_inner(self) -> str:
        """Notebooks show the topics; before `fit`, scikit-learn's diagram."""
        from plsasim.report.rendering import notebook_table

        return notebook_table(self) if "curation_" in vars(self) else super()._repr_html_inner()

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        page = {"text/html": self._repr_html_()} if hasattr(self, "_repr_html_") else {}
        return {"text/plain": repr(self), **page}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.string = tags.input_tags.positive_only = True
        return tags

    def _state(self) -> State:
        return {
            "parameters": self._stored_parameters(),
            "topics": self._curation(),
            "mergers": self.mergers_,
            "rounds": [[phrase.as_tuple() for phrase in added] for added in self.phrase_rounds_],
            "n_iter": self.n_iter_,
            "history": self.history_,
            "analyzer": self.analyzer_,
            "priors": (self.alpha_, self.beta_),
        }

    @classmethod
    def _restore(cls, state: State) -> "TopicModel":
        model = cls._from_parameters(state["parameters"])
        curation = stored(state, "topics", Curation)
        trained = Trained(
            curation.trained,
            stored_mergers(state),
            [[Phrase.from_tuple(row) for row in added] for added in state["rounds"]],
            int(state["n_iter"]),
            [(int(iteration), float(value)) for iteration, value in state["history"]],
        )
        expect(isinstance(state["analyzer"], Analyzer | None), "analyzer")
        alpha, beta = (check_number("a prior", prior, 0, 1e6) for prior in state["priors"])
        model._adopt(trained, state["analyzer"], alpha, beta)
        model.curation_ = curation
        return model


def _known_share(counts: csr_matrix, lengths: NDArray[Any] | None) -> NDArray[np.float64]:
    if lengths is None:
        return (np.diff(counts.indptr) > 0).astype(float)
    known = np.diff(np.concatenate([[0], counts.data.cumsum()])[counts.indptr])
    return known / np.maximum(lengths, 1)
