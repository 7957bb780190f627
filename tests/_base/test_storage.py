import json
import os
import pickle
import stat
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import plsasim as ps
from plsasim._base import storage
from tests.samples import themed_texts

TEXTS = themed_texts(per_theme=8)


@pytest.fixture(scope="module")
def model():
    return ps.TopicModel(3).fit(TEXTS)


@pytest.fixture
def saved(model, tmp_path):
    model.save(tmp_path / "model")
    return tmp_path / "model"


def rewrite(path, change, version=storage.FORMAT_VERSION):
    """Alter a file and give it a valid checksum."""
    arrays = load_file(path)
    manifest = json.loads(arrays["manifest"].tobytes())
    change(manifest["state"], arrays)
    arrays["manifest"] = np.frombuffer(json.dumps(manifest).encode(), np.uint8)
    save_file(arrays, path, {"plsasim": f"{version} {storage._checksum(arrays)}"})


@pytest.mark.parametrize("as_type", [str, Path])
def test_any_folder_name(model, tmp_path, as_type):
    (tmp_path / "модели").mkdir()
    model.save(path := as_type(tmp_path / "модели" / "주제 1"))
    assert ps.load(path).top_terms() == model.top_terms()
    assert [entry.name for entry in (tmp_path / "модели").iterdir()] == ["주제 1"]


def test_a_loaded_model_saves_the_same_bytes_over_its_own_file(saved):
    before, loaded = saved.read_bytes(), ps.load(saved)
    loaded.save(saved)
    assert saved.read_bytes() == before
    assert loaded.transform(TEXTS).shape == (len(TEXTS), 3)


def test_every_cut_and_flipped_bit_is_noticed(saved):
    content = saved.read_bytes()
    for position in [*range(0, 400, 3), *range(400, len(content), 97)]:
        flipped = content[:position] + bytes([content[position] ^ 4]) + content[position + 1 :]
        for damaged in (content[:position], flipped):
            saved.write_bytes(damaged)
            with pytest.raises(ValueError, match=r"model (is damaged|has format version)"):
                ps.load(saved)


def test_other_files_are_refused(tmp_path):
    (tmp_path / "pickled").write_bytes(pickle.dumps({"a": 1}))
    save_file({"weights": np.ones(3)}, tmp_path / "tensors")
    for name in ("pickled", "tensors"):
        with pytest.raises(ValueError, match=f"{name} is damaged, or was not saved by plsasim"):
            ps.load(tmp_path / name)
    with pytest.raises(FileNotFoundError, match="absent"):
        ps.load(tmp_path / "absent")
    with pytest.raises(IsADirectoryError):
        ps.load(tmp_path)


def test_a_newer_format_is_refused(saved):
    rewrite(saved, lambda state, arrays: None, storage.FORMAT_VERSION + 1)
    with pytest.raises(ValueError, match="upgrade plsasim"):
        ps.load(saved)


def spoil(name, value):
    def change(state, arrays):
        state = state["lexicon"]["state"] if name in ("term_ids", "tags") else state
        arrays[state[name]["$array"]][1] = value

    return change


@pytest.mark.parametrize(
    "change",
    [
        spoil("tokens", -1),
        spoil("tokens", 10**6),
        spoil("offsets", 10**6),
        spoil("offsets", 500),
        spoil("term_ids", 10**6),
        spoil("tags", 99),
        lambda state, _: state.update(lexicon=None),
    ],
)
def test_indices_are_checked_even_under_a_valid_checksum(tmp_path, change):
    ps.Corpus.from_texts(TEXTS).save(tmp_path / "corpus")
    rewrite(tmp_path / "corpus", change)
    with pytest.raises(ValueError, match=r"is damaged.*invalid"):
        ps.load(tmp_path / "corpus")


@pytest.mark.parametrize(
    "change",
    [
        lambda state, _: state["trained"]["state"]["curation"]["state"]["trained"]["state"][
            "terms"
        ].append("more"),
        lambda state, _: state["trained"]["state"]["curation"]["state"]["barred"].append(
            [0, 10**6]
        ),
        lambda state, _: state["trained"]["state"]["curation"].update({"$kind": "Popen"}),
        lambda state, _: state["trained"]["state"]["mergers"][0]["state"]["phrases"].append([]),
        lambda _, arrays: arrays["array0"].fill(np.nan),
    ],
)
def test_a_models_parts_are_checked(saved, change):
    rewrite(saved, change)
    with pytest.raises(ValueError, match="is damaged"):
        ps.load(saved)


@pytest.mark.parametrize("error", [KeyboardInterrupt, OSError])
def test_a_failed_save_leaves_the_old_file_and_nothing_else(model, saved, monkeypatch, error):
    def fail(arrays, path, metadata):
        path.write_bytes(b"half")
        raise error

    before = saved.read_bytes()
    monkeypatch.setattr(storage, "save_file", fail)
    with pytest.raises(error):
        model.save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_permissions_are_the_usual_ones_and_then_stay(model, saved):
    (plain := saved.with_name("plain")).touch()
    assert saved.stat().st_mode == plain.stat().st_mode
    saved.chmod(0o600)
    model.save(saved)
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600


def test_a_missing_folder_is_named(model, tmp_path):
    with pytest.raises(FileNotFoundError, match="no folder"):
        model.save(tmp_path / "absent" / "model")
