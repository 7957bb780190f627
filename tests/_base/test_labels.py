from enum import Enum, IntEnum

import numpy as np
import pandas as pd
import pytest

from plsasim._base.labels import check_labels, number_labels, spelled_alike

Colour = Enum("Colour", {"RED": "red"}, type=str)
Level = IntEnum("Level", {"LOW": 3})


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        (np.array(["b", "a"]), ["b", "a"]),
        (np.array([[2], [1]], np.uint8), [2, 1]),
        (pd.Series(["b", "a"], index=[1, 0], dtype="category"), ["b", "a"]),
        (pd.DataFrame({"y": [True, False]}), [True, False]),
        (iter([Colour.RED, "a"]), ["red", "a"]),
        ([Level.LOW, np.float32(0.5)], [3, 0.5]),
    ],
)
def test_labels_become_plain_values(y, expected):
    labels = check_labels(y, 2)
    assert labels == expected
    assert list(map(type, labels)) == list(map(type, expected))


@pytest.mark.parametrize(
    ("y", "error", "message"),
    [
        (["a"], ValueError, "2 texts but 1 labels"),
        *((["a", gap], ValueError, "label 1 is missing") for gap in (None, np.nan, pd.NA, " ")),
        (["a", 1], TypeError, "mixes"),
        ([["a"], ["b"]], TypeError, "label 0 is"),
        *((y, TypeError, "y must be a list") for y in ("ab", None, {"a", "b"}, {0: 1, 1: 0})),
    ],
)
def test_bad_labels_are_refused(y, error, message):
    with pytest.raises(error, match=message):
        check_labels(y, 2)


@pytest.mark.parametrize("labels", [["b", "a", "b"], ["a\0", "a"], [2**63 + 1, -1], [2**70, 1]])
def test_numbering_changes_no_label(labels):
    classes, numbers = number_labels(labels)
    assert classes.tolist() == sorted(set(labels))
    assert classes[numbers].tolist() == labels


@pytest.mark.filterwarnings("ignore:read the label")
def test_only_spellings_of_one_label_are_joined():
    apart = ["7", "007", "-7", "7.1", "7.10", "7,000", "7e3", "7-1", "71", "c", "c++", "c-"]
    assert spelled_alike(apart) == apart
    assert spelled_alike([7, "7.0", " 7", 7.0, "+7", "7.000e+00"]) == ["7"] * 6
    assert spelled_alike([2**70 + 1, 2**70]) == [2**70 + 1, 2**70]
