"""Reading WordNet 3.0's database files."""

from collections.abc import Iterator
from pathlib import Path


def records(path: Path) -> Iterator[list[str]]:
    """The fields of each line, after the licence, whose lines start with a space."""
    lines = path.read_text("utf-8").splitlines()
    return (line.split() for line in lines if not line.startswith(" "))


def synset_words(fields: list[str]) -> list[str]:
    """From a record of a data file, without the marks of position, as in "galore(ip)"."""
    return [word.partition("(")[0] for word in fields[4 : 4 + 2 * int(fields[3], 16) : 2]]
