"""Trains the English tagger and lemmatiser. The same inputs give the same file.

python scripts/train_english.py en_ewt-ud-train.conllu --wordnet WordNet-3.0/dict
"""

import argparse
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from english_lexicon import (
    Analyses,
    Token,
    lemma_arrays,
    listed_entries,
    read_wordnet,
    seen_entries,
)
from numpy.typing import NDArray
from safetensors.numpy import save
from treebank import Sentence, Word, encode, read_conllu

from plsasim._base.storage.atomic import check_destination, replacing
from plsasim._kernels import perceptron
from plsasim.text.languages.english import features
from plsasim.text.languages.english.features import (
    CODE_IDS,
    CODES,
    N_BUCKETS,
    N_FIRST,
    ROW_WIDTH,
    TEMPLATES,
)
from plsasim.text.languages.english.model import WEIGHTS, describe, make_table

# Chosen on the development split.
N_FOLDS = 8
N_EPOCHS = 6
MIN_COUNT = 4
MARGIN = 60
DROPOUT = 0.15
FIRST_ONLY = 0.05  # the share of steps that see only the first templates
LEAD = 1.2  # in margins: the lead after the first templates that settles a token

INFLECTIONS = (
    ("Number=Plur", "plural"),
    ("Degree=Cmp", "comparative"),
    ("Degree=Sup", "superlative"),
    ("Poss=Yes", "possessive"),
    ("PronType=Rel", "relative"),
)
NOUNS = ("NOUN", "PROPN")


def code_of(word: Word) -> int:
    inflection = next((name for mark, name in INFLECTIONS if mark in word.features), "")
    if word.tag == "VERB":
        if "VerbForm=Fin" in word.features and "Mood=Ind" in word.features:
            third = "Number=Sing" in word.features and "Person=3" in word.features
            inflection = "past" if "Tense=Past" in word.features else "s" if third else "present"
        elif "VerbForm=Part" in word.features or "VerbForm=Ger" in word.features:
            inflection = "participle" if "Tense=Past" in word.features else "ing"
    elif word.tag == "AUX" and word.lemma not in ("be", "have", "get"):
        inflection = "modal"  # with "do": a base form follows
    elif word.tag == "PART" and word.lemma == "'s":
        inflection = "possessive"
    return CODE_IDS.get(f"{word.tag}:{inflection}", CODE_IDS[word.tag])


def as_written(words: list[Word]) -> list[Token]:
    def is_corrected(word: Word) -> bool:
        abbreviated = "Abbr=Yes" in word.features and word.tag in (*NOUNS, "ADJ")
        return abbreviated or "Typo=Yes" in word.features or word.lemma == "_"

    return [Token(w.form, code_of(w), None if is_corrected(w) else w.lemma) for w in words]


def as_tokenised(words: list[Word]) -> list[Token]:
    """The treebank splits "long-term" and "dont", and our tokeniser does not."""

    def continues(at: int) -> bool:
        return (
            at + 2 < len(words)
            and words[at + 1].form == "-"
            and not (words[at].space_after or words[at + 1].space_after)
            and words[at].form[-1].isalnum()
            and words[at + 2].form[0].isalnum()
        )

    tokens: list[Token] = []
    start = 0
    while start < len(words):
        last = start
        while continues(last):
            last += 2
        parts = words[start : last + 1 : 2]
        head = next((w for w in reversed(parts) if not start <= w.head <= last), parts[-1])
        code = code_of(head)
        if last > start and head.tag != "PROPN":
            describes = any(part.tag in ("ADJ", "VERB") for part in parts)
            if head.relation == "amod" or (head.relation == "compound" and describes):
                code = CODE_IDS["ADJ"]
        form = "-".join(part.form for part in parts)
        if form.lower() == "nt" and tokens:
            tokens[-1] = Token(tokens[-1].form + form, tokens[-1].code)
        else:
            tokens.append(Token(form, code))
        start = last + 1
    return tokens


def title_case(form: str) -> str:
    small = ("a", "an", "the", "and", "or", "of", "in", "on", "to", "for", "with", "by", "at", "as")
    return form if form in (*small, "from", "n't") else form[0].upper() + form[1:]


def recased(tokens: list[Token], change: Callable[[str], str]) -> list[Token]:
    """Headlines seldom end in a full stop."""
    if change is not str.lower and tokens[-1].form == ".":
        tokens = [*tokens[:-1], Token("\n", CODE_IDS["PUNCT"])]
    return [Token(change(token.form), token.code) for token in tokens]


def variants(sentences: list[Sentence], copy: int) -> Iterator[list[Token]]:
    """The training documents: copy 0 as in the treebank, the others as raw text reaches us."""
    if copy == 0:
        yield from (as_written(sentence.words) for sentence in sentences)
    elif copy == 1:  # running text, in which a sentence may lack its full stop
        running = []
        for number, sentence in enumerate(sentences):
            running += as_tokenised(sentence.words)
            running += [Token("\n", CODE_IDS["PUNCT"])] * (number % 3 == 0)
        yield running
    else:
        changes = (title_case, str.lower, title_case, str.upper)
        for number, sentence in enumerate(sentences):
            yield recased(as_tokenised(sentence.words), changes[number % len(changes)])


def count_codes(sentences: list[Sentence]) -> Counter[tuple[str, int]]:
    counts: Counter[tuple[str, int]] = Counter()
    for _, words in sentences:
        counts.update((word.form, code_of(word)) for word in words)
        forms = {word.form for word in words}
        counts.update(token[:2] for token in as_tokenised(words) if token.form not in forms)
    counts["\n", CODE_IDS["PUNCT"]] = 1000
    return counts


