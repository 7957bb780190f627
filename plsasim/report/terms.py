"""Each topic's terms and label, and the index that the search box reads."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim.topics.model import TopicModel
from plsasim.topics.results.term_lists import TermLists

SHOWN = 15
POOL = 200  # the terms of a topic that the slider reorders; further down, high lift is noise
SEARCHED = 10_000  # the commonest terms, searchable even if they are in no pool
TOPICS_OF_A_TERM = 6
SMALLEST_SHARE_OF_A_TERM = 0.02
BALANCED_RELEVANCE = 0.6
MARKED = 30
LEAST_MERIT_OF_A_LABEL = 0.2  # against that of the topic's best term


class TopicTerms:
    """Rows are topics, in the order of `components_`, and then the hidden ones."""

    def __init__(self, model: TopicModel) -> None:
        self.model, self.lists = model, model._fitted.curation.lists
        self.ownership = self.lists.ownership
        self.shown = self.lists.readable(SHOWN)
        self.pools = [_pool(self.lists, row, shown) for row, shown in enumerate(self.shown)]

    def relevance(self, row: int, columns: Any) -> NDArray[np.float64]:
        """The exponential of Sievert and Shirley's relevance, with weight on both sides."""
        merits, ownership = self.lists.merits(row, columns), self.ownership(row, columns)
        return merits**BALANCED_RELEVANCE * ownership ** (1 - BALANCED_RELEVANCE)

    def marked(self, row: int) -> list[int]:
        """The columns to highlight in the topic's documents."""
        pool = self.pools[row]
        return [*self.shown[row], *pool[np.argsort(-self.relevance(row, pool))[:MARKED]].tolist()]

    def labels(self) -> list[str]:
        """The user's name; else the best of the leading phrases; else the top terms.

        A phrase labels one topic only: that for which it is best.
        """
        model = self.model
        terms, written = model._fitted.topics.whole_terms, model.written_terms_
        offers = []
        for row, shown in enumerate(self.shown):
            # A longer phrase may be listed in place of the one that makes the best label.
            listed = "\n".join(terms[column] for column in shown)
            top = self.pools[row][:SHOWN].tolist()
            leading = shown + [c for c in top if " " in terms[c] and terms[c] in listed]
            merits = model._fitted.topics.term_counts[leading] * self.ownership(row, leading) ** 1.5
            offers += [
                (-merit, row, written[column])
                for column, merit in zip(leading, merits, strict=True)
                if " " in terms[column] and merit >= LEAST_MERIT_OF_A_LABEL * merits.max()
            ]
        named, ids = model._fitted.curation.names, [group[0] for group in self.lists.groups]
        labels = {row: named[id_] for row, id_ in enumerate(ids) if id_ in named}
        taken = set(labels.values())
        for _, row, phrase in sorted(offers):
            if row not in labels and phrase not in taken:
                labels[row] = phrase
                taken.add(phrase)
        return [labels.get(row, name) for row, name in enumerate(model.topic_names_)]

    def index(self) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        """The page's vocabulary, and each topic's pool as places in it."""
        counts = self.model._fitted.topics.term_counts
        commonest = np.argsort(-counts, kind="stable")[:SEARCHED]
        pools = self.pools[: len(self.model.topic_ids_)]
        columns = np.unique(np.concatenate([commonest, *pools]))
        shares = self.ownership(np.arange(len(pools))[:, None], columns)
        rows, places = np.nonzero(shares >= SMALLEST_SHARE_OF_A_TERM)
        order = np.lexsort((-shares[rows, places], places))
        rows, places = rows[order], places[order]
        leading = np.arange(len(places)) - np.searchsorted(places, places) < TOPICS_OF_A_TERM
        rows, places = rows[leading], places[leading]
        terms = [self.model._fitted.topics.whole_terms[column] for column in columns.tolist()]
        written = [self.model.written_terms_[column] for column in columns.tolist()]
        vocabulary = {
            "written": written,
            "lemmas": [
                "" if term == form else term for term, form in zip(terms, written, strict=True)
            ],
            "counts": counts[columns].round().astype(np.int64),
            "starts": np.searchsorted(places, np.arange(len(columns) + 1)),
            "rows": rows,
            "percents": (100 * shares[rows, places]).round().astype(np.int64),
        }
        return vocabulary, [
            {
                "terms": np.searchsorted(columns, pool),
                "merits": self.lists.merits(row, pool),
                "probabilities": self.lists.weights(row, pool),
                "ownership": self.ownership(row, pool),
            }
            for row, pool in enumerate(pools)
        ]


def _pool(lists: TermLists, row: int, shown: list[int]) -> NDArray[np.intp]:
    """The most probable columns that the topic may list, down to the last one shown at least."""
    depth = POOL
    while not set(shown).issubset(ranking := lists.ranking(row, depth)):
        depth *= 2
    return np.array(lists.listable(row, ranking) or shown, np.intp)
