"""Cleaning mail and tickets: quoted replies, signatures, and lines that many documents share."""

import re
from array import array
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import chain, compress, islice, pairwise, takewhile

import numpy as np

from plsasim.text.budget import Budget
from plsasim.text.files import Columns
from plsasim.text.grouping import HashGroups, first_of_kind

MARKER_CHARS = 250  # a longer line is never a marker, which keeps every pattern's cost bounded
SIGNATURE_LINES = 12
HELD_BYTES = 4 << 20

# Lines are counted as rows of two hashes: the line's, made signed, and its document's, made odd.
_SIGN = 2**63
_ALONE = 0  # in place of a document that has only this line
_ITSELF = 2  # in a row that stands for a whole document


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
SUBJECT = _pattern(r"(re|fwd?|subject|тема):")
GREETING = _pattern(
    r"(hi|hello|hey|dear|good|здравствуйте|привет|добр\w+|уважаем\w+)\W*(\s\S+){0,2}$"
)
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


class RepeatedLines:
    """The lines, such as disclaimers and greetings, that many documents of a collection share."""

    MIN_DOCUMENTS = 5
    MIN_SHARE = 0.001
    MIN_WORDS_LEFT = 4

    def __init__(self, hashes: Iterable[int] | np.ndarray = ()) -> None:
        self.hashes = np.unique(np.fromiter(hashes, np.uint64))
        self._known = frozenset(self.hashes.tolist())

    @classmethod
    def learn(
        cls, texts: Iterable[str], budget: Budget | None = None
    ) -> tuple["RepeatedLines", Iterator[str]]:
        """Read `texts` once. Also gives the same texts back, from a temporary file."""
        budget = budget or Budget.of(None)
        spool, pairs = Columns(min(budget.columns, HELD_BYTES)), array("q")
        groups = HashGroups(2, min(budget.vocabulary, 16 * HELD_BYTES))
        for text in texts:
            spool._append({"text": text})
            hashes = frozenset(filter(None, map(_hash, text.split("\n"))))
            document = _ALONE if len(hashes) == 1 else hash(hashes) | 1
            for line in hashes:
                pairs.extend((line - _SIGN, document))
            if document != _ALONE:
                pairs.extend((hash(hashes), _ITSELF))
            if 8 * len(pairs) >= HELD_BYTES:
                groups.add(np.array(pairs, np.int64).reshape(-1, 2))
                pairs = array("q")
        groups.add(np.array(pairs, np.int64).reshape(-1, 2))
        n_documents, found = 0, [np.zeros((0, 2), np.int64)]
        for rows in groups:
            lines, documents = rows.T
            is_new = first_of_kind(lines, documents)  # copies of a document count once
            n_documents += int((is_new & (documents == _ITSELF)).sum())
            starts = np.flatnonzero(first_of_kind(lines))
            counts = np.add.reduceat(is_new * (documents & 1), starts)
            # A line that is often a whole document ("I forgot my password") is a message in itself.
            n_alone = np.add.reduceat(documents == _ALONE, starts, dtype=np.int64)
            common = (counts >= cls.MIN_DOCUMENTS) & (10 * n_alone < counts)
            found.append(np.column_stack([lines[starts], counts])[common])
        lines, counts = np.concatenate(found).T
        lines = lines[counts >= cls.MIN_SHARE * n_documents]
        replay = (text for _, part in spool.parts() for text in part["text"])
        return cls(line + _SIGN for line in lines.tolist()), replay

    def remove(self, text: str) -> str:
        """Drop the repeated lines. If hardly anything else is there, the opening line stays."""
        lines = text.split("\n")
        keep = [_hash(line) not in self._known for line in lines]
        if all(keep):
            return text
        left = WORD.finditer("\n".join(compress(lines, keep)))
        if len(list(islice(left, self.MIN_WORDS_LEFT))) < self.MIN_WORDS_LEFT:
            worded = [at for at, line in enumerate(lines) if WORD.search(line)]
            opening = (at for at in worded if not GREETING.match(lines[at].strip()[:MARKER_CHARS]))
            for at in islice(chain(opening, worded), 1):
                keep[at] = True
        return "\n".join(compress(lines, keep))


def _hash(line: str) -> int:
    """0 for a line that is never removed: one with no words, or a subject, which threads repeat."""
    line = " ".join(line.casefold().split())
    if not WORD.search(line) or SUBJECT.match(line):
        return 0
    digest = blake2b(line.encode("utf-8", "surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, "little")
