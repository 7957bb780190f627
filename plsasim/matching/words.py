"""What matching knows of a word before any training: its lemma, kind, rarity and relatives.

Each written form is analysed once, apart from its sentence: Cyrillic as Russian, and the rest as
English, which leaves the words of other languages nearly as they are.
"""

import re
import zlib
from array import array
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels import pair_features as kernel
from plsasim._kernels.tokenizer import Tokenizer
from plsasim.text.cleaning.markup import strip_markup, strip_tags
from plsasim.text.languages.interface import TAGS, fold
from plsasim.text.languages.registry import find_language

TABLES = Path(__file__).with_name("words.safetensors")
CACHED_FORMS = 200_000
RECORD = np.dtype(
    [
        ("form", "u4"),  # hashes of the folded form and lemma
        ("lemma", "u4"),
        ("bonds", "i4", 2),  # its part of the thesaurus
        ("prior", "f4"),  # its weight, from 0 to 1, where nothing has been counted
        ("kind", "u2"),
        ("tag", "u1"),
        ("length", "u1"),
        ("letters", "u2", kernel.LETTERS),  # the start of the lemma
    ]
)

# These lists are model-labelled.
_LISTED = {
    kernel.NEGATION: "not no never none nobody nothing neither nor without cannot "
    "не нет ни никогда никто ничто без нельзя",
    kernel.QUESTION: "what which who whom whose why how when where "
    "что какой каков кто чей почему зачем как когда где куда откуда сколько",
    kernel.PERSON: "i my we our you your he his she her they their я мой мы наш ты твой вы ваш "
    "он она они",
}
_KINDS = {word: kind for kind, words in _LISTED.items() for word in words.split()}
_TAG_KINDS = {"NOUN": kernel.NOUN, "PROPN": kernel.NOUN, "VERB": kernel.VERB,
              "ADJ": kernel.MODIFIER, "ADV": kernel.MODIFIER}  # fmt: skip
_OPEN_TAGS = {*_TAG_KINDS, "X", "NUM", "INTJ"}
_NUMERALS = (
    "zero one two three four five six seven eight nine ten eleven twelve",
    "ноль один два три четыре пять шесть семь восемь девять десять одиннадцать двенадцать",
)
_SAME = {
    **{word: str(n) for words in _NUMERALS for n, word in enumerate(words.split())},
    **{"двое": "2", "трое": "3", "четверо": "4", "пятеро": "5"},
    **{"n't": "not", "ca": "can", "wo": "will", "an": "a", "percent": "%", "процент": "%"},
    **{"млн": "миллион", "млрд": "миллиард", "тыс": "тысяча", "рф": "россия"},
}
_CYRILLIC = re.compile("[а-яёА-ЯЁ]")
_HYPHEN = re.compile(r"-(?<=\w-)(?=\w)")
_PLACEHOLDER = re.compile(r"<(?!(?:w?br|div|hr|li|p|t[dhr])>)(\w+)>", re.IGNORECASE)
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}\b)")
_KEY_RANGE = np.array([[0, 2**32 - 1]], np.uint64)

_records: dict[str, bytes] = {}


class Tokens(NamedTuple):
    """Text i is `numbers[offsets[i]:offsets[i + 1]]`, which index `forms` and `words`."""

    numbers: NDArray[np.int32]
    offsets: NDArray[np.int64]
    forms: list[str]
    words: NDArray[np.void]


def tokenize(texts: list[str], *, are_repaired: bool = False) -> Tokens:
    tokenizer, numbers, offsets = Tokenizer(), array("i"), [0]
    for text in map(strip_tags if are_repaired else strip_markup, map(_spared, texts)):
        tokenizer.split(_HYPHEN.sub(" ", text) if "-" in text else text, numbers)
        offsets.append(len(numbers))
    forms = tokenizer.forms
    words = np.frombuffer(b"".join(_records_of(forms)), RECORD)
    return Tokens(np.asarray(numbers, np.int32), np.array(offsets, np.int64), forms, words)


def _spared(text: str) -> str:
    """Where no tag is closed, the word in "<password>" or "vector<int>" is meant to be read."""
    if "<" in text and "</" not in text:
        return _PLACEHOLDER.sub(r"< \1 >", text)
    return text


