"""Cleaning mail and tickets: quoted replies and signatures."""

import re
from itertools import pairwise, takewhile

MARKER_CHARS = 250  # a longer line is never a marker, which keeps every pattern's cost bounded
SIGNATURE_LINES = 12


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


# Patterns are matched against stripped lines.
QUOTE_MARK = re.compile(r"[|:#}]?\s?>|[A-Za-z]{1,4}>|[|:#}]")
COMPARISON_OR_PROMPT = re.compile(r">=|>[$€£]?\d(?!\d*[.)] )|>>> ")
WROTE = _pattern(
    r"\b(wrote|writes|(на)?писал(а|\(а\)|\(-а\))?|пишет)( the following)?\s*(:|\.\.\.)$"
    r"|\d:\d\d.*[>)]\s?:$|^in (article|message) <.*[:>]$"
)
DATED_OPENING = _pattern(r"(on |\d|\w{2,11}, \d).{0,40}\d:\d\d")
OPENING = _pattern(rf"in (article |message )?<|{DATED_OPENING.pattern}")
ADDRESS = _pattern(r"\w@\w|<email>")
ORIGINAL = _pattern(r"[-_ ]{2,15}(original message|reply message|исходное сообщение)[-_ ]{2,15}$")
FORWARDED = _pattern(r"\W*((begin )?forwarded|пересылаемое|пересланное|начало переадресованного)")
HEADER = _pattern(
    r"\*?(?:(?P<sender>from|от|от кого)|(?P<date>sent|date|отправлено|дата)"
    r"|(?P<subject>subject|тема)|to|cc|кому|копия)\*?:"
)
FIELD = re.compile(r"[\w-]{2,30}: ")  # a message's own header
DEVICE = _pattern(
    r"(sent (from|via|with|using) (my |the )?|get |отправлено (с|из) (моего |мобильной )?)"
    r"(iphone|ipad|android|blackberry|samsung|galaxy|huawei|outlook|(yahoo )?mail for|"
    r"почты|яндекс|mail\.ru)\S*( \S+){0,3}$"
)
SIGN_OFF = _pattern(
    r"(((with )?(best|kind|warm|warmest) )?(regards|wishes)|(yours )?sincerely( yours)?|best|cheers"
    r"|yours( truly| faithfully)?|(many )?thanks( in advance)?|thank you|(заранее )?спасибо"
    r"|с уважением|с наилучшими пожеланиями|всего (доброго|хорошего))(?:[,.!]*$|, *(?P<name>.+))"
)
POSTSCRIPT = _pattern(r"(p\.? ?)?p\.? ?s\b|з\.? ?ы\b|п\. ?с\b")
WORD = re.compile(r"[^\W\d_]+")


def strip_replies(text: str) -> str:
    """The author's own lines, without quoted replies and the signature. In doubt, a line stays."""
    lines = text.replace("\r\n", "\n").split("\n")
    return "\n".join(_without_signature(_without_quotes(lines))).strip()


def _without_quotes(lines: list[str]) -> list[str]:
    filled = [index for index, line in enumerate(lines) if line.strip()]
    bare = [lines[index].strip() for index in filled]
    dropped = _marked_quotes(bare)
    history = _start_of_history(bare, dropped)
    gone = {filled[at] for at in dropped}
    end = None if history is None else filled[history]
    return [line for index, line in enumerate(lines[:end]) if index not in gone]


def _marked_quotes(lines: list[str]) -> set[int]:
    """Quoted lines and the lines that introduce them."""
    marks = {">", "|>", "| >", ":>", ": >", "#>"}  # others join once they follow "... wrote:"
    dropped: set[int] = set()
    for at, (line, following) in enumerate(pairwise([*lines, ""])):
        mark = QUOTE_MARK.match(line)
        if mark and (mark[0] in marks or mark[0][0] in marks):
            before_quote = following[:1] == ">" and not COMPARISON_OR_PROMPT.match(following)
            if at - 1 in dropped or before_quote or not COMPARISON_OR_PROMPT.match(line):
                dropped.add(at)
        elif (start := _attribution(lines, at)) is not None:
            if mark := QUOTE_MARK.match(following):
                marks.add(mark[0])
            if mark or ADDRESS.search(" ".join(lines[start : at + 1])):
                dropped.update(range(start, at + 1))
        elif len(line) <= MARKER_CHARS and (DEVICE.match(line) or ORIGINAL.match(line)):
            dropped.add(at)
    return dropped


