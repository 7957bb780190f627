"""The English tagger's kernels against slow, obvious versions."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plsasim._kernels import lexicon, perceptron
from plsasim.text.languages.english import EnglishTagger, features
from plsasim.text.languages.english.features import CASED, CERTAIN, CODES, SHAPE, TEMPLATES
from plsasim.text.languages.english.model import VALUE_BITS, describe, make_table, shipped_model
from scripts.treebank import encode
from tests.text.test_english import documents

MULTIPLIERS = (0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93, 0xA0761D6478BD642F)


def reference_style(shapes):
    cases = [shape & features.CASE for shape in shapes]
    lower, capitalised, upper = map(cases.count, (1, 2, 3))
    long_lower = sum(shape & features.CASE == 1 and bool(shape & 32) for shape in shapes)
    if not capitalised + upper:
        return 0
    if upper > 2 * (lower + capitalised):
        return 1
    return 2 if capitalised > 2 + 5 * long_lower else 3


def reference_choice(keys, is_mark):
    model = shipped_model()
    identities = model.weights.view("<u2")[:, -1]
    scores = features.FLOORS[int(is_mark), : len(CODES)].astype(int)
    for number, key in enumerate(keys):
        second, first = np.sort(scores)[-2:]
        if number == features.N_FIRST and first - second >= model.lead:
            break
        rows = [row for row in 2 * (key >> 16) + np.arange(2) if identities[row] == key & 0xFFFF]
        if rows:
            scores += model.weights[rows[0], : len(CODES)]
    return int(np.flatnonzero(scores == scores.max())[-1])


def reference_sentence(traits):
    """Each token's code and feature keys."""
    padding = [[0] * features.N_TRAITS] * 2
    padded = padding + traits + padding
    style = reference_style([row[SHAPE] for row in traits])
    history, last_verb = [0, 0], 0
    for i, own in enumerate(traits):
        inside = any(row[SHAPE] & features.CASE for row in traits[:i])
        context = [cell for row in padded[i : i + 5] for cell in row]
        context += [history[-1], history[-2], last_verb, style, inside]
        keys = []
        for number, template in enumerate(TEMPLATES.reshape(-1, 3, 2).tolist(), 1):
            values = [context[cell] & mask for cell, mask in template] + [number]
            keys.append(sum(map(int.__mul__, MULTIPLIERS, values)) % 2**64 >> 33)
        if own[CASED] & CERTAIN:
            code = (own[CASED] & 31) - 1
        else:
            code = reference_choice(keys, bool(own[SHAPE] & features.MARK))
        history.append(code + 1)
        last_verb = code + 1 if CODES[code].startswith(("VERB", "AUX")) else last_verb
        yield code, keys


@given(documents.filter(any))
def test_tag_and_extract_match_the_reference(documents):
    model = shipped_model()
    expected = []
    for document in documents:
        start = 0
        for stop, form in enumerate(document, 1):
            if stop == len(document) or re.fullmatch("[.!?…\n]+", form):
                sentence = describe(document[start:stop], model.seen, model.listed)
                expected += reference_sentence(sentence.tolist())
                start = stop
    forms, tokens, offsets = encode(documents)
    codes = EnglishTagger().tag(forms, tokens, offsets, 2)
    assert codes.tolist() == [code for code, _ in expected]

    traits = describe(forms, model.seen, model.listed)
    bounds = perceptron.sentence_bounds(traits, tokens, offsets)
    keys = np.empty((len(tokens), len(TEMPLATES)), np.uint32)
    perceptron.extract(traits, tokens, bounds, TEMPLATES, features.VERBS, codes, keys)
    assert keys.tolist() == [row for _, row in expected]


def test_learn_matches_a_running_mean():
    random = np.random.default_rng(0)
    rows = random.integers(0, 20, (50, 4), np.int32)
    codes = random.integers(0, 5, 50, np.uint8)
    order, kept = random.integers(0, 50, 300), random.integers(0, 16, 300, np.uint64)
    margins = (3 - 3 * np.eye(32)).astype(np.int32)
    current, total = np.zeros((2, 20, 32))
    for example, mask in zip(order, kept.tolist(), strict=True):
        active = [row for t, row in enumerate(rows[example]) if row and mask >> t & 1]
        rival = np.argmax(current[active].sum(axis=0) + margins[codes[example]])
        for row in active:
            current[row, codes[example]] += 1
            current[row, rival] -= 1
        total += current
    weights, timed = np.zeros((20, 32), np.int32), np.zeros((20, 32), np.int64)
    for step in (0, 150):
        part = slice(step, step + 150)
        perceptron.learn(rows, codes, order[part], kept[part], margins, step, weights, timed)
    np.testing.assert_allclose(weights - timed / 300, total / 300, atol=1e-9)


def table(values, salt):
    keys = np.empty(len(values), np.uint64)
    lexicon.make_keys(list(values), np.full(len(values), salt, np.uint32), keys)
    return make_table(keys << np.uint64(VALUE_BITS) | np.array(list(values.values()), np.uint64))


def last_part(form):
    match = re.fullmatch(r"(.+)-(.+)", form)
    return match[2] if match and match[2][0].isalnum() else form


words = st.text("ab", min_size=1, max_size=3)
forms = st.lists(st.text("abB-1", max_size=6), max_size=30)


@given(st.dictionaries(words, st.integers(1, 2**VALUE_BITS - 1)), forms)
def test_describe_matches_the_reference(values, forms):
    listed = table({" " + word: value for word, value in values.items()}, features.ANY_CASE)
    for form, traits in zip(forms, describe(forms, table({}, 0), listed).tolist(), strict=True):
        folded = form.lower().replace("1", "0").encode()
        assert traits[features.LISTED] == values.get(last_part(form).lower(), 0)
        assert traits[features.ENDING] == int.from_bytes(folded[-4:], "big")
        assert traits[features.START] & 0xFFFFFF == int.from_bytes(folded[:3], "little")
        assert bool(traits[SHAPE] & features.HYPHENATED) == (last_part(form) != form)
        assert bool(traits[SHAPE] & features.MARK) == (not form.strip("-"))


@given(st.dictionaries(words | words.map(" ".__add__), st.integers(1, 3)), forms)
def test_lemmatise_matches_the_reference(rules, forms):
    cuts, additions = np.array([0, 0, 1, 1], np.uint8), ["", "", "", "y"]
    expected = []
    for form in map(str.lower, forms):
        part = last_part(form)
        candidates = [" " + part] + [part[i:] for i in range(2, len(part)) if part.isalpha()]
        edit = next((rules[ending] for ending in candidates if ending in rules), 0)
        expected.append(form[: len(form) - int(cuts[edit])] + additions[edit])
    zeros = np.zeros(len(forms), np.uint8)
    found = lexicon.lemmatise(forms, zeros, zeros, table(rules, 0), table({}, 0), cuts, additions)
    assert found == expected


@given(st.lists(st.lists(st.integers(0, 1), max_size=5), max_size=4))
def test_sentences_end_at_stops_and_with_their_documents(documents):
    traits = np.zeros((2, features.N_TRAITS), np.uint32)
    traits[1, features.SHAPE] = features.ENDS_SENTENCE
    tokens = np.array([token for document in documents for token in document], np.int32)
    offsets = np.cumsum([0, *map(len, documents)], dtype=np.int64)
    expected = sorted({*offsets.tolist(), *(np.flatnonzero(tokens) + 1).tolist()})
    assert perceptron.sentence_bounds(traits, tokens, offsets).tolist() == expected
    with pytest.raises(ValueError, match="offsets must rise"):
        perceptron.sentence_bounds(traits, tokens, offsets + 1)
