SIGNS: tuple[str, ...]
LATIN_TWINS: str
CYRILLIC_TWINS: str
ODD_APOSTROPHES: str
UNSEEN: str

def find_signs(text: str) -> dict[str, list[tuple[int, int]]] | None: ...
