"""Turning phrases as people write them into the terms that a corpus has for them."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, combinations

import numpy as np

from plsasim.text.corpus import Corpus
from plsasim.text.encoding import encode
from plsasim.text.languages.interface import fold
from plsasim.text.tokens import split_words


def barred_phrases(corpus: Corpus) -> list[tuple[str, ...]]:
    """The analyzer's stop words that have several words."""
    return parse_phrases([entry for entry in corpus.analyzer.stop_words if " " in entry], corpus)


def parse_phrases(texts: Sequence[str], corpus: Corpus) -> list[tuple[str, ...]]:
    """One tuple of terms for each text: "Rates of Interest" gives ("rate", "interest").

    A few words on their own are too little context for a tagger, so each word gets the term
    that the corpus most often gives it. Only a word that the corpus lacks is analysed anew.
    """
    if not texts:
        return []
    lexicon = corpus.lexicon
    exact = corpus.analyzer.is_verbatim
    spelt = [text.split() if exact else split_words(text, corpus.analyzer) for text in texts]
    phrases = spelt if exact else list(map(fold, spelt))
    wanted = {word for phrase in phrases for word in phrase}
    forms = lexicon.forms if exact else fold(lexicon.forms)
    votes: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for i in np.flatnonzero(np.fromiter(map(wanted.__contains__, forms), bool)).tolist():
        votes[forms[i]][lexicon.terms[lexicon.term_ids[i]]] += corpus.analysis_counts[i]
    term_of = {word: max(terms, key=terms.__getitem__) for word, terms in votes.items()}
    if not corpus.analyzer.given and not wanted <= term_of.keys():
        _, own, tokens, _, _ = encode(spelt, corpus.analyzer, n_threads=1)
        terms = map(own.terms.__getitem__, own.term_ids[tokens].tolist())
        term_of = dict(zip(chain.from_iterable(phrases), terms, strict=True)) | term_of
    links = {
        rule.split()[1] for _, rules in lexicon.grammars for rule in rules if rule.count(" ") > 1
    }
    return [
        tuple(
            term_of.get(word, word)
            for i, word in enumerate(phrase)
            if not (word in links and 0 < i < len(phrase) - 1)
        )
        for phrase in phrases
    ]


def word_runs(term: str) -> list[str]:
    """Each run of a term's words: "a b" gives "a", "a b" and "b"."""
    words = term.split()
    return [" ".join(words[start:end]) for start, end in combinations(range(len(words) + 1), 2)]
