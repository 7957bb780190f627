"""Builds plsasim/semantics/table.safetensors. It takes about an hour on two cores.

scripts/semantic_tables/fetch FOLDER
pip install torch transformers ctranslate2 wordfreq
python scripts/semantic_tables/build.py FOLDER
"""

import argparse
from pathlib import Path

import numpy as np
from examples import common_words, draw_examples
from safetensors.numpy import save_file
from scipy.linalg import orthogonal_procrustes
from scipy.stats import ortho_group
from teachers import TEACHERS, Teacher
from training import train
from vocabulary import Vocabulary, choose_vocabulary
from wordfreq import word_frequency

from plsasim.semantics.neighbours import unit_rows
from plsasim.semantics.table import DIM, PATH

N_WORDS_ALONE = {"en": 60_000, "ru": 100_000}
N_FOR_AXES, N_FOR_ALIGNMENT = 100_000, 10_000
HALF_WEIGHT = 1e-3  # the frequency of a word that starts at half the length of a rare one
STEP = 0.335  # of the standard deviation, between 16 levels: the best for a normal distribution


class Projection:
    """From a teacher's vectors to the table's: centred, on their main axes, and at length 1."""

    def __init__(self, vectors: np.ndarray) -> None:
        some = vectors[:N_FOR_AXES].astype(np.float32)
        self.mean = some.mean(axis=0)
        axes = np.linalg.eigh(np.cov(some.T))[1][:, -DIM:]
        # Turned at random, the axes have one variance, which suits one step of quantisation.
        self.axes = (axes @ ortho_group.rvs(DIM, random_state=0)).astype(np.float32)

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        parts = np.array_split(vectors, 1 + len(vectors) // 50_000)
        return np.concatenate([unit_rows((p - self.mean) @ self.axes).astype("f2") for p in parts])

    def align(self, own: np.ndarray, wanted: np.ndarray) -> None:
        """A rotation keeps every cosine, and brings a text near to its translation."""
        own = (own - own.mean(axis=0, dtype=float)) @ self.axes
        self.axes = (self.axes @ orthogonal_procrustes(own, wanted)[0]).astype(np.float32)


def lessons(
    examples: dict[str, list[str]], cache: Path
) -> tuple[list[str], np.ndarray, dict[str, np.ndarray]]:
    """All the texts and their targets, and the target of each word alone."""
    texts, targets, alone = [], [], {}
    for language in TEACHERS:  # English first, as its space is the table's
        teacher, words = Teacher(language, cache), list(common_words(language))
        words = words[: N_WORDS_ALONE[language]]
        vectors = teacher.remembered("examples", examples[language])
        projection = Projection(vectors)
        if targets:
            own = teacher.remembered("english", examples["en"][:N_FOR_ALIGNMENT])
            projection.align(own, targets[0][: len(own)])
        targets += [projection(vectors), projection(teacher.remembered("words", words))]
        texts += examples[language] + words
        alone |= zip(words, targets[-1], strict=True)
    return texts, np.concatenate(targets), alone


def first_rows(vocabulary: Vocabulary, alone: dict[str, np.ndarray]) -> np.ndarray:
    """A word starts as its vector alone, and the shorter the commoner it is."""
    n_rows = len(vocabulary.first) + len(vocabulary.continuing) + len(vocabulary.pairs)
    rows = np.random.default_rng(0).normal(0, 0.01 / DIM**0.5, (n_rows, DIM)).astype(np.float32)
    for row, word in enumerate(vocabulary.first.values()):
        if word in alone:
            frequency = word_frequency(word, "en" if word.isascii() else "ru")
            rows[row] = alone[word] * (HALF_WEIGHT / (HALF_WEIGHT + frequency))
    return rows


def save(vocabulary: Vocabulary, rows: np.ndarray) -> None:
    scales = STEP * np.sqrt(np.square(rows).mean(axis=1))
    levels = np.floor(rows / scales[:, None] + 8).clip(0, 15).astype(np.uint8)
    arrays = {
        "pieces": np.frombuffer(vocabulary.text.encode(), np.uint8),
        "n_first": np.array([len(vocabulary.first)], np.int32),
        "pairs": vocabulary.pairs,
        "codes": levels[:, : DIM // 2] | levels[:, DIM // 2 :] << 4,
        "scales": scales.astype(np.float32),
    }
    save_file(arrays, PATH)
    PATH.chmod(0o644)


def main(folder: Path) -> None:
    examples = {language: draw_examples(folder, language) for language in TEACHERS}
    vocabulary = choose_vocabulary(examples)
    texts, targets, alone = lessons(examples, folder)
    save(vocabulary, train(first_rows(vocabulary, alone), *vocabulary.rows(texts), targets))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    main(parser.parse_args().folder)
