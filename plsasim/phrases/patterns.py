"""Part-of-speech patterns, such as "ADJ NOUN" and "NOUN of NOUN", as bit masks for the kernels."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_strings
from plsasim.text.language import GENITIVE, TAG_IDS, TAGS
from plsasim.text.lexicon import Lexicon

Patterns = tuple[str, ...]

MAX_PATTERNS = 32
PLACES = ("first", "second", "link", "linked")
ROLE = np.dtype([("term", np.int32), *((place, np.uint32) for place in PLACES)])  # joints.pxd
ANY_KEPT_WORDS: Patterns = ("* *",)

_CONTENT = [TAG_IDS[tag] for tag in ("NOUN", "PROPN", "ADJ", "VERB")]


class _Masks(NamedTuple):
    by_tag: NDArray[np.uint32]  # tags x genitive x places
    by_link_word: dict[str, int]


def check_patterns(patterns: Iterable[str] | None) -> Patterns | None:
    if patterns is None:
        return None
    checked = check_strings("patterns", patterns)
    if not 1 <= len(checked) <= MAX_PATTERNS:
        raise ValueError(f"give from 1 to {MAX_PATTERNS} patterns, not {len(checked)}")
    _compile(checked)
    return checked


def pattern_roles(
    lexicon: Lexicon, term_ids: NDArray[np.int32], patterns: Patterns | None = None
) -> NDArray[np.void]:
    """Where each analysis can stand in `patterns`, or else in those of its own language."""
    roles = np.zeros(len(lexicon), ROLE)
    roles["term"] = term_ids
    masks = roles.view(np.uint32).reshape(-1, 1 + len(PLACES))[:, 1:]
    for grammar, (_, own_patterns) in enumerate(lexicon.grammars):
        by_tag, by_link_word = _compile(patterns or own_patterns)
        own = np.flatnonzero(lexicon.grammar_ids == grammar)
        masks[own] = by_tag[lexicon.tags[own], lexicon.flags[own] & GENITIVE]
        for word, bits in by_link_word.items():
            roles["link"][own[lexicon.term_ids[own] == lexicon.term_numbers.get(word)]] |= bits
    for place in ("first", "second", "linked"):
        roles[place] *= lexicon.kept
    return roles


def free_roles(
    lexicon: Lexicon, term_ids: NDArray[np.int32], *, links: bool = True
) -> NDArray[np.void]:
    """Any word may follow any other, function words too; with `links`, also across a link word."""
    roles = pattern_roles(lexicon, term_ids)
    is_link = (roles["link"] != 0) & links
    for place in ("first", "second", "linked"):
        roles[place] = 1
    roles["link"] = is_link
    return roles


@lru_cache(maxsize=64)
def _compile(patterns: Patterns) -> _Masks:
    masks = _Masks(np.zeros((len(TAGS), 2, len(PLACES)), np.uint32), {})
    for number, pattern in enumerate(patterns[:MAX_PATTERNS]):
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
                masks.by_tag[fits, PLACES.index(place)] |= np.uint32(1 << number)
    return masks


def _fitting_tags(choice: str, pattern: str) -> NDArray[np.bool_]:
    tag, _, case = choice.partition(":")
    if (tag != "*" and tag not in TAG_IDS) or case not in ("", "gen"):
        raise _pattern_error(pattern, f"{choice!r} is none of *, {', '.join(TAGS)}, NOUN:gen")
    tags = {"*": set(TAGS) - {"PUNCT"}, "NOUN": {"NOUN", "PROPN"}}.get(tag, {tag})
    fits = np.zeros((len(TAGS), 2), bool)
    fits[[TAG_IDS[name] for name in tags], int(case == "gen") :] = True
    return fits


def _pattern_error(pattern: str, cause: str) -> ValueError:
    return ValueError(
        f"cannot use the pattern {pattern!r}: {cause}. A pattern is two tags with an optional "
        "function word between them, such as 'ADJ NOUN' or 'NOUN of NOUN'; "
        "Phraser finds longer phrases"
    )
