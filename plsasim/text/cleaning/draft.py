"""A text under repair."""

import re
from collections.abc import Callable

from plsasim._kernels.damage import find_signs

NEARBY = 2_000  # characters on each side, in which the text's own spelling of a word is sought
# A repair puts this invisible character after a word that is markup there, as "RT" is in "RT @ann".
NO_TERM = "\ufff9"

Spans = list[tuple[int, int]]


class Draft:
    """Knows where each repair may be needed. Repairs spare the `named` words."""

    def __init__(self, text: str, signs: dict[str, Spans], named: frozenset[str]) -> None:
        self.text, self.named = text, named
        self._signs, self._scanned = signs, text

    @property
    def signs(self) -> dict[str, Spans]:
        if self._scanned is not self.text:
            self._signs, self._scanned = find_signs(self.text) or {}, self.text
        return self._signs

    def needs(self, sign: str) -> bool:
        """Only decoding brings new signs to light, so the other repairs need no new scan."""
        return sign in self._signs and sign in self.signs

    def update(self, text: str) -> None:
        if text != self.text:
            self.text = text

    def substitute(
        self, sign: str, pattern: re.Pattern[str], change: Callable[[re.Match[str]], str]
    ) -> None:
        """As `pattern.sub`, but reading only the words around the sign."""
        text, done = self.text, 0
        parts: list[str] = []
        for start, end in self.signs.get(sign, ()):
            for match in pattern.finditer(text, start, end):
                if (new := change(match)) != match[0]:
                    parts += text[done : match.start()], new
                    done = match.end()
        if parts:
            self.update("".join([*parts, text[done:]]))


def is_nearby(spelling: str, match: re.Match[str]) -> bool:
    return match.string.find(spelling, max(match.start() - NEARBY, 0), match.end() + NEARBY) >= 0


def is_english_around(match: re.Match[str]) -> bool:
    return is_nearby(" the ", match) or is_nearby("The ", match)
