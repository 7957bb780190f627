"""An ensemble of small networks over sparse rows, each with one hidden layer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.aligned import aligned_zeros, zero_rows
from plsasim._base.runtime.simd import load_kernel
from plsasim._base.runtime.threads import worth_threads
from plsasim._base.storage.file_format import State, expect, stored_array
from plsasim.matching.intents.ngrams import Rows

kernel = load_kernel("hidden_layer")

WIDTH, LEAK = 128, 0.125  # as in the kernel
VALUES_A_CALL = 20_000_000  # which keeps Ctrl-C prompt
# With fewer steps for each class, the weights would decay before they had grown, and the classes
# with the longest messages would take the doubtful ones. So the rate rises in proportion.
STEPS_A_CLASS, MOST_HASTE = 400, 8


class NetworkSettings(NamedTuple):
    n_members: int
    n_steps: int
    dropout: float
    rate: float = 0.5
    output_rate: float = 0.03  # relative to `rate`
    weight_decay: float = 2.0  # over the whole run
    margin: float = 3.0
    balance: float = 0.3  # how much of the classes' frequencies is kept out of the scores
    max_move: float = 4.0
    spread: float = 0.1  # of the first output weights


@dataclass(frozen=True)
class Network:
    """A member's input weights are `scales * codes`, a byte each. The members' scores add up."""

    codes: NDArray[np.int8]  # members x columns x WIDTH
    scales: NDArray[np.float32]  # members x columns
    outputs: NDArray[np.float32]  # members x classes x WIDTH

    def scores(self, rows: Rows, n_threads: int) -> NDArray[np.float32]:
        n_threads = worth_threads(n_threads, len(rows.values))
        return kernel.score(*rows, self.codes, self.scales, self.outputs, n_threads)

    def first(self, n_members: int) -> "Network":
        """The ensemble of only so many members."""
        outputs = self.outputs[:n_members] * np.float32(len(self.outputs) / n_members)
        return Network(self.codes[:n_members], self.scales[:n_members], outputs)

    def contributions(self, row: Rows, label: int) -> NDArray[np.float64]:
        """What each value of one row adds to the lead of a class's score over the mean score."""
        parts = self.codes[:, row.columns] * (self.scales[:, row.columns] * row.values)[..., None]
        lead = self.outputs[:, label] - self.outputs.mean(axis=1)
        return np.einsum("mvu,mu->v", parts, lead * np.where(parts.sum(axis=1) > 0, 1, LEAK))

    def state(self) -> State:
        return {"codes": self.codes.view(np.uint8), "scales": self.scales, "outputs": self.outputs}

    @classmethod
    def restore(cls, state: State, n_columns: int, n_classes: int) -> "Network":
        codes = stored_array(state, "codes", np.uint8, (None, n_columns, WIDTH))
        scales = stored_array(state, "scales", np.float32, codes.shape[:2], below=1e9)
        outputs = stored_array(state, "outputs", np.float32, (len(codes), n_classes, WIDTH))
        expect(codes.size and np.abs(outputs).max() < 1e9, "weights")
        return cls(codes.view(np.int8), scales, outputs)


def train_network(
    rows: Rows,
    labels: NDArray[np.int32],
    examples: NDArray[np.intp],
    shape: tuple[int, int],
    settings: NetworkSettings,
    random: np.random.Generator,
    n_threads: int,
    advance: Callable[[int], None] = lambda n_steps: None,
) -> Network:
    """Train on the rows numbered in `examples`. `shape` is (columns, classes)."""
    n_columns, n_classes = shape
    n_members, n_steps = settings.n_members, settings.n_steps
    inputs = zero_rows(n_members * n_columns, WIDTH)  # so an unseen n-gram has no effect
    outputs = zero_rows(n_members * n_classes, WIDTH).reshape(n_members, n_classes, WIDTH)
    outputs[:] = random.normal(0, settings.spread, outputs.shape)
    sizes = np.bincount(labels[examples], minlength=n_classes)
    offsets = (settings.balance * np.log(np.maximum(sizes, 1))).astype(np.float32)
    rate = settings.rate * min(max(STEPS_A_CLASS * n_classes / n_steps, 1), MOST_HASTE)
    lengths = np.diff(rows.indptr)
    longest = int(lengths.max())
    steps_a_call = max(1, int(VALUES_A_CALL / (lengths.mean() + n_classes + WIDTH)))
    waiting = np.empty((n_members, 0), np.int32)
    for start in range(0, n_steps, steps_a_call):
        done = np.arange(start, min(start + steps_a_call, n_steps)) / n_steps
        if (n_epochs := -((waiting.shape[1] - len(done)) // len(examples))) > 0:
            epochs = np.tile(examples.astype(np.int32), (n_members, n_epochs, 1))
            waiting = np.hstack([waiting, random.permuted(epochs, axis=2).reshape(n_members, -1)])
        order, waiting = waiting[:, : len(done)].copy(), waiting[:, len(done) :]
        kernel.train(
            *rows,
            labels,
            order,
            random.integers(2**64, size=n_members, dtype=np.uint64),
            (rate * (1 - done)).astype(np.float32),
            _gain(done, settings.weight_decay),
            offsets,
            inputs.reshape(n_members, n_columns, WIDTH),
            outputs,
            longest=longest,
            keep=round(256 * (1 - settings.dropout)),
            margin=settings.margin,
            output_rate=settings.output_rate,
            max_move=settings.max_move,
            n_threads=min(n_threads, n_members),
        )
        advance(len(done))
    codes, scales = aligned_zeros(inputs.shape, np.int8), np.empty(len(inputs), np.float32)
    kernel.quantise(inputs, codes, scales, worth_threads(n_threads, len(inputs)))
    outputs -= outputs.mean(axis=1, keepdims=True)  # scores that sum to 0 compare across rows
    outputs *= _gain(np.ones(1), settings.weight_decay) / n_members
    return Network(codes.reshape(n_members, -1, WIDTH), scales.reshape(n_members, -1), outputs)


def _gain(done: NDArray[np.float64], weight_decay: float) -> NDArray[np.float32]:
    """Decaying both layers at the falling learning rate only multiplies the scores, by this."""
    return np.exp(-weight_decay * done * (2 - done)).astype(np.float32)
