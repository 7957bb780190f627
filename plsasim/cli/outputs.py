"""The files that commands write: keeping them from replacing what would be missed."""

import inspect
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any, NoReturn

from typer import Option

from plsasim._base.storage.atomic import before_replacing, check_destination
from plsasim.cli.options import FileOptions
from plsasim.cli.output_kinds import Kind
from plsasim.cli.streams import results_go_to_files
from plsasim.cli.turns import turn_to_change
from plsasim.io.sources import Source, find_sources, once_each, screen

Command = Callable[..., None]
Force = Annotated[
    bool, Option("--force", help="Replace a file that plsasim did not write, or that was edited.")
]
_FORCE = inspect.Parameter("force", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=Force)


def writes(*, changes: str | None = None, **kinds: Kind) -> Callable[[Command], Command]:
    """Name the parameters that are a command's outputs. It can write no other file.

    No output may be an input, except that `output` may be the parameter that `changes` names, as it
    is by default. This adds --force, and goes above `with_option_groups`.
    """

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(*, force: bool, **values: Any) -> None:
            inputs = dict(values)
            paths = {name: inputs.pop(name) for name in kinds}
            changed = inputs.pop(changes) if changes else None
            paths |= {"output": paths["output"] or changed} if changed else {}
            outputs = [
                _Output(name, kinds[name], paths[name], force) for name in kinds if paths[name]
            ]
            with ExitStack() as stack:
                for output in outputs:
                    output.survey(stack, changed)
                _guard(outputs, inputs, stack)
                command(**values)

        signature = inspect.Signature([*inspect.signature(command).parameters.values(), _FORCE])
        vars(run).update(__signature__=signature)
        run.__annotations__ = command.__annotations__ | {"force": Force}
        return run

    return decorate


@contextmanager
def guarded_files() -> Iterator[None]:
    """Any command reads a file once, and one that writes without `writes` fails its first test."""
    with _setting(screen, once_each), _setting(before_replacing, partial(_before_replacing, [])):
        yield


def write_results(
    output: Path | None, columns: Mapping[str, Any], results: dict[str, Any], reading: FileOptions
) -> None:
    from plsasim.io.writing import with_results, write_table

    write_table(output or sys.stdout, with_results(columns, results), types=reading.summary.types)


class _Output:
    def __init__(self, name: str, kind: Kind, path: Path, force: bool) -> None:
        kind.check_name(path)
        self.option, self.kind, self.path = f"--{name.replace('_', '-')}", kind, path
        self.target, self._force = check_destination(path), force

    def survey(self, stack: ExitStack, changed: Path | None) -> None:
        """Look at what is there. A file to be `changed` is locked until the stack closes."""
        self._is_changed = self.is_named_by(changed)
        if self._is_changed:
            stack.enter_context(turn_to_change(self.target))
        self._version = self._present_version()
        self.is_own = self._is_changed or self._may_replace()

    def is_named_by(self, name: object) -> bool:
        with suppress(OSError, ValueError):
            if isinstance(name, str | Path):
                path = Path(os.path.expanduser(name))  # noqa: PTH111
                # Names first, as another command may replace the file between two looks at it.
                return Path(os.path.realpath(path)) == self.target or self.target.samefile(path)
        return False

    def refuse_as_input(self, name: object) -> NoReturn:
        raise ValueError(f"{self.option} would overwrite the input {name}: choose another name")

    def check_owner(self) -> None:
        from plsasim._base.storage.file_format import saved_kind

        if not (self.is_own or self._force):
            if other := saved_kind(self.target):
                self._refuse(f"holds a saved {other}, not {self.kind.name}")
            self._refuse(f"is not {self.kind.name} as plsasim left it")

    def give_way_to(self, new: Path) -> None:
        self.kind.mark(new)
        if self._present_version() != self._version:
            if self._is_changed:
                raise ValueError(
                    f"{self.path} was replaced while this command ran, so nothing was saved: "
                    "run it again"
                )
            self.is_own = self._may_replace()
            self.check_owner()
        if not self._force and self._has_content() and (loss := self.kind.loss(self.target, new)):
            self._refuse(loss)

    def _refuse(self, reason: str) -> NoReturn:
        raise FileExistsError(
            f"{self.option} would overwrite {self.path}, which {reason}: "
            "choose another name, or add --force"
        )

    def _may_replace(self) -> bool:
        return not self._has_content() or self.kind.is_own(self.target)

    def _has_content(self) -> bool:
        return self.target.exists() and self.target.stat().st_size > 0

    def _present_version(self) -> tuple[int, ...] | None:
        with suppress(FileNotFoundError):
            status = self.target.stat()
            return status.st_ino, status.st_size, status.st_mtime_ns
        return None


def _guard(outputs: list[_Output], inputs: dict[str, Any], stack: ExitStack) -> None:
    """Refuse now what can be, and watch all reading and writing until the stack closes."""
    options: dict[Path, str] = {}
    for output in outputs:
        if (other := options.setdefault(output.target, output.option)) != output.option:
            raise ValueError(
                f"{other} and {output.option} name the same file: choose another for one"
            )
    stack.enter_context(_setting(before_replacing, partial(_before_replacing, outputs)))
    if existing := [output for output in outputs if output.target.exists()]:
        stack.enter_context(_setting(screen, partial(_screen, existing)))
        if inputs.get("files"):
            with suppress(FileNotFoundError):  # for the command to report
                find_sources(inputs["files"])
    for output in existing:
        for value in filter(output.is_named_by, _flat(inputs.values())):
            # A string may be a column's name. If it is read as a file, `_screen` sees that.
            if isinstance(value, Path) or not output.is_own:
                output.refuse_as_input(value)
        output.check_owner()
    if any(output.kind.is_result for output in outputs):
        results_go_to_files()


def _screen(outputs: list[_Output], sources: list[Source]) -> list[Source]:
    """A folder or a glob may hold what an earlier run of the command wrote."""
    own = set()
    for output in outputs:
        for source in (each for each in sources if output.is_named_by(each.path)):
            if source.found_as is None or not output.is_own:
                output.refuse_as_input(source)
            own.add(source)
    if own.issuperset(sources):
        raise FileNotFoundError(f"there is nothing to read but the output {sources[0]}")
    return once_each([source for source in sources if source not in own])


def _before_replacing(outputs: list[_Output], target: Path, new: Path) -> None:
    for output in outputs:
        if output.target == target:
            with _setting(screen, list):  # it reads the old file, to judge it
                return output.give_way_to(new)
    raise RuntimeError(f"the command writes {target}, but does not declare it with `writes`")


def _flat(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        yield from value if isinstance(value, list | tuple) else [value]


@contextmanager
def _setting(variable: ContextVar[Any], value: Any) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
