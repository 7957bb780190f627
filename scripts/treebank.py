"""Reading CoNLL-U treebanks, and scoring a tagger against them."""

import lzma
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.storage.atomic import PathLike
from plsasim.text.languages.interface import GENITIVE, TAGS, Tagger


class Word(NamedTuple):
    form: str
    lemma: str
    tag: str
    features: str = ""  # "Case=Gen|Number=Plur"
    head: int = -1  # a position in the sentence; -1 for the root
    relation: str = ""
    space_after: bool = True


class Sentence(NamedTuple):
    id: str
    words: list[Word]


def read_conllu(path: PathLike) -> list[Sentence]:
    """The sentences of a plain or xz file, without multiword ranges and empty nodes."""
    data = Path(path).read_bytes()
    text = (lzma.decompress(data) if Path(path).suffix == ".xz" else data).decode()
    sentences = [Sentence("", [])]
    for line in text.replace("\r\n", "\n").split("\n"):
        if not line:
            sentences.append(Sentence("", []))
        elif line.startswith("# sent_id"):
            sentences[-1] = Sentence(line.partition("=")[2].strip(), [])
        elif line.partition("\t")[0].isdecimal():
            _, form, lemma, tag, _, features, head, relation, _, notes = line.split("\t")
            parent = int(head) - 1 if head.isdecimal() else -1
            space = "SpaceAfter=No" not in notes
            sentences[-1].words.append(Word(form, lemma, tag, features, parent, relation, space))
    return [sentence for sentence in sentences if sentence.words]


def encode(
    documents: Iterable[Sequence[str]],
) -> tuple[list[str], NDArray[np.int32], NDArray[np.int64]]:
    """The forms, tokens and offsets that a tagger takes."""
    ids: dict[str, int] = {}
    tokens: list[int] = []
    offsets = [0]
    for document in documents:
        tokens += [ids.setdefault(form, len(ids)) for form in document]
        offsets.append(len(tokens))
    return list(ids), np.array(tokens, np.int32), np.array(offsets, np.int64)


def annotate(tagger: Tagger, documents: Sequence[Sequence[str]]) -> list[list[Word]]:
    """A new tagger's analysis of tokenised documents."""
    forms, tokens, offsets = encode(documents)
    codes = tagger.tag(forms, tokens, offsets, 1)
    pairs, which = np.unique(tokens.astype(np.int64) << 8 | codes, return_inverse=True)
    written = [forms[token] for token in pairs >> 8]
    readings = tagger.read(written, (pairs & 255).astype(np.uint8))
    words = [
        Word(form, lemma, TAGS[tag], "Case=Gen" if flags & GENITIVE else "")
        for form, lemma, tag, flags in zip(written, *readings, strict=True)
    ]
    return [[words[i] for i in part] for part in np.split(which, offsets[1:])[:-1]]


def _fits(word: Word, part: str) -> bool:
    name, _, case = part.partition(":")
    if name not in TAGS:
        return word.form.lower() == name
    tag = "NOUN" if word.tag == "PROPN" else word.tag
    return tag == name and (not case or f"Case={case.title()}" in word.features)


def _matches(sentences: list[list[Word]], pattern: str) -> Iterator[tuple[int, int, int]]:
    parts = pattern.split()
    for number, words in enumerate(sentences):
        for start in range(len(words) - len(parts) + 1):
            if all(_fits(words[start + i], part) for i, part in enumerate(parts)):
                yield number, start, len(parts)


def phrase_f1(
    gold: list[list[Word]], found: list[list[Word]], patterns: Sequence[str], strict: bool = False
) -> float:
    """F1, in percent, of the positions that match a pattern; if strict, the very same pattern.

    A proper noun counts as a noun.
    """
    expected, actual = (
        {(match, strict and pattern) for pattern in patterns for match in _matches(side, pattern)}
        for side in (gold, found)
    )
    return 200 * len(expected & actual) / (len(expected) + len(actual))


def lemma_accuracy(
    gold: list[list[Word]], found: list[list[Word]], tags: Sequence[str] = ("NOUN", "ADJ", "VERB")
) -> float:
    """The percentage of words with these gold tags that get both tag and lemma, in any case."""

    def analysis(word: Word) -> tuple[str, str]:
        return word.tag, word.lemma.lower().replace("ё", "е")

    right = [
        analysis(expected) == analysis(actual)
        for sentences in zip(gold, found, strict=True)
        for expected, actual in zip(*sentences, strict=True)
        if expected.tag in tags
    ]
    return 100 * sum(right) / len(right)
