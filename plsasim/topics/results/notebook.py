"""A model's topics as a table without scripts, which any notebook shows."""

from html import escape

from plsasim.io.values import encodable
from plsasim.privacy.masking import masked
from plsasim.privacy.people import identifies_people
from plsasim.topics.results.state import ModelState

MOST_ROWS = 50
LEFT = ' style="text-align: left"'
BAR = '<div style="width: {:.1f}px; height: 8px; border-radius: 2px; background: #4e79b5"></div>'


def notebook_table(state: ModelState, top_terms: list[list[str]], seeds: set[str]) -> str:
    """Notebooks get shared, so details are masked, and labels that identify people left out."""
    sizes, labels = state.topics.sizes, state.labels(seeds)
    private = set(labels) if identifies_people("", labels) else set()
    names = {topic: name for topic, name in state.curation.names.items() if name not in private}
    rows, ids = [], state.curation.groups
    for topic, size, terms in zip(ids, sizes, top_terms[:MOST_ROWS], strict=False):
        name = f"<b>{escape(masked(names[topic]))}</b>: " if topic in names else ""
        listed = escape(", ".join(map(masked, terms)))
        rows.append(_row(topic, size, BAR.format(70 * size / sizes.max()), name + listed))
    if (rest := 1 - sizes.sum()) > 1e-6:
        rows.append(_row("", rest, "", "No topic (hidden topics)"))
    caption = f"{len(sizes):,} topic{'s' * (len(sizes) > 1)} over {len(state.topics.terms):,} terms"
    caption += f" (the first {MOST_ROWS} are shown)" * (len(sizes) > MOST_ROWS)
    table = (
        # The classes stop MathJax from reading "$" in a term as a formula.
        '<div class="tex2jax_ignore mathjax_ignore"><table>'
        '<caption style="caption-side: top; text-align: left; color: inherit">'
        f"<b>TopicModel</b>: {caption}</caption><thead><tr><th>Topic</th>"
        f'<th colspan="2"{LEFT}>Share of text</th><th{LEFT}>Top terms</th></tr></thead>'
        f"<tbody>{''.join(rows)}</tbody></table></div>"
    )
    return encodable(table)


def _row(topic: int | str, size: float, bar: str, text: str) -> str:
    return f"<tr><th>{topic}</th><td>{size:.1%}</td><td>{bar}</td><td{LEFT}>{text}</td></tr>\n"
