"""A vocabulary that grows: old terms keep their columns, and get the commoner spelling."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from plsasim.phrases.completion import FEWEST_OCCURRENCES, SHARE
from plsasim.topics.inputs.term_matrix import TermMatrix
from plsasim.topics.kernel.rows import Counters
from plsasim.topics.results.topics import Topics


@dataclass(frozen=True)
class Vocabulary:
    terms: list[str]
    written: list[str]
    term_counts: NDArray[np.float64]
    endings: Sequence[tuple[int, str]]
    spelling_leads: NDArray[np.float64]
    columns: dict[str, int]

    @classmethod
    def of(cls, topics: Topics, spelling_leads: NDArray[np.float64]) -> "Vocabulary":
        own = topics.terms, topics.written, topics.term_counts, topics.endings
        return cls(*own, spelling_leads, topics.columns)

    def with_terms(self, terms: Sequence[str]) -> tuple["Vocabulary", NDArray[np.intp]]:
        """The vocabulary with any of these distinct terms that it lacked, and their columns."""
        columns = np.fromiter(map(self.columns.get, terms, repeat(-1)), np.intp, len(terms))
        if not len(places := np.flatnonzero(columns < 0)):
            return self, columns
        new = [terms[place] for place in places.tolist()]
        columns[places] = numbers = range(len(self.terms), len(self.terms) + len(new))
        return Vocabulary(
            self.terms + new,
            self.written + new,
            np.pad(self.term_counts, (0, len(new))),
            self.endings,
            np.pad(self.spelling_leads, (0, len(new))),
            self.columns | dict(zip(new, numbers, strict=True)),
        ), columns

    def with_counts(self, matrix: TermMatrix, columns: NDArray[np.intp]) -> "Vocabulary":
        counts = self.term_counts.copy()
        counts[columns] += matrix.term_counts
        return replace(self, term_counts=counts)

    def with_spellings(self, matrix: TermMatrix, columns: NDArray[np.intp]) -> "Vocabulary":
        """Boyer and Moore's majority vote, in which a batch's spelling gets all of its uses."""
        written, endings, found = list(self.written), dict(self.endings), dict(matrix.endings)
        leads, votes = self.spelling_leads.copy(), matrix.term_counts.copy()
        could_show_name = matrix.sought_names & (SHARE * votes >= FEWEST_OCCURRENCES)
        held = map(written.__getitem__, columns.tolist())
        agrees = np.fromiter(map(str.__eq__, held, matrix.written), bool, len(columns))
        for place in np.flatnonzero(~agrees).tolist():
            column, spelling = int(columns[place]), matrix.written[place]
            if column in endings and not could_show_name[place]:
                votes[place] = 0
            elif votes[place] > leads[column]:
                written[column] = spelling
                endings.pop(column, None)
                endings |= {column: found[place]} if place in found else {}
        leads[columns] = abs(leads[columns] + np.where(agrees, votes, -votes))
        return replace(self, written=written, endings=sorted(endings.items()), spelling_leads=leads)

    def topics(
        self,
        phi: Counters,
        sizes: NDArray[np.float64],
        boosts: NDArray[np.float32] | None,
        strays: NDArray[np.uint8],
    ) -> Topics:
        own = self.terms, self.written, self.term_counts, self.endings
        topics = Topics(phi, sizes, *own, boosts, strays)
        vars(topics)["columns"] = self.columns  # or each batch would build it anew
        return topics
