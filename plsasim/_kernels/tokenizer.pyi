from array import array
from collections.abc import Callable

def normalize_form(form: str) -> str: ...
def is_word(form: str) -> bool: ...
def is_code(form: str) -> bool: ...

class Tokenizer:
    forms: list[str]
    numbers: dict[str, int]
    spellings_size: int
    def __init__(
        self,
        repairs: bool = ...,
        whole: frozenset[str] = ...,
        unbreak: Callable[[str], str] | None = ...,
    ) -> None: ...
    def split(self, text: str, tokens: array[int]) -> None: ...
