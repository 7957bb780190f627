"""Standard output and error, whose failure must not cost a command its files."""

import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from errno import EINVAL
from typing import Any


class ReaderGone(Exception):
    """The reader of a command's results, such as `head`, has all that it wants."""


class _Stream:
    def __init__(self, stream: Any, *, has_results: bool) -> None:
        self.stream, self.has_results = stream, has_results

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)

    def write(self, text: str) -> int:
        self._attempt(self.stream.write, text)
        return len(text)

    def writelines(self, texts: Iterable[str]) -> None:
        for text in texts:
            self.write(text)

    def flush(self) -> None:
        self._attempt(self.stream.flush)

    def _attempt(self, method: Callable[..., Any], *arguments: str) -> None:
        try:
            method(*arguments)
        except OSError as error:
            # Python would otherwise try again as it exits, and complain.
            with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self.stream.fileno())
            is_closed = isinstance(error, BrokenPipeError) or error.errno == EINVAL  # on Windows
            if self.has_results:
                raise ReaderGone if is_closed else error from None
            if not is_closed and self is sys.stdout:
                print(f"plsasim: warning: cannot print: {error.strerror}", file=sys.stderr)


@contextmanager
def guarded_streams() -> Iterator[None]:
    originals = sys.stdout, sys.stderr
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    out, errors = (stream or io.StringIO() for stream in originals)  # None if the caller closed it
    sys.stdout, sys.stderr = _Stream(out, has_results=True), _Stream(errors, has_results=False)
    try:
        yield
    finally:
        with suppress(OSError, ReaderGone):
            sys.stdout.flush()
        sys.stdout, sys.stderr = originals


def results_go_to_files() -> None:
    """From here on, the command goes on whatever becomes of what it prints."""
    if isinstance(sys.stdout, _Stream):
        sys.stdout.has_results = False
