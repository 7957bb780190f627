"""How large and how deeply nested a record may be, whatever its format."""

from typing import Any

from plsasim._base.runtime.memory import Memory, resolve_memory

DOCUMENT_BYTES = 32  # for each character of one document, which is read and analysed whole
USUAL_LONGEST = 200_000_000  # characters, however large the machine, unless a budget is given
# For each character that a document may have.
RECORD_BYTES = 3  # that may be read for one record
UNPACKED_BYTES = 6  # that a library may unpack in one piece
MORE_MEMORY = "raise the budget with memory= (--memory)"

DEEPEST = 100  # lists and objects inside each other; Python's stack takes a few times as many
TOO_DEEP = f"values are nested too deeply: the limit is {DEEPEST} levels. Flatten or remove them"
NESTED = {list, dict, tuple}


def longest_document(memory: Memory) -> int:
    longest = resolve_memory(memory) // DOCUMENT_BYTES
    return min(longest, USUAL_LONGEST) if memory is None else longest


def check_length(
    text: str, longest: int, name: str, remedy: str = f"Split it, or {MORE_MEMORY}"
) -> None:
    if len(text) > longest:
        raise ValueError(
            f"{name} has {len(text):,} characters, and the limit is {longest:,}. {remedy}"
        )


def check_unpacked(size: int, longest: int, name: str) -> None:
    if size > UNPACKED_BYTES * longest:
        raise ValueError(
            f"{name} unpacks to {size >> 20:,} MB, and the limit is "
            f"{UNPACKED_BYTES * longest >> 20:,} MB. Save it as CSV, or {MORE_MEMORY}"
        )


def is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(DEEPEST):
        parts = (part.values() if isinstance(part, dict) else part for part in level)
        nested = (part for part in parts if not NESTED.isdisjoint(map(type, part)))
        if not (level := [item for part in nested for item in part if type(item) in NESTED]):
            return False
    return True
