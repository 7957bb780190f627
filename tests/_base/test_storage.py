import gzip
import io
import json
import os
import pickle
import stat
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save, save_file

import plsasim as ps
from plsasim._base.runtime import memory, pages
from plsasim._base.storage import file_format as storage
from tests.samples import themed_texts

TEXTS = themed_texts(per_theme=8)
RELEASED = Path(__file__).with_name("released")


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


def altered(name, change, folder):
    """A copy of a released file, under a valid checksum."""
    (path := folder / name).write_bytes((RELEASED / f"{name}-2.plsasim").read_bytes())
    rewrite(path, change)
    return path


def split(content):
    start = 8 + int.from_bytes(content[:8], "little")
    return json.loads(content[8:start]), content[start:]


def joined(header, data, shift=0):
    """The arrays start `shift` bytes after a multiple of 8."""
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8 + shift)
    return len(text).to_bytes(8, "little") + text + data


def is_mapped(array):
    return pages.mapped_file(array) is not None


class Trickle(io.RawIOBase):
    """Like a socket: it cannot seek, and moves a few bytes a call."""

    def __init__(self, content=b""):
        self.content = bytearray(content)

    def write(self, data):
        self.content += data[:100]
        return len(data[:100])

    def readinto(self, buffer):
        size = min(100, len(self.content))
        buffer[:size], self.content = self.content[:size], self.content[size:]
        return size


@pytest.mark.parametrize(
    "given_as",
    [
        bytes,
        bytearray,
        lambda content: memoryview(b"x" + content)[1:],
        io.BytesIO,
        Trickle,
        lambda content: gzip.GzipFile(fileobj=io.BytesIO(gzip.compress(content))),
    ],
)
def test_bytes_and_file_objects_load(model, saved, given_as):
    loaded = ps.load(given_as(saved.read_bytes()))
    assert (loaded.transform(TEXTS) == model.transform(TEXTS)).all()
    assert loaded._fitted.topics.phi.flags.aligned
    assert not loaded._fitted.topics.phi.flags.writeable
    with pytest.raises(ValueError, match="given to load is damaged"):
        ps.load(given_as(saved.read_bytes()[:-1]))


def test_an_open_file_is_used_from_where_it_stands_and_stays_open(model, saved):
    with saved.with_name("both").open("w+b") as file:
        file.write(b"prefix")
        model.save(file)
        file.seek(6)
        assert ps.load(file).top_terms() == model.top_terms()
        file.seek(5)
        with pytest.raises(ValueError, match="both is damaged"):
            ps.load(file)


def test_a_file_object_gets_the_bytes_that_a_path_does(model, saved):
    model.save(whole := io.BytesIO())
    model.save(slowly := Trickle())
    assert whole.getvalue() == slowly.content == saved.read_bytes()


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe_loads(model, saved):
    os.mkfifo(pipe := saved.with_name("pipe"))
    threading.Thread(target=pipe.write_bytes, args=[saved.read_bytes()], daemon=True).start()
    assert ps.load(pipe).top_terms() == model.top_terms()


@pytest.mark.parametrize("wrong", [io.StringIO(), None, 3])
def test_other_sources_and_destinations_are_refused(model, wrong):
    with pytest.raises(TypeError, match="opened with 'rb'"):
        ps.load(wrong)
    with pytest.raises(TypeError, match="opened with 'wb'"):
        model.save(wrong)


@pytest.mark.parametrize("name", sorted(path.name for path in RELEASED.iterdir()))
def test_the_bytes_are_those_that_safetensors_writes(name):
    arrays, content = load_file(RELEASED / name), (RELEASED / name).read_bytes()
    metadata = split(content)[0]["__metadata__"]
    assert b"".join(storage.file_parts(arrays, metadata)) == save(arrays, metadata)


def test_a_loaded_model_outlives_what_happens_to_its_file_or_buffer(model, saved):
    buffer = bytearray(saved.read_bytes())
    loaded = ps.load(saved), ps.load(buffer)
    buffer[:] = bytes(len(buffer))
    for content in (buffer, b""):
        saved.write_bytes(content)  # in place, as cp does
        assert all((each.transform(TEXTS) == model.transform(TEXTS)).all() for each in loaded)


