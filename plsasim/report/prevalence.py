"""Topic shares by the columns that came with the documents."""

import re
from collections.abc import Container, Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_matrix

from plsasim.io.values import as_text
from plsasim.privacy.masking import masked
from plsasim.report.dates import READABLE, read_dates
from plsasim.report.documents import Documents
from plsasim.report.numbers import read_numbers

MOST_GROUPS = 400
MOST_CELLS = 500_000  # groups x topics in all columns, which bounds the page's size
LONGEST_LABEL = 80
FEW_DOCUMENTS = 5  # smaller categories are left out when there are plenty of others
PLENTY_OF_GROUPS = 12
MOST_DISTINCT_NUMBERS = 30  # more are cut into ranges
RANGES = 10
MOST_DAYS = 120
EXCEL_EPOCH = np.datetime64("1899-12-30")  # a date that has lost its format counts days from it
_YEAR = re.compile(r"(1[5-9]|20)[0-9]{2}(\.0)?")


class Grouping(NamedTuple):
    name: str
    kind: str  # "categories", "ordered" or "time"
    labels: list[str]
    groups: NDArray[np.intp]  # of each of the column's distinct values, or -1
    positions: NDArray[np.int64] | None = None  # on the time axis


class Column:
    """A column's distinct values as text, and which documents have each. A list has several."""

    def __init__(
        self, name: str, values: list[Any], known: NDArray[np.bool_], *, is_named: bool = False
    ) -> None:
        self.name, self._is_named = name, is_named
        self.documents = np.arange(len(values))
        types = set(map(type, values))
        if types & {list, tuple}:
            lists = [v if isinstance(v, list | tuple) else [v] for v in values]
            lists = [list(dict.fromkeys(map(as_text, items))) for items in lists]
            self.documents = np.repeat(self.documents, list(map(len, lists)))
            values = list(chain.from_iterable(lists))
        elif not types <= {str, int, type(None)}:
            values = list(map(as_text, values))
        numbers = dict.fromkeys(values, -1)
        texts: dict[str, int] = {}
        for value in numbers:
            if text := "" if value is None else str(value).strip():
                numbers[value] = texts.setdefault(text, len(texts))
        codes = np.fromiter(map(numbers.__getitem__, values), np.intp, len(values))
        present = (codes >= 0) & known[self.documents]
        self.texts, self.codes, self.documents = (
            list(texts),
            codes[present],
            self.documents[present],
        )
        self.counts = np.bincount(self.codes, minlength=len(texts))

    def groupings(self, most_groups: int, fewest: int) -> Iterator[Grouping]:
        """The ways to group by this column: none if it names documents rather than kinds."""
        if np.count_nonzero(self.counts) < 2:
            return
        if (dates := self._years()) is None:
            dates = read_dates(self.texts, self.counts)
        if dates is not None:
            yield from self._periods(dates, most_groups)
        elif found := read_numbers(self.texts, self.counts):
            yield from self._numbers(*found, most_groups)
        elif not self._names_documents():
            yield self._categories(most_groups, fewest)

    def _names_documents(self) -> bool:
        return 2 * int(np.count_nonzero(self.counts == 1)) > len(self.codes)

    def _years(self) -> NDArray[np.datetime64] | None:
        # A few documents with a year each are a series; many are serial numbers.
        is_serial = self._names_documents() and len(self.codes) > MOST_DISTINCT_NUMBERS
        if is_serial and not re.search("year|год", self.name, re.IGNORECASE):
            return None
        years = [text[:4] if _YEAR.fullmatch(text) else "NaT" for text in self.texts]
        dates = np.array(years, "M8[Y]")
        return dates if self.counts[~np.isnat(dates)].sum() >= READABLE * len(self.codes) else None

    def _periods(self, dates: NDArray[np.datetime64], most_groups: int) -> list[Grouping]:
        """By year, month and day, as far as they fit; first the finest with full periods."""
        usable = ~np.isnat(dates) & (self.counts > 0)
        finest = np.datetime_data(dates.dtype)[0]
        found = []
        for unit, word in [("Y", "year"), ("M", "month"), ("D", "day")][: "YMD".index(finest) + 1]:
            periods, places = np.unique(dates[usable].astype(f"M8[{unit}]"), return_inverse=True)
            if 2 <= len(periods) <= {"Y": np.inf, "M": most_groups, "D": MOST_DAYS}[unit]:
                groups = np.full(len(dates), -1)
                groups[usable] = places
                name = self.name if finest == "Y" else f"{self.name}, by {word}"
                labels = list(map(str, periods))
                found.append(Grouping(name, "time", labels, groups, periods.astype(np.int64)))
        return sorted(found, key=lambda grouping: len(grouping.labels) < 8)

    def _numbers(
        self, numbers: NDArray[np.float64], unit: str, most_groups: int
    ) -> Iterator[Grouping]:
        is_missing = np.isnan(numbers)
        used = np.sort(numbers[self.codes[~is_missing[self.codes]]])
        if not len(used):
            return
        if (
            re.search(r"(?i)(?<![a-z])(date|дата)\b", self.name)
            and used[0] > 2e4
            and used[-1] < 6e4
        ):
            yield from self._periods(EXCEL_EPOCH + np.floor(numbers).astype("m8[D]"), most_groups)
            return
        if self._names_documents() and (used % 1 == 0).all():
            return
        lows = np.unique(used)
        if len(lows) > MOST_DISTINCT_NUMBERS:
            lows = np.unique(used[np.arange(RANGES) * len(used) // RANGES])
        highs = np.append(used[np.searchsorted(used, lows[1:]) - 1], used[-1])
        labels = [
            " to ".join(unit.replace("{}", _written(end), 1) for end in sorted({*ends}))
            for ends in zip(lows, highs, strict=True)
        ]
        groups = np.where(is_missing, -1, np.searchsorted(lows, numbers, "right") - 1)
        yield Grouping(self.name, "ordered", labels, groups)

    def _categories(self, most_groups: int, fewest: int) -> Grouping:
        if np.count_nonzero(self.counts >= FEW_DOCUMENTS) >= PLENTY_OF_GROUPS:
            fewest = FEW_DOCUMENTS
        largest = np.argsort(-self.counts, kind="stable")[:most_groups].tolist()
        kept = [
            i for i in largest if self.counts[i] >= fewest and len(self.texts[i]) <= LONGEST_LABEL
        ]
        kept = [i for i in kept if self._is_named or masked(self.texts[i]) == self.texts[i]]
        groups = np.full(len(self.texts), -1)
        groups[kept] = np.arange(len(kept))
        return Grouping(self.name, "categories", [self.texts[i] for i in kept], groups)


def _written(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 1e5 else f"{number:g}"


def breakdowns(
    columns: Mapping[str, list[Any]], documents: Documents, named: Container[str], *, private: bool
) -> list[dict[str, Any]]:
    """Each topic's share of each group, time first. Documents with no known term are omitted.

    With `private`, so are categories of one document, which could be its id or its text.
    A category with a contact detail is shown only if its column was `named`.
    """
    n_topics, known = documents.shares.shape[1], documents.lengths > 0
    most_groups = min(MOST_GROUPS, max(20, MOST_CELLS // n_topics // max(len(columns), 1)))
    found = []
    for name, values in columns.items():
        column = Column(name, values, known, is_named=name in named)
        for grouping in column.groupings(most_groups, 1 + private):
            if len(grouping.labels) >= 2:
                found.append(_breakdown(column, grouping, documents))
    return sorted(found, key=lambda table: (table["kind"] != "time", len(table["labels"]) < 3))


def _breakdown(column: Column, grouping: Grouping, documents: Documents) -> dict[str, Any]:
    groups = grouping.groups[column.codes]
    groups, members = groups[groups >= 0], column.documents[groups >= 0]
    counts = np.bincount(groups, minlength=len(grouping.labels))
    lengths = documents.lengths[members]
    weights = (lengths / np.bincount(groups, lengths)[groups]).astype(np.float32)
    averaging = csc_matrix((weights, (groups, members)), (len(counts), len(documents)))
    means: Any = sum(averaging[:, run] @ shares for run, shares in documents.runs())
    return {
        "column": column.name,
        "name": grouping.name,
        "kind": grouping.kind,
        "labels": grouping.labels,
        "positions": grouping.positions,
        "counts": counts,
        "omitted": len(documents) - np.count_nonzero(np.bincount(members)),
        "basisPoints": (10_000 * means.T).round().astype(np.int64, order="C"),
    }
