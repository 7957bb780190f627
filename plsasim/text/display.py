"""Showing terms as people write them: "OPEC", "United Nations", "ценные бумаги"."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from plsasim.text.languages.interface import NOMINATIVE, TAG_IDS
from plsasim.text.languages.registry import find_language
from plsasim.text.lexicon import Lexicon

# How many occurrences of another spelling one occurrence outweighs. Headings and the starts of
# sentences add capitals, and the dictionary form should win unless people hardly use it.
LOWER_CASE_WEIGHT = 3
DICTIONARY_FORM_WEIGHT = 6


def written_forms(lexicon: Lexicon, counts: NDArray[np.int64], terms: Sequence[str]) -> list[str]:
    """The best spelling of each term, given how often each analysis occurs."""
    place_of = np.full(len(lexicon.terms) + 2, -1)  # ends: absent terms, and analyses not kept
    place_of[[lexicon.term_numbers.get(term, -2) for term in terms]] = np.arange(len(terms))
    analyses = np.flatnonzero((place_of[lexicon.kept_term_ids] >= 0) & (counts > 0))
    places = place_of[lexicon.term_ids[analyses]]
    forms = [lexicon.forms[i] for i in analyses.tolist()]
    flags, grammars = lexicon.flags[analyses], lexicon.grammar_ids[analyses]
    is_phrase = np.array([" " in form for form in forms], bool)
    is_lemma = lexicon.is_dictionary_form(analyses) & ~is_phrase
    decliners = [find_language(code).nominative for code, _ in lexicon.grammars]
    is_oblique = np.array([decline is not None for decline in decliners], bool)[grammars]
    is_oblique &= ~is_lemma & (
        (flags & NOMINATIVE == 0) | (lexicon.tags[analyses] > TAG_IDS["PROPN"])
    )

    # One spelling may have several analyses, which pool their counts.
    weights = counts[analyses] * np.where(is_lemma, DICTIONARY_FORM_WEIGHT, 1)
    weights *= np.where(np.array(list(map(str.islower, forms)), bool), LOWER_CASE_WEIGHT, 1)
    numbers: dict[tuple[int, str, bool], int] = {}
    keys = zip(places.tolist(), forms, is_oblique.tolist(), strict=True)
    spellings = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
    merits = np.bincount(spellings, weights)[spellings] - is_oblique * weights.sum()
    highest = np.full(len(terms), -np.inf)
    np.maximum.at(highest, places, merits)
    best = np.flatnonzero(merits == highest[places])
    winners = dict(zip(places[best].tolist(), best.tolist(), strict=True))

    def alphabetical(i: int) -> tuple[str, str, str]:
        return forms[i], lexicon.lemmas[analyses[i]], lexicon.grammars[grammars[i]][0]

    # The order of analyses depends on that of the documents, and on how they were cut into parts.
    tied = best[np.bincount(places[best])[places[best]] > 1].tolist()
    winners |= {int(places[i]): i for i in sorted(tied, key=alphabetical, reverse=True)}

    starts_lower = np.array([form[:1].islower() for form in forms], bool)
    case_votes = np.bincount(
        places, counts[analyses] * np.where(starts_lower, LOWER_CASE_WEIGHT, -1)
    )

    written = list(terms)
    for place, i in winners.items():
        text = forms[i]
        if decline := decliners[grammars[i]]:
            if is_oblique[i]:
                words = decline(text.split(" ")) if is_phrase[i] else [lexicon.lemmas[analyses[i]]]
                text = " ".join(words)
            if case_votes[place] > 0:  # nominatives are what sentences start with
                text = text[:1].lower() + text[1:] if text[1:2].islower() else text
        written[place] = text
    return written
