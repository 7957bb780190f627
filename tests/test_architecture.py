"""Each addition that the page on architecture describes works, with one file written."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import plsasim as ps
from tests.estimators import TEXTS

PAGE = (Path(__file__).parents[1] / "docs/development/architecture.md").read_text("utf-8")


def example(name):
    """The block of code that defines it, and the entry that the page gives it in a table."""
    blocks = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    (block,) = (block for block in blocks if re.search(rf"(def|class) {name}\(", block))
    return block, "".join(re.findall(rf'`("{name}": .*?)`', PAGE))


@pytest.fixture
def run_with(tmp_path):
    """Runs code in a process whose package has one more file, or another version of one."""

    def run(path, source, code):
        folder, _, name = path.replace("/", ".", path.count("/") - 1).partition("/")
        (tmp_path / name).write_text(source, "utf-8")
        start = f"import plsasim as ps, plsasim.{folder} as folder\n"
        start += f"folder.__path__.insert(0, {str(tmp_path)!a})\n"
        return subprocess.check_output([sys.executable, "-c", start + code], text=True, timeout=120)

    return run


def with_measure(path, table, name):
    source = (Path(ps.__file__).parent / path).read_text("utf-8")
    function, entry = example(name)
    opening = re.search(rf"^{table}\b.* = {{\n", source, re.MULTILINE)[0]
    return source.replace(opening, f"{function}\n{opening}    {entry},\n")


def test_an_association_measure(run_with):
    code = """
documents = [["a", "b"], ["a", "b"], ["a", "c"], ["a"], ["d", "c"]]
print(*(phrase.score for phrase in ps.collocations(documents, "conditional", min_count=1)))
print(*ps.collocation_table(documents, 2)["conditional"])
print(ps.Phraser("conditional", top=1, min_count=1).fit(documents).phrases_[0].text)
ps.TopicModel(measure="conditional").check_parameters()
"""
    path = "phrases/measures.py"
    printed = run_with(path, with_measure(path, "FORMULAS", "conditional"), code)
    assert printed.splitlines() == ["1.0 0.5 0.25", "0.5", "d c"]


def test_a_coherence_measure(run_with):
    code = """
documents = [["a", "b"], ["c", "d"], ["a", "d"]] * 5
print(*ps.coherence([["a", "b", "c", "d"], ["b", "c"]], documents, "overlap"))
print(ps.evaluate(ps.TopicModel(1, phrases=None).fit(documents), documents).to_dict()["overlap"])
"""
    path = "evaluation/measures.py"
    printed = run_with(path, with_measure(path, "MEASURES", "overlap"), code)
    assert printed.splitlines() == ["0.5 0.0", "0.5"]


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_a_regulariser(method, tmp_path):
    exec(example("FavourPhrases")[0], module := {})

    def share_of_phrases(*regularizers):
        model = ps.TopicModel(2, min_count=2, regularizers=regularizers)
        getattr(model, method)(TEXTS.X).save(tmp_path / "model")
        model = ps.load(tmp_path / "model")
        return (model.topic_sizes_ @ model.components_) @ [" " in term for term in model.terms_]

    assert share_of_phrases(module["FavourPhrases"]()) > 1.05 * share_of_phrases()


def test_a_language(run_with):
    texts = ["La granda hundo havas katojn.", "Mi vidis grandajn hundojn."]
    code = f"""
import io
corpus = ps.Corpus.from_texts({texts}, "eo")
print(*corpus.terms(0))
ps.Phraser("tf", min_count=2).fit(corpus).save(file := io.BytesIO())
print(*ps.load(file.getvalue()).transform(["Ni vidas grandan hundon."]).terms(0), sep=", ")
"""
    printed = run_with("text/languages/esperanto.py", example("EsperantoTagger")[0], code)
    assert printed.splitlines() == ["granda hundo kato", "vidi, granda hundo"]
    assert "katojn" in ps.Corpus.from_texts(texts, "eo").terms(0)  # here, without the module
