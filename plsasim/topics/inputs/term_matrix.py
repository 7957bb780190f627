"""From a corpus to counts of words and phrases, part by part."""

import warnings
from collections.abc import Sequence
from functools import partial
from itertools import pairwise, repeat
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_matrix, csr_matrix

from plsasim._base.partitions.parts import Parts
from plsasim._base.partitions.sums import sum_sparse
from plsasim._kernels.numbering import take
from plsasim.phrases.completion import FEWEST_TERMS, Contexts, count_contexts, find_completions
from plsasim.text.corpus import Corpus, Merger, apply_mergers
from plsasim.text.display import written_forms
from plsasim.text.lexicon import Lexicon
from plsasim.text.parts import CountedLexicon, in_parts
from plsasim.text.repeats.copies import Copies
from plsasim.text.vocabulary import by_frequency, count_term_ids, count_terms, select_vocabulary
from plsasim.topics.inputs.training_set import column_sums
from plsasim.topics.inputs.word_network import word_network
from plsasim.topics.settings import Settings


class TermMatrix(NamedTuple):
    parts: Parts[csr_matrix]
    part_sizes: list[int]  # in documents
    terms: list[str]
    written: list[str]  # the terms as people write them
    term_counts: NDArray[np.float64]
    mergers: tuple[Merger, ...] = ()
    endings: Sequence[tuple[int, str]] = ()  # (column, the terms that `written` adds to it)
    network: csr_matrix | None = None  # for WNTM
    sought_names: bool = False  # whether there was enough text to look for `endings`
    # Copies of pasted texts are empty rows of `parts`, but they are in `term_counts`.
    is_copy: NDArray[np.bool_] | None = None
    copies: Parts[csr_matrix] | None = None

    def cut(self, by_document: csr_matrix | None) -> list[Any]:
        """Each part's rows of another matrix, which are empty for copies too."""
        if by_document is not None and self.is_copy is not None:
            by_document = csr_matrix(by_document.multiply(~self.is_copy[:, None]))
            by_document.eliminate_zeros()
        if by_document is None or len(self.part_sizes) == 1:
            return [by_document] * len(self.part_sizes)
        return [by_document[a:b] for a, b in pairwise(np.cumsum([0, *self.part_sizes]))]


def choose_words(corpus: Corpus, min_count: int, n_threads: int) -> list[str]:
    """The vocabulary, or an error that says why there is none."""
    if not len(corpus):
        raise ValueError("there are no documents to train on")
    if min_count < (lowest := corpus.lexicon.lowest_count):
        warnings.warn(
            f"min_count acts as {lowest}: the corpus dropped rarer words to keep within its memory",
            stacklevel=2,
        )
    if words := select_vocabulary(corpus, min_count, n_threads):
        return words
    if not corpus.analysis_counts.any():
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
    settings: Settings,
    *,
    bigrams: bool = True,
) -> TermMatrix:
    """Counts of `words` and of the merged phrases, less any that merging has used up.

    With `bigrams`, the phrases are our own pairs, and may be shown with the rest of a name.
    """
    bigrams = bigrams and int(np.count_nonzero(corpus.term_counts)) >= FEWEST_TERMS
    count = partial(_count, words, mergers, bigrams, settings)
    counted = in_parts(corpus).parts.derive(count, memory=settings.counts_memory)
    whole, chosen, contexts = CountedLexicon(), dict[str, int](), []
    sizes, part_columns = [], []
    for summary in counted.map(attrgetter("summary")):
        numbers = whole.add(summary.lexicon, summary.analysis_counts)
        contexts.append(summary.contexts.renumbered(numbers))
        part_columns.append(
            np.array([chosen.setdefault(t, len(chosen)) for t in summary.terms], int)
        )
        sizes.append(summary.n_documents)
    lexicon = whole.finish()
    kept_counts = whole.counts * lexicon.kept  # the links in names are not kept
    totals = np.bincount(lexicon.term_ids, kept_counts, len(lexicon.terms)).astype(np.int64)
    term_ids = by_frequency(lexicon.terms, totals, _term_numbers(lexicon, list(chosen)))
    terms = take(lexicon.terms, term_ids)
    column_of = np.argsort([chosen[term] for term in terms]).astype(np.int32)
    part_columns = [column_of[own] for own in part_columns]

    spelt = dict(zip(terms, written_forms(lexicon, whole.counts, terms), strict=True))
    found = find_completions(lexicon, totals, Contexts.join(contexts), spelt)
    written = [found[term].written if term in found else spelt[term] for term in terms]
    endings = [(column, found[term].added) for column, term in enumerate(terms) if term in found]
    network = None
    if settings.algorithm == "wntm":
        network = sum_sparse(counted.map(partial(_network, len(terms)), part_columns))
    matrix = TermMatrix(
        counted.derive(partial(_counts, len(terms)), part_columns, memory=settings.counts_memory),
        sizes,
        terms,
        written,
        totals[term_ids].astype(float),
        (*corpus.mergers, *mergers),
        endings,
        network,
        bigrams,
    )
    return _with_copies(matrix, corpus.copies, settings) if corpus.copies else matrix


