"""Checking users' labels, numbering them, and keeping their types through a file."""

import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import is_missing
from plsasim._base.storage.file_format import State, expect

Label = str | int | float | bool
MANY_LABELS, FEW_EXAMPLES = 500, 3  # more labels with fewer examples each look like ids
_TYPES = (str, int, float, bool)
# As programs write a whole number. "007", "1e5" and "1,000" are left alone.
_WHOLE_NUMBER = re.compile(r"\+?(-?(?:0|[1-9]\d*))(?:\.0+|,00?)?(?:e[+-]0+)?")
_SCIENTIFIC = re.compile(r"-?\d(?:\.\d+)?e[+-]\d\d")
_WORD_BREAK = re.compile(r"(?<=\w)[ _-]+(?=[^\W\d_])|(?<=[^\W\d_])[ _-]+(?=\w)")
_TRUTHS = {"true": "1", "истина": "1", "false": "0", "ложь": "0"}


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


def is_blank(label: Any) -> bool:
    return is_missing(label) or (isinstance(label, str) and not label.strip())


def labelled(cells: list[Any], column: str) -> list[int]:
    """The rows of a file that have a label. A warning counts the others."""
    rows = [row for row, cell in enumerate(cells) if not is_blank(cell)]
    if cells and not rows:
        raise ValueError(f"{column} is empty in every row: choose another column of labels")
    if n_blank := len(cells) - len(rows):
        found = f"{column} is empty in {n_blank:,} of the {len(cells):,} rows"
        warnings.warn(f"{found}, which are skipped", stacklevel=2)
    return rows


def _plain(label: Any, position: int) -> Label:
    if is_blank(label):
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


def check_repeated(
    n_labels: int, n_examples: int, most: float = np.inf, most_rare: float = np.inf
) -> None:
    """Refuse more than `most` labels, or `most_rare` that seldom repeat. Warn of fewer of those."""
    found = f"{n_examples:,} examples have {n_labels:,} different labels, which look like ids"
    are_rare = n_examples < FEW_EXAMPLES * n_labels
    if n_labels > (most_rare if are_rare else most):
        raise ValueError(
            f"{found}: the limit is {most:,} labels, or {most_rare:,} with under {FEW_EXAMPLES} "
            "examples each. Choose another column of labels, or use a paraphrase index"
        )
    if are_rare and n_labels > MANY_LABELS:
        warnings.warn(f"{found}: check that the column is the right one", stacklevel=3)


def label_text(label: Label) -> str:
    """The label as a cell of text would hold it, without stray spaces."""
    if isinstance(label, float) and label.is_integer():
        label = int(label)
    return unicodedata.normalize("NFC", " ".join(str(label).split()))


def label_key(label: Label) -> str:
    """The same for 1, "1.0" and "TRUE", or for "Lost card" and "lost_card"."""
    text = label_text(label).casefold()
    if _SCIENTIFIC.fullmatch(text):
        return label_text(float(text))
    if number := _WHOLE_NUMBER.fullmatch(text):
        return number[1]
    return _TRUTHS.get(text) or _WORD_BREAK.sub(" ", text)


def spelled_alike(labels: Sequence[Label]) -> list[Label]:
    """Labels from files, each in its commonest spelling, and all as text if any is."""
    if any(isinstance(label, str) for label in labels):
        labels = list(map(label_text, labels))
    spellings = [label for label, _ in Counter(labels).most_common()]
    usual = {label_key(label): label for label in reversed(spellings)}
    chosen = {label: usual[label_key(label)] for label in spellings}
    if changed := [f"{old!r} as {new!r}" for old, new in chosen.items() if old != new]:
        more = f" and {len(changed) - 5:,} more alike" if len(changed) > 5 else ""
        warnings.warn(f"read the label {', '.join(changed[:5])}{more}", stacklevel=2)
    return [chosen[label] for label in labels]


def as_classes(labels: Iterable[Label], classes: list[Any]) -> list[Label]:
    """Each label as it is spelled among `classes`, if it is there."""
    own, keyed = set(classes), {label_key(known): known for known in classes}
    return [label if label in own else keyed.get(label_key(label), label) for label in labels]


def no_label(classes: NDArray[Any]) -> Label:
    """The answer "none of these", in the type of `classes`, as scikit-learn's metrics need."""
    if isinstance(classes[0], str):
        return ""
    if classes.dtype == bool:
        return False
    taken = set(classes[classes < 0].tolist())
    return next(number for number in count(-1, -1) if number not in taken)


def answers_at(classes: NDArray[Any], places: NDArray[np.integer], none: Any = ...) -> NDArray[Any]:
    """The class at each place, and at -1 `none`, or else `no_label`. Any places give one type."""
    none = no_label(classes) if none is ... else none
    own, other = classes.dtype, np.array(none).dtype
    is_alike = own.kind == other.kind or own.kind + other.kind == "fi"
    answers = classes[places].astype(np.promote_types(own, other) if is_alike else object)
    answers[places < 0] = none
    return answers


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
