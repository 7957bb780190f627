"""What a miner or a model says of one phrase."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Phrase:
    """A phrase as people write it, with its lemmas, its occurrences and its method's score."""

    text: str
    lemmas: tuple[str, ...]
    count: int
    score: float

    def as_tuple(self) -> tuple[Any, ...]:
        return self.text, self.lemmas, self.count, self.score

    @classmethod
    def from_tuple(cls, row: Iterable[Any]) -> "Phrase":
        text, lemmas, count, score = row
        return cls(str(text), tuple(map(str, lemmas)), int(count), float(score))
