"""Which matrix a model trains on: words, words and phrases, or those with SIM's weights."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from plsasim.text.corpus import Corpus, Merger, apply_mergers
from plsasim.text.display import written_forms
from plsasim.text.vocabulary import by_frequency, select_vocabulary
from plsasim.topics.endings import find_endings


class TermMatrix(NamedTuple):
    counts: csr_matrix
    terms: list[str]
    written: list[str]  # the terms as people write them
    mergers: tuple[Merger, ...] = ()
    endings: Sequence[tuple[int, str]] = ()  # (column, the term that `written` adds to it)
    corpus: Corpus | None = None  # with the phrases merged


def choose_words(corpus: Corpus, min_count: int, n_threads: int) -> list[str]:
    """The vocabulary, or an error that says why there is none."""
    if not len(corpus):
        raise ValueError("there are no documents to train on")
    if words := select_vocabulary(corpus, min_count, n_threads):
        return words
    if not len(corpus.tokens):
        cause = "all the documents are empty"
    elif not corpus.term_counts.any():
        cause = "the documents hold only stop words, numbers and punctuation"
    elif corpus.term_counts.max() < min_count:
        cause = f"no word occurs {min_count} times; give more text, or lower min_count"
    else:
        cause = "min_count, min_df and max_df leave no word; relax them"
    raise ValueError(f"there are no terms to train on: {cause}")


def term_matrix(
    corpus: Corpus,
    words: Sequence[str],
    mergers: tuple[Merger, ...],
    n_threads: int,
    *,
    bigrams: bool = True,
) -> TermMatrix:
    """Counts of `words` and of the merged phrases, less any that merging has used up.

    With `bigrams`, the phrases are our own pairs, and may be shown with a word that ends them.
    """
    n_plain_analyses = len(corpus.lexicon)
    merged = apply_mergers(corpus, (*corpus.mergers, *mergers), n_threads)
    lexicon = merged.lexicon
    chosen = np.zeros(len(lexicon.terms), bool)
    chosen[[lexicon.term_numbers[word] for word in words]] = True
    chosen[lexicon.term_ids[n_plain_analyses:]] = True
    terms = by_frequency(merged, np.flatnonzero(chosen & (merged.term_counts > 0)))
    counts, _ = merged.to_matrix(terms=terms, n_threads=n_threads)
    written = written_forms(lexicon, merged.analysis_counts, terms)
    found = find_endings(merged, n_plain_analyses) if bigrams else {}
    endings = [(column, found[term][0]) for column, term in enumerate(terms) if term in found]
    for column, _ in endings:
        ending = found[terms[column]][1]
        lower = written[column].islower() and ending.istitle() and ending.isascii()
        written[column] += " " + (ending.lower() if lower else ending)
    return TermMatrix(counts, terms, written, merged.mergers, endings, merged)
