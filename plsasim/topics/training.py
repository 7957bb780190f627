"""From a corpus or counts to trained topics: choosing phrases, weighting, and running EM."""

import warnings
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plsasim._base.parts import Parts
from plsasim.phrases.candidates import Candidates
from plsasim.phrases.measures import Measure, score_pairs
from plsasim.phrases.patterns import Patterns
from plsasim.phrases.phrase import Phrase
from plsasim.phrases.phrase_set import PhraseSet
from plsasim.phrases.similarity import term_components
from plsasim.phrases.written import parse_phrases
from plsasim.text.corpus import Corpus, Merger
from plsasim.text.vocabulary import too_common
from plsasim.topics.capacity import find_shortage
from plsasim.topics.checkpoints import Checkpoints
from plsasim.topics.curation import Curation
from plsasim.topics.fitted import Topics
from plsasim.topics.guidance import labelled_topics, seed_columns
from plsasim.topics.inference import Inference
from plsasim.topics.iterative import Pair, pair_places, pairs_within, top_words
from plsasim.topics.knowledge import Knowledge, Seeds
from plsasim.topics.matrices import TermMatrix, choose_words, term_matrix
from plsasim.topics.measuring import find_strays, measure_topics
from plsasim.topics.network import network_of_counts
from plsasim.topics.posing import Similar, pose
from plsasim.topics.problem import Problem, Settings, column_sums
from plsasim.topics.regularizers import Smooth
from plsasim.topics.solution import Solution
from plsasim.topics.stages import train
from plsasim.topics.trained import ModalityTopics, Trained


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
    as_published: bool

    def check_on_counts(self) -> None:
        if self.phraser is not None:
            raise ValueError("a phraser needs text, and X is counts: pass the text, or no phraser")


def train_on_counts(
    counts: csr_matrix,
    terms: list[str] | None,
    settings: Settings,
    knowledge: Knowledge,
    checkpoints: Checkpoints,
) -> Trained:
    n_documents, n_terms = counts.shape
    if not n_documents:
        raise ValueError("there are no documents to train on")
    if not counts.nnz or counts.data.max() < 1e-10:
        raise ValueError("there are no terms to train on: every count is zero")
    if terms is None and knowledge.seeds:
        raise ValueError("seeds need named columns: pass fit(counts, terms=...)")
    if terms is None:
        terms = list(map(str, range(n_terms)))
    check_column_names(terms, n_terms)
    known = set(terms) if knowledge.seeds else set()
    lowered = {s: s.lower() for seeds in knowledge.seeds.values() for s in seeds if s not in known}
    network = network_of_counts(counts) if settings.algorithm == "wntm" else None
    totals = column_sums(counts)
    matrix = TermMatrix(Parts([counts]), [n_documents], terms, terms, totals, network=network)
    _check_capacity(matrix, settings, refuse=False)  # scikit-learn fits tiny matrices in its checks
    return _train(matrix, settings, replace(knowledge, seed_terms=lowered), checkpoints)


def check_column_names(terms: list[str], n_columns: int) -> None:
    if not len(terms) == len(set(terms)) == n_columns:
        raise ValueError(
            f"terms must name each of the {n_columns} columns once, "
            f"but it has {len(terms)} entries, {len(set(terms))} of them distinct"
        )


def train_on_corpus(
    corpus: Corpus,
    settings: Settings,
    phrases: PhraseSettings,
    knowledge: Knowledge,
    checkpoints: Checkpoints,
) -> Trained:
    if phrases.mode == "iter" and phrases.n_rounds and knowledge.start is not None:
        raise ValueError(
            "start cannot be used with phrases='iter', whose terms change in each round: "
            "use 'sim' or 'plain'"
        )
    trainer = _CorpusTrainer(corpus, settings, phrases, knowledge, checkpoints)
    if phrases.mode == "iter":
        trained = trainer.train_in_rounds()
    else:
        mergers = _choose_phrases(corpus, phrases, settings.n_threads)
        trained = trainer.train(mergers, phrases.mode == "sim")
    common = too_common(corpus, trainer.words, phrases.min_count)
    return replace(trained, n_given_mergers=len(corpus.mergers), too_common=common).with_stand_ins()


class _CorpusTrainer:
    def __init__(
        self,
        corpus: Corpus,
        settings: Settings,
        phrases: PhraseSettings,
        knowledge: Knowledge,
        checkpoints: Checkpoints,
    ) -> None:
        self.checkpoints = checkpoints
        self.corpus, self.settings, self.phrases = corpus, settings, phrases
        self.words = choose_words(corpus, phrases.min_count, settings.n_threads)
        # Seeds are terms however rare or common they are, and seed phrases are merged first.
        terms, self.seed_phrases = parse_seeds(knowledge.seeds, corpus)
        self.words += [term for term in terms.values() if term in corpus.lexicon.term_numbers]
        self.knowledge = replace(knowledge, seed_terms=terms)

    def train(
        self, mergers: tuple[Merger, ...], sim: bool, among: Collection[str] | None = None
    ) -> Trained:
        phrases, similar = self.phrases, None
        is_own = phrases.phraser is None and bool(mergers)
        mergers = (*self.seed_phrases, *mergers)
        matrix = term_matrix(self.corpus, self.words, mergers, self.settings, bigrams=is_own)
        if sim:
            similar = similar_terms(matrix.terms, phrases, self.corpus.language, among)
        _check_capacity(matrix, self.settings, refuse=True)
        settings, boosts_lists = self.settings, bool(phrases.mode) and not phrases.as_published
        if boosts_lists and settings.contrast is None:  # the lists have their own
            settings = replace(settings, contrast=0)
        return _train(matrix, settings, self.knowledge, self.checkpoints, similar, boosts_lists)

    def train_in_rounds(self) -> Trained:
        corpus, phrases, n_threads = self.corpus, self.phrases, self.settings.n_threads
        trained = self.train((), sim=False)
        candidates = Candidates(corpus, phrases.min_count, phrases.patterns, n_threads)
        places, counts = pair_places(candidates), np.sort(candidates.counts)[::-1].tolist()
        chosen: set[Pair] = set()
        rounds: list[list[Phrase]] = []
        for _ in range(phrases.n_rounds):
            word_lists = top_words(trained.curation.trained)
            found = pairs_within(word_lists, places)
            added = sorted(found - chosen, key=places.__getitem__)
            if not added:
                break
            chosen |= found
            texts = PhraseSet(added, patterns=phrases.patterns).written(corpus, n_threads)
            sizes = [counts[places[pair]] for pair in added]
            rounds.append(list(map(Phrase, texts, added, sizes, map(float, sizes))))
            merger = PhraseSet(sorted(chosen, key=places.__getitem__), patterns=phrases.patterns)
            related = {" ".join(pair) for pair in found}.union(*word_lists)
            trained = self.train((merger,), sim=True, among=related)
        return replace(trained, rounds=rounds)


