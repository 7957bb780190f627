"""Cold start, the time for one document, and memory over a million calls.

python benchmarks/serving.py DATA [start] [latency] [memory]
"""

import compileall
import json
import os
import statistics
import sys
import time
from collections.abc import Iterator
from itertools import count, islice, pairwise
from pathlib import Path

from harness import (
    RESULTS,
    corpus_files,
    hardware,
    markdown_table,
    parse_parts,
    read_json_lines,
    run,
    update_section,
)

import plsasim as ps

PAGE = "benchmarks/serving.md"
KEPT = RESULTS / "serving"
LANGUAGES = {"English": ("20 Newsgroups", 11_000), "Russian": ("Russian news", 2_000)}
N_TOPICS, N_WORDS, N_DOCUMENTS, N_STARTS = 100, 200, 4000, 5
CALLS = (0, 100_000, 250_000, 500_000, 750_000, 1_000_000)

TRANSFORM = "import plsasim as ps; ps.load('{}').transform([text])"
STARTS = {
    "plsasim": ("English", TRANSFORM.format("English")),
    "gensim": (
        "English",
        "from gensim.models import LdaModel; from gensim.utils import simple_preprocess\n"
        "model = LdaModel.load('gensim', mmap='r')\n"
        "model.get_document_topics(model.id2word.doc2bow(simple_preprocess(text)))",
    ),
    "plsasim, Russian": ("Russian", TRANSFORM.format("Russian")),
    "`plsasim --help`": ("English", "from plsasim.cli import main; sys.argv[1:] = ['-h']; main()"),
}


def prepare(data: Path) -> None:
    """Train the models, and cut documents from the text that they have not seen."""
    from gensim.corpora import Dictionary
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel

    KEPT.mkdir(parents=True, exist_ok=True)
    for language, (name, n_training) in LANGUAGES.items():
        texts = (row["text"] for row in read_json_lines(*corpus_files(data, name)))
        corpus = ps.Corpus.from_texts(islice(texts, n_training))
        words = (word for text in texts for word in text.split())
        documents = [" ".join(islice(words, N_WORDS)) for _ in range(N_DOCUMENTS)]
        (KEPT / f"{language}.json").write_text(json.dumps(documents), "utf-8")
        ps.TopicModel(N_TOPICS).fit(corpus).save(KEPT / language)
        if language == "English":  # a file's size does not depend on the length of training
            counts, terms = corpus.to_matrix(min_count=5)
            sample = Sparse2Corpus(counts[:1000], documents_columns=False)
            LdaModel(sample, N_TOPICS, Dictionary([terms]), random_state=0).save(f"{KEPT}/gensim")


def documents_in(language: str) -> list[str]:
    return json.loads((KEPT / f"{language}.json").read_text("utf-8"))


def start() -> str:
    compileall.compile_dir(ps.__path__[0], quiet=1)  # as pip does
    rows = []
    for name, (language, code) in STARTS.items():
        program = f"import sys; text = sys.argv[1]\n{code}"
        command = [sys.executable, "-c", program, documents_in(language)[0]]
        seconds = statistics.median(run(command, cwd=KEPT).seconds for _ in range(N_STARTS))
        rows.append((name, f"{seconds:.2f}"))
    return markdown_table(["New process", "Seconds"], rows)


def latency() -> str:
    rows = []
    for language in LANGUAGES:
        model, times = ps.load(KEPT / language), []
        for text in documents_in(language):
            started = time.perf_counter()
            model.transform([text])
            times.append(1000 * (time.perf_counter() - started))
        early, late = times[1:101], times[N_DOCUMENTS // 2 :]
        figures = *map(statistics.median, (early, late)), statistics.quantiles(late, n=100)[-1]
        rows.append((language, f"{len(model.terms_):,}", *(f"{ms:.2f}" for ms in figures)))
    header = ["ms a document", "Terms", "First 100: median", "Warm: median", "99th percentile"]
    return markdown_table(header, rows)


def endless_documents() -> Iterator[tuple[str, str]]:
    """Nine in ten are English. Each ends with a word that has never occurred before."""
    texts = {language: documents_in(language) for language in LANGUAGES}
    letters = {"English": "abcdefghij", "Russian": "абвгдежзик"}
    spellings = {name: str.maketrans("0123456789", text) for name, text in letters.items()}
    for i in count():
        language = "English" if i % 10 else "Russian"
        text = texts[language][i // 10 % N_DOCUMENTS]
        yield language, f"{text} {f'{i:07}'.translate(spellings[language])}"


def memory() -> str:
    models = {language: ps.load(KEPT / language) for language in LANGUAGES}
    documents, rows = endless_documents(), []
    for first, end in pairwise(CALLS):
        sizes = []
        for _ in range(first, end, 1000):
            for language, text in islice(documents, 1000):
                models[language].transform([text])
            pages = int(Path("/proc/self/statm").read_text("ascii").split()[1])
            sizes.append(pages * os.sysconf("SC_PAGE_SIZE") / 2**20)
        rows.append((f"{first:,} to {end:,}", f"{statistics.mean(sizes):.0f}", f"{max(sizes):.0f}"))
        print(*rows[-1], file=sys.stderr)
    return markdown_table(["Calls", "Resident MB: mean", "Most"], rows)


def main() -> None:
    parts = {"start": start, "latency": latency, "memory": memory}
    data, names = parse_parts(__doc__, parts, "prepare")
    if names == ["prepare"]:
        return prepare(data)
    if not (KEPT / "Russian").exists():  # in another process, whose memory is not counted as ours
        run([sys.executable, __file__, data, "prepare"])
    for name in names:
        update_section(PAGE, name, parts[name]())
    update_section(PAGE, "hardware", f"Hardware: {hardware()}.")


if __name__ == "__main__":
    main()
