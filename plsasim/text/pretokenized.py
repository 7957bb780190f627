"""Encoding documents that the caller has already tokenised, tagged or run through spaCy."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.numbering import PairNumbers, number_rows, take
from plsasim._kernels.strings import have_alnum
from plsasim.text.analyzer import Analyzer
from plsasim.text.encoding import BATCH_TOKENS, Encoded
from plsasim.text.inputs import is_spacy_doc, token_lists
from plsasim.text.languages.interface import CASE_FLAGS, GENITIVE, TAG_IDS, TAGS, Readings
from plsasim.text.languages.neutral.codes import UNDETERMINED, known_code
from plsasim.text.languages.registry import find_language
from plsasim.text.large.budget import ANALYSIS_BYTES, CHARACTER_BYTES, Budget
from plsasim.text.large.ragged import Ragged
from plsasim.text.large.segments import Segments
from plsasim.text.lexicon import LexiconBuilder

BATCH_FORMS = 10_000  # new ones, before the tables' size is looked at again
_UNTAGGED_PATTERNS = ("X X",)
_PENN = {
    "NOUN": "NN NNS", "PROPN": "NNP NNPS", "ADJ": "JJ JJR JJS AFX", "AUX": "MD", "NUM": "CD",
    "VERB": "VB VBD VBG VBN VBP VBZ", "ADV": "RB RBR RBS WRB", "ADP": "IN RP", "INTJ": "UH",
    "CCONJ": "CC CONJ", "DET": "DT PDT WDT", "PART": "TO POS PRT", "PRON": "PRP PRP$ WP WP$ EX",
    "PUNCT": ". , : `` '' ( ) -LRB- -RRB- HYPH NFP SPACE _SP", "SYM": "$ #", "X": "FW LS ADD GW XX",
}  # fmt: skip
_ANY_TAG_IDS = TAG_IDS | {old: TAG_IDS[tag] for tag, olds in _PENN.items() for old in olds.split()}

Rows = Iterator[tuple[int, Iterable[str]]]  # the strings of each document, after its position


def encode_tokens(
    documents: Iterable[Any],
    tags: Iterable[Any] | None,
    analyzer: Analyzer,
    budget: Budget,
) -> Encoded:
    """Every token is a term, exactly as it is written."""
    code = "und" if analyzer.language == "auto" else analyzer.language
    segments, tables, has_genitive = Segments(budget), _Tables(code), False
    rows = enumerate(token_lists(documents))
    tag_rows = None if tags is None else enumerate(token_lists(tags, "tags"))
    for position, first in rows:
        if tables.size > budget.vocabulary:
            segments.close(tables.lexicon.finish())
            has_genitive, tables = has_genitive or tables.has_genitive, _Tables(code)
        segments.add(*tables.read_batch(position, chain([(position, first)], rows), tag_rows))
    for position, extra in tag_rows or ():
        raise _unequal_lengths(position, "no", len(list(extra)))
    lexicon, tokens, offsets = segments.join(tables.lexicon)
    if tags is not None:
        has_cases = analyzer.language == "ru" and (has_genitive or tables.has_genitive)
        patterns = find_language("ru" if has_cases else "en").patterns
        lexicon = replace(lexicon, grammars=[(code, patterns)])
    analyzer = replace(analyzer, given="tokens" if tags is None else "tagged tokens")
    return Encoded(analyzer, lexicon, tokens, offsets, {code: len(offsets) - 1})


class _Tables:
    """The analyses of one segment."""

    def __init__(self, code: str) -> None:
        self.lexicon = LexiconBuilder(grammars=[(code, _UNTAGGED_PATTERNS)])
        self.has_genitive, self.size = False, 0
        self._tag_numbers: dict[str, int] = {}
        self._tag_names: list[str] = []
        self._analyses = PairNumbers()

    def read_batch(self, start: int, rows: Rows, tag_rows: Rows | None) -> Ragged:
        """Some documents, from position `start` on."""
        lexicon, n_known = self.lexicon, len(self.lexicon.forms)
        tokens, ends = number_rows(
            rows, "documents", lexicon.term_numbers, lexicon.terms, BATCH_TOKENS, BATCH_FORMS
        )
        if tag_rows is None:
            term_ids = np.arange(n_known, len(lexicon.terms), dtype=np.int32)
            forms = lexicon.terms[n_known:]
            tag_ids, flags = _shape_tags(forms), np.zeros(len(forms), np.uint8)
        else:
            tokens = self._analyses.number(tokens, self._read_tags(start, tag_rows, ends))
            term_ids, name_of = self._analyses.pairs(n_known).T.copy()
            forms = take(lexicon.terms, term_ids)
            parsed = np.array(list(map(_parse_tag, self._tag_names)), np.uint8).reshape(-1, 2)
            tag_ids, flags = parsed[name_of].T
            self.has_genitive |= bool((flags & GENITIVE).any())
        kept = np.ones(len(forms), bool)
        lexicon.add_numbered(forms, Readings(forms, tag_ids, flags), term_ids, kept, 0)
        self.size += ANALYSIS_BYTES * len(forms) + CHARACTER_BYTES * len("".join(forms))
        return tokens, ends

    def _read_tags(self, start: int, rows: Rows, ends: NDArray[np.int64]) -> NDArray[np.int32]:
        """The tags of the documents whose tokens have these `ends`."""
        known = self._tag_numbers, self._tag_names
        tags, own_ends = number_rows(islice(rows, len(ends)), "tags", *known)
        if not np.array_equal(ends, own_ends):
            lengths = zip_longest(*(np.diff(e, prepend=0) for e in (ends, own_ends)))
            for position, (n_tokens, n_tags) in enumerate(lengths, start):
                if n_tokens != n_tags:
                    raise _unequal_lengths(position, n_tokens, "no" if n_tags is None else n_tags)
        return tags


def _unequal_lengths(position: int, n_tokens: int | str, n_tags: int | str) -> ValueError:
    return ValueError(
        f"tags must hold one tag for each token, but document {position} has "
        f"{n_tokens} tokens and {n_tags} tags"
    )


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
        from spacy.attrs import LEMMA, MORPH, ORTH, POS

        whole = getattr(doc, "doc", doc)  # of a Span
        owner = known_code(whole.lang_) or UNDETERMINED, whole.has_annotation("POS")
        known, found = numbers.setdefault(owner, {}), new.setdefault(owner, [])
        keys = doc.to_array([ORTH, LEMMA, POS, MORPH]).reshape(-1, 4).view("V32")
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
    tag = token.pos_ or TAGS[_shape_tags([token.text])[0]]
    cases = [case for case in token.morph.get("Case") if case.lower() in CASE_FLAGS]
    return token.text, token.lemma_ or token.text, ":".join([tag, *cases[:1]])


def _shape_tags(forms: list[str]) -> NDArray[np.uint8]:
    """Untagged words may join into phrases; punctuation is a barrier."""
    return np.where(have_alnum(forms), np.uint8(TAG_IDS["X"]), np.uint8(TAG_IDS["PUNCT"]))


def _parse_tag(name: str) -> tuple[int, int]:
    tag, _, case = (name, "", "") if name == ":" else name.upper().partition(":")
    if tag not in _ANY_TAG_IDS or case.lower() not in CASE_FLAGS:
        raise ValueError(
            f"unknown tag {name!r}: use Penn Treebank tags, or {', '.join(TAGS)}, "
            "with ':gen' after a genitive"
        )
    return _ANY_TAG_IDS[tag], CASE_FLAGS[case.lower()]
