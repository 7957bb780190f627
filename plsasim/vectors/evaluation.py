"""Scores on word-similarity and analogy files, counted as gensim counts them."""

import csv
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.storage.atomic import PathLike
from plsasim.io.reading import read_list
from plsasim.semantics.neighbours import NeighbourIndex, unit_rows
from plsasim.text.languages.interface import fold
from plsasim.vectors.formats.reading import one_file
from plsasim.vectors.lookup import WordIndex

CASE_VARIANTS = 5  # answers looked at, as "King" may come before "queen"
_RATING = re.compile(r"[+-]?(\d{1,20}([.,]\d*)?|\.\d+)([eE][+-]?\d{1,2})?")


class SimilarityScore(NamedTuple):
    """Correlations between cosines and people's ratings, over the pairs whose words are known."""

    spearman: float
    pearson: float
    n_known: int
    n_pairs: int

    @property
    def coverage(self) -> float:
        return self.n_known / self.n_pairs


class AnalogyScore(NamedTuple):
    """Right answers among the questions whose four words are known."""

    n_correct: int
    n_known: int
    n_questions: int
    sections: dict[str, "AnalogyScore"]

    @property
    def accuracy(self) -> float:
        return self.n_correct / max(self.n_known, 1)

    @property
    def coverage(self) -> float:
        return self.n_known / self.n_questions

    def __repr__(self) -> str:
        return (
            f"AnalogyScore(accuracy={self.accuracy:.4f}, n_correct={self.n_correct}, "
            f"n_known={self.n_known}, n_questions={self.n_questions})"
        )


class KnownWords:
    """Finds a test's words. Of several that differ only in case, the commonest stands for all."""

    def __init__(self, index: WordIndex, n_words: int, case_sensitive: bool) -> None:
        self.n_words, self._words = n_words, index.words
        self._fold = list if case_sensitive else fold
        self._rows = index.rows if case_sensitive else index.folded_rows

    def rows(self, words: list[str]) -> NDArray[np.int32]:
        keys = self._fold(words)
        rows = self._rows.find_all(keys)
        for i in np.flatnonzero((rows < 0) | (rows >= self.n_words)).tolist():
            others = map(self._rows.find, (keys[i].replace("_", " "), keys[i].replace(" ", "_")))
            rows[i] = next((row for row in others if 0 <= row < self.n_words), -1)
        return rows

    def standing_for(self, rows: NDArray[np.int32]) -> NDArray[np.int32]:
        """The row that stands for each of these. -1 stays."""
        distinct, places = np.unique(rows.ravel(), return_inverse=True)
        found = self.rows([self._words[row] for row in distinct.tolist()])
        return np.where(rows >= 0, found[places].reshape(rows.shape), -1)


def score_similarity(
    path: PathLike, encoding: str | None, words: KnownWords, vectors: NDArray[np.float32]
) -> SimilarityScore:
    from scipy.stats import pearsonr, spearmanr

    pairs, ratings = _read_pairs(path, encoding)
    rows = words.rows(pairs).reshape(-1, 2)
    known = (rows >= 0).all(axis=1)
    cosines = unit_rows(vectors[rows[known]]).prod(axis=1).sum(axis=1, dtype=np.float64)
    both = np.array([cosines, np.array(ratings)[known]])
    if known.sum() < 2 or not np.ptp(both, axis=1).all():
        raise ValueError(
            f"{known.sum()} of the {len(rows):,} pairs in {path} have vectors for both words, and "
            "a correlation needs two that differ: use a test in the language of the vectors"
        )
    spearman, pearson = (float(measure(*both).statistic) for measure in (spearmanr, pearsonr))
    return SimilarityScore(spearman, pearson, int(known.sum()), len(rows))


