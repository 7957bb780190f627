"""Telling phone, card, account and document numbers from ordinary ones.

No format is listed: a long run of digits is an identifier unless it reads as something else.
"""

import re
from collections.abc import Iterator

FEWEST_DIGITS = 7  # a local phone number
FULL_PHONE = 10  # after a plus, so many digits are never an amount
_CONTEXT = 12  # characters, in which to look for a plus or a unit

_DASH = r"\-‐‑‒–—−"
_YEAR = r"(?:1\d|20)\d\d"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_MONTH = r"(?:1[0-2]|0?[1-9])"
_TO = rf"\s?[{_DASH}/]\s?"

# These are what they seem wherever they stand, so they end a run.
_CERTAIN = re.compile(
    rf"""(?=\d)(?<!\d)(?<!\d[.,])(?:
        (?:(?<!\d[-/])|(?<=[./]\d{{4}}-))(?:
            (?:19|20)\d\d([-/.]){_MONTH}\1{_DAY}
            | {_DAY}([-/.]){_DAY}\2(?:19|20)\d\d
        )(?!\2\d|\1\d)
        | [0-2]?\d:[0-5]\d(?::[0-5]\d(?:[.,]\d{{1,9}})?)?(?:\s?[-+]\s?[01]\d:?[03]0)?
        | [1-9]\d{{0,2}}(?:,\d\d)*(?:,\d{{3}})+(?:\.\d+)?(?!,\d)
        | (?<=[$€£¥₽₹])\d{{1,9}}(?:[.,]\d\d)?(?![.,]\d|\s\d{{3}})
        | 0x[\da-fA-F]{{1,8}}
    )(?!\d)""",
    re.VERBOSE,
)
_ENOUGH_DIGITS = re.compile(rf"\d(?:\W{{0,8}}_?\d){{{FEWEST_DIGITS - 1}}}")
_RUN = re.compile(rf"\d+(?:(?:[.,]|\)\.\s?|\s?\)?\s{{0,2}}[{_DASH}/_·•*№]?\s{{0,2}}\(?\s?)\d+)*")

_ROUND = r"[1-9](?:\d{0,2}0{1,9}|\d{3}0{3,5}|\d{0,2}(?:[\s.]\d00|\s\d\d0(?=\s))?(?:[\s.]000){1,4})"
_GROUPED = r"[1-9]\d{0,2}(?:[\s.]\d{3}){1,4}(?:[.,]\d\d?)?"
_DECIMAL = r"(?:\d{1,6}[.,]\d+|\d{7,9}[.,]\d\d)"
_AMOUNT = rf"(?:{_ROUND}|{_DECIMAL}|[1-9]\d?\d?\s\d{{3}}|[1-9]\d?(?:[\s.]\d{{3}}){{2}})"
_YEARS = rf"{_YEAR}(?:{_TO}(?:{_YEAR}|\d\d))*"
_SHORT_DATE = rf"{_DAY}[-/.]{_DAY}[-/.]\d\d"
_SMALL = r"(?:[1-9]\d{0,2}|0)"
_ORDINARY = re.compile(
    "|".join(
        [
            rf"{_AMOUNT}(?:{_TO}{_AMOUNT})?",
            rf"{_GROUPED}(?<=[.,]\d\d)",
            rf"(?:\d{{1,6}}[.,]\d+(?:[\s{_DASH}/()]+|$))+",  # a row of decimals
            rf"(?:\d\d?\s)?{_YEARS}(?:[\s,()]+{_YEARS})*",
            rf"{_YEARS}[\s(){_DASH}]+(?:{_AMOUNT}|{_SMALL}|{_SMALL}{_TO}{_SMALL})",
            rf"(?:(?:{_AMOUNT}|\d{{1,4}}(?:/\d{{1,3}})?)\s?\({_YEARS}(?:\)[\s.,]*|$))+{_SMALL}?",
            rf"(?:{_YEAR}/\d{{1,4}}|\d{{1,4}}/{_YEAR}|\d\d/\d{{1,4}}|{_YEAR}/\d\d/\d)",  # symbols
            rf"(?:19|20)\d\d(?=\d{{4}}$){_MONTH}{_DAY}",
            rf"{_SHORT_DATE}(?:\s\d\d?|{_TO}{_SHORT_DATE})",
            rf"{_DAY}{_TO}{_DAY}[./]{_MONTH}[./]{_YEAR}",
            rf"(?P<lead>[1-9]\d)\d\d{_TO}(?P=lead)\d\d",  # a narrow range, such as of pages
            rf"(?:\d\d?\s?[{_DASH}]\s?\d\d?(?:\s?\(\d\d?)?(?:[\s,()]+|$))+",  # scores
        ]
    )
)
_LONGEST_ORDINARY = 100  # characters; this bounds the work on a table of numbers
_QUANTITY = re.compile(rf"(?:{_YEAR}\s)?(?:{_GROUPED}|[1-9]\d{{6,8}})(?:{_TO}{_GROUPED})?")
_CURRENCY = r"[$€£¥₽₹]|\b(?:usd|eur|gbp|rub)\b"
_UNIT_BEFORE = re.compile(rf"(?:{_CURRENCY})\s?$", re.IGNORECASE)
_UNIT_AFTER = re.compile(
    rf"\s?(?:{_CURRENCY}|dollar|euro|pound|ro?uble|people|ton|byte|руб|долл|евро|человек|тонн)",
    re.IGNORECASE,
)


def identifiers(text: str) -> Iterator[tuple[int, int]]:
    """Where each starts and ends."""
    if not _ENOUGH_DIGITS.search(text):
        return
    plain = _CERTAIN.sub(lambda certain: "~" * len(certain[0]), text)
    for run in _RUN.finditer(plain):
        start, end = run.span()
        if end - start < FEWEST_DIGITS:
            continue
        n_digits = sum(map(str.isdecimal, run[0]))
        before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
        is_dialled = n_digits >= FULL_PHONE and before.rstrip(" (").endswith("+")
        if n_digits >= FEWEST_DIGITS and (is_dialled or not _is_ordinary(run[0], before, after)):
            unopened, unclosed = (run[0].count(a) > run[0].count(b) for a, b in (")(", "()"))
            opening = re.search(rf"(?:\+ ?)?{r'[(]' * unopened}$", before)
            end += unclosed and after.startswith(")")
            end += len(extension[0]) if (extension := re.match(r" ?x\d+", after)) else 0
            yield start - len(opening[0] if opening else ""), end


def _is_ordinary(run: str, before: str, after: str) -> bool:
    if len(run) > _LONGEST_ORDINARY:
        return False
    has_unit = _UNIT_BEFORE.search(before) or _UNIT_AFTER.match(after)
    return bool(_ORDINARY.fullmatch(run) or (has_unit and _QUANTITY.fullmatch(run)))
