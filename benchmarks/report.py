"""Time and size of a 100-topic report against the fit, and its errors in a browser.

python benchmarks/report.py DATA [abstracts] [posts] [paragraphs]
"""

import shutil
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from harness import (
    THREADS,
    best_time,
    corpus_files,
    hardware,
    merged_table,
    parse_parts,
    read_json_lines,
    update_section,
)
from playwright.sync_api import sync_playwright

import plsasim as ps

PAGE = "benchmarks/report.md"
N_TOPICS = 100
SHORTEST_PARAGRAPH = 200  # characters
CASES = {  # the corpus, the number of documents, and whether they are its paragraphs
    "abstracts": ("ACL abstracts", 10_000, False),
    "posts": ("20 Newsgroups", 10_000, False),
    "paragraphs": ("UN debates", 200_000, True),
}
QUIET_BROWSER = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


def documents(data: Path, name: str, split: bool) -> Iterator[tuple[str, dict[str, Any]]]:
    for row in read_json_lines(*corpus_files(data, name)):
        text = row.pop("text")
        if split:
            yield from ((p, row) for p in text.split("\n") if len(p) >= SHORTEST_PARAGRAPH)
        else:
            yield text, row


def console_errors(path: Path) -> int | str:
    """Errors and warnings from loading the page and opening every topic."""
    if not (chromium := shutil.which("chromium")):
        return "no Chromium"
    errors: list[Any] = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER).new_page()
        page.on("console", errors.append)
        page.on("pageerror", errors.append)
        page.goto(path.as_uri())
        page.evaluate("""async () => {
            for (const link of document.querySelectorAll("#topics a")) {
                link.click();
                await new Promise((done) => addEventListener("hashchange", done, { once: true }));
            }
        }""")
        page.fill("#search", "world")
    return len(errors)


def measure(data: Path, case: str, path: Path) -> list[Any]:
    name, size, split = CASES[case]
    texts, rows = zip(*islice(documents(data, name, split), size), strict=True)
    columns = {key: [row[key] for row in rows] for key in rows[0]}
    corpus = ps.Corpus.from_texts(texts, n_threads=THREADS)
    model = ps.TopicModel(N_TOPICS, n_threads=THREADS, verbose=False)
    fit = best_time(lambda: model.fit(corpus))
    report = best_time(lambda: ps.write_report(model, corpus, path, columns=columns))
    return [
        f"{name}, {case}" if split else name,
        f"{len(corpus):,}",
        f"{fit:.2f} s",
        f"{report:.2f} s",
        f"{path.stat().st_size / 1e6:.1f} MB",
        console_errors(path),
    ]


def main() -> None:
    data, cases = parse_parts(__doc__, CASES)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "report.html"
        rows = [measure(data, case, path) for case in cases]
    header = ["Corpus", "Documents", "Fit", "Report", "Size", "Console errors"]
    table = merged_table(PAGE, "report", header, rows, 1)
    update_section(PAGE, "report", f"{table}\n\nHardware: {hardware()}.")


if __name__ == "__main__":
    main()
