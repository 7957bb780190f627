"""The formulas of EM, slowly and densely, in float64."""

import numpy as np


def norm(x):
    total = x.sum(axis=-1, keepdims=True)
    return np.divide(x, total, out=np.zeros_like(x), where=total > 0)


def update(
    counts,
    own,
    others,
    scales,
    own_prior=0,
    other_prior=0,
    held_out=0,
    relaxation=1,
    offsets=0,
    other_held_out=None,
):
    """`own` and `others` include their priors."""
    x, y = own[:, None, :].astype(float), others[None, :, :].astype(float)
    p = norm(x * y * scales)
    if held_out:
        g = np.minimum(counts, 1)[:, :, None] * p
        x, y = x - held_out * g, y - (other_held_out or held_out) * g
        p = norm(np.maximum(x, own_prior) * np.maximum(y, other_prior) * scales)
    new, old = np.maximum((counts[:, :, None] * p).sum(axis=1) + offsets, 0), own - own_prior
    return own_prior + np.maximum(old + relaxation * (new - old), 0.2 * new)


def votes_of_slots(counts, terms, slots, scales, beta, alpha, held_out, other_held_out):
    """`counts` are terms x documents, and `slots` documents x topics, with 0 outside the slots."""
    x, v = terms[:, None, :].astype(float), slots[None, :, :]
    z = (x * scales * (alpha + v)).sum(axis=2, keepdims=True)
    g = np.minimum(counts, 1)[:, :, None] * x * scales * v / z
    p = np.maximum(x - held_out * g, beta) * np.maximum(v - other_held_out * g, 0) + x * alpha
    return (counts[:, :, None] * norm(p * scales)).sum(axis=1)


def slots(counts, n_slots):
    """Each row's largest counts, among the few largest of every sixteenth topic; 0 elsewhere."""

    def largest(values, n):
        return values * ((-values).argsort(axis=1).argsort(axis=1) < n)

    candidates = np.zeros_like(counts)
    for first in range(16):
        candidates[:, first::16] = largest(counts[:, first::16], n_slots // 16 + 2)
    return largest(candidates, n_slots)


def plsa_iteration(counts, phi, theta):
    """phi is terms x topics, theta is documents x topics."""
    n_dwt = counts[:, :, None] * norm(theta[:, None, :] * phi[None, :, :])
    return norm(n_dwt.sum(axis=0).T).T, norm(n_dwt.sum(axis=1))


def fold_in(counts, phi, prior, n_steps=30):
    theta = np.full((len(counts), phi.shape[1]), 1 / phi.shape[1])
    for _ in range(n_steps):
        theta = norm((counts[:, :, None] * norm(theta[:, None, :] * phi)).sum(axis=1) + prior)
    return theta
