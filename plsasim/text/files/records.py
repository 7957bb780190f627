"""From the rows of any format to documents and their other columns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

from plsasim.text.files.text_column import OPTION, Naming, choose_text_columns, fold, naming

T = TypeVar("T")
# Where it is in its file ("line 7"), and a row or a bare text.
Record = tuple[str, dict[str, Any] | str]

SAMPLE_ROWS = 200
SAMPLE_CHARS = 4 << 20
BARE_TEXT = "text"  # the column of a text that came without one


def take_sample(records: Iterator[Record]) -> list[Record]:
    def values(record: Record) -> Iterable[Any]:
        return [record[1]] if isinstance(record[1], str) else record[1].values()

    return take_few(records, SAMPLE_ROWS, values)


def take_few(items: Iterator[T], most: int, values: Callable[[T], Iterable[Any]]) -> list[T]:
    """The next `most` items, or fewer if their `values` are long texts."""
    taken, size = [], 0
    for item in islice(items, most):
        taken.append(item)
        size += sum(len(value) for value in values(item) if isinstance(value, str))
        if size > SAMPLE_CHARS:
            break
    return taken


def split_records(
    records: Iterable[Record],
    name: str,
    wanted: Sequence[str],
    keep_text: bool,
    *,
    hurry: bool = False,
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each record's document and the columns to keep.

    In a `hurry`, the first record alone settles the text column if it leaves no doubt.
    """
    records = iter(records)
    sample = list(islice(records, int(hurry)))
    if not (sample and _settles_the_text(sample[0][1], wanted)):
        sample = take_sample(chain(sample, records))
    rows = [row for _, row in sample if isinstance(row, dict)]
    chosen = choose_text_columns(rows, wanted, name) if rows else []
    for place, row in chain(sample, records):
        if isinstance(row, str):
            yield _as_text(row), {(chosen or [BARE_TEXT])[0]: row} if keep_text else {}
            continue
        chosen = chosen or choose_text_columns([row], wanted, name)
        is_usual = len(chosen) == 1 and chosen[0] in row
        keys = chosen if is_usual else [_respelled(key, row) for key in chosen]
        try:
            text = _as_text(row[keys[0]] if is_usual else [row.get(key) for key in keys])
        except (TypeError, UnicodeError) as error:
            raise ValueError(
                f"{name}, {place}: the text is {error}; choose another column with {OPTION}"
            ) from None
        yield text, row if keep_text else {k: v for k, v in row.items() if k not in keys}


def _settles_the_text(row: dict[str, Any] | str, wanted: Sequence[str]) -> bool:
    if isinstance(row, str):
        return True
    return sum(naming(name, wanted) == Naming.SURE for name in row) == (len(wanted) or 1)


def _respelled(name: str, row: dict[str, Any]) -> str:
    return name if name in row else next((key for key in row if fold(key) == fold(name)), name)


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value.replace("\r\n", "\n").replace("\r", "\n") if "\r" in value else value
    if isinstance(value, list):
        return "\n\n".join(filter(None, map(_as_text, value)))
    if isinstance(value, dict):
        raise TypeError("a nested object")
    if isinstance(value, bytes):
        return _as_text(value.decode())
    return "" if value is None or value != value else str(value)
