"""Putting tokens back together as running text."""

from collections.abc import Iterable

_CLOSING = frozenset(".,;:!?)]}%»”’…")
_OPENING = frozenset("([{«„‘$£€#@")
_JOINING = frozenset("/\\_＠．")
_CLITICS = frozenset(("n't", "'s", "'m", "'d", "'re", "'ve", "'ll"))


def spaced(forms: Iterable[str]) -> list[str]:
    """Each form, with a space in front where a writer would have put one."""
    pieces: list[str] = []
    open_quotes: set[str] = set()
    previous, glued = "", True
    for form in forms:
        if form.isspace():
            pieces.append("")
            open_quotes.clear()
            glued = not previous
            continue
        closes = form[:1] in _CLOSING and not form[-1:].isalnum()
        closes |= form.lower().replace("’", "'") in _CLITICS
        opens = form in _OPENING
        if form == "“":  # opens English quotations, and closes those that begin with „
            closes = "„" in open_quotes
            opens = not closes
            open_quotes.discard("„")
        elif form in ("„", "‘"):
            open_quotes.add("'" if form == "‘" else form)
        elif form in open_quotes:
            open_quotes.remove(form)
            closes = True
        elif form == "'" and previous.endswith("s"):
            closes = True
        elif form in ("'", '"'):
            open_quotes.add(form)
            opens = True
        joins = form in _JOINING or (form == previous and not form[:1].isalnum() and not opens)
        pieces.append(form if glued or closes or joins else " " + form)
        previous, glued = form, opens or form in _JOINING
    return pieces
