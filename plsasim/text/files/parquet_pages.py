"""The sizes of a Parquet file's pages, which a reader unpacks whole and no library reports.

The footer and the pages' headers are in Thrift's compact protocol. parquet.thrift numbers their
fields.
"""

import os
from typing import IO, Any

ROW_GROUPS, COLUMNS, METADATA = 4, 1, 3  # of the footer, a row group and a column chunk
CHUNK_UNPACKED, CHUNK_PACKED, DATA_START, DICTIONARY_START = 6, 7, 9, 11
PAGE_UNPACKED, PAGE_PACKED = 2, 3
DEEPEST = 20
TRUE, FALSE, BYTE, I16, I32, I64, DOUBLE, BINARY, LIST, SET, _, STRUCT = range(1, 13)


def largest_page(file: IO[bytes], least: int) -> int:
    """In unpacked bytes, or `least` if that is more. Damage is left for the reader to report."""
    largest = least
    try:
        file.seek(-8, os.SEEK_END)
        file.seek(-8 - int.from_bytes(file.read(4), "little"), os.SEEK_END)
        groups = _read(file, STRUCT)[ROW_GROUPS]
        for chunk in (column[METADATA] for group in groups for column in group[COLUMNS]):
            start = file.seek(chunk.get(DICTIONARY_START) or chunk[DATA_START])
            while chunk[CHUNK_UNPACKED] > largest and file.tell() < start + chunk[CHUNK_PACKED]:
                page = _read(file, STRUCT)
                largest = max(largest, page[PAGE_UNPACKED])
                file.seek(abs(page[PAGE_PACKED]), os.SEEK_CUR)
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError, OSError):
        pass
    file.seek(0)
    return largest


def _read(file: IO[bytes], kind: int, depth: int = 0) -> Any:
    """An integer, a list, or a struct by its fields' numbers. Of the rest, its last byte."""
    if kind in (I16, I32, I64):
        number = _varint(file)
        return number >> 1 ^ -(number & 1)
    if kind in (TRUE, FALSE, BYTE, DOUBLE, BINARY):
        size = _varint(file) if kind == BINARY else 8 if kind == DOUBLE else 1
        file.seek(size - 1, os.SEEK_CUR)
        return file.read(1)[0]  # which fails past the end
    if kind in (LIST, SET) and depth < DEEPEST:
        size, kind = divmod(file.read(1)[0], 16)
        return [_read(file, kind, depth + 1) for _ in range(_varint(file) if size == 15 else size)]
    if kind != STRUCT or depth >= DEEPEST:
        raise ValueError("not Parquet's metadata")
    fields, number = {}, 0
    while head := file.read(1)[0]:
        step, kind = divmod(head, 16)
        number = number + step if step else _read(file, I16)
        if kind not in (TRUE, FALSE):  # a field's kind is then its value
            fields[number] = _read(file, kind, depth + 1)
    return fields


def _varint(file: IO[bytes]) -> int:
    number = 0
    for shift in range(0, 70, 7):
        number |= ((byte := file.read(1)[0]) & 127) << shift
        if byte < 128:
            break
    return number
