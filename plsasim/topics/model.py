"""The topic model estimator. It imports the training code and SciPy only when it trains."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plsasim._base.checks import check_integer
from plsasim._base.estimator import Transformer
from plsasim._base.runtime.memory import Memory
from plsasim._base.runtime.threads import resolve_threads
from plsasim._base.seeds import RandomState
from plsasim._base.storage.atomic import PathLike
from plsasim._base.storage.file_format import State, stored
from plsasim.phrases.measures import Measure
from plsasim.phrases.phrase import Phrase
from plsasim.semantics.encoders import Encoder, check_encoder, restored_encoder
from plsasim.semantics.texts import read_texts
from plsasim.text.analyzer import Analyzer
from plsasim.text.corpus import as_corpus
from plsasim.text.inputs import is_dask
from plsasim.text.on_cluster import one_by_one
from plsasim.topics.regularizers import Regularizer
from plsasim.topics.results.applying import Applier
from plsasim.topics.results.counts import is_matrix
from plsasim.topics.results.curation import Curation
from plsasim.topics.results.plan import Plan, SemanticPlan
from plsasim.topics.results.state import ModalityTopics, ModelState
from plsasim.topics.settings import Settings, check_ignored

if TYPE_CHECKING:
    from plsasim.topics.results.sampling import Sample
    from plsasim.topics.training.checkpoints import Checkpoints


class TopicModel(Transformer):
    """Topics of a collection, with multi-word terms.

    Parameters
    ----------
    n_topics : int
    algorithm : "auto", "semantic", "lda", "plsa" or "wntm"
        "semantic" groups texts by their meaning. "auto" takes it for short texts, and LDA for long
        ones, for counts or tokens, and when a parameter that only EM has is set. WNTM trains LDA
        on each term's neighbours.
    effort : "fast", "balanced" or "thorough"
        How much time to give for better and more stable topics.
    encoder : callable
        From a list of texts to their vectors, which a semantic model then uses in place of the
        shipped table's. A file does not hold it: pass it again to `load`.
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
    as_published : bool
        SIM exactly as Nokel and Loukachevitch (2015) have it: `components_` are estimated from the
        boosted counts. By default those only decide what each document is about.
    n_rounds : int
        The most rounds that "iter" runs after its fit on words.
    min_count : int
        Rarer words and phrases are no terms. By default 5, or less where a semantic `fit` would
        have too few to describe its topics. Every word counts towards a text's meaning anyway.
    analyzer : Analyzer
        For raw text. A `Corpus` brings its own.
    regularizers : list of Smooth, Sparse, Decorrelate or your own Regularizer
    seeds : dict, such as {"energy": ["oil", "natural gas"]}
        Each list, written as people write it, gets a topic with its name. For a semantic model it
        may be a description: {"login": "problems logging in"}.
    modalities : dict, such as {"author": 5}
        Columns of tags, authors or labels to model beside the text, with a value's weight in words.
    n_background : int
        How many of the topics, the last ones, soak up general vocabulary.
    document_passes : int
        BigARTM's schedule: each iteration restarts every document and updates it this often.
    alpha, beta : float
        Priors added to a document's and a term's topic counts. By default 0 for PLSA. LDA sets
        beta by how much words repeat within documents. It learns alpha, except in a fast fit and
        on few or short documents.
    contrast : float
        The share of perplexity, roughly, to give up for topics that list their own terms before
        general ones. By default 0.0075 for LDA on words, in the fits that can learn alpha. With
        phrases, the lists have a ranking of their own instead.
    max_iter : int
        A limit on the iterations. It changes nothing in a fit that needs fewer.
    tol : float
        If given, training goes on until the log-likelihood changes by less than this, relatively,
        in an iteration, or until `max_iter`. By default `effort` decides when to stop.
    half_life : float, "auto" or None
        For `partial_fit`: the documents after which earlier ones count half. "auto" is 500 for
        each topic, and None never forgets.
    max_waiting : int
        For `partial_fit`: how many rare words and pairs keep their counts between batches.
    n_threads : int
        None means the cores that the process may use. It never changes the result.
    memory : bytes, or a size such as "2GB"
        Past this, documents wait on disk. None means the corpus's budget, or half of the machine.
    random_state : int or None
    verbose : bool
        Whether EM draws a progress bar when standard error is a terminal.

    Attributes
    ----------
    plan_ : what ran, which prints as a few lines. None for a file saved by 0.3.0 or earlier
    components_ : array of n_topics x n_terms, whose rows sum to 1
    terms_, written_terms_ : each column's lemmas joined by a space, and its usual spelling
    topic_ids_, topic_names_, topic_sizes_ : for each row of `components_`. Training numbers
        topics from the largest down, and a topic keeps its number when others are hidden.
    alpha_ : for each row of `components_`, the prior that training ended with and `transform` uses
    phrase_rounds_ : for "iter", the `Phrase`s that each round added
    modalities_ : for each modality, its `values`, and `components` of topics x values
    n_iter_, history_ : iterations run, and (iteration, training perplexity) along the way
    analyzer_ : what new text is analysed with; None after training on unnamed counts
    """

    def __init__(
        self,
        n_topics: int = 20,
        *,
        algorithm: str = "auto",
        effort: str = "balanced",
        encoder: Encoder | None = None,
        phrases: str | None = "sim",
        measure: Measure = "tf",
        n_phrases: int = 1000,
        patterns: Sequence[str] | None = None,
        phraser: Any = None,
        sim_weight: float = 1.0,
        sim_stemmer: str | None = None,
        as_published: bool = False,
        n_rounds: int = 1,
        min_count: int | None = None,
        analyzer: Analyzer | None = None,
        regularizers: Sequence[Regularizer] = (),
        seeds: Mapping[str, Sequence[str] | str] | None = None,
        modalities: Mapping[str, float] | None = None,
        n_background: int = 0,
        document_passes: int | None = None,
        alpha: float | None = None,
        beta: float | None = None,
        contrast: float | None = None,
        max_iter: int = 200,
        tol: float | None = None,
        half_life: float | str | None = "auto",
        max_waiting: int = 300_000,
        n_threads: int | None = None,
        memory: Memory = None,
        random_state: RandomState = 0,
        verbose: bool = True,
    ) -> None:
        self.n_topics = n_topics
        self.algorithm = algorithm
        self.effort = effort
        self.encoder = encoder
        self.phrases = phrases
        self.measure = measure
        self.n_phrases = n_phrases
        self.patterns = patterns
        self.phraser = phraser
        self.sim_weight = sim_weight
        self.sim_stemmer = sim_stemmer
        self.as_published = as_published
        self.n_rounds = n_rounds
        self.min_count = min_count
        self.analyzer = analyzer
        self.regularizers = regularizers
        self.seeds = seeds
        self.modalities = modalities
        self.n_background = n_background
        self.document_passes = document_passes
        self.alpha = alpha
        self.beta = beta
        self.contrast = contrast
        self.max_iter = max_iter
        self.tol = tol
        self.half_life = half_life
        self.max_waiting = max_waiting
        self.n_threads = n_threads
        self.memory = memory
        self.random_state = random_state
        self.verbose = verbose

    def check_parameters(self) -> None:
        """Raise for any parameter that `fit` would refuse, before time is spent on reading."""
        Settings.of(self)

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        labels: Any = None,
        embeddings: ArrayLike | None = None,
        terms: Iterable[str] | None = None,
        columns: Mapping[str, Any] | None = None,
        start: ArrayLike | None = None,
        checkpoint: "PathLike | Checkpoints | None" = None,
        checkpoint_every: float = 60,
    ) -> "TopicModel":
        """Train on a `Corpus`, raw texts, token lists, a Dask bag or column, or counts.

        Parameters
        ----------
        y : ignored, so that a `Pipeline`'s target stays out of the topics
        labels : a label, a list of labels, or None (or -1) for each document
            Each label gets a topic with its name.
        embeddings : a vector for each document, which makes the model semantic
            New texts then need theirs too, unless the model has an `encoder`.
        terms : the names of the columns of counts, which are used as they are
        columns : the values of `modalities`, where they are not among the corpus's columns
        start : topics x terms weights to start from
        checkpoint : a file that the fit is saved to, every `checkpoint_every` seconds
            The same call resumes from it after a crash. It is deleted at the end.
        """
        from plsasim.topics.inputs.reading import Metadata
        from plsasim.topics.training.batch import fit
        from plsasim.topics.training.checkpoints import Checkpoints

        check_ignored(y)
        given = checkpoint  # a command keeps its own until the model is saved
        own = given if isinstance(given, Checkpoints) else Checkpoints(given, checkpoint_every)
        metadata = Metadata(labels, terms, columns, embeddings)
        self._model_state = fit(X, metadata, Settings.of(self), start, own)
        if own is not given:
            own.discard()
        return self

    def partial_fit(
        self,
        X: Any,
        y: Any = None,
        *,
        labels: Any = None,
        embeddings: ArrayLike | None = None,
        terms: Iterable[str] | None = None,
        columns: Mapping[str, Any] | None = None,
    ) -> "TopicModel":
        """Learn from one more batch, given as to `fit`, on a fresh, trained or loaded model.

        New words and phrases get new columns, and topics keep their numbers and their curation.
        If this fails, the model is as it was.
        """
        from plsasim.topics.inputs.reading import Metadata
        from plsasim.topics.training.online.update import partial_fit

        check_ignored(y)
        before, metadata = (
            vars(self).get("_model_state"),
            Metadata(labels, terms, columns, embeddings),
        )
        if state := partial_fit(X, metadata, Settings.of(self), before):
            self._model_state = state
        return self

    def fit_transform(self, X: Any, y: Any = None, **options: Any) -> NDArray[np.float64]:
        """`fit` and then `transform`, reading and analysing X once."""
        if not (is_dask(X) or is_matrix(X)):
            self.check_parameters()
            n_threads, given = resolve_threads(self.n_threads), options.get("embeddings")
            analyse = partial(
                as_corpus, analyzer=self.analyzer, n_threads=n_threads, memory=self.memory
            )
            X, options["embeddings"] = read_texts(X, analyse, given, self.encoder, None)
        return self.fit(X, y, **options).transform(X, options.get("embeddings"))

    def transform(self, X: Any, embeddings: ArrayLike | None = None) -> NDArray[np.float64]:
        """Each document's topic shares. One with nothing known gets 1 / n_topics of each.

        In a semantic model they are the chances that the text belongs to each topic. With the
        shares of any hidden topics, a row sums to 1. Dask gives a Dask array.
        """
        if is_dask(X) and embeddings is None:
            from plsasim.topics.training.cluster import transform_lazily

            return transform_lazily(self._applier(), self.n_threads, X)
        return self._applier().transform(one_by_one(X) if is_dask(X) else X, embeddings)

    def predict(self, X: Any, embeddings: ArrayLike | None = None) -> NDArray[np.int64]:
        """The number of each document's largest topic.

        It is -1, no topic, if the document has nothing known or that topic is hidden.
        """
        return self._applier().predict(X, embeddings)

    def known_share(self, X: Any, embeddings: ArrayLike | None = None) -> NDArray[np.float64]:
        """The share of each document's terms that the model knows; 0 if it has none.

        Even topic shares mean "a bit of everything" when this is high, and "no idea" when low.
        A term that no topic has, and what goes to hidden topics, do not count as known.
        """
        applier = self._applier()
        return applier.known_share(applier.read(X, embeddings))

    def transform_with_known_share(
        self, X: Any, embeddings: ArrayLike | None = None
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """`transform` and `known_share`, reading and analysing X once."""
        applier = self._applier()
        counted = applier.read(X, embeddings)
        return applier.shares(counted.evidence), applier.known_share(counted)

    def perplexity(self, X: Any) -> float:
        """Held-out perplexity by document completion; lower is better.

        It is per term, so it compares only models with the same vocabulary.
        """
        applier = self._applier()
        return applier.complete(applier.count(X).counts).perplexity

    def score(self, X: Any, y: None = None) -> float:
        """The mean held-out log-probability of a term, for scikit-learn's model selection."""
        return -float(np.log(self.perplexity(X)))

    def top_terms(self, n: int = 10, *, distinct: bool = True) -> list[list[str]]:
        """The terms that describe each topic, as people write them.

        They are likelier in the topic than elsewhere, and a phrase stands in for the words in it.
        Without `distinct`, they are simply the most probable ones.
        """
        rows, written = self.top_columns(n, distinct=distinct), self.written_terms_
        return [[written[column] for column in row] for row in rows]

    def top_columns(self, n: int = 10, *, distinct: bool = True) -> list[list[int]]:
        """The columns of `components_` that `top_terms` lists."""
        state, n = self._fitted, check_integer("n", n, 1)
        if distinct:
            return state.curation.lists.readable(n)[: state.topics.n_topics]
        return state.topics.rankings(n)

    def top_weights(self, n: int = 10) -> list[list[float]]:
        """For each of `top_terms`, its share of the topic's tokens in the training text."""
        lists, rows = self._fitted.curation.lists, self.top_columns(n)
        return [lists.weights(topic, columns).tolist() for topic, columns in enumerate(rows)]

    def rename_topic(self, topic: int, name: str) -> "TopicModel":
        """Give a topic a name; "" brings back the automatic one."""
        return self._curated(self._fitted.curation.renamed(topic, name))

    def merge_topics(self, topics: Iterable[int]) -> "TopicModel":
        """Make one topic of several, under the number of the first."""
        return self._curated(self._fitted.curation.merged(topics))

    def hide_topics(self, topics: Iterable[int]) -> "TopicModel":
        """Leave topics out of every output. Their documents get no topic, and no other changes."""
        return self._curated(self._fitted.curation.without(topics))

    def bar_term(self, topic: int, term: str) -> "TopicModel":
        """Give a term, spelt as in `top_terms` or `terms_`, no probability in a topic."""
        return self._curated(self._fitted.curation.with_barred(topic, term))

    def reset_topics(self) -> "TopicModel":
        """Undo all renaming, merging, hiding and barring."""
        return self._curated(Curation(self._fitted.curation.trained, self._fitted.names))

    def sample(
        self,
        n_documents: int,
        length: int | Sequence[int] = 100,
        *,
        alpha: float = 0.1,
        random_state: RandomState = 0,
    ) -> "Sample":
        """Draw documents from the topics. A smaller `alpha` gives each document fewer topics."""
        from plsasim.topics.results.sampling import draw_documents

        return draw_documents(self._fitted.topics, n_documents, length, alpha, random_state)

    def to_pyldavis(self, X: Any, embeddings: ArrayLike | None = None) -> dict[str, Any]:
        """Arguments for pyLDAvis: `pyLDAvis.prepare(**model.to_pyldavis(corpus))`."""
        from plsasim.topics.results.pyldavis import pyldavis_arguments

        return pyldavis_arguments(self._applier(), X, embeddings)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        return np.array([f"topic_{t}" for t in self.topic_ids_], object)

    @property
    def plan_(self) -> Plan | SemanticPlan | None:
        return self._fitted.plan

    @property
    def components_(self) -> NDArray[np.float64]:
        return self._fitted.topics.components

    @property
    def terms_(self) -> list[str]:
        return self._fitted.topics.terms

    @property
    def written_terms_(self) -> list[str]:
        return self._fitted.topics.written

    @property
    def topic_ids_(self) -> list[int]:
        return list(self._fitted.curation.groups)

    @property
    def topic_names_(self) -> list[str]:
        return self._fitted.curation.topic_names()

    @property
    def topic_sizes_(self) -> NDArray[np.float64]:
        return self._fitted.topics.sizes

    @property
    def alpha_(self) -> NDArray[np.float64]:
        return self._fitted.alpha()

    @property
    def modalities_(self) -> dict[str, ModalityTopics]:
        return self._fitted.shown_modalities()

    @property
    def analyzer_(self) -> Analyzer | None:
        return self._fitted.analyzer

    @property
    def phrase_rounds_(self) -> list[list[Phrase]]:
        return self._fitted.rounds

    @property
    def n_iter_(self) -> int:
        return self._fitted.n_iter

    @property
    def history_(self) -> list[tuple[int, float]]:
        return self._fitted.history

    @property
    def n_features_in_(self) -> int:
        return len(self.terms_)

    @property
    def _fitted(self) -> ModelState:
        self._check_fitted("_model_state")
        return self._model_state

    def _applier(self) -> Applier:
        return Applier(self._fitted, resolve_threads(self.n_threads), self.encoder)

    def _curated(self, curation: Curation) -> "TopicModel":
        self._model_state = replace(self._fitted, curation=curation)
        return self

    def _repr_html_inner(self) -> str:
        """Notebooks show the topics; before `fit`, scikit-learn's diagram."""
        from plsasim.topics.results.notebook import notebook_table

        if not self.__sklearn_is_fitted__():
            return super()._repr_html_inner()
        return notebook_table(self._fitted, self.top_terms(), set(self.seeds or ()))

    def __sklearn_is_fitted__(self) -> bool:
        return "_model_state" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.two_d_array = tags.input_tags.positive_only = True
        return tags

    def _cloned(self, name: str, value: Any) -> Any:
        return value if name == "encoder" else super()._cloned(name, value)

    def _use_encoder(self, encoder: Any) -> None:
        placement = self._fitted.placement
        if self.encoder is not None:
            self.encoder = restored_encoder(self.encoder, encoder)
        elif placement and placement.space.is_given:
            self.encoder = check_encoder(encoder)
        else:
            super()._use_encoder(encoder)

    def _state(self) -> State:
        return {"parameters": self._stored_parameters(), "trained": self._fitted}

    @classmethod
    def _restore(cls, state: State) -> "TopicModel":
        model = cls._from_parameters(state["parameters"])
        model._model_state = stored(state, "trained", ModelState)
        if "effort" not in state["parameters"]:  # format 1 or 2
            model.tol = None if model.tol == 1e-4 else model.tol  # the default then
            model.phraser = model.phraser if model.phrases else None  # it went unused
        return model
