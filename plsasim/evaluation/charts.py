"""A sweep over the number of topics, drawn for a terminal and as SVG."""

import math
import textwrap
from collections.abc import Iterator
from html import escape
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from plsasim.evaluation.sweep import Sweep

BAR = 14  # characters
WIDTH, HEIGHT = 320, 250  # of a panel
LEFT, RIGHT, TOP, BOTTOM = 58, 302, 46, 208  # of its plot
INK, FAINT, LINE, MARK = "#1f2933", "#616e7c", "#2563a8", "#c2410c"
PANELS = {
    "perplexity": ("Held-out perplexity", "lower is better"),
    "quality": ("Quality", "NPMI times diversity; higher is better"),
    "n_distinct": ("Distinct topics", "that held-out text tells apart"),
}


def text_chart(sweep: "Sweep") -> str:
    def bars(values: list[float]) -> list[str]:
        steps = np.interp(values, [0, max(values) or 1], [0, BAR])
        return [("█" * round(step)).ljust(BAR) for step in steps]

    trials = sweep.trials
    lines = [f"topics  distinct  perplexity {'':{BAR}}    NPMI  diversity  quality"]
    perplexities, qualities = (
        bars([t.perplexity for t in trials]),
        bars([t.quality for t in trials]),
    )
    for trial, perplexity, quality in zip(trials, perplexities, qualities, strict=True):
        lines.append(
            f"{trial.n_topics:6}{trial.n_distinct:10}{trial.perplexity:12,.1f} {perplexity}"
            f"{trial.npmi:8.3f}{trial.diversity:11.2f}{trial.quality:9.3f} {quality.rstrip()}"
        )
    advice = f"Recommended: {sweep.n_topics} topics. {sweep.reason}"
    return "\n".join([*lines, "", *textwrap.wrap(advice, 80)])


def svg_chart(sweep: "Sweep") -> str:
    width, height = WIDTH * len(PANELS), HEIGHT + 76
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="system-ui, sans-serif" role="img">',
        "<title>Quality against the number of topics</title>",
        '<rect width="100%" height="100%" fill="white"/>',
        _text(20, 30, f"Recommended: {sweep.n_topics} topics", 18, MARK, "start"),
        _text(20, 50, sweep.reason, 12, FAINT, "start"),
    ]
    for number, field in enumerate(PANELS):
        parts += [f'<g transform="translate({number * WIDTH} 70)">', *_panel(sweep, field), "</g>"]
    return "\n".join([*parts, "</svg>\n"])


def _panel(sweep: "Sweep", field: str) -> Iterator[str]:
    sizes = [trial.n_topics for trial in sweep.trials]
    values = [getattr(trial, field) for trial in sweep.trials]
    ticks = _ticks(min(values) if field == "perplexity" else 0, max(values))

    def x(size: float) -> float:
        return round(np.interp(math.log(size), np.log([sizes[0], sizes[-1]]), [LEFT, RIGHT]), 1)

    def y(value: float) -> float:
        return round(np.interp(value, [ticks[0], ticks[-1]], [BOTTOM, TOP]), 1)

    title, remark = PANELS[field]
    yield _text(LEFT, 16, title, 14, INK, "start")
    yield _text(LEFT, 32, remark, 11, FAINT, "start")
    for tick in ticks:
        yield f'<path d="M{LEFT} {y(tick)}H{RIGHT}" stroke="#e4e7eb"/>'
        yield _text(LEFT - 8, y(tick) + 4, f"{tick:,g}", 11, FAINT, "end")
    labelled = -math.inf
    for size in sizes:
        if x(size) - labelled >= 6 * len(str(size)) + 4:
            yield _text(labelled := x(size), BOTTOM + 17, str(size), 11, FAINT, "middle")
    yield _text((LEFT + RIGHT) / 2, BOTTOM + 34, "topics", 11, FAINT, "middle")
    yield f'<path d="M{x(sweep.n_topics)} {TOP}V{BOTTOM}" stroke="{MARK}" stroke-dasharray="4 3"/>'
    points = " ".join(f"{x(size)},{y(value)}" for size, value in zip(sizes, values, strict=True))
    yield f'<polyline points="{points}" fill="none" stroke="{LINE}" stroke-width="2"/>'
    for size, value in zip(sizes, values, strict=True):
        tip = f"<title>{size} topics: {value:,.4g}</title>"
        yield f'<circle cx="{x(size)}" cy="{y(value)}" r="3.5" fill="{LINE}">{tip}</circle>'


def _ticks(low: float, high: float) -> list[float]:
    """A few round numbers that span the values."""
    rough = max(high - low, abs(high) / 100, 1e-3) / 5
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = math.floor(low / step)
    return [n * step for n in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _text(x: float, y: float, text: str, size: int, colour: str, anchor: str) -> str:
    style = f'font-size="{size}" fill="{colour}" text-anchor="{anchor}"'
    return f'<text x="{x}" y="{y}" {style}>{escape(text)}</text>'
