"""Finding the terms of a reference corpus that the entries of topic lists stand for."""

from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import chain, islice, product

import numpy as np

from plsasim.evaluation.cooccurrence import Occurrences, Words
from plsasim.phrases.written import parse_phrases
from plsasim.text.corpus import Corpus
from plsasim.text.display import written_forms

MOST_READINGS = 16  # of one phrase


def match_terms(
    entries: Collection[str], corpus: Corpus, n_threads: int, *, are_lemmas: bool = False
) -> dict[str, Words]:
    """Lemmas are taken as they are, and written forms as the corpus most often reads them.

    "Arms" may be a rare lemma or the plural of "arm". The other entries decide: one that can
    only be a written form shows that they all are.
    """
    lemmas = {entry: terms for entry in entries if (terms := _as_terms(entry, corpus))}
    if len(lemmas) == len(entries):
        return lemmas
    words = {entry: entry.replace("_", " ").split() for entry in entries}
    readings = _readings(set(chain(*words.values())), corpus)
    spelt = (all(map(readings.get, words[entry])) for entry in entries if entry not in lemmas)
    if not (are_lemmas or corpus.analyzer.is_verbatim) and any(spelt):
        lemmas = {entry: terms for entry, terms in lemmas.items() if "_" in " ".join(terms)}
    written = [entry for entry in entries if entry not in lemmas]
    parsed = parse_phrases([" ".join(words[entry]) for entry in written], corpus)
    options = {}
    for entry, usual in zip(written, parsed, strict=True):
        own = [readings[word] for word in words[entry] if word in readings]
        ways = list(islice(product(*own), MOST_READINGS)) if len(own) == len(usual) > 0 else []
        options[entry] = ways or [_as_terms(entry, corpus) or usual or (entry,)]
    return lemmas | _commonest(options, corpus, n_threads)


def _as_terms(entry: str, corpus: Corpus) -> Words | None:
    numbers, counts = corpus.lexicon.term_numbers, corpus.term_counts
    if " " not in entry and entry in numbers and counts[numbers[entry]]:  # as most are
        return (entry,)
    words = entry.replace("_", " ").split()
    ways = [[entry], ["_".join(words)], entry.split(), words]
    if corpus.mergers:  # the phrase may be merged in some places and not in others
        ways.insert(0, entry.split())
    for way in filter(None, ways):
        if all(word in numbers and counts[numbers[word]] for word in way):
            return tuple(way)
    return None


def _readings(spellings: set[str], corpus: Corpus) -> dict[str, list[str]]:
    """The kept terms that each spelling has in the corpus, likeliest first."""
    lexicon = corpus.lexicon
    wanted = np.fromiter(map(spellings.__contains__, lexicon.forms), bool, len(lexicon))
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for i in np.flatnonzero(wanted & lexicon.kept).tolist():
        votes[lexicon.forms[i]][lexicon.terms[lexicon.term_ids[i]]] += corpus.analysis_counts[i]
    terms = list(dict.fromkeys(chain(*votes.values())))
    usual = dict(zip(terms, written_forms(lexicon, corpus.analysis_counts, terms), strict=True))
    # "Writing" is more often the verb, but a list would have shown that as "write".
    return {
        word: sorted(counts, key=lambda term: (usual[term] != word, -counts[term]))
        for word, counts in votes.items()
    }


def _commonest(options: dict[str, list[Words]], corpus: Corpus, n_threads: int) -> dict[str, Words]:
    """A word in a phrase need not have its usual reading, so the phrase's own count decides."""
    doubtful = (ways for ways in options.values() if len(ways) > 1 and len(ways[0]) > 1)
    phrases = list(dict.fromkeys(chain(*doubtful)))
    found = Occurrences(phrases, corpus, n_threads).counts.tolist() if phrases else []
    counts = Counter(dict(zip(phrases, found, strict=True)))
    return {entry: max(ways, key=counts.__getitem__) for entry, ways in options.items()}
