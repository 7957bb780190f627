"""Which language each document is written in."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from string import ascii_lowercase

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.detect import FORM_BYTES, Profiles
from plsasim.text.neutral import UNDETERMINED, function_words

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
        self._in_lexicon = bytearray()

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
        profiles = _profiles()
        self._evidence += profiles.describe(list(forms[len(self._evidence) // FORM_BYTES :]))
        main = _POSITIONS.get(main_language, 0)
        verdicts = np.full(len(offsets) - 1, -1, np.int8)
        if profiles.judge(self._evidence, None, tokens, offsets, main, verdicts):
            from plsasim.text.english import is_known

            self._in_lexicon += is_known(list(forms[len(self._in_lexicon) :])).tobytes()
            profiles.judge(self._evidence, self._in_lexicon, tokens, offsets, main, verdicts)
        # A main language that has no profile stands in for "und".
        codes = _CODES if main or not main_language else (main_language, *_CODES[1:])
        return [codes[verdict] for verdict in verdicts.tolist()]

    def main_language(
        self, forms: Sequence[str], tokens: NDArray[np.int32], offsets: NDArray[np.int64]
    ) -> str:
        """The language of most documents. Those too short to tell are judged as one text."""
        (pooled,) = self.detect(forms, tokens, offsets[[0, -1]], None)
        votes = Counter(self.detect(forms, tokens, offsets, pooled))
        return max([pooled, *votes], key=votes.__getitem__)
