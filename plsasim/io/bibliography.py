"""Bibliographic records: BibTeX, and tagged lines, as of RIS, Web of Science or PubMed."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from plsasim.io.records import Input, Record, Row, split_lines

# How a record opens, and a tag. Any other line continues the last field.
TAGGED = {
    r"TY {1,2}- .*\n[A-Z]\w {1,2}-": r"([A-Z][A-Z\d]) {1,2}-(?: |$)",
    r"PMID- *\d+\s*\n[A-Z]{2,4} {0,2}- ": r"([A-Z]{2,4}) {0,2}- ",
    r"PT [A-Z]\s*\n[A-Z]\w ": r"([A-Z][A-Z\d])(?: |$)",
    r"RT [A-Z][\w ,/]+\n(?:SR|ID|A1|T1) ": r"([A-Z][A-Z\d])(?: |$)",
    r"%0 .*\n%\S ": r"(%\S)(?: |$)",
}
LOOKS_LIKE_BIBTEX = re.compile(r"^\s*@[A-Za-z]+ ?\{[^\n]*,\s*[\w-]+\s*=\s*[{\"\w]", re.MULTILINE)
PREAMBLE_CHARS = 1000
_TAGS = {
    "title": "TI T1 %T BTI", "abstract": "AB N2 %X", "authors": "AU A1 %A author",
    "year": "PY Y1 YR DP %D", "journal": "JO JF JT T2 %J", "keywords": "KW DE OT K1 %K",
    "doi": "DO DI %R",
}  # fmt: skip
NAMES = {tag: name for name, tags in _TAGS.items() for tag in tags.split()}
TEXT = ("title", "abstract")


def tag_pattern(head: str) -> re.Pattern[str] | None:
    for opening, tag in TAGGED.items():
        if re.search(f"^{opening}", head[:PREAMBLE_CHARS], re.MULTILINE):
            return re.compile(f"\ufeff?{tag}")
    return None


def read_tagged(pieces: Iterable[str], source: Input, tag: re.Pattern[str]) -> Iterator[Record]:
    source.usual = TEXT
    start, first, fields = 0, None, list[tuple[str, list[str]]]()
    for number, line in enumerate(chain(split_lines(pieces), [None]), 1):
        found = tag.match(line or "")
        if found and first is None and found[1] in ("TY", "PMID", "PT", "RT", "%0"):
            first = found[1]
        opens = found and found[1] == first
        if fields and (opens or line is None or (found and found[1] == "ER")):
            yield start, _row((name, " ".join(lines)) for name, lines in fields)
            fields = []
        if found and (opens or fields):
            start = start if fields else number
            fields.append((found[1], [found.string[found.end() :].strip()]))
        elif fields and line and line.strip():
            fields[-1][1].append(line.strip())


def read_bibtex(pieces: Iterable[str], source: Input) -> Iterator[Record]:
    import logging

    from bibtexparser import model, parse_string
    from pylatexenc.latex2text import LatexNodes2Text

    def unmarked(value: str) -> str:
        """Only commands are converted: exports leave % and $ bare, where LaTeX would lose text."""
        text = re.sub(r"\\(?:[\"'`^~=.] ?\{?\w\}?|\w+(?:\{\w?\})?|\W)", convert, value)
        return " ".join(re.sub('[{}]|^"|"$', "", text).split())

    def convert(command: re.Match[str]) -> str:
        return latex.latex_to_text(command[0])

    source.usual, latex = TEXT, LatexNodes2Text()
    for name in "bibtexparser", "pylatexenc":  # or they print what the error below says
        logging.getLogger(name).addHandler(logging.NullHandler())
    for block in parse_string("".join(pieces)).blocks:
        line = 1 + (block.start_line or 0)
        entry = getattr(block, "ignore_error_block", None) or block  # exports repeat keys
        if isinstance(entry, model.Entry):
            fields = ((field.key.lower(), unmarked(str(field.value))) for field in entry.fields)
            yield line, _row([("key", entry.key), *fields])
        elif isinstance(entry, model.ParsingFailedBlock):
            raise ValueError(f"{source.place(line)}: this is not valid BibTeX; check its braces")


def _row(fields: Iterable[tuple[str, str]]) -> Row:
    values: dict[str, dict[str, None]] = {name: {} for name in TEXT}
    for tag, value in fields:
        values.setdefault(NAMES.get(tag, tag), {})[value] = None
    row = {name: ("\n" if name in TEXT else "; ").join(v) or None for name, v in values.items()}
    year = re.match(r"\d{4}", row.get("year") or "")
    return row | {"year": year[0]} if year else row
