"""A held-out perplexity that compares models with different terms."""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from plsasim._base.runtime.threads import resolve_threads
from plsasim.evaluation.term_lists import is_model
from plsasim.text.corpus import as_corpus
from plsasim.topics.kernel.rows import new_counters
from plsasim.topics.results.inference import normalized
from plsasim.topics.results.perplexity import complete_documents

if TYPE_CHECKING:
    from plsasim.topics.model import TopicModel


class WordPerplexity(NamedTuple):
    perplexities: list[float]  # one a model
    n_words: int  # that all the models know
    share_scored: float  # of the text's kept tokens


def word_perplexity(
    models: Sequence["TopicModel"], X: Any, *, n_threads: int | None = None
) -> WordPerplexity:
    """Perplexities that can be compared whatever phrases and vocabulary each model has.

    A phrase hands its probability to its words. Every model is then cut down to the words that
    all of them know, and scored on the same unmerged tokens of the held-out text X.
    """
    n_threads = resolve_threads(n_threads)
    if not (isinstance(models, Sequence) and models and all(map(is_model, models))):
        raise TypeError("models must be a list of TopicModels")
    all_topics = [model._fitted.curation.all_topics for model in models]  # hidden ones predict too
    if len(set(map(_spelling_rules, models))) > 1 or models[0].analyzer_ is None:
        raise ValueError(
            "no perplexity compares these models, as they do not turn text into the same words: "
            "compare their coherence, or train them with the same lemmas and stemmer"
        )
    corpus = as_corpus(X, models[0].analyzer_, n_threads)
    if corpus.mergers:
        raise ValueError("words are scored one by one: pass X as it was before Phraser.transform")
    known = (set(chain.from_iterable(map(str.split, model.terms_))) for model in models)
    words = sorted(set.intersection(*known))
    counts, _ = corpus.to_matrix(terms=words, n_threads=n_threads)
    perplexities = []
    for topics in all_topics:
        phi = new_counters(len(words), topics.n_topics)
        phi[:, : topics.n_topics] = normalized(topics.components @ _spell(topics.terms, words)).T
        perplexities.append(complete_documents(counts, phi, topics.n_topics, n_threads).perplexity)
    return WordPerplexity(perplexities, len(words), float(counts.sum() / corpus.term_counts.sum()))


def _spelling_rules(model: "TopicModel") -> tuple[Any, ...] | None:
    analyzer = model.analyzer_
    return None if analyzer is None else (analyzer.given, analyzer.term_options)


def _spell(terms: Sequence[str], words: Sequence[str]) -> csr_matrix:
    """Terms x words: how often each term has each word."""
    columns = {word: column for column, word in enumerate(words)}
    rows = [[columns[word] for word in term.split() if word in columns] for term in terms]
    indptr = np.cumsum([0, *map(len, rows)])
    return csr_matrix((np.ones(indptr[-1]), list(chain(*rows)), indptr), (len(terms), len(words)))
