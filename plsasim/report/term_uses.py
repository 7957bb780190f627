"""Finding the terms that are parts of details, by reading a sample of their uses."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.pages import slices
from plsasim.privacy.contacts import REACH, is_cue
from plsasim.privacy.masking import may_have_details, stems
from plsasim.report.columns import ReportColumns
from plsasim.report.passages import read_passage
from plsasim.text.corpus import Corpus
from plsasim.topics.results.topics import Topics

MARGIN_TOKENS = 12
USES_SAMPLED = 24
DECISIVE_LEADS = -3, 6  # of the uses inside details over the others, at which reading stops


class TermUses:
    """Reading is slow, so it is kept for words with a sign, near a cue, or in a personal column."""

    def __init__(self, corpus: Corpus, columns: ReportColumns) -> None:
        self._corpus, self._columns = corpus, columns
        self._is_cue = np.fromiter(map(is_cue, corpus.lexicon.forms), bool, len(corpus.lexicon))

    def masks(self, topics: Topics) -> dict[int, str]:
        """By column, for the terms that an excerpt would mask in at least half of their uses."""
        corpus, written = self._corpus, topics.written
        term_ids = np.array([corpus.lexicon.term_numbers.get(term, -1) for term in topics.terms])
        counts = np.append(corpus.term_counts, 0)[term_ids]
        is_suspect = 2 * self._counts_near_cues()[term_ids] >= counts
        is_suspect |= list(map(may_have_details, written))
        if words := self._columns.personal_words():
            is_suspect |= [not words.isdisjoint(stems(term)) for term in written]
        suspects = np.flatnonzero(is_suspect & (counts > 0))
        completed = {column for column, _ in topics.endings}
        found = {}
        for column, uses in zip(suspects.tolist(), self._sample(term_ids[suspects]), strict=False):
            term, is_completed = written[column], column in completed
            if mask := _usual(self._mask_at(use, term, is_completed) for use in uses.tolist()):
                found[column] = mask
        return found

    def _mask_at(self, place: int, term: str, is_completed: bool) -> str | None:
        """Of a detail that the token overlaps, or the longer name does that it is listed as."""
        corpus, columns = self._corpus, self._columns
        row = int(corpus.offsets.searchsorted(place, "right")) - 1
        near = corpus.tokens[max(place - REACH, 0) : place + REACH + 1]
        is_plain = not (may_have_details(term) or self._is_cue[near].any())
        if is_plain and columns.personal_words(slice(row, row + 1)).isdisjoint(stems(term)):
            return None
        first, people = place - int(corpus.offsets[row]), columns.people(row)
        (form,), details = read_passage(corpus, row, first, first + 1, MARGIN_TOKENS, people)
        start = -max(term.lower().find(form.lower()), 0) if is_completed else 0
        end = start + len(term if is_completed else form)
        return next((d.mask for d in details if d.start < end and start < d.end), None)

    def _counts_near_cues(self) -> NDArray[np.int64]:
        """For each term, and last for the tokens that have none."""
        lexicon = self._corpus.lexicon
        counts = np.zeros(len(lexicon.terms) + 1, np.int64)
        for tokens in slices(self._corpus.tokens):
            near = (cues := self._is_cue.take(tokens)).copy()
            for distance in range(1, REACH + 1):
                near[distance:] |= cues[:-distance]
                near[:-distance] |= cues[distance:]
            terms = lexicon.kept_term_ids[tokens[near]] % len(counts)
            counts += np.bincount(terms, minlength=len(counts))
        return counts

    def _sample(self, term_ids: NDArray[np.intp]) -> list[NDArray[np.intp]]:
        """For each term, the places of about `USES_SAMPLED` of its tokens, in random order."""
        corpus, random = self._corpus, np.random.default_rng(0)
        chances = USES_SAMPLED / corpus.term_counts[term_ids]
        rows = np.full(len(corpus.term_counts) + 1, -1)
        rows[term_ids] = np.arange(len(term_ids))
        rows = rows[corpus.lexicon.kept_term_ids]
        is_wanted, parts, start = rows >= 0, [], 0
        for tokens in slices(corpus.tokens):
            places = np.flatnonzero(is_wanted.take(tokens))
            places = places[random.random(len(places)) < chances[rows[tokens[places]]]]
            parts.append(np.stack([start + places, rows[tokens[places]]]))
            start += len(tokens)
        found = np.hstack(parts)
        places, owners = found[:, np.lexsort((random.random(found.shape[1]), found[1]))]
        return np.split(places, owners.searchsorted(np.arange(1, len(term_ids))))


def _usual(masks: Iterable[str | None]) -> str | None:
    """The commonest, unless most are None."""
    lead, found = 0, []
    for mask in masks:
        found += [mask] if mask else []
        if (lead := lead + (1 if mask else -1)) in DECISIVE_LEADS:
            break
    return max(found, key=found.count) if found and lead >= 0 else None
