"""Finishing bigrams that are only part of a name: "Millennium Development" and "Goals"."""

import re
from collections import Counter, defaultdict
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.numbering import PairNumbers
from plsasim._kernels.strings import start_with_capital
from plsasim.text.corpus import Corpus
from plsasim.text.languages.interface import TAGS
from plsasim.text.lexicon import Lexicon

SHARE = 0.6  # of a phrase's occurrences that the same words must adjoin
# In less text than this, a fixed sequence of words may be chance or a template.
FEWEST_OCCURRENCES = 10
FEWEST_TERMS = 1000
REACH = 5  # tokens on each side. The last only shows whether a name goes on.

_IS_NOUN = np.isin(TAGS, ("NOUN", "PROPN"))
_IS_LINK = np.isin(TAGS, ("ADP", "CCONJ", "PART"))  # "of", "and", "'s"
_GAP_AT_APOSTROPHE = re.compile(r" (?=['’]s? )|(?<=\b[dDlL]['’]) ")  # "People 's", "d' Ivoire"

Run = tuple[int, ...]  # the analysis of a phrase, and those of its neighbours going outwards


class Contexts(NamedTuple):
    """The distinct runs of words that may belong with the phrase that they adjoin."""

    runs: NDArray[np.int32]  # a row is a Run, filled up with -1
    sides: NDArray[np.int32]  # 1 after the phrase, -1 before it
    counts: NDArray[np.int64]

    def renumbered(self, numbers: NDArray[np.integer]) -> "Contexts":
        return self._replace(runs=np.append(numbers, -1).astype(np.int32)[self.runs])

    @classmethod
    def join(cls, parts: list["Contexts"]) -> "Contexts":
        empty = np.zeros((0, REACH + 1), np.int32), np.zeros(0, np.int32), np.zeros(0, np.int64)
        return cls(*map(np.concatenate, zip(empty, *parts, strict=True)))


class Completion(NamedTuple):
    written: str
    # The terms that it gained, up to any link. A list need not show these again, but it may well
    # show "human rights" beside "Universal Declaration of Human Rights".
    added: str


def count_contexts(corpus: Corpus, first_phrase: int) -> Contexts:
    """For the phrases among the analyses from `first_phrase` on.

    One noun may follow any phrase, and capitalised words any capitalised one. In English, where
    no case tells a name from its neighbours, they may also go before it and have links between.
    """
    lexicon, tokens = corpus.lexicon, corpus.tokens
    is_english = _are_english(lexicon)
    # The False at the end of each is for what lies outside the document.
    is_name = np.append(lexicon.kept & start_with_capital(lexicon.forms), False)
    is_noun = np.append(lexicon.kept & _IS_NOUN[lexicon.tags], False)
    is_link = np.append(is_english & _IS_LINK[lexicon.tags], False)
    places = np.flatnonzero(tokens >= first_phrase)
    phrases, parts = tokens[places], []
    for side in (1, -1):
        nexts = tokens.take(places + side, mode="clip")
        hopeful = is_name.take(phrases) & (is_name | is_link).take(nexts)
        hopeful = hopeful | is_noun.take(nexts) if side > 0 else hopeful & is_english.take(phrases)
        words = _outwards(corpus, places[hopeful], side)
        in_name = is_name.take(words)
        in_name[1:-1] |= is_link.take(words[1:-1]) & in_name[:-2] & in_name[2:]
        joined = in_name[:-1] & in_name[1:]
        joined[0] |= is_noun[words[1]] & (side > 0)
        words[1:][~np.logical_and.accumulate(joined)] = -1
        runs, counts = _distinct_runs(words[:, joined[0]])
        parts.append(Contexts(runs, np.full(len(runs), side, np.int32), counts))
    return Contexts.join(parts)


def _are_english(lexicon: Lexicon) -> NDArray[np.bool_]:
    return np.array([code == "en" for code, _ in lexicon.grammars], bool)[lexicon.grammar_ids]


