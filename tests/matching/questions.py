"""Made-up questions whose paraphrases are known."""

import zlib
from itertools import product

import numpy as np

ASKINGS = [
    ["How do I {} my {}?", "What is the way to {} a {}?", "How can one {} the {}?"],
    ["Why should I {} my {}?", "What is the reason to {} a {}?"],
]
ACTIONS = [["buy", "purchase"], ["fix", "repair"], ["clean", "scrub"], ["sell"], ["paint"]]
THINGS = ["car", "laptop", "bicycle", "kettle", "piano", "fence", "camera", "boat", "sofa", "door"]
MEANINGS = list(product(range(len(ASKINGS)), range(len(ACTIONS)), range(len(THINGS))))


def ask(meaning, random):
    asking, action, thing = meaning
    return str(random.choice(ASKINGS[asking])).format(random.choice(ACTIONS[action]), THINGS[thing])


def labelled_pairs(n, seed=0, noise=0.0):
    """Half mean the same; the others differ in one respect. `noise` of the labels are flipped."""
    random, pairs, labels = np.random.default_rng(seed), [], []
    while len(pairs) < n:
        first = MEANINGS[random.integers(len(MEANINGS))]
        second, part = list(first), random.integers(3)
        if len(pairs) % 2:
            size = len([ASKINGS, ACTIONS, THINGS][part])
            second[part] = (second[part] + random.integers(1, size)) % size
        pair = ask(first, random), ask(second, random)
        if pair[0] != pair[1]:
            labels.append(int((len(pairs) % 2 == 0) != (random.random() < noise)))
            pairs.append(pair)
    return pairs, labels


def all_questions():
    return [
        asking.format(action, thing)
        for thing in THINGS
        for askings in ASKINGS
        for asking in askings
        for actions in ACTIONS
        for action in actions
    ]


def letter_encoder(texts, dim=16):
    """Stands in for a sentence encoder."""
    vectors = np.zeros((len(texts), dim))
    for vector, text in zip(vectors, texts, strict=True):
        for word in text.split():
            vector[zlib.crc32(word.encode()) % dim] += 1
    return vectors
