"""What commands print: results on standard output, remarks on standard error."""

import json
import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from plsasim import Corpus, TopicModel
    from plsasim.io.documents import Summary

FEW_FILES = 10


def remark(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def saying_what_is_set_aside(remedy: str = "; --keep-repeats turns this off") -> Iterator[None]:
    import logging

    logger, handler = logging.getLogger("plsasim"), logging.StreamHandler()
    handler.setFormatter(logging.Formatter(f"%(message)s{remedy}."))
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2))


def cosine_objects(near: list[tuple[str, float]]) -> list[dict[str, Any]]:
    return [{"word": word, "cosine": round(cosine, 6)} for word, cosine in near]


def print_scores(scores: dict[str, float | None]) -> None:
    """One line for each count or share."""
    for name, value in scores.items():
        shown = "n/a" if value is None else format(value, "," if isinstance(value, int) else ".4f")
        print(f"{name:<10}{shown:>8}")


def print_table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    columns = []
    for title, *values in zip(header, *rows, strict=True):
        largest = max((abs(value) for value in values if isinstance(value, float)), default=0)
        style = ".3f" if largest < 30 else ",.1f"
        cells = [format(v, style) if isinstance(v, float) else v for v in (title, *values)]
        cells = ["none" if cell is None else str(cell) for cell in cells]
        align = str.ljust if isinstance(values[0], str) else str.rjust
        columns.append([align(cell, max(map(len, cells))) for cell in cells])
    for line in zip(*columns, strict=True):
        print("  ".join(line).rstrip())


def say_read(summary: "Summary", corpus: "Corpus | None" = None, noun: str = "document") -> None:
    """One line on the input, from which a wrong column, encoding or format shows at once."""
    from plsasim import Corpus
    from plsasim.io.text_column import listed

    n_read = summary.n_documents if corpus is None else len(corpus)
    names, columns, units = summary.names, summary.text_columns, summary.units
    files = names[0] if len(names) == 1 else f"{len(names):,} files"
    if not n_read:
        return remark(f"Read no {noun}s from {files}.")
    encodings = [name for name in summary.encodings if not name.lower().startswith("utf-8")]
    if corpus is None or (corpus.language == "und" and summary.sample):
        languages = list(map(_language, Corpus.from_texts(summary.sample).languages))
    else:
        many = len(corpus.languages) > 1
        languages = [_language(code) + f" ({n:,})" * many for code, n in corpus.languages.items()]
    details = [
        encodings and f"encoding {', '.join(encodings)}",
        columns and f"column{'s' * (len(columns) > 1)} {listed(columns)}",
        *(f"one a {unit}" for unit in units),
        "file" in units and n_read < FEW_FILES and "--format text would read one a line",
        summary.n_documents
        and f"{n_read - summary.n_empty:,} with text, {summary.n_empty:,} empty",
        languages and f"in {', '.join(languages[:5])}{'...' * (len(languages) > 5)}",
    ]
    found = f"{n_read:,} {noun}{'s' * (n_read > 1)} from {files}"
    remark(f"Read {found}: {'; '.join(str(detail) for detail in details if detail)}.")


def _language(code: str) -> str:
    from plsasim.text.languages.neutral.codes import NAMES

    return NAMES.get(code, "").title() or ("an undetermined language" if code == "und" else code)


def print_topics(model: "TopicModel", n_terms: int = 10) -> None:
    """One line a topic, with its number and size. Only a terminal gets wrapped lines."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    rows = zip(model.topic_ids_, model.topic_sizes_, model.top_terms(n_terms), strict=True)
    for topic, size, terms in rows:
        start = f"{topic:>3} {size:>6.1%}  "
        # The no-break space keeps a phrase on one line.
        text = ", ".join(term.replace(" ", "\xa0") for term in terms)
        if topic in model._fitted.curation.names:
            text = f"{model._fitted.curation.names[topic]}: {text}"
        lines = textwrap.wrap(text, max(width - len(start), 20), break_on_hyphens=False)
        print(start + f"\n{' ' * len(start)}".join(lines).replace("\xa0", " "))
    if (rest := 1 - model.topic_sizes_.sum()) > 1e-6:
        print(f"{'':>3} {rest:>6.1%}  (no topic: the hidden ones)")
