import json
from dataclasses import replace
from datetime import timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

import plsasim as ps
from plsasim.text.files import Columns

SCALARS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-(10**30), 10**30),
    st.floats(),
    st.text(st.characters(), max_size=5),
    st.binary(max_size=5),
    st.dates(),
    st.datetimes(timezones=st.sampled_from([None, timezone.utc])).map(lambda t: t.replace(fold=0)),
    st.times().map(lambda t: t.replace(fold=0)),
    st.timedeltas(),
    st.decimals(),
)
KEYS = st.sampled_from(["date", "object", "a\nb", "имя"])
VALUES = st.recursive(SCALARS, lambda x: st.lists(x) | st.dictionaries(KEYS, x), max_leaves=4)


def filled(rows):
    columns = Columns()
    for row in rows:
        columns._append(row)
    return columns


@given(st.lists(st.dictionaries(KEYS, VALUES), max_size=4))
def test_values_survive_saving(rows):
    loaded = Columns.from_bytes(filled(rows).to_array())
    expected = {name: [row.get(name) for row in rows] for keys in rows for name in keys}
    assert repr(dict(loaded)) == repr(expected)  # repr tells 1 from True, and NaN equals itself
    assert loaded.n_rows == len(rows)


def test_a_late_column_is_padded_and_storage_is_compact():
    columns = filled([*({"id": number} for number in range(2000)), {"late": "x"}])
    assert columns["late"] == [None] * 2000 + ["x"]
    assert columns["id"] == [*range(2000), None]
    assert len(columns.to_array()) < 10 * 2001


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
    [b"", b"\xff", b"5", b"[]", b"[-1]", b"[true]", b'[1,"a"]', b'[2,"a"]\n1,', b"[1,2]\n1,",
     b'[1,"a","a"]\n1,\n1,', b'[1,"a"]\n{"code":1},', b'[1,"a"]\n{"date":1},', b'[1,"a"]\n12',
     b'[1,"a"]\n1,\n', b'[1,"a"]\n1,\n[2,"b"]\n1,', b'[1,"a"]\n{"decimal":"x"},',
     pytest.param(b"[" * 100_000, id="deep")],
)  # fmt: skip
def test_damaged_bytes(data):
    with pytest.raises(ValueError, match="damaged"):
        Columns.from_bytes(data)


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
