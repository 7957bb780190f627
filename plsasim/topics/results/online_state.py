"""What `partial_fit` needs from one call to the next, besides the topics."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_integer, check_number
from plsasim._base.storage.file_format import State, Storable, stored, stored_array
from plsasim.topics.results.waiting import WaitingCounts

LARGEST_TOTAL = 1e30


@dataclass(frozen=True, eq=False, repr=False)
class OnlineState(Storable):
    seed: int
    experience: float  # see `online.schedule.experience_of`
    n_remembered: float  # documents, less what has been forgotten of them
    totals: NDArray[np.float64]  # a row for the text and each modality; phi x totals = counters
    spelling_leads: NDArray[np.float64]  # by how many uses each written form is ahead
    tally: WaitingCounts

    def fits(self, n_terms: int, n_topics: int, n_modalities: int) -> bool:
        shape = 1 + n_modalities, n_topics
        return self.totals.shape == shape and len(self.spelling_leads) == n_terms

    @classmethod
    def _restore(cls, state: State) -> "OnlineState":
        return cls(
            check_integer("seed", state["seed"], 0),
            check_number("experience", state["experience"], 0, LARGEST_TOTAL),
            check_number("n_remembered", state["n_remembered"], 0, LARGEST_TOTAL),
            stored_array(state, "totals", np.float64, (None, None), below=LARGEST_TOTAL),
            stored_array(state, "spelling_leads", np.float64, below=np.inf),
            stored(state, "tally", WaitingCounts),
        )
