"""Word vectors: training them, reading and writing them, and applying them to texts."""

import warnings
from collections.abc import Iterable
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plsasim._base.checks import check_choice, check_flag, check_integer, check_strings
from plsasim._base.idf import idf
from plsasim._base.runtime.threads import resolve_threads
from plsasim._base.seeds import RandomState, draw_seed
from plsasim._base.storage.atomic import PathLike
from plsasim._base.storage.file_format import (
    State,
    expect,
    is_saved,
    load,
    stored,
    stored_array,
    stored_strings,
    stored_weights,
)
from plsasim._kernels.spellings import WordRows
from plsasim.text.analyzer import Analyzer
from plsasim.text.corpus import Corpus
from plsasim.vectors import evaluation
from plsasim.vectors.formats import one_file, read_vectors, write_vectors
from plsasim.vectors.formats.stream import Table, first_not_finite
from plsasim.vectors.queries import VectorQueries
from plsasim.vectors.settings import VectorSettings
from plsasim.vectors.subwords import Subwords
from plsasim.vectors.texts import average
from plsasim.vectors.training import train
from plsasim.vectors.vocabulary import build_vocabulary, count_documents, spell

WEIGHTINGS = ("mean", "idf")
TESTED_WORDS = 300_000  # the commonest, as is usual in published scores


