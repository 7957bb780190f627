"""The peers' side of short_texts.py. It runs where bertopic and topica are installed.

python short_text_peers.py THREADS SEEDS JOB...

A job is a JSON file of texts, and its results go beside it. BERTopic's time leaves out its imports,
the loading of its encoder and numba's compiling, which together take about a minute.
"""

import json
import os
import sys
import time
from functools import cache
from pathlib import Path

os.environ.update(OMP_NUM_THREADS=sys.argv[1], NUMBA_NUM_THREADS=sys.argv[1])

import numpy as np
import topica
from bertopic import BERTopic
from bertopic.dimensionality import BaseDimensionalityReduction
from sentence_transformers import SentenceTransformer
from sklearn.cluster import KMeans
from umap import UMAP

ENCODERS = {"en": "all-MiniLM-L6-v2", "ru": "paraphrase-multilingual-MiniLM-L12-v2"}


@cache
def encoder(language: str) -> SentenceTransformer:
    return SentenceTransformer(f"sentence-transformers/{ENCODERS[language]}")


def reduced(embeddings: np.ndarray) -> np.ndarray:
    """BERTopic's own settings. A seed would put UMAP on one thread, so it has none."""
    umap = UMAP(15, n_components=5, min_dist=0.0, metric="cosine", low_memory=False)
    return np.nan_to_num(umap.fit_transform(embeddings))


def nearest_for_outliers(topics: list[int], embeddings: np.ndarray) -> np.ndarray:
    found = np.array(topics)
    centres = np.array([embeddings[found == t].mean(axis=0) for t in range(found.max() + 1)])
    centres /= np.linalg.norm(centres, axis=1, keepdims=True)
    return np.where(found >= 0, found, (embeddings @ centres.T).argmax(axis=1))


class Reduced(BaseDimensionalityReduction):
    """So that the clusterings share one run of UMAP."""

    def __init__(self, points: np.ndarray) -> None:
        self.points = points

    def transform(self, X: np.ndarray) -> np.ndarray:
        return self.points


def run(job: dict, n_seeds: int) -> dict[str, np.ndarray]:
    texts, n_topics, model = job["texts"], job["n_topics"], encoder(job["language"])
    start = time.perf_counter()
    embeddings = model.encode(texts)
    embedding_seconds = time.perf_counter() - start
    results: dict[str, list] = {}

    def record(name: str, topics: np.ndarray, seconds: float) -> None:
        results.setdefault(name, []).append(topics)
        results.setdefault(f"{name} seconds", []).append(seconds)

    for seed in range(n_seeds):
        start = time.perf_counter()
        options = {"umap_model": Reduced(reduced(embeddings)), "language": "multilingual"}
        shared_seconds = embedding_seconds + time.perf_counter() - start
        start = time.perf_counter()
        peer = BERTopic(hdbscan_model=KMeans(n_topics, random_state=seed), **options)
        topics = peer.fit(texts, embeddings).topics_
        record("k-means", np.array(topics), shared_seconds + time.perf_counter() - start)
        start = time.perf_counter()
        peer = BERTopic(**options).fit(texts, embeddings)
        record("defaults", nearest_for_outliers(peer.topics_, embeddings), 0)
        topics = peer.reduce_topics(texts, n_topics + (-1 in peer.topics_)).topics_
        seconds = shared_seconds + time.perf_counter() - start
        record("HDBSCAN", nearest_for_outliers(topics, embeddings), seconds)
        start = time.perf_counter()
        peer = topica.GSDMM(n_topics, seed=seed + 1)
        peer.fit(topica.Corpus.from_documents(job["terms"]))
        record("GSDMM", np.array(peer.doc_cluster), time.perf_counter() - start)
    return {"embeddings": embeddings} | {name: np.array(own) for name, own in results.items()}


def main() -> None:
    for size in 500, 4200:  # UMAP has other code for small inputs
        reduced(np.random.default_rng(0).normal(size=(size, 8)).astype(np.float32))
    for path in map(Path, sys.argv[3:]):
        np.savez(path.with_suffix(".npz"), **run(json.loads(path.read_bytes()), int(sys.argv[2])))


if __name__ == "__main__":
    main()
