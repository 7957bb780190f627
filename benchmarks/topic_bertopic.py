"""BERTopic's side of quality.py. It runs where bertopic is installed, in a folder with train.npz
and texts.json.

python topic_bertopic.py SEEDS TOPICS...

It embeds the raw texts and describes its clusters with the counts that every model gets. It runs on
one thread and reports processor time, so that a busy machine does not count against it.
"""

import copy
import json
import os
import sys
import time
from importlib.metadata import version
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", NUMBA_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")

import numpy as np
from bertopic import BERTopic
from scipy.sparse import load_npz
from sentence_transformers import SentenceTransformer
from sklearn.feature_extraction.text import CountVectorizer
from umap import UMAP


def main() -> None:
    n_seeds, *sizes = map(int, sys.argv[1:])
    counts = load_npz("train.npz")
    documents = [" ".join(np.repeat(row.indices, row.data).astype(str)) for row in counts]
    columns = CountVectorizer(
        token_pattern=r"\d+", vocabulary=list(map(str, range(counts.shape[1])))
    )
    encoder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    start = time.process_time()
    embeddings = encoder.encode(json.loads(Path("texts.json").read_bytes()))
    embedding_seconds = time.process_time() - start
    for seed in range(n_seeds):
        start = time.process_time()
        # BERTopic's own UMAP settings, with a seed.
        umap = UMAP(15, n_components=5, min_dist=0.0, metric="cosine", random_state=seed)
        clusters = BERTopic(umap_model=umap, vectorizer_model=columns).fit(documents, embeddings)
        seconds = embedding_seconds + time.process_time() - start
        for n_topics in sizes:
            start = time.process_time()
            model = copy.deepcopy(clusters).reduce_topics(documents, n_topics + 1)  # and outliers
            tops = model.reduce_outliers(
                documents, model.topics_, strategy="embeddings", embeddings=embeddings
            )
            np.savez(
                f"bertopic {n_topics} topics, seed {seed}.npz",
                seconds=seconds + time.process_time() - start,
                topics=model.c_tf_idf_[1:].toarray(),
                tops=tops,
                version=version("bertopic"),
            )


if __name__ == "__main__":
    main()
