"""Builds what taggers and the detector receive, without the tokeniser."""

import re

import numpy as np


def split(text):
    return re.findall(r"\w+(?:[-'’]\w+)*|\S", text)


def batch(documents):
    """The forms, tokens and offsets of texts or of lists of words."""
    documents = [split(d) if isinstance(d, str) else d for d in documents]
    numbers = {}
    tokens = [numbers.setdefault(word, len(numbers)) for d in documents for word in d]
    offsets = np.cumsum([0, *map(len, documents)], dtype=np.int64)
    return list(numbers), np.array(tokens, np.int32), offsets
