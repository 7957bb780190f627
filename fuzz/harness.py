"""Running a check under atheris for some CPU time, and carrying on past what it finds."""

import os
import sys
import time
import traceback
import warnings
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import atheris

LIMITS = "-timeout=60", "-malloc_limit_mb=512", "-rss_limit_mb=4096"
FLAGS = *LIMITS, "-len_control=0", "-detect_leaks=0", "-print_funcs=0"

tally: Counter[str] = Counter()


@contextmanager
def may_refuse() -> Iterator[None]:
    """Allows an error that plsasim raises on purpose, and none that escapes from its insides."""
    try:
        yield
    except (ValueError, TypeError) as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        if "plsasim" not in Path(place.filename).parts or not str(place.line).startswith("raise"):
            raise


def fuzz(check: Callable[[bytes], None], seeds: Iterable[bytes], *flags: str) -> None:
    """The arguments are a folder for inputs and findings, and seconds or files to replay."""
    warnings.simplefilter("ignore")
    os.environ["OMP_NUM_THREADS"] = "1"
    folder, *rest = sys.argv[1:]
    if not rest[0].isdecimal():
        for name in rest:
            check(Path(name).read_bytes())
        return
    (inputs := Path(folder, "inputs")).mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        check(seed)
        (inputs / f"seed-{zlib.crc32(seed):08x}").write_bytes(seed)
    tally.clear()
    end, places = time.process_time() + int(rest[0]), set()

    def guarded(data: bytes) -> None:
        tally["inputs"] += 1
        try:
            check(data)
        except Exception as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            if (place := (type(error), last.filename, last.lineno)) not in places:
                places.add(place)
                (finding := Path(folder, f"finding-{zlib.crc32(data):08x}")).write_bytes(data)
                print(finding, traceback.format_exc(), sep="\n", file=sys.stderr)
        if time.process_time() > end:  # libFuzzer's own limit is by the clock on the wall
            print(f"{len(places)} findings in {rest[0]} s: {dict(tally)}", flush=True)
            os._exit(bool(places))

    arguments = [sys.argv[0], str(inputs), f"-artifact_prefix={folder}/", *FLAGS, *flags]
    atheris.Setup(arguments, guarded)
    atheris.Fuzz()
