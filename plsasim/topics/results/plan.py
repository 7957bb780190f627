"""What a fit ran. `training/planning.py` decides it."""

from dataclasses import dataclass, field, fields
from typing import Any

from plsasim._base.storage.file_format import State, Storable, expect


@dataclass(frozen=True)
class _Plan(Storable):
    algorithm: str
    effort: str
    n_topics: int
    # Why "auto" took the algorithm.
    reason: str = field(default="", compare=False, kw_only=True)

    def _heading(self, name: str) -> str:
        heading = f"{name} with {self.n_topics:,} topics, effort {self.effort!r}\n"
        return heading + f"  chosen    since {self.reason}\n" * bool(self.reason)

    @classmethod
    def _restore(cls, state: State) -> Any:
        state = {"reason": "", **state}
        for entry in fields(cls):
            kinds = (int, float) if entry.type is float else entry.type
            expect(isinstance(state[entry.name], kinds), entry.name)  # type: ignore[arg-type]
        return cls(**state)


@dataclass(frozen=True)
class SemanticPlan(_Plan):
    """What a fit by meaning ran. It prints as a few lines."""

    vectors: str
    schedule: str  # "batch", "Dask" or "online"
    n_sampled: int  # the most texts that are grouped
    n_axes: int  # principal ones, on which neighbours are sought
    n_candidates: int
    n_neighbours: int
    n_smoothing_steps: int
    n_fine_groups: int
    n_rows: int = field(compare=False)
    n_terms: int = field(compare=False)

    def __repr__(self) -> str:
        return self._heading("Semantic") + (
            f"  vectors   {self.vectors}, for {self.n_rows:,} texts with {self.n_terms:,} terms\n"
            f"  graph     {self.n_neighbours} neighbours among {self.n_candidates:,} candidates, "
            f"on {self.n_axes} axes, {self.n_smoothing_steps} steps of smoothing\n"
            f"  groups    {self.n_fine_groups:,} fine ones, joined by Ward's rule\n"
            f"  schedule  {self.schedule}, on up to {self.n_sampled:,} texts"
        )


@dataclass(frozen=True)
class Plan(_Plan):
    """What a fit by EM ran. It prints as a few lines."""

    matrix: str
    schedule: str  # "batch", "Dask" or "online"
    start: str  # "spectral", "documents" or "given"
    n_power_steps: int
    n_rotations: int
    n_iter: int  # the most, unless a regulariser starts or stops later
    tol: float
    overshoots: bool
    n_calm: int  # the last iterations, which overshoot less or not at all
    n_active_topics: int  # of a document, as terms see it; 0 if both sides read all topics
    alpha: float
    learns_alpha: bool
    beta: float
    final_beta: float
    held_out: float  # of a cell's own votes, from its term's counters
    held_out_of_document: float  # and from its document's
    contrast: float
    has_exact_sizes: bool
    n_rows: int = field(compare=False)
    n_terms: int = field(compare=False)

    def __repr__(self) -> str:
        starts = {
            "spectral": f"spectral, {self.n_power_steps} power steps, {self.n_rotations} rotations",
            "documents": "each topic leans towards one document",
            "given": "given topics",
        }
        update = "leave-one-out EM" if self.held_out else "EM"
        update += ", overshooting" * self.overshoots
        update += f", {self.n_active_topics} active topics" * bool(self.n_active_topics)
        length = f"{self.n_iter} iterations" + " on each mini-batch" * (self.schedule == "online")
        length = f"up to {length}, to a gain of {self.tol:g}" if self.tol else length
        alpha = f"learnt from {self.alpha:g}" if self.learns_alpha else f"{self.alpha:g}"
        return self._heading(self.algorithm.upper()) + (
            f"  matrix    {self.matrix}, {self.n_rows:,} x {self.n_terms:,}\n"
            f"  start     {starts.get(self.start, self.start)}\n"
            f"  update    {update}\n"
            f"  schedule  {self.schedule}, {length}\n"
            f"  priors    alpha {alpha}, beta {self.beta:.2g}, contrast {self.contrast:g}"
        )
