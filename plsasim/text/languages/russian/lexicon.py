"""Maps dictionary tags, word lists and non-words onto the states of the grammar."""

import re
from functools import cache
from itertools import product

import numpy as np

from plsasim._kernels import readings
from plsasim.text.languages.interface import TAG_IDS
from plsasim.text.languages.neutral import shape_tag
from plsasim.text.languages.russian import grammar, words
from plsasim.text.languages.russian.dictionary import (
    dictionary,
    grammemes,
    is_productive,
    tag_names,
)
from plsasim.text.languages.russian.grammar import CASES, GENDERS, STATES, state
from plsasim.text.languages.russian.names import name_endings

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
    "ADVB": 3, "PREP": 5, "CONJ": 5, "PRCL": 5,
}  # fmt: skip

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
    is_family = kind in ("name", "surname") and gender == "plur"
    traits |= readings.UNLIKELY_NAME * is_family
    case_and_number = 2 * CASES.index(case) + (gender == "plur")
    return state(kind, case, gender), prior, traits | case_and_number << readings.TAG_BITS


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


def _changes(old: str, new: str) -> dict[int, int]:
    """Each state of one kind, with the same case and gender in another."""
    return {state(old, *slot): state(new, *slot) for slot in product(CASES, GENDERS)}


@cache
def reader() -> readings.Reader:
    states, priors, traits = zip(*map(_describe_tag, tag_names()), strict=True)
    restate: dict[str, dict[int, int]] = {}
    for old, new, lemmas in words.KINDS:
        restate |= dict.fromkeys(lemmas.split(), _changes(old, new))
    as_adjective = _changes("participle", "adjective") | _changes("verb", "short")
    return readings.Reader(
        dictionary(),
        tag_states=np.array(states, np.uint16),
        tag_priors=np.array(priors, np.float32),
        tag_traits=np.array(traits, np.uint8),
        state_traits=np.array([_state_traits(kind, case) for kind, case, _ in STATES], np.uint8),
        state_tags=np.array([TAG_IDS[grammar.UD_TAGS[kind]] for kind, _, _ in STATES], np.uint8),
        restate=restate,
        relemmatise=words.LEMMAS,
        lemma_priors=words.LEMMA_PRIORS,
        adjectives=words.adjective_forms(),
        as_adjective=as_adjective | _changes("short", "short"),
        name_endings=name_endings(),
        shape_states=_shape_states,
    )
