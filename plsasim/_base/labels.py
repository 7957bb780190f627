"""Checking users' labels, numbering them, and keeping their types through a file."""

from collections.abc import Mapping, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import is_missing
from plsasim._base.storage import State, expect

Label = str | int | float | bool
_TYPES = (str, int, float, bool)


def check_labels(y: Any, n_examples: int, examples: str = "texts") -> list[Label]:
    """One plain Python value for each example: all strings, or all numbers or booleans."""
    if getattr(y, "ndim", 1) == 2 and y.shape[1] == 1:
        y = np.asarray(y)[:, 0]
    if isinstance(y, str | bytes | Mapping | Set) or not np.iterable(y) or hasattr(y, "columns"):
        raise TypeError(f"y must be a list with a label for each of the {examples}, not {y!r:.80}")
    labels = [_plain(label, position) for position, label in enumerate(y)]
    if len(labels) != n_examples:
        raise ValueError(
            f"there are {n_examples:,} {examples} but {len(labels):,} labels: give one label each"
        )
    if len({isinstance(label, str) for label in labels}) > 1:
        raise TypeError("y mixes strings with numbers: convert the labels to one type")
    return labels


def _plain(label: Any, position: int) -> Label:
    if is_missing(label) or (isinstance(label, str) and not label.strip()):
        raise ValueError(f"label {position} is missing ({label!r}): label that example, or drop it")
    if isinstance(label, np.generic) and label.dtype.kind in "biuf":
        label = label.item()
    if type(label) in _TYPES:
        return label
    if isinstance(label, str):
        return str.__str__(label)  # an enumeration's value, not its name
    for kind in (int, float):
        if isinstance(label, kind):
            return kind(label)
    raise TypeError(
        f"labels must be strings, numbers or booleans, but label {position} is {label!r:.80}"
    )


def number_labels(labels: list[Label]) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """The sorted distinct labels, and each label's place among them."""
    classes = sorted(set(labels))
    places = {label: place for place, label in enumerate(classes)}
    return class_array(classes), np.array([places[label] for label in labels], np.int32)


def class_array(classes: list[Label]) -> NDArray[Any]:
    """An array of NumPy's own type where that changes no label, and of objects otherwise."""
    array = np.array(classes)
    return array if array.tolist() == classes else np.array(classes, object)


def stored_classes(state: State, name: str) -> NDArray[Any]:
    """The array whose `tolist()` was saved."""
    classes = state[name]
    expect(isinstance(classes, list) and all(type(c) in _TYPES for c in classes), name)
    expect(classes and classes == sorted(set(classes)), f"order of {name}")
    return class_array(classes)
