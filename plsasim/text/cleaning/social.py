"""The markup of social networks. A handle stays in the text, where it is a token and no term."""

import re
from collections.abc import Callable

from plsasim.text.cleaning.dictionaries import is_function_word, is_listed, is_whole
from plsasim.text.cleaning.draft import NO_TERM, Draft, is_nearby

_HANDLE = r"@\w{1,50}(?:[.@-]\w{1,50}){0,4}"
_MARKER = r"(?:[Rr][Tt]|MT|HT|[Hh]/[Tt]|[Cc][Cc]|CC|[Vv]ia|VIA)"
# With no handle after it, "RT" may be the broadcaster or a laboratory's method.
_PLEA = (
    r"\ART(?=:)|RT(?= (?:if|please|pl[sz]|this|to win)\b)"
    r"|(?:(?<=\b[Pp]lease )|(?<=\b[Pp]l[sz] ))RT(?![\w-])"
)
_MARKUP = re.compile(
    rf"(?=[#CHMRVchrv])(?<![\w&/])(?:(?:#\w+)+"
    rf"|(?<!-)(?P<marker>{_MARKER}):? +\.?{_HANDLE}(?P<colon> ?:)?|(?P<plea>{_PLEA}))"
)
_OTHER_AT = re.compile(r"(?<![\w/])(?:＠|/?u/(?=[\w-]{3}))")
_PART = re.compile(r"[A-ZА-ЯЁ]?[a-zа-яё]+|[A-ZА-ЯЁ]+(?![a-zа-яё])|\d+|[^_]")
_YEAR = re.compile(r"(?:19|20)\d\d")
# Embedded posts are signed "Ann Lee (@ann) May 5, 2020".
_SIGNED_DATE = re.compile(
    r"\(@\w{1,50}\)(\s{1,3}(?:on )?(?:\w{3,9} \d\d?,?|\d\d? \w{3,9}) 20\d\d"
    r"(?: г\.| (?:at|в) \d\d?:\d\d(?:[ap]m)? [A-Z]{3})?)"
)


def repair(draft: Draft) -> None:
    def marked(match: re.Match[str]) -> str:
        rest = match[0].removeprefix(match["marker"])
        return match["marker"] + NO_TERM + rest + "\n\n" * bool(match["colon"])  # a new sentence

    if "u/" in draft.text or "＠" in draft.text:
        draft.substitute("social", _OTHER_AT, lambda _: "@")
    _repair(draft, marked, f"RT{NO_TERM}")
    if "(@" in draft.text:
        draft.update(_SIGNED_DATE.sub(lambda match: match[0].removesuffix(match[1]), draft.text))


def repair_message(draft: Draft) -> None:
    """Who is credited goes too, as no list of terms leaves a message's handles out."""
    _repair(draft, lambda _: "", "")


def _repair(draft: Draft, credit: Callable[[re.Match[str]], str], plea: str) -> None:
    def change(match: re.Match[str]) -> str:
        if match["marker"]:
            return credit(match)
        if match["plea"]:
            return plea
        return "#".join(tag and _words_of(tag, match, draft.named) for tag in match[0].split("#"))

    draft.substitute("social", _MARKUP, change)


def _words_of(tag: str, match: re.Match[str], named: frozenset[str]) -> str:
    """Two for "ClimateChange", but "iPhone", "MeToo" and "PyeongChang" are names."""
    if tag.lower() in named or f"#{tag.lower()}" in named:
        return tag
    if "_" in tag.strip("_"):
        return tag.replace("_", " ")
    parts = _PART.findall(tag)
    if len(parts) < 2 or parts[0] in ("i", "e") or is_listed(tag) or is_nearby(f" {tag}", match):
        return tag
    words = [part for part in parts if not _YEAR.fullmatch(part)]
    is_phrase = all(is_whole(word) or (word.isupper() and len(word) > 1) for word in words)
    if (is_phrase or len(words) == 1) and not all(map(is_function_word, words)):
        return " ".join(parts)
    return tag
