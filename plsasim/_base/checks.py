"""Checks of users' arguments, with errors that name the parameter and the remedy."""

import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any


def check_integer(name: str, value: Any, low: int, high: int = 2**63 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, (int, Integral)):  # int is quick
        raise TypeError(f"{name} must be an integer, not {value!r}")
    number = int(value)
    if not low <= number <= high:
        bound = f"at least {low}" if number < low else f"at most {high:,}"
        raise ValueError(f"{name} must be {bound}, not {number}")
    return number


def check_number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    number = float(value)
    if not (math.isfinite(number) and low <= number <= high):
        span = f" from {low:g} to {high:g}" if high < math.inf else f" of at least {low:g}"
        is_bounded = low > -math.inf or high < math.inf
        raise ValueError(f"{name} must be a finite number{span * is_bounded}, not {number}")
    return number


def check_flag(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def check_choice(name: str, value: Any, choices: Collection[str | None]) -> None:
    if not (value is None or isinstance(value, str)) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def check_strings(name: str, values: Any) -> tuple[str, ...]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list of strings, such as ['a', 'b'], not {values!r}")
    strings = tuple(values)
    if set(map(type, strings)) <= {str}:  # several times faster than a look at each
        return strings
    for value in strings:
        if not isinstance(value, str):
            raise TypeError(f"{name} must hold only strings, but it holds {value!r}")
    return tuple(map(str, strings))


def is_missing(value: Any) -> bool:
    """None, NaN, and the missing values of pandas and of masked arrays."""
    if value is None or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return True
    return type(value).__name__.startswith("float") and value != value
