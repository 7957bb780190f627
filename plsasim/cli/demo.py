"""A first run on real text that is already installed: SciPy's documentation strings."""

import re
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Option

import plsasim as ps
from plsasim.cli.printing import print_topics, remark

_DOCSTRING = re.compile(r'"""(.*?)"""', re.DOTALL)
_NOT_PROSE = re.compile(r"^\s*(?:Examples|References)\n\s*---", re.MULTILINE)
_CODE = re.compile(r"(?::\w+:)?`+[^`]*`+|\\?\w*[_\\]\w*")
_SENTENCE_LINE = re.compile(r"(?:\b[a-z]+ ){2}")
# Words of the docstring format, not of any subject.
_BOILERPLATE = "array default return parameter value function optional input output given scipy"


def demo(
    topics: Annotated[int, Option("--topics", "-t", help="The number of topics.")] = 20,
) -> None:
    """Print the topics of SciPy's documentation, which is installed with plsasim."""
    start = time.monotonic()
    corpus = ps.Corpus.from_texts(scipy_prose(), "en", stop_words=_BOILERPLATE.split())
    remark(f"Read {len(corpus):,} of SciPy's docstrings.")
    print_topics(ps.TopicModel(topics).fit(corpus), 8)
    remark(f"{time.monotonic() - start:.1f} s. Now try your own text: plsasim fit FILE")


def scipy_prose() -> Iterator[str]:
    """Each long docstring's prose. Paragraphs that SciPy repeats are given once."""
    spec = find_spec("scipy")
    seen: set[str] = set()
    for path in sorted(Path(spec.origin if spec and spec.origin else "").parent.rglob("*.py")):
        # The long strings in "constants" are tables of numbers.
        if {"tests", "_lib", "_external", "constants"} & set(path.parts[-4:]):
            continue
        for docstring in _DOCSTRING.findall(path.read_text(encoding="utf-8", errors="replace")):
            lines = _CODE.sub(";", _NOT_PROSE.split(docstring)[0]).splitlines()
            fresh = [
                line
                for line in map(str.strip, lines)
                if _SENTENCE_LINE.search(line) and " : " not in line and line not in seen
            ]
            seen.update(fresh)
            if len(fresh) >= 3:
                yield " ".join(fresh)