def _with_copies(matrix: TermMatrix, copies: Copies, settings: Settings) -> TermMatrix:
    columns = dict(zip(matrix.terms, range(len(matrix.terms)), strict=True))
    count = partial(_count_copies, matrix.mergers, columns, settings.n_threads)
    parts = in_parts(copies.corpus).parts.derive(count, memory=0)
    totals = sum(parts.map(column_sums), matrix.term_counts)
    return matrix._replace(term_counts=totals, is_copy=copies.rows, copies=parts)


def _count_copies(
    mergers: tuple[Merger, ...], columns: dict[str, int], n_threads: int, part: Corpus
) -> csr_matrix:
    counts = count_terms(apply_mergers(part, mergers, n_threads), columns, len(columns), n_threads)
    return counts[np.diff(counts.indptr) > 0].astype(np.float32)


class _Summary(NamedTuple):
    """What is needed of a part to choose and name the columns."""

    n_documents: int
    terms: list[str]
    lexicon: Lexicon
    analysis_counts: NDArray[np.int64]
    contexts: Contexts


class _Counted(NamedTuple):
    summary: _Summary
    counts: csr_matrix  # with the part's own terms as columns
    network: csr_matrix | None


def _count(
    words: Sequence[str],
    mergers: tuple[Merger, ...],
    bigrams: bool,
    settings: Settings,
    part: Corpus,
) -> _Counted:
    n_plain, n_threads = len(part.lexicon), settings.n_threads
    merged = apply_mergers(part, (*part.mergers, *mergers), n_threads)
    lexicon = merged.lexicon
    chosen = np.zeros(len(lexicon.terms) + 1, bool)  # the last is for words that the part lacks
    chosen[_term_numbers(lexicon, words)] = True
    chosen[lexicon.term_ids[n_plain:]] = True
    chosen = chosen[:-1] & (merged.term_counts > 0)
    term_ids = by_frequency(lexicon.terms, merged.term_counts, np.flatnonzero(chosen))
    terms, counts = take(lexicon.terms, term_ids), count_term_ids(merged, term_ids, n_threads)
    counts.data = counts.data.astype(np.float32)
    contexts = count_contexts(merged, n_plain) if bigrams else Contexts.join([])
    needed = chosen[lexicon.term_ids] & lexicon.kept & (merged.analysis_counts > 0)
    needed[contexts.runs[contexts.runs >= 0]] = True
    contexts = contexts.renumbered(needed.cumsum() - 1)
    own = lexicon.select(np.flatnonzero(needed).astype(np.int32)), merged.analysis_counts[needed]
    network = word_network(merged, terms, n_threads) if settings.algorithm == "wntm" else None
    return _Counted(_Summary(len(part), terms, *own, contexts), counts, network)


def _counts(n_terms: int, part: _Counted, columns: NDArray[np.int32]) -> csr_matrix:
    own = part.counts
    if np.array_equal(columns, np.arange(n_terms)):
        return own
    cells = own.data.copy(), columns[own.indices], own.indptr.copy()
    counts = csr_matrix(cells, (own.shape[0], n_terms))
    counts.sort_indices()
    return counts


def _network(n_terms: int, part: _Counted, columns: NDArray[np.int32]) -> csr_matrix:
    links = coo_matrix(part.network)
    return csr_matrix((links.data, (columns[links.row], columns[links.col])), (n_terms, n_terms))


def _term_numbers(lexicon: Lexicon, terms: Sequence[str]) -> NDArray[np.intp]:
    return np.fromiter(map(lexicon.term_numbers.get, terms, repeat(-1)), np.intp, len(terms))
