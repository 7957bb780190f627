"""The kinds of file that commands write, and how each tells its own from a person's."""

from pathlib import Path

from plsasim.cli.seals import is_sealed, seal


class Kind:
    is_result = True  # or it only serves the work

    def __init__(self, name: str) -> None:
        self.name = name  # for messages, and in seals

    def check_name(self, path: Path) -> None:
        """Raise if this kind cannot have such a name."""

    def is_own(self, path: Path) -> bool:
        """Whether plsasim wrote the file as this kind, and nobody has changed it."""
        return is_sealed(path, self.name)

    def loss(self, old: Path, new: Path) -> str | None:
        """What only the new file shows to be lost with an old one that `is_own`."""
        return None

    def mark(self, new: Path) -> None:
        seal(new, self.name)


class Saved(Kind):
    """What `save` writes for a class."""

    def __init__(self, class_name: str, *, is_result: bool = True) -> None:
        super().__init__(f"a saved {class_name}")
        self.class_name, self.is_result = class_name, is_result

    def is_own(self, path: Path) -> bool:
        from plsasim._base.storage.file_format import saved_kind

        return saved_kind(path) == self.class_name

    def mark(self, new: Path) -> None:
        """It says itself what it is."""


class Vectors(Kind):
    """Saved, or exported for other programs."""

    def is_own(self, path: Path) -> bool:
        return Saved("WordVectors").is_own(path) or super().is_own(path)


class Table(Kind):
    """In the format that its name asks for."""

    def check_name(self, path: Path) -> None:
        from plsasim.io.writing import check_table_path

        check_table_path(path)


class RatingKey(Table):
    def loss(self, old: Path, new: Path) -> str | None:
        from plsasim.evaluation.rating_files import read_key

        is_same = read_key(old) == read_key(new)
        return None if is_same else "is the only way to read the ratings of another sheet"


REPORT = Kind("a report")
CHART = Kind("a chart")
VECTORS = Vectors("a file of word vectors")
RESULTS = Table("a table of results")
RATING_SHEET = Table("a blank rating sheet")
RATING_KEY = RatingKey("a rating key")
