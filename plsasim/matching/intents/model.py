"""IntentClassifier: which of a fixed set of intents a message has."""

import math
import operator
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_integer, check_number
from plsasim._base.estimator import Classifier
from plsasim._base.known import is_known
from plsasim._base.labels import (
    Label,
    answers_at,
    as_classes,
    check_labels,
    check_repeated,
    label_key,
    no_label,
    number_labels,
    stored_classes,
)
from plsasim._base.progress import progress
from plsasim._base.runtime.threads import resolve_threads
from plsasim._base.seeds import RandomState, check_random_state, new_generator
from plsasim._base.storage.file_format import State, expect, stored, stored_array
from plsasim.matching.intents.calibration import Calibration, held_out_folds, weight_for
from plsasim.matching.intents.centres import Centres, are_mostly_read
from plsasim.matching.intents.network import Network, NetworkSettings, train_network
from plsasim.matching.intents.ngrams import Grams, NgramVocabulary, batches
from plsasim.matching.meanings import Split
from plsasim.matching.messages import messages_of, repaired
from plsasim.text.cleaning.repairs import RULES, stored_rules

GRAMS = Grams(max_words=2, window=4, min_chars=2, max_chars=5, punctuation=True, stem=4)
SHARES = (0.23, 0.16, 0.16, 0.45)  # words, phrases, pairs, characters
SMALL_VOCABULARY = 2**16  # up to which n-grams that only one message holds are kept
FEWEST_STEPS = 1000
MOST_INTENTS, MOST_RARE_INTENTS = 10_000, 2_000  # every training step scores them all


