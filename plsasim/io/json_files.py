"""JSON Lines and JSON. One reader takes both, as people use either extension for either."""

import json
import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from plsasim.io.limits import TOO_DEEP
from plsasim.io.records import SAMPLE_ROWS, Input, Record, Row, in_runs
from plsasim.io.text_column import MIN_WORDS, Naming, count_words, fold, listed, naming
from plsasim.io.values import Parts, as_json, plain, rows_of

# Twitter's archive assigns its array to a variable.
OPENING = re.compile(r"\s*(?:[\w.]+ = (?=\[))?(\[)?")
LOOKS_LIKE_JSON = re.compile(r'\s*([\w.]+ = )?(\[\s*)?\{\s*"[^\n]*?"\s*:|\s*\[\s*"[^\n]*"\s*[,\]]')
GAP = re.compile(r"[\s,;\ufeff]*")  # files joined by `cat` keep their byte-order marks
ENVELOPE_KEYS = {"comment", "description", "message", "query"}  # an export says this of itself
LONGEST_TOKEN = 16  # an error this close to the end of a piece may be a token cut in two
DEEPEST_ROWS = 5


def read_json(head: str, pieces: Iterable[str], source: Input) -> Iterator[Record]:
    opening: Any = OPENING.match(head)
    head = "\n" * opening[0].count("\n") + head[opening.end() :]
    values = _values(chain([head], pieces), source, in_array=bool(opening[1]))
    first = list(islice(values, 2))
    if first and isinstance(top := first[0][1], dict):
        is_whole = len(first) == 1 and not opening[1]
        if is_whole and (rows := _unwrap(top, source)) is not None:
            source.unit, first = "record", list(enumerate(rows, 1))
        elif max(map(count_words, top.values()), default=0) < MIN_WORDS and (
            _inner_rows(top, source) and not _text_keys(top, source.wanted)
        ):  # pages of results
            pages, first = chain(first, values), []
            values = ((n, row) for n, page in pages for row in _inner_rows(page, source))
    for number, value in chain(first, values):
        if isinstance(value, dict):
            yield number, _message(value)
        elif value is None or isinstance(value, str):
            yield number, value or ""
        else:
            shown = "".join(islice(json.JSONEncoder(ensure_ascii=False).iterencode(value), 40))
            raise ValueError(
                f'{source.place(number)}: expected an object such as {{"text": "..."}} or a '
                f"string, not {shown[:40]}"
            )


def _values(pieces: Iterable[str], source: Input, *, in_array: bool) -> Iterator[tuple[int, Any]]:
    """Each value, or each item of the array, after its line."""
    decode, is_closed = json.JSONDecoder().raw_decode, False

    def parse(text: str, line: int, is_last: bool) -> Generator[tuple[int, Any], None, str]:
        nonlocal is_closed
        start = end = 0
        try:
            while (following := GAP.match(text, end).end()) < len(text):  # type: ignore[union-attr]
                line, start = line + text.count("\n", start, following), following
                if is_closed:
                    raise ValueError("more follows the array; a line should hold an object")
                if is_closed := in_array and text[start] == "]":
                    end = start + 1
                    continue
                value, end = decode(text, start)
                yield line, value
            if is_last and in_array and not is_closed:
                raise ValueError("the array is cut short")
        except RecursionError:
            raise ValueError(f"{source.place(line)}: {TOO_DEEP}") from None
        except ValueError as error:
            at, cause = getattr(error, "pos", start), getattr(error, "msg", str(error))
            is_cut = at > len(text) - LONGEST_TOKEN or cause.startswith("Unterminated")
            if is_cut and not is_last:
                return text[start:]
            later = text.count("\n", start, at)
            cause = cause.removesuffix(" at") + f", noticed on line {line + later}" * bool(later)
            raise ValueError(f"{source.place(line)}: this is not valid JSON ({cause})") from None
        return ""

    return in_runs(pieces, parse)


