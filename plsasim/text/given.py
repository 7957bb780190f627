"""Encoding documents that the caller has already tokenised, tagged or run through spaCy."""

from array import array
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.numbering import PairNumbers, number_strings, take
from plsasim.text.analyzer import Analyzer
from plsasim.text.budget import ANALYSIS_BYTES, CHARACTER_BYTES, Budget
from plsasim.text.encoding import BATCH_TOKENS, Encoded
from plsasim.text.inputs import is_spacy_doc, token_lists
from plsasim.text.language import CASE_FLAGS, GENITIVE, TAG_IDS, TAGS, Readings
from plsasim.text.languages import find_language
from plsasim.text.lexicon import LexiconBuilder
from plsasim.text.neutral import resolve_code
from plsasim.text.ragged import Ragged
from plsasim.text.segments import Segments

BATCH_FORMS = 10_000  # new ones, before the tables' size is looked at again
_UNTAGGED_PATTERNS = ("X X",)
_PENN = {
    "NOUN": "NN NNS", "PROPN": "NNP NNPS", "ADJ": "JJ JJR JJS AFX", "AUX": "MD", "NUM": "CD",
    "VERB": "VB VBD VBG VBN VBP VBZ", "ADV": "RB RBR RBS WRB", "ADP": "IN RP", "INTJ": "UH",
    "CCONJ": "CC CONJ", "DET": "DT PDT WDT", "PART": "TO POS PRT", "PRON": "PRP PRP$ WP WP$ EX",
    "PUNCT": ". , : `` '' ( ) -LRB- -RRB- HYPH NFP SPACE _SP", "SYM": "$ #", "X": "FW LS ADD GW XX",
}  # fmt: skip
_ANY_TAG_IDS = TAG_IDS | {old: TAG_IDS[tag] for tag, olds in _PENN.items() for old in olds.split()}


def encode_tokens(
    documents: Iterable[Any],
    tags: Iterable[Any] | None,
    analyzer: Analyzer,
    budget: Budget | None = None,
) -> Encoded:
    """Every token is a term, exactly as it is written."""
    budget = budget or Budget.of(None)
    code = "und" if analyzer.language == "auto" else analyzer.language
    segments, tables, has_genitive = Segments(budget), _Tables(code, tags is not None), False
    tag_lists = () if tags is None else token_lists(tags, "tags")
    for position, lists in enumerate(zip_longest(token_lists(documents), tag_lists)):
        if tables.size > budget.vocabulary:
            segments.close(tables.lexicon.finish())
            has_genitive, tables = has_genitive or tables.has_genitive, _Tables(code, tables.tagged)
        tables.add(position, *lists)
        if tables.is_due():
            segments.add(*tables.take_batch())
    segments.add(*tables.take_batch())
    lexicon, tokens, offsets = segments.join(tables.lexicon)
    if tags is not None:
        has_cases = analyzer.language == "ru" and (has_genitive or tables.has_genitive)
        patterns = find_language("ru" if has_cases else "en").patterns
        lexicon = replace(lexicon, grammars=[(code, patterns)])
    analyzer = replace(analyzer, given="tokens" if tags is None else "tagged tokens")
    return Encoded(analyzer, lexicon, tokens, offsets, {code: len(offsets) - 1})


