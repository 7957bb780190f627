"""Moving the rows so that the sum of a text's rows points where the teacher's vector does."""

import numpy as np
import torch
from torch.nn import functional

EPOCHS, BATCH = 4, 4096
RATE, CAUTION = 0.3, 0.05  # of Adagrad. Caution keeps a rarely seen row near its start


def train(
    start: np.ndarray, rows: np.ndarray, offsets: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    table, squares = torch.tensor(start), torch.full((len(start),), CAUTION)
    generator, lengths = np.random.default_rng(0), np.diff(offsets)
    texts = np.flatnonzero(lengths)
    order = np.concatenate([generator.permutation(texts) for _ in range(EPOCHS)])
    batches = order[: len(order) // BATCH * BATCH].reshape(-1, BATCH)
    for step, batch in enumerate(batches):
        starts = lengths[batch].cumsum() - lengths[batch]
        places = np.arange(lengths[batch].sum()) + (offsets[batch] - starts).repeat(lengths[batch])
        used, picks = map(torch.tensor, np.unique(rows[places].astype(int), return_inverse=True))
        own = table[used].requires_grad_()
        sums = functional.embedding_bag(picks, own, torch.tensor(starts), mode="sum")
        # A contrastive loss beside this one made no set's neighbours more alike.
        (-functional.normalize(sums) * torch.tensor(targets[batch]).float()).sum().backward()
        squares[used] += own.grad.square().sum(dim=1)
        rates = RATE * min(2 * (1 - step / len(batches)), 1) / squares[used].sqrt()
        table[used] = own.detach() - rates[:, None] * own.grad
    return table.numpy()
