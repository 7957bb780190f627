"""Reruns the comparison of Kryazhova (2019), for docs/benchmarks/tematicvec.md and its plot.

python benchmarks/kryazhova.py DATA

DATA holds qqp.tsv.xz. It needs matplotlib, and about a minute.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from harness import DOCS, THREADS, markdown_table, update_section
from paraphrases import read, texts_of
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import plsasim as ps
from plsasim.matching.metrics import auc, binary_scores
from plsasim.matching.paraphrases.tematicvec import fit_weights, logits
from plsasim.matching.paraphrases.thresholds import precision_curve
from plsasim.semantics.neighbours import unit_rows
from plsasim.vectors.tematicvec.model import MOST_EPOCHS
from plsasim.vectors.tematicvec.rules import load_lists

PAGE = "benchmarks/tematicvec.md"
SETTINGS = {"dim": 400, "window": 3}
LEMMAS = {
    "nouns": (["NOUN", "PROPN"], "68.8%"),
    "adverbs": (["ADV"], "68.7%"),
    "verbs": (["VERB", "AUX"], "69.2%"),
    "all words": (True, "69.1%"),
}
WORD2VEC, TEMATICVEC = "word2vec", "TematicVec, 27 lists"
CONTROL, DEFAULT = "Control: word2vec's cosine in each shared topic", "The default method"
PLOTTED = [WORD2VEC, "fastText", TEMATICVEC, DEFAULT]


class Result(NamedTuple):
    scores: np.ndarray  # of the test pairs
    threshold: float = 0.5
    published: str = ""


class Experiment:
    """Vectors, phrases, classifiers and thresholds all come from the training split."""

    def __init__(self, data: Path) -> None:
        self.train, self.test = read(data, "qqp", "train"), read(data, "qqp", "test")
        pairs, self.n_train = self.train[0] + self.test[0], len(self.train[0])
        self.labels, self.truth = self.train[1] == 1, self.test[1] == 1
        self.texts, self.n_texts = texts_of(pairs), len(texts_of(self.train[0]))
        rows = {text: row for row, text in enumerate(self.texts)}
        self.sides = np.array([[rows[text] for text in pair] for pair in pairs]).T
        self.corpus = ps.Corpus.from_texts(self.texts, "en")

    def cosines(self, corpus: ps.Corpus, **options: Any) -> np.ndarray:
        vectors = ps.WordVectors(**SETTINGS, **options, n_threads=1).fit(corpus[: self.n_texts])
        rows = unit_rows(vectors.embed(corpus))
        return np.einsum("ij,ij->i", *(rows[side] for side in self.sides))

    def features(self, seeds: Any = None, **options: Any) -> np.ndarray:
        model = ps.TematicVec(seeds, **options, n_threads=THREADS).fit(self.corpus[: self.n_texts])
        return model.pair_features(*(self.corpus[side] for side in self.sides))

    def by_threshold(self, cosines: np.ndarray, published: str = "") -> Result:
        """At the threshold with the best accuracy in training."""
        thresholds, precisions, recalls = precision_curve(cosines[: self.n_train], self.labels)
        gains = recalls * (2 - 1 / np.maximum(precisions, 1e-9))  # true accepted, less false
        return Result(cosines[self.n_train :], thresholds[gains.argmax()], published)

    def by_classifier(self, features: np.ndarray, published: str = "") -> Result:
        weights = fit_weights(features[: self.n_train], self.labels)
        return Result(expit(logits(features[self.n_train :], weights)), published=published)

    def compare(self, epochs: int | None) -> Iterator[tuple[str, Result]]:
        """None is TematicVec's default, and gives word2vec as many epochs as any topic gets."""
        cosines = self.cosines(self.corpus, epochs=epochs or MOST_EPOCHS)
        yield WORD2VEC, self.by_threshold(cosines, "68.7%")
        if epochs:
            yield from self.variants(epochs)
        features = self.features(epochs=epochs)
        shared = np.hsplit(features, 2)[1]
        yield TEMATICVEC, self.by_classifier(features, "74.7%")
        yield CONTROL, self.by_classifier(np.hstack([cosines[:, None] * shared, shared]))
        yield "Control: shared topics alone", self.by_classifier(np.hstack([0 * shared, shared]))
        if not epochs:
            yield from self.with_the_default(features)

    def variants(self, epochs: int) -> Iterator[tuple[str, Result]]:
        corpus = self.corpus
        cosines = self.cosines(corpus, method="fasttext", epochs=epochs)
        yield "fastText", self.by_threshold(cosines, "67.7%")
        for name, (tags, published) in LEMMAS.items():
            own = ps.Corpus.from_texts(self.texts, "en", lemmatize=tags)
            cosines = self.cosines(own, unit="lemmas", epochs=epochs)
            yield f"word2vec, lemmas of {name}", self.by_threshold(cosines, published)
        merged = ps.Phraser().fit(corpus[: self.n_texts]).transform(corpus)
        cosines = self.cosines(merged, epochs=epochs)
        yield "word2vec, collocations", self.by_threshold(cosines, "0.8 points lower")
        features = self.features(self.widest_lists(3), epochs=epochs)
        yield "TematicVec, 3 lists", self.by_classifier(features, "68.4%")
        features = self.features(phraser=ps.Phraser(), epochs=epochs)
        yield f"{TEMATICVEC}, collocations by topic", self.by_classifier(features, "no gain")

    def widest_lists(self, n: int) -> dict[str, Any]:
        model = ps.TematicVec(dim=1, epochs=1).fit(self.corpus[: self.n_texts])
        lists, order = list(load_lists(None).items()), np.argsort(-model.topic_sizes_[:-1])
        return dict(lists[topic] for topic in order[:n])

    def with_the_default(self, features: np.ndarray) -> Iterator[tuple[str, Result]]:
        model = ps.ParaphraseModel(n_threads=THREADS).fit(*self.train)
        chances = model.predict_proba(self.test[0])[:, 1]
        yield DEFAULT, Result(chances)
        both = np.append(model._classifier().held_out, chances).clip(1e-6, 1 - 1e-6)
        train, test = np.split(np.column_stack([logit(both), features]), [self.n_train])
        on_top = make_pipeline(StandardScaler(), LogisticRegression()).fit(train, self.labels)
        yield f"{DEFAULT} with TematicVec's features", Result(on_top.predict_proba(test)[:, 1])


