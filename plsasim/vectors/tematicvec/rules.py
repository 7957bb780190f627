"""Which topics a text is in: by seed words or by a topic model."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.caching import cached_property
from plsasim._base.checks import check_number
from plsasim._base.storage.file_format import (
    SavedPath,
    State,
    Storable,
    expect,
    stored,
    stored_array,
    stored_strings,
)
from plsasim.io.seed_files import read_seeds
from plsasim.phrases.phrase_set import PhraseSet
from plsasim.phrases.written import parse_phrases, word_runs
from plsasim.text.corpus import Corpus
from plsasim.topics.model import TopicModel
from plsasim.topics.settings import Seeds, check_seeds
from plsasim.vectors.lookup import plain
from plsasim.vectors.vocabulary import look_up

EVERYDAY_LISTS = Path(__file__).with_name("everyday_lists.txt")
BACKGROUND = "background"
USUAL_THRESHOLD = 0.1

Members = NDArray[np.bool_]  # texts x topics


def load_lists(seeds: Any) -> Seeds:
    """From a dict, or from files. None means the everyday lists."""
    is_files = isinstance(seeds, list | tuple) and all(isinstance(s, str | Path) for s in seeds)
    if any(isinstance(name, SavedPath) for name in (seeds if is_files else [seeds])):
        raise ValueError(
            "seeds names files, and a loaded model opens none by itself: to train it again, "
            f"call set_params(seeds={seeds!r:.200})"
        )
    if is_files and seeds and all(str(s).isalpha() and not Path(s).exists() for s in seeds):
        raise ValueError(
            f"seeds is a list, so it should name files, but there is no {str(seeds[0])!r}: "
            "give words under their topics' names, as in {'finance': ['loan', 'bank']}"
        )
    if seeds is None or is_files or isinstance(seeds, str) or hasattr(seeds, "__fspath__"):
        seeds = read_seeds(EVERYDAY_LISTS if seeds is None else seeds)
    elif isinstance(seeds, TopicModel):
        raise TypeError("seeds takes lists of words: pass a TopicModel as topic_model=")
    if not (lists := check_seeds(seeds)):
        raise ValueError("seeds has no lists: give at least one, or None for the everyday lists")
    if BACKGROUND in lists:
        raise ValueError(f"{BACKGROUND!r} is the topic of texts that match no list: rename yours")
    return lists


class TopicRule(Storable):
    names: list[str]

    def members(self, corpus: Corpus, n_threads: int) -> Members:
        """The topics of each document, with the background last: it takes those that have none."""
        found = self._find(corpus, n_threads)
        return np.column_stack([found, ~found.any(axis=1)])

    def _find(self, corpus: Corpus, n_threads: int) -> Members:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class SeedRule(TopicRule):
    """A text is in each topic that it has a seed of, as written or in another form."""

    names: list[str]
    forms: dict[str, int]  # each seed's topic
    terms: dict[str, int]  # the same by lemma; a phrase's lemmas are joined by a space

    @classmethod
    def learn(cls, lists: Seeds, corpus: Corpus) -> tuple["SeedRule", list[str]]:
        """The rule, and the seeds that it leaves out for being in several lists."""
        seeds = [seed for words in lists.values() for seed in words]
        topics = [topic for topic, words in enumerate(lists.values()) for _ in words]
        is_exact = corpus.analyzer.is_verbatim
        spellings = seeds if is_exact else list(map(plain, seeds))
        forms = _unshared(spellings, topics)
        terms = _unshared(map(" ".join, parse_phrases(seeds, corpus)), topics)
        return cls(list(lists), forms, terms), sorted(set(spellings) - {"", *forms})

    def _find(self, corpus: Corpus, n_threads: int) -> Members:
        lexicon, found = corpus.lexicon, np.zeros((len(corpus), len(self.names)), bool)

        def note(positions: NDArray[Any], topics: Any) -> None:
            found[corpus.offsets.searchsorted(positions, "right") - 1, topics] = True

        of_term = np.fromiter(map(self.terms.get, lexicon.terms, repeat(-1)), np.int32)
        tables = [look_up(corpus, self.forms), of_term[lexicon.term_ids]]
        if corpus.mergers:
            tables += [table[lexicon.term_ids] for table in self._inside_phrases(lexicon.terms)]
        for topic_of in tables:
            positions = np.flatnonzero((topic_of >= 0)[corpus.tokens])
            note(positions, topic_of[corpus.tokens[positions]])
        if self._phrases.phrases:
            spans = self._phrases.find(corpus, n_threads, overlapping=True)
            topics = np.array([self.terms[term] for term in self._phrases.terms])
            note(spans.positions, topics[spans.phrases])
        return found

    def _inside_phrases(self, terms: list[str]) -> Iterable[NDArray[np.int32]]:
        """For each topic, a table of the merged terms that have one of its seeds as a part."""
        tables: dict[int, NDArray[np.int32]] = defaultdict(lambda: np.full(len(terms), -1, "i4"))
        for number, term in enumerate(terms):
            for part in word_runs(term) if " " in term else ():
                if (topic := self.terms.get(part)) is not None:
                    tables[topic][number] = topic
        return tables.values()

    @cached_property
    def _phrases(self) -> PhraseSet:
        return PhraseSet([tuple(t.split(" ")) for t in self.terms if " " in t], by_pattern=False)

    def __getstate__(self) -> State:
        return {"names": self.names, "forms": self.forms, "terms": self.terms}

    def _state(self) -> State:  # as pairs, so that a user's word is never read as a key of ours
        return {"names": self.names, "tables": [list(t.items()) for t in (self.forms, self.terms)]}

    @classmethod
    def _restore(cls, state: State) -> "SeedRule":
        names = stored_strings(state, "names")
        forms, terms = map(dict, state["tables"])
        for word, topic in [*forms.items(), *terms.items()]:
            expect(type(word) is str and type(topic) is int and 0 <= topic < len(names), "seeds")
        return cls(names, forms, terms)


@dataclass(frozen=True, eq=False)
class ModelRule(TopicRule):
    """A text is in its top topic, and in each whose share reaches that topic's threshold."""

    names: list[str]
    model: TopicModel
    thresholds: NDArray[np.float64]

    @classmethod
    def learn(cls, model: TopicModel, threshold: Any) -> "ModelRule":
        given, ids = model.topic_names_, model.topic_ids_
        names = [
            name if [BACKGROUND, *given].count(name) == 1 else f"{name} ({topic})"
            for name, topic in zip(given, ids, strict=True)
        ]
        places = {str(key): place for keys in (ids, names) for place, key in enumerate(keys)}
        thresholds = np.full(len(names), USUAL_THRESHOLD)
        if isinstance(threshold := check_threshold(threshold), dict):
            for key, value in threshold.items():
                if str(key) not in places:
                    raise ValueError(f"threshold names {key!r}, but the topics are {names}")
                thresholds[places[str(key)]] = value
        elif isinstance(threshold, list) and len(threshold) != len(names):
            raise ValueError(f"threshold has {len(threshold)} values for {len(names)} topics")
        else:
            thresholds[:] = threshold
        return cls(names, model, thresholds)

    def _find(self, corpus: Corpus, n_threads: int) -> Members:
        applier, found = replace(self.model._applier(), n_threads=n_threads), []
        for shares, top, n_known in applier.assign(applier.read(corpus).evidence):
            is_top = top[:, None] == np.arange(len(self.names))
            found.append(is_top | (shares >= self.thresholds) & (n_known > 0)[:, None])
        return np.concatenate(found)

    @classmethod
    def _restore(cls, state: State) -> "ModelRule":
        model = stored(state, "model", TopicModel)
        names = stored_strings(state, "names", len(model.topic_ids_))
        return cls(names, model, stored_array(state, "thresholds", "f8", (len(names),), 1.001))


def check_threshold(threshold: Any) -> float | list[float] | dict[Any, float]:
    if isinstance(threshold, Mapping):
        return {key: check_number(f"threshold[{key!r}]", v, 0, 1) for key, v in threshold.items()}
    if isinstance(threshold, list | tuple | np.ndarray):
        return [check_number("each threshold", value, 0, 1) for value in threshold]
    return check_number("threshold", threshold, 0, 1)


def _unshared(words: Iterable[str], topics: list[int]) -> dict[str, int]:
    holders: dict[str, set[int]] = defaultdict(set)
    for word, topic in zip(words, topics, strict=True):
        holders[word].add(topic)
    return {word: own.pop() for word, own in holders.items() if word and len(own) == 1}
