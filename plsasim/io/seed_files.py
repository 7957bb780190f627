"""Reading named lists of seed words from files."""

import json
import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

_FORMS = 'write a line such as "energy: oil, natural gas" for each topic, or a JSON object of lists'
_WRAPPING = " \t\xa0\"'“”«»[]"  # what spreadsheets, YAML and habit put around a word


def read_seeds(paths: str | PathLike[str] | Iterable[str | PathLike[str]]) -> dict[str, list[str]]:
    """From a file, or from a folder, glob or list, where a file may be one topic's bare words."""
    from plsasim.io.reading import read_list
    from plsasim.io.sources import find_sources

    seeds: dict[str, list[str]] = {}
    sources = find_sources(paths)
    for source in sources:
        path, is_one_of_many = source.path or Path("-"), source.found_as or len(sources) > 1
        text = read_list(source).strip()
        if text.startswith(("{", "[")):
            entries = _json_entries(text, path)
        else:
            entries = _lines(text, path, may_be_bare=bool(is_one_of_many))
        if not (entries := list(entries)):
            raise ValueError(f"{path} has no seeds: {_FORMS}")
        for name, words in entries:
            seeds.setdefault(name, []).extend(_words(name, words, path))
    return seeds


def _words(name: str, words: Any, path: Path) -> Iterable[str]:
    if isinstance(words, str):
        words = [word.strip(_WRAPPING) for word in re.split("[,;\t]", words)]
    if not (isinstance(words, list) and all(isinstance(word, str) for word in words)):
        raise ValueError(f"in {path}, the seeds of {name!r} are not a list of words: {_FORMS}")
    return filter(None, words)


def _json_entries(text: str, path: Path) -> Iterable[tuple[str, Any]]:
    try:
        entries = json.loads(text, object_pairs_hook=tuple)  # a dict would lose a repeated name
    except json.JSONDecodeError as error:
        raise ValueError(f"{path} is not valid JSON: {error}") from None
    except RecursionError:
        raise ValueError(f"{path} is nested too deeply: {_FORMS}") from None
    if not isinstance(entries, tuple):
        raise ValueError(f"{path} holds a JSON list, which names no topic: {_FORMS}")
    return entries


def _lines(text: str, path: Path, *, may_be_bare: bool) -> Iterable[tuple[str, Any]]:
    stripped = (line.strip(_WRAPPING + ",;") for line in text.splitlines())
    lines = [line.partition(" # ")[0] for line in stripped if line and not line.startswith("#")]
    is_bare = may_be_bare and not any(":" in line for line in lines)
    for line in lines:
        name, colon, words = line.partition(":")
        if not (colon or is_bare):
            raise ValueError(f"{path} has the line {line[:60]!r}: {_FORMS}")
        yield (path.stem, line) if is_bare else (name.strip(_WRAPPING), words)