def score_analogies(
    path: PathLike, encoding: str | None, words: KnownWords, index: NeighbourIndex, n_threads: int
) -> AnalogyScore:
    questions, section_names = _read_questions(path, encoding)
    rows = words.rows(questions).reshape(-1, 4)
    known = (rows >= 0).all(axis=1)
    if not known.any():
        raise ValueError(
            f"none of the {len(rows):,} questions in {path} has vectors for all four words: "
            "use a test in the language of the vectors"
        )
    given, expected = rows[known, :3], rows[known, 3]
    distinct, places = np.unique(given.ravel(), return_inverse=True)
    units, (a, b, c) = unit_rows(index.table[distinct]), places.reshape(-1, 3).T
    found = index.search(
        units[b] - units[a] + units[c],
        CASE_VARIANTS,
        exclude=given,
        among=words.n_words,
        n_threads=n_threads,
    ).rows
    answers = words.standing_for(found)
    is_new = (answers[:, :, None] != given[:, None]).all(axis=2)
    correct = np.zeros(len(rows), bool)
    correct[known] = answers[np.arange(len(answers)), is_new.argmax(axis=1)] == expected

    numbers = {name: i for i, name in enumerate(dict.fromkeys(section_names))}
    section_of = list(map(numbers.__getitem__, section_names))
    tallies = np.array([np.bincount(section_of, x) for x in (correct, known, None)], int).T.tolist()
    sections = {name: AnalogyScore(*tallies[i][:3], {}) for name, i in numbers.items()}  # type: ignore[call-arg]
    return AnalogyScore(int(correct.sum()), int(known.sum()), len(rows), sections)


def holds_analogies(path: PathLike, encoding: str | None) -> bool:
    """Rather than rated pairs, judging by its sections or its last line."""
    lines = list(_read_lines(path, encoding))
    fields = lines[-1][1] if lines else []
    has_sections = any(line[0].startswith(":") for _, line in lines)
    return has_sections or (len(fields) == 4 and not _rating_column(fields))


def _read_pairs(path: PathLike, encoding: str | None) -> tuple[list[str], list[float]]:
    lines = list(_read_lines(path, encoding))
    start = next((i for i, (_, fields) in enumerate(lines) if _rating_column(fields)), None)
    if start is None:
        raise ValueError(f"{path} has no line of two words and a rating, such as 'cat tiger 7.35'")
    for number, fields in lines[:start]:
        if len(fields) > 2 and fields[0][:-1] != fields[1][:-1]:  # unlike "word1" and "word2"
            warnings.warn(f"{path}, line {number} has no rating: taken as a heading", stacklevel=4)
    column = _rating_column(lines[start][1])
    words, ratings = [], []
    for number, fields in lines[start:]:
        if len(fields) <= column or not (all(fields[:2]) and _RATING.fullmatch(fields[column])):
            raise _bad_line(path, number, fields, "two words and a rating")
        words += fields[:2]
        ratings.append(float(fields[column].replace(",", ".")))
    return words, ratings


def _rating_column(fields: list[str]) -> int:
    """The first number after the two words, or 0. SimLex-999 has a part of speech between."""
    return next((i for i in range(2, len(fields)) if _RATING.fullmatch(fields[i])), 0)


def _read_questions(path: PathLike, encoding: str | None) -> tuple[list[str], list[str]]:
    words: list[str] = []
    sections, section = [], "all"
    for number, fields in _read_lines(path, encoding):
        if fields[0].startswith(":"):
            section = " ".join(fields).lstrip(": ")
        elif len(fields) == 4:
            words += fields
            sections.append(section)
        else:
            raise _bad_line(path, number, fields, "four words, or ':' and a section's name")
    if not words:
        raise ValueError(f"{path} has no line of four words, such as 'man king woman queen'")
    return words, sections


def _read_lines(path: PathLike, encoding: str | None) -> Iterator[tuple[int, list[str]]]:
    """The number and fields of each line that is not blank or a comment."""
    source = one_file(path)
    for number, line in enumerate(read_list(source, encoding).split("\n"), 1):
        try:
            fields = _fields(line.strip())
        except csv.Error as error:
            raise ValueError(f"{path}, line {number:,}: {error}") from None
        if any(fields) and not fields[0].startswith("#"):
            yield number, fields


def _fields(line: str) -> list[str]:
    for mark in "\t;,":
        if mark in line and line.count(mark) >= 2:
            return [field.strip() for field in next(csv.reader([line], delimiter=mark))]
    return line.split()


def _bad_line(path: PathLike, number: int, fields: list[str], expected: str) -> ValueError:
    found = " ".join(fields)[:60]
    return ValueError(f"{path}, line {number:,}: expected {expected}, but found {found!r}")
