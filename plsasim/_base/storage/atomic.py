"""Writing a file so that readers see the old one or the new one, never a part."""

import errno
import os
import secrets
import shutil
import signal
import stat
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

PathLike = str | os.PathLike[str]

_NO_ROOM = {errno.ENOSPC, errno.EFBIG, getattr(errno, "EDQUOT", errno.ENOSPC)}
_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

# Called with the file to replace and the finished new one. It may raise, and so keep the old.
before_replacing: ContextVar[Callable[[Path, Path], None]] = ContextVar(
    "before_replacing", default=lambda target, new: None
)


class Terminated(SystemExit):
    """The process was told to end, and does so once it has tidied up."""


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
    # Renaming over a file needs no leave of it, and root has leave of any.
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & _WRITE_BITS):
        raise PermissionError(
            f"cannot write {path}: it is read-only; make it writable, or choose another name"
        )
    try:
        _try_writing(target)
    except OSError as error:
        raise OSError(error.errno, f"cannot write {path}: {error.strerror}") from error
    return target


def _try_writing(target: Path) -> None:
    """Permissions do not show a full disk, a folder such as /proc, or a file that Excel holds."""
    if os.name == "nt" and target.exists():
        target.open("rb+").close()
    with ExitStack() as stack:
        _new_file(target, stack)[0].write_bytes(b"\0")


@contextmanager
def tidy_ending() -> Iterator[None]:
    """Make a signal that would kill the process unwind the block first."""
    received: list[int] = []

    def unwind(number: int, _frame: object) -> None:
        received.append(number)
        if len(received) == 1:  # `timeout` sends two, and the second must not cut the tidying short
            raise Terminated(128 + number)

    fatal = [number for number in _ENDINGS if signal.getsignal(number) is signal.SIG_DFL]
    replaced = []
    try:
        with suppress(ValueError):  # only the main thread may
            for number in fatal:
                signal.signal(number, unwind)
                replaced.append(number)
        yield
    finally:
        for number in replaced:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path to write. It becomes `path` only if the block succeeds."""
    target = check_destination(path)
    with tidy_ending(), ExitStack() as stack:
        try:
            temporary, named = _new_file(target, stack)
            usual_mode = temporary.stat().st_mode
            if target.exists():
                shutil.copymode(target, temporary)
            yield temporary
            before_replacing.get()(target, temporary)
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
            # Some writers replace the file, and its permissions with it.
            temporary.chmod(target.stat().st_mode if target.exists() else usual_mode)
            if temporary != named:
                _give_name(temporary, named)
            named.replace(target)
        except OSError as error:
            if error.errno not in _NO_ROOM or error.strerror != os.strerror(error.errno or 0):
                raise
            raise OSError(error.errno, f"cannot write {path}: {error.strerror}") from error


def _new_file(target: Path, stack: ExitStack) -> tuple[Path, Path]:
    """An empty file beside `target`, and its name, which it may not have yet."""
    named = target.with_name(f".{secrets.token_hex(8)}{target.suffix[:16]}")
    stack.callback(named.unlink, missing_ok=True)
    if not (temporary := _nameless_file(target.parent, stack)):
        (temporary := named).touch(exist_ok=False)
    return temporary, named


def _nameless_file(folder: Path, stack: ExitStack) -> Path | None:
    """Where Linux and the file system allow it, a file that not even SIGKILL leaves behind."""
    with suppress(AttributeError, OSError):
        descriptor = os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o666)
        stack.callback(os.close, descriptor)
        path = Path("/proc/self/fd", str(descriptor))
        path.open("rb+").close()
        return path
    return None


def _give_name(nameless: Path, name: Path) -> None:
    try:
        # With a descriptor, which an absolute path ignores, every Python version follows the link.
        os.link(nameless, name, src_dir_fd=int(nameless.name))
    except OSError:  # a sandbox may forbid links
        shutil.copy2(nameless, name)
        with name.open("rb") as file:
            os.fsync(file.fileno())
