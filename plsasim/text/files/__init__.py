"""Reading the files that people keep text in, and writing tables of results."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from plsasim.text.files.columns import Columns
    from plsasim.text.files.reading import FORMATS, read_documents

__all__ = ["FORMATS", "Columns", "read_documents"]


def __getattr__(name: str) -> Any:
    """Each is imported when first needed."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".columns" if name == "Columns" else ".reading", __name__), name)
