"""Finishing bigrams that are only the start of a name: "Millennium Development" and "Goals"."""

import numpy as np
from numpy.typing import NDArray

from plsasim.text.corpus import Corpus
from plsasim.text.language import TAG_IDS
from plsasim.text.lexicon import Lexicon

SHARE = 0.6  # of a phrase's occurrences that one noun must follow
# In less text than this, a fixed sequence of words may be chance or a template.
FEWEST_OCCURRENCES = 10
FEWEST_TERMS = 1000

# Rows of: a phrase's analysis, that of a noun after it, how often, how often inside a longer name.
Followers = NDArray[np.int64]


def count_followers(corpus: Corpus, first_phrase: int) -> Followers:
    """For the phrases among the analyses from `first_phrase` on."""
    lexicon, tokens = corpus.lexicon, corpus.tokens
    is_noun = lexicon.kept & np.isin(lexicon.tags, [TAG_IDS["NOUN"], TAG_IDS["PROPN"]])
    nexts = np.flatnonzero(tokens[:-1] >= first_phrase) + 1
    nexts = nexts[is_noun[tokens[nexts]]]
    ends = corpus.offsets[np.searchsorted(corpus.offsets, nexts)]
    nexts, ends = nexts[ends != nexts], ends[ends != nexts]
    is_name = lexicon.tags[tokens.take([nexts, nexts + 1], mode="clip")] == TAG_IDS["PROPN"]
    pairs = tokens[nexts - 1].astype(np.int64) * len(lexicon) + tokens[nexts]
    distinct, which, counts = np.unique(pairs, return_inverse=True, return_counts=True)
    in_names = np.bincount(which[is_name.all(axis=0) & (nexts + 1 < ends)], minlength=len(counts))
    return np.column_stack([*np.divmod(distinct, max(len(lexicon), 1)), counts, in_names])


def find_endings(
    lexicon: Lexicon, term_counts: NDArray[np.int64], followers: Followers
) -> dict[str, tuple[str, str]]:
    """For each phrase that has one, the ending's term and form."""
    phrases, nouns = lexicon.term_ids[followers[:, :2].T].astype(np.int64)
    pairs, which = np.unique(phrases * len(lexicon.terms) + nouns, return_inverse=True)
    phrases, nouns = np.divmod(pairs, len(lexicon.terms))
    counts, in_names = (np.bincount(which, followers[:, column]) for column in (2, 3))
    usual = counts >= np.maximum(SHARE * term_counts[phrases], FEWEST_OCCURRENCES)
    endings = {}
    # Inside a longer name, it would only be cut a word later.
    for pair in np.flatnonzero(usual & (in_names < SHARE * counts)).tolist():
        own = followers[which == pair]
        form = lexicon.forms[np.bincount(own[:, 1], own[:, 2]).argmax()]
        endings[lexicon.terms[phrases[pair]]] = lexicon.terms[nouns[pair]], form
    return endings
