"""NLTK's stemmers, imported when first needed."""

from collections.abc import Callable
from functools import cache, lru_cache

from plsasim.text.languages.registry import find_language

STEMMERS = ("porter", "lancaster", "snowball")


@cache
def find_stemmer(name: str, language: str) -> Callable[[str], str]:
    """Porter and Lancaster know only English: other languages get Snowball, if it has them."""
    snowball = find_language(language).snowball
    if snowball is None:
        return str
    from nltk.stem import LancasterStemmer, PorterStemmer, SnowballStemmer

    if name == "snowball" or language != "en":
        stem = SnowballStemmer(snowball).stem
    else:
        stem = (PorterStemmer() if name == "porter" else LancasterStemmer()).stem
    return lru_cache(maxsize=50_000)(lambda word: stem(word) or word)
