"""Finding a language's module by its code."""

from functools import cache
from importlib import import_module

from plsasim.text.language import Language

TAGGED = {"en": "english", "ru": "russian"}


@cache
def find_language(code: str) -> Language:
    if code in TAGGED:
        return import_module(f"plsasim.text.{TAGGED[code]}").LANGUAGE
    return import_module("plsasim.text.neutral").language(code)
