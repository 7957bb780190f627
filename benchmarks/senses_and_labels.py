"""AdaGram on pseudo-words and StarSpace on labels and pairs, for docs/benchmarks/vectors.md.

python benchmarks/senses_and_labels.py DATA [senses] [labels] [matching]
"""

from dataclasses import replace
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np
from classifiers import tf_idf, word_tf_idf
from harness import (
    THREADS,
    best_time,
    markdown_table,
    parse_parts,
    read_json_lines,
    read_pairs,
    update_section,
)
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import plsasim as ps
from plsasim.text.languages.interface import TAG_IDS
from plsasim.vectors.vocabulary import build_vocabulary

PAGE = "benchmarks/vectors.md"
SENSE_CORPORA = {
    "20 Newsgroups": ("20newsgroups.jsonl.xz", "en", "words"),
    "Russian news, lemmas": ("ru_news.jsonl.xz", "ru", "lemmas"),
    "UN debates from 1990": ("un_debates_1990_2022.jsonl.xz", "en", "words"),
}
N_PAIRS, LEAST_COUNT = 100, 200


def random_pairs(corpus: ps.Corpus, unit: str, seed: int = 0) -> list[list[str]]:
    """Common nouns of about equal frequency, so that guessing gets about half right."""
    vocabulary, lexicon = build_vocabulary(corpus, LEAST_COUNT, unit), corpus.lexicon
    as_noun = corpus.analysis_counts * (lexicon.tags == TAG_IDS["NOUN"]) * lexicon.kept
    shares = np.bincount(vocabulary.word_of + 1, as_noun)[1:] / vocabulary.counts
    words = np.array(vocabulary.words)[shares > 0.8]
    nouns = words[np.char.isalpha(words) & (np.char.str_len(words) > 3)]
    random = np.random.default_rng(seed)
    nouns = nouns[np.argsort(np.arange(len(nouns)) + random.uniform(0, 60, len(nouns)))]
    return random.permutation(nouns[: len(nouns) // 2 * 2].reshape(-1, 2))[:N_PAIRS].tolist()


def merged(corpus: ps.Corpus, pairs: list[list[str]], unit: str) -> ps.Corpus:
    """The corpus with each pair's second word spelt as its first."""
    vocabulary, lexicon = build_vocabulary(corpus, LEAST_COUNT, unit), corpus.lexicon
    target = np.arange(len(lexicon), dtype=np.int32)
    for pair in pairs:
        first, second = (vocabulary.word_of == vocabulary.words.index(word) for word in pair)
        target[second] = first.argmax()
    return replace(corpus, tokens=target[corpus.tokens])


def separation(model: ps.AdaGram, corpus: ps.Corpus, mixed: ps.Corpus, word: str) -> list[float]:
    """Accuracy, the commoner word's share, and how far the two words' document labels overlap."""
    found = model.occurrences(word, mixed)
    places = corpus.offsets[found.documents] + found.positions
    is_first, half = corpus.tokens[places] == mixed.tokens[places], found.documents % 2
    votes = np.zeros((2, found.probabilities.shape[1]))
    np.add.at(votes, (half, found.senses), 2 * is_first - 1)
    guesses = votes[1 - half, found.senses] > 0  # the other half of the documents names each sense
    labels = np.array(corpus.columns["label"])[found.documents]
    labels = labels[:, None] == np.unique(labels)
    overlap = np.minimum(labels[is_first].mean(axis=0), labels[~is_first].mean(axis=0)).sum()
    return [np.mean(guesses == is_first), max(is_first.mean(), 1 - is_first.mean()), overlap]


def sense_row(data: Path, name: str) -> list[str]:
    file, language, unit = SENSE_CORPORA[name]
    corpus = ps.Corpus.read(data / file, language=language)
    pairs = random_pairs(corpus, unit)
    vectors = ps.WordVectors(unit=unit, epochs=3, window=10, sample=1e-4, n_threads=THREADS)
    vectors.fit(corpus)
    cosines = np.array([vectors.similarity(*pair) for pair in pairs])
    mixed, model = merged(corpus, pairs, unit), ps.AdaGram(unit=unit, n_threads=THREADS)
    model.fit(mixed)
    accuracy, guessing, overlaps = np.array(
        [separation(model, corpus, mixed, a) for a, _ in pairs]
    ).T
    halves = (accuracy[likeness < np.median(likeness)] for likeness in (cosines, overlaps))
    shares = guessing, accuracy, *halves, accuracy >= 0.85
    n_senses = np.mean([len(model.priors(word)) for word, _ in pairs])
    size = f"{model.counts_.sum() / 1e6:.0f}M"
    return [name, size, *(f"{share.mean():.1%}" for share in shares), f"{n_senses:.1f}"]


def senses(data: Path) -> str:
    header = ["Corpus", "Words", "Guessing", "All pairs", "Unlike in meaning", "Unlike in subject"]
    rows = [sense_row(data, name) for name in SENSE_CORPORA]
    return markdown_table([*header, "Pairs at 85%", "Senses"], rows)


def split(rows: list[dict[str, str]], name: str, *keys: str) -> list[list[str]]:
    return [[row[key] for row in rows if row["split"] == name] for key in keys]


def duplicates(data: Path, name: str) -> tuple[list[str], list[str]]:
    """The first and the second questions of a split's true pairs."""
    pairs = list(compress(*read_pairs(data, "qqp", name)))
    return [first for first, _ in pairs], [second for _, second in pairs]


def labels(data: Path) -> str:
    table = []
    for name in ("banking77", "ru_intents", "20newsgroups"):
        rows = list(read_json_lines(data / f"{name}.jsonl.xz"))
        train, test = (split(rows, part, "text", "label") for part in ("train", "test"))
        table.append([name])
        for model in (
            ps.StarSpace(n_threads=THREADS),
            ps.StarSpace(loss="hinge", n_threads=THREADS),
            make_pipeline(word_tf_idf() if name == "20newsgroups" else tf_idf(), LinearSVC()),
        ):
            seconds = best_time(partial(model.fit, *train))
            table[-1].append(f"{model.score(*test):.1%} in {seconds:.1f} s")
    return markdown_table(["Data", "StarSpace", "With the hinge loss", "TF-IDF, LinearSVC"], table)


def matching(data: Path) -> str:
    train, test = duplicates(data, "train"), duplicates(data, "test")
    queries, answers = test[0], sorted(set(test[1]))
    ranked = ps.StarSpace("pairs", n_threads=THREADS).fit(*train).rank(queries, answers, 11)
    found = {"StarSpace": [[position for position, _ in row] for row in ranked]}
    vectorizer = tf_idf().fit(train[0] + train[1])
    cosines = (vectorizer.transform(queries) @ vectorizer.transform(answers).T).toarray()
    found["TF-IDF cosine"] = np.argsort(-cosines, axis=1)[:, :11].tolist()
    right, table = set(zip(*test, strict=True)), []
    for name, lists in found.items():
        hits = np.array(
            [
                [(query, answers[i]) in right for i in row if answers[i] != query][:10]
                for query, row in zip(queries, lists, strict=True)
            ]
        )
        table.append([name, f"{hits[:, 0].mean():.1%}", f"{hits.any(axis=1).mean():.1%}"])
    return markdown_table([f"Among {len(answers):,} questions", "First", "In the top 10"], table)


def main() -> None:
    parts = {part.__name__: part for part in (senses, labels, matching)}
    data, names = parse_parts(__doc__, parts)
    for name in names:
        update_section(PAGE, name, parts[name](data))


if __name__ == "__main__":
    main()
