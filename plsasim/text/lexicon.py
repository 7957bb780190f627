"""The table of distinct analyses that a corpus's tokens point into."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plsasim._base.caching import cached_property
from plsasim._base.checks import check_integer, check_strings
from plsasim._base.storage.file_format import State, Storable, expect, stored_array, stored_strings
from plsasim._kernels.numbering import number_strings, renumber, shared, take
from plsasim.text.languages.interface import TAGS, Readings, fold
from plsasim.text.languages.neutral.codes import CODES

Grammar = tuple[str, tuple[str, ...]]  # a language's code and its phrase patterns

_ARRAYS: dict[str, Any] = {
    "tags": np.uint8,
    "flags": np.uint8,
    "grammar_ids": np.uint8,
    "kept": np.bool_,
    "term_ids": np.int32,
}


@dataclass(frozen=True, eq=False, repr=False)
class Lexicon(Storable):
    """Columns with one entry for each analysis, and the two lists that they index."""

    forms: list[str]
    lemmas: list[str]
    tags: NDArray[np.uint8]
    flags: NDArray[np.uint8]
    grammar_ids: NDArray[np.uint8]
    kept: NDArray[np.bool_]
    term_ids: NDArray[np.int32]  # function words and punctuation have terms too
    terms: list[str]
    grammars: list[Grammar]
    lowest_count: int = 1  # rarer terms did not fit in memory, and have a placeholder's analysis

    def __len__(self) -> int:
        return len(self.forms)

    @cached_property
    def term_numbers(self) -> dict[str, int]:
        return dict(zip(self.terms, range(len(self.terms)), strict=True))

    @cached_property
    def kept_term_ids(self) -> NDArray[np.int32]:
        """Each analysis's term, or -1 if it is not kept."""
        return np.where(self.kept, self.term_ids, np.int32(-1))

    def is_dictionary_form(self, analyses: NDArray[np.integer]) -> NDArray[np.bool_]:
        forms, lemmas = (fold([w[i] for i in analyses.tolist()]) for w in (self.forms, self.lemmas))
        return np.fromiter(map(str.__eq__, forms, lemmas), bool, len(forms))

    def select(self, rows: NDArray[np.int32]) -> "Lexicon":
        """Some of the analyses, with only their own terms."""
        term_ids, terms = renumber(self.term_ids.take(rows))
        return Lexicon(
            take(self.forms, rows),
            take(self.lemmas, rows),
            self.tags.take(rows),
            self.flags.take(rows),
            self.grammar_ids.take(rows),
            self.kept.take(rows),
            term_ids,
            take(self.terms, terms),
            list(self.grammars),
            self.lowest_count,
        )

    @classmethod
    def _restore(cls, state: State) -> "Lexicon":
        size = len(stored_strings(state, "forms"))
        stored_strings(state, "lemmas", size)
        grammars = [(code, check_strings("patterns", rules)) for code, rules in state["grammars"]]
        expect(all(code in CODES for code, _ in grammars), "languages")
        limits = {
            "tags": len(TAGS),
            "grammar_ids": len(grammars),
            "term_ids": len(stored_strings(state, "terms")),
        }
        expect(len(set(state["terms"])) == limits["term_ids"], "terms: some are repeated")
        for name, dtype in _ARRAYS.items():
            stored_array(state, name, dtype, (size,), limits.get(name))
        state["grammars"] = grammars
        check_integer("lowest_count", state.get("lowest_count", 1), 1)
        return cls(**state)


class LexiconBuilder:
    """Collects analyses, starting from those of `base` if it is given."""

    def __init__(self, base: Lexicon | None = None, grammars: Iterable[Grammar] = ()) -> None:
        self.forms = list(base.forms) if base else []
        self._lemmas = list(base.lemmas) if base else []
        self.terms = list(base.terms) if base else []
        self.term_numbers = dict(base.term_numbers) if base else {}
        self._grammars = list(base.grammars if base is not None else grammars)
        self._lowest_count = base.lowest_count if base else 1
        self._arrays = {name: bytearray(getattr(base, name) if base else b"") for name in _ARRAYS}

    def grammar_id(self, grammar: Grammar) -> int:
        if grammar not in self._grammars:
            self._grammars.append(grammar)
        return self._grammars.index(grammar)

    def add(
        self,
        forms: list[str],
        readings: Readings,
        terms: list[str],
        kept: NDArray[np.bool_],
        grammar_ids: NDArray[np.uint8] | int,
    ) -> None:
        lemmas, term_ids = shared(readings.lemmas, forms), array("i")
        number_strings(shared(terms, lemmas), self.term_numbers, self.terms, term_ids)
        self.add_numbered(forms, readings._replace(lemmas=lemmas), term_ids, kept, grammar_ids)

    def add_numbered(
        self,
        forms: list[str],
        readings: Readings,
        term_ids: ArrayLike,
        kept: NDArray[np.bool_],
        grammar_ids: NDArray[np.uint8] | int,
    ) -> None:
        """For a caller that has put the terms in `terms` and `term_numbers` itself."""
        self.forms += forms
        self._lemmas += readings.lemmas
        if isinstance(grammar_ids, int):
            grammar_ids = np.frombuffer(bytes([grammar_ids]) * len(forms), np.uint8)
        columns = readings.tags, readings.flags, grammar_ids, kept, term_ids
        for (name, dtype), column in zip(_ARRAYS.items(), columns, strict=True):
            self._arrays[name] += np.asarray(column, dtype).tobytes()

    def finish(self) -> Lexicon:
        """The lexicon shares the builder's memory, so add nothing while it lives."""
        arrays = map(np.frombuffer, self._arrays.values(), _ARRAYS.values())
        columns: list[Any] = [self.forms, self._lemmas, *arrays, self.terms]
        columns += self._grammars, self._lowest_count
        return Lexicon(*columns)

    def select(self, rows: NDArray[np.int32], language: str) -> Lexicon:
        """Some of the analyses so far, which are all in one language."""
        lexicon = self.finish().select(rows)
        if len(self._grammars) > 1:
            lexicon.grammars[:] = [grammar for grammar in self._grammars if grammar[0] == language]
            lexicon.grammar_ids[:] = 0
        return lexicon
