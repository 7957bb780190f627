"""Compact JSON in UTF-8, in which half of a surrogate pair and an infinity survive."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

MANY_STRINGS = 256


def is_strings(value: Any) -> bool:
    """Whether it is a list of them. Joining finds that out faster than a look at each does."""
    with suppress(TypeError):
        return isinstance(value, list) and isinstance("".join(value), str)
    return False


def is_many_strings(value: Any) -> bool:
    return isinstance(value, list) and len(value) >= MANY_STRINGS and is_strings(value)


def dump_json(value: Any, default: Callable[[Any], Any] | None = None) -> bytes:
    if is_many_strings(value):
        import orjson  # ten times faster, but it would write an infinity as null

        with suppress(orjson.JSONEncodeError):  # half of a surrogate pair
            return orjson.dumps(value)
    text = json.dumps(value, default=default, ensure_ascii=False, separators=(",", ":"))
    return text.encode("utf-8", "surrogatepass")
