"""Reading the period from dates, however a column writes them."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

READABLE = 0.9  # a column is dates if this share of its documents have one
_SAMPLE = 50
_MONTHS = {
    name: number
    for names in (
        "jan feb mar apr may jun jul aug sep oct nov dec",
        "янв фев мар апр май июн июл авг сен окт ноя дек",
    )
    for number, name in enumerate(names.split(), 1)
} | {"мая": 5}
_YEAR = r"(?P<year>[12]\d{3})"
_ANY_YEAR = r"(?P<year>[12]\d{3}|\d\d)"
_MONTH = r"(?P<month>1[0-2]|0?[1-9])"
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])"
_NAME = rf"(?P<month>{'|'.join(_MONTHS)})[a-zа-я]*\.?,?"
_WEEKDAY = r"(?:[a-z]+,? +)?"
_TIME = r"(?=$|,?\s+\d\d?[:.h]|T\d| *г)"
_PATTERNS = [
    re.compile(pattern + _TIME, re.IGNORECASE)
    for pattern in (
        # With one point, 1000.5 is an amount, and only the likes of 2020.05 are months.
        rf"(?!\d+\.\d$|(?!19|20)\d+\.\d+$){_YEAR}[-/.]{_MONTH}(?:[-/.]{_DAY})?",
        # Without its zeros or a time, 1.2.10 is a version.
        rf"(?=\d\d\.\d\d|.*\d{{4}}|.*:){_DAY}\.{_MONTH}\.{_ANY_YEAR}",
        rf"{_DAY}[-/]{_MONTH}[-/]{_ANY_YEAR}",
        rf"{_MONTH}[-/]{_DAY}[-/]{_ANY_YEAR}",
        rf"{_WEEKDAY}(?:{_DAY}[- ])?{_NAME}[- ]{_YEAR}",
        rf"{_DAY}[- ]{_NAME}[- ](?P<year>\d\d)",
        rf"{_WEEKDAY}{_NAME} {_DAY}(?:st|nd|rd|th)?,? {_YEAR}",
    )
]
_NUMBERS = {f"{n:0{width}}": n for n in range(32) for width in (1, 2)} | _MONTHS


def read_dates(texts: Sequence[str], counts: NDArray[np.int64]) -> NDArray[np.datetime64] | None:
    """The date in each text (NaT for none) as finely as it is certain, or None if not dates.

    `counts` says how many documents have each text.
    """
    sample = texts[:: max(1, len(texts) // _SAMPLE)]
    readings = []
    for pattern in _PATTERNS:
        if 2 * sum(pattern.match(text) is not None for text in sample) >= len(sample):
            dates = _read(pattern, texts)
            readings.append((counts[~np.isnat(dates)].sum(), dates))
    most = max((n_read for n_read, _ in readings), default=-1)
    if most < READABLE * counts.sum():
        return None
    dates, *rivals = [dates for n_read, dates in readings if n_read == most]
    # If every date is like 03/04/2020, only the year is certain.
    certain = all(np.array_equal(dates, rival, equal_nan=True) for rival in rivals)
    return dates if certain else dates.astype("M8[Y]")


def _full_year(year: int) -> int:
    """Two digits mean 1969 to 2068, as in POSIX."""
    return year if year > 99 else 1969 + (year - 69) % 100


def _read(pattern: re.Pattern[str], texts: Sequence[str]) -> NDArray[np.datetime64]:
    found = [match and match.group("year", "month", "day") for match in map(pattern.match, texts)]
    places = {parts: place for place, parts in enumerate(dict.fromkeys(found))}
    numbers = [
        (_full_year(int(parts[0])), _NUMBERS.get(parts[1].lower(), 1), int(parts[2] or 0))
        if parts
        else (0,) * 3
        for parts in places
    ]
    years, months, days = np.array(numbers).T
    dates = ((years - 1970) * 12 + months - 1).astype("M8[M]")
    if days[years > 0].all():
        dates = dates + (days - 1).astype("m8[D]")
    dates[years == 0] = np.datetime64("NaT", "M")
    return dates[list(map(places.__getitem__, found))]
