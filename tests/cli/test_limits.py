"""Every command refuses input past a limit, in one line and within its budget."""

from pathlib import Path

import pytest

import plsasim as ps
from tests.io.test_limits import AROUND, MEMORY, huge, nested, on_linux, refusal
from tests.matching.messages import LABELS, TEXTS
from tests.samples import themed_texts

COMMANDS = [
    "fit {} -o out",
    "infer topics {} -o out.csv",
    "phrases {}",
    "vectors train {} -o out",
    "intent train {} -o out",
    "intent predict intents {}",
    "paraphrase similarity {}",
    "paraphrase duplicates {}",
]


@pytest.fixture(autouse=True)
def models(plsasim):
    ps.TopicModel(3, max_iter=5).fit(themed_texts(per_theme=12)).save("topics")
    ps.IntentClassifier().fit(TEXTS, LABELS).save("intents")


@on_linux
@pytest.mark.parametrize(
    "command", [*COMMANDS, "fit in.txt -o out --stop-words {}", "fit in.txt -o out --seeds {}"]
)
def test_a_huge_line_is_refused(command):
    Path("in.txt").write_text("\n".join(TEXTS), "utf-8")
    words = command.format(huge(Path("big.csv.bz2"), *AROUND["csv"])).split()
    message = refusal("from plsasim.cli import main\nmain()", *words, "--memory", MEMORY)
    assert message.startswith("plsasim: error: big.csv.bz2")
    assert "the limit is" in message


@pytest.mark.parametrize("depth", [400, 100_000])
@pytest.mark.parametrize("command", [*COMMANDS, "fit deep.json -o out --seeds {}"])
def test_deep_nesting_is_refused(plsasim, command, depth):
    Path("deep.json").write_text(f'{{"text": "a b", "more": {nested(depth, "objects")}}}')
    assert "deep.json" in plsasim(*command.format("deep.json").split(), fails=True)
