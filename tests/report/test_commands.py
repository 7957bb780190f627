from pathlib import Path

from tests.cli.conftest import plsasim as plsasim


def test_fit_and_report_write_the_same_page(plsasim, source):
    plsasim("fit", source, "-t", 3, "-o", "model", "--report", "first.html")
    plsasim("report", "model", source, "-o", "second.html")
    assert Path("first.html").read_bytes() == Path("second.html").read_bytes()
    assert b"secret" in Path("first.html").read_bytes()


def test_excerpts_can_be_left_out(plsasim, source):
    for command in (
        ["fit", source, "-t", 3, "-o", "model", "--no-excerpts", "--report"],
        ["report", "model", source, "--no-excerpts", "-o"],
        ["report", "model", "--title", "Mine", "-o"],
    ):
        plsasim(*command, "page.html")
        assert b"secret" not in Path("page.html").read_bytes()
    assert b"<title>Mine</title>" in Path("page.html").read_bytes()


def test_a_bad_destination_is_refused_before_any_work(plsasim, source):
    assert "--report would overwrite" in plsasim("fit", source, "--report", source, fails=True)
    assert "same file" in plsasim("fit", source, "-o", "a", "--report", "./a", fails=True)
    assert "no folder" in plsasim("report", "model", "-o", "absent/page.html", fails=True)
