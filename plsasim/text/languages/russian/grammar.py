"""The states that a Russian token can be in, and how well each state follows another."""

from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

CASES = ("nomn", "gent", "datv", "accs", "ablt", "loct")
GENDERS = ("masc", "femn", "neut", "sing", "plur")  # "sing" agrees with any singular

# Kinds of word, with their UD tags. Those that decline have a state for each case and gender.
DECLINED = {
    "noun": "NOUN", "year": "NOUN", "month": "NOUN", "name": "PROPN", "surname": "PROPN",
    "place": "PROPN", "adjective": "ADJ", "participle": "VERB", "determiner": "DET",
    "pronoun": "PRON", "numeral": "NUM", "tense": "NOUN",
}  # fmt: skip
CONJUGATED = {"verb": "VERB", "auxiliary": "AUX", "short": "ADJ"}
INVARIABLE = {
    "infinitive": "VERB", "adverb": "ADV", "possessive": "DET", "particle": "PART",
    "interjection": "INTJ", "and": "CCONJ", "that": "SCONJ", "number": "NUM", "day": "ADJ",
    "ordinal": "ADJ", "foreign": "PROPN", "unknown": "NOUN", "other": "X", "stop": "PUNCT",
    "quote": "PUNCT", "comma": "PUNCT",
}  # fmt: skip

# Each set of cases that prepositions govern is a kind. Unlisted prepositions take the genitive.
PREPOSITIONS = {
    "gent": "",
    "datv": "к ко благодаря согласно вопреки навстречу подобно",
    "accs": "про через сквозь спустя включая",
    "ablt": "над надо перед передо пред между меж",
    "loct": "при",
    "accs loct": "в во на о об обо",
    "accs ablt": "за под подо",
    "gent ablt": "с со",
    "datv accs loct": "по",
}

UD_TAGS = DECLINED | CONJUGATED | INVARIABLE | dict.fromkeys(PREPOSITIONS, "ADP")
STATES = [
    *product(DECLINED, CASES, GENDERS),
    *product(CONJUGATED, [""], GENDERS),
    *product([*INVARIABLE, *PREPOSITIONS], [""], [""]),
]
_NUMBERS = {state: number for number, state in enumerate(STATES)}

COMMON_NOUNS = "noun year month tense"
PROPER_NOUNS = "name surname place"
NOUNS = f"{COMMON_NOUNS} {PROPER_NOUNS}"


def state(kind: str, case: str = "nomn", gender: str = "sing") -> int:
    """The number of a state. A case or gender that the kind lacks is ignored."""
    if kind not in DECLINED:
        case, gender = "", gender if kind in CONJUGATED else ""
    return _NUMBERS[kind, case, gender]


@cache
def transitions() -> NDArray[np.float32]:
    """How much likelier than chance the column's state is after the row's.

    The factors are judgements, checked on the development part of UD Russian-GSD.
    """
    kinds, cases, genders = map(np.array, zip(*STATES, strict=True))
    table = np.ones((len(STATES), len(STATES)), np.float32)

    def kind(names: str) -> NDArray[np.bool_]:
        return np.isin(kinds, names.split())

    def case(names: str) -> NDArray[np.bool_]:
        return np.isin(cases, names.split())

    def rule(
        first: NDArray[np.bool_],
        second: NDArray[np.bool_],
        factor: float,
        where: NDArray[np.bool_] | bool = True,
    ) -> None:
        table[first[:, None] & second & where] *= factor

    singular, plural = np.isin(genders, GENDERS[:4]), genders == "plur"
    any_singular = np.outer(genders == "sing", singular)
    same_gender = (genders[:, None] == genders) | any_singular | any_singular.T
    same_case = cases[:, None] == cases
    agree = same_case & same_gender
    declined, noun, common = cases != "", kind(NOUNS), kind(COMMON_NOUNS)
    modifier, attribute = kind("adjective determiner"), kind("adjective determiner participle")
    person, predicate = kind("name surname"), kind("verb auxiliary short")
    preposition = np.isin(kinds, list(PREPOSITIONS))
    transparent = kind("number day ordinal possessive quote foreign unknown adverb")

    # Modifiers agree with what follows, and seldom end a phrase.
    rule(attribute, noun, 10, agree)
    rule(attribute, attribute, 4, agree)
    rule(modifier, noun | attribute, 0.1, ~agree)
    rule(modifier & plural & case("gent"), common & singular & case("gent"), 5)  # два новых дома
    rule(modifier, ~declined & ~transparent & ~kind("and comma"), 0.3)
    rule(modifier, kind("pronoun"), 0.3)
    # Before a noun that it could agree with, "прошлого" is an adjective.
    rule(kind("tense"), common & np.isin(genders, ["masc", "neut"]), 0.03, same_case)
    rule(kind("possessive"), ~(noun | attribute | transparent), 0.1)

    # Prepositions govern a case, and only they bring in the prepositional one.
    for governed in PREPOSITIONS:
        rule(kinds == governed, case(governed), 4)
        rule(kinds == governed, declined & ~case(governed), 0.02)
    rule(preposition, ~declined & ~transparent, 0.02)
    rule(~(preposition | transparent | case("loct") | kind("and comma")), case("loct"), 0.03)

    # The genitive follows nouns and numbers.
    rule(common, case("gent") & ~kind("pronoun"), 3)
    rule(kind("number numeral"), case("gent"), 4)
    rule(kind("numeral"), noun | attribute, 3, same_case & ~case("nomn accs"))
    rule(predicate | kind("infinitive stop that pronoun"), case("gent"), 0.3)
    rule(kind("verb infinitive"), case("accs"), 2)
    rule(kind("infinitive"), case("nomn"), 0.3)
    rule(kind("stop that"), case("nomn"), 2)

    # Names follow a title or one another, in the same case.
    rule(common, person, 3, agree)
    rule(kind("name"), person, 20, agree)
    rule(kind("surname"), kind("name"), 4, agree)
    rule(kind("place"), person, 2)
    rule(kind("name"), person, 0.3, ~agree)
    rule(kind("name"), common, 0.2)
    rule(noun, kind("participle"), 2, agree)

    # A subject agrees with its verb.
    subject = (noun | kind("pronoun")) & case("nomn")
    rule(subject, predicate, 3, same_gender)
    rule(predicate, subject, 2, same_gender)
    rule(predicate, subject, 0.4, ~same_gender)
    rule(kind("auxiliary"), kind("short verb"), 2, same_gender)
    rule(kind("verb"), kind("verb"), 0.2)

    # Numbers in dates are ordinals.
    rule(kind("day"), kind("month") & case("gent"), 300)
    rule(kind("ordinal"), kind("year"), 30)
    rule(kind("ordinal"), kind("noun numeral") & plural & case("gent"), 0.3)
    return table
