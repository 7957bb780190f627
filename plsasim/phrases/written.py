"""Turning phrases as people write them into the terms that a corpus has for them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from plsasim.text.language import fold
from plsasim.text.corpus import Corpus
from plsasim.text.tokens import split_words


def parse_phrases(texts: Sequence[str], corpus: Corpus) -> list[tuple[str, ...]]:
    """One tuple of terms for each text: "Rates of Interest" gives ("rate", "interest").

    A few words on their own are too little context for a tagger, so each word gets the term
    that the corpus most often gives it. A word that the corpus lacks stands for itself.
    """
    if not texts:
        return []
    lexicon = corpus.lexicon
    exact = corpus.analyzer.given in ("tokens", "tagged tokens")
    phrases = [text.split() if exact else fold(split_words(text)) for text in texts]
    wanted = {word for phrase in phrases for word in phrase}
    forms = lexicon.forms if exact else fold(lexicon.forms)
    votes: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for i in np.flatnonzero(np.fromiter(map(wanted.__contains__, forms), bool)).tolist():
        votes[forms[i]][lexicon.terms[lexicon.term_ids[i]]] += corpus.analysis_counts[i]
    term_of = {word: max(terms, key=terms.__getitem__) for word, terms in votes.items()}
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
