"""Trains one peer on saved counts, and saves its topics as training goes on.

python topic_peers.py PEER TOPICS THREADS SEED SECONDS PASSES...

It runs in the peers' environment, in a folder with train.npz, and prints one JSON line for each
saved matrix. Only training is timed: not loading the counts into the peer's format, and not
reading its topics out.
"""

import json
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix, load_npz

# train(n) runs n more passes; topics() gives the topics x terms matrix.
Peer = tuple[Callable[[int], object], Callable[[], np.ndarray]]


def tomotopy(counts: csr_matrix, n_topics: int, threads: int, seed: int) -> Peer:
    import tomotopy

    model = tomotopy.LDAModel(k=n_topics, seed=seed + 1)
    names = np.arange(counts.shape[1]).astype(str).astype(object)
    for row in counts:
        if row.nnz:
            model.add_doc(names[np.repeat(row.indices, row.data)].tolist())
    model.train(0, workers=threads)

    def topics() -> np.ndarray:
        phi = np.zeros((n_topics, counts.shape[1]))
        phi[:, list(map(int, model.used_vocabs))] = [
            *map(model.get_topic_word_dist, range(n_topics))
        ]
        return phi

    return lambda n: model.train(n, workers=threads), topics


def topica(counts: csr_matrix, n_topics: int, threads: int, seed: int) -> Peer:
    """It cannot go on from a fit, so it is given one number of passes."""
    import topica

    names = np.arange(counts.shape[1]).astype(str).astype(object)
    documents = [names[np.repeat(row.indices, row.data)].tolist() for row in counts if row.nnz]
    corpus = topica.Corpus.from_documents(documents)
    model = topica.LDA(n_topics, seed=seed + 1, num_threads=threads)

    def topics() -> np.ndarray:
        phi = np.zeros((n_topics, counts.shape[1]))
        phi[:, list(map(int, model.vocabulary))] = model.topic_word
        return phi

    return lambda n: model.fit(corpus, iters=n, keep_theta_draws=False, progress=False), topics


def artm_batches(counts: csr_matrix) -> object:
    import artm

    with Path("counts.vw").open("w", encoding="ascii") as file:
        for number, row in enumerate(counts[counts.getnnz(axis=1) > 0]):
            print(f"d{number}", *map("{}:{}".format, row.indices, row.data), file=file)
    return artm.BatchVectorizer(
        data_path="counts.vw", data_format="vowpal_wabbit", target_folder="batches"
    )


def artm_topics(model: object, n_terms: int) -> np.ndarray:
    table = model.get_phi()
    phi = np.zeros((table.shape[1], n_terms))
    phi[:, [int(name if isinstance(name, str) else name[1]) for name in table.index]] = table.T
    return phi


def bigartm10(counts: csr_matrix, n_topics: int, threads: int, seed: int) -> Peer:
    import artm

    batches = artm_batches(counts)
    model = artm.ARTM(
        num_topics=n_topics,
        dictionary=batches.dictionary,
        num_processors=threads,
        seed=seed,
        regularizers=[
            artm.SmoothSparsePhiRegularizer(name="beta", tau=0.02),
            artm.SmoothSparseThetaRegularizer(name="alpha", tau=0.05),
        ],
    )

    return lambda n: model.fit_offline(batches, n), lambda: artm_topics(model, counts.shape[1])


def scikit_learn(counts: csr_matrix, n_topics: int, threads: int, seed: int) -> Peer:
    from sklearn.decomposition import LatentDirichletAllocation

    model = LatentDirichletAllocation(
        n_topics, batch_size=1024, total_samples=counts.shape[0], n_jobs=threads, random_state=seed
    )
    weights = counts.astype(np.float32)
    return lambda n: [model.partial_fit(weights) for _ in range(n)], lambda: model.components_


def gensim(counts: csr_matrix, n_topics: int, threads: int, seed: int) -> Peer:
    from gensim.models import LdaMulticore

    corpus = [list(zip(row.indices.tolist(), row.data.tolist(), strict=True)) for row in counts]
    words = {column: str(column) for column in range(counts.shape[1])}
    model = LdaMulticore(
        num_topics=n_topics, id2word=words, workers=threads, eval_every=None, random_state=seed
    )

    def train(n: int) -> None:
        model.passes = n
        model.update(corpus)

    return train, model.get_topics


PEERS = {
    "tomotopy": tomotopy,
    "bigartm10": bigartm10,
    "topica": topica,
    "scikit-learn": scikit_learn,
    "gensim": gensim,
}


def main() -> None:
    peer = sys.argv[1]
    n_topics, threads, seed, budget, *stops = map(int, sys.argv[2:])
    train, topics = PEERS[peer](load_npz("train.npz"), n_topics, threads, seed)
    done, seconds = 0, 0.0
    for stop in stops:
        if seconds >= budget:
            break
        if done:
            stop = min(stop, done + 1 + int((budget - seconds) * done / seconds))
        start = time.perf_counter()
        train(stop - done)
        done, seconds = stop, seconds + time.perf_counter() - start
        np.save(file := f"{peer}-{done}.npy", topics())
        point = {
            "version": version(peer),
            "passes": done,
            "seconds": seconds,
            "file": file,
        }
        print(json.dumps(point), flush=True)


if __name__ == "__main__":
    main()
