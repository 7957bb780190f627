"""The limits that a container or a service manager puts on this process."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def read_limits(controller: str, *layouts: list[str], root: str = "/") -> Iterator[list[int]]:
    """The numbers in each layout's files, from the process's control group and those above it."""
    for folder in _folders(controller, root):
        for names in layouts:
            with suppress(OSError, ValueError):  # "max" is no limit
                text = " ".join((folder / name).read_text("ascii") for name in names)
                yield list(map(int, text.split()))


def _folders(controller: str, root: str) -> set[Path]:
    top = Path(root, "sys/fs/cgroup")
    folders = {top, top / controller}
    with suppress(OSError, ValueError):
        for line in Path(root, "proc/self/cgroup").read_text("utf-8").splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers or controller in controllers.split(","):  # cgroup 2 or 1
                mount, own = top / controller if controllers else top, Path(group.lstrip("/"))
                folders |= {mount / part for part in (own, *own.parents)}
    return folders
