"""The tagger's codes, and the features from which it chooses one.

The columns and bits here agree with csrc/text/lexicon.pyx and csrc/text/perceptron.pyx. After any
change, retrain with scripts/train_english.py.
"""

import numpy as np

from plsasim.text.languages.interface import TAG_IDS

# A code is a Universal Dependencies tag and as much of the inflection as lemmas and context need.
CODES = (
    "X", "NOUN", "NOUN:plural", "PROPN", "PROPN:plural", "ADJ", "ADJ:comparative",
    "ADJ:superlative", "VERB", "VERB:present", "VERB:s", "VERB:past", "VERB:participle", "VERB:ing",
    "AUX", "AUX:modal", "ADV", "ADP", "CCONJ", "DET", "INTJ", "NUM", "PART", "PART:possessive",
    "PRON", "PRON:possessive", "PRON:relative", "PUNCT", "SCONJ", "SYM",
)  # fmt: skip
CODE_IDS = {code: number for number, code in enumerate(CODES)}
ROW_WIDTH = 32  # a weight for each code, and two bytes that identify the feature
N_BUCKETS = 1 << 15  # of two rows each
CODE_TAGS = np.array([TAG_IDS[code.partition(":")[0]] for code in CODES], np.uint8)
VERBS = sum(1 << number for code, number in CODE_IDS.items() if code.startswith(("VERB", "AUX")))

# Starting scores, for words and for forms with no letter or digit. They rule out the last two
# columns, which are no codes, and keep "^^^" from being a noun.
_MARKS = ("PUNCT", "SYM", "PART:possessive", "CCONJ", "ADP")
FLOORS = np.full((2, ROW_WIDTH), -20_000, np.int16)
FLOORS[0, : len(CODES)] = 0
FLOORS[1, [CODE_IDS[code] for code in _MARKS]] = 0

# Codes that are easily confused share their lemma rules, so that the confusion does no harm.
_SHARED_RULES = {
    "NOUN:plural": "NOUN",
    "ADJ:superlative": "ADJ:comparative",
    "VERB:present": "VERB",
    "VERB:s": "VERB:past",
    "VERB:participle": "VERB:past",
    "VERB:ing": "VERB:past",
}
RULE_GROUPS = np.array([CODE_IDS[_SHARED_RULES.get(code, code)] for code in CODES], np.uint8)

# The columns of a form's traits. SEEN and CASED describe its use in the treebank, in any case and
# in its own; LISTED describes it by WordNet.
N_TRAITS = 8
WORD, SEEN, CASED, LISTED, GUESS, SHAPE, ENDING, START = range(N_TRAITS)
ALL = 0xFFFFFFFF
ANY_CASE = 7  # the salt of a word's key, where the word's own case is not
CERTAIN = 1 << 14  # in CASED: the form always takes its likeliest code
CASE, ENDS_SENTENCE, HYPHENATED, MARK = 7, 1 << 3, 1 << 6, 1 << 7  # in SHAPE
LOWER_CASE = 1  # a value of CASE

_TRAITS = {
    "word": (WORD, ALL),
    "seen": (SEEN, 0xFFF),  # likeliest code, runner-up, the likeliest's share
    "seen_codes": (SEEN, 0x3FF),
    "seen_often": (SEEN, 0x3C1F),  # likeliest code, its share, how common the word is
    "cased": (CASED, 0x3C1F),
    "listed": (LISTED, 0x3FFF),  # likeliest code, possible inflections
    "possible": (LISTED, 0x3FE0),
    "shares": (LISTED, 0xFFC01F),  # likeliest code, the shares of noun, verb, adjective and name
    "listed_code": (LISTED, 0x1F),
    "guess": (GUESS, ALL),
    "case": (SHAPE, CASE),
    "length": (SHAPE, 0x37),
    "hyphenated": (SHAPE, HYPHENATED),
    "shape": (SHAPE, 0xFFFFFF00),
    "end1": (ENDING, 0xFF),
    "end2": (ENDING, 0xFFFF),
    "end3": (ENDING, 0xFFFFFF),
    "end4": (ENDING, ALL),
    "start": (START, 0xFFFFFF),
    "first_part": (START, 0xFF000000),
}
_STATE = ("last_code", "code_before", "last_verb", "style", "inside")
_REACH = 2

# "word@-1" is a trait of the previous form. The first templates settle most tokens by themselves.
_FIRST_TEMPLATES = (
    "word", "cased inside", "shares", "end3", "case style guess", "last_code seen_codes",
    "last_code possible", "guess guess@1", "shape",
)  # fmt: skip
_OTHER_TEMPLATES = (
    "seen", "seen_often listed_code", "listed", "end2", "end4", "start", "length style inside",
    "first_part guess hyphenated", "case possible inside", "case@-1 case case@1",
    "end1 case last_code", "last_code code_before", "last_code word", "last_code guess@1",
    "last_verb last_code guess", "word@-1", "word@1", "word@-2", "word@2", "word@-1 word",
    "word word@1", "word guess@1", "word@-1 guess", "guess word@1", "seen_codes@1 guess",
    "listed@1", "guess@1 guess@2", "possible guess@1", "end2@1 case@1", "end3@-1",
)  # fmt: skip
N_FIRST = len(_FIRST_TEMPLATES)


def _compile(template: str) -> list[int]:
    """Three pairs of a context cell and a mask."""
    cells: list[int] = []
    for part in template.split():
        name, _, offset = part.partition("@")
        if name in _STATE:
            cells += [(2 * _REACH + 1) * N_TRAITS + _STATE.index(name), ALL]
        else:
            column, mask = _TRAITS[name]
            cells += [(_REACH + int(offset or 0)) * N_TRAITS + column, mask]
    return cells + [0] * (6 - len(cells))


TEMPLATES = np.array(list(map(_compile, _FIRST_TEMPLATES + _OTHER_TEMPLATES)), np.uint32)