class WordVectors(VectorQueries):
    """A vector for each word, such that words used alike have vectors that are close.

    Parameters
    ----------
    method : "skipgram", "cbow", "fasttext" or "glove"
        "fasttext" is skip-gram with character n-grams, and gives vectors to unseen words too.
    dim : int
    window : int
        The most words on each side that count as context.
    negative : int
        Noise words for each prediction.
    epochs : int
    min_count : int
        Rarer words get no vector.
    unit : "words", "lemmas" or "terms"
        Every word as written, in lower case; every word's lemma; or only the lemmas that the
        analyzer keeps, so no function words. Token lists with no `analyzer` are taken as given.
    loss : "negative" or "hierarchical"
    learning_rate : float
        None is the method's usual rate.
    sample : float
        Words commoner than this share of the text are thinned out; 0 keeps them all.
        None is 0.001, or less for GloVe.
    min_n, max_n, buckets : int
        For "fasttext": the lengths of the n-grams, and the range that they are hashed into.
    weighting : "mean" or "idf"
        How `transform` averages a text's words.
    analyzer : Analyzer
        For raw text. A `Corpus` brings its own.
    n_threads : int
        None means the cores that the process may use. Training repeats exactly only on one.
    random_state : int or None

    Attributes
    ----------
    words_ : list of str, commonest first
    vectors_ : float32 array, words x dim, read-only
    counts_ : how often each word occurred, or None if a file did not say
    document_counts_, n_documents_ : what IDF is worked out from; None and 0 after `read`
    subwords_ : the n-gram vectors, or None
    analyzer_, mergers_ : what new text is analysed with, and the phrases merged in it
    """

    counts_: NDArray[np.int64] | None
    document_counts_: NDArray[np.int64] | None
    _IMPORTS_VECTORS = True

    def __init__(
        self,
        method: str = "skipgram",
        *,
        dim: int = 100,
        window: int = 5,
        negative: int = 5,
        epochs: int = 5,
        min_count: int = 5,
        unit: str = "words",
        loss: str = "negative",
        learning_rate: float | None = None,
        sample: float | None = None,
        min_n: int = 3,
        max_n: int = 6,
        buckets: int = 2_000_000,
        weighting: str = "mean",
        analyzer: Analyzer | None = None,
        n_threads: int | None = None,
        random_state: RandomState = 0,
    ) -> None:
        self.method = method
        self.dim = dim
        self.window = window
        self.negative = negative
        self.epochs = epochs
        self.min_count = min_count
        self.unit = unit
        self.loss = loss
        self.learning_rate = learning_rate
        self.sample = sample
        self.min_n = min_n
        self.max_n = max_n
        self.buckets = buckets
        self.weighting = weighting
        self.analyzer = analyzer
        self.n_threads = n_threads
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> "WordVectors":
        """Train on a `Corpus`, raw texts or token lists, which are read once."""
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> NDArray[np.float32]:
        """`fit` and then `transform`, reading and analysing X once."""
        return self.embed(self._fit(X))

    def transform(self, X: Any) -> NDArray[np.float32]:
        """`embed`, for scikit-learn."""
        return self.embed(X)

    def embed(self, X: Any, weighting: str | None = None) -> NDArray[np.float32]:
        """Documents x dim: the mean of each text's word vectors, or zeros if it has none.

        With `weighting="idf"`, rare words count for more. None follows the model's parameter.
        """
        weighting = self.weighting if weighting is None else weighting
        check_choice("weighting", weighting, WEIGHTINGS)
        self._check_fitted("vectors_")
        if weighting == "idf" and self.document_counts_ is None:
            raise ValueError(
                "these vectors came without document frequencies: call learn_idf(texts) first"
            )
        corpus = self._read(X)
        row_of, unseen = self._rows_of(corpus)
        used = np.unique(row_of[row_of >= 0])
        known = used[used < len(self)]
        vectors, weights = self.vectors_[known], np.ones(len(used), np.float32)
        if self.subwords_ is not None and unseen:
            vectors = np.concatenate([vectors, self.subwords_.vectors(unseen)])
        if weighting == "idf" and self.document_counts_ is not None:
            holders = np.pad(self.document_counts_[known], (0, len(unseen)))
            weights = idf(holders, self.n_documents_ + 1).astype(np.float32)
        place_of = np.where(row_of >= 0, used.searchsorted(row_of), -1).astype(np.int32)
        return average(corpus, place_of, vectors, weights, resolve_threads(self.n_threads))

    def learn_idf(self, X: Any) -> "WordVectors":
        """Take document frequencies from these texts, as vectors from a file have none."""
        corpus = self._read(X)
        if not len(corpus.tokens):
            raise ValueError("the documents hold no words to count")
        row_of, unseen = self._rows_of(corpus)
        holders = count_documents(corpus, row_of, len(self) + len(unseen))
        self.document_counts_, self.n_documents_ = holders[: len(self)], len(corpus)
        return self

    def evaluate_similarity(
        self,
        path: PathLike,
        *,
        among: int | None = TESTED_WORDS,
        case_sensitive: bool = False,
        encoding: str | None = None,
    ) -> evaluation.SimilarityScore:
        """Compare cosines with a file of lines such as "cat tiger 7.35"."""
        words = self._known_words(among, case_sensitive)
        return evaluation.score_similarity(path, encoding, words, self.vectors_)

    def evaluate_analogies(
        self,
        path: PathLike,
        *,
        among: int | None = TESTED_WORDS,
        case_sensitive: bool = False,
        encoding: str | None = None,
    ) -> evaluation.AnalogyScore:
        """Answer a file of lines such as "man king woman queen"; ": name" starts a section."""
        words, n_threads = self._known_words(among, case_sensitive), resolve_threads(self.n_threads)
        return evaluation.score_analogies(path, encoding, words, self._neighbour_index, n_threads)

    def export(
        self,
        path: PathLike,
        format: str = "word2vec",
        *,
        binary: bool | None = None,
        space: str = "_",
    ) -> None:
        """Write a "word2vec" or "glove" file for other programs. Only `save` keeps everything.

        By default a name ending in .bin gets a binary file; .gz, .bz2 and .xz compress.
        White space in a word becomes `space`, and it is an error if two words then coincide.
        """
        self._check_fitted("vectors_")
        write_vectors(path, self.words_, self.vectors_, format, binary, space)

    @classmethod
    def read(
        cls,
        path: PathLike,
        format: str | None = None,
        *,
        limit: int | None = None,
        encoding: str = "utf-8",
        errors: str = "strict",
    ) -> "WordVectors":
        """Read a word2vec, GloVe or fastText file, compressed or not, or one that `save` wrote.

        The content tells which it is. `limit` takes only that many words from the start.
        """
        if not ((file := one_file(path).path) and is_saved(file)):
            return cls._from_table(read_vectors(path, format, limit, encoding, errors))
        model = load(path)
        if not isinstance(model, WordVectors):
            raise ValueError(f"{path} holds a {type(model).__name__}, not word vectors")
        if limit is not None and len(model) > check_integer("limit", limit, 1):
            for name in ("words_", "vectors_", "counts_", "document_counts_"):
                if (values := getattr(model, name)) is not None:
                    setattr(model, name, values[:limit])
        return model

    @classmethod
    def from_arrays(cls, words: Iterable[str], vectors: ArrayLike) -> "WordVectors":
        """Use vectors from anywhere: one row for each word, commonest first. They are copied."""
        names = list(check_strings("words", words))
        with np.errstate(over="ignore"):
            rows = np.array(vectors, np.float32, order="C")
        if rows.ndim != 2 or len(rows) != len(names) or not rows.size:
            raise ValueError(f"vectors must be {len(names)} words x dim, not of shape {rows.shape}")
        if (bad := first_not_finite(rows)) is not None:
            raise ValueError(f"the vector of {names[bad]!r} holds NaN or infinity")
        model = cls._from_table(Table(names, rows))
        if (repeat := model._word_index.rows.repeated) is not None:
            raise ValueError(f"words must be distinct, but {repeat!r} is repeated")
        return model

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        self._check_fitted("vectors_")
        return np.array([f"wordvectors{i}" for i in range(self.vectors_.shape[1])], object)

    def check_parameters(self) -> VectorSettings:
        """Raise for any parameter that `fit` would refuse, before time is spent on reading."""
        self._check_shared_parameters()
        check_choice("weighting", self.weighting, WEIGHTINGS)
        parameters = self.get_params(deep=False)
        shared = parameters.keys() & VectorSettings.__dataclass_fields__
        seed = draw_seed(self.random_state)
        return VectorSettings(seed=seed, **{name: parameters[name] for name in shared})

    def _fit(self, X: Any) -> Corpus:
        settings = self.check_parameters()
        corpus = self._read_training(X)
        vocabulary = build_vocabulary(corpus, self.min_count, self.unit)
        if np.diff(corpus.offsets).max() < 2:
            warnings.warn(
                "no document has two words, so the vectors learn nothing: give whole texts, or a "
                "list of tokens for each text",
                stacklevel=3,
            )
        vectors, subwords = train(vocabulary, settings)
        self._adopt(Table(vocabulary.words, vectors, vocabulary.counts, subwords))
        self.document_counts_, self.n_documents_ = vocabulary.document_counts, len(corpus)
        self._adopt_reading(corpus)
        return corpus

    @classmethod
    def _from_table(cls, table: Table) -> "WordVectors":
        model = cls(dim=table.vectors.shape[1])
        if ngrams := table.subwords:
            model.method, model.buckets = "fasttext", ngrams.n_buckets
            model.min_n, model.max_n = ngrams.min_n, ngrams.max_n
        model._adopt(table)
        return model

    def _adopt(self, table: Table) -> None:
        table.vectors.flags.writeable = False  # searches rely on what they have measured
        self.words_, self.vectors_, self.counts_, self.subwords_ = table
        self.document_counts_, self.n_documents_ = None, 0
        self.analyzer_, self.mergers_, self.unit_ = None, (), "words"

    def _rows_of(self, corpus: Corpus) -> tuple[NDArray[np.int32], list[str]]:
        """Each analysis's row, or -1; and the words for n-grams to supply, as further rows."""
        spellings = spell(corpus, self.unit_)
        if not self._is_plain and not corpus.analyzer.given:  # the words may have capitals
            spellings = [
                s and form for s, form in zip(spellings, corpus.lexicon.forms, strict=True)
            ]
        index = self._word_index
        rows = (index.rows if self._is_exact else index).find_all(spellings)
        if self.subwords_ is None:
            return rows, []
        missing = dict.fromkeys(compress(spellings, (rows < 0).tolist()))
        unseen = [word for word in missing if word is not None]
        places = WordRows(unseen).find_all(spellings)
        return np.where(places >= 0, len(self) + places, rows), unseen

    def _known_words(self, among: int | None, case_sensitive: bool) -> evaluation.KnownWords:
        n_words = len(self) if among is None else min(check_integer("among", among, 1), len(self))
        is_cased = check_flag("case_sensitive", case_sensitive)
        return evaluation.KnownWords(self._word_index, n_words, is_cased)

    @property
    def _is_plain(self) -> bool:
        return self.analyzer_ is not None and not self.analyzer_.is_verbatim

    def _why_unknown(self, word: str) -> str:
        if len(word.split()) > 1:
            return "for a text, use embed([text]); to give phrases vectors, train after a Phraser"
        if self.analyzer_ is None:
            return "the file or array that they came from lacks it"
        dropped = ", or is a function word" if self.unit_ == "terms" else ""
        return (
            f"it occurred fewer than min_count={self.min_count} times{dropped}; "
            "the method 'fasttext' gives a vector to any word"
        )

    def _fitted_state(self) -> State:
        return {name: getattr(self, f"{name}_") for name in _FITTED}

    def _restore_fitted(self, state: State) -> None:
        n_words = len(stored_strings(state, "words"))
        vectors = stored_weights(state, "vectors", (n_words, None))
        expect(vectors.size, "size of vectors")
        fewest = int(state["document_counts"] is not None)
        n_documents = check_integer("n_documents", state["n_documents"], fewest, 2**48)
        for name, limit in (("counts", np.inf), ("document_counts", n_documents + 1)):
            if state[name] is not None:
                stored_array(state, name, np.int64, (n_words,), limit)
        if state["subwords"] is not None:
            expect(stored(state, "subwords", Subwords).dim == vectors.shape[1], "size of subwords")
        for name in _FITTED:
            setattr(self, f"{name}_", state[name])


_FITTED = "words", "vectors", "counts", "subwords", "document_counts", "n_documents"
