"""From a corpus or counts to trained topics: choosing phrases, weighting, and running EM."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from plsasim.phrases.candidates import Candidates
from plsasim.phrases.collocations import Phrase
from plsasim.phrases.measures import Measure, score_pairs
from plsasim.phrases.patterns import Patterns
from plsasim.phrases.phrase_set import PhraseSet
from plsasim.phrases.similarity import boost_similar, term_components
from plsasim.text.corpus import Corpus, Merger
from plsasim.topics.em import Settings, train
from plsasim.topics.fitted import Topics
from plsasim.topics.iterative import Pair, pair_places, pairs_within, top_words
from plsasim.topics.matrices import TermMatrix, choose_words, term_matrix


@dataclass(frozen=True)
class PhraseSettings:
    mode: str | None
    measure: Measure
    n_phrases: int
    patterns: Patterns | None
    phraser: Any
    sim_weight: float
    sim_stemmer: str | None
    n_rounds: int
    min_count: int


class Trained(NamedTuple):
    topics: Topics
    mergers: tuple[Merger, ...]
    rounds: list[list[Phrase]]
    n_iter: int
    history: list[tuple[int, float]]


def train_on_counts(counts: csr_matrix, terms: list[str] | None, settings: Settings) -> Trained:
    n_documents, n_terms = counts.shape
    if not n_documents:
        raise ValueError("there are no documents to train on")
    if not counts.nnz or counts.data.max() < 1e-10:
        raise ValueError("there are no terms to train on: every count is zero")
    if terms is None:
        terms = list(map(str, range(n_terms)))
    elif not len(terms) == len(set(terms)) == n_terms:
        raise ValueError(
            f"terms must name each of the {n_terms} columns once, "
            f"but it has {len(terms)} entries, {len(set(terms))} of them distinct"
        )
    return _train(TermMatrix(counts, terms, terms), counts, settings)


def train_on_corpus(corpus: Corpus, settings: Settings, phrases: PhraseSettings) -> Trained:
    n_threads = settings.n_threads
    words = choose_words(corpus, phrases.min_count, n_threads)
    if phrases.mode == "iter":
        return _train_in_rounds(corpus, words, settings, phrases)
    mergers = _choose_phrases(corpus, phrases, n_threads)
    matrix = term_matrix(corpus, words, mergers, n_threads, bigrams=phrases.phraser is None)
    if phrases.mode != "sim":
        return _train(matrix, matrix.counts, settings)
    return _train(matrix, _boosted(matrix, corpus, phrases, n_threads), settings)


def _choose_phrases(corpus: Corpus, phrases: PhraseSettings, n_threads: int) -> tuple[Merger, ...]:
    if phrases.mode is None:
        return ()
    if phrases.phraser is not None:
        from plsasim.phrases.phraser import mergers_from

        return mergers_from(phrases.phraser, corpus, n_threads)
    if corpus.mergers:  # the caller has chosen the phrases already
        return ()
    candidates = Candidates(corpus, phrases.min_count, phrases.patterns, n_threads)
    scores = score_pairs(candidates.table, phrases.measure, n_threads)
    pairs = candidates.pairs(candidates.ranking(scores, phrases.n_phrases))
    return (PhraseSet(pairs, patterns=phrases.patterns),)


def _train_in_rounds(
    corpus: Corpus, words: list[str], settings: Settings, phrases: PhraseSettings
) -> Trained:
    if phrases.phraser is not None:
        raise ValueError("phrases='iter' makes its own phrases: use phraser with 'sim' or 'plain'")
    n_threads = settings.n_threads
    matrix = term_matrix(corpus, words, (), n_threads)
    trained = _train(matrix, matrix.counts, settings)
    candidates = Candidates(corpus, phrases.min_count, phrases.patterns, n_threads)
    places, counts = pair_places(candidates), np.sort(candidates.counts)[::-1].tolist()
    chosen: set[Pair] = set()
    rounds: list[list[Phrase]] = []
    for _ in range(phrases.n_rounds):
        word_lists = top_words(trained.topics)
        found = pairs_within(word_lists, places)
        added = sorted(found - chosen, key=places.__getitem__)
        if not added:
            break
        chosen |= found
        texts = PhraseSet(added, patterns=phrases.patterns).written(corpus, n_threads)
        sizes = [counts[places[pair]] for pair in added]
        rounds.append(list(map(Phrase, texts, added, sizes, map(float, sizes))))
        merger = PhraseSet(sorted(chosen, key=places.__getitem__), patterns=phrases.patterns)
        matrix = term_matrix(corpus, words, (merger,), n_threads)
        related = {" ".join(pair) for pair in found}.union(*word_lists)
        trained = _train(matrix, _boosted(matrix, corpus, phrases, n_threads, related), settings)
    return trained._replace(rounds=rounds)


def _boosted(
    matrix: TermMatrix,
    corpus: Corpus,
    phrases: PhraseSettings,
    n_threads: int,
    among: Collection[str] | None = None,
) -> csr_matrix:
    components = term_components(matrix.terms, phrases.sim_stemmer, corpus.language)
    if among is not None:
        components = [
            c if t in among else () for t, c in zip(matrix.terms, components, strict=True)
        ]
    return boost_similar(matrix.counts, components, phrases.sim_weight, n_threads)


def _train(matrix: TermMatrix, weighted: csr_matrix, settings: Settings) -> Trained:
    phi, sizes, n_iter, history = train(weighted, settings)
    term_counts = np.bincount(matrix.counts.indices, matrix.counts.data, len(matrix.terms))
    topics = Topics(
        phi, sizes, matrix.terms, matrix.written, term_counts.astype(float), matrix.endings
    )
    return Trained(topics, matrix.mergers, [], n_iter, history)
