import sys
import warnings

import pytest

from plsasim.cli import main
from plsasim.cli.options import word_list


@pytest.mark.parametrize(
    "content",
    [
        "нефть\ncrude oil\n",
        "\ufeff# my list\r\n нефть \r\n\r\ncrude oil",
        '"нефть";\n"crude oil";\n',
        "нефть\tcrude oil",
        '["нефть", "crude oil"]',
    ],
)
def test_word_lists_as_people_save_them(tmp_path, content):
    (path := tmp_path / "words, mine").write_bytes(content.encode())
    assert word_list(str(path)) == ["нефть", "crude oil"]


def test_words_on_the_command_line():
    assert word_list("oil, TCP/IP,") == ["oil", "TCP/IP"]
    assert word_list("a" * 300) == ["a" * 300]
    with pytest.raises(FileNotFoundError):
        word_list("missing.TXT")


@pytest.mark.parametrize(("stream", "argument"), [("stdout", "--help"), ("stderr", "--wrong")])
def test_a_closed_stream_is_not_an_error_and_does_not_leak(stream, argument, capsys, monkeypatch):
    monkeypatch.setattr(warnings, "formatwarning", warnings.formatwarning)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(sys, stream, None)
        patch.setattr(sys, "argv", ["plsasim", argument])
        main()
    assert capsys.readouterr() == ("", "")
