"""`fit`: choosing terms and phrases, running EM on them, and measuring the topics."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_matrix

from plsasim.phrases.candidates import Candidates
from plsasim.phrases.measures import score_pairs
from plsasim.phrases.phrase import Phrase
from plsasim.phrases.phrase_set import PhraseSet
from plsasim.semantics.space import Space
from plsasim.text.corpus import Corpus, Merger
from plsasim.text.inputs import is_dask
from plsasim.text.on_cluster import Spooled, has_cluster
from plsasim.text.vocabulary import too_common
from plsasim.topics.inputs.capacity import check_capacity
from plsasim.topics.inputs.guidance import guide
from plsasim.topics.inputs.iter_phrases import Pair, pair_places, pairs_within, top_words
from plsasim.topics.inputs.reading import Input, Metadata, matrix_of_counts, read_input
from plsasim.topics.inputs.term_matrix import TermMatrix, choose_words, term_matrix
from plsasim.topics.inputs.training_set import TrainingSet
from plsasim.topics.inputs.unused import with_unused, without_unused
from plsasim.topics.inputs.weighting import Similar, similar_terms, training_set
from plsasim.topics.regularizers import Smooth, treat_topics_alike
from plsasim.topics.results.counts import check_start
from plsasim.topics.results.curation import Curation
from plsasim.topics.results.inference import Inference
from plsasim.topics.results.state import ModalityTopics, ModelState
from plsasim.topics.results.topics import Topics
from plsasim.topics.settings import Settings
from plsasim.topics.training.checkpoints import Checkpoints
from plsasim.topics.training.cluster import train_on_cluster
from plsasim.topics.training.engine import check_memory
from plsasim.topics.training.loop import run_em
from plsasim.topics.training.measuring import find_strays, measure_topics
from plsasim.topics.training.planning import make_plan, make_semantic_plan, with_algorithm
from plsasim.topics.training.semantic.fit import fit_by_meaning
from plsasim.topics.training.solution import Solution


def fit(
    X: Any,
    metadata: Metadata,
    settings: Settings,
    start: ArrayLike | None,
    checkpoints: Checkpoints,
) -> ModelState:
    weights = None if start is None else check_start(start)
    has_own_vectors = settings.encoder or metadata.embeddings is not None  # on this machine
    is_on_cluster = isinstance(X, Spooled) or (is_dask(X) and has_cluster() and not has_own_vectors)

    def train(X: Any, settings: Settings) -> ModelState:
        seed = checkpoints.begin(settings.seed, is_random="random_state" in settings.unset)
        given = read_input(X, metadata, replace(settings, seed=seed), None)
        given = with_algorithm(given, has_start=start is not None)
        return _Fit(given, weights, checkpoints, "Dask" if is_on_cluster else "batch").run()

    return train_on_cluster(X, settings, train) if is_on_cluster else train(X, settings)


class _Fit:
    def __init__(
        self,
        given: Input,
        start: NDArray[np.float64] | None,
        checkpoints: Checkpoints,
        schedule: str,
    ) -> None:
        self.given, self.start, self.checkpoints, self.schedule = (
            given,
            start,
            checkpoints,
            schedule,
        )
        self.settings, self.phrases = given.settings, given.settings.phrases
        if not given.n_documents:
            raise ValueError("there are no documents to train on")
        self.labels = given.labels(self.settings.seeds, self.settings.n_subjects)
        self.modalities = {name: given.modality(name) for name in self.settings.modalities}
        for name in (name for name, values in self.modalities.items() if not values.names):
            raise ValueError(f"the column {name!r} is empty, so it cannot be a modality")
        self.seeds, self.seed_phrases = given.seeds(
            set(given.terms or ()) if self.settings.seeds else ()
        )
        self.names = list(
            dict.fromkeys([*self.settings.seeds, *(self.labels.names if self.labels else ())])
        )

    def run(self) -> ModelState:
        documents = self.given.documents
        state = (
            self._on_text(documents)
            if isinstance(documents, Corpus)
            else self._on_counts(documents)
        )
        return replace(state, analyzer=self.given.analyzer)

    def _on_counts(self, counts: csr_matrix) -> ModelState:
        if not counts.nnz or counts.data.max() < 1e-10:
            raise ValueError("there are no terms to train on: every count is zero")
        terms = self.given.terms or list(map(str, range(counts.shape[1])))
        matrix = matrix_of_counts(counts, terms, self.settings)
        check_capacity(matrix, self.settings, refuse=False)  # scikit-learn's checks fit tiny ones
        return self._train(matrix, None, None)

    def _on_text(self, corpus: Corpus) -> ModelState:
        words = choose_words(corpus, self.phrases.min_count, self.settings.n_threads)
        # Seeds are terms however rare or common they are.
        seeds = {term for own in self.seeds.values() for term in own.values()}
        words += sorted(seeds.intersection(corpus.lexicon.term_numbers))
        if self.phrases.mode == "iter":
            state = self._in_rounds(corpus, words)
        else:
            state = self._with_phrases(
                corpus, words, self._chosen_phrases(corpus), self.phrases.mode
            )
        common = too_common(corpus, words, self.phrases.min_count)
        return replace(
            state, n_given_mergers=len(corpus.mergers), too_common=common
        ).with_stand_ins()

    def _chosen_phrases(self, corpus: Corpus) -> tuple[Merger, ...]:
        phrases, n_threads = self.phrases, self.settings.n_threads
        if phrases.phraser is not None:
            from plsasim.phrases.phraser import mergers_from

            return mergers_from(phrases.phraser, corpus, n_threads)
        if phrases.mode is None or corpus.mergers:  # or the caller has chosen the phrases already
            return ()
        candidates = Candidates(corpus, phrases.min_count, phrases.patterns, n_threads)
        scores = score_pairs(candidates.table, phrases.measure, n_threads)
        pairs = candidates.pairs(candidates.ranking(scores, phrases.n_phrases))
        return (PhraseSet(pairs, patterns=phrases.patterns),)

    def _in_rounds(self, corpus: Corpus, words: list[str]) -> ModelState:
        """PLSA-ITER."""
        phrases, n_threads = self.phrases, self.settings.n_threads
        if phrases.n_rounds and self.start is not None:
            raise ValueError(
                "start cannot be used with phrases='iter', whose terms change in each round: "
                "use 'sim' or 'plain'"
            )
        state = self._with_phrases(corpus, words, (), "plain")
        candidates = Candidates(corpus, phrases.min_count, phrases.patterns, n_threads)
        places, counts = pair_places(candidates), np.sort(candidates.counts)[::-1].tolist()
        chosen: set[Pair] = set()
        rounds: list[list[Phrase]] = []
        for _ in range(phrases.n_rounds):
            word_lists = top_words(state.topics)
            found = pairs_within(word_lists, places)
            if not (added := sorted(found - chosen, key=places.__getitem__)):
                break
            chosen |= found
            texts = PhraseSet(added, patterns=phrases.patterns).written(corpus, n_threads)
            sizes = [counts[places[pair]] for pair in added]
            rounds.append(list(map(Phrase, texts, added, sizes, map(float, sizes))))
            merger = PhraseSet(sorted(chosen, key=places.__getitem__), patterns=phrases.patterns)
            related = {" ".join(pair) for pair in found}.union(*word_lists)
            state = self._with_phrases(corpus, words, (merger,), "iter", related)
        return replace(state, rounds=rounds)

    def _with_phrases(
        self,
        corpus: Corpus,
        words: list[str],
        mergers: tuple[Merger, ...],
        mode: str | None,
        among: Collection[str] | None = None,
    ) -> ModelState:
        is_own = self.phrases.phraser is None and bool(mergers)
        mergers = (*self.seed_phrases, *mergers)
        matrix = term_matrix(corpus, words, mergers, self.settings, bigrams=is_own)
        check_capacity(matrix, self.settings, refuse=True)
        if self.settings.algorithm == "semantic":
            check_memory(len(matrix.terms), self.settings)
            space = Space.empty(*self.given.texts)
            plan = make_semantic_plan(self.given, space, len(matrix.terms), self.schedule)
            return fit_by_meaning(self.given, matrix, plan, self.names, self.labels)
        if mode not in ("sim", "iter"):
            return self._train(matrix, mode, None)
        similar = similar_terms(matrix.terms, self.phrases, corpus.language, among)
        return self._train(matrix, mode, similar)

    def _train(self, matrix: TermMatrix, mode: str | None, similar: Similar | None) -> ModelState:
        settings, shape = self.settings, (self.settings.n_topics, len(matrix.terms))
        if self.start is not None and self.start.shape != shape:
            raise ValueError(f"start must be topics x terms, {shape}, not {self.start.shape}")
        check_memory(len(matrix.terms), settings)
        names = self.names
        guidance = guide(matrix, {name: t for t, name in enumerate(names)}, self.seeds, self.labels)
        tags = [values.matrix for values in self.modalities.values()]
        data = training_set(matrix, settings, similar, guidance, tags, self.start)

        narrow, used = without_unused(data, settings)
        plan = make_plan(
            settings, narrow.size, mode, self.schedule, has_start=self.start is not None
        )
        solution = run_em(narrow, settings, plan, self.checkpoints)
        solution = solution._replace(phi=with_unused(solution.phi, settings.n_topics, used))

        inference = _inference(settings, solution, data)
        sizes, uses = measure_topics(matrix, solution.phi, inference, plan, settings.n_threads)
        order = np.arange(len(sizes))
        if treat_topics_alike(settings.regularizers) and not names and self.start is None:
            solution = solution.reordered(order := np.argsort(-sizes, kind="stable"))
        has_boosts = mode and not self.phrases.as_published
        topics = Topics(
            solution.phi,
            sizes[order],
            matrix.terms,
            matrix.written,
            matrix.term_counts,
            matrix.endings,
            data.boosts().astype(np.float32) if has_boosts else None,
            find_strays(uses[order], matrix.term_counts),
        )
        given_names = dict(enumerate(names)) | background_names(settings)
        by_modality = zip(self.modalities.items(), solution.modalities, strict=True)
        return ModelState(
            Curation(topics, given_names),
            _inference(settings, solution, data),
            matrix.mergers,
            {name: ModalityTopics(values.names, own) for (name, values), own in by_modality},
            given_names,
            solution.n_iter,
            solution.history,
            labelled=self.labels is not None,
            n_documents=sum(matrix.part_sizes),
            n_counted=float(data.size.n_tokens),
            plan=replace(plan, reason=self.given.reason),
        )


def background_names(settings: Settings) -> dict[int, str]:
    return {settings.n_subjects + i: f"background {i + 1}" for i in range(settings.n_background)}


def inference_of(settings: Settings, alpha: NDArray[np.float64], n_iter: int) -> Inference:
    """New documents get the built-in regularisers that were in force when training ended."""
    rule = np.zeros((2, settings.n_topics), np.float32)
    for regularizer in settings.regularizers:
        if isinstance(regularizer, Smooth):
            rule += regularizer.document_rule(n_iter - 1, settings.n_topics, settings.n_background)
    return Inference(alpha, rule if rule.any() else None)


def _inference(settings: Settings, solution: Solution, data: TrainingSet) -> Inference:
    if (theta := solution.theta) is None:
        return inference_of(settings, solution.alpha, solution.n_iter)
    has_neighbours = data.summary.lengths[:, None] > 0
    return Inference(solution.alpha, term_topics=(theta * has_neighbours).astype(np.float32))
