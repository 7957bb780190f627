"""The word2vec kernel's work on one piece, in plain NumPy."""

import numpy as np
from scipy.special import expit

BLOCK, BATCH, MASK = 4, 24, 2**64 - 1


class SplitMix:
    def __init__(self, state):
        self.state = state

    def bits(self):
        self.state = bits = (self.state + 0x9E3779B97F4A7C15) & MASK
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & MASK
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & MASK
        return bits ^ bits >> 31

    def below(self, limit):
        return (self.bits() >> 32) * limit >> 32

    def noise(self, table):
        high, low = divmod(self.bits(), 2**32)
        word = high * len(table) >> 32
        return word if low < table[word, 0] else table[word, 1]


def train_piece(text, keep, inputs, outputs, rate, seed, options):
    """`text` lists (word, document). `inputs` has a row a word, and changes in place."""
    random, window, tree = SplitMix(seed), options["window"], options["tree"]
    text = [token for token in text if random.bits() >> 33 < keep[token[0]]]
    words = np.array([word for word, _ in text], int)
    n_noise, n_fresh = (0, 0) if tree else (options["n_noise"], options["n_fresh"])
    n_draws = n_noise + (len(text) // BLOCK + 1) * n_fresh
    noise = [random.noise(options["noise"]) for _ in range(n_draws)]

    def targets_of(word, weights):
        if not tree:
            return [(word, 1, weights)]
        path = range(tree.indptr[word], tree.indptr[word + 1])
        return [(tree.nodes[step], tree.labels[step], weights) for step in path]

    def learn(hidden, targets):
        rows, labels, weights = map(np.array, zip(*targets, strict=True))
        steps = rate * weights * (labels[:, None] - expit(outputs[rows] @ hidden.T))
        errors = np.zeros_like(hidden)
        for tile in (slice(i, i + 4) for i in range(0, len(rows), 4)):
            errors += steps[tile].T @ outputs[rows[tile]]
            np.add.at(outputs, rows[tile], steps[tile] @ hidden)
        return errors

    for first in range(0, len(text), BLOCK):
        block = np.arange(first, min(first + BLOCK, len(text)))
        distances = abs(np.arange(len(text)) - block[:, None])
        together = np.array([[text[i][1] == other for _, other in text] for i in block])
        near = together & (distances > 0)
        if options["is_cbow"]:
            contexts = near & (distances <= [[1 + random.below(window)] for _ in block])
            weights = np.diag(contexts.any(1)).astype(float)
            groups = list(map(targets_of, words[block], weights))
        else:
            in_reach = np.flatnonzero((together & (distances <= window)).any(0))
            weights = (near * np.maximum(window + 1 - distances, 0) / window).T[in_reach]
            groups = list(map(targets_of, words[in_reach], weights))
        share = weights.sum(0) * options["negative"] / max(n_noise, 1)
        groups.append([(word, 0, share) for word in noise[first // BLOCK * n_fresh :][:n_noise]])
        if not (options["is_cbow"] and tree):
            targets = [target for group in groups for target in group]
            groups = [targets[i : i + BATCH] for i in range(0, len(targets), BATCH)]
        if options["is_cbow"]:
            means = contexts @ inputs[words] / np.maximum(contexts.sum(1), 1)[:, None]
            for group in filter(None, groups):
                np.add.at(inputs, words, contexts.T @ learn(means, group))
        else:
            for group in groups:
                np.add.at(inputs, words[block], learn(inputs[words[block]], group))
    return words