def _outwards(corpus: Corpus, places: NDArray[np.intp], side: int) -> NDArray[np.int32]:
    """Distances x places: the token that far to one side, or -1 if it is in another document."""
    near = places + side * np.arange(REACH + 1)[:, None]
    following = corpus.offsets.searchsorted(places, "right")
    inside = (corpus.offsets[following - 1] <= near) & (near < corpus.offsets[following])
    return np.where(inside, corpus.tokens.take(near, mode="clip"), np.int32(-1))


def _distinct_runs(words: NDArray[np.int32]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    numbers = np.ascontiguousarray(words[0])
    for further in words[1:]:
        numbers = PairNumbers().number(numbers, further + np.int32(1))
    counts = np.bincount(numbers)
    examples = np.empty(len(counts), np.intp)
    examples[numbers] = np.arange(len(numbers))
    return words.T[examples], counts


def find_completions(
    lexicon: Lexicon, term_counts: NDArray[np.int64], contexts: Contexts, written: dict[str, str]
) -> dict[str, Completion]:
    """The whole name of each phrase that has one. Several may be parts of the same name."""
    usual: dict[str, dict[int, Run]] = defaultdict(dict)
    least = np.maximum(SHARE * term_counts, FEWEST_OCCURRENCES)
    for side in (1, -1):
        runs, _, counts = (column[contexts.sides == side] for column in contexts)
        phrases = lexicon.term_ids[runs[:, 0]]
        frequent = (np.bincount(phrases, counts, len(least)) >= least)[phrases]
        found: dict[int, Counter[Run]] = defaultdict(Counter)
        columns = (column[frequent].tolist() for column in (phrases, runs, counts))
        for phrase, run, count in zip(*columns, strict=True):
            found[phrase][tuple(run[: len(run) - run.count(-1)])] += count
        for phrase, own in found.items():
            if run := _usual_run(lexicon, own, least[phrase]):
                usual[lexicon.terms[phrase]][side] = run
    named = filter(usual.__contains__, written)
    return {term: _completion(lexicon, written[term], usual[term]) for term in named}


def _usual_run(lexicon: Lexicon, runs: Counter[Run], least: float) -> Run:
    """The longest start that `least` of the runs share, as most of them spell it."""
    best: Run = ()
    for last in range(1, REACH):
        groups: dict[str, Counter[Run]] = defaultdict(Counter)
        for run, count in runs.items():
            if len(run) > last:  # "South-East" and "Southeast" count together
                groups[lexicon.terms[lexicon.term_ids[run[last]]].replace("-", "")][run] = count
        runs = max(groups.values(), key=Counter.total, default=Counter())
        if runs.total() < least:
            break
        n_cut = sum(n for run, n in runs.items() if _is_cut(lexicon, run[last:]))
        if n_cut < SHARE * runs.total():
            starts: Counter[Run] = Counter()
            for run, count in runs.items():
                starts[run[: last + 1]] += count
            best = min(starts, key=lambda run: (-starts[run], [lexicon.forms[i] for i in run]))
    return best


def _is_cut(lexicon: Lexicon, rest: Run) -> bool:
    """Whether a name would still be cut after rest[0]: that is a link, or a word follows it."""
    is_link = [_IS_LINK[lexicon.tags[analysis]] for analysis in rest[:2]]
    return bool(is_link[0]) or is_link[1:] == [False]


def _completion(lexicon: Lexicon, phrase: str, sides: dict[int, Run]) -> Completion:
    before, after = sides.get(-1, ())[:0:-1], sides.get(1, ())[1:]
    own = next(iter(sides.values()))[0]
    if lexicon.grammars[lexicon.grammar_ids[own]][0] == "en":  # "world trade" gains capitals
        phrase = lexicon.forms[own]
    words = [*(lexicon.forms[i] for i in before), phrase, *(lexicon.forms[i] for i in after)]
    near = (i for run in sides.values() for i in takewhile(lexicon.kept.__getitem__, run[1:]))
    added = (lexicon.terms[lexicon.term_ids[i]] for i in near)
    return Completion(_GAP_AT_APOSTROPHE.sub("", " ".join(words)), " ".join(added))
