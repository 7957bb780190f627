"""Maps dictionary tags, special words, names and non-words onto the states of the grammar."""

import re
from functools import cache
from itertools import product

import numpy as np

from plsasim._kernels import readings
from plsasim.text.language import TAG_IDS
from plsasim.text.neutral import shape_tag
from plsasim.text.russian import grammar
from plsasim.text.russian.dictionary import dictionary, grammemes, is_productive, tag_names
from plsasim.text.russian.grammar import CASES, GENDERS, STATES, state

# The first of these grammemes in a tag decides its kind.
_KINDS = {
    "Apro": "determiner", "ADJF": "adjective", "ADJS": "short", "Name": "name", "Patr": "name",
    "Surn": "surname", "Geox": "place", "Orgn": "place", "Trad": "place", "NOUN": "noun",
    "VERB": "verb", "PRTS": "verb", "PRTF": "participle", "INFN": "infinitive",
    "GRND": "infinitive", "PRED": "infinitive", "COMP": "adverb", "ADVB": "adverb",
    "Prnt": "adverb", "NUMR": "numeral", "NPRO": "pronoun", "PREP": "gent", "CONJ": "that",
    "PRCL": "particle", "INTJ": "interjection",
}  # fmt: skip
_CASES = dict(zip(CASES, CASES, strict=True)) | {"gen2": "gent", "acc2": "accs", "loc2": "loct"}

# How likely a grammeme makes a parse of a word for which the dictionary has no statistics.
_PRIORS = {
    "datv": 0.3, "ablt": 0.6, "loct": 0.6, "accs": 0.7, "voct": 0.01, "gen2": 0.1, "plur": 0.5,
    "PRTF": 0.3, "ADJS": 0.3, "GRND": 0.3, "COMP": 0.3, "impr": 0.2, "Poss": 0.1, "Abbr": 0.3,
    "Infr": 0.1, "Arch": 0.1, "Erro": 0.1, "Dist": 0.1, "Slng": 0.3, "INTJ": 0.2,
}  # fmt: skip

# Lemmas whose kind is narrower than the dictionary says: (its kind, the right kind, lemmas).
_SPECIAL_WORDS = [
    ("noun", "year", "год век столетие г гг"),
    ("noun", "month", "январь февраль март апрель май июнь июль август сентябрь октябрь"),
    ("noun", "month", "ноябрь декабрь"),
    ("verb", "auxiliary", "быть"),
    ("determiner", "pronoun", "который"),
    ("determiner", "numeral", "один"),
    ("determiner", "adjective", "другой иной самый сам остальной прочий данный"),
    ("that", "and", "и а но или либо да однако ни зато"),
    ("that", "adverb", "так"),
    *(("gent", cases, words) for cases, words in grammar.PREPOSITIONS.items()),
]

# Where the dictionary's lemma is not the word that people use.
_LEMMAS = {"деньга": "деньги"}

# How names that the dictionary lacks decline. For the longest ending that a form has, each entry
# gives the lemma's ending, a gender and the weight of each case; "=" is a word that never changes.
_ANY_CASE = {"nomn": 0.4, "gent": 0.3, "datv": 0.05, "accs": 0.1, "ablt": 0.05, "loct": 0.1}
_SUBJECT, _OBJECT = {"nomn": 0.8, "accs": 0.1}, {"gent": 0.5, "accs": 0.15}
_OBLIQUE = {"gent": 0.4, "datv": 0.15, "ablt": 0.2, "loct": 0.1}
_RARELY = {case: weight / 5 for case, weight in _ANY_CASE.items()}
_NAME_ENDINGS: dict[str, list[tuple[str, str, dict[str, float]]]] = {
    "=": [("=", "sing", _ANY_CASE)],
    "": [("", "masc", _SUBJECT), ("", "sing", _RARELY)],
    "а": [("", "masc", _OBJECT), ("а", "sing", {"nomn": 0.5})],
    "я": [("ь", "masc", _OBJECT), ("я", "sing", {"nomn": 0.4})],
    "у": [("", "masc", {"datv": 0.4}), ("а", "sing", {"accs": 0.2}), ("у", "sing", _RARELY)],
    "ю": [("ь", "masc", {"datv": 0.4}), ("я", "sing", {"accs": 0.1}), ("ю", "sing", _RARELY)],
    "е": [("", "masc", {"loct": 0.3}), ("а", "sing", {"datv": 0.1, "loct": 0.15}),
          ("е", "sing", _ANY_CASE)],
    "ы": [("а", "sing", {"gent": 0.6}), ("ы", "sing", _RARELY)],
    "ом": [("", "masc", {"ablt": 0.8}), ("ом", "masc", {"nomn": 0.1})],
    "ем": [("ь", "masc", {"ablt": 0.4}), ("ем", "sing", _RARELY)],
    "ой": [("а", "sing", {"ablt": 0.4}), ("ой", "masc", {"nomn": 0.3})],
    "ия": [("ия", "sing", {"nomn": 0.6}), ("ий", "masc", {"gent": 0.15})],
    "ии": [("ия", "femn", _OBLIQUE)],
    "ию": [("ия", "femn", {"accs": 0.6})],
    "ией": [("ия", "femn", {"ablt": 0.8})],
    "ая": [("ая", "femn", {"nomn": 0.5}), ("ай", "masc", {"gent": 0.2})],
    "ея": [("ей", "masc", _OBJECT), ("ея", "femn", {"nomn": 0.2})],
}  # fmt: skip
for _ending in ["и", "о", "э", "иа", "уа", "оу", "ау", "иу", "ью", "ье"]:
    _NAME_ENDINGS[_ending] = [(_ending, "sing", _ANY_CASE)]
