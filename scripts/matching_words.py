"""Builds plsasim/matching/words.safetensors from WordNet 3.0 and the wordfreq package.

python scripts/matching_words.py /usr/share/wordnet
"""

import argparse
import math
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from scipy import sparse
from wordfreq import get_frequency_dict
from wordnet_files import records, synset_words

from plsasim._kernels.pair_features import OPPOSITE
from plsasim.matching.words import TABLES, code_of, language_of, lemmatize

PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
SENSE_PARTS = dict(zip("12345", "nvara", strict=True))
# How much of a meaning survives each kind of pointer: derived, pertains to, similar, verb group,
# attribute, see also, is a kind of, entails, causes.
CLOSENESS = {"+": 0.9, "\\": 0.9, "&": 0.7, "$": 0.7, "=": 0.5, "^": 0.5, "@": 0.6, "*": 0.5,
             ">": 0.5}  # fmt: skip
WEAKEST = 0.2
RAREST_RELATED, RAREST_COUNTED = 0.1, 1.0  # uses of a lemma in a million words

Synset = tuple[str, str]  # part of speech, offset


def read_senses(folder: Path) -> dict[str, dict[Synset, float]]:
    """The weight of each sense of each single word."""
    tagged: Counter[tuple[str, str, int]] = Counter()
    for key, rank, count in records(folder / "cntlist.rev"):
        word, _, kind = key.partition("%")
        tagged[word, SENSE_PARTS[kind[0]], int(rank)] += int(count)
    senses: dict[str, dict[Synset, float]] = defaultdict(dict)
    for part, name in PARTS.items():
        for word, _, n_senses, *fields in records(folder / f"index.{name}"):
            for rank, offset in enumerate(fields[-int(n_senses) :] * word.isalpha(), 1):
                senses[word][part, offset] = tagged[word, part, rank] + 2 / rank
    return senses


def read_synsets(folder: Path) -> tuple[dict[Synset, list[str]], list[tuple]]:
    """Each synset's words, and the pointers as (symbol, from, to, word, word)."""
    members, pointers = {}, []
    for part, name in PARTS.items():
        for fields in records(folder / f"data.{name}"):
            synset = part, fields[0]
            members[synset] = list(map(str.lower, synset_words(fields)))
            end = 4 + 2 * len(members[synset])
            for start in range(end + 1, end + 1 + 4 * int(fields[end]), 4):
                symbol, offset, target_part, words = fields[start : start + 4]
                target = target_part.replace("s", "a"), offset
                pointers.append((symbol, synset, target, int(words[:2], 16), int(words[2:], 16)))
    return members, pointers


def relatedness(
    senses: dict[str, dict[Synset, float]], synsets: list[Synset], pointers: list[tuple]
) -> sparse.coo_array:
    """Words x words: how likely their senses are to be the same, or one pointer apart."""
    numbers = {synset: number for number, synset in enumerate(synsets)}
    cells = [
        (row, numbers[synset], math.sqrt(weight / sum(own.values())))
        for row, own in enumerate(senses.values())
        for synset, weight in own.items()
    ]
    links = {(number, number): 1.0 for number in numbers.values()}
    for symbol, source, target, *_ in pointers:
        if symbol in CLOSENESS:
            a, b = numbers[source], numbers[target]
            links[a, b] = links[b, a] = max(CLOSENESS[symbol], links.get((a, b), 0))
    rows, columns, values = zip(*cells, strict=True)
    uses = sparse.csr_array((values, (rows, columns)), (len(senses), len(numbers)))
    near = sparse.csr_array((list(links.values()), tuple(zip(*links, strict=True))))
    return sparse.triu(uses @ near @ uses.T, 1)


def count_lemmas() -> Counter[str]:
    """Uses in a million words of the lemma's own language."""
    counts: Counter[str] = Counter()
    for code in ("en", "ru"):
        shares = get_frequency_dict(code)
        forms = [f for f, share in shares.items() if share > 3e-8 and language_of(f) == code]
        for form, lemma in zip(forms, lemmatize(forms, code)[0], strict=True):
            counts[lemma] += 1e6 * shares[form]
    return counts


def main(folder: Path) -> None:
    counts = count_lemmas()
    senses = {w: own for w, own in read_senses(folder).items() if counts[w] >= RAREST_RELATED}
    members, pointers = read_synsets(folder)
    codes, related = list(map(code_of, senses)), relatedness(senses, list(members), pointers)
    bonds = {
        tuple(sorted([codes[a], codes[b]])): round(100 * min(value, 1))
        for a, b, value in zip(related.row, related.col, related.data, strict=True)
        if value >= WEAKEST
    }
    for symbol, source, target, a, b in pointers:
        pair = {members[source][a - 1], members[target][b - 1]} if symbol == "!" else set()
        if len(pair & senses.keys()) == 2:
            bonds[tuple(sorted(map(code_of, pair)))] = OPPOSITE
    common = {code_of(word): count for word, count in counts.items() if count >= RAREST_COUNTED}
    entries = [a << 32 | b & ~0xFF | bond for (a, b), bond in bonds.items()]
    arrays = {
        "bonds": np.array(sorted(entries), np.uint64),
        "lemmas": np.array(sorted(common), np.uint32),
        "counts": np.array([common[code] for code in sorted(common)], np.float32),
    }
    save_file(arrays, TABLES)
    TABLES.chmod(0o644)
    print(f"{len(entries):,} pairs of words and {len(common):,} counts")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path)
    main(parser.parse_args().wordnet)
