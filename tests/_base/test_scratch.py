import mmap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plsasim._base.partitions.scratch import ScratchFile, Spool
from plsasim._base.runtime import memory
from plsasim._base.runtime.memory import resolve_memory
from plsasim._base.runtime.pages import mapped_file


@pytest.mark.parametrize(
    ("given", "size"),
    [("2GB", 2**31), (" 1.5 gib", 3 * 2**29), ("300m", 300 * 2**20), (1e9, 10**9), ("1T", 2**40)],
)
def test_sizes(given, size):
    assert resolve_memory(given) == size


@pytest.mark.parametrize("wrong", ["lots", "2", "255MB", "-1GB", "", True, np.nan, np.inf, [2**30]])
def test_what_is_no_size_or_too_small(wrong):
    with pytest.raises(ValueError, match="such as '2GB', of 256MB or more"):
        resolve_memory(wrong)


def test_the_default_is_half_of_the_machine(monkeypatch):
    assert memory.machine_memory() > 2**20
    for machine, budget in (2**33, 2**32), (2**20, memory.SMALLEST_BUDGET):
        monkeypatch.setattr(memory, "machine_memory", lambda machine=machine: machine)
        assert resolve_memory(None) == budget


def test_a_scratch_file_aligns_maps_and_has_no_name(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    file = ScratchFile()
    assert file.append(bytes(mmap.ALLOCATIONGRANULARITY + 3)) == 0
    start = file.append(np.arange(6).reshape(2, 3), 64)
    assert start == mmap.ALLOCATIONGRANULARITY + 64
    np.frombuffer(file.view(start, writable=True), int)[0] = 7
    values, empty = np.frombuffer(file.view(start), int), file.view(5, 5)
    with file.detach() as copy:
        assert copy.read()[start:] == values.tobytes()
    del file
    assert (values.tolist(), values.flags.writeable, len(empty)) == ([7, 1, 2, 3, 4, 5], False, 0)
    assert mapped_file(values) is not None
    del values
    assert not list(tmp_path.iterdir())


@given(st.lists(st.binary(max_size=9)), st.integers(0, 30), st.integers(0, 5))
def test_a_spool_is_the_same_wherever_it_is(parts, limit, start):
    spool, whole = Spool(limit), b"".join(parts)
    for part in parts:
        spool.append(part)
    start = min(start, len(whole))
    assert (spool.size, spool.on_disk) == (len(whole), len(whole) > limit)
    assert spool.array(np.uint8, start).tobytes() == whole[start:]