for _stem in "чшжц":
    _NAME_ENDINGS[_stem + "ем"] = [(_stem, "masc", {"ablt": 0.8})]
for _stem in ["ов", "ев", "ин", "ын"]:
    _NAME_ENDINGS[_stem + "ым"] = [(_stem, "masc", {"ablt": 0.9})]
    _NAME_ENDINGS[_stem + "ой"] = [(_stem + "а", "femn", _OBLIQUE)]
for _stem in ["ск", "цк"]:
    _NAME_ENDINGS |= {
        _stem + "ого": [(_stem + "ий", "masc", _OBJECT)],
        _stem + "ому": [(_stem + "ий", "masc", {"datv": 0.5})],
        _stem + "им": [(_stem + "ий", "masc", {"ablt": 0.5})],
        _stem + "ой": [(_stem + "ая", "femn", _OBLIQUE)],
        _stem + "ую": [(_stem + "ая", "femn", {"accs": 0.5})],
    }

_YEAR = re.compile(r"(1\d|20)\d\d([-–—]\d{2,4})?|[IVX]{1,6}|\d+-[а-я]{1,3}")
_DAY = re.compile(r"[0-3]?\d([-–—][0-3]?\d)?")
_RUSSIAN_WORD = re.compile(r"[а-яё-]+")


def _shape_states(form: str) -> list[tuple[int, float]]:
    """The weighted states of a form that has no parse."""
    shape = shape_tag(form)
    if shape == "PUNCT":
        if form in (",", ";", "(", ")", "»", "”", "%", "/"):
            return [(state("comma"), 1)]
        return [(state("quote" if form in ("«", '"', "„", "“", "``") else "stop"), 1)]
    if _YEAR.fullmatch(form):
        return [(state("ordinal"), 1), (state("number"), 0.3 * (shape == "NUM") + 0.001)]
    if shape == "NUM":
        return [(state("number"), 1)] + [(state("day"), 0.05)] * bool(_DAY.fullmatch(form))
    if _RUSSIAN_WORD.fullmatch(form):
        return [(state("unknown"), 1)]
    is_name = any(letter.isalpha() and letter < "\u0530" for letter in form)
    return [(state("foreign" if is_name else "other"), 1)]


def _describe_tag(name: str) -> tuple[int, float, int]:
    """A dictionary tag's state, prior and traits."""
    tag = grammemes(name)
    kind = next((kind for grammeme, kind in _KINDS.items() if grammeme in tag), "other")
    if kind == "determiner" and "Fixd" in tag:
        kind = "possessive"
    case = next((_CASES[grammeme] for grammeme in tag & _CASES.keys()), "nomn")
    gender = next((gender for gender in ("plur", *GENDERS) if gender in tag), "sing")
    prior = 1.0
    for grammeme in sorted(tag & _PRIORS.keys()):
        prior *= _PRIORS[grammeme]
    traits = readings.ABBREVIATION * ("Abbr" in tag) | readings.PRODUCTIVE * is_productive(tag)
    case_and_number = 2 * CASES.index(case) + (gender == "plur")
    return state(kind, case, gender), prior, traits | case_and_number << 2


def _state_traits(kind: str, case: str) -> int:
    tag = grammar.UD_TAGS[kind]
    return (
        readings.NOUN * (kind in grammar.NOUNS.split())
        | readings.PROPER * (tag == "PROPN")
        | readings.ADJECTIVE * (kind in ("adjective", "participle"))
        | readings.GENITIVE * (case == "gent")
        | readings.NOMINATIVE * (case == "nomn" or kind in ("foreign", "unknown"))
        | readings.OPENER * (kind in ("stop", "quote"))
        | readings.FUNCTION_WORD * (tag in ("ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"))
    )


def _name_endings() -> dict[str, list[tuple[int, str, list[tuple[int, float]]]]]:
    """For each ending: how many letters to cut, what to add, and the weighted states."""
    return {
        ending: [
            (
                *((0, "") if new == ending else (len(ending), new)),
                [
                    (state("place" if ending == "=" else "surname", case, gender), weight)
                    for case, weight in cases.items()
                ],
            )
            for new, gender, cases in entries
        ]
        for ending, entries in _NAME_ENDINGS.items()
    }


@cache
def reader() -> readings.Reader:
    states, priors, traits = zip(*map(_describe_tag, tag_names()), strict=True)
    restate: dict[str, dict[int, int]] = {}
    for old, new, lemmas in _SPECIAL_WORDS:
        changes = {state(old, *slot): state(new, *slot) for slot in product(CASES, GENDERS)}
        for lemma in lemmas.split():
            restate.setdefault(lemma, {}).update(changes)
    return readings.Reader(
        dictionary(),
        tag_states=np.array(states, np.uint16),
        tag_priors=np.array(priors, np.float32),
        tag_traits=np.array(traits, np.uint8),
        state_traits=np.array([_state_traits(kind, case) for kind, case, _ in STATES], np.uint8),
        state_tags=np.array([TAG_IDS[grammar.UD_TAGS[kind]] for kind, _, _ in STATES], np.uint8),
        restate=restate,
        relemmatise=_LEMMAS,
        name_endings=_name_endings(),
        shape_states=_shape_states,
    )
