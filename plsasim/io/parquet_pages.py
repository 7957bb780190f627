"""The sizes of a Parquet file's pages, which a reader unpacks whole and no library reports.

A page's header is a struct in Thrift's compact protocol, and parquet.thrift numbers its fields.
"""

import os
from contextlib import suppress
from typing import IO, Any

UNPACKED, PACKED = 2, 3
TRUE, FALSE, BINARY, STRUCT = 1, 2, 8, 12  # a header's other fields are integers


def largest_page(file: IO[bytes], metadata: Any, least: int) -> int:
    """In unpacked bytes, or `least` if that is more. Damage is left for the reader to report."""
    largest = least
    with suppress(LookupError, RecursionError, ValueError, OverflowError, OSError):
        for group in map(metadata.row_group, range(metadata.num_row_groups)):
            for chunk in map(group.column, range(group.num_columns)):
                start = file.seek(chunk.dictionary_page_offset or chunk.data_page_offset)
                end = start + chunk.total_compressed_size
                while chunk.total_uncompressed_size > largest and file.tell() < end:
                    header = _integers(file)
                    largest = max(largest, header[UNPACKED])
                    file.seek(header[PACKED], os.SEEK_CUR)
    return largest


def _integers(file: IO[bytes]) -> dict[int, int]:
    fields, number = {}, 0
    while head := file.read(1)[0]:
        number, kind = number + (head >> 4), head & 15
        if kind == STRUCT:
            _integers(file)
        elif kind == BINARY:
            file.seek(_varint(file), os.SEEK_CUR)
        elif kind not in (TRUE, FALSE):
            fields[number] = _varint(file) >> 1
    return fields


def _varint(file: IO[bytes]) -> int:
    byte = file.read(1)[0]
    return byte if byte < 128 else byte - 128 + (_varint(file) << 7)
