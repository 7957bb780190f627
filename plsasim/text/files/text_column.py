"""Which column of a table holds the documents."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import Any

OPTION = "text_column= (--text-column)"
SURE_NAMES = {"text", "текст"}
# fmt: off
TEXT_NAMES = SURE_NAMES | {
    "abstract", "article", "body", "comment", "comments", "complaint", "content", "contents",
    "description", "doc", "document", "documents", "feedback", "fulltext", "message", "messages",
    "narrative", "post", "query", "question", "review", "reviews", "sentence", "speech", "texts",
    "transcript", "tweet", "utterance",
    "аннотация", "вопрос", "документ", "жалоба", "запрос", "комментарии", "комментарий", "новость",
    "обращение", "описание", "отзыв", "отзывы", "письмо", "содержание", "содержимое", "сообщение",
    "сообщения", "статья", "тексты",
}
# fmt: on
NAME_WEIGHT = 4  # a name such as "body" counts as much as cells this many times longer
CLEAR_LEAD = 2.5
MIN_WORDS = 3  # in the average cell of a column that is chosen for its content alone
WORD = re.compile(r"(?<!\S)[^\s\w]*[^\W\d_]")


class Naming(IntEnum):
    """How plainly a name says that its column holds the text."""

    NONE = 0
    PARTLY = 1  # "review_body"
    USUAL = 2  # "body"
    SURE = 3  # "text"


class NoTextColumnError(ValueError):
    """The table has no such column, or none that stands out."""


def fold(name: str) -> str:
    """A name without regard to case, spaces and underscores."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name).casefold())


def count_words(value: Any) -> int:
    if isinstance(value, list):
        return sum(count_words(item) for item in value[:100] if isinstance(item, str))
    return len(WORD.findall(value, 0, 1000)) if isinstance(value, str) else 0


def naming(name: str, wanted: Sequence[str] = ()) -> Naming:
    """If the user asked for columns, only those count."""
    if wanted:
        return Naming.SURE if fold(name) in map(fold, wanted) else Naming.NONE
    if len(name) > 40:
        return Naming.NONE
    if fold(name) in TEXT_NAMES:
        return Naming.SURE if fold(name) in SURE_NAMES else Naming.USUAL
    words = re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    # The main word comes last in English ("review text") and first in Russian ("текст отзыва").
    partly = 0 < len(words) <= 3 and words[-1 if name.isascii() else 0] in TEXT_NAMES
    return Naming.PARTLY if partly else Naming.NONE


def choose_text_columns(
    rows: Sequence[dict[str, Any]], wanted: Sequence[str], where: str
) -> list[str]:
    """The names of the text columns as the table spells them, given its first rows."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    if wanted:
        return [_find(name, names, where) for name in wanted]
    sure = [name for name in names if naming(name) == Naming.SURE]
    # Rows of JSON may spell the name in different ways.
    if len(set(map(fold, sure))) == 1 and all(len(row.keys() & sure) <= 1 for row in rows):
        return sure[:1]
    if len(names) == 1:
        return names
    scores = {name: _score(name, [row.get(name) for row in rows]) for name in names}
    best, second = [*sorted(scores.values(), reverse=True), 0, 0][:2]
    if best > CLEAR_LEAD * second:
        return [name for name in names if scores[name] == best]
    raise NoTextColumnError(
        f"{where}: cannot tell which column holds the text; name one or more with {OPTION}. "
        f"The columns are {listed(names)}"
    )


def _find(wanted: str, names: list[str], where: str) -> str:
    alike = [wanted] if wanted in names else [name for name in names if fold(name) == fold(wanted)]
    if len(alike) != 1:
        raise NoTextColumnError(
            f"{where} has no column {wanted!r}; give {OPTION} one of {listed(names)}"
        )
    return alike[0]


def named_column(names: Iterable[str], candidates: Iterable[str]) -> str | None:
    """The column that has the first of these names that any has, however it is spelled."""
    names = list(names)
    spellings = {fold(name): name for name in reversed(names)}
    found = (name if name in names else spellings.get(fold(name)) for name in candidates)
    return next((name for name in found if name is not None), None)


def _score(name: str, values: list[Any]) -> float:
    counts = [count_words(value) for value in values if value is not None]
    if naming(name):
        return NAME_WEIGHT * (sum(counts) + (not counts)) / len(values)
    return sum(counts) / len(values) if sum(counts) >= MIN_WORDS * len(counts) else 0


def listed(names: Iterable[str]) -> str:
    shown = [repr(name if len(name) <= 80 else f"{name[:37]}...{name[-40:]}") for name in names]
    more = f" and {len(shown) - 50} more" if len(shown) > 50 else ""
    return ", ".join(shown[:50]) + more or "(none)"