def parse_seeds(seeds: Seeds, corpus: Corpus) -> tuple[dict[str, str], tuple[Merger, ...]]:
    """Each seed's term, and what merges those of several words."""
    written = sorted({seed for own in seeds.values() for seed in own})
    parsed = parse_phrases(written, corpus)
    longer = sorted({phrase for phrase in parsed if len(phrase) > 1})
    mergers = (PhraseSet(longer, by_pattern=False),) if longer else ()
    return dict(zip(written, map(" ".join, parsed), strict=True)), mergers


def similar_terms(
    terms: list[str], phrases: PhraseSettings, language: str, among: Collection[str] | None
) -> Similar:
    components = term_components(terms, phrases.sim_stemmer, language)
    if among is not None:
        components = [c if t in among else () for t, c in zip(terms, components, strict=True)]
    return Similar(components, phrases.sim_weight, phrases.as_published)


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


def _check_capacity(matrix: TermMatrix, settings: Settings, *, refuse: bool) -> None:
    size = sum(matrix.part_sizes), int(np.count_nonzero(matrix.term_counts)), settings.n_topics
    if shortage := find_shortage(matrix.parts, *size, by_document=settings.algorithm != "wntm"):
        if refuse and shortage.is_hopeless:
            raise ValueError(shortage.message)
        warnings.warn(shortage.message, stacklevel=2)


def _train(
    matrix: TermMatrix,
    settings: Settings,
    known: Knowledge,
    checkpoints: Checkpoints,
    similar: Similar | None = None,
    boosts_lists: bool = False,
) -> Trained:
    labels = known.labels
    names = list(dict.fromkeys([*known.seeds, *(labels.names if labels else ())]))
    seeds = {
        name: {seed: known.seed_terms.get(seed, seed) for seed in written}
        for name, written in known.seeds.items()
    }
    if known.start is not None and known.start.shape != (settings.n_topics, len(matrix.terms)):
        shape = settings.n_topics, len(matrix.terms)
        raise ValueError(f"start must be topics x terms, {shape}, not {known.start.shape}")
    problem = pose(
        matrix,
        settings,
        similar,
        seed_columns(matrix.terms, matrix.term_counts, names, seeds) if names else None,
        labelled_topics(labels, names) if labels else None,
        [values.matrix for values in known.modalities.values()],
        known.start,
    )
    solution = train(problem, settings, checkpoints)
    inference = _inference(settings, solution, problem)
    sizes, uses = measure_topics(
        matrix, solution.phi, inference, settings.n_topics, settings.n_threads
    )
    order = np.arange(len(sizes))
    if not (settings.regularizers or names) and known.start is None:  # which go by topics' numbers
        solution = solution.reordered(order := np.argsort(-sizes, kind="stable"))

    topics = Topics(
        solution.phi,
        sizes[order],
        matrix.terms,
        matrix.written,
        matrix.term_counts,
        matrix.endings,
        problem.boosts().astype(np.float32) if boosts_lists else None,
        find_strays(uses[order], matrix.term_counts),
    )
    given_names = dict(enumerate(names)) | background_names(settings)
    return Trained(
        Curation(topics, given_names),
        _inference(settings, solution, problem),
        matrix.mergers,
        {
            name: ModalityTopics(values.names, components)
            for (name, values), components in zip(
                known.modalities.items(), solution.modalities, strict=True
            )
        },
        given_names,
        solution.n_iter,
        solution.history,
        labelled=labels is not None,
        n_documents=sum(matrix.part_sizes),
        n_counted=float(problem.census.lengths.sum()),
    )


def background_names(settings: Settings) -> dict[int, str]:
    first = settings.n_topics - settings.n_background
    return {first + i: f"background {i + 1}" for i in range(settings.n_background)}


def _inference(settings: Settings, solution: Solution, problem: Problem) -> Inference:
    if (theta := solution.theta) is None:
        return inference_of(settings, solution.alpha, solution.n_iter)
    has_neighbours = problem.census.lengths[:, None] > 0
    return Inference(solution.alpha, term_topics=(theta * has_neighbours).astype(np.float32))


def inference_of(settings: Settings, alpha: NDArray[np.float64], n_iter: int) -> Inference:
    """New documents get the built-in regularisers that were in force when training ended."""
    rule = np.zeros((2, settings.n_topics), np.float32)
    for regularizer in settings.regularizers:
        if isinstance(regularizer, Smooth):
            rule += regularizer.document_rule(n_iter - 1, settings.n_topics, settings.n_background)
    return Inference(alpha, rule if rule.any() else None)
