"""Decoding what mail and web forms encode: quoted-printable, encoded words and percent signs."""

import re
from binascii import a2b_base64
from contextlib import suppress
from urllib.parse import unquote

from plsasim.text.cleaning.dictionaries import is_listed
from plsasim.text.cleaning.draft import Draft
from plsasim.text.cleaning.escapes import decode_bytes, decode_units

_ENCODED_WORD = re.compile(r"=\?([\w-]{1,20})\?([bBqQ])\?([!->@-~]{1,999})\?=(?:\s+(?==\?))?")
_QUOTED = re.compile(r"=(?:[0-9A-F]{2}|\r?\n)(?:=(?:[0-9A-F]{2}|\r?\n))*")
# Unlike "x=20" or "KEY=F1", one of these proves it, and so do two that only suggest it.
_PROOF = re.compile(
    r"=(?:[C-F][0-9A-F](?:=\r?\n)?=[89A-F][0-9A-F]|0D=0A|0A=0A|3D[\"']|20=\r?\n"
    r"|(?<=[a-z]=)92(?:[stmd]|re|ve|ll)\b)"
)
_HINT = re.compile(r"=(?:(?<=[A-Za-z,.]=)(?:20|0A|9[1-7]|A0)[A-Za-z]|(?<=[a-z]=)[C-F][0-9A-F])")
_SOFT_BREAK = re.compile(r"\b([A-Za-z]{1,30})=(?:\r?\n|([C-F][0-9A-F]))([a-z]{0,30})")

_CHUNK = re.compile(r"\S+")
_LINK = re.compile(r"://|www\.|\w\.[a-z]{2,4}/")
# No program encodes a letter or a digit, so "5%30" is something else.
_PERCENT = re.compile(r"%(?:0[9AD]|2[0-9A-F]|3[A-F]|40|[57][B-E]|[CDEF][0-9A-F]%[89AB])", re.I)
_UNITS = re.compile(r"(?:%u[0-9A-Fa-f]{4})+")


def repair(draft: Draft) -> None:
    if "=?" in draft.text:
        draft.update(_ENCODED_WORD.sub(_encoded_word, draft.text))
    if "=" in draft.text and _is_quoted_printable(draft):
        draft.update(_QUOTED.sub(lambda run: decode_bytes(_unquoted(run[0])), draft.text))
    if "%" in draft.text:
        draft.substitute("transport", _CHUNK, _without_percents)


def _unquoted(run: str) -> bytes:
    return bytes.fromhex(run.replace("=", ""))


def _encoded_word(match: re.Match[str]) -> str:
    charset, kind, data = match.groups()
    with suppress(ValueError, LookupError):
        if kind in "bB":
            return a2b_base64(data + "==").decode(charset)
        return unquote(data.replace("_", " ").replace("=", "%"), charset, "strict")
    return match[0]


def _is_quoted_printable(draft: Draft) -> bool:
    text = draft.text
    if _PROOF.search(text) or len(_HINT.findall(text)) > 1:
        return True
    for span in draft.signs.get("transport", ()):
        for left, letter, right in _SOFT_BREAK.findall(text, *span):
            if (letter and right) or (len(right) > 1 and is_listed(left + right)):
                return True
    return False


def _without_percents(chunk: re.Match[str]) -> str:
    text = chunk[0]
    if "%" not in text or _LINK.search(text):  # decoding a link would make words of its parts
        return text
    text = _UNITS.sub(lambda run: decode_units(run[0].replace("%u", "")), text)
    if _PERCENT.search(text):
        with suppress(UnicodeDecodeError):
            decoded = unquote(text.replace("+", " "), errors="strict")
            if any(map(str.isalpha, decoded)):
                return decoded
    return text
