"""Text that was decoded with the wrong encoding: "didnâ€™t", "Ð±Ð°Ð½Ðº", "Р±Р°РЅРє", "áàíê"."""

import re

from plsasim._kernels.damage import find_signs
from plsasim.text.cleaning.dictionaries import is_listed
from plsasim.text.cleaning.draft import Draft

# Latin-1 has controls where Windows has its quotation marks and dashes.
_CONTROL = re.compile("[\x80-\x84\x86-\x9f]")
_ONLY_CONTROLS = re.compile("(?<![^\x00-\x7f])[\x80-\x84\x86-\x9f]")
_CHUNK = re.compile("[^ \t\r\n]+")
_CLOSING_QUOTE = re.compile("â€[?\ufffd]?(?![^ -~\r\n])")  # its last byte is often lost
_WESTERN_WORD = re.compile("(?<![A-Za-z])[À-ÿ¨¸]{4,}(?![A-Za-z])")
_WORDS_TRIED = 20


def repair(draft: Draft) -> None:
    draft.update(_ONLY_CONTROLS.sub(_as_windows, draft.text))
    if "mojibake" in draft.signs:
        draft.update(_as_russian(draft.text))
    if "mojibake" in draft.signs:
        from ftfy import fix_encoding

        def fix(text: str) -> str:
            return fix_encoding(text) if "mojibake" in (find_signs(text) or ()) else text

        # Whole lines give ftfy most evidence, but it gives up on one that is partly sound.
        draft.update("\n".join(map(fix, draft.text.split("\n"))))
        draft.substitute("mojibake", _CHUNK, lambda chunk: fix(chunk[0]))
        draft.update(_CONTROL.sub(_as_windows, _CLOSING_QUOTE.sub("”", draft.text)))


def _as_windows(control: re.Match[str]) -> str:
    return control[0].encode("latin-1").decode("cp1252", "ignore") or " "


def _as_russian(text: str) -> str:
    """ftfy leaves one single-byte encoding that was taken for another."""
    words = [word.encode("latin-1") for word in _WESTERN_WORD.findall(text)[:_WORDS_TRIED]]
    for encoding in ("cp1251", "koi8-r") if words else ():
        if 2 * sum(is_listed(word.decode(encoding)) for word in words) > len(words):
            western = bytes(range(0xA0, 0x100))
            return text.translate(dict(zip(western, western.decode(encoding), strict=True)))
    return text
