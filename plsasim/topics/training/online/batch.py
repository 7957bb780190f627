"""A batch as counts of its own terms, and their places in the model's growing vocabulary."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plsasim.text.corpus import Corpus
from plsasim.topics.inputs.guidance import SeedTerms
from plsasim.topics.inputs.reading import Input, matrix_of_counts
from plsasim.topics.inputs.term_matrix import TermMatrix
from plsasim.topics.inputs.training_set import narrowed
from plsasim.topics.inputs.weighting import Similar
from plsasim.topics.results.online_state import OnlineState
from plsasim.topics.results.state import ModelState
from plsasim.topics.training.online.joining import TextBatch
from plsasim.topics.training.online.vocabulary import Vocabulary


class Batch(NamedTuple):
    state: ModelState  # with the analyzer and the phrases that it has from now on
    stream: OnlineState  # with the batch's waiting words
    vocabulary: Vocabulary
    matrix: TermMatrix
    columns: NDArray[np.intp]  # of the matrix's terms, in the vocabulary
    seeds: SeedTerms
    similar: Similar | None = None


def read_batch(given: Input, state: ModelState, stream: OnlineState, *, is_first: bool) -> Batch:
    state = replace(state, analyzer=given.analyzer)
    vocabulary = Vocabulary.of(state.curation.trained, stream.spelling_leads)
    read = _of_corpus if isinstance(given.documents, Corpus) else _of_counts
    return read(given, given.documents, state, stream, vocabulary, is_first)


def _of_corpus(
    given: Input,
    corpus: Corpus,
    state: ModelState,
    stream: OnlineState,
    vocabulary: Vocabulary,
    is_first: bool,
) -> Batch:
    settings, (seeds, mergers) = given.settings, given.seeds()
    if is_first:
        if settings.phrases.phraser is not None:
            from plsasim.phrases.phraser import mergers_from

            mergers += mergers_from(settings.phrases.phraser, corpus, settings.n_threads)
        state = replace(
            state, mergers=corpus.mergers + mergers, n_given_mergers=len(corpus.mergers)
        )
    seed_terms = {term for own in seeds.values() for term in own.values()}
    matrix, similar, tally, common = TextBatch(corpus, state, stream.tally, settings).count(
        seed_terms
    )
    vocabulary, columns = vocabulary.with_terms(matrix.terms)
    vocabulary = vocabulary.with_spellings(matrix, columns).with_counts(matrix, columns)
    state = replace(state, mergers=matrix.mergers, too_common=common)
    return Batch(state, replace(stream, tally=tally), vocabulary, matrix, columns, seeds, similar)


def _of_counts(
    given: Input,
    counts: csr_matrix,
    state: ModelState,
    stream: OnlineState,
    vocabulary: Vocabulary,
    is_first: bool,
) -> Batch:
    places = np.arange(width := counts.shape[1])
    if given.terms is not None or is_first:
        vocabulary, places = vocabulary.with_terms(given.terms or list(map(str, range(width))))
    elif width != len(vocabulary.terms):
        raise ValueError(
            f"X has {width} features, but TopicModel is expecting {len(vocabulary.terms)} "
            "features as input: a column for each of its terms_"
            + ", unless terms= names them"
            * (state.analyzer is not None)
        )
    counts, used = narrowed(counts)
    columns = places[used]
    names = list(map(vocabulary.terms.__getitem__, columns.tolist()))
    matrix, seeds = (
        matrix_of_counts(counts, names, given.settings),
        given.seeds(vocabulary.columns)[0],
    )
    return Batch(state, stream, vocabulary.with_counts(matrix, columns), matrix, columns, seeds)
