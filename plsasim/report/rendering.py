"""Rendering the report and the notebook table."""

import hashlib
import json
from base64 import b64encode
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined, Template
from markupsafe import Markup

from plsasim import __version__
from plsasim._base.storage.atomic import PathLike, check_destination, replacing
from plsasim.report.columns import ColumnChoice, ReportColumns
from plsasim.report.content import report_content
from plsasim.report.documents import Documents
from plsasim.topics.model import TopicModel

SCRIPTS = "elements.js", "terms.js", "charts.js", "map.js", "topic.js", "overview.js", "main.js"


def write_report(
    model: TopicModel,
    corpus: Any,
    path: PathLike,
    *,
    title: str | None = None,
    excerpts: bool = True,
    columns: Any = None,
    embeddings: Any = None,
) -> ColumnChoice:
    """Write one HTML file that shows a model's topics and works offline.

    Contact and card details are masked, and columns that identify people stay out unless named.
    The result lists the columns' names in three fields: `shown`, `personal` and `unused`.

    Parameters
    ----------
    model : TopicModel
    corpus : Corpus, raw texts, counts in the model's columns, or None
        The source of coherence, typical documents and columns. Counts give no excerpts.
    path : str or Path
    title : str
    excerpts : bool
        False keeps all document text and ids out of the file.
    columns : list of str, mapping of name to values, or a data frame
        Columns to show as they are, beside those chosen automatically: names of the corpus's
        own, or new ones with one value a document.
    embeddings : array
        The documents' vectors, for a model that was trained on embeddings and has no encoder.
    """
    if not isinstance(model, TopicModel):
        raise TypeError(f"a report needs a TopicModel, not {type(model).__name__}")
    if not isinstance(title, str | None):
        raise TypeError(f"title must be a string, not {title!r}")
    model._fitted.topics.check_has_terms()
    check_destination(path)
    if corpus is None and columns is not None:
        raise ValueError("columns describe documents, so the report needs the corpus too")
    documents = None if corpus is None else Documents(model, corpus, embeddings)
    chosen = None if documents is None else ReportColumns(documents, columns, excerpts=excerpts)
    content = report_content(model, documents, chosen, excerpts)
    data = json.dumps(content, ensure_ascii=False, separators=(",", ":"), default=_listed)
    script = '"use strict";\n' + "\n".join(map(_source, SCRIPTS))
    page = _template("report.html").render(
        content=content,
        model=model,
        title=title or "Topic report",
        version=__version__,
        # Inside a script element only "<" can start markup, and JSON has it only in strings.
        data=Markup(data.replace("<", "\\u003c")),
        style=Markup(_source("report.css")),
        script=Markup(script),
        script_hash=Markup(b64encode(hashlib.sha256(script.encode()).digest()).decode()),
    )
    with replacing(path) as temporary:
        temporary.write_bytes(page.encode(errors="backslashreplace"))
    return ColumnChoice([], [], []) if chosen is None else chosen.choice()


def _listed(array: Any) -> Any:
    return array.tolist()


def _source(name: str) -> str:
    return (files("plsasim.report") / "page" / name).read_text(encoding="utf-8")


@cache
def _template(name: str) -> Template:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["grouped"] = "{:,}".format
    environment.filters["percent"] = "{:.1%}".format
    return environment.from_string(_source(name))
