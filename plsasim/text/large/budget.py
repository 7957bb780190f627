"""How a memory budget is shared among the parts of a corpus."""

from typing import NamedTuple

from plsasim._base.runtime.memory import SMALLEST_BUDGET, Memory, resolve_memory
from plsasim.io.limits import longest_document

TOKEN_SHARE = 0.1
COLUMN_SHARE = 0.05
VOCABULARY_SHARE = 0.35  # of what Python and the libraries leave

# What an analysis takes, in all the tables that know of it while text is read.
ANALYSIS_BYTES = 600
CHARACTER_BYTES = 10


class Budget(NamedTuple):
    """In bytes. Tokens and columns beyond theirs go to disk; rare words beyond theirs are lost."""

    tokens: int
    columns: int
    vocabulary: int
    longest: int  # the characters of one document

    @classmethod
    def of(cls, memory: Memory, *, on_disk: bool = False) -> "Budget":
        total = resolve_memory(memory)
        held = 0 if on_disk else total
        vocabulary = VOCABULARY_SHARE * (total - SMALLEST_BUDGET // 2)
        longest = longest_document(memory)
        return cls(int(TOKEN_SHARE * held), int(COLUMN_SHARE * held), int(vocabulary), longest)
