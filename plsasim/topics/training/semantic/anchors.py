"""Texts whose topic is settled before the grouping: by a label, by seeds, or by an earlier fit."""

from collections.abc import Mapping
from itertools import compress, islice

import numpy as np

from plsasim.semantics.encoders import encode
from plsasim.semantics.space import Reader, Space, Vectors
from plsasim.semantics.spheres import Groups, ranks_within, unit
from plsasim.semantics.wording import Wording
from plsasim.text.corpus import as_corpus
from plsasim.topics.inputs.labels import Values
from plsasim.topics.inputs.reading import Input
from plsasim.topics.results.placement import Placement
from plsasim.topics.training.semantic.sample import Sample

SEEDED_SHARE = 0.15  # of a topic's usual size: the most texts that its seeds settle
LEAST_COSINE = 0.45  # between a seed whose words no text has, and the text nearest to it
NEARLY_BEST = 0.7  # of that text's cosine, for the others


def by_labels(labels: Values | None, topic_of: Mapping[str, int], n_documents: int) -> Groups:
    """A document with several labels goes to the rarest."""
    known = np.full(n_documents, -1)
    if labels is not None:
        by_label = labels.matrix.tocsc()
        for label in (-np.diff(by_label.indptr)).argsort(kind="stable").tolist():
            start, end = by_label.indptr[label : label + 2]
            known[by_label.indices[start:end]] = topic_of[labels.names[label]]
    return known


def by_seeds(
    given: Input, space: Space, vectors: Vectors, known: Groups, topic_of: Mapping[str, int]
) -> tuple[Groups, list[str]]:
    """`known` with the texts that are nearest to each list of seeds, and the lists near none."""
    if not (seeds := given.settings.seeds):
        return known, []
    encoder, written = given.settings.encoder, [seed for own in seeds.values() for seed in own]
    wording = Wording(analysed := as_corpus(written, given.analyzer, 1))
    corpus, each_seed = given.texts.corpus, iter(analysed)
    used = set(" ".join(compress(corpus.lexicon.terms, corpus.term_counts)).split())
    embeddings = encode(written, encoder, space.dim) if encoder else None
    each = Reader(space, wording, 1).vectors(wording.chosen(np.arange(len(written))), embeddings)
    seen = slice(space.dim * (space.is_given and not encoder), None)  # or only their words can tell
    ends, mean = np.cumsum(list(map(len, seeds.values()))), vectors[:, seen].mean(axis=0)
    centres = np.array([own.mean(axis=0) for own in np.split(each[:, seen], ends[:-1])])
    is_read = np.any(centres, axis=1, keepdims=True)
    cosines = np.inner(unit(vectors[:, seen] - mean), unit((centres - mean) * is_read))
    cosines *= cosines >= cosines.max(axis=1, keepdims=True)
    most = max(int(SEEDED_SHARE * len(vectors) / given.settings.n_topics), 1)
    known, absent = known.copy(), []
    for name, own in zip(seeds, cosines.T, strict=True):
        own_seeds = filter(None, islice(each_seed, len(seeds[name])))
        unused = min((1 - np.mean([w in used for w in words]) for words in own_seeds), default=1)
        if own.max() <= LEAST_COSINE * unused:
            absent.append(name)
            continue
        best = (-own * (known < 0)).argsort(kind="stable")[:most]
        known[best[(own[best] >= NEARLY_BEST * own.max()) & (known[best] < 0)]] = topic_of[name]
    return known, absent


def by_earlier(placement: Placement, sample: Sample, known: Groups, n_threads: int) -> Groups:
    """`known` with the surer half of the texts that each topic would get."""
    scores = placement.scores(sample.vectors, sample.cues, n_threads)[0]
    tops, best = scores.argmax(axis=1), scores.max(axis=1)
    scores[np.arange(len(tops)), tops] = scores.min()
    order = np.lexsort((scores.max(axis=1) - best, tops))
    ranks = ranks_within(tops[order])
    sure = order[(2 * ranks < np.bincount(tops)[tops[order]]) & (known[order] < 0)]
    known = known.copy()
    known[sure] = tops[sure]
    return known
