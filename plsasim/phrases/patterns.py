"""Part-of-speech patterns, such as "ADJ NOUN" and "NOUN of NOUN", as bit masks for the kernels."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_strings
from plsasim._kernels.merging import fill_roles
from plsasim.phrases.names import places_and_given_names
from plsasim.text.languages.interface import CASE_FLAGS, GENITIVE, NOMINATIVE, TAG_IDS, TAGS
from plsasim.text.lexicon import Grammar, Lexicon

Patterns = tuple[str, ...]

MAX_PATTERNS = 31
VETO = np.uint32(1 << MAX_PATTERNS)  # joints.pxd
PLACES = ("first", "second", "link", "linked")
ROLE = np.dtype([("term", np.int32), *((place, np.uint32) for place in PLACES)])  # joints.pxd
ANY_KEPT_WORDS: Patterns = ("* *",)
# Word order is free, so only the genitive ties a noun to what follows it.
RUSSIAN_NOUN_RUNS: Patterns = (
    "ru: ADJ ADJ|NOUN", "ru: NOUN ADJ:gen|NOUN:gen", "ru: PROPN PROPN", "ru: X X",
)  # fmt: skip

_ALL_CASES = GENITIVE | NOMINATIVE
_KINDS = 2, len(TAGS), _ALL_CASES + 1, len(PLACES)
_CONTENT = [TAG_IDS[tag] for tag in ("NOUN", "PROPN", "ADJ", "VERB")]


class _Masks(NamedTuple):
    by_kind: NDArray[np.uint32]  # kept x tags x case flags x places
    by_link_word: dict[str, int]


def check_patterns(patterns: Iterable[str] | None) -> Patterns | None:
    if patterns is None:
        return None
    checked = check_strings("patterns", patterns)
    if not 1 <= len(checked) <= MAX_PATTERNS:
        raise ValueError(f"give from 1 to {MAX_PATTERNS} patterns, not {len(checked)}")
    for language, _ in map(_split_language, checked):
        _compile(checked, language)
    return checked


def pattern_roles(
    lexicon: Lexicon, term_ids: NDArray[np.int32], patterns: Patterns | None = None
) -> NDArray[np.void]:
    """Where each analysis can stand in `patterns`, or else in those of its own language."""
    if len(term_ids) != len(lexicon):
        raise ValueError(f"there are {len(lexicon)} analyses, but {len(term_ids)} term numbers")
    by_kind, link_words = _compile_all(patterns, tuple(lexicon.grammars))
    numbers = lexicon.term_numbers if link_words else {}
    links = [
        (grammar, numbers[word], bits) for grammar, word, bits in link_words if word in numbers
    ]
    roles = np.empty((len(lexicon), 1 + len(PLACES)), np.uint32)
    columns = lexicon.grammar_ids, lexicon.kept.view(np.uint8), lexicon.tags, lexicon.flags
    units = np.ascontiguousarray(term_ids, np.int32)
    fill_roles(units, *columns, lexicon.term_ids, by_kind, links, roles)
    for grammar, (code, _) in enumerate(lexicon.grammars):
        if code == "ru":
            # The name only agrees with an earlier title, though it looks like a genitive.
            in_use = (lexicon.grammar_ids == grammar) & (units >= 0)
            places, given_names = places_and_given_names(lexicon, in_use)
            roles[places, 1 + PLACES.index("first")] |= VETO
            roles[given_names, 1 + PLACES.index("second")] |= VETO
    return roles.view(ROLE)[:, 0]


def free_roles(lexicon: Lexicon, term_ids: NDArray[np.int32]) -> NDArray[np.void]:
    """Any word may follow any other, function words too, directly or across a link word."""
    roles = pattern_roles(lexicon, term_ids)
    roles["link"] = roles["link"] != 0
    for place in ("first", "second", "linked"):
        roles[place] = 1
    return roles


def window_roles(
    lexicon: Lexicon, term_ids: NDArray[np.int32], patterns: Patterns | None, window: int
) -> NDArray[np.void]:
    """`pattern_roles`, where in a window of 2 or more anything but punctuation is a link."""
    roles = pattern_roles(lexicon, term_ids, patterns)
    if window > 1:
        roles["link"][lexicon.tags != TAG_IDS["PUNCT"]] = 2**MAX_PATTERNS - 1
        roles["linked"] |= roles["second"]
    return roles


@lru_cache(maxsize=64)
def _compile_all(
    patterns: Patterns | None, grammars: tuple[Grammar, ...]
) -> tuple[NDArray[np.uint32], list[tuple[int, str, int]]]:
    """Each grammar's masks by kind, and the (grammar, word, bits) of every link word."""
    masks = [_compile(patterns or own, code) for code, own in grammars]
    links = [(i, *link) for i, own in enumerate(masks) for link in own.by_link_word.items()]
    return np.array([own.by_kind for own in masks], np.uint32).reshape(-1, *_KINDS), links


@lru_cache(maxsize=64)
def _compile(patterns: Patterns, language: str) -> _Masks:
    """Patterns that start with this language's code, as in "ru: ADJ NOUN", replace the rest."""
    own = [rest for code, rest in map(_split_language, patterns) if code == language]
    general = [rest for code, rest in map(_split_language, patterns) if not code]
    masks = _Masks(np.zeros(_KINDS, np.uint32), {})
    for number, pattern in enumerate((own or general)[:MAX_PATTERNS]):
        elements = pattern.split()
        if len(elements) not in (2, 3):
            raise _pattern_error(pattern, f"it has {len(elements)} parts")
        places = ("first", "second") if len(elements) == 2 else ("first", "link", "linked")
        for place, element in zip(places, elements, strict=True):
            for choice in element.split("|"):
                if place == "link" and choice.islower():
                    masks.by_link_word[choice] = masks.by_link_word.get(choice, 0) | 1 << number
                    continue
                fits = _fitting_tags(choice, pattern)
                if place == "link" and fits[_CONTENT].any():
                    raise _pattern_error(pattern, f"{choice!r} cannot be a link")
                for kept in (0, 1) if place == "link" else (1,):
                    masks.by_kind[kept, fits, PLACES.index(place)] |= np.uint32(1 << number)
    return masks


def _split_language(pattern: str) -> tuple[str, str]:
    if found := re.match(r"\s*([a-z]{2,3}):\s+(.*)", pattern, re.DOTALL):
        return found[1], found[2]
    return "", pattern


def _fitting_tags(choice: str, pattern: str) -> NDArray[np.bool_]:
    tag, _, case = choice.partition(":")
    if (tag != "*" and tag not in TAG_IDS) or case not in CASE_FLAGS:
        raise _pattern_error(
            pattern, f"{choice!r} is none of *, {', '.join(TAGS)}, NOUN:gen, NOUN:nom"
        )
    tags = {"*": set(TAGS) - {"PUNCT"}, "NOUN": {"NOUN", "PROPN"}}.get(tag, {tag})
    fits = np.zeros((len(TAGS), _ALL_CASES + 1), bool)
    in_case = np.arange(_ALL_CASES + 1) & CASE_FLAGS[case] == CASE_FLAGS[case]
    fits[[TAG_IDS[name] for name in tags]] = in_case
    return fits


def _pattern_error(pattern: str, cause: str) -> ValueError:
    return ValueError(
        f"cannot use the pattern {pattern!r}: {cause}. A pattern is two tags with an optional "
        "function word between them, such as 'ADJ NOUN' or 'NOUN of NOUN'; "
        "Phraser finds longer phrases"
    )
