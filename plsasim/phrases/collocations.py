"""Ranked lists and tables of a corpus's bigrams."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from plsasim._base.checks import check_integer
from plsasim._base.threads import resolve_threads
from plsasim.phrases.candidates import Candidates
from plsasim.phrases.measures import MEASURES, Measure, check_measure, score_pairs
from plsasim.phrases.patterns import check_patterns
from plsasim.phrases.phrase_set import PhraseSet
from plsasim.text.corpus import as_corpus


@dataclass(frozen=True, slots=True)
class Phrase:
    text: str  # as people write it
    lemmas: tuple[str, ...]
    count: int
    score: float

    def as_tuple(self) -> tuple[Any, ...]:
        return self.text, self.lemmas, self.count, self.score

    @classmethod
    def from_tuple(cls, row: Iterable[Any]) -> "Phrase":
        text, lemmas, count, score = row
        return cls(str(text), tuple(map(str, lemmas)), int(count), float(score))


def collocations(
    corpus: Any,
    measure: Measure = "tf",
    top: int | None = 1000,
    min_count: int = 5,
    *,
    patterns: Iterable[str] | None = None,
    n_threads: int | None = None,
) -> list[Phrase]:
    """The best bigrams of a `Corpus` or of raw texts, best first.

    `measure` is one of `plsasim.MEASURES`, or a function from `PairCounts` to an array of scores.
    `patterns`, such as ["ADJ NOUN", "NOUN of NOUN"], replace those of the text's language.
    """
    table = _table(corpus, {"score": measure}, top, min_count, patterns, n_threads)
    rows = table["text"], table["lemmas"], table["count"].tolist(), table["score"].tolist()
    return list(map(Phrase, *rows))


def collocation_table(
    corpus: Any,
    min_count: int = 5,
    *,
    sort_by: str = "tf",
    top: int | None = None,
    patterns: Iterable[str] | None = None,
    n_threads: int | None = None,
) -> dict[str, Any]:
    """All 17 measures of all bigrams, as columns that `pandas.DataFrame` takes.

    The columns are text, lemmas, count, and one for each of `plsasim.MEASURES`.
    """
    first = str(check_measure(sort_by))
    measures: dict[str, Measure] = {name: name for name in (first, *MEASURES)}
    table = _table(corpus, measures, top, min_count, patterns, n_threads)
    return {name: table[name] for name in ("text", "lemmas", "count", *MEASURES)}


def _table(
    documents: Any,
    measures: dict[str, Measure],
    top: int | None,
    min_count: int,
    patterns: Iterable[str] | None,
    n_threads: int | None,
) -> dict[str, Any]:
    """Columns, in the order that the first of `measures` gives."""
    measures = {name: check_measure(measure) for name, measure in measures.items()}
    top = None if top is None else check_integer("top", top, 0)
    min_count = check_integer("min_count", min_count, 1)
    patterns, n_threads = check_patterns(patterns), resolve_threads(n_threads)
    corpus = as_corpus(documents, None, n_threads)
    candidates = Candidates(corpus, min_count, patterns, n_threads)
    scores = {name: score_pairs(candidates.table, m, n_threads) for name, m in measures.items()}
    chosen = candidates.ranking(next(iter(scores.values())), top)
    pairs = candidates.pairs(chosen)
    return {
        "text": PhraseSet(pairs, patterns=patterns).written(corpus, n_threads),
        "lemmas": pairs,
        "count": candidates.counts[chosen].astype(np.int64),
        **{name: column[chosen] for name, column in scores.items()},
    }
