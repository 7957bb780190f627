"""From the paths that a user gives to the list of files that they mean."""

import glob
import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from plsasim._base.atomic import PathLike

HIDDEN_PREFIXES = (".", "~$")  # "~$" marks the lock file of an open Office document
HIDDEN_NAMES = {"thumbs.db", "desktop.ini", "__macosx"}


class Source(NamedTuple):
    path: Path | None  # None is standard input
    found_as: str | None = None  # the relative path of a file that a folder or glob supplied

    def __str__(self) -> str:
        return "standard input" if self.path is None else str(self.path)

    def is_pipe(self) -> bool:
        """Whether it can be read only once."""
        return self.path is None or not self.path.is_file()

    def identity(self) -> object:
        """The same for every name of one file."""
        if self.path is None:
            return None
        status = self.path.stat()
        return (status.st_dev, status.st_ino) if status.st_ino else self.path.resolve()


# Chooses from the files found. With it, a command leaves out repeats and its own outputs.
screen: ContextVar[Callable[[list[Source]], list[Source]]] = ContextVar("screen", default=list)


def find_sources(paths: PathLike | Iterable[PathLike]) -> list[Source]:
    many = isinstance(paths, Iterable) and not isinstance(paths, str | bytes)
    given = list(paths) if many and not hasattr(paths, "read") else [paths]  # type: ignore[arg-type]
    if not given:
        raise ValueError("there is nothing to read: give a file, a folder or a glob")
    sources = [source for path in given for source in _expand(path)]
    if sources.count(Source(None)) > 1:
        raise ValueError("standard input can be read only once: give '-' once")
    return screen.get()(sources)


def once_each(sources: list[Source]) -> list[Source]:
    """Each file where it first comes."""
    firsts: dict[object, Source] = {}
    repeats = [each for each in sources if firsts.setdefault(each.identity(), each) is not each]
    if repeats:
        others = f", and {len(repeats) - 1:,} more" * (len(repeats) > 1)
        message = f"a file that is given twice is read once: {repeats[0]}{others}"
        warnings.warn(message, stacklevel=1)
    return list(firsts.values())


def _expand(given: object) -> list[Source]:
    if not isinstance(given, str | os.PathLike):
        raise TypeError(f"a path must be a string or a Path, not {type(given).__name__}")
    name = os.fsdecode(given)
    if name == "-":
        return [Source(None)]
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's raises for "~$lock.xlsx")
    if name and path.is_dir():
        found = [Source(file, file.relative_to(path).as_posix()) for file in _walk(path)]
        if not found:
            raise FileNotFoundError(f"there are no files in the folder {name}")
        return found
    if name and path.exists():
        return [Source(path)]
    if not _is_pattern(name):
        raise FileNotFoundError(f"there is no file or folder {name!r}")
    if not (found := _match(path)):
        raise FileNotFoundError(f"no file matches {name!r}")
    return found


def _is_pattern(name: str) -> bool:
    return any(sign in name for sign in "*?[")


def _is_hidden(path: Path) -> bool:
    return path.name.startswith(HIDDEN_PREFIXES) or path.name.lower() in HIDDEN_NAMES


def _match(pattern: Path) -> list[Source]:
    # The part that exists is taken literally, so a folder may be called "mail [2024]".
    root = next(parent for parent in pattern.parents if parent.is_dir())
    names = glob.glob(str(pattern.relative_to(root)), root_dir=root, recursive=True)  # noqa: PTH207
    matches = [root / name for name in names if not _is_hidden(Path(name))]
    files = {file for match in matches for file in (_walk(match) if match.is_dir() else [match])}
    return [Source(file, file.relative_to(root).as_posix()) for file in _sorted(files)]


def _walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    if (real := folder.resolve()) in above:  # a link back up the tree
        return
    for path in _sorted(path for path in folder.iterdir() if not _is_hidden(path)):
        if path.is_dir():
            yield from _walk(path, (*above, real))
        elif path.is_file():
            yield path
        elif not path.exists():
            raise FileNotFoundError(f"{path} is a link to a file that does not exist")


def _sorted(paths: Iterable[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: path.parts)  # the same order on every system
