"""How a memory budget is shared among the parts of a corpus."""

from typing import NamedTuple

from plsasim._base.memory import SMALLEST_BUDGET, Memory, resolve_memory

TOKEN_SHARE = 0.1
COLUMN_SHARE = 0.05
VOCABULARY_SHARE = 0.35  # of what Python and the libraries leave

# What an analysis takes, in all the tables that know of it while text is read.
ANALYSIS_BYTES = 600
CHARACTER_BYTES = 10

DOCUMENT_BYTES = 32  # for each character of one document, which is read and analysed whole
USUAL_LONGEST = 200_000_000  # characters, however large the machine, unless a budget is given
MORE_MEMORY = "raise the budget with memory= (--memory)"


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
        longest = total // DOCUMENT_BYTES
        longest = min(longest, USUAL_LONGEST) if memory is None else longest
        return cls(int(TOKEN_SHARE * held), int(COLUMN_SHARE * held), int(vocabulary), longest)


def check_length(
    text: str, longest: int, name: str, remedy: str = f"Split it, or {MORE_MEMORY}"
) -> None:
    if len(text) > longest:
        raise ValueError(
            f"{name} has {len(text):,} characters, and the limit is {longest:,}. {remedy}"
        )
