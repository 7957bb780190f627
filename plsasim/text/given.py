"""Encoding documents that the caller has already tokenised, tagged or run through spaCy."""

from array import array
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._kernels.numbering import PairNumbers, number_strings
from plsasim.text.analyzer import Analyzer
from plsasim.text.encoding import Encoded
from plsasim.text.inputs import is_spacy_doc, token_lists
from plsasim.text.language import CASE_FLAGS, GENITIVE, TAG_IDS, TAGS, Readings
from plsasim.text.languages import TAGGED, find_language
from plsasim.text.lexicon import LexiconBuilder
from plsasim.text.neutral import resolve_code

_UNTAGGED_PATTERNS = ("X X",)
_PENN = {
    "NOUN": "NN NNS", "PROPN": "NNP NNPS", "ADJ": "JJ JJR JJS AFX", "AUX": "MD", "NUM": "CD",
    "VERB": "VB VBD VBG VBN VBP VBZ", "ADV": "RB RBR RBS WRB", "ADP": "IN RP", "INTJ": "UH",
    "CCONJ": "CC CONJ", "DET": "DT PDT WDT", "PART": "TO POS PRT", "PRON": "PRP PRP$ WP WP$ EX",
    "PUNCT": ". , : `` '' ( ) -LRB- -RRB- HYPH NFP SPACE _SP", "SYM": "$ #", "X": "FW LS ADD GW XX",
}  # fmt: skip
_ANY_TAG_IDS = TAG_IDS | {old: TAG_IDS[tag] for tag, olds in _PENN.items() for old in olds.split()}


def encode_tokens(
    documents: Iterable[Any], tags: Iterable[Any] | None, analyzer: Analyzer
) -> Encoded:
    """Every token is a term, exactly as it is written."""
    forms, tokens, offsets = _number(documents, "documents")
    if tags is None:
        tag_ids = np.array([_shape_tag(form) for form in forms], np.uint8)
        flags = np.zeros(len(forms), np.uint8)
        patterns: tuple[str, ...] = _UNTAGGED_PATTERNS
    else:
        names, tag_numbers, tag_offsets = _number(tags, "tags")
        _check_alignment(np.diff(offsets), np.diff(tag_offsets))
        analyses = PairNumbers()
        tokens = analyses.number(tokens, tag_numbers)
        form_of, name_of = analyses.pairs().T
        forms = [forms[form] for form in form_of.tolist()]
        parsed = np.array([_parse_tag(name) for name in names], np.uint8).reshape(-1, 2)
        tag_ids, flags = parsed[name_of].T
        has_cases = analyzer.language == "ru" and (flags & GENITIVE).any()
        patterns = find_language("ru" if has_cases else "en").patterns
    code = "und" if analyzer.language == "auto" else analyzer.language
    lexicon = LexiconBuilder()
    grammar = lexicon.grammar_id((code, patterns))
    lexicon.add(forms, Readings(forms, tag_ids, flags), forms, np.ones(len(forms), bool), grammar)
    analyzer = replace(analyzer, given="tokens" if tags is None else "tagged tokens")
    return Encoded(analyzer, lexicon.finish(), tokens, offsets, {code: len(offsets) - 1})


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
    if code in TAGGED:
        return find_language(code).patterns
    return ("NOUN NOUN", "ADJ NOUN", "NOUN ADJ")


def _spacy_analysis(token: Any) -> tuple[str, str, str]:
    tag = token.pos_ or TAGS[_shape_tag(token.text)]
    cases = [case for case in token.morph.get("Case") if case.lower() in CASE_FLAGS]
    return token.text, token.lemma_ or token.text, ":".join([tag, *cases[:1]])


def _number(
    documents: Iterable[Any], name: str
) -> tuple[list[str], NDArray[np.int32], NDArray[np.int64]]:
    numbers: dict[str, int] = {}
    distinct: list[str] = []
    tokens, offsets = array("i"), array("q", [0])
    for position, document in enumerate(token_lists(documents, name)):
        try:
            number_strings(document, numbers, distinct, tokens)
        except TypeError as error:
            raise TypeError(f"in item {position} of {name}: {error}") from None
        offsets.append(len(tokens))
    return distinct, np.asarray(tokens, np.int32), np.asarray(offsets, np.int64)


def _check_alignment(lengths: NDArray[np.int64], tag_lengths: NDArray[np.int64]) -> None:
    if np.array_equal(lengths, tag_lengths):
        return
    for position, (n_tokens, n_tags) in enumerate(zip_longest(lengths, tag_lengths)):
        if n_tokens != n_tags:
            raise ValueError(
                f"tags must hold one tag for each token, but document {position} has "
                f"{'no' if n_tokens is None else n_tokens} tokens and "
                f"{'no' if n_tags is None else n_tags} tags"
            )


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