def _message(row: Row) -> Row:
    """A row as its reader sees it, from the shapes that social networks export."""
    if len(row) == 1 and isinstance(inner := next(iter(row.values())), dict):
        row = row if naming(next(iter(row))) == Naming.SURE else inner
    text = row.get("text")
    if isinstance(text, list) and any(isinstance(span, dict) for span in text):  # Telegram
        spans = (span.get("text", "") if isinstance(span, dict) else span for span in text)
        row["text"] = "".join(span for span in spans if isinstance(span, str))
    elif isinstance(whole := row.get("extended_tweet"), dict):
        row["text"] = whole.get("full_text", text)
    elif "subtype" in row and str(row["subtype"]).startswith(("channel_", "group_")):  # Slack
        row["text"] = ""
    return row


def _text_keys(row: Any, wanted: Sequence[str]) -> list[str]:
    items = row.items() if isinstance(row, dict) else ()
    texts = (k for k, v in items if isinstance(v, str) or (k == "text" and isinstance(v, list)))
    return [key for key in texts if naming(key, wanted)]


def _inner_rows(whole: Any, source: Input) -> list[Any]:
    """The rows of the outermost arrays whose objects have a text."""
    level = [whole]
    for _ in range(DEEPEST_ROWS):
        found: dict[str, list[Any]] = {}
        parts = [part for row in level if isinstance(row, dict) for part in row.items()]
        for key, part in parts:
            rows = part[:SAMPLE_ROWS] if isinstance(part, list) else []
            rows = [row.get("data", row) for row in rows if isinstance(row, dict)]  # Reddit's
            if any(_text_keys(row, source.wanted) for row in rows):
                found.setdefault(key, []).extend(part)
        if len(found) > 1:
            raise ValueError(f"{source.name} holds several arrays ({listed(found)}); save one")
        if found:
            return found.popitem()[1]
        level = [row for _, part in parts for row in (part if isinstance(part, list) else [part])]
        level = [row for row in level if not _text_keys(row, source.wanted)]
    return []


def _unwrap(whole: Row, source: Input) -> list[Any] | None:
    """The rows inside a file's only object, or None if that object is itself a row."""
    parts, wanted = list(whole.values()), source.wanted
    lists = {key: part for key, part in whole.items() if isinstance(part, list)}
    tables = {key: part for key, part in lists.items() if part and isinstance(part[0], dict)}
    try:
        if {"columns", "data"} <= lists.keys() and "data" not in tables:  # pandas' "split"
            names = list(map(str, whole["columns"]))
            return [dict(zip(names, row, strict=True)) for row in whole["data"]]
        if len(lists) == len(parts) > 1 and not tables:  # {column: [values]}
            return [dict(zip(whole, row, strict=True)) for row in zip(*parts, strict=True)]
    except (ValueError, TypeError) as error:
        raise ValueError(f"{source.name}: its rows or columns differ in length") from error
    is_map = bool(parts) and all(isinstance(part, dict) for part in parts)
    if is_map and (any(naming(k, wanted) for k in whole) or all(map(str.isdecimal, parts[0]))):
        labels = dict.fromkeys(chain.from_iterable(parts))  # {column: {row: value}}
        return [{key: part.get(label) for key, part in whole.items()} for label in labels]
    texts = [key for key in _text_keys(whole, wanted) if key not in lists]
    if texts and (wanted or not lists or not ENVELOPE_KEYS.issuperset(map(fold, texts))):
        return None
    if rows := _inner_rows(whole, source):
        return rows
    if is_map:  # {row: {column: value}}
        return [{"id": key, **part} for key, part in whole.items()]
    if len(tables) > 1:
        raise ValueError(f"{source.name} holds several arrays ({listed(tables)}); save one")
    for key, values in (tables or lists).items():
        if tables or (len(lists) == 1 and count_words(values) == max(map(count_words, parts))):
            return values if tables else [{key: value} for value in values]  # and not its tags
    return None


def json_lines(parts: Parts, *, as_array: bool) -> Iterator[str]:
    rows = (zip(table, row, strict=True) for table in parts for row in rows_of(table, plain))
    before = "[\n"
    for row in map(as_json, map(dict, rows)):
        yield before + row if as_array else row + "\n"
        before = ",\n"
    if as_array:
        yield "[]\n" if before == "[\n" else "\n]\n"
