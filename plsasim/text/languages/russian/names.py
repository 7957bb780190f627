"""How names that the dictionary lacks decline."""

from plsasim.text.languages.russian.grammar import state

_ANY_CASE = {"nomn": 0.4, "gent": 0.3, "datv": 0.05, "accs": 0.1, "ablt": 0.05, "loct": 0.1}
_RARELY = {case: weight / 5 for case, weight in _ANY_CASE.items()}
_SUBJECT = {"nomn": 0.8, "accs": 0.1}
_OBJECT = {"gent": 0.4, "accs": 0.12}
_OBLIQUE = {"gent": 0.4, "datv": 0.15, "ablt": 0.2, "loct": 0.1}

# A row holds the stems' last letters, the form's ending, the lemma's ending, a gender and the
# weight of each case. Only the rows that match most of a form apply. "=" is for acronyms.
_HUSHING, _POSSESSIVE, _BEFORE_K = "ч ш ж ц", "ов ев ин ын", "вк кк лк нк чк шк ьк"
_RULES: list[tuple[str, str, str, str, dict[str, float]]] = [
    ("", "=", "=", "sing", _ANY_CASE),
    ("", "", "", "masc", _SUBJECT),
    ("", "", "", "sing", _RARELY),
    ("", "а", "", "masc", _OBJECT),
    ("", "а", "а", "sing", {"nomn": 0.6}),
    ("", "я", "ь", "masc", _OBJECT),
    ("", "я", "я", "sing", {"nomn": 0.4}),
    ("", "у", "", "masc", {"datv": 0.4}),
    ("", "у", "а", "sing", {"accs": 0.2}),
    ("", "у", "у", "sing", _RARELY),
    ("", "ю", "ь", "masc", {"datv": 0.4}),
    ("", "ю", "я", "sing", {"accs": 0.1}),
    ("", "ю", "ю", "sing", _RARELY),
    ("", "е", "", "masc", {"loct": 0.4}),
    ("", "е", "а", "sing", {"datv": 0.1, "loct": 0.15}),
    ("", "е", "е", "sing", _ANY_CASE),
    ("", "ы", "а", "sing", {"gent": 0.6}),
    ("", "ы", "ы", "sing", _RARELY),
    ("", "ом", "", "masc", {"ablt": 0.8}),
    ("", "ом", "ом", "masc", {"nomn": 0.1}),
    ("", "ем", "ь", "masc", {"ablt": 0.4}),
    ("", "ем", "ем", "sing", _RARELY),
    ("", "ой", "а", "sing", {"ablt": 0.4}),
    ("", "ой", "ой", "masc", {"nomn": 0.3}),
    ("и о э иа уа оу ау иу ью ье", "", "", "sing", _ANY_CASE),
    ("а е", "я", "й", "masc", _OBJECT),
    ("а е и", "я", "я", "sing", {"nomn": 0.5}),
    ("и", "и", "я", "femn", _OBLIQUE),
    ("и", "ю", "я", "femn", {"accs": 0.6}),
    ("и", "ей", "я", "femn", {"ablt": 0.8}),
    (_HUSHING, "ем", "", "masc", {"ablt": 0.8}),
    ("ов ев", "ца", "ец", "masc", _OBJECT),
    (_BEFORE_K, "а", "а", "sing", {"nomn": 0.8}),
    (_BEFORE_K, "у", "а", "sing", {"accs": 0.6}),
    (_BEFORE_K, "е", "а", "sing", {"datv": 0.2, "loct": 0.4}),
    (_BEFORE_K, "и", "а", "sing", {"gent": 0.6}),
    (_BEFORE_K, "и", "и", "sing", _RARELY),
    (_POSSESSIVE, "", "", "masc", {"nomn": 1.5}),
    (_POSSESSIVE, "ым", "", "masc", {"ablt": 0.9}),
    (_POSSESSIVE, "ой", "а", "femn", _OBLIQUE),
    # These compete with adjectives made from names of places.
    ("ск цк", "ий", "ий", "masc", {"nomn": 0.15}),
    ("ск цк", "ого", "ий", "masc", {"gent": 0.08, "accs": 0.03}),
    ("ск цк", "ому", "ий", "masc", {"datv": 0.15}),
    ("ск цк", "им", "ий", "masc", {"ablt": 0.15}),
    ("ск цк", "ом", "", "masc", {"ablt": 0.1}),
    ("ск цк", "ая", "ая", "femn", {"nomn": 0.15}),
    ("ск цк", "ой", "ая", "femn", {"gent": 0.05, "datv": 0.03, "ablt": 0.03}),
    ("ск цк", "ую", "ая", "femn", {"accs": 0.15}),
]


def name_endings() -> dict[str, list[tuple[int, str, list[tuple[int, float]]]]]:
    """For a form's last letters: how many to cut, what to add, and the weighted states."""
    endings: dict[str, list[tuple[int, str, list[tuple[int, float]]]]] = {}
    for stems, old, new, gender, cases in _RULES:
        kind = "place" if old == "=" else "surname"
        states = [(state(kind, case, gender), weight) for case, weight in cases.items()]
        cut, added = (0, "") if old == new else (len(old), new)
        for stem in stems.split(" "):
            endings.setdefault(stem + old, []).append((cut, added, states))
    return endings
