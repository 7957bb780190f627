"""Writing a file so that readers see the old one or the new one, never a part."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PathLike = str | os.PathLike[str]


def check_destination(path: PathLike) -> Path:
    """The file that writing to `path` replaces. Call it before long work, to fail early."""
    target = Path(path).expanduser().resolve()
    if target.is_dir():
        raise IsADirectoryError(f"cannot write {path}: it is a folder; give a file name")
    if target.exists() and not target.is_file():
        raise ValueError(f"cannot write {path}: it is not a regular file")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {target.parent}")
    if not os.access(target.parent, os.W_OK):
        raise PermissionError(f"cannot write {path}: its folder is not writable")
    return target


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path to write. It becomes `path` only if the block succeeds."""
    target = check_destination(path)
    temporary = target.with_name(f".{secrets.token_hex(8)}{target.suffix}")
    try:
        temporary.touch(exist_ok=False)
        usual_mode = temporary.stat().st_mode
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        # Some writers replace the file, and its permissions with it.
        temporary.chmod(target.stat().st_mode if target.exists() else usual_mode)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
