from array import array

def normalize_form(form: str) -> str: ...
def is_word(form: str) -> bool: ...

class Tokenizer:
    forms: list[str]
    numbers: dict[str, int]
    spellings_size: int
    def split(self, text: str, tokens: array[int]) -> None: ...
