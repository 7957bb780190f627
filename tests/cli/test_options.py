import inspect
import sys
import warnings

import pytest

import plsasim as ps
from plsasim.cli import main, senses, starspace, tematicvec, vectors
from plsasim.cli.options import ModelOptions, TextOptions, word_list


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


@pytest.mark.parametrize(
    ("options", "estimator"),
    [
        (vectors.TrainingOptions, ps.WordVectors),
        (senses.SenseOptions, ps.AdaGram),
        (starspace.SpaceOptions, ps.StarSpace),
        (tematicvec.TrainingOptions, ps.TematicVec),
    ],
)
def test_a_command_has_the_defaults_of_its_estimator(options, estimator):
    parameters, own = inspect.signature(estimator).parameters, vars(options())
    assert own == {name: parameters[name].default for name in own}


def test_fit_has_the_defaults_of_the_model_and_the_analyzer():
    assert ModelOptions().model(20, None).get_params() == ps.TopicModel().get_params()
    assert TextOptions().analyzer() == ps.Analyzer()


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
