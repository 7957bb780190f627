"""Finding a language's module by its code."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec

from plsasim.text.languages import neutral
from plsasim.text.languages.interface import Language
from plsasim.text.languages.neutral.codes import NAMES


@cache
def find_language(code: str) -> Language:
    """From the module that has its English name, or else its code. Without one, it is neutral."""
    module = f"plsasim.text.languages.{NAMES.get(code, code)}"
    return import_module(module).LANGUAGE if find_spec(module) else neutral.language(code)
