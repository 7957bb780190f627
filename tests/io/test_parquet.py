import struct
from datetime import datetime, timedelta
from decimal import Decimal
from uuid import UUID

import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest

import plsasim as ps
from plsasim.io.columns import Columns
from plsasim.io.reading import read_documents, read_options
from plsasim.io.writing import write_table
from tests.io.test_reading import read


def copied(source, destination):
    columns, options = Columns(), read_options()
    list(read_documents(source, options, columns=columns, keep_text=True))
    write_table(destination, columns, types=options.summary.types)
    return destination


def test_a_folder_gives_the_rows_of_a_data_set(save, tmp_path):
    table = {"text": ["a", "b", "c"], "year": [2020, 2021, None], "city": ["São Paulo", "a/b", "x"]}
    pq.write_to_dataset(pa.table(table), folder := tmp_path / "set", ["year", "city"])
    pq.write_metadata(pa.table(table).schema, folder / "_metadata")
    for name in "_SUCCESS", "_delta_log/0.json", "._SUCCESS.crc", "_other/a.parquet":
        save(f"set/{name}", '{"add": {"path": "a"}}')
    expected = ds.dataset(folder, partitioning="hive").to_table().to_pydict()
    assert read(folder, keep_text=True)[1] == expected == table
    expanded = [path for path in sorted(folder.iterdir()) if path.name[:2] not in ("._", "_o")]
    assert read(expanded, keep_text=True)[1] == table


def test_parts_share_one_choice_of_the_text(tmp_path):
    pq.write_table(pa.table({"who": ["Ann"], "said": ["it is all fine"]}), tmp_path / "0.parquet")
    pq.write_table(pa.table({"who": ["the man next door"], "said": ["no"]}), tmp_path / "1.parquet")
    assert read(tmp_path)[0] == ["it is all fine", "no"]


VALUES = {
    "uuid": (UUID(int=5), pa.uuid()),
    "duration": (timedelta(1, 2), pa.duration("ns")),
    "decimal": (Decimal("1.50"), pa.decimal128(9, 2)),
    "float32": (0.1, pa.float32()),
    "small": (7, pa.int8()),
    "zoned": (pd.Timestamp("2024-01-02 03:04", tz="Asia/Baku"), pa.timestamp("ms", "Asia/Baku")),
    "category": ("a", pa.dictionary(pa.int32(), pa.string())),
    "nested": ({"day": datetime(2024, 1, 2), "tags": ["a"]}, None),
    "map": ([("a", 1)], pa.map_(pa.string(), pa.int64())),
}  # fmt: skip


@pytest.mark.parametrize("name", VALUES)
def test_a_value_comes_back_as_it_went_in(tmp_path, name):
    value, kind = VALUES[name]
    table = pa.table({"text": ["a", "b"], name: pa.array([value, None], kind)})
    pq.write_table(table, path := tmp_path / "in.parquet")
    assert read(path)[1] == {name: [value, None]}
    assert pq.read_table(copied(path, tmp_path / "out.parquet")) == pq.read_table(path)


def test_pandas_periods_and_nanoseconds(tmp_path):
    moments = pd.to_datetime(["2024-01-02 03:04:05.000000006", None])
    columns = {"month": moments.to_period("M"), "quarter": moments.to_period("Q"), "at": moments}
    (frame := pd.DataFrame({"text": ["a", "b"], **columns})).to_parquet(
        path := tmp_path / "a.parquet"
    )
    firsts = [values[0] for values in read(path)[1].values()]
    assert firsts == ["2024-01", "2024Q1", "2024-01-02 03:04:05.000000006"]
    pd.testing.assert_frame_equal(pd.read_parquet(copied(path, tmp_path / "b.parquet")), frame)


def test_the_last_day_in_int96(tmp_path):
    table = pa.table({"text": ["a"], "until": [datetime(9999, 12, 31)]})
    pq.write_table(table, path := tmp_path / "a.parquet", use_deprecated_int96_timestamps=True)
    assert ps.Corpus.read(path).columns["until"] == [datetime(9999, 12, 31)]


def test_intervals(tmp_path):
    """pyarrow writes none, so the mark for one is put into the footer."""
    values = pa.array([struct.pack("<3I", months, 2, 3000) for months in (0, 1)], pa.binary(12))
    pq.write_table(pa.table({"text": ["a", "b"], "gap": values}), path := tmp_path / "a.parquet")
    data = path.read_bytes().replace(b"\x18\x03gap\x00", b"\x18\x03gap\x25\x2a\x00")
    path.write_bytes(
        data[:-8] + struct.pack("<I", struct.unpack("<I", data[-8:-4])[0] + 2) + b"PAR1"
    )
    assert read(path)[1] == {"gap": [timedelta(2, 3), "P1M2DT3S"]}


def test_durations_and_decimals_are_not_text_in_a_workbook(tmp_path):
    table = {"text": ["a"], "took": [timedelta(1, 7200)], "price": [Decimal("1.50")]}
    write_table(path := tmp_path / "a.xlsx", table)
    assert read(path)[1] == {"took": table["took"], "price": [1.5]}


def test_a_type_holds_only_for_values_that_all_had_it(save, tmp_path):
    pq.write_table(pa.table({"text": ["a"], "id": [7]}), path := tmp_path / "a.parquet")
    out = copied([path, save("b.csv", "text,id\nb,007\n")], tmp_path / "out.parquet")
    assert read(out)[1] == {"id": ["7", "007"]}