def code_of(word: str) -> int:
    return zlib.crc32(word.encode("utf-8", "surrogatepass"))


@cache
def tables() -> dict[str, NDArray[Any]]:
    """Sorted `lemmas` with their `counts` in a million words, and sorted `bonds` (see NOTICE).

    A bond is the lower code of two lemmas (32 bits), the higher (24) and their closeness (8).
    """
    from safetensors.numpy import load

    return load(TABLES.read_bytes())


def look_up(keys: NDArray[Any], values: NDArray[Any], wanted: NDArray[Any]) -> NDArray[Any]:
    """The value of each wanted key among sorted `keys`, or 0."""
    if not len(keys):
        return np.zeros(len(wanted), values.dtype)
    places = keys[:-1].searchsorted(wanted)
    return values[places] * (keys[places] == wanted)


def language_of(form: str) -> str:
    return "ru" if _CYRILLIC.search(form) else "en"


def lemmatize(folded: list[str], language: str) -> tuple[list[str], NDArray[np.uint8]]:
    """The lemma and tag of each lower-case form, so a word has one lemma wherever it stands."""
    tagger = find_language(language).plain_tagger()
    places = np.arange(len(folded) + 1, dtype=np.int64)
    readings = tagger.read(folded, tagger.tag(folded, places[:-1].astype(np.int32), places, 1))
    return list(map(_plain, folded, fold(readings.lemmas))), readings.tags


def _records_of(forms: list[str]) -> list[bytes]:
    records = [_records.get(form, b"") for form in forms]
    if all(records):
        return records
    new: dict[str, list[str]] = {}
    for form, record in zip(forms, records, strict=True):
        if not record:
            new.setdefault(language_of(form), []).append(form)
    found: dict[str, bytes] = {}
    for language, own in new.items():
        found.update(zip(own, _describe(own, language), strict=True))
    if len(_records) + len(found) > CACHED_FORMS:
        _records.clear()
    if len(found) <= CACHED_FORMS:
        _records.update(found)
    return [record or found[form] for form, record in zip(forms, records, strict=True)]


def _describe(forms: list[str], language: str) -> list[bytes]:
    folded, known = fold(forms), tables()
    lemmas, tags = lemmatize(folded, language)
    is_stop = map(find_language(language).stop_words.__contains__, lemmas)
    words = np.zeros(len(forms), RECORD)
    words["form"] = list(map(code_of, folded))
    words["lemma"] = codes = np.array(list(map(code_of, lemmas)), np.uint32)
    words["tag"] = tags
    words["kind"] = list(map(_kind, forms, lemmas, tags.tolist(), is_stop))
    letters = np.array(lemmas, f"U{kernel.LETTERS}")
    words["letters"] = letters.view(np.uint32).reshape(-1, kernel.LETTERS)
    words["length"] = np.char.str_len(letters)
    words["bonds"] = known["bonds"].searchsorted(
        _KEY_RANGE + (codes.astype(np.uint64) << 32)[:, None]
    )
    rarity = 1 - np.log1p(look_up(known["lemmas"], known["counts"], codes) / 5) / 10
    words["prior"] = np.maximum(rarity, 0.05) * np.where(words["kind"] & kernel.CONTENT, 1, 0.5)
    words["prior"][words["kind"] == kernel.SYMBOL] = 0.03
    return words.view(f"V{RECORD.itemsize}").tolist()


def _plain(form: str, lemma: str) -> str:
    if form[:1].isdigit():
        return _THOUSANDS.sub("", form)
    lemma = lemma.replace(".", "") or form
    return _SAME.get(form) or _SAME.get(lemma, lemma)


def _kind(form: str, lemma: str, tag: int, is_stop: bool) -> int:
    if not any(map(str.isalnum, lemma)):
        return kernel.SYMBOL
    if any(map(str.isdigit, lemma)):
        return kernel.NUMBER | kernel.CONTENT
    if lemma in _KINDS:
        return _KINDS[lemma]
    if (is_stop or TAGS[tag] not in _OPEN_TAGS) and not (len(form) > 1 and form.isupper()):
        return 0
    return kernel.CONTENT | _TAG_KINDS.get(TAGS[tag], 0) | kernel.NAME * form[0].isupper()
