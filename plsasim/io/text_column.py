"""Which column of a table holds the documents."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from typing import Any

OPTION = "text_column= (--text-column)"
SURE_NAMES = {"text", "текст"}
# fmt: off
TEXT_NAMES = SURE_NAMES | {
    "ab", "abstract", "abstractnote", "article", "body", "comment", "comments", "complaint",
    "content", "contents", "description", "doc", "document", "documents", "feedback", "fulltext",
    "message", "messages", "narrative", "post", "query", "question", "review", "reviews",
    "selftext", "sentence", "speech", "texts", "transcript", "tweet", "utterance",
    "аннотация", "вопрос", "документ", "жалоба", "запрос", "комментарии", "комментарий", "новость",
    "обращение", "описание", "отзыв", "отзывы", "письмо", "содержание", "содержимое", "сообщение",
    "сообщения", "статья", "тексты",
}
# fmt: on
NAME_WEIGHT = 4  # a name such as "body" counts as much as cells this many times longer
NAME_WORDS = 4  # a cell with more reads as a sentence
CLEAR_LEAD = 2.5
MIN_WORDS = 3  # in the average cell of a column that is chosen for its content alone
MOST_CHOICES = 30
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


def is_question(name: str) -> bool:
    return "?" in name or count_words(name) > NAME_WORDS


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
    rows: Sequence[dict[str, Any]], wanted: Sequence[str], where: str, questions: Mapping[str, str]
) -> list[str]:
    """The names of the text columns as the table spells them, given its first rows."""
    names = column_names(rows)
    if wanted:
        return [_find(name, names, where, questions) for name in wanted]
    sure = [name for name in names if naming(name) == Naming.SURE]
    # Rows of JSON may spell the name in different ways.
    if len(set(map(fold, sure))) == 1 and all(len(row.keys() & sure) <= 1 for row in rows):
        return sure[:1]
    if len(names) == 1:
        return names
    words = {name: _free_words(name, [row.get(name) for row in rows]) for name in names}
    free = [name for name in names if words[name]]
    # Beside "Abstract" or "content", "Funding text" or "replyContent" gains nothing by its name.
    usual = NAME_WEIGHT * max((words[n] for n in free if naming(n) >= Naming.USUAL), default=0)
    gains = {n for n in free if naming(n) >= (Naming.PARTLY if words[n] > usual else Naming.USUAL)}
    scores = {name: words[name] * (NAME_WEIGHT if name in gains else 1) for name in free}
    best, second = [*sorted(scores.values(), reverse=True), 0, 0][:2]
    is_survey = sum(is_question(questions.get(name, name)) for name in free) > 1
    if best > CLEAR_LEAD * second and not is_survey:
        return [name for name in free if scores[name] == best]
    kind, shown = ("open questions", free) if is_survey else ("columns", names)
    raise NoTextColumnError(
        f"{where}: cannot tell which column holds the text; name one or more with {OPTION}. "
        f"The {kind} are {listed(shown, questions)}"
    )


def _free_words(name: str, values: list[Any]) -> float:
    """The words that a column has in all, or 0 if it holds short values or repeated choices."""
    counts = [count_words(value) for value in values if value is not None]
    ticks = [tick for v in values if isinstance(v, str) for tick in re.split("; ?|, ", v[:1000])]
    if ticks and len(choices := set(ticks)) <= min(len(ticks) // 2, MOST_CHOICES):
        return sum(map(count_words, choices)) / len(values) * bool(naming(name))
    if naming(name):
        return sum(counts) + (not counts)
    return sum(counts) * (sum(counts) >= MIN_WORDS * len(counts))


def _find(wanted: str, names: list[str], where: str, questions: Mapping[str, str]) -> str:
    """By its name, or by how its question begins."""
    key, asked = fold(wanted), {name: questions.get(name, name) for name in names}
    alike = [wanted] if wanted in names else [name for name in names if fold(name) == key]
    alike = alike or [name for name in names if fold(asked[name]) == key]
    alike = alike or [n for n in names if is_question(asked[n]) and fold(asked[n]).startswith(key)]
    if len(alike) != 1:
        raise NoTextColumnError(
            f"{where} has {'more than one' if alike else 'no'} column {wanted!r}; "
            f"give {OPTION} one of {listed(alike or names, questions)}"
        )
    return alike[0]


def column_names(rows: Iterable[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def named_column(names: Iterable[str], candidates: Iterable[str]) -> str | None:
    """The column that has the first of these names that any has, however it is spelled."""
    names = list(names)
    spellings = {fold(name): name for name in reversed(names)}
    found = (name if name in names else spellings.get(fold(name)) for name in candidates)
    return next((name for name in found if name is not None), None)


def listed(names: Iterable[str], questions: Mapping[str, str] | None = None) -> str:
    def short(name: str) -> str:
        return repr(name if len(name) <= 160 else f"{name[:117]}...{name[-40:]}")

    asked = {name: f" ({short(q)})" for name, q in (questions or {}).items() if is_question(q)}
    shown = [short(name) + asked.get(name, "") for name in names]
    more = f" and {len(shown) - 50} more" if len(shown) > 50 else ""
    return ", ".join(shown[:50]) + more or "(none)"
