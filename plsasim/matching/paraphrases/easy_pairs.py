"""Made-up training pairs. People label the doubtful pairs, but a search meets all the others."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from plsasim.matching.paraphrases.candidates import Candidates
from plsasim.matching.paraphrases.methods import Rows, Training
from plsasim.matching.paraphrases.pair_features import PairVocabulary
from plsasim.matching.paraphrases.similarity import Similarity

COPY_SHARE, STRANGER_SHARE = 0.02, 0.4  # of the number of labelled pairs
NEIGHBOURS = 48
UNLIKE = 0.45  # the similarity under which a stranger is taken for a non-paraphrase


def with_easy_pairs(
    training: Training, vocabulary: PairVocabulary
) -> tuple[Rows, Rows, NDArray[np.float32], Rows]:
    """Left, right, labels and folds, with texts added beside themselves and beside strangers."""
    left, right, random = training.left, training.right, training.random
    fold_of = np.empty(len(training.batch.texts), np.int64)
    fold_of[left] = fold_of[right] = training.folds
    copies = random.integers(len(fold_of), size=10 + int(COPY_SHARE * len(left)))
    texts, strangers = _strangers(training, vocabulary, fold_of)
    added = np.append(copies, texts)
    return (
        np.append(left, added),
        np.concatenate([right, copies, strangers]),
        np.concatenate([training.labels, np.ones(len(copies)), np.zeros(len(texts))], dtype="f4"),
        np.append(training.folds, fold_of[added]),
    )


def _strangers(training: Training, vocabulary: PairVocabulary, fold_of: Rows) -> tuple[Rows, Rows]:
    """For some texts, another of the same fold that shares a few of its words and no more."""
    random, n_texts = training.random, len(fold_of)
    texts = random.integers(n_texts, size=10 + int(STRANGER_SHARE * len(training.left)))
    near = Candidates(training.batch.plain()).nearest(texts, NEIGHBOURS, training.n_threads)
    usable = (near >= 0) & (fold_of[near] == fold_of[texts, None])
    chosen = near[range(len(texts)), (usable * random.random(near.shape)).argmax(axis=1)]
    anyone = ~usable.any(axis=1) | (random.random(len(texts)) < 0.1)
    others = np.where(anyone, random.integers(n_texts, size=len(texts)), chosen).astype(np.int64)
    judge = Similarity(replace(vocabulary, vectors=vocabulary.vectors[:, :0]))
    read = judge.read(training.batch.plain(), 1)
    keys = np.sort([texts, others], axis=0).T @ [n_texts, 1]
    labelled = np.sort([training.left, training.right], axis=0).T @ [n_texts, 1]
    kept = (judge.score(read, texts, read, others) < UNLIKE) & ~np.isin(keys, labelled)
    return texts[kept], others[kept]
