"""Topic coherence: how often a topic's top terms occur together in a reference corpus."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_choice, check_integer, check_strings
from plsasim._base.runtime.threads import resolve_threads
from plsasim.evaluation.cooccurrence import WHOLE_DOCUMENT, Occurrences, Words
from plsasim.evaluation.entries import match_terms
from plsasim.evaluation.measures import MEASURES, Measure
from plsasim.evaluation.term_lists import (
    check_term_lists,
    dissimilar,
    dissimilar_terms,
    is_model,
    term_lists,
)
from plsasim.text.corpus import Corpus, as_corpus
from plsasim.topics.results.counts import check_counts, is_matrix

TOP = 10
_NO_TERM: Words = ()  # fills up a topic that has under two


class Coherence(NamedTuple):
    scores: dict[str, NDArray[np.float64]]  # for each measure, one value a topic
    absent: list[list[str]]  # for each topic, the scored terms that the reference lacks
    coverage: float  # the share of the scored terms that it has


def coherence(
    topics: Any,
    corpus: Any,
    measure: str = "npmi",
    *,
    window: int | str | None = None,
    top: int | None = None,
    distinct: bool = True,
    gensim_windows: bool = False,
    n_threads: int | None = None,
) -> NDArray[np.float64]:
    """One score for each topic; higher is better. Warns of terms that `corpus` lacks.

    Parameters
    ----------
    topics : TopicModel, or list of lists of str, most probable term first
        Lemmas, written forms or phrases: "rate", "Rates", "rate of interest", "new_york".
    corpus : Corpus, raw texts or token lists; with a model, also counts in its columns
    measure : "npmi", "c_v", "umass", "tc_pmi", "tc_lcp" or "tc_pmi_nsim"
    window : int or "document"
        In kept tokens. By default 10 for NPMI, 110 for C_V, and whole documents for the rest.
    top : int
        How many terms to score. By default 10, but NPMI, C_V and UMass take a plain list whole.
    distinct : bool
        For a model, as in `top_terms`: False scores the raw ranking with its near-repeats.
    gensim_windows : bool
        Let a window forget a word when one copy of it slides out, as gensim does.
    """
    result = coherence_table(
        topics,
        corpus,
        [measure],
        window=window,
        top=top,
        distinct=distinct,
        gensim_windows=gensim_windows,
        n_threads=n_threads,
    )
    if absent := list(dict.fromkeys(chain(*result.absent))):
        warnings.warn(
            f"the reference corpus lacks {len(absent)} of the topics' terms, which count against "
            f"them: {', '.join(map(repr, absent[:5]))}. coherence_table lists them all",
            stacklevel=2,
        )
    return result.scores[measure]


def coherence_table(
    topics: Any,
    corpus: Any,
    measures: Iterable[str] = tuple(MEASURES),
    *,
    window: int | str | None = None,
    top: int | None = None,
    distinct: bool = True,
    gensim_windows: bool = False,
    n_threads: int | None = None,
) -> Coherence:
    """Several measures from one search of the corpus, and the absent terms. See `coherence`."""
    n_threads = resolve_threads(n_threads)
    names = check_strings("measures", measures)
    for name in names or [None]:
        check_choice("measure", name, MEASURES)
    top = top if top is None else check_integer("top", top, 2, 1000)
    width = _check_window(window, has_order=not is_matrix(corpus))
    topics = topics if is_model(topics) else check_term_lists(topics)
    corpus = _reference(corpus, topics, n_threads)
    lists, words = _choose_terms(topics, corpus, names, top, distinct, n_threads)

    terms = list(dict.fromkeys([_NO_TERM, *words.values()]))
    numbers = {term: number for number, term in enumerate(terms)}
    occurrences = Occurrences(terms, corpus, n_threads)
    scores, counted = {}, {}
    for name in names:
        # Two spellings of one term would always occur together, so only the first counts.
        rows = [tuple(dict.fromkeys(numbers[words[e]] for e in topic)) for topic in lists[name]]
        rows = [(*row, *[numbers[_NO_TERM]] * (2 - len(row))) for row in rows]
        key = tuple(rows), width or MEASURES[name].window
        if key not in counted:
            counted[key] = occurrences.joint_counts(*key, bool(gensim_windows))
        joints, total = counted[key]
        scores[name] = np.array([MEASURES[name].formula(joint, total) for joint in joints])

    scored = [dict.fromkeys(chain(*versions)) for versions in zip(*lists.values(), strict=True)]
    absent = [[e for e in topic if not occurrences.counts[numbers[words[e]]]] for topic in scored]
    return Coherence(scores, absent, 1 - sum(map(len, absent)) / sum(map(len, scored)))


def _choose_terms(
    topics: Any,
    corpus: Corpus,
    names: Iterable[str],
    top: int | None,
    distinct: bool,
    n_threads: int,
) -> tuple[dict[str, list[list[str]]], dict[str, Words]]:
    """The entries that each measure scores, and the corpus's terms for each entry."""
    measures: dict[str, Measure] = {name: MEASURES[name] for name in names}
    if is_model(topics):
        usual = term_lists(topics, top or TOP, distinct)
        lists = {
            name: dissimilar_terms(topics, top or TOP) if measure.dissimilar else usual
            for name, measure in measures.items()
        }
        lemmas = dict.fromkeys(chain(*chain(*lists.values())))
        return lists, match_terms(lemmas, corpus, n_threads, are_lemmas=True)
    words = match_terms(dict.fromkeys(chain(*topics)), corpus, n_threads)
    lists = {}
    for name, measure in measures.items():
        rankings = [dissimilar(topic, words) if measure.dissimilar else topic for topic in topics]
        size = top or (TOP if measure.is_sum else None)
        lists[name] = [list(islice(ranking, size)) for ranking in rankings]
    return lists, {entry: words[entry] for entry in chain(*chain(*lists.values()))}


def _check_window(window: int | str | None, has_order: bool) -> int | None:
    if isinstance(window, str):
        check_choice("window, if it is not a number,", window, ["document"])
        return WHOLE_DOCUMENT
    if window is None:
        return None if has_order else WHOLE_DOCUMENT
    if not has_order:
        raise ValueError("counts have no word order, so window must be 'document'")
    return check_integer("window", window, 2, WHOLE_DOCUMENT)


def _reference(documents: Any, topics: Any, n_threads: int) -> Corpus:
    terms = topics.terms_ if is_model(topics) else []  # an untrained model stops here
    if is_matrix(documents):
        counts = check_counts(documents)
        if not terms or counts.shape[1] != len(terms):
            raise ValueError("counts serve as a reference only for a model with the same columns")
        tokens, offsets = counts.indices.astype(np.int32), counts.indptr.astype(np.int64)
        corpus = replace(Corpus.from_tokens([terms]), tokens=tokens, offsets=offsets)
    else:
        corpus = as_corpus(documents, topics.analyzer_ if is_model(topics) else None, n_threads)
    if not len(corpus.tokens):
        raise ValueError("the reference corpus has no words")
    return corpus