class _Strings:
    """Numbers the tokens, or the tags, of one document after another."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._numbers: dict[str, int] = {}
        self.distinct: list[str] = []
        self.numbered = array("i")

    def add(self, position: int, strings: Iterable[str] | None) -> int | str:
        """How many there are, for a message."""
        if strings is None:
            return "no"
        size = len(self.numbered)
        try:
            number_strings(strings, self._numbers, self.distinct, self.numbered)
        except TypeError as error:
            raise TypeError(f"in item {position} of {self._name}: {error}") from None
        return len(self.numbered) - size

    def take(self) -> NDArray[np.int32]:
        numbered, self.numbered = self.numbered, array("i")
        return np.asarray(numbered, np.int32)


class _Tables:
    """The analyses of one segment."""

    def __init__(self, code: str, tagged: bool) -> None:
        self.lexicon = LexiconBuilder(grammars=[(code, _UNTAGGED_PATTERNS)])
        self.tagged, self.has_genitive, self.size = tagged, False, 0
        self._forms, self._tags = _Strings("documents"), _Strings("tags")
        self._analyses = PairNumbers()
        self._ends, self._n_forms = array("q"), 0

    def add(self, position: int, tokens: Iterable[str] | None, tags: Iterable[str] | None) -> None:
        n_tokens = self._forms.add(position, tokens)
        if self.tagged and n_tokens != (n_tags := self._tags.add(position, tags)):
            raise ValueError(
                f"tags must hold one tag for each token, but document {position} has "
                f"{n_tokens} tokens and {n_tags} tags"
            )
        self._ends.append(len(self._forms.numbered))

    def is_due(self) -> bool:
        n_new = len(self._forms.distinct) - self._n_forms
        return self._ends[-1] >= BATCH_TOKENS or n_new >= BATCH_FORMS

    def take_batch(self) -> Ragged:
        tokens, n_known = self._forms.take(), len(self.lexicon.forms)
        if self.tagged:
            tokens = self._analyses.number(tokens, self._tags.take())
            form_of, name_of = self._analyses.pairs(n_known).T.copy()
            forms = take(self._forms.distinct, form_of)
            parsed = np.array(list(map(_parse_tag, self._tags.distinct)), np.uint8).reshape(-1, 2)
            tag_ids, flags = parsed[name_of].T
            self.has_genitive |= bool((flags & GENITIVE).any())
        else:
            forms = self._forms.distinct[n_known:]
            tag_ids = np.array([_shape_tag(form) for form in forms], np.uint8)
            flags = np.zeros(len(forms), np.uint8)
        self.lexicon.add(
            forms, Readings(forms, tag_ids, flags), forms, np.ones(len(forms), bool), 0
        )
        self.size += ANALYSIS_BYTES * len(forms) + CHARACTER_BYTES * sum(map(len, forms))
        ends, self._ends, self._n_forms = self._ends, array("q"), len(self._forms.distinct)
        return tokens, np.asarray(ends, np.int64)


def encode_spacy(docs: Iterable[Any], analyzer: Analyzer) -> Encoded:
    """spaCy's lemmas, tags and cases, under the analyzer's own filters."""
    if analyzer.stemmer == "auto":
        analyzer = replace(analyzer, stemmer=None)
    lexicon = LexiconBuilder()
    numbers: dict[tuple[str, bool], dict[bytes, int]] = {}
    new: dict[tuple[str, bool], list[tuple[str, str, str]]] = {}
    tokens, offsets, owners = array("i"), array("q", [0]), []
    for position, doc in enumerate(docs):
        if not is_spacy_doc(doc):
            raise TypeError(f"document {position} is a {type(doc).__name__}, not a spaCy Doc")
        owner = resolve_code(doc.lang_ if doc.lang_ != "xx" else "und"), doc.has_annotation("POS")
        known, found = numbers.setdefault(owner, {}), new.setdefault(owner, [])
        keys = doc.to_array(["ORTH", "LEMMA", "POS", "MORPH"]).reshape(-1, 4).view("V32")
        keys = keys.ravel().tolist()
        for key, i in dict(zip(keys, range(len(keys)), strict=True)).items():
            if key not in known:
                known[key] = len(known)
                found.append(_spacy_analysis(doc[i]))
        tokens.extend(map(known.__getitem__, keys))
        offsets.append(len(tokens))
        owners.append(owner)
    first_analysis = {}
    for (code, tagged), analyses in new.items():
        first_analysis[code, tagged] = len(lexicon.forms)
        forms = [form for form, _, _ in analyses]
        parsed = np.array([_parse_tag(tag) for *_, tag in analyses], np.uint8).reshape(-1, 2)
        readings = Readings([lemma for _, lemma, _ in analyses], *parsed.T)
        lemmas, terms, kept = analyzer.terms_of(forms, readings, code, tagged=tagged)
        patterns = _tag_patterns(code) if tagged else _UNTAGGED_PATTERNS
        grammar = lexicon.grammar_id((code, patterns))
        lexicon.add(forms, readings._replace(lemmas=lemmas), terms, kept, grammar)
    shifts = np.repeat(np.array([first_analysis[o] for o in owners], np.int32), np.diff(offsets))
    return Encoded(
        replace(analyzer, given="spaCy"),
        lexicon.finish(),
        np.asarray(tokens, np.int32) + shifts,
        np.asarray(offsets, np.int64),
        dict(Counter(code for code, _ in owners).most_common()),
    )


def _tag_patterns(code: str) -> tuple[str, ...]:
    language = find_language(code)
    return language.patterns if language.is_tagged else ("NOUN NOUN", "ADJ NOUN", "NOUN ADJ")


def _spacy_analysis(token: Any) -> tuple[str, str, str]:
    tag = token.pos_ or TAGS[_shape_tag(token.text)]
    cases = [case for case in token.morph.get("Case") if case.lower() in CASE_FLAGS]
    return token.text, token.lemma_ or token.text, ":".join([tag, *cases[:1]])


def _shape_tag(form: str) -> int:
    """Untagged words may join into phrases; punctuation is a barrier."""
    return TAG_IDS["X" if form[:1].isalnum() or any(map(str.isalnum, form)) else "PUNCT"]


def _parse_tag(name: str) -> tuple[int, int]:
    tag, _, case = (name, "", "") if name == ":" else name.upper().partition(":")
    if tag not in _ANY_TAG_IDS or case.lower() not in CASE_FLAGS:
        raise ValueError(
            f"unknown tag {name!r}: use Penn Treebank tags, or {', '.join(TAGS)}, "
            "with ':gen' after a genitive"
        )
    return _ANY_TAG_IDS[tag], CASE_FLAGS[case.lower()]
