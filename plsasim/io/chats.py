"""Chat logs, where a message opens with its time and its sender."""

import re
from collections.abc import Iterable, Iterator

from plsasim.io.records import Input, Record, split_lines

_DATE = r"\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4}\.?,?(?: [^\W\d]{1,5}\.?,? ?|[ T])"
_PART_OF_DAY = r"\s[^\W\d]{2,10}\.?(?: [^\W\d]{2,10})?(?= - |\])"  # "nachm.", "da noite"
_TIME = rf"\d\d?[:.h]\d\d(?:[:.]\d\d)?(?:\s?(?i:[ap]\.?\s?m\.?)|{_PART_OF_DAY})?"
OPENING = re.compile(
    rf"[\u200e\u200f\ufeff]*(?P<bracket>\[)?(?P<time>{_DATE}{_TIME}|(?=\d\d?:){_TIME})"
    r"(?(bracket)\] ?|(?: [-–] |:? |\t ?))"
    r"(?:<(?P<nick>[^>\t]{1,60})> ?|(?P<sender>[^:\t]{1,80}?) ?:(?:\s|$))?"
)
# Or the two are a heading, with the message below: "[time] Ann" or "Ann, [time]".
_STAMP, _NAME = rf"\[(?P<time>(?:{_DATE})?{_TIME})\]", r"(?P<sender>[^:\t\[]{1,60}?)(?P<nick>)"
HEADINGS = re.compile(rf"{_STAMP} {_NAME}\s*$"), re.compile(rf"{_NAME},? +{_STAMP}:?\s*$")
# In place of a picture or a message. On an iPhone, U+200E opens whatever the app itself says.
PLACEHOLDER = re.compile(
    r"\A\u200e.*|\u200e?<[^<>\n]{1,100}>$|\u200e?\b(?:image|video|audio|sticker|GIF) omitted$"
    r"|\A[^\n]{1,200}\.\w{2,4} \([^()\n]{1,30}\)$|\A(?:null|location: \S+|Missed \w+ call)\Z"
    r"|\A(?:This message was deleted|You deleted this message|(?:Данное с|С)ообщение удалено"
    r"|Вы удалили данное сообщение)\.?\Z",
    re.MULTILINE,
)
SAMPLE_CHARS = 1 << 16


def chat_opening(head: str) -> re.Pattern[str] | None:
    """What opens its messages, if it is a chat."""
    lines = list(filter(str.strip, head[:SAMPLE_CHARS].split("\n")))
    for pattern in *HEADINGS, OPENING:
        if not any(map(pattern.match, lines[:5])):
            continue
        found, least = list(map(pattern.match, lines)), 0.0
        if pattern is OPENING:
            n_sent = sum(bool(each["nick"] or each["sender"]) for each in found if each)
        else:  # a program's log has such lines too, but few have text below
            stamped = [bool(re.search(_STAMP, line[:100])) for line in lines]
            n_sent = sum(not below for each, below in zip(found, stamped[1:], strict=False) if each)
            least = 0.8 * sum(stamped)
        if n_sent >= max(2, len(found) / 20, least):
            return pattern
    return None


def read_chat(pieces: Iterable[str], source: Input, pattern: re.Pattern[str]) -> Iterator[Record]:
    """A notice with no sender, such as "Ann joined", has no text."""
    start, opening, lines = 1, None, list[str]()
    for number, line in enumerate(split_lines(pieces), 1):
        found = pattern.match(line)
        # Within a message, "10:30 Lunch: pizza" is not laid out as the log's own times are.
        if found and not (opening and len(found["time"]) < len(opening["time"]) - 6):
            yield from _message(start, opening, lines)
            start, opening, lines = number, found, [line[found.end() :]]
        else:
            lines.append(line)
    yield from _message(start, opening, lines)


def _message(number: int, opening: re.Match[str] | None, lines: list[str]) -> Iterator[Record]:
    if opening:  # what comes before the first is a title
        sender = (opening["nick"] or opening["sender"] or "").strip("~ \u200e\u202a\u202c\u202f")
        text = PLACEHOLDER.sub("", "\n".join(lines).strip()).strip() if sender else ""
        yield number, {"time": opening["time"], "sender": sender or None, "text": text}
