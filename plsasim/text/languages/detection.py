"""Which language each document is written in."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from string import ascii_lowercase

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.detect import FORM_BYTES, Profiles
from plsasim.text.languages.neutral import UNDETERMINED, function_words

# The letters that each language adds to those that all the languages of its script share.
_LATIN = {
    "en": "", "de": "äöüß", "fr": "àâæçéèêëîïôœùûüÿ", "es": "áéíñóúü", "it": "àèéìíòóù",
    "pt": "áàâãçéêíóôõúü", "nl": "áéèëíïóöü", "sv": "åäöé", "da": "æøåé", "no": "æøåéòô",
    "fi": "äöšž", "hu": "áéíóöőúüű", "ro": "ăâîșşțţ", "ca": "àçéèíïóòúü", "pl": "ąćęłńóśźż",
    "cs": "áčďéěíňóřšťúůýž", "sk": "áäčďéíĺľňóôŕšťúýž", "hr": "čćđšž", "tr": "âçğıİîöşûü",
    "id": "",
}  # fmt: skip
_SHARED_CYRILLIC = "абвгдежзийклмнопрстуфхцчшьюя"
_CYRILLIC = {"ru": "ёщъыэ", "uk": "ґєіїщ", "bg": "щъѝ", "be": "ёіўыэ", "sr": "ђјљњћџ"}
_OTHER = ("ar", "fa", "el", "he", "hi")

# The kernel knows the first three by their positions.
_CODES = tuple(dict.fromkeys([UNDETERMINED, "en", "ru", *_LATIN, *_CYRILLIC, *_OTHER]))
_POSITIONS: dict[str | None, int] = {None: -1} | {code: n for n, code in enumerate(_CODES)}


@cache
def _profiles() -> Profiles:
    bits = {code: 1 << position for position, code in enumerate(_CODES)}
    listed: dict[str, int] = {}
    for code, words in function_words().items():
        for word in words | {word.replace("'", "’") for word in words}:
            listed[word] = listed.get(word, 0) | bits[code]
    alphabets = np.zeros(0x530, np.uint64)
    for shared, script in (ascii_lowercase, _LATIN), (_SHARED_CYRILLIC, _CYRILLIC):
        for code, own in script.items():
            letters = shared + own
            alphabets[list(map(ord, letters + letters.upper()))] |= np.uint64(bits[code])
    scripts = [sum(bits[code] for code in script) for script in (_LATIN, _CYRILLIC, _OTHER)]
    return Profiles(listed, alphabets, *scripts)


class Detector:
    """Detects languages in the batches of one corpus, whose `forms` only grow.

    The script comes first, then function words and letters. Latin text that these leave in doubt
    is English unless most of its words are missing from the English lexicon.
    """

    def __init__(self) -> None:
        self._evidence = bytearray()

    def detect(
        self,
        forms: Sequence[str],
        tokens: NDArray[np.int32],
        offsets: NDArray[np.int64],
        main_language: str | None,
    ) -> list[str]:
        """Each document's code, or "und" for a language that cannot be named.

        A document with little evidence gets `main_language` if that fits its script.
        """

        def is_english(numbers: list[int]) -> list[bool]:
            from plsasim.text.languages.english import is_known

            return is_known([forms[number] for number in numbers]).tolist()

        profiles = _profiles()
        self._evidence += profiles.describe(list(forms[len(self._evidence) // FORM_BYTES :]))
        main = _POSITIONS.get(main_language, 0)
        verdicts = profiles.judge(self._evidence, tokens, offsets, main, is_english)
        # A main language that has no profile stands in for "und".
        codes = _CODES if main or not main_language else (main_language, *_CODES[1:])
        return [codes[verdict] for verdict in verdicts]

    def main_language(
        self, forms: Sequence[str], tokens: NDArray[np.int32], offsets: NDArray[np.int64]
    ) -> str:
        """The language of most documents. Those too short to tell are judged as one text."""
        (pooled,) = self.detect(forms, tokens, offsets[[0, -1]], None)
        votes = Counter(self.detect(forms, tokens, offsets, pooled))
        return max([pooled, *votes], key=votes.__getitem__)
