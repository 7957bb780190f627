"""Reading the files that people keep text in, and writing tables of results."""

from plsasim.text.files.columns import Columns
from plsasim.text.files.reading import FORMATS, read_documents

__all__ = ["FORMATS", "Columns", "read_documents"]
