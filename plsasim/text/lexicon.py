"""The table of distinct analyses that a corpus's tokens point into."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_strings
from plsasim._base.storage import State, Storable, expect, stored_array, stored_strings
from plsasim._kernels.numbering import number_strings
from plsasim.text.language import TAGS, Readings, fold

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

    def _state(self) -> State:
        return {column.name: getattr(self, column.name) for column in fields(self)}

    @classmethod
    def _restore(cls, state: State) -> "Lexicon":
        size = len(stored_strings(state, "forms"))
        stored_strings(state, "lemmas", size)
        grammars = [(code, check_strings("patterns", rules)) for code, rules in state["grammars"]]
        expect(all(isinstance(code, str) for code, _ in grammars), "languages")
        limits = {
            "tags": len(TAGS),
            "grammar_ids": len(grammars),
            "term_ids": len(stored_strings(state, "terms")),
        }
        for name, dtype in _ARRAYS.items():
            stored_array(state, name, dtype, (size,), limits.get(name))
        state["grammars"] = grammars
        return cls(**state)


class LexiconBuilder:
    """Collects analyses, starting from those of `base` if it is given."""

    def __init__(self, base: Lexicon | None = None, grammars: Iterable[Grammar] = ()) -> None:
        self.forms = list(base.forms) if base else []
        self._lemmas = list(base.lemmas) if base else []
        self._terms = list(base.terms) if base else []
        self._term_numbers = dict(base.term_numbers) if base else {}
        self._grammars = list(base.grammars if base is not None else grammars)
        self._arrays = {
            name: [getattr(base, name) if base else np.zeros(0, dtype)]
            for name, dtype in _ARRAYS.items()
        }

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
        self.forms += forms
        self._lemmas += readings.lemmas
        term_ids = array("i")
        number_strings(terms, self._term_numbers, self._terms, term_ids)
        columns = readings.tags, readings.flags, np.full(len(forms), grammar_ids), kept, term_ids
        for (name, dtype), column in zip(_ARRAYS.items(), columns, strict=True):
            self._arrays[name].append(np.asarray(column, dtype))

    def finish(self) -> Lexicon:
        arrays = {name: np.concatenate(parts) for name, parts in self._arrays.items()}
        return Lexicon(
            self.forms, self._lemmas, terms=self._terms, grammars=self._grammars, **arrays
        )