def test_copied_arrays_start_a_cache_line(saved):
    topics = ps.load(saved)._fitted.topics
    assert {a.ctypes.data % 64 for a in (topics.phi, topics.sizes, topics.term_counts)} == {0}


@pytest.mark.parametrize("name", sorted(path.name for path in RELEASED.iterdir()))
def test_no_type_depends_on_its_file(name, tmp_path):
    (path := tmp_path / name).write_bytes((RELEASED / name).read_bytes())
    loaded = ps.load(path)
    loaded.save(before := io.BytesIO())
    path.write_bytes(bytes(path.stat().st_size))
    loaded.save(after := io.BytesIO())
    assert after.getvalue() == before.getvalue()


@pytest.mark.parametrize("read", [ps.load, ps.WordVectors.read])
def test_large_vectors_outlive_a_copy_over_their_file(read, tmp_path):
    rows = np.random.default_rng(0).random((2048, 1024), np.float32)
    ps.WordVectors.from_arrays(map(str, range(2048)), rows).save(path := tmp_path / "vectors")
    loaded = read(path)
    path.write_bytes(bytes(path.stat().st_size))
    assert np.array_equal(loaded.vectors_, rows)


def test_a_file_is_mapped_on_request_or_past_the_memory_budget(saved, monkeypatch):
    assert is_mapped(ps.load(saved, mmap=True)._fitted.topics.phi)
    monkeypatch.setattr(memory, "SMALLEST_BUDGET", 0)
    monkeypatch.setattr(memory, "machine_memory", lambda: 2 * saved.stat().st_size)
    assert not is_mapped(ps.load(saved)._fitted.topics.phi)
    monkeypatch.setattr(memory, "machine_memory", lambda: saved.stat().st_size)
    assert is_mapped(ps.load(saved)._fitted.topics.phi)
    assert not is_mapped(ps.load(saved, mmap=False)._fitted.topics.phi)
    with pytest.raises(ValueError, match="needs the path"):
        ps.load(saved.read_bytes(), mmap=True)


@pytest.mark.parametrize("shift", [1, 4])
def test_arrays_that_a_file_misaligns_are_copied(saved, shift):
    saved.write_bytes(joined(*split(saved.read_bytes()), shift))
    topics = ps.load(saved, mmap=True)._fitted.topics
    assert topics.sizes.flags.aligned
    assert topics.phi.flags.aligned


def test_saving_and_loading_copy_no_large_array(tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "SLICE_BYTES", 2**16)
    vectors = ps.WordVectors.from_arrays(["word"], np.ones((1, 2**21)))
    tracemalloc.start()
    try:
        with (tmp_path / "first").open("wb") as file:
            vectors.save(file)
        ps.load(tmp_path / "first", mmap=True).save(tmp_path / "second")
        assert tracemalloc.get_traced_memory()[1] < vectors.vectors_.nbytes / 8
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "entry",
    [
        {"dtype": "F32", "shape": [2**40], "data_offsets": [0, 2**42]},
        {"dtype": "F32", "shape": [2**40, 0], "data_offsets": [0, 0]},
        {"dtype": "F32", "shape": [-1], "data_offsets": [0, 0]},
        {"dtype": "F32", "shape": [1], "data_offsets": [-4, 0]},
        {"dtype": "F32", "shape": [1], "data_offsets": [0, 4]},
        {"dtype": "O", "shape": [0], "data_offsets": [0, 0]},
        None,
    ],
)
def test_the_header_is_checked_before_the_checksum(saved, entry):
    header, data = split(saved.read_bytes())
    with pytest.raises(ValueError, match=r"is damaged.* \((?!the checksum)"):
        ps.load(joined(header | {"more": entry}, data))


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


def part(state, *names):
    for name in names:
        state = state[name]["state"]
    return state


