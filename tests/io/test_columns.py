import io
import json
import pickle
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from itertools import product

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plsasim as ps
from plsasim.io.columns import Columns
from plsasim.io.saved_columns import pack_columns, unpack_columns

PLAIN = st.one_of(
    st.none(), st.booleans(), st.integers(-(10**30), 10**30), st.text(st.characters(), max_size=5)
)
SCALARS = st.one_of(
    PLAIN,
    st.floats(allow_nan=False),
    st.binary(max_size=5),
    st.dates(),
    st.datetimes(timezones=st.sampled_from([None, timezone.utc])).map(lambda t: t.replace(fold=0)),
    st.times().map(lambda t: t.replace(fold=0)),
    st.timedeltas(timedelta(-9999), timedelta(9999)),
    st.decimals(-(10**20), 10**20, places=3),
    st.uuids(),
)
KEYS = st.sampled_from(["date", "object", "a\nb", "имя"])
VALUES = SCALARS | st.recursive(
    PLAIN, lambda x: st.lists(x) | st.dictionaries(KEYS, x), max_leaves=4
)


def filled(rows):
    columns = Columns()
    for row in rows:
        columns._append(row)
    return columns


@given(st.lists(st.dictionaries(KEYS, VALUES), max_size=4))
def test_values_survive_saving(rows):
    loaded = unpack_columns(pack_columns(filled(rows)), len(rows))
    expected = {name: [row.get(name) for row in rows] for keys in rows for name in keys}
    assert loaded == expected == pickle.loads(pickle.dumps(filled(rows)))
    for name, values in expected.items():  # as 1 equals True
        assert list(map(type, loaded[name])) == list(map(type, values))


def test_a_late_column_is_padded():
    columns = filled([*({"id": number} for number in range(2000)), {"late": "x"}])
    assert columns["late"] == [None] * 2000 + ["x"]
    assert columns["id"] == [*range(2000), None]
    assert unpack_columns(pack_columns(columns), 2001) == columns


def test_it_cannot_be_changed():
    columns = filled([{"id": 1}])
    columns["id"].append(2)
    assert columns["id"] == [1]
    with pytest.raises(TypeError):
        columns["id"] = [2]


def test_a_saved_corpus_needs_a_row_for_each_document(tmp_path):
    replace(ps.Corpus.from_tokens([["a"], ["b"]]), columns=filled([{"id": 1}])).save(tmp_path / "a")
    with pytest.raises(ValueError, match="number of rows"):
        ps.load(tmp_path / "a")


@pytest.mark.parametrize(
    "data",
    [b"\xff", b"5", b"[]", b"[-1]", b"[true]", b'[1,"a"]', b'[2,"a"]\n1,', b"[1,2]\n1,",
     b'[1,"a","a"]\n1,\n1,', b'[1,"a"]\n{"code":1},', b'[1,"a"]\n{"date":1},', b'[1,"a"]\n12',
     b'[1,"a"]\n1,\n', b'[1,"a"]\n1,\n[2,"b"]\n1,', b'[1,"a"]\n{"decimal":"x"},',
     pytest.param(b"[" * 100_000, id="deep")],
)  # fmt: skip
def test_damaged_bytes_of_an_older_format(data):
    with pytest.raises(ValueError, match="damaged"):
        unpack_columns(np.frombuffer(data, np.uint8), 1)


def test_any_changed_byte_is_refused_or_harmless():
    rows = [{"a": "text", "b": 1, "c": [1], "d": datetime(2024, 1, 2)}, {"a": "я", "b": 0.5}]
    data, n_refused = pack_columns(filled(rows)), 0
    for at, change in product(range(len(data)), (1, 128, 255)):
        (changed := data.copy())[at] ^= change
        try:
            assert set(map(len, unpack_columns(changed, 2).values())) <= {2}
        except ValueError:
            n_refused += 1
    assert n_refused > len(data)


@pytest.mark.parametrize(
    ("array", "compression"),
    [(pa.array(["a" * 1000]), "zstd"), (pa.nulls(10**6), None), (pa.array([[None] * 99]), None)],
)
def test_a_file_cannot_claim_more_than_it_holds(array, compression):
    batch, options = (
        pa.record_batch([array], ['"a"']),
        pa.ipc.IpcWriteOptions(compression=compression),
    )
    with pa.ipc.new_stream(file := io.BytesIO(), batch.schema, options=options) as writer:
        writer.write_batch(batch)
    with pytest.raises(ValueError, match="damaged"):
        unpack_columns(np.frombuffer(file.getvalue(), np.uint8), len(array))


@pytest.mark.parametrize("library", ["pandas", "polars"])
@pytest.mark.parametrize("on_disk", [False, True])
def test_columns_make_a_data_frame(tmp_path, library, on_disk):
    (path := tmp_path / "in.csv").write_text("id,text,tag\n007,red fox,a\n8,grey wolf,b\n")
    corpus, table = ps.Corpus.read(path, on_disk=on_disk), {"id": ["007", "8"], "tag": ["a", "b"]}
    corpus.save(tmp_path / "corpus")
    for columns in corpus.columns, corpus[:].columns, ps.load(tmp_path / "corpus").columns:
        frame = pytest.importorskip(library).DataFrame(columns)
        assert {name: frame[name].to_list() for name in frame.columns} == table
        assert columns == {**columns} == columns.copy() == columns | {} == {} | columns == table
        assert (columns != table, json.loads(json.dumps(columns))) == (False, table)
    with pytest.raises(TypeError, match="read-only"):
        corpus.columns["id"] = [1, 2]
