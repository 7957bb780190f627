"""Changing a saved file's values and arrays, and giving the result a valid checksum."""

import json
from collections.abc import Callable, Iterator
from io import BytesIO
from random import Random
from typing import Any

import numpy as np

from plsasim._base.storage.array_files import ArrayFile, file_parts
from plsasim._base.storage.file_format import FORMAT_VERSION, _checksum

BAIT = "bait_from_a_file"  # as a path or a module; no library's source may contain it
NUMBERS = [0, 1, 2, 3, -1, 16, 17, 100, 101, 255, 256, 2**16, 2**31 - 1, 2**31, 2**32, 2**63 - 1,
           2**64, -(2**63), 0.5, 1.0, 1e-300, 1e-38, 1e30, 3e38, np.inf, np.nan]  # fmt: skip
STRINGS = [BAIT, f"../{BAIT}", "", " ", "a b", "\0", "\ud800", "(a*)*b", "the " * 100, "ё" * 300,
           "auto", "en", "ru", "de", "snowball", "tokens", "spaCy", "lemmas", "terms", "* *",
           "* of *", "tematicvec", "pairs", "idf", "bank", "background"]  # fmt: skip
OTHERS = [None, True, False, [], [[]], {}, [BAIT], {"items": [[BAIT, [BAIT]]]}]
TYPES = ["?", "u1", "<i4", "<i8", "<u8", "<f4", "<f8"]

Place = tuple[Any, Any]  # a list or a dict, and an index or a key


def unpack(content: bytes) -> list[Any]:
    """The manifest, with the arrays in their places, as the only item of a list."""
    file = ArrayFile(BytesIO(content))
    text = file.read("manifest").tobytes().decode("utf-8", "surrogatepass")
    return [json.loads(text, object_hook=lambda v: file.read(v["$array"]) if "$array" in v else v)]


def pack(tree: list[Any]) -> bytes:
    arrays = {}

    def refer(array: np.ndarray) -> dict[str, str]:
        arrays[name := f"array{len(arrays)}"] = array.copy()
        return {"$array": name}

    arrays["manifest"] = np.frombuffer(json.dumps(tree[0], default=refer).encode(), np.uint8)
    return b"".join(file_parts(arrays, {"plsasim": f"{FORMAT_VERSION} {_checksum(arrays)}"}))


def mutate(tree: list[Any], donor: Callable[[], list[Any]], random: Random) -> None:
    owner, key = random.choice(list(places(tree, random)))
    arrays = [(o, k) for o, k in places(tree, random) if isinstance(o[k], np.ndarray)]
    action = random.randrange(10)
    if action < 3 and arrays:
        owner, key = random.choice(arrays)
        owner[key] = changed_array(owner[key], random)
    elif action < 5 and arrays:
        size = random.choice([side for o, k in arrays for side in o[k].shape] or [0])
        resize(tree, size, random.choice([0, 1, 2, size // 2, size + 1, min(2 * size, 300)]))
    elif action == 5:
        grafts = [(k, o[k]) for o, k in places(donor(), random)]
        owner[key] = random.choice([g for g in grafts if g[0] == key] or grafts)[1]
    elif action == 6 and owner is not tree:
        del owner[key]
    else:
        owner[key] = changed_value(owner[key], random)


def places(owner: Any, random: Random | None = None) -> Iterator[Place]:
    """With `random`, only two items of each list, or long lists would get all the attention."""
    keys = list(owner) if isinstance(owner, dict) else range(len(owner))
    if random and isinstance(owner, list):
        keys = random.sample(keys, min(len(keys), 2))
    for key in keys:
        yield owner, key
        if isinstance(owner[key], list | dict):
            yield from places(owner[key], random)


def changed_value(value: Any, random: Random) -> Any:
    if random.random() < 0.2 or not isinstance(value, str | int | float | list):
        return json.loads(json.dumps(random.choice(random.choice([NUMBERS, STRINGS, OTHERS]))))
    if isinstance(value, list):
        return random.choices(value, k=random.choice([1, 2, len(value), 101])) if value else [0]
    if isinstance(value, str):
        return random.choice(STRINGS)
    return not value if isinstance(value, bool) else random.choice([*NUMBERS, value + 1, value - 1])


def changed_array(array: np.ndarray, random: Random) -> np.ndarray:
    values, action = array.flatten(), random.randrange(10)
    if action == 0 or not values.size:
        return array.astype(random.choice(TYPES))
    if action == 1:
        return random.choice([values, array.T, array[None], array[1:], array[..., :-1]])
    if action == 2:
        return values[random.sample(range(len(values)), len(values))].reshape(array.shape)
    first, other = random.randrange(len(values)), random.choice(values).item()
    value = random.choice([random.choice(NUMBERS[:16] + NUMBERS[18:]), other, other + 1, 0])
    part = random.choice([slice(first, first + 1), slice(first, None), slice(None)])
    values[part] = np.array(value if value < 2**64 else float(value)).astype(array.dtype)
    return values.reshape(array.shape)


def resize(tree: list[Any], old: int, new: int) -> None:
    """Change a size wherever it occurs, so that the parts still agree."""
    for owner, key in reversed(list(places(tree))):
        value = owner[key]
        if isinstance(value, np.ndarray) and old in value.shape:
            value = np.resize(value, [new if side == old else side for side in value.shape])
            owner[key] = value % max(new, 1) if value.dtype == np.int32 else value
        elif isinstance(value, list) and len(value) == old > 0:
            owner[key] = [value[i % old] for i in range(new)]
        elif type(value) is int and value == old:
            owner[key] = new
