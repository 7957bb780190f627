"""The overview map: circles that never overlap, with similar topics near each other."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

WIDTH, HEIGHT = 1000, 620
MOST_CIRCLES = 200
FILLED = 0.5  # of the map's area
LARGEST_RADIUS = 110
GAP = 4
MOST_FAMILIES = 8  # the stylesheet has a colour for each
FEWEST_EMBEDDED = 4  # fewer topics just stand in a ring
NEIGHBOURS = 4
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))

Points = NDArray[np.complex128]


class Place(NamedTuple):
    x: float
    y: float
    radius: float
    family: int
    similar: list[int]  # rows, nearest first


def place_topics(components: NDArray[np.float64], sizes: NDArray[np.float64]) -> dict[int, Place]:
    """The place of each of the largest topics, by row."""
    rows = np.argsort(-sizes, kind="stable")[:MOST_CIRCLES]
    roots = np.sqrt(components, dtype=np.float32)[rows]
    overlaps = roots @ roots.T  # Bhattacharyya coefficients
    np.fill_diagonal(overlaps, -1)
    nearest = np.argsort(-overlaps, axis=1, kind="stable")
    weights = sizes[rows] + 1e-12
    radii = np.sqrt(FILLED * WIDTH * HEIGHT / np.pi * weights / weights.sum())
    radii = np.maximum(radii * min(1, LARGEST_RADIUS / radii.max()), 3)
    points = _embedded(nearest)
    families = _families(points)
    points, radii = _framed(_packed(points, radii), radii)
    return {
        row: Place(
            points[i].real,
            points[i].imag,
            radii[i],
            families[i],
            rows[nearest[i, :-1][:NEIGHBOURS]].tolist(),
        )
        for i, row in enumerate(rows.tolist())
    }


def _embedded(nearest: NDArray[np.intp]) -> Points:
    """t-SNE, with affinities that fall with a neighbour's rank and a spectral start."""
    n = len(nearest)
    spiral = np.sqrt(np.arange(n) + 0.5) * np.exp(1j * _GOLDEN_ANGLE * np.arange(n))
    if n < FEWEST_EMBEDDED:
        return -np.exp(2j * np.pi * np.arange(n) / n)
    affinities = np.exp(-np.argsort(nearest, axis=1) / min(4, n / 8))
    affinities += affinities.T
    np.fill_diagonal(affinities, 0)
    affinities /= affinities.sum()
    vectors = np.linalg.eigh(np.diag(affinities.sum(axis=1)) - affinities)[1]
    points = vectors[:, 1] + 1j * vectors[:, 2] + 1e-3 * spiral
    velocity = np.zeros(n, complex)
    for _ in range(120):
        apart = points[:, None] - points
        closeness = 1 / (1 + apart.real**2 + apart.imag**2)
        forces = (closeness / (closeness.sum() - n) - affinities) * closeness
        velocity = 0.8 * velocity + n * (forces * apart).sum(axis=1)
        points += velocity
    points -= points.mean()
    return points * np.exp(-0.5j * np.angle((points**2).sum()))  # the long axis across


def _packed(points: Points, radii: NDArray[np.float64]) -> Points:
    """Stretch the points over the map, then push circles apart until none overlap."""
    spread = np.sqrt((radii**2).sum() * np.pi / FILLED / (WIDTH * HEIGHT)) * 0.25
    x, y = (axis / max(axis.std(), 1e-6) for axis in (points.real, points.imag))
    points = spread * (WIDTH * x + 1j * HEIGHT * y)
    points += 0.1 * np.exp(1j * _GOLDEN_ANGLE * np.arange(len(points)))  # parts equal points
    half_width, half_height = WIDTH / 2 - radii - GAP, HEIGHT / 2 - radii - GAP
    first, second = np.triu_indices(len(points), 1)
    for step in range(600):
        if step < 120:  # after that, overlap matters more than the frame
            points.real = points.real.clip(-half_width, half_width)
            points.imag = points.imag.clip(-half_height, half_height)
        if step % 20 == 0:  # only circles that are close now can meet soon
            near = abs(points[first] - points[second]) < 2 * (radii[first] + radii[second] + GAP)
            a, b = first[near], second[near]
        apart = points[a] - points[b]
        overlap = np.maximum(radii[a] + radii[b] + GAP - abs(apart), 0)
        if step % 20 == 0 and overlap.max(initial=0) < GAP / 2:
            break
        push = 0.5 * overlap * np.exp(1j * np.angle(apart))
        np.add.at(points, a, push)
        np.add.at(points, b, -push)
    return points


def _framed(points: Points, radii: NDArray[np.float64]) -> tuple[Points, NDArray[np.float64]]:
    low = complex((points.real - radii).min(), (points.imag - radii).min())
    high = complex((points.real + radii).max(), (points.imag + radii).max())
    extent = high - low
    scale = min(1.2, (WIDTH - 2 * GAP) / extent.real, (HEIGHT - 2 * GAP) / extent.imag)
    return (points - (low + high) / 2) * scale + complex(WIDTH, HEIGHT) / 2, radii * scale


def _families(points: Points) -> list[int]:
    """Clusters of topics, each to have a colour."""
    if len(points) < FEWEST_EMBEDDED:
        return list(range(len(points)))
    tree = linkage(squareform(abs(points[:, None] - points)), "ward")
    n_families = min(MOST_FAMILIES, round(1.4 * np.sqrt(len(points))))
    clusters = fcluster(tree, n_families, "maxclust").tolist()
    return list(map(list(dict.fromkeys(clusters)).index, clusters))