def folds(sentences: list[Sentence], by_genre: bool) -> list[list[Sentence]]:
    """Whole documents or genres, going by ids of the form genre-document-number."""
    groups: dict[object, list[Sentence]] = {}
    for number, sentence in enumerate(sentences):
        document = sentence.id.rpartition("-")[0] or str(number // 20)
        genre = sentence.id.partition("-")[0] if "-" in sentence.id else None
        fold = genre if by_genre and genre else zlib.crc32(document.encode()) % N_FOLDS
        groups.setdefault(fold, []).append(sentence)
    return list(groups.values())


def examples(
    sentences: list[Sentence], listed: NDArray[np.uint64]
) -> Iterator[tuple[NDArray[np.uint32], NDArray[np.uint8]]]:
    """Features and codes. Each fold's lexicon comes from the others, so it meets new words."""
    counts = count_codes(sentences)
    for by_genre in (False, True):
        for fold in folds(sentences, by_genre):
            others = counts - count_codes(fold)
            others["\n", CODE_IDS["PUNCT"]] = 1000
            seen = make_table(seen_entries(others, listed))
            documents = [d for copy in ((1,) if by_genre else (0, 2)) for d in variants(fold, copy)]
            forms, tokens, offsets = encode([t.form for t in document] for document in documents)
            codes = np.array([t.code for document in documents for t in document], np.uint8)
            traits = describe(forms, seen, listed)
            bounds = perceptron.sentence_bounds(traits, tokens, offsets)
            keys = np.empty((len(tokens), len(TEMPLATES)), np.uint32)
            perceptron.extract(traits, tokens, bounds, TEMPLATES, features.VERBS, codes, keys)
            is_open = traits[tokens, features.CASED] & features.CERTAIN == 0
            yield keys[is_open], codes[is_open]


def margins() -> NDArray[np.int32]:
    """By how much the right code (row) must beat each other. Lesser confusions get less."""
    tags = [code.partition(":")[0] for code in CODES]
    table = np.full((len(CODES), ROW_WIDTH), -(1 << 30), np.int32)
    for right, tag in enumerate(tags):
        for wrong, other in enumerate(tags):
            is_near = tag == other or (tag in NOUNS and other in NOUNS)
            table[right, wrong] = 0 if right == wrong else MARGIN // 2 if is_near else MARGIN
    return table


def fit(rows: NDArray[np.int32], codes: NDArray[np.uint8], n_rows: int) -> NDArray[np.float64]:
    """The averaged weights. Each step drops some features, so that none is relied on alone."""
    random = np.random.default_rng(0)
    weights = np.zeros((n_rows, ROW_WIDTH), np.int32)
    timed = np.zeros((n_rows, ROW_WIDTH), np.int64)
    masks = np.packbits(random.random((1 << 16, 64)) >= DROPOUT, axis=1).view("<u8").ravel()
    masks[: int(FIRST_ONLY * len(masks))] = (1 << N_FIRST) - 1
    for epoch in range(N_EPOCHS):
        order, kept = random.permutation(len(codes)), random.choice(masks, len(codes))
        perceptron.learn(rows, codes, order, kept, margins(), epoch * len(codes), weights, timed)
    return weights - timed / (N_EPOCHS * len(codes))


def train_weights(sentences: list[Sentence], listed: NDArray[np.uint64]) -> dict[str, NDArray[Any]]:
    """Fits once to find the two strongest features of each bucket, and again with those alone."""
    keys, codes = map(np.concatenate, zip(*examples(sentences, listed), strict=True))
    distinct, which, counts = np.unique(keys, return_inverse=True, return_counts=True)

    def fit_with(chosen: NDArray[np.intp]) -> NDArray[np.float64]:
        rows = np.zeros(len(distinct), np.int32)
        rows[chosen] = np.arange(1, len(chosen) + 1)
        return fit(rows[which].reshape(keys.shape), codes, len(chosen) + 1)[1:]

    chosen = np.flatnonzero(counts >= MIN_COUNT)
    strength = np.abs(fit_with(chosen)).sum(axis=1)
    chosen = chosen[np.lexsort((-strength, distinct[chosen] >> 16))]
    buckets = distinct[chosen] >> 16
    ranks = np.arange(len(chosen)) - np.searchsorted(buckets, buckets)
    chosen, places = chosen[ranks < 2], (2 * buckets + ranks)[ranks < 2]
    weights = fit_with(chosen)
    scale = 127 / np.abs(weights).max()
    table = np.zeros((2 * N_BUCKETS, ROW_WIDTH), np.uint8)
    table[places] = np.rint(weights * scale) + 128
    table.view("<u2")[places, -1] = distinct[chosen] & 0xFFFF
    return {"weights": table, "lead": np.array([min(LEAD * MARGIN * scale, 4096)], np.int16)}


def train(sentences: list[Sentence], wordnet: Analyses) -> dict[str, NDArray[Any]]:
    listed = listed_entries(wordnet)
    listed_table = make_table(listed)
    return {
        "listed": listed,
        "seen": seen_entries(count_codes(sentences), listed_table),
        **lemma_arrays(wordnet, (t for _, words in sentences for t in as_written(words))),
        **train_weights(sentences, listed_table),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path, help="a CoNLL-U file, plain or .xz")
    parser.add_argument("--wordnet", type=Path, required=True, help="WordNet's database folder")
    parser.add_argument("--output", type=Path, default=WEIGHTS, help="default: the package's file")
    arguments = parser.parse_args()
    try:
        check_destination(arguments.output)
        sentences, wordnet = read_conllu(arguments.treebank), read_wordnet(arguments.wordnet)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    if not sentences:
        parser.error(f"{arguments.treebank} holds no CoNLL-U sentences")
    with replacing(arguments.output) as path:
        path.write_bytes(save(train(sentences, wordnet)))


if __name__ == "__main__":
    main()
