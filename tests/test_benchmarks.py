"""What the benchmarks do to the manual's tables."""

import importlib
import sys
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[1] / "benchmarks"
pytestmark = pytest.mark.skipif(not FOLDER.exists(), reason="a wheel is tested without them")

TABLE = "| Data | Model | s |\n| --- | --- | --- |\n| news | ours | 1 |\n| news | peer |  |"


@pytest.fixture
def harness(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(FOLDER)
    module = importlib.import_module("harness")
    monkeypatch.setattr(module, "DOCS", tmp_path)
    (tmp_path / "page.md").write_text(f"a\n<!-- t -->\n{TABLE}\n\nA CPU.\n<!-- /t -->\nb", "utf-8")
    yield module
    del sys.modules["harness"]


def test_a_section_is_replaced_and_the_rest_of_its_page_stays(harness, tmp_path):
    harness.update_section("page.md", "t", "new")
    assert (tmp_path / "page.md").read_text("utf-8") == "a\n<!-- t -->\nnew\n<!-- /t -->\nb"


def test_a_partial_run_changes_only_its_own_rows(harness):
    rows = [["mail", "ours", 3], ["news", "ours", 2]]
    table = harness.merged_table("page.md", "t", ["Data", "Model", "s"], rows, 2)
    assert table == TABLE.replace("1", "2") + "\n| mail | ours | 3 |"


def test_rows_under_other_headings_are_dropped(harness):
    assert "news" not in harness.merged_table("page.md", "t", ["Data", "Model", "ms"], [], 2)


def test_an_unknown_part_is_refused_before_any_work(harness, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["benchmark", "data", "speed", "sped"])
    with pytest.raises(SystemExit):
        harness.parse_parts("", ["speed", "size"])
    assert "no part 'sped': choose from speed, size" in capsys.readouterr().err
