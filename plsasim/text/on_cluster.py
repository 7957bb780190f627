"""Documents on a Dask cluster: analysing them there, and a `Corpus` that stands for them."""

import sys
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from plsasim._base.partitions.parts import Parts
from plsasim.text.analyzer import Analyzer
from plsasim.text.corpus import Corpus, as_corpus
from plsasim.text.inputs import batched_texts
from plsasim.text.parts import CorpusParts, CountedLexicon
from plsasim.text.repeats.boilerplate import NO_PASSAGES, with_boilerplate
from plsasim.text.repeats.learning import learn_from_parts

HEAD_CHARACTERS = 300_000  # tell the collection's main language
PART_CHARACTERS = 20_000_000
UNLIMITED = 2**50  # a partition is in memory already, and a word that is rare in it may be common


class Spooled(NamedTuple):
    """Texts that wait on this machine's disk for a cluster."""

    parts: Parts[list[str]]
    n_documents: int

    @classmethod
    def of(cls, texts: Iterable[str], n_workers: int) -> "Spooled":
        """Small collections are cut finer, so that every worker has a part."""
        lengths = array("q")
        measured = (lengths.append(len(text) + 1) or text for text in texts)  # type: ignore[func-returns-value]
        parts = Parts(batched_texts(measured, PART_CHARACTERS), memory=0)
        if len(parts) < 2 * n_workers:
            size = sum(lengths) // (2 * n_workers) + 1
            parts = Parts(batched_texts(chain.from_iterable(parts), size), memory=0)
        return cls(parts, len(lengths))


@dataclass(frozen=True, eq=False, repr=False)
class SpreadCorpus(Corpus):
    """It has the whole collection's lexicon and counts, but no tokens: `in_parts` reaches those."""

    elsewhere: CorpusParts | None = None


def has_cluster() -> bool:
    if "distributed" not in sys.modules:
        return False
    from plsasim._base.partitions.cluster import current_client

    return current_client() is not None


def partitions(documents: Any) -> list[Any]:
    """A bag's or a column's, as Dask's delayed values."""
    if getattr(documents, "ndim", 1) != 1 or not hasattr(documents, "npartitions"):
        raise TypeError(
            "X must be a Dask bag of texts or one column of a dataframe, such as frame['text'], "
            f"not a {type(documents).__name__}"
        )
    if not hasattr(documents, "ndim"):  # a bag's partition may be a generator, good for one reading
        documents = documents.map_partitions(list)
    return list(documents.to_delayed())


def one_by_one(documents: Any) -> Iterator[Any]:
    """The documents of a bag or a column, brought here a partition at a time."""
    import dask

    for partition in partitions(documents):
        yield from dask.delayed(list)(partition).compute(scheduler="synchronous")


def spread_corpus(texts: Any, analyzer: Analyzer | None, memory: int) -> Corpus:
    """Analyse `WorkerParts` of texts where they are. Only lexicons and counts come back."""
    is_new = analyzer is None or analyzer.boilerplate is None
    for number in range(len(texts)):  # all parts must share what the first teaches the analyzer
        if taught := next(texts.only(number).map(partial(_taught, analyzer))):
            analyzer = taught
            break
    if is_new and analyzer:  # boilerplate is learnt from all the parts, once they are analysed
        analyzer = replace(analyzer, boilerplate=NO_PASSAGES)
    parts = texts.derive(partial(_analysed, analyzer))
    if is_new and analyzer and not (analyzer.keep_repeats or analyzer.is_verbatim):
        analyzer = replace(analyzer, boilerplate=(keys := learn_from_parts(parts)))
        parts = parts.derive(partial(with_boilerplate, keys=keys, n_threads=1))
    whole, languages, term_numbers, terms = CountedLexicon(), Counter[str](), [], []
    analyzer = analyzer or Analyzer()
    for lexicon, counts, own_languages in parts.map(_summary):
        term_numbers.append(np.zeros(len(lexicon.terms), np.int32))
        terms.append((lexicon.term_ids, whole.add(lexicon, counts)))
        languages.update(own_languages)
    lexicon = whole.finish()
    for numbers, (own_terms, analyses) in zip(term_numbers, terms, strict=True):
        numbers[own_terms] = lexicon.term_ids[analyses]
    corpus = SpreadCorpus(
        analyzer,
        lexicon,
        np.zeros(0, np.int32),
        np.zeros(languages.total() + 1, np.int64),
        dict(languages.most_common()),
        memory=memory,
        elsewhere=CorpusParts(parts, list(term_numbers)),
    )
    vars(corpus)["analysis_counts"] = whole.counts
    return corpus


def _taught(analyzer: Analyzer | None, documents: Iterable[Any]) -> Analyzer | None:
    head, size = [], 0
    for document in documents:
        head.append(document)
        size += len(document) if hasattr(document, "__len__") else 0
        if size >= HEAD_CHARACTERS:
            break
    return as_corpus(head, analyzer, 1).analyzer if size else None


def _analysed(analyzer: Analyzer | None, documents: Iterable[Any]) -> Corpus:
    return as_corpus(list(documents), analyzer, 1, UNLIMITED)


def _summary(part: Corpus) -> tuple[Any, ...]:
    return part.lexicon, part.analysis_counts, part.languages
