"""What the benchmarks of classifiers share: the TF-IDF baseline and the measure of calibration."""

from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_union


def word_tf_idf() -> TfidfVectorizer:
    return TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)


def character_tf_idf() -> TfidfVectorizer:
    return TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)


def tf_idf() -> Any:
    return make_union(word_tf_idf(), character_tf_idf())


def calibration_error(chances: np.ndarray, outcomes: np.ndarray) -> float:
    """The mean gap between probability and outcome, over ten bins of probability."""
    bins = np.minimum(chances * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, chances - outcomes)).sum() / len(outcomes))
