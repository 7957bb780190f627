"""The short texts that a teacher is asked about.

A text gives one vector however long it is, so short ones teach the most for the teacher's time.
"""

import random
from pathlib import Path

from sources import SOURCES, sentences
from wordfreq import get_frequency_dict

N_EXAMPLES = {"en": 1_000_000, "ru": 500_000}
LONGEST = {"en": 14, "ru": 10}  # words
N_WORDS = {"en": 60_000, "ru": 150_000}
REWORDED = 0.45  # the share of examples in which some words are replaced


def common_words(language: str) -> dict[str, float]:
    shares = get_frequency_dict(language)
    is_own = str.isascii if language == "en" else lambda word: "а" <= word[0] <= "ё"
    words = [word for word in shares if word.isalpha() and is_own(word)]
    return {word: shares[word] for word in words[: N_WORDS[language]]}


def stretches(sentence: str, longest: int, generator: random.Random) -> list[list[str]]:
    """A sentence whole if it is short, or else cut into runs of even length."""
    words = sentence.split()
    n_runs = -(-len(words) // generator.randint(longest // 2 + 1, longest))
    return [words[i * len(words) // n_runs : (i + 1) * len(words) // n_runs] for i in range(n_runs)]


def draw_examples(folder: Path, language: str) -> list[str]:
    """Real text, of which some is reworded so that words that the sources lack get contexts."""
    generator, wanted = random.Random(0), N_EXAMPLES[language]
    runs: list[list[str]] = []
    for source in SOURCES[language]:
        found = sentences(folder, source, language)
        own = [run for text in found for run in stretches(text, LONGEST[language], generator)]
        runs += generator.sample(own, min(len(own), wanted // 5 if language == "en" else wanted))
        print(f"{language} {source.__name__}: {len(found):,} sentences", flush=True)
    generator.shuffle(runs)
    shares = common_words(language)
    weights = [min(share, 1e-4) ** 0.4 for share in shares.values()]
    substitutes = iter(generator.choices(list(shares), weights, k=3 * wanted))
    n_real = min(len(runs), round((1 - REWORDED) * wanted))
    examples = [" ".join(run) for run in runs[:n_real]]
    for number in range(n_real, wanted):
        run = runs[number % len(runs)].copy()
        places = [i for i, word in enumerate(run) if len(word) > 3] or [0]
        for place in generator.sample(places, min(len(places), generator.randint(1, 3))):
            run[place] = next(substitutes)
        examples.append(" ".join(run))
    generator.shuffle(examples)
    return examples
