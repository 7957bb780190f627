"""One training run of one library for vectors.py, in a process of its own. Prints JSON.

python vector_peers.py LIBRARY TEXT METHOD LOSS DIM EPOCHS SEED OUTPUT.npy

A peer's time leaves out its pass to count the words and the making of its tables; ours has both.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from harness import THREADS

SHARED = {"window": 5, "negative": 5, "min_count": 5, "sample": 1e-3, "rate": 0.025}


def clocks() -> Any:
    """Wall and CPU seconds."""
    return np.array([time.perf_counter(), time.process_time()])


def plsasim(text: Path, method: str, loss: str, dim: int, epochs: int, seed: int) -> Any:
    import plsasim as ps

    corpus = ps.load(text.with_suffix(".corpus"))
    model = ps.WordVectors(
        method,
        dim=dim,
        loss=loss,
        epochs=epochs,
        window=SHARED["window"],
        negative=SHARED["negative"],
        min_count=SHARED["min_count"],
        sample=None if method == "glove" else SHARED["sample"],
        learning_rate=None if method == "glove" else SHARED["rate"],
        n_threads=THREADS,
        random_state=seed,
    )
    start = clocks()
    model.fit(corpus)
    return clocks() - start, list(model.words_), model.vectors_


def gensim(text: Path, method: str, loss: str, dim: int, epochs: int, seed: int) -> Any:
    from gensim.models import FastText, Word2Vec

    model = (FastText if method == "fasttext" else Word2Vec)(
        vector_size=dim,
        sg=method != "cbow",
        hs=loss == "hierarchical",
        negative=SHARED["negative"] if loss == "negative" else 0,
        window=SHARED["window"],
        min_count=SHARED["min_count"],
        sample=SHARED["sample"],
        alpha=SHARED["rate"],
        workers=THREADS,
        seed=seed,
    )
    model.build_vocab(corpus_file=str(text))
    start = clocks()
    model.train(corpus_file=str(text), total_words=model.corpus_total_words, epochs=epochs)
    return clocks() - start, model.wv.index_to_key, model.wv.vectors


def fasttext(text: Path, method: str, loss: str, dim: int, epochs: int, seed: int) -> Any:
    # What train_unsupervised does, but that takes no seed.
    from fasttext.FastText import _build_args, _FastText, unsupervised_default
    from fasttext_pybind import train

    def timed(epochs: int) -> Any:
        options = unsupervised_default | {
            "input": str(text),
            "dim": dim,
            "epoch": epochs,
            "ws": SHARED["window"],
            "neg": SHARED["negative"],
            "minCount": SHARED["min_count"],
            "t": SHARED["sample"],
            "lr": SHARED["rate"],
            "thread": THREADS,
            "seed": seed,
            "verbose": 0,
        }
        arguments = _build_args(options, set())
        model = _FastText(args=arguments)
        start = clocks()
        train(model.f, arguments)
        return clocks() - start, model

    setup = timed(0)[0]
    seconds, model = timed(epochs)
    words = model.get_words()
    return seconds - setup, words, np.array([model.get_word_vector(word) for word in words])


if __name__ == "__main__":
    library, text, method, loss, dim, epochs, seed, output = sys.argv[1:]
    run = {"plsasim": plsasim, "gensim": gensim, "fastText": fasttext}[library]
    seconds, words, vectors = run(Path(text), method, loss, int(dim), int(epochs), int(seed))
    np.save(output, vectors)
    print(json.dumps({"seconds": seconds[0], "cpu_seconds": seconds[1], "words": words}))
