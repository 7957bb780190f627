"""From the paths that a user gives to the list of files that they mean."""

import glob
import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

from plsasim._base.storage.atomic import PathLike

# Spark, Dask and Delta leave these beside a table's parts.
MARKER = re.compile(
    r"_(SUCCESS|(common_|spark_)?metadata|delta_log|change_data|temporary)|_(started|committed)_\w+"
)
# "~$" marks the lock file of an open Office document.
HIDDEN = re.compile(r"(\.|~\$).*|thumbs\.db|desktop\.ini|__macosx", re.IGNORECASE)
PARQUET_SUFFIXES = (".parquet", ".parq", ".pq")


class Source(NamedTuple):
    path: Any  # a Path, a zipfile.Path, or None for standard input
    found_as: str | None = None  # the relative path of a file that a folder or glob supplied

    def __str__(self) -> str:
        return "standard input" if self.path is None else str(self.path)

    def is_pipe(self) -> bool:
        """Whether it can be read only once."""
        return self.path is None or not self.path.is_file()

    def is_packed(self) -> bool:
        return not (self.path is None or isinstance(self.path, Path))

    def identity(self) -> object:
        """The same for every name of one file."""
        if self.path is None:
            return None
        status = self.path.stat()
        return (status.st_dev, status.st_ino) if status.st_ino else self.path.resolve()


# Chooses from the files found. With it, a command leaves out repeats and its own outputs.
screen: ContextVar[Callable[[list[Source]], list[Source]]] = ContextVar("screen", default=list)


def find_sources(paths: PathLike | Iterable[PathLike]) -> list[Source]:
    """Several named files count as found in their common folder: a shell may have found them."""
    many = isinstance(paths, Iterable) and not isinstance(paths, str | bytes)
    given: Any = list(paths) if many and not hasattr(paths, "read") else [paths]  # type: ignore[arg-type]
    for path in given:
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"a path must be a string or a Path, not {type(path).__name__}")
    names = [name for name in map(os.fsdecode, given) if not MARKER.fullmatch(Path(name).name)]
    if not names:
        raise ValueError("there is nothing to read: give a file, a folder or a glob")
    if names.count("-") > 1:
        raise ValueError("standard input can be read only once: give '-' once")
    sources = screen.get()([source for name in names for source in _expand(name)])
    named = {s: s.path.absolute().parts for s in sources if not (s.found_as or s.is_pipe())}
    if len(sources) > 1 and named:
        depth = len(os.path.commonprefix([parts[:-1] for parts in named.values()]))  # noqa: RUF071
        return [Source(s.path, "/".join(named[s][depth:])) if s in named else s for s in sources]
    return sources


def once_each(sources: list[Source]) -> list[Source]:
    """Each file where it first comes."""
    firsts: dict[object, Source] = {}
    repeats = [each for each in sources if firsts.setdefault(each.identity(), each) is not each]
    if repeats:
        others = f", and {len(repeats) - 1:,} more" * (len(repeats) > 1)
        message = f"a file that is given twice is read once: {repeats[0]}{others}"
        warnings.warn(message, stacklevel=1)
    return list(firsts.values())


def wanted_files(files: Iterable[tuple[str, Any]]) -> list[Source]:
    """Of the files in a folder, glob or archive, each given after its relative path."""
    found = {tuple(name.split("/")): Source(file, name) for name, file in files}
    kept = [parts for parts in found if not any(map(_is_hidden, parts))]
    # A Slack export has its lists of people and channels at the top, and the messages below.
    slack = {p[:-1] for p in kept if p[-1] == "channels.json" and (*p[:-1], "users.json") in found}
    if any(parts[-1].endswith(PARQUET_SUFFIXES) for parts in kept):  # as pyarrow.dataset does
        kept = [parts for parts in kept if not any(part.startswith("_") for part in parts)]
    return [found[parts] for parts in sorted(kept) if parts[:-1] not in slack]


def _expand(name: str) -> list[Source]:
    if name == "-":
        return [Source(None)]
    root = path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's raises for "~$lock.xlsx")
    if name and path.is_dir():
        matches, problem = [path], f"there are no files in the folder {name}"
    elif name and path.exists():
        return [Source(path)]
    elif any(sign in name for sign in "*?["):
        # The part that exists is taken literally, so a folder may be called "mail [2024]".
        root = next(parent for parent in path.parents if parent.is_dir())
        names = glob.glob(str(path.relative_to(root)), root_dir=root, recursive=True)  # noqa: PTH207
        matches, problem = [root / name for name in names], f"no file matches {name!r}"
    else:
        raise FileNotFoundError(f"there is no file or folder {name!r}")
    files = (file for match in matches for file in _walk(match))
    if not (found := wanted_files((file.relative_to(root).as_posix(), file) for file in files)):
        raise FileNotFoundError(problem)
    return found


def _is_hidden(name: str) -> bool:
    return bool(HIDDEN.fullmatch(name) or MARKER.fullmatch(name))


def _walk(path: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif not path.exists():
        raise FileNotFoundError(f"{path} is a link to a file that does not exist")
    elif path.is_dir() and (real := path.resolve()) not in above:  # or a link leads back up
        for child in path.iterdir():
            if not _is_hidden(child.name):
                yield from _walk(child, (*above, real))