def _attribution(lines: list[str], at: int) -> int | None:
    """Where the "On ..., Ann wrote:" that ends on this line starts: mail programs wrap it."""
    if len(lines[at]) > MARKER_CHARS or not WROTE.search(lines[at]):
        return None
    wrapped = at > 0 and len(lines[at - 1]) <= MARKER_CHARS and OPENING.match(lines[at - 1])
    return at - 1 if wrapped and not OPENING.match(lines[at]) else at


def _start_of_history(lines: list[str], dropped: set[int]) -> int | None:
    """Where earlier messages begin that have no quote marks, and so run to the end."""
    has_reply = False
    for at, (line, following) in enumerate(pairwise([*lines, ""])):
        if FORWARDED.match(line[:MARKER_CHARS]):
            return None  # what is forwarded is usually the point of the message
        if has_reply and not QUOTE_MARK.match(line) and not QUOTE_MARK.match(following):
            pasted = lines[at - 1].endswith(":")  # the author introduces it
            has_headers = not pasted and _starts_headers(lines[at : at + 7])
            if has_headers or (at in dropped and ORIGINAL.match(line)):
                return at
            if at in dropped and (start := _attribution(lines, at)) is not None:
                whole = " ".join(lines[start : at + 1])
                dated = DATED_OPENING.match(whole) and "writes" not in whole  # as newsreaders say
                if dated and not any(later[0] == ">" for later in lines[at : at + 10]):
                    return start
        has_reply |= at not in dropped and not FIELD.match(line)
    return None


def _starts_headers(lines: list[str]) -> bool:
    """Outlook's From, Sent, To and Subject. Pasted raw mail has other fields among them."""
    fields = [field.lastgroup for field in takewhile(bool, map(HEADER.match, lines)) if field]
    return fields[:1] == ["sender"] and "date" in fields[:3] and len(fields) >= 3


def _without_signature(lines: list[str]) -> list[str]:
    filled = [index for index, line in enumerate(lines) if line.strip()]
    for at in range(max(1, len(filled) - SIGNATURE_LINES), len(filled)):
        line, *below = (lines[index].strip() for index in filled[at:])
        sign_off = SIGN_OFF.match(line[:MARKER_CHARS])
        if line == "--":
            # The standard mark has a space after it. A bare one may only divide the text.
            sure = lines[filled[at]] == "-- " or any(map(ADDRESS.search, below[:4]))
            if not (sure or not below or _is_name(below[0]) or SIGN_OFF.match(below[0])):
                continue
        elif sign_off and all(map(_is_name, [sign_off["name"]] if sign_off["name"] else below[:1])):
            sure = False
        else:
            continue
        for index, later in zip(filled[at + 1 :], below, strict=True):
            if (
                POSTSCRIPT.match(later)
                or len(later) > MARKER_CHARS
                or (not sure and _is_prose(later))
            ):
                return lines[: filled[at]] + lines[index:]
        return lines[: filled[at]]
    return lines


def _is_name(line: str) -> bool:
    words = WORD.findall(line[:MARKER_CHARS])
    return (
        0 < len(words) <= 5 and all(word[0].isupper() for word in words) and line[-1] not in "?!:"
    )


def _is_prose(line: str) -> bool:
    n_plain = sum(word.islower() and word.strip(",.?!").isalpha() for word in line.split())
    return n_plain >= (1 if line[-1] in ".?!" else 3)
