"""The formulas of EM, slowly and densely, in float64."""

import numpy as np


def norm(x):
    total = x.sum(axis=-1, keepdims=True)
    return np.divide(x, total, out=np.zeros_like(x), where=total > 0)


def update(
    counts, own, others, scales, own_prior=0, other_prior=0, held_out=0, relaxation=1, offsets=0
):
    """`own` and `others` include their priors."""
    x, y = own[:, None, :].astype(float), others[None, :, :].astype(float)
    p = norm(x * y * scales)
    if held_out:
        g = held_out * np.minimum(counts, 1)[:, :, None] * p
        p = norm(np.maximum(x - g, own_prior) * np.maximum(y - g, other_prior) * scales)
    new, old = np.maximum((counts[:, :, None] * p).sum(axis=1) + offsets, 0), own - own_prior
    return own_prior + np.maximum(old + relaxation * (new - old), 0.2 * new)


def plsa_iteration(counts, phi, theta):
    """phi is terms x topics, theta is documents x topics."""
    n_dwt = counts[:, :, None] * norm(theta[:, None, :] * phi[None, :, :])
    return norm(n_dwt.sum(axis=0).T).T, norm(n_dwt.sum(axis=1))


def fold_in(counts, phi, prior, n_steps=30):
    theta = np.full((len(counts), phi.shape[1]), 1 / phi.shape[1])
    for _ in range(n_steps):
        theta = norm((counts[:, :, None] * norm(theta[:, None, :] * phi)).sum(axis=1) + prior)
    return theta
