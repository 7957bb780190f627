"""Names that only look like plurals: iOS, Windows, AIDS, Kubernetes."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import chain, takewhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.lexicon import places_of
from plsasim.text.languages.english.features import CODE_IDS, ENDING, LISTED
from plsasim.text.languages.english.tagger import EnglishTagger
from plsasim.text.languages.interface import Readings

AS_WRITTEN = 128  # added to a code: the form is its own lemma
# What makes a form a name.
NOTHING, ALWAYS, UNLISTED, MOSTLY, SOMETIMES, CAPITALS, AIDS = range(7)

_NAME, _NOUN, _PLURAL = CODE_IDS["PROPN"], CODE_IDS["NOUN"], CODE_IDS["NOUN:plural"]
_NOUNS = {number for code, number in CODE_IDS.items() if code.startswith(("NOUN", "PROPN"))}
# These lists are model-labelled.
_NOUN_ENDING = re.compile(r"(?:ing|[eo]r|ion|ment|ist|ite|an|ism|eme|al|ic|[a-z]{3}i|ive|ette)s$")
_PLURAL_VERBS = frozenset(("are", "were", "have", "do"))
_SINGULAR_VERBS = frozenset(("is", "was", "has", "does"))
_BEFORE_A_NAME = frozenset(("on", "under", "using", "microsoft", "ms", "install", "import"))
_SMALL_IN_TITLES = frozenset(
    ("a", "an", "and", "as", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with")
)
_MODIFIERS = {CODE_IDS[code] for code in ("NOUN", "ADJ", "VERB:ing")}
_SHORTEST_HEAD, _LONGEST_WORD = 3, 30
_COMMON = 1 << 22  # in LISTED
_REACH = 6  # tokens on each side that tell a sentence's style


class NameTagger(EnglishTagger):
    """The tagger, with a second look at each word that ends in "s"."""

    def __init__(self) -> None:
        super().__init__()
        self._kinds = bytearray()  # of each form

    def tag(
        self,
        forms: Sequence[str],
        tokens: NDArray[np.int32],
        offsets: NDArray[np.int64],
        n_threads: int,
    ) -> NDArray[np.uint8]:
        codes = super().tag(forms, tokens, offsets, n_threads)
        if not len(tokens):
            return codes
        self._sort_out(forms)
        named = []
        places = places_of(self._kinds, tokens)
        for place, end in zip(places, offsets.searchsorted(places, "right").tolist(), strict=True):
            kind, code = self._kinds[tokens.item(place)], codes.item(place)
            if kind == ALWAYS or (kind == UNLISTED and code in _NOUNS):
                named.append((place, _NAME))
            elif code in _NOUNS:
                start = max(offsets.item(end - 1), place - _REACH)
                around = slice(start, min(offsets.item(end), place + _REACH + 1))
                words = [forms[token] for token in tokens[around].tolist()]
                if _is_name(kind, words, codes[around].tolist(), place - start):
                    is_acronym = kind in (CAPITALS, AIDS) and code in (_NOUN, _PLURAL)
                    named.append((place, _NOUN if is_acronym else _NAME))
        for place, code in named:
            codes[place] = AS_WRITTEN + code
        return codes

    def read(self, forms: list[str], codes: NDArray[np.uint8]) -> Readings:
        readings = super().read(forms, codes % AS_WRITTEN)
        if "aids" in forms:  # the treebank knows only the disease
            for i in (i for i, form in enumerate(forms) if form == "aids"):
                readings.lemmas[i] = "aid"
        for i in np.flatnonzero(codes >= AS_WRITTEN).tolist():
            readings.lemmas[i] = forms[i] if codes[i] == AS_WRITTEN + _NAME else forms[i].lower()
        return readings

    def _sort_out(self, forms: Sequence[str]) -> None:
        if (known := len(self._kinds)) < len(forms):
            self._kinds += bytes(len(forms) - known)
            last_letters = self._traits[known : len(forms), ENDING].astype(np.uint8)
            listed = _listed()
            for number in (np.flatnonzero(last_letters == ord("s")) + known).tolist():
                if not (form := forms[number]).islower() or form in listed:
                    self._kinds[number] = self._kind(form, number)

    def _kind(self, form: str, number: int) -> int:
        if kind := _listed().get(form.lower()):
            return NOTHING if kind == SOMETIMES and form.islower() else kind
        if len(form) < 3:
            return NOTHING
        words, stem = self._model.words, form[:-1]
        if form.isupper():  # one that is not listed keeps its S anyway
            is_stressed = len(form) > 3 and self._traits[number, LISTED] & _COMMON  # "no LOANS"
            return CAPITALS if form in words and stem in words and not is_stressed else NOTHING
        if form[-2:].isupper():
            return ALWAYS
        if not (form.istitle() and form.isalpha()) or form in words or stem in words:
            return NOTHING
        cuts = range(2, min(len(stem), _LONGEST_WORD) - _SHORTEST_HEAD + 1)
        is_plural = _NOUN_ENDING.search(form) or any(
            stem[:cut] in words and stem[cut:] in words for cut in cuts
        )
        return NOTHING if is_plural else UNLISTED  # "Embeddings" and "Datasets" are plurals


@cache
def _listed() -> dict[str, int]:
    kinds = {"always": ALWAYS, "mostly": MOSTLY, "sometimes": SOMETIMES}
    lines = map(str.split, Path(__file__).with_name("names.txt").read_text("utf-8").splitlines())
    listed = {word: kinds[kind] for kind, *words in lines if kind != "#" for word in words}
    return listed | {"aids": AIDS}


def _is_name(kind: int, words: list[str], codes: list[int], at: int) -> bool:
    """For `words[at]`, among those around it."""
    form = words[at]
    before = words[at - 1] if at else ""
    after = words[at + 1] if at + 1 < len(words) else ""
    if kind == AIDS:
        is_modified = at > 0 and codes[at - 1] in _MODIFIERS and before.lower() != "hiv"
        return form != "aids" or not is_modified
    if kind == MOSTLY and not form.islower():
        return before[-1:].isalnum() or after.lower() not in _PLURAL_VERBS
    if kind == MOSTLY:
        is_modifier = after[:1].isdigit() or codes[at + 1 : at + 2] in ([_NOUN], [_NAME])
        return is_modifier or before.lower() in _BEFORE_A_NAME
    if form.isupper():  # an acronym, unless the whole passage shouts
        is_shouted = any(len(word) > 1 and word.isupper() for word in (before, after))
        return any(map(str.islower, words)) and not is_shouted
    if after in _SINGULAR_VERBS or codes[at + 1 : at + 2] == [CODE_IDS["VERB:s"]]:
        return True
    sides = (takewhile(_is_inside_sentence, side) for side in (words[at::-1], words[at:]))
    is_prose = any(word.islower() and word not in _SMALL_IN_TITLES for word in chain(*sides))
    return is_prose and (before[-1:].isalnum() or before == ",")


def _is_inside_sentence(word: str) -> bool:
    return word not in (".", "!", "?", "\n")
