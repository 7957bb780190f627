import sys

import pytest

from plsasim.cli import main


@pytest.fixture
def plsasim(tmp_path, monkeypatch, capsys):
    """Runs a command in a scratch folder: its standard output, or its one line of error."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, fails=False):
        monkeypatch.setattr(sys, "argv", ["plsasim", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, run.remarks = capsys.readouterr()
        assert bool(stop.value.code) == fails, run.remarks
        if not fails:
            return out
        assert out == ""
        assert run.remarks.splitlines()[-1].startswith("plsasim: error: ")
        return run.remarks.splitlines()[-1]

    return run
