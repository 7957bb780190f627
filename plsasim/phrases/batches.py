"""Working through a corpus a few documents at a time."""

from plsasim.text.corpus import Corpus
from plsasim.text.large.ragged import Batches

BATCH_TOKENS = 100_000  # keeps scratch arrays small, and in the cache


def batches(corpus: Corpus) -> Batches:
    return Batches(corpus.tokens, corpus.offsets, BATCH_TOKENS)
