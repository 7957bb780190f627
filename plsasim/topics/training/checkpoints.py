"""Saving a long fit as it goes, so that running it again takes up where it stopped."""

import time
import warnings
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from plsasim._base.checks import check_number
from plsasim._base.storage.atomic import PathLike, check_destination
from plsasim._base.storage.file_format import State, Storable, expect, load


@dataclass(eq=False, repr=False)
class Checkpoint(Storable):
    """A fit is one run of EM, or with ITER, several."""

    seed: int
    fingerprints: list[str]  # of each run so far
    finished: dict[str, State]  # the earlier runs' results, by name
    stage: str = ""  # the name of the run that was under way
    progress: State | None = None

    @classmethod
    def _restore(cls, state: State) -> "Checkpoint":
        kinds = {
            "seed": int,
            "fingerprints": list,
            "finished": dict,
            "stage": str,
            "progress": dict,
        }
        for name, kind in kinds.items():
            expect(isinstance(state[name], kind), name)
        return cls(**state)


class Checkpoints:
    """With no `path`, this only does the runs."""

    def __init__(self, path: PathLike | None = None, every: float = 0) -> None:
        self.path: Path | None = None if path is None else check_destination(path)
        self._every = check_number("checkpoint_every", every, 0)
        self._n_runs = 0
        self._saved_at = time.monotonic()
        saved = self._read() or Checkpoint(0, [], {})
        # Copies, since Windows can neither replace nor delete a file that is mapped.
        self._record = Checkpoint(saved.seed, saved.fingerprints, deepcopy(saved.finished))

    def begin(self, seed: int, *, is_random: bool) -> int:
        """The fit's seed. One that was drawn at random is the stopped fit's."""
        self._n_runs = 0
        if not (is_random and self._record.fingerprints):
            self._record.seed = seed
        return self._record.seed

    def solve(self, fingerprint: Callable[[], str], work: Callable[[], State]) -> State:
        """`work()`, or its result if the stopped fit had got that far with the same run."""
        known, number = self._record.fingerprints, self._n_runs
        self._n_runs += 1
        if self.path and number == len(known):
            known.append(fingerprint())
        elif self.path and known[number] != fingerprint():
            raise ValueError(
                f"{self.path} is the checkpoint of a fit with other documents or settings: "
                "repeat those, delete the file, or name another"
            )
        if not self.path:
            return work()
        if (name := str(self._n_runs)) not in self._record.finished:
            self._record.finished[name] = work()
        return deepcopy(self._record.finished[name])

    def resume(self, restore: Callable[[State], None]) -> None:
        """Restore the present run, if the last checkpoint was taken in it."""
        saved = self._read()
        if saved and saved.progress and saved.stage == str(self._n_runs):
            try:
                restore(saved.progress)
            except (ValueError, TypeError, LookupError) as error:
                raise ValueError(f"{self.path} is damaged ({error}): delete it") from error

    def offer(self, progress: Callable[[], State]) -> None:
        """Save the present run, if it is time."""
        if self.path and time.monotonic() - self._saved_at >= self._every:
            record, stage = self._record, str(self._n_runs)
            try:
                replace(record, stage=stage, progress=progress()).save(self.path)
            except ConnectionError:  # a lost worker, which the caller deals with
                raise
            except OSError as error:
                warnings.warn(f"the fit goes on without a new checkpoint: {error}", stacklevel=2)
            self._saved_at = time.monotonic()

    def discard(self) -> None:
        self._record = Checkpoint(0, [], {})
        if self.path:
            self.path.unlink(missing_ok=True)

    def _read(self) -> Checkpoint | None:
        if not (self.path and self.path.exists()):
            return None
        saved: Any = load(self.path, mmap=True)  # the documents' counters may not fit in memory
        if not isinstance(saved, Checkpoint):
            raise ValueError(
                f"{self.path} holds a {type(saved).__name__}, which checkpoints would overwrite: "
                "name another file"
            )
        return saved
