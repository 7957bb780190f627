"""Puts phrases into the nominative case, for display."""

import math
import re
from functools import cache, lru_cache
from itertools import takewhile
from operator import eq
from typing import Any

import numpy as np

from plsasim.text.languages.interface import TAGS, fold
from plsasim.text.languages.russian.tagger import RussianTagger

_NOUN_TAGS = ("NOUN", "PROPN")
_BEFORE_HEAD = ("ADJ", "DET", "VERB", "ADV", "CCONJ")
_RUSSIAN_WORD = re.compile(r"[а-яё-]{1,48}", re.IGNORECASE)

# A name right after one of these is the same person; after "советник" or "сын" it is another.
_TITLES = re.compile(
    r"(.+-)?(президент|премьер|министр|канцлер|губернатор|мэр|сенатор|депутат|генерал|полковник"
    r"|король|королева|принц|принцесса|князь|царь|император|патриарх|папа|профессор|академик"
    r"|доктор|господин|госпожа|режиссёр|актёр|актриса|писатель|поэт|певец|певица|журналист)"
)


def nominative_phrase(words: list[str]) -> list[str]:
    """The phrase in the nominative: "ценных бумаг" gives "ценные бумаги".

    The first noun changes, with its modifiers and any name in apposition. Number, letter case and
    dependants stay.
    """
    lemmas, tags = _analyse(words)
    result = list(words)
    head = next((i for i, tag in enumerate(tags) if tag not in _BEFORE_HEAD), None)
    if head is None or tags[head] not in _NOUN_TAGS:
        return result
    noun, modifiers = _agreeing_parses(words[:head], words[head], lemmas[head])
    is_person = tags[head] == "PROPN" and _is_person(words[head])
    if is_person and (noun is None or not noun.is_known or _is_one_name(noun.tag)):
        result[head] = _respell(words[head], lemmas[head])
    elif noun is None:
        return result
    else:
        result[head] = _nominative(words[head], noun)
    for i, modifier in enumerate(modifiers):
        result[i] = _nominative(words[i], modifier)

    names = len(words)
    while names > head + 1 and tags[names - 1] == "PROPN" and _is_person(words[names - 1]):
        names -= 1
    if is_person or (
        noun.tag.animacy == "anim" and (names > head + 1 or _TITLES.fullmatch(noun.normal_form))
    ):
        result[names:] = map(_respell, words[names:], lemmas[names:])
    return result


def _analyse(words: list[str]) -> tuple[list[str], list[str]]:
    # After a comma any case may follow, and a capital marks a name.
    forms, tagger = [",", *words], RussianTagger()
    tokens = np.arange(len(forms), dtype=np.int32)
    readings = tagger.read(forms, tagger.tag(forms, tokens, np.array([0, len(forms)], np.int64), 1))
    return readings.lemmas[1:], [TAGS[tag] for tag in readings.tags[1:]]


@cache
def _analyzer() -> Any:
    from pymorphy3 import MorphAnalyzer

    return MorphAnalyzer()


@lru_cache(maxsize=4096)
def _parses(word: str) -> list[Any]:
    return _analyzer().parse(word) if _RUSSIAN_WORD.fullmatch(word) else []


def _is_person(word: str) -> bool:
    parses = _parses(word)
    return bool(parses) and not (parses[0].is_known and {"Geox", "Orgn"} & parses[0].tag.grammemes)


def _is_one_name(tag: Any) -> bool:
    # First names are hardly ever plural, whatever the dictionary's statistics say.
    return tag.number == "sing" or "Name" in tag


def _agree(modifier: Any, noun: Any) -> bool:
    return (
        modifier.POS in ("ADJF", "PRTF")
        and modifier.case == noun.case.replace("gen2", "gent").replace("loc2", "loct")
        and modifier.number == noun.number
        and (modifier.gender == noun.gender or None in (modifier.gender, noun.gender))
    )


def _agreeing_parses(modifiers: list[str], head: str, lemma: str) -> tuple[Any, list[Any]]:
    """The likeliest parse of the head, and each modifier's parse that agrees with it, or None."""
    options = [
        (noun, [next((p for p in _parses(m) if _agree(p.tag, noun.tag)), None) for m in modifiers])
        for noun in _parses(head)
        if noun.tag.POS == "NOUN"
    ]

    def likelihood(option: tuple[Any, list[Any]]) -> tuple[int, bool, float]:
        agreeing = [option[0], *filter(None, option[1])]
        has_lemma = _plain(option[0].normal_form) == _plain(lemma)
        return len(agreeing), has_lemma, math.prod(parse.score for parse in agreeing)

    return max(options, key=likelihood, default=(None, []))


@lru_cache(maxsize=4096)
def _nominative(word: str, parse: Any) -> str:
    inflected = parse and parse.tag.case != "nomn" and parse.inflect({"nomn"})
    if not inflected:
        return word
    if "Supr" in inflected.tag:  # "меньшая" and "малейшая" are one lexeme's, under one tag
        forms = [form for form in parse.lexeme if form.tag == inflected.tag]
        inflected = max(forms, key=lambda form: _shared_letters(word, form.word))
    return _respell(word, inflected.word)


def _plain(word: str) -> str:
    return fold([word])[0]


def _shared_letters(word: str, other: str) -> int:
    return sum(takewhile(bool, map(eq, _plain(word), _plain(other))))


def _respell(word: str, inflected: str) -> str:
    """The inflected word with the writer's own capitals and use of ё."""
    if word.count("-") == inflected.count("-") > 0:
        return "-".join(map(_respell, word.split("-"), inflected.split("-")))
    shared = _shared_letters(word, inflected)
    ending = inflected[shared:].lower() if "ё" in word.lower() else _plain(inflected[shared:])
    if word.isupper() and len(word) > 1:
        ending = ending.upper()
    elif not shared and word[:1].isupper():
        ending = ending.capitalize()
    return word[:shared] + ending
