"""Finding and masking contact and card details in plain text."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from plsasim.privacy.contacts import FLAGS, KINDS, SIGN
from plsasim.privacy.digits import identifiers
from plsasim.privacy.names import is_ordinary

NAME = "[name]"
_WORD = re.compile(r"[^\W_]+")
_RUSSIAN_ENDING = re.compile(r"(?<=[а-я]{3})(?:ого|[аеиоуыэюяйьм]){1,5}$")
_SHORTEST_KNOWN_NUMBER = 4
_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # from the full-width forms


class Detail(NamedTuple):
    start: int
    end: int
    mask: str


def masked(text: str, known: Iterable[str] = ()) -> str:
    """The text with a mask such as "[e-mail]" in place of each detail."""
    return with_masks(text, find_details(text, known))


def find_details(text: str, known: Iterable[str] = ()) -> list[Detail]:
    """The details in order, without overlaps. `known` are further ones, such as names."""
    narrow = text if text.isascii() else text.translate(_NARROW)
    numbers = (Detail(*span, "[number]") for span in identifiers(narrow))
    found = [*_by_pattern(narrow), *numbers, *_known(text, known)]
    details: list[Detail] = []
    for detail in sorted(found, key=lambda detail: (detail.start, -detail.end)):
        if details and detail.start <= details[-1].end + (detail.mask == details[-1].mask == NAME):
            details[-1] = details[-1]._replace(end=max(details[-1].end, detail.end))
        else:
            details.append(detail)
    return details


def may_have_details(text: str) -> bool:
    """A quick test, which most words fail."""
    return not text.isalpha() and SIGN.search(text) is not None


def with_masks(text: str, details: Iterable[Detail], offset: int = 0) -> str:
    """For a text that starts `offset` characters into the one that has the details.

    The rest of a detail that began earlier is dropped, so that the parts add up to the whole.
    """
    pieces, done = [], 0
    for start, end, mask in details:
        if offset < end and start < offset + len(text):
            pieces += [text[done : start - offset], mask] if start >= offset else []
            done = end - offset
    return "".join(pieces) + text[done:]


def stems(text: str) -> list[str]:
    """Words as names are compared: in any case, and with any Russian ending."""
    words = _WORD.findall(text.replace("İ", "I").lower().replace("ё", "е"))  # "İ" would split
    return words if text.isascii() else [_RUSSIAN_ENDING.sub("", word) for word in words]


def _by_pattern(text: str) -> Iterator[Detail]:
    for mask, hint, pattern, spares in KINDS if may_have_details(text) else ():
        if re.search(hint, text):
            for match in re.finditer(pattern, text, FLAGS):
                if not (spares and spares(match["doubt"])):
                    yield Detail(*match.span(match.re.groupindex.get("detail", 0)), mask)


def _known(text: str, known: Iterable[str]) -> Iterator[Detail]:
    wanted = [(value, stems(value)) for value in known]
    words = list(_WORD.finditer(text)) if wanted else []
    keys = stems(text) if wanted else []
    for value, parts in wanted:
        shortest = _SHORTEST_KNOWN_NUMBER if value.isdecimal() else 2
        if len("".join(parts)) < shortest or parts[0] not in keys:
            continue
        mask = "[private]" if any(map(str.isdecimal, value)) else NAME
        for i, key in enumerate(keys):
            if key == parts[0] and keys[i : i + len(parts)] == parts:
                start, end = words[i].start(), words[i + len(parts) - 1].end()
                if not _is_plain_speech(text[start:end], value):
                    yield Detail(start, end, mask)


def _is_plain_speech(written: str, value: str) -> bool:
    """As "bill" is, to a customer called Bill, and "gift card" to the login gift_card."""
    if written.isalnum():
        return written.islower() and not value.islower()
    return "_" in value and "_" not in written and is_ordinary(value)