def filled(value, *names):
    def change(state, arrays):
        array = arrays[part(state, *names[:-1])[names[-1]]["$array"]]
        (array.view(np.uint8) if array.dtype == bool else array).fill(value)

    return change


def repeated_term(*names):
    def change(state, _):
        terms = part(state, *names)["terms"]
        terms[0] = terms[1]

    return change


def updated(*names, **values):
    return lambda state, _: part(state, *names).update(values)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("corpus", filled(2, "lexicon", "kept")),
        ("corpus", lambda state, _: state.update(spare=state["tokens"])),
        ("corpus", updated(languages={"../en": 2})),
        ("corpus", updated("lexicon", grammars=[["../en", []], ["ru", []]])),
        ("corpus", repeated_term("lexicon")),
        ("topicmodel", repeated_term("trained", "curation", "trained")),
        ("topicmodel", filled(0, "trained", "curation", "trained", "sizes")),
        ("wordvectors", filled(np.nan, "subwords", "rows")),
        ("wordvectors", updated("subwords", max_n=2**30)),
        ("wordvectors", updated(n_documents=2**63 - 1)),
        ("adagram", filled(1e-300, "senses", "priors")),
        ("adagram", filled(1e-300, "senses", "kept")),
        ("tematicvec", lambda state, _: state["parameters"].update(topic_model=0.5)),
        ("paraphraseindex", updated(texts=[], ids=None)),
        ("paraphraseindex", filled(1e38, "model", "method", "linear", "weights")),
        ("paraphrasemodel", updated(encoder_dim="x")),
    ],
)
def test_values_that_would_fail_later_are_refused(tmp_path, name, change):
    with pytest.raises(ValueError, match=f"{name} is damaged"):
        ps.load(altered(name, change, tmp_path))


def test_a_topic_without_terms_can_be_reported(saved):
    rewrite(saved, filled(0, "trained", "curation", "trained", "phi"))
    ps.write_report(ps.load(saved), None, page := saved.with_name("report.html"))
    assert page.stat().st_size


@pytest.mark.parametrize("values", [{"iteration": -(2**62)}, {"history": [[1, -1e9]]}])
def test_a_checkpoints_progress_is_checked(tmp_path, values):
    class Stop(ps.Regularizer):
        def term_offsets(self, state):
            if state.iteration in (2, -(2**62)):
                raise InterruptedError

    model, path = ps.TopicModel(2, max_iter=4, regularizers=[Stop()]), tmp_path / "checkpoint"
    with pytest.raises(InterruptedError):
        model.fit(TEXTS, checkpoint=path, checkpoint_every=0)
    rewrite(path, lambda state, _: state["progress"].update(values))
    with pytest.raises(ValueError, match="checkpoint is damaged"):
        model.fit(TEXTS, checkpoint=path)


def test_a_file_does_not_choose_the_threads(saved):
    rewrite(saved, lambda state, _: state["parameters"].update(n_threads=1024))
    assert ps.load(saved).n_threads is None


def test_a_loaded_model_opens_no_path_among_its_parameters(tmp_path):
    (lists := tmp_path / "lists.txt").write_text("oil: barrel tanker\n", encoding="utf-8")
    untrained = ps.ParaphraseModel("tematicvec", seeds=[str(lists)])
    for model in (ps.TematicVec(str(lists)), untrained):
        model.save(tmp_path / "model")
        loaded = ps.load(tmp_path / "model")
        assert loaded.seeds == model.seeds
        with pytest.raises(ValueError, match="opens none by itself"):
            loaded.check_parameters()
        loaded.set_params(seeds=model.seeds).check_parameters()
    untrained.index(["Crude oil."]).save(tmp_path / "index")
    lists.unlink()
    assert ps.load(tmp_path / "index").match("crude oil").position == 0


@pytest.mark.parametrize("error", [KeyboardInterrupt, OSError])
def test_a_failed_save_leaves_the_old_file_and_nothing_else(model, saved, monkeypatch, error):
    def fail(arrays, metadata):
        yield b"half"
        raise error

    before = saved.read_bytes()
    monkeypatch.setattr(storage, "file_parts", fail)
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
