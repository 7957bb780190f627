"""What a call of `fit` or `partial_fit` was given, checked and analysed."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plsasim._base.checks import check_strings
from plsasim._base.partitions.parts import Parts
from plsasim.phrases.phrase_set import PhraseSet
from plsasim.phrases.written import parse_phrases
from plsasim.semantics.texts import Texts, read_texts
from plsasim.text.analyzer import Analyzer
from plsasim.text.corpus import Corpus, Merger, as_corpus
from plsasim.text.inputs import is_dask
from plsasim.text.on_cluster import one_by_one
from plsasim.text.repeats.boilerplate import without_learning
from plsasim.text.repeats.copies import without_copies
from plsasim.text.repeats.learning import with_more_boilerplate
from plsasim.text.repeats.notice import log_set_aside
from plsasim.topics.inputs.guidance import SeedTerms
from plsasim.topics.inputs.labels import Values, find_column, read_labels, read_values
from plsasim.topics.inputs.term_matrix import TermMatrix
from plsasim.topics.inputs.training_set import column_sums
from plsasim.topics.inputs.word_network import network_of_counts
from plsasim.topics.results.applying import NEEDS_TEXT, Applier
from plsasim.topics.results.counts import check_counts, is_matrix
from plsasim.topics.results.state import ModelState
from plsasim.topics.settings import Settings


class Metadata(NamedTuple):
    """The arguments that come with the documents."""

    labels: Any
    terms: Iterable[str] | None
    columns: Mapping[str, Any] | None
    embeddings: Any = None


@dataclass(frozen=True)
class Input:
    documents: Corpus | csr_matrix
    terms: list[str] | None  # the names of the columns of counts
    analyzer: Analyzer | None  # for later text
    metadata: Metadata
    settings: Settings  # with the corpus's memory budget, where the model has none
    embeddings: NDArray[np.float32] | None = None
    reason: str = ""  # why "auto" took the algorithm

    @property
    def n_documents(self) -> int:
        return self.documents.shape[0]

    @property
    def texts(self) -> Texts:
        assert isinstance(self.documents, Corpus)
        return Texts(self.documents, self.embeddings)

    def labels(self, named: Iterable[str], room: int) -> Values | None:
        """`room` is the most topics that the labels and the `named` topics may have together."""
        return read_labels(_computed(self.metadata.labels), self.n_documents, set(named), room)

    def modality(self, name: str, remedy: str = "") -> Values:
        """A column's values, with the modality's weight."""
        own = self.documents.columns if isinstance(self.documents, Corpus) else {}
        given = {} if self.metadata.columns is None else self.metadata.columns
        holders = dict.fromkeys(own, own) | dict.fromkeys(given.keys(), given)
        found = find_column(dict(zip(holders, holders, strict=True)), name, remedy)
        values = read_values(
            _computed(holders[found][found]), self.n_documents, f"the column {name!r}"
        )
        return values._replace(matrix=values.matrix * self.settings.modalities[name])

    def seeds(self, known: Container[str] = ()) -> tuple[SeedTerms, tuple[Merger, ...]]:
        """The seeds' terms, and what merges those of several words. Counts have `known` terms."""
        seeds, longer = self.settings.seeds, []
        if self.settings.algorithm == "semantic":  # which reads them as texts
            return {}, ()
        written = sorted({seed for own in seeds.values() for seed in own})
        if isinstance(self.documents, Corpus):
            parsed = parse_phrases(written, self.documents)
            terms, longer = list(map(" ".join, parsed)), sorted({p for p in parsed if len(p) > 1})
        elif seeds and self.analyzer is None:
            raise ValueError("seeds need named columns: pass the counts with terms=...")
        else:
            terms = [seed if seed in known else seed.lower() for seed in written]
        term_of = dict(zip(written, terms, strict=True))
        mergers = (PhraseSet(longer, by_pattern=False),) if longer else ()
        return {name: {seed: term_of[seed] for seed in own} for name, own in seeds.items()}, mergers


def read_input(X: Any, metadata: Metadata, settings: Settings, state: ModelState | None) -> Input:
    """`state` is that of a model that goes on training."""
    if not (metadata.columns is None or hasattr(metadata.columns, "keys")):
        raise TypeError("columns must map names to values, such as {'author': ['Ann', 'Bob']}")
    if metadata.embeddings is not None:
        settings.check_algorithm("embeddings")
    if not is_dask(X) and is_matrix(X):
        if settings.algorithm == "semantic" or settings.encoder or metadata.embeddings is not None:
            raise TypeError(NEEDS_TEXT)
        return _of_counts(X, metadata, settings, state)
    if metadata.terms is not None:
        raise ValueError("terms names the columns of a matrix of counts, and X is not one")
    X, memory = one_by_one(X) if is_dask(X) else X, settings.memory
    given_memory = None if "memory" in settings.unset else memory
    if state is None:
        analyse = partial(
            as_corpus, analyzer=settings.analyzer, n_threads=settings.n_threads, memory=given_memory
        )
        corpus, embeddings = read_texts(X, analyse, metadata.embeddings, settings.encoder, None)
        if settings.analyzer not in (None, replace(corpus.analyzer, given=None), corpus.analyzer):
            raise ValueError(
                "this Corpus was made with other text options than the model's analyzer: "
                "give the analyzer to Corpus, or pass the raw texts"
            )
    else:
        applier = Applier(state, settings.n_threads, settings.encoder, given_memory)
        corpus, embeddings = applier.texts(X, metadata.embeddings)
    if given_memory not in (None, corpus.memory):
        corpus = replace(corpus, memory=memory)
    settings = replace(settings, memory=corpus.memory or memory)
    analyzer = corpus.analyzer
    if state is not None and state.analyzer is not None:
        corpus, analyzer = with_more_boilerplate(corpus, state.analyzer, settings.n_threads)
    log_set_aside(corpus := without_copies(corpus), settings.n_threads)
    return Input(corpus, None, analyzer, metadata, settings, embeddings)


def matrix_of_counts(counts: csr_matrix, terms: list[str], settings: Settings) -> TermMatrix:
    network = network_of_counts(counts) if settings.algorithm == "wntm" else None
    totals = column_sums(counts) if counts.shape[1] else np.zeros(0)
    return TermMatrix(Parts([counts]), [counts.shape[0]], terms, terms, totals, network=network)


def _of_counts(X: Any, metadata: Metadata, settings: Settings, state: ModelState | None) -> Input:
    counts, terms = check_counts(X), metadata.terms
    analyzer = None if state is None else state.analyzer
    if state is None and settings.phrases.phraser is not None:
        raise ValueError("a phraser needs text, and X is counts: pass the text, or no phraser")
    if state is not None and analyzer is None:
        if terms is not None:
            raise ValueError("this model was trained on unnamed columns, so leave out terms")
    elif terms is None and set(map(type, getattr(X, "columns", ()))) == {str}:
        terms = X.columns
    if terms is None:
        return Input(counts, None, analyzer, metadata, settings)
    names = list(check_strings("terms", terms))
    if not len(names) == len(set(names)) == counts.shape[1]:
        raise ValueError(
            f"terms must name each of the {counts.shape[1]} columns once, "
            f"but it has {len(names)} entries, {len(set(names))} of them distinct"
        )
    analyzer = analyzer or without_learning(settings.analyzer or Analyzer())
    return Input(counts, names, analyzer, metadata, settings)


def _computed(values: Any) -> Any:
    return values.compute() if is_dask(values) else values
