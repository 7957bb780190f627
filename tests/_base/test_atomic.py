import os
import subprocess
import sys

import pytest

import plsasim as ps
from plsasim._base.storage.atomic import replacing

KILLED = """
import os
from plsasim._base.storage.atomic import replacing
with replacing("model") as temporary:
    temporary.write_text("half")
    os.kill(os.getpid(), 9)
"""


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_a_killed_writer_leaves_nothing(tmp_path):
    try:
        os.close(os.open(tmp_path, os.O_TMPFILE | os.O_RDWR))
    except (AttributeError, OSError):
        pytest.skip("needs files without names")
    (tmp_path / "model").write_text("old")
    assert (
        subprocess.run([sys.executable, "-c", KILLED], cwd=tmp_path, timeout=120).returncode == -9
    )
    assert contents(tmp_path) == {"model": "old"}


@pytest.mark.parametrize("lacking", ["nothing", "O_TMPFILE", "link"])
def test_a_file_is_replaced_whatever_the_system_lacks(tmp_path, monkeypatch, lacking):
    def refuse(*_, **__):
        raise PermissionError

    if lacking == "link":
        monkeypatch.setattr(os, "link", refuse)
    else:
        monkeypatch.delattr(os, lacking, raising=False)
    with replacing(tmp_path / "model") as temporary:
        temporary.write_text("new")
    with pytest.raises(KeyError), replacing(tmp_path / "model") as temporary:
        temporary.write_text("half")
        raise KeyError
    assert contents(tmp_path) == {"model": "new"}


def test_a_read_only_file_is_refused_even_to_root(tmp_path):
    (path := tmp_path / "model").write_text("old")
    path.chmod(0o444)
    with pytest.raises(PermissionError, match="model: it is read-only"):
        ps.Analyzer().save(path)
    assert contents(tmp_path) == {"model": "old"}
    path.chmod(0o644)
    ps.Analyzer().save(path)
    assert ps.load(path) == ps.Analyzer()
