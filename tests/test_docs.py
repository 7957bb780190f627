"""The manual's examples run, its links lead somewhere, and its reference is current."""

import ast
import re
import runpy
import shlex
import shutil
import sys
import warnings
from contextlib import ExitStack, suppress
from functools import cache
from importlib.util import find_spec
from itertools import groupby, pairwise
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from typer.main import get_command

import plsasim as ps
from plsasim.cli import app, main
from tests import manual_inputs

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*/*.md"))]
HAS_SOURCES = (ROOT / "setup.py").exists()  # a wheel is tested beside the manual alone
COMMANDS = get_command(app)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))

# Blocks that are not code, by how they start, and the file that each one is the text of.
NOT_CODE = {"io -> text -> Corpus": None, "energy: oil, natural gas": "seeds.txt"}
# Commands that are not run. Those of plsasim must still parse.
NOT_RUN = {
    r"python3 -m venv |(\.venv/bin/)?pip install ": "installs packages",
    r"\.venv/bin/plsasim demo$": "takes seconds, and tests/cli runs it",
    r"scripts/(test|sanitize|fuzz)\b": "builds the package and tests it",
    r"python benchmarks/|python scripts/train_english": "needs real corpora, and minutes",
    r"dask (scheduler|worker) |plsasim .* --scheduler ": "needs a cluster at another address",
}
# A block that imports one of these runs only where it is installed.
OPTIONAL = {
    "gensim": "a peer in the dev extra, with no wheels for some platforms",
    "dask": "an extra",
    "distributed": "an extra",
    "tomotopy": "a peer that only the benchmarks need",
    "artm": "a peer that needs an old protobuf, and so an environment of its own",
    "pyLDAvis": "not a dependency",
}


class Reader:
    """Follows one page from top to bottom, in the current folder."""

    def __init__(self, page, monkeypatch, stack):
        self.page, self.monkeypatch, self.stack = page, monkeypatch, stack
        self.names = manual_inputs.variables(Path.cwd())

    def follow(self):
        for block in parse(self.page):
            if block.type not in ("fence", "code_block"):
                continue
            if start := next(filter(block.content.startswith, NOT_CODE), None):
                if NOT_CODE[start]:
                    Path(NOT_CODE[start]).write_text(block.content, "utf-8")
            elif block.info == "python":
                self.run_python("\n" * (block.map[0] + 1) + block.content)
            else:
                assert block.info in ("sh", ""), f"cannot run {block.info}:\n{block.content}"
                for words in shell_commands(block.content):
                    self.run_command(words)

    def run_python(self, code):
        """A comment that is a whole Python value must be what its line gives."""
        statements, lines = ast.parse(code, self.page).body, code.splitlines()
        imported = set(re.findall(r"^(?:from|import) (\w+)", code, re.MULTILINE))
        if not all(map(find_spec, imported & OPTIONAL.keys())):
            return
        if "scheduler_address" in code:
            self.names["scheduler_address"] = self.stack.enter_context(cluster()).scheduler_address
        for statement in statements:
            if isinstance(statement, ast.Expr):
                expression = compile(ast.Expression(statement.value), self.page, "eval")
                result = eval(expression, self.names)
                for promised in promised_values(lines[statement.end_lineno - 1]):
                    assert result == promised, f"line {statement.lineno}"
            else:
                exec(compile(ast.Module([statement], []), self.page, "exec"), self.names)
            manual_inputs.rate_sheet(Path.cwd())

    def run_command(self, words):
        is_ours = words[0] in ("plsasim", ".venv/bin/plsasim")
        if any(re.match(pattern, " ".join(words)) for pattern in NOT_RUN):
            if is_ours:
                command, arguments = find_command(words[1:])
                command.make_context("plsasim", arguments)
            return
        assert is_ours, f"neither run nor listed in NOT_RUN: {shlex.join(words)}"
        self.monkeypatch.setattr(sys, "argv", words)
        with pytest.raises(SystemExit) as stop:
            main()
        assert stop.value.code == 0, f"failed: {shlex.join(words)}"
        manual_inputs.rate_sheet(Path.cwd())


@cache
def parse(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def inline(page, *types):
    return [part for block in parse(page) for part in block.children or () if part.type in types]


def shell_commands(script):
    for line in script.replace("\\\n", " ").splitlines():
        for is_joint, words in groupby(shlex.split(line, comments=True), "&&".__eq__):
            if not is_joint:
                yield list(words)


def find_command(words):
    command = COMMANDS
    while words and words[0] in getattr(command, "commands", ()):
        command, words = command.commands[words[0]], words[1:]
    return command, words


def promised_values(line):
    comment = line.partition("  # ")[2]
    with suppress(SyntaxError, ValueError):
        return [] if "..." in comment else [ast.literal_eval(comment)]
    return []


def cluster():
    from distributed import LocalCluster

    ports = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    quiet = {"processes": False, "memory_limit": None, "silence_logs": 100}
    return LocalCluster(n_workers=2, host="127.0.0.1", protocol="tcp://", **ports, **quiet)


def anchors(page):
    """As GitHub makes them."""
    titles = [text.content for kind, text in pairwise(parse(page)) if kind.type == "heading_open"]
    return [re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles]


def links(page):
    """Each local link's file and anchor."""
    for part in inline(page, "link_open", "image"):
        name, _, anchor = (part.attrs.get("href") or part.attrs["src"]).partition("#")
        if "://" not in name:
            yield (page.parent / name if name else page).resolve(), anchor


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    manual_inputs.write_files(folder)
    return folder


@pytest.fixture
def follow(inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "work"))
    monkeypatch.setattr(warnings, "formatwarning", warnings.formatwarning)  # commands replace it
    with ExitStack() as stack:
        yield lambda page: Reader(page, monkeypatch, stack).follow()


@each_page
@pytest.mark.filterwarnings("ignore::UserWarning")  # of too little text for so many topics
def test_the_examples_run(page, follow):
    follow(page)


@pytest.mark.parametrize(
    ("block", "complaint"),
    [
        ("```python\nps.TopicModel(topics=2)\n```", "unexpected keyword"),
        ("```python\nlen(corpus)  # 7\n```", "line 2"),
        ("```sh\nplsasim topics absent.model\n```", "failed"),
        ("```sh\nplsasim fit news.csv --scheduler ADDRESS --no-such\n```", "No such option"),
        ("```ruby\nputs 1\n```", "cannot run ruby"),
        ("    make install", "neither run nor listed"),
    ],
)
def test_a_wrong_or_unknown_example_fails(block, complaint, follow, tmp_path):
    (tmp_path / "page.md").write_text(block, "utf-8")
    with pytest.raises(Exception, match=complaint):
        follow(tmp_path / "page.md")


@each_page
def test_the_names_paths_and_commands_in_the_prose_exist(page):
    for code in (part.content for part in inline(page, "code_inline")):
        assert set(re.findall(r"\bps\.(\w+)", code)) <= set(dir(ps)), code
        source = re.search(r"(?<!\S)(plsasim|csrc|scripts|benchmarks|tests)/[\w./-]*", code)
        assert not (source and HAS_SOURCES) or (ROOT / source[0]).exists(), code
        if code.startswith("plsasim "):
            command, words = find_command(code.split()[1:])
            options = {"--help", *(name for entry in command.params for name in entry.opts)}
            assert {word for word in words if word[:2] == "--"} <= options, code
            assert not (hasattr(command, "commands") and words and words[0].isalpha()), code


@each_page
def test_the_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists() or not (HAS_SOURCES or ROOT / "docs" in target.parents), target
        assert not anchor or anchors(target).count(anchor) == 1, f"{target.name}#{anchor}"


def test_the_readme_lists_every_page():
    assert {page.resolve() for page in PAGES[1:]} <= {target for target, _ in links(PAGES[0])}


def test_the_api_reference_is_complete_and_current():
    script = runpy.run_path(str(ROOT / "scripts" / "api_reference.py"))
    written = script["PAGE"].read_text("utf-8")
    assert written == script["page"](), "run: python scripts/api_reference.py"
    assert sorted(re.findall(r"^### (\w+)", written, re.MULTILINE)) == sorted(ps.__all__)
