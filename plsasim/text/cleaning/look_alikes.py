"""Putting each word into one script, where some of its letters only look as if they belong."""

import re

from plsasim._kernels.damage import CYRILLIC_TWINS, LATIN_TWINS
from plsasim.text.cleaning.dictionaries import is_listed
from plsasim.text.cleaning.draft import Draft

_GREEK_TWINS = "οΑΒΕΗΚΜΟΡΤΥΧ"
# For each script, the letters that cannot be told from its own, and those that can on a second
# look. Accented vowels are how people type ё and stress. The tables are model-labelled.
_SAME = {
    "latin": str.maketrans(CYRILLIC_TWINS + _GREEK_TWINS + "ΖΙΝ", LATIN_TWINS + "oABEHKMOPTYXZIN"),
    "cyrillic": str.maketrans(
        LATIN_TWINS + _GREEK_TWINS + "ëËïÏáéóý", CYRILLIC_TWINS + "оАВЕНКМОРТУХёЁїЇаеоу"
    ),
}
del _SAME["cyrillic"][ord("s")], _SAME["cyrillic"][ord("S")]  # only Macedonian has their twins
_SIMILAR = {
    "latin": _SAME["latin"] | str.maketrans("вкмнтпгиьԁһԛԝӏαεικνρτυχ", "bkmhtnrubdhqwlaeikvptux"),
    "cyrillic": _SAME["cyrillic"] | str.maketrans("bhkmtnruαεκπρτχΓΠΦ", "внкмтпгиаекпртхГПФ"),
}
_LETTER = {"latin": re.compile("[A-Za-zÀ-ɏ]"), "cyrillic": re.compile("[Ѐ-ԯ]")}
_ALL = {script: re.compile(f"{letter.pattern}+") for script, letter in _LETTER.items()}
_WORD = re.compile(r"[^\W\d_]{2,}")
_TWINS_ONLY = re.compile(rf"(?<![\w@#./-])(?:[{LATIN_TWINS}]+|[{CYRILLIC_TWINS}]+)(?![\w@/-]|\.\w)")
_ROMAN_NUMERAL = re.compile("[IVX]+")
_WITHOUT_TWINS = str.maketrans("", "", LATIN_TWINS + CYRILLIC_TWINS)
_MORE_THAN_A_SLIP = 0.03  # of the text; then any of its words may be in the wrong script
_CONTEXT = 40
_SHORTEST_SIMILAR = 4


def repair(draft: Draft) -> None:
    suspect = sum(end - start for start, end in draft.signs["look_alikes"])
    draft.substitute("look_alikes", _WORD, _in_one_script)
    if suspect > _MORE_THAN_A_SLIP * len(draft.text):
        draft.update(_TWINS_ONLY.sub(_in_script_around, draft.text))
    elif draft.needs("look_alikes"):
        draft.substitute("look_alikes", _TWINS_ONLY, _in_script_around)


def _in_one_script(match: re.Match[str]) -> str:
    word = match[0]
    scripts = [script for script, letter in _LETTER.items() if letter.search(word)]
    if any(_ALL[script].fullmatch(word) for script in scripts):
        return word
    same = {script: word.translate(_SAME[script]) for script in scripts}
    fits = {script: new for script, new in same.items() if _ALL[script].fullmatch(new)}
    if _ROMAN_NUMERAL.fullmatch(fits.get("latin", "")):
        return fits["latin"]
    if len(fits) > 1:
        return fits.get(_script_around(match)) or next(filter(is_listed, fits.values()), word)
    if len(word) >= _SHORTEST_SIMILAR and not any(map(is_listed, fits.values())):
        for script in scripts:
            if is_listed(new := word.translate(_SIMILAR[script])):
                return new
    return next(iter(fits.values()), word)


def _in_script_around(match: re.Match[str]) -> str:
    """A word such as "cop" is in either script, and takes that of its sentence if it is a word."""
    word = match[0]
    if word.isascii() and (word.isupper() or (len(word) > 2 and is_listed(word))):
        return word  # Russian text quotes "BP" and "Type"
    script = "cyrillic" if word.isascii() else "latin"
    new = word.translate(_SAME[script])
    return new if len(word) > 1 and _script_around(match) == script and is_listed(new) else word


def _script_around(match: re.Match[str]) -> str:
    """That of nearly all the words nearby, going by the letters that have no twin, if any."""
    around = match.string[max(match.start() - _CONTEXT, 0) : match.end() + _CONTEXT]
    own = around.translate(_WITHOUT_TWINS)
    latin, cyrillic = (len(letter.findall(own)) for letter in _LETTER.values())
    return "latin" if latin > 4 * cyrillic else "cyrillic" if cyrillic > 4 * latin else ""