class IntentClassifier(Classifier):
    """Learns intents from labelled messages, in any language, with calibrated probabilities.

    In English and Russian it also goes by what words mean, from the table that ships with plsasim.
    A message with nothing known in it, such as one in another language, gets no intent.

    Parameters
    ----------
    abstain : float
        Above 0, messages that fit no intent well get none either, at the price of about this share
        of those that do. It can be changed after training.
    abstain_label : str, number or None
        What `predict` answers for no intent. With None and no `abstain`, that is "" among strings,
        -1 among numbers and False among booleans, which scikit-learn's metrics accept.
    n_members : int
        Networks that are averaged. Each adds time, size and a little accuracy, and gets a thread.
    epochs : int or None
        Passes over the messages. None is 20, falling to 10 for small sets and for large ones.
    dropout : float
        The share of a message's n-grams that each training step hides.
    max_ngrams : int
        The most n-grams to know. Each takes 132 bytes a member, and 640 in training.
    n_threads : int or None
        None means the usable cores. It never changes a result.
    random_state : int, NumPy generator or None
        The seed.

    Attributes
    ----------
    classes_ : array
        The sorted intents, which is the order of `predict_proba`'s columns.
    class_counts_ : array
        The training messages of each.
    abstain_label_ : label or None
        What `predict` answers for no intent.
    """

    _centres: Centres | None = None  # none in other languages, or from before the table

    def __init__(
        self,
        *,
        abstain: float = 0.0,
        abstain_label: Label | None = None,
        n_members: int = 2,
        epochs: int | None = None,
        dropout: float = 0.7,
        max_ngrams: int = 2**18,
        n_threads: int | None = None,
        random_state: RandomState = 0,
    ) -> None:
        self.abstain = abstain
        self.abstain_label = abstain_label
        self.n_members = n_members
        self.epochs = epochs
        self.dropout = dropout
        self.max_ngrams = max_ngrams
        self.n_threads = n_threads
        self.random_state = random_state

    def check_parameters(self) -> None:
        """Raise what `fit` would, before any data is read."""
        check_number("abstain", self.abstain, 0, 1)
        if not isinstance(self.abstain_label, Label | np.number | np.bool_ | None):
            raise TypeError(
                f"abstain_label must be a string, a number or None, not {self.abstain_label!r}"
            )
        check_integer("n_members", self.n_members, 1, 64)
        check_number("dropout", self.dropout, 0, 0.95)
        check_integer("max_ngrams", self.max_ngrams, 1, 2**24)
        resolve_threads(self.n_threads)
        if self.epochs is not None:
            check_integer("epochs", self.epochs, 1, 100_000)
        check_random_state(self.random_state)

    def fit(self, X: Iterable[str], y: Iterable[Label]) -> "IntentClassifier":
        """Learn from messages and their intents: strings, numbers or booleans."""
        self.check_parameters()
        texts = repaired(messages_of(X), RULES)
        classes, labels = number_labels(check_labels(y, len(texts)))
        if len(classes) < 2:
            found = f"every label is {classes.tolist()[0]!r}" if texts else "there are no messages"
            raise ValueError(f"{found}: give examples of at least two intents")
        check_repeated(len(classes), len(texts), MOST_INTENTS, MOST_RARE_INTENTS)
        if len(distinct := set(map(str.strip, texts)) - {""}) < 2:
            found = f"{distinct.pop()!r:.80}" if distinct else "empty"
            raise ValueError(f"every message is {found}: give messages that tell the intents apart")
        vocabulary = NgramVocabulary.learn(
            texts, GRAMS, SHARES, min_count=2, min_size=SMALL_VOCABULARY, max_size=self.max_ngrams
        )
        if not len(vocabulary):
            raise ValueError("no message has a word or a symbol: there is nothing to learn from")
        self._network, self._centres, self._calibration = self._train(
            vocabulary, texts, labels, classes.tolist()
        )
        self._vocabulary, self._rules = vocabulary, RULES
        # A symbol means something alone only if it was a message, such as a thumb for "yes".
        wordless = (text for text in distinct if not any(map(str.isalnum, text)))
        self._symbols = "".join(sorted(set("".join(wordless))))
        self.classes_, self.class_counts_ = classes, np.bincount(labels).astype(np.int64)
        return self

    def _train(
        self,
        vocabulary: NgramVocabulary,
        texts: list[str],
        labels: NDArray[np.int32],
        classes: list[Label],
    ) -> tuple[Network, Centres | None, Calibration]:
        """A network for each held-out fold, to calibrate the last one, which sees everything."""
        rows, n_threads = vocabulary.rows(texts), resolve_threads(self.n_threads)
        shape = len(vocabulary), int(labels.max()) + 1
        random = new_generator(self.random_state)
        folds = held_out_folds(labels, random)
        held_rows = [vocabulary.rows([texts[i] for i in fold]) for fold in folds]
        n_each = math.ceil(self.n_members / max(len(folds), 1))  # the folds share the members out
        n = len(texts)
        epochs = self.epochs or max(min(n / 100, 20, 400_000 / n), 10, FEWEST_STEPS / n)
        parts = [np.delete(np.arange(len(texts)), fold) for fold in folds]
        scores = [np.empty((0, shape[1]), np.float32)]
        done = 0
        with progress("Training", round(epochs * (len(texts) + sum(map(len, parts))))) as report:

            def advance(n_steps: int) -> None:
                nonlocal done
                report(done := done + n_steps)

            def train(examples: NDArray[np.intp], n_members: int) -> Network:
                settings = NetworkSettings(n_members, round(epochs * len(examples)), self.dropout)
                return train_network(
                    rows, labels, examples, shape, settings, random, n_threads, advance
                )

            for fold, part in zip(held_rows, parts, strict=True):
                scores.append(train(part, n_each).scores(fold, n_threads))
            network = train(np.arange(len(texts)), self.n_members)
        held_out = np.concatenate([np.empty(0, np.intp), *folds])
        held_scores, centres, weight = np.concatenate(scores), None, 0.0
        if are_mostly_read(texts):
            vectors = np.concatenate([Split.of(some).meanings() for some in batches(texts)])
            names = Split.of(
                [label_key(c) if isinstance(c, str) else "" for c in classes]
            ).meanings()
            added = scores[:1] + [
                Centres.fit(vectors[part], labels[part], names).scores(vectors[fold])
                for fold, part in zip(folds, parts, strict=True)
            ]
            weight = weight_for(np.concatenate(added), held_scores, labels[held_out])
            held_scores += np.float32(weight) * np.concatenate(added)
            centres = Centres.fit(vectors, labels, names).times(weight)
        calibration = Calibration.fit(held_scores, labels[held_out], weight)
        calibration = calibration.with_least_of(np.concatenate(scores))
        if n_each < self.n_members:
            fewer, whole = (e.scores(held_rows[0], 1) for e in (network.first(n_each), network))
            nearness = 0 if centres is None else centres.scores(vectors[folds[0]])
            calibration = calibration.for_more_members(fewer + nearness, whole + nearness)
        return network, centres, calibration

    @property
    def abstain_label_(self) -> Label | None:
        self._check_fitted("classes_")
        is_chosen = self.abstain_label is not None or self.abstain
        return self.abstain_label if is_chosen else no_label(self.classes_)

    def predict(self, X: Iterable[str]) -> NDArray[Any]:
        """The likeliest intent of each message, or `abstain_label_` if it has none."""
        best = self._places(X)
        return answers_at(self.classes_, best, self.abstain_label_)

    def _places(self, X: Iterable[str]) -> NDArray[np.intp]:
        """In `classes_`, with -1 for no intent."""
        abstain = check_number("abstain", self.abstain, 0, 1)

        def choose(scores: NDArray[np.float32]) -> NDArray[np.intp]:
            best = scores.argmax(axis=1)  # calibration keeps their order
            best[~scores.any(axis=1)] = -1
            if abstain:
                best[self._calibration.familiarity(scores) < abstain] = -1
            return best

        best = self._map(choose, X)
        if abstain and not len(self._calibration.usual):
            warnings.warn(
                "abstain turns away only messages with nothing known in them, because no intent "
                "had a second example to hold out",
                stacklevel=3,
            )
        return best

    def predict_proba(self, X: Iterable[str]) -> NDArray[np.float64]:
        """Messages x `classes_`. A message with nothing known gets the intents' frequencies."""
        return self._map(self._probabilities, X)

    def top_k(self, X: Iterable[str], k: int = 3) -> list[list[tuple[Label, float]]]:
        """Each message's `k` likeliest intents with their probabilities, best first.

        A message with nothing known has none.
        """
        k = check_integer("k", k, 1)

        def rank(scores: NDArray[np.float32]) -> NDArray[np.float64]:
            chances = self._calibration.probabilities(scores) * scores.any(axis=1, keepdims=True)
            best = np.argsort(-chances, axis=1, kind="stable")[:, :k]
            return np.stack([best, np.take_along_axis(chances, best, axis=1)], axis=1)

        ranked = self._map(rank, X)
        intents, chances = self.classes_[ranked[:, 0].astype(np.intp)], ranked[:, 1]
        rows = zip(intents.tolist(), chances.tolist(), strict=True)
        return [list(zip(*row, strict=True)) if row[1][0] else [] for row in rows]

    def familiarity(self, X: Iterable[str]) -> NDArray[np.float64]:
        """From 0 to 1: the share of held-out messages that fitted an intent no better than each.

        `abstain` turns away the messages for which this is below it.
        """
        return self._map(lambda scores: self._calibration.familiarity(scores), X)

    def explain(
        self, text: str, intent: Label | None = None, n: int | None = 5
    ) -> list[tuple[str, float]]:
        """The `n` words that speak most for an intent (by default the likeliest), with weights.

        With `n=None`, every word, those against it last. The weights then sum to the intent's
        log probability less the mean of all the intents' log probabilities. A message with nothing
        known has no such words.
        """
        if not isinstance(text, str):
            raise TypeError(f"text must be one string, not {text!r:.80}")
        limit = None if n is None else check_integer("n", n, 1)
        scores = self._map(lambda scores: scores, [text])
        label = int(scores.argmax())
        if intent is not None:
            if intent not in (classes := self.classes_.tolist()):
                raise ValueError(f"{intent!r} is not among the intents: see classes_")
            label = classes.index(intent)
        if not scores.any():
            return []
        (text,) = repaired([text], self._rules)
        row = self._vocabulary.rows([text])
        factor = self._calibration.factors(scores).item()
        added = factor * self._network.contributions(row, label)
        words = self._vocabulary.word_totals(text, row.columns, added)
        if self._centres is not None:
            in_order = self._vocabulary.grams.reader().split(text)
            for word, amount in self._centres.word_totals(text, in_order, label).items():
                words[word] += factor * amount
        ranked = sorted(words.items(), key=lambda item: -item[1])
        return ranked if limit is None else [item for item in ranked[:limit] if item[1] > 0]

    def score(self, X: Iterable[str], y: Any, sample_weight: Any = None) -> float:
        """Accuracy. No intent is right only where the label is `abstain_label_`."""
        answers = self.predict(X).tolist()
        if not (labels := check_labels(y, len(answers))):
            raise ValueError("there is nothing to score: give at least one labelled message")
        labels = as_classes(labels, classes := self.classes_.tolist())
        if all(isinstance(label, str) != isinstance(classes[0], str) for label in labels):
            raise TypeError(
                f"y holds {labels[0]!r}, but the intents are like {classes[0]!r}: convert them"
            )
        return float(np.average(list(map(operator.eq, answers, labels)), weights=sample_weight))

    def _map(
        self, function: Callable[[NDArray[np.float32]], NDArray[Any]], X: Iterable[str]
    ) -> NDArray[Any]:
        """Apply a function to the messages' scores, a batch at a time to keep memory small."""
        self._check_fitted("classes_")
        n_threads = resolve_threads(self.n_threads)
        texts = repaired(messages_of(X), self._rules)
        parts = [function(self._scores(batch, n_threads)) for batch in batches(texts)]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _scores(self, texts: list[str], n_threads: int) -> NDArray[np.float32]:
        """Zeros for a message with nothing known."""
        rows, shares = self._vocabulary.read(texts)
        scores = self._network.scores(rows, n_threads)
        # By the n-grams alone: the table gives a meaning to any letters, and knows fewer typos.
        known = is_known(shares, self._vocabulary.usual, lambda: self._calibration.fits(scores))
        if self._centres is not None:
            scores += self._centres.scores(Split.of(texts).meanings())
        for row in np.flatnonzero(~known).tolist():
            if "".join(texts[row].split()).strip(self._symbols):
                scores[row] = 0
        return scores

    def _probabilities(self, scores: NDArray[np.float32]) -> NDArray[np.float64]:
        chances = self._calibration.probabilities(scores)
        if not (has_evidence := scores.any(axis=1)).all():
            chances[~has_evidence] = self.class_counts_ / self.class_counts_.sum()
        return chances

    def _state(self) -> State:
        self._check_fitted("classes_")
        self.check_parameters()
        return {
            "parameters": self._stored_parameters(),
            "classes": self.classes_.tolist(),
            "class_counts": self.class_counts_,
            "vocabulary": self._vocabulary,
            "symbols": self._symbols,
            "rules": self._rules,
            **self._network.state(),
            **self._calibration.state(),
            **(self._centres.state() if self._centres else {}),
        }

    @classmethod
    def _restore(cls, state: State) -> "IntentClassifier":
        model = cls._from_parameters(state["parameters"])
        model.check_parameters()
        model.classes_ = stored_classes(state, "classes")
        model.class_counts_ = stored_array(
            state, "class_counts", np.int64, model.classes_.shape, below=2**40
        )
        expect(model.class_counts_.all() and len(model.classes_) > 1, "class_counts")
        model._vocabulary = stored(state, "vocabulary", NgramVocabulary)
        if "symbols" not in state and len(model._vocabulary) >= model.max_ngrams:
            model._vocabulary.usual[:] = 0  # an older file does not tell how much was cut off
        model._symbols = state.get("symbols", "")
        expect(isinstance(model._symbols, str), "symbols")
        model._rules = stored_rules(state)
        model._network = Network.restore(state, len(model._vocabulary), len(model.classes_))
        model._centres = Centres.restore(state, len(model.classes_)) if "centres" in state else None
        model._calibration = Calibration.restore(state)
        return model