def table(results: dict[str, Result], truth: np.ndarray, *, published: bool) -> str:
    rows = []
    for name, (scores, threshold, figure) in results.items():
        *shares, area = binary_scores(truth, scores >= threshold, scores)
        _, precisions, recalls = precision_curve(scores, truth)
        shares.append(precisions[np.argmax(recalls >= 0.25)])
        cells = [f"{share:.1%}" for share in shares]
        rows.append([name, *cells[:4], f"{area:.3f}", cells[4], *[figure] * published])
    header = ["Method", "Accuracy", "Precision", "Recall", "F1", "AUC", "Precision at 25% recall"]
    return markdown_table([*header, *["Published precision"] * published], rows)


def gap(first: Result, second: Result, truth: np.ndarray) -> str:
    """The difference in AUC, with a 95% interval from resampling the test pairs."""
    draws = np.random.default_rng(0).integers(len(truth), size=(200, len(truth)))
    gaps = [
        auc(truth[rows], first.scores[rows]) - auc(truth[rows], second.scores[rows])
        for rows in [slice(None), *draws]
    ]
    return "{:+.3f} ({:+.3f} to {:+.3f})".format(gaps[0], *np.percentile(gaps[1:], [2.5, 97.5]))


def plot(results: dict[str, Result], truth: np.ndarray) -> None:
    import matplotlib

    matplotlib.use("svg")
    matplotlib.rcParams.update({"svg.hashsalt": "plsasim", "svg.fonttype": "none"})
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(1, 4, figsize=(11, 3.2), sharey=True, layout="constrained")
    for axis, name in zip(axes, PLOTTED, strict=True):
        scores, threshold, _ = results[name]
        thresholds, precisions, recalls = precision_curve(scores, truth)
        # Evenly by recall and by threshold; precision among a handful of pairs is only noise.
        marks = np.linspace(0.01, 1, 100)
        shown = np.append(recalls.searchsorted(marks), (-thresholds).searchsorted(-marks))
        shown = np.unique(shown.clip(shown[0], len(recalls) - 1))
        axis.plot(thresholds[shown], precisions[shown], label="precision")
        axis.plot(thresholds[shown], recalls[shown], label="recall")
        axis.axvline(threshold, color="grey", linewidth=0.7, linestyle="--", label="threshold used")
        is_cosine = name in PLOTTED[:2]
        limits = (np.quantile(scores, 0.02), 1) if is_cosine else (0, 1)
        label = f"threshold on the {'cosine' if is_cosine else 'probability'}"
        axis.set(title=name, xlabel=label, xlim=limits, ylim=(0, 1.02))
        axis.spines[["top", "right"]].set_visible(False)
    legend = axes[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(DOCS / "benchmarks" / "tematicvec.svg", metadata={"Date": None, "Creator": None})


def main(data: Path) -> None:
    experiment = Experiment(data)
    truth, as_published = experiment.truth, dict(experiment.compare(5))
    update_section(PAGE, "published", table(as_published, truth, published=True))
    longer = dict(experiment.compare(None))
    update_section(PAGE, "longer", table(longer, truth, published=False))
    *_, with_features = longer
    runs = as_published, longer
    gaps = [
        [title, *(gap(run[a], run[b], truth) if a in run else "" for run in runs)]
        for title, a, b in [
            ("Knowing the shared topics: the first control over word2vec", CONTROL, WORD2VEC),
            ("Vectors for each topic: TematicVec over that control", TEMATICVEC, CONTROL),
            ("TematicVec's features, added to the default method", with_features, DEFAULT),
        ]
    ]
    update_section(PAGE, "gaps", markdown_table(["Gain in AUC", "5 epochs", "Longer"], gaps))
    plot(as_published | {DEFAULT: longer[DEFAULT]}, truth)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    main(parser.parse_args().data)
