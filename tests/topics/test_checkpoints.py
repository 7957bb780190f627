import errno
import subprocess
import sys

import numpy as np
import pytest

import plsasim as ps
from plsasim._base.runtime.pages import mapped_file
from plsasim.topics.training.checkpoints import Checkpoint
from plsasim.topics.training.engine import Engine
from tests.samples import planted, themed_texts

COUNTS = planted(n_documents=600)[1]
TEXTS = themed_texts(per_theme=30)


def run(model, X, path, monkeypatch, stop_after=None, **options):
    """The number of iterations that `fit` makes. Only the last before the stop is saved."""
    made, iterate, save = [], Engine.iterate, Checkpoint.save

    def counted(*arguments, **keywords):
        if len(made) == stop_after:
            raise KeyboardInterrupt
        made.append(iterate(*arguments, **keywords))

    with monkeypatch.context() as patch:
        patch.setattr(Engine, "iterate", counted)
        patch.setattr(Checkpoint, "save", lambda *a: len(made) == stop_after and save(*a))
        try:
            model.fit(X, checkpoint=path, checkpoint_every=0, **options)
        except KeyboardInterrupt:
            assert path.exists()
    return len(made)


@pytest.mark.parametrize(
    ("options", "X", "stops"),
    [
        ({}, COUNTS, [1, 2, 7, 10, 15]),
        ({"n_topics": 200}, COUNTS, [9]),
        ({"algorithm": "plsa", "tol": 0, "max_iter": 9}, COUNTS, [3, 4]),
        ({"phrases": "iter", "tol": 0, "max_iter": 20, "modalities": {"tag": 1}}, TEXTS, [5, 25]),
        ({"algorithm": "wntm", "max_iter": 20, "regularizers": [ps.Sparse()]}, TEXTS, [11]),
    ],
    ids=["lda", "active topics", "plsa", "iter", "wntm"],
)
def test_a_stopped_fit_resumes_and_ends_the_same(options, X, stops, tmp_path, monkeypatch):
    path, columns = tmp_path / "fit.checkpoint", {"tag": np.arange(len(TEXTS)) % 3}
    whole = ps.TopicModel(**(options := {"n_topics": 5} | options))
    n_in_all = run(whole, X, path, monkeypatch, columns=columns)
    for stop in np.diff([0, *stops]):
        run(ps.TopicModel(**options), X, path, monkeypatch, stop, columns=columns)
    resumed = ps.TopicModel(**options, n_threads=1)
    assert run(resumed, X, path, monkeypatch, columns=columns) == n_in_all - stops[-1]
    np.testing.assert_array_equal(resumed.components_, whole.components_)
    assert (resumed.n_iter_, resumed.history_) == (whole.n_iter_, whole.history_)
    assert list(tmp_path.iterdir()) == []


def test_the_documents_counters_are_resumed_from_the_disk(tmp_path, monkeypatch):
    model, path, mapped = ps.TopicModel(5, max_iter=5), tmp_path / "c", []
    run(model, COUNTS, path, monkeypatch, 3)
    monkeypatch.setattr(
        Engine, "restore", lambda _, state: mapped.append(bool(mapped_file(state["documents"])))
    )
    run(model, COUNTS, path, monkeypatch)
    assert mapped == [True]


def test_a_random_seed_is_the_stopped_fits(tmp_path, monkeypatch):
    model, path = ps.TopicModel(5, max_iter=20, tol=0, random_state=None), tmp_path / "c"
    run(model, COUNTS, path, monkeypatch, 15)
    assert run(model, COUNTS, path, monkeypatch) == 5


@pytest.mark.parametrize(
    ("options", "X"),
    [({"random_state": 1}, COUNTS), ({"regularizers": [ps.Smooth()]}, COUNTS), ({}, COUNTS[::-1])],
)
def test_another_fits_checkpoint_is_refused_and_kept(options, X, tmp_path, monkeypatch):
    run(ps.TopicModel(5), COUNTS, path := tmp_path / "c", monkeypatch, 3)
    before = path.read_bytes()
    with pytest.raises(ValueError, match="other documents or settings"):
        ps.TopicModel(5, **options).fit(X, checkpoint=path, checkpoint_every=0)
    assert path.read_bytes() == before


def test_no_other_file_is_overwritten(tmp_path):
    ps.TopicModel(2, max_iter=1).fit(COUNTS).save(model := tmp_path / "model")
    (notes := tmp_path / "notes").write_text("mine, all mine")
    for path, message in (model, "holds a TopicModel"), (notes, "not saved by plsasim"):
        with pytest.raises(ValueError, match=message):
            ps.TopicModel(2).fit(COUNTS, checkpoint=path)
        assert path.exists()


def test_a_checkpoint_that_cannot_be_written_does_not_cost_the_fit(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Checkpoint, "save", full)
    with pytest.warns(UserWarning, match="No space left"):
        model = ps.TopicModel(2, max_iter=3).fit(
            COUNTS, checkpoint=tmp_path / "c", checkpoint_every=0
        )
    assert model.n_iter_ == 3


KILLED = """
import os, sys
from plsasim.cli import main
from plsasim.topics.training.engine import Engine
iterate = Engine.iterate
Engine.iterate = lambda e, *a, **k: os._exit(9) if e.iteration == 5 else iterate(e, *a, **k)
main()
"""


def test_the_command_resumes_after_a_kill(tmp_path):
    (tmp_path / "texts.txt").write_text("\n".join(TEXTS), "utf-8")
    fit = ["fit", "texts.txt", "--topics", "3", "--algorithm", "lda", "--max-iter", "10"]
    saving = [*fit, "-o", "resumed", "--checkpoint", "c", "--checkpoint-every", "0"]

    def status(*arguments):
        return subprocess.run([sys.executable, *arguments], cwd=tmp_path, timeout=300).returncode

    assert status("-c", KILLED, *saving) == 9
    assert ps.load(tmp_path / "c").progress["iteration"] == 5
    assert status("-m", "plsasim", *saving) == status("-m", "plsasim", *fit, "-o", "whole") == 0
    assert (tmp_path / "resumed").read_bytes() == (tmp_path / "whole").read_bytes()
    assert not (tmp_path / "c").exists()
