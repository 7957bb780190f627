"""The kinds of file that commands write, and how each tells its own from a person's."""

import re
from contextlib import suppress
from pathlib import Path

from plsasim.cli.seals import is_sealed, seal

HEAD_BYTES = 4096
TRACE_COLUMNS = ("text", "file", "line", "row", "record")  # for an input with none of its own


class Kind:
    name: str  # for messages, and in seals
    is_result = True  # or it only serves the work

    def check_name(self, path: Path) -> None:
        """Raise if this kind cannot have such a name."""

    def is_own(self, path: Path) -> bool:
        """Whether plsasim wrote the file as this kind, and nobody has changed it."""
        if (sealed := is_sealed(path, self.name)) is not None:
            return sealed
        with suppress(ValueError):  # it cannot be read as one
            return self._looks_own(path)
        return False

    def loss(self, old: Path, new: Path) -> str | None:
        """What only the new file shows to be lost with an old one that `is_own`."""
        return None

    def mark(self, new: Path) -> None:
        seal(new, self.name)

    def _looks_own(self, path: Path) -> bool:
        raise NotImplementedError


class Saved(Kind):
    """What `save` writes for a class."""

    def __init__(self, class_name: str, *, is_result: bool = True) -> None:
        self.class_name, self.is_result = class_name, is_result
        self.name = f"a saved {class_name}"

    def is_own(self, path: Path) -> bool:
        from plsasim._base.storage.file_format import saved_kind

        return saved_kind(path) == self.class_name

    def mark(self, new: Path) -> None:
        """It says itself what it is."""


class Vectors(Kind):
    """Saved, or exported for other programs."""

    name = "a file of word vectors"

    def _looks_own(self, path: Path) -> bool:
        from plsasim.vectors.formats.writing import is_exported

        return is_exported(path)

    def is_own(self, path: Path) -> bool:
        return Saved("WordVectors").is_own(path) or super().is_own(path)


class Page(Kind):
    """Markup with a `signature` near its start."""

    def __init__(self, name: str, signature: bytes) -> None:
        self.name, self._signature = name, signature

    def _looks_own(self, path: Path) -> bool:
        with path.open("rb") as file:
            return self._signature in file.read(HEAD_BYTES)


REPORT = Page("a report", b'<meta name="generator" content="plsasim ')
CHART = Page("a chart", b"<title>Quality against the number of topics</title>")


class Table(Kind):
    """Some of the input's columns, and then results, whose names joined by commas match a pattern.

    A plain table can carry no mark, so without a seal its columns have to tell.
    """

    name = "a table of results"

    def __init__(self, results: str = "") -> None:
        self._results = results

    def results(self) -> str:
        return self._results

    def check_name(self, path: Path) -> None:
        from plsasim.io.writing import check_table_path

        check_table_path(path)

    def loss(self, old: Path, new: Path) -> str | None:
        from plsasim.cli.headers import read_header

        if is_sealed(old, self.name):
            return None
        before, after = read_header(old) or [], read_header(new) or []
        n_copied = len(before) - self._count_results(before)
        kept = {*after, *TRACE_COLUMNS} if "file" in before else after
        if lost := [name for name in before[:n_copied] if name not in kept]:
            return f"has the column {lost[0]!r}, which the new table lacks"
        # A result's name is taken in the input, so a file like the input would pass for an output.
        taken = [name for name in before[n_copied:] if f"input_{name}" in {*after} - {*before}]
        return f"has the column {taken[0]!r}, as the input does" if taken else None

    def _looks_own(self, path: Path) -> bool:
        from plsasim.cli.headers import read_header

        names = read_header(path)
        return names is not None and (not names or self._count_results(names) > 0)

    def _count_results(self, names: list[str]) -> int:
        found = re.search(rf",(?:{self.results()})\Z", "".join(f",{name}" for name in names))
        return found[0].count(",") if found else 0


class RatingSheet(Table):
    name = "a blank rating sheet"

    def results(self) -> str:
        from plsasim.evaluation.rating_files import SHEET_COLUMNS

        return re.escape(",".join(SHEET_COLUMNS))

    def _looks_own(self, path: Path) -> bool:
        from plsasim.evaluation.rating_files import is_blank_sheet

        return super()._looks_own(path) and is_blank_sheet(path)


class RatingKey(Table):
    name = "a rating key"

    def results(self) -> str:
        from plsasim.evaluation.rating_files import KEY_COLUMNS

        return ",".join(KEY_COLUMNS)

    def loss(self, old: Path, new: Path) -> str | None:
        from plsasim.evaluation.rating_files import read_key

        if read_key(old) != read_key(new):
            return "is the only way to read the ratings of another sheet"
        return super().loss(old, new)
