"""Whether OpenMP can start threads in this process.

GNU OpenMP's workers do not survive a fork, and a child that waited for them would hang.
"""

import os

from plsasim._base.runtime.openmp import kernel

_FORKED_WITHOUT_EXEC = 0x40  # PF_FORKNOEXEC, among Linux's flags of a process
_importer = os.getpid()
# By process id, since servers that fork in C skip Python's hooks.
_verdicts: dict[int, bool] = {}


def can_start_threads() -> bool:
    """Not after a fork from a process that used plsasim, or that may have used its runtime."""
    process = os.getpid()
    if process not in _verdicts:
        is_first_user = _verdicts.keys() <= {process}
        _verdicts[process] = is_first_user and not (_is_forked() and _runtime_is_shared())
    return _verdicts[process]


def _is_forked() -> bool:
    if os.getpid() != _importer:
        return True
    fields = _about_process("stat").rpartition(")")[2].split()
    return len(fields) > 6 and bool(int(fields[6]) & _FORKED_WITHOUT_EXEC)


def _runtime_is_shared() -> bool:
    """Whether another loaded library, such as torch, is linked to the kernels' copy of it."""
    if not (maps := _about_process("maps")):
        return False
    own, folder = _runtime_of(kernel.__file__), os.path.realpath(f"{kernel.__file__}/..")
    if own is None:
        return False
    paths = {line.split(maxsplit=5)[-1] for line in maps.splitlines() if ".so" in line}
    others = (path for path in paths if not path.startswith(folder) and "/libgomp" not in path)
    # A copy in the global scope takes the place of the kernels' own.
    return _runtime_of(None) is not None or own in map(_runtime_of, others)


def _runtime_of(library: str | None) -> int | None:
    """The address at which a loaded library finds GNU OpenMP, if it does."""
    import ctypes

    try:
        entry = ctypes.CDLL(library, os.RTLD_NOLOAD).GOMP_parallel
    except (OSError, AttributeError):
        return None
    return ctypes.cast(entry, ctypes.c_void_p).value


def _about_process(name: str) -> str:
    try:
        with open(f"/proc/self/{name}", "rb") as file:  # noqa: PTH123 (pathlib is slow to import)
            return os.fsdecode(file.read())
    except OSError:  # not Linux
        return ""
