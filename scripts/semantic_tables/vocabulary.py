"""Choosing the pieces of words, and the pairs of words, that get rows."""

from array import array
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from examples import common_words
from nltk.stem.snowball import RussianStemmer

from plsasim._kernels.pieces import Pieces
from plsasim._kernels.tokenizer import Tokenizer
from plsasim.text.languages.interface import fold

N_ENGLISH_WORDS, N_RUSSIAN_WORDS, N_RUSSIAN_STEMS = 42_000, 3_000, 36_000
FEWEST_USES = 25  # in the examples, of a word that wordfreq finds rare, such as "jquery"
N_BEGINNINGS, N_CONTINUATIONS = 1_500, 4_000  # of each language
N_PAIRS = {"en": 24_000, "ru": 6_000}
MARKS = "? ! , . : $ % € £ & + # n't 's 'm 're 've 'll 'd c++ c#"


class Vocabulary(NamedTuple):
    first: dict[str, str]  # each piece that begins a word, and the commonest such word, if any
    continuing: list[str]
    pairs: np.ndarray

    @property
    def text(self) -> str:
        return "".join(f"{piece}\n" for piece in [*self.first, *self.continuing])

    def rows(self, texts: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
        pieces = Pieces(self.text, len(self.first), self.pairs)
        forms, tokens, offsets = tokenize(texts)
        return pieces.rows(tokens, offsets, *pieces.split(forms))


def tokenize(texts: Iterable[str]) -> tuple[list[str], np.ndarray, np.ndarray]:
    tokenizer, tokens, offsets = Tokenizer(True), array("i"), [0]
    for text in texts:
        tokenizer.split(text, tokens)
        offsets.append(len(tokens))
    return fold(tokenizer.forms), np.array(tokens, np.int32), np.array(offsets, np.int64)


def choose_vocabulary(examples: dict[str, list[str]]) -> Vocabulary:
    english, russian = list(common_words("en")), common_words("ru")
    forms, tokens, _ = tokenize(examples["en"])
    uses: Counter[str] = Counter()
    for form, count in zip(forms, np.bincount(tokens).tolist(), strict=True):
        uses[form] += count * (form.isascii() and form.isalnum())
    used = [form for form, count in uses.most_common() if count >= FEWEST_USES]
    numbers = [*map(str, range(101)), *map(str, range(1900, 2040))]
    first = {word: word for word in [*english[:N_ENGLISH_WORDS], *used, *numbers, *MARKS.split()]}
    first |= russian_stems(russian)
    continuing: list[str] = []
    for words in english, fold(list(russian)[:100_000]):
        beginnings = Counter(word[:n] for word in words for n in range(1, min(len(word), 6)))
        first = {piece: "" for piece, _ in beginnings.most_common(N_BEGINNINGS)} | first
        insides = Counter(
            word[i:end]
            for word in words
            for i in range(1, len(word))
            for end in range(i + 1, min(i + 6, len(word)) + 1)
        )
        best = sorted(insides, key=lambda piece: -insides[piece] * len(piece))
        continuing += [p for p in best[:N_CONTINUATIONS] if p.isascii() == words[0].isascii()]
    # The second half of a compound, as in "tableview", is a word.
    continuing += [word for word in english[:4000] if 4 <= len(word) <= 8]
    plain = Vocabulary(first, list(dict.fromkeys(continuing)), np.zeros((0, 2), np.int32))
    pairs = [choose_pairs(plain, texts, N_PAIRS[code]) for code, texts in examples.items()]
    return plain._replace(pairs=np.unique(np.concatenate(pairs), axis=0).astype(np.int32))


def russian_stems(shares: dict[str, float]) -> dict[str, str]:
    """The commonest words have rows of their own, and the others share their stem's."""
    stem, totals, spelling = RussianStemmer().stem, Counter[str](), dict[str, str]()
    for word, folded in zip(shares, fold(list(shares)), strict=True):
        totals[own := stem(folded)] += shares[word]
        spelling.setdefault(own, word)
    stems = {own: spelling[own] for own, _ in totals.most_common(N_RUSSIAN_STEMS) if len(own) > 2}
    commonest = list(shares)[:N_RUSSIAN_WORDS]
    return stems | dict(zip(fold(commonest), commonest, strict=True))


def choose_pairs(vocabulary: Vocabulary, texts: list[str], n_pairs: int) -> np.ndarray:
    """Frequent neighbours that stand together more often than chance has it."""
    rows, offsets = vocabulary.rows(texts)
    is_first = rows < (n_first := len(vocabulary.first))
    words = rows[is_first].astype(np.int64)
    text_of = np.arange(len(texts)).repeat(np.diff(offsets))[is_first]
    keys = (words[:-1] * n_first + words[1:])[text_of[:-1] == text_of[1:]]
    keys, counts = np.unique(keys, return_counts=True)
    pairs, totals = np.stack(np.divmod(keys, n_first), axis=1), np.bincount(words)
    association = np.log(counts * len(words) / totals[pairs].prod(axis=1))
    is_word = np.array([any(map(str.isalpha, piece)) for piece in vocabulary.first])
    merits = (counts - 4) * association.clip(0, 6) * is_word[pairs].all(axis=1)
    return pairs[np.argsort(-merits, kind="stable")[:n_pairs]]
