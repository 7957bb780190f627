"""The peers' side of steering.py. It runs in their environment, in a folder with train.npz.

python steering_peers.py artm TOPICS THREADS ITERATIONS DOCUMENT_PASSES
python steering_peers.py tomotopy TOPICS SEED
"""

import sys
import time

import numpy as np
from scipy.sparse import load_npz
from topic_peers import artm_batches, artm_topics


def regularized_artm(n_topics: int, threads: int, n_iterations: int, passes: int) -> None:
    """Saves BigARTM's first and last topics, and prints its training time."""
    import artm

    counts = load_npz("train.npz")
    batches = artm_batches(counts)
    model = artm.ARTM(
        n_topics, num_processors=threads, num_document_passes=passes, dictionary=batches.dictionary
    )
    subjects, background = model.topic_names[:-5], model.topic_names[-5:]
    for regularizer in (
        artm.SmoothSparsePhiRegularizer("smooth", tau=0.1, topic_names=background),
        artm.SmoothSparsePhiRegularizer("sparse", tau=-0.01, topic_names=subjects),
        artm.SmoothSparseThetaRegularizer("few", tau=-0.005, topic_names=subjects),
        artm.DecorrelatorPhiRegularizer("apart", tau=1000, topic_names=subjects),
    ):
        model.regularizers.add(regularizer)
    np.save("start.npy", artm_topics(model, counts.shape[1]))
    start = time.perf_counter()
    model.fit_offline(batches, n_iterations)
    print(time.perf_counter() - start)
    np.save("end.npy", artm_topics(model, counts.shape[1]))


def tomotopy_tops(n_topics: int, seed: int) -> None:
    """Saves each document's top topic after 1000 sweeps; 0 for an empty document."""
    import tomotopy

    counts = load_npz("train.npz")
    model, filled = tomotopy.LDAModel(k=n_topics, seed=seed + 1), counts.getnnz(axis=1) > 0
    for row in counts[filled]:
        model.add_doc(np.repeat(row.indices, row.data).astype(str).tolist())
    model.train(1000, workers=1)
    tops = np.zeros(len(filled), int)
    tops[filled] = [document.get_topic_dist().argmax() for document in model.docs]
    np.save("tops.npy", tops)


if __name__ == "__main__":
    {"artm": regularized_artm, "tomotopy": tomotopy_tops}[sys.argv[1]](*map(int, sys.argv[2:]))
