"""Telling a saved corpus from files of text, among the inputs of a command."""

import os
from pathlib import Path


def saved_file(files: list[str]) -> str | None:
    """The input, if plsasim saved it."""
    from plsasim._base.storage.file_format import is_saved

    for name in files:
        path = os.path.expanduser(name)  # noqa: PTH111
        if os.path.isfile(path) and is_saved(Path(path)):  # noqa: PTH113
            if len(files) > 1:
                raise ValueError(f"{name} was saved by plsasim: a corpus must be the only input")
            return name
    return None
