"""Finishing bigrams that are only the start of a name: "Millennium Development" and "Goals"."""

import numpy as np

from plsasim.text.corpus import Corpus
from plsasim.text.language import TAG_IDS

SHARE = 0.6  # of a phrase's occurrences that one noun must follow
# In less text than this, a fixed sequence of words may be chance or a template.
FEWEST_OCCURRENCES = 10
FEWEST_TERMS = 1000


def find_endings(corpus: Corpus, first_phrase: int) -> dict[str, tuple[str, str]]:
    """For the phrases among the analyses from `first_phrase` on: the ending's term and form."""
    lexicon, tokens = corpus.lexicon, corpus.tokens
    if np.count_nonzero(corpus.term_counts) < FEWEST_TERMS:
        return {}
    is_noun = lexicon.kept & np.isin(lexicon.tags, [TAG_IDS["NOUN"], TAG_IDS["PROPN"]])
    nexts = np.flatnonzero(tokens[:-1] >= first_phrase) + 1
    nexts = nexts[is_noun[tokens[nexts]]]
    nexts = nexts[corpus.offsets[np.searchsorted(corpus.offsets, nexts)] != nexts]
    phrases = lexicon.term_ids[tokens[nexts - 1]].astype(np.int64)
    pairs = phrases * len(lexicon.terms) + lexicon.term_ids[tokens[nexts]]
    distinct, firsts, counts = np.unique(pairs, return_index=True, return_counts=True)
    needed = np.maximum(SHARE * corpus.term_counts[phrases[firsts]], FEWEST_OCCURRENCES)
    endings = {}
    for pair in distinct[counts >= needed].tolist():
        phrase, term = divmod(pair, len(lexicon.terms))
        places = nexts[pairs == pair]
        names = lexicon.tags[tokens.take([places, places + 1], mode="clip")] == TAG_IDS["PROPN"]
        if names.all(axis=0).mean() < SHARE:  # or the name would only be cut a word later
            commonest = np.bincount(tokens[places]).argmax()
            endings[lexicon.terms[phrase]] = lexicon.terms[term], lexicon.forms[commonest]
    return endings
