"""Ranked lists and tables of a corpus's bigrams."""

from collections.abc import Iterable
from typing import Any

from plsasim._base.checks import check_integer
from plsasim._base.runtime.threads import resolve_threads
from plsasim.phrases.candidates import Candidates
from plsasim.phrases.measures import MEASURES, Measure, check_measure, score_pairs
from plsasim.phrases.patterns import Patterns, check_patterns
from plsasim.phrases.phrase import Phrase
from plsasim.phrases.phrase_set import PhraseSet
from plsasim.phrases.streaming import count_token_lists, written_pairs
from plsasim.text.corpus import Corpus, as_corpus
from plsasim.text.inputs import each_document, peek


def collocations(
    corpus: Any,
    measure: Measure = "tf",
    top: int | None = 1000,
    min_count: int = 5,
    *,
    patterns: Iterable[str] | None = None,
    n_threads: int | None = None,
) -> list[Phrase]:
    """The best bigrams of a `Corpus`, raw texts or token lists, best first.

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
    sort_by: Measure = "tf",
    top: int | None = None,
    patterns: Iterable[str] | None = None,
    n_threads: int | None = None,
) -> dict[str, Any]:
    """All 17 measures of all bigrams, as columns that `pandas.DataFrame` takes.

    The columns are text, lemmas, count, and one for each of `plsasim.MEASURES`.
    """
    measures = {"order": sort_by, **{name: name for name in MEASURES}}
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
    corpus, documents = _corpus_unless_streamed(documents, patterns, n_threads)
    if corpus is None:
        candidates = count_token_lists(documents, min_count)
    else:
        candidates = Candidates(corpus, min_count, patterns, n_threads)
    scores = {name: score_pairs(candidates.table, m, n_threads) for name, m in measures.items()}
    chosen = candidates.ranking(next(iter(scores.values())), top)
    pairs = candidates.pairs(chosen)
    if corpus is None:
        texts = written_pairs(candidates, chosen)
    else:
        texts = PhraseSet(pairs, patterns=patterns).written(corpus, n_threads)
    return {
        "text": texts,
        "lemmas": pairs,
        "count": candidates.counts[chosen],
        **{name: column[chosen] for name, column in scores.items()},
    }


def _corpus_unless_streamed(
    documents: Any, patterns: Patterns | None, n_threads: int
) -> tuple[Corpus | None, Any]:
    """No corpus is made of plain token lists, since it would take more memory than their pairs."""
    if not isinstance(documents, Corpus):
        first, documents = peek(each_document(documents, "corpus"))
        if isinstance(first, list | tuple) and patterns is None:
            return None, documents
    return as_corpus(documents, None, n_threads), None
