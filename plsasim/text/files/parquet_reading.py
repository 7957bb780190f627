"""The rows of a Parquet file."""

from collections.abc import Iterator
from typing import IO

from plsasim.text.files.limits import Limits
from plsasim.text.files.parquet_pages import largest_page
from plsasim.text.files.records import Record

BATCH_ROWS = 128


def read_parquet(file: IO[bytes], name: str, limits: Limits) -> Iterator[Record]:
    from inspect import signature

    from arro3 import io

    page = largest_page(file, limits.most_unpacked // BATCH_ROWS)
    limits.check_unpacked(page, "a page of rows")
    n_rows = limits.most_unpacked // page  # as each row may be a page's only value
    # The last version for Python 3.10 has no such option, and takes 1,024 rows at a time.
    options = dict.fromkeys({"batch_size"} & signature(io.read_parquet).parameters.keys(), n_rows)
    number = 0
    try:
        for batch in io.read_parquet(file, **options):
            names = batch.schema.names
            for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                number += 1
                yield f"row {number}", dict(zip(names, values, strict=True))
    except (KeyboardInterrupt, SystemExit, GeneratorExit, MemoryError):
        raise
    except BaseException as error:  # damage can end in a Rust panic, which is not an Exception
        raise ValueError(f"cannot read {name} as Parquet: {error}") from error
