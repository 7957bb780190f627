"""The topic model estimator. It imports the training code and SciPy only when it trains."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plsasim._base.atomic import PathLike
from plsasim._base.checks import check_choice, check_flag, check_integer, check_number
from plsasim._base.memory import Memory, resolve_memory
from plsasim._base.seeds import RandomState, draw_seed
from plsasim._base.storage import State, stored
from plsasim._base.threads import resolve_threads
from plsasim.phrases.measures import Measure, check_measure
from plsasim.phrases.patterns import check_patterns
from plsasim.text.analyzer import Analyzer, choose_analyzer
from plsasim.text.corpus import Corpus, as_corpus
from plsasim.text.inputs import is_dask
from plsasim.text.stemming import STEMMERS
from plsasim.topics.applying import AppliedTopics
from plsasim.topics.counts import is_matrix
from plsasim.topics.regularizers import Regularizer, check_regularizers, may_smooth
from plsasim.topics.trained import Trained

if TYPE_CHECKING:
    from plsasim.topics.checkpoints import Checkpoints
    from plsasim.topics.problem import Settings
    from plsasim.topics.sampling import Sample
    from plsasim.topics.training import PhraseSettings

MAX_TOPICS = 100_000
LDA_ALPHA = 0.02
LDA_BETA = 0.02
HALF_LIFE_A_TOPIC = 500  # documents


class TopicModel(AppliedTopics):
    """Topics of a collection, with multi-word terms.

    Parameters
    ----------
    n_topics : int
    algorithm : "lda", "plsa" or "wntm"
        WNTM trains LDA on each term's neighbours, for very short texts.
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
        Rarer words and phrases are left out.
    analyzer : Analyzer
        For raw text. A `Corpus` brings its own.
    regularizers : list of Smooth, Sparse, Decorrelate or your own Regularizer
    seeds : dict, such as {"energy": ["oil", "natural gas"]}
        Each list, written as people write it, gets a topic with its name.
    modalities : dict, such as {"author": 5}
        Columns of tags, authors or labels to model beside the text, with a value's weight in words.
    n_background : int
        How many of the topics, the last ones, soak up general vocabulary.
    document_passes : int
        BigARTM's schedule: each iteration restarts every document and updates it this often.
    alpha, beta : float
        Priors added to a document's and a term's topic counts. By default 0 for PLSA, and
        LDA learns them, starting from 0.02.
    contrast : float
        The share of perplexity, roughly, to give up for topics that list their own terms before
        general ones. By default 0.0075 for LDA on words with learnt priors and no regularisers.
        Otherwise it is 0: with phrases, the lists have a ranking of their own.
    max_iter, tol
        Training stops when the log-likelihood changes by less than `tol`, relatively, in an
        iteration, or after `max_iter`.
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
        algorithm: str = "lda",
        phrases: str | None = "sim",
        measure: Measure = "tf",
        n_phrases: int = 1000,
        patterns: Sequence[str] | None = None,
        phraser: Any = None,
        sim_weight: float = 1.0,
        sim_stemmer: str | None = None,
        as_published: bool = False,
        n_rounds: int = 1,
        min_count: int = 5,
        analyzer: Analyzer | None = None,
        regularizers: Sequence[Regularizer] = (),
        seeds: Mapping[str, Sequence[str]] | None = None,
        modalities: Mapping[str, float] | None = None,
        n_background: int = 0,
        document_passes: int | None = None,
        alpha: float | None = None,
        beta: float | None = None,
        contrast: float | None = None,
        max_iter: int = 200,
        tol: float = 1e-4,
        half_life: float | str | None = "auto",
        max_waiting: int = 300_000,
        n_threads: int | None = None,
        memory: Memory = None,
        random_state: RandomState = 0,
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

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        labels: Any = None,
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
        terms : the names of the columns of counts, which are used as they are
        columns : the values of `modalities`, where they are not among the corpus's columns
        start : topics x terms weights to start from
        checkpoint : a file that the fit is saved to, every `checkpoint_every` seconds
            The same call resumes from it after a crash. It is deleted at the end.
        """
        from plsasim.topics.checkpoints import Checkpoints
        from plsasim.topics.fitting import Fit
        from plsasim.topics.knowledge import check_ignored

        check_ignored(y)
        if isinstance(checkpoint, Checkpoints):  # the caller's to delete
            self.trained_ = Fit(self, labels, terms, columns, start, checkpoint).on(X)
            return self
        checkpoints = Checkpoints(checkpoint, checkpoint_every)
        self.trained_ = Fit(self, labels, terms, columns, start, checkpoints).on(X)
        checkpoints.discard()
        return self

    def partial_fit(
        self,
        X: Any,
        y: Any = None,
        *,
        labels: Any = None,
        terms: Iterable[str] | None = None,
        columns: Mapping[str, Any] | None = None,
    ) -> "TopicModel":
        """Learn from one more batch, given as to `fit`, on a fresh, trained or loaded model.

        New words and phrases get new columns, and topics keep their numbers and their curation.
        If this fails, the model is as it was.
        """
        from plsasim.topics.knowledge import check_ignored
        from plsasim.topics.online.update import Update

        check_ignored(y)
        if trained := Update(self).on(X, labels, terms, columns):
            self.trained_ = trained
        return self

    def fit_transform(self, X: Any, y: Any = None, **options: Any) -> NDArray[np.float64]:
        """`fit` and then `transform`, reading and analysing X once."""
        if not (is_dask(X) or is_matrix(X)):
            X = self._read(X, self.check_parameters()[0].n_threads)
        return self.fit(X, y, **options).transform(X)

    def sample(
        self,
        n_documents: int,
        length: int | Sequence[int] = 100,
        *,
        alpha: float = 0.1,
        random_state: RandomState = 0,
    ) -> "Sample":
        """Draw documents from the topics. A smaller `alpha` gives each document fewer topics."""
        from plsasim.topics.sampling import draw_documents

        self.topics_.check_has_terms()
        topics = self.components_, self.topic_sizes_ / self.topic_sizes_.sum(), self.terms_
        return draw_documents(*topics, n_documents, length, alpha, random_state)

    def to_pyldavis(self, X: Any) -> dict[str, Any]:
        """Arguments for pyLDAvis: `pyLDAvis.prepare(**model.to_pyldavis(corpus))`."""
        from plsasim.report.export import pyldavis_arguments

        return pyldavis_arguments(self, X)

    def check_parameters(self) -> tuple["Settings", "PhraseSettings"]:
        """Raise for any parameter that `fit` would refuse, before time is spent on reading."""
        from plsasim.topics.knowledge import check_modalities, check_seeds
        from plsasim.topics.problem import Settings
        from plsasim.topics.training import PhraseSettings

        check_choice("algorithm", self.algorithm, ("lda", "plsa", "wntm"))
        check_choice("phrases", self.phrases, (None, "plain", "sim", "iter"))
        check_choice("sim_stemmer", self.sim_stemmer, (None, *STEMMERS))
        choose_analyzer(self.analyzer, {})
        is_lda = self.algorithm != "plsa"
        if self.phrases == "iter" and self.phraser is not None:
            raise ValueError(
                "phrases='iter' makes its own phrases: use phraser with 'sim' or 'plain'"
            )
        if self.phrases is None and self.phraser is not None:
            raise ValueError(
                "phrases=None means words only, so the phraser's phrases would go unused: "
                "leave one of the two out"
            )
        n_topics = check_integer("n_topics", self.n_topics, 1, MAX_TOPICS)
        n_background = check_integer("n_background", self.n_background, 0, n_topics - 1)
        if (n_named := len(check_seeds(self.seeds))) > n_topics - n_background:
            raise ValueError(
                f"{n_named} seed lists need n_topics of {n_named + n_background} or more"
            )
        check_modalities(self.modalities)
        self._forgetting()
        regularizers = check_regularizers(self.regularizers, n_topics, n_background)
        passes = self.document_passes
        alpha = LDA_ALPHA * is_lda if self.alpha is None else self.alpha
        beta = LDA_BETA * is_lda if self.beta is None else self.beta
        learn_alpha = self.algorithm == "lda" and self.alpha is None
        learn_beta = self.algorithm == "lda" and self.beta is None and not may_smooth(regularizers)
        contrast = None if learn_alpha and learn_beta and not regularizers else 0.0
        if self.contrast is not None:
            contrast = check_number("contrast", self.contrast, 0, 0.1)
        return Settings(
            self.algorithm,
            n_topics,
            check_number("alpha", alpha, 1e-6 * is_lda, 1e6),
            check_number("beta", beta, 1e-6 * is_lda, 1e6),
            check_integer("max_iter", self.max_iter, 1),
            check_number("tol", self.tol, 0),
            draw_seed(self.random_state),
            resolve_threads(self.n_threads),
            bool(self.verbose),
            learn_alpha=learn_alpha,
            learn_beta=learn_beta,
            contrast=contrast,
            regularizers=regularizers,
            n_background=n_background,
            memory=resolve_memory(self.memory),
            document_passes=None
            if passes is None
            else check_integer("document_passes", passes, 1, 1000),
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
            check_flag("as_published", self.as_published),
        )

    def _forgetting(self) -> tuple[float | None, int]:
        """`half_life` in documents, and `max_waiting`."""
        half_life = self.half_life
        if isinstance(half_life, str):
            check_choice("half_life, if not a number of documents,", half_life, ("auto", None))
            half_life = HALF_LIFE_A_TOPIC * self.n_topics
        half_life = None if half_life is None else check_number("half_life", half_life, 1)
        return half_life, check_integer("max_waiting", self.max_waiting, 0)

    def _read(self, X: Any, n_threads: int) -> Corpus:
        return as_corpus(X, self.analyzer, n_threads, self.memory)

    def _repr_html_inner(self) -> str:
        """Notebooks show the topics; before `fit`, scikit-learn's diagram."""
        from plsasim.report.rendering import notebook_table

        return notebook_table(self) if "trained_" in vars(self) else super()._repr_html_inner()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.two_d_array = tags.input_tags.positive_only = True
        return tags

    def _state(self) -> State:
        return {"parameters": self._stored_parameters(), "trained": self._trained()}

    @classmethod
    def _restore(cls, state: State) -> "TopicModel":
        model = cls._from_parameters(state["parameters"])
        model.trained_ = stored(state, "trained", Trained)
        return model
