import csv
import io
import json
from datetime import date, datetime, time, timezone
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

from plsasim.io import workbooks
from plsasim.io.columns import Columns
from plsasim.io.reading import read_documents
from plsasim.io.writing import FORMATS, check_table_path, write_table


def read_back(path):
    columns = Columns()
    list(read_documents(path, columns=columns, keep_text=True, text_column="text"))
    return dict(columns)


def written(columns, format=None):
    write_table(out := io.StringIO(), columns, format=format)
    return out.getvalue()


@pytest.mark.parametrize("format", FORMATS)
def test_a_table_comes_back(tmp_path, format):
    shares = np.random.default_rng(0).dirichlet([0.1, 0.1], 1200).astype(np.float32)
    table = {
        "id": ["007", "-5", None] * 400,
        "a%s": shares[:, 0],
        "text": ['Курс, "рубля";\n\tвырос', "null", "],["] * 400,
        "b": shares[:, 1],
        "c": shares[:, 0],
        "top": shares.argmax(1),
    }
    write_table(path := tmp_path / f"итог.{format.upper()}", table)
    back = read_back(path)
    assert list(back) == list(table)
    assert (back["id"], back["text"]) == (table["id"], table["text"])
    for name in ("a%s", "b", "c", "top"):
        np.testing.assert_allclose(np.array(back[name], float), table[name], rtol=6e-6)


@given(st.lists(st.floats(width=32, allow_subnormal=False, allow_infinity=False, allow_nan=False)))
def test_floats_keep_six_digits(values):
    cells = written({"x": np.array(values, np.float32)}).split()[1:]
    assert list(map(float, cells)) == pytest.approx(values, rel=5.2e-6, abs=0)
    assert all(len(Decimal(cell).normalize().as_tuple().digits) <= 6 for cell in cells)


def test_json_is_strict_and_keeps_users_values():
    row = {"n": 10**30, "f": 0.123456789, "nested": {"a": [1, None]}, "half": "\ud83d"}
    table = {name: [value] for name, value in row.items()}
    table |= {"gap": [float("nan")], "share": np.array([np.nan]), "day": [date(2024, 1, 2)]}
    expected = row | {"gap": None, "share": None, "day": "2024-01-02"}
    assert json.loads(written(table, "jsonl").encode()) == expected
    assert json.loads(written(table, "json")) == [expected]


def test_csv_cells_are_not_formulas():
    risky = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "\t=1", " =1", "\r=1"]
    safe = ["-5", "+1.5e3", "a=b", "x-1", "'a"]
    rows = list(csv.reader(io.StringIO(written({"=name": risky + safe}), newline="")))
    assert [row[0] for row in rows] == ["'" + text for text in ["=name", *risky]] + safe


def test_only_a_csv_beyond_ascii_has_a_byte_order_mark(tmp_path):
    write_table(path := tmp_path / "a.csv", {"text": ["a", None]})
    assert path.read_bytes() == b'text\na\n""\n'
    write_table(path, {"text": ["я"]})
    assert path.read_bytes() == "\ufefftext\nя\n".encode()


def test_xlsx_text_stays_text(tmp_path):
    texts = ["=1+1", "{=A1}", "http://a.b", "007", "<r><t>&</r>", " a\x00\x1b ", "_x0041_"]
    texts += ["a\r\nb", "<v>null</v>", "100%s"]
    write_table(path := tmp_path / "a.xlsx", {"text": texts, "=A1": [2**60] * len(texts)})
    assert {cell.data_type for row in load_workbook(path).active for cell in row} == {"s"}
    assert read_back(path) == {"text": texts, "=A1": [str(2**60)] * len(texts)}


def test_xlsx_long_texts_go_on_in_further_columns(tmp_path):
    texts = ["word " * 15_000, "🙂" * 20_000, "short"]
    write_table(path := tmp_path / "a.xlsx", {"text": texts})
    back = read_back(path)
    assert list(back) == ["text", "text (part 2)", "text (part 3)"]
    parts = [list(filter(None, row)) for row in zip(*back.values(), strict=True)]
    assert list(map("".join, parts)) == texts
    assert max(len(part.encode("utf-16-le")) // 2 for row in parts for part in row) == 32_767


def test_xlsx_layout_and_summary(tmp_path):
    days = [datetime(2024, 1, 2, 3, 4), date(1812, 9, 7), datetime(2024, 1, 2, tzinfo=timezone.utc)]
    table = {"text": ["a" * 30] * 3, "day": days, "topic_0": np.array([0.25, 1, np.nan])}
    write_table(path := tmp_path / "a.xlsx", table, summary={"topic": [0], "share": [1.0]})
    documents, topics = load_workbook(path)
    assert (documents.freeze_panes, documents["A1"].font.bold) == ("A2", True)
    assert documents.column_dimensions["A"].width > 30
    assert documents["C2"].number_format == topics["B2"].number_format == "0.0%"
    assert (topics.title, list(topics.values)) == ("Topics", [("topic", "share"), (0, 1)])
    back = read_back(path)
    assert back["day"] == [days[0], "1812-09-07", "2024-01-02T00:00:00+00:00"]
    assert back["topic_0"] == [0.25, 1, None]


def test_xlsx_cells_keep_their_types_and_places(tmp_path):
    mixed = [True, None, 7, 1e-9, date(2024, 2, 29), time(3, 4, 5), datetime(1901, 1, 1, 12)]
    shares = np.array([0.5, np.nan, 1e-7, 1, 0, np.nan, 0.1234567], np.float32)
    table = {"mixed": mixed, "share": shares, "score": -shares.astype(float), "last": [*"abcdefg"]}
    write_table(path := tmp_path / "a.xlsx", table)
    sheet = load_workbook(path).active
    assert (sheet.dimensions, sheet.auto_filter.ref) == ("A1:D8", "A1:D8")
    mixed[4] = datetime(2024, 2, 29)
    assert [cell.value for cell in sheet["A"][1:]] == mixed
    assert [cell.value for cell in sheet["B"][1:]] == [0.5, None, 1e-7, 1, 0, None, 0.123457]
    assert [cell.value for cell in sheet["D"][1:]] == [*"abcdefg"]
    formats = [sheet[cell].number_format for cell in ("B2", "C2", "A6", "A7")]
    assert formats == ["0.0%", "General", "yyyy-mm-dd", "hh:mm:ss"]
    assert load_workbook(path, read_only=True).active.max_row == 8


def test_parquet_keeps_types_or_falls_back_to_text(tmp_path):
    kept = ["a", 5, 2**64 - 1, 0.1, True, b"\xff", Decimal("1.50"), date(1812, 9, 7), time(1, 2)]
    kept += [datetime(2024, 1, 2, 3, 4, 5, 6), datetime(2024, 1, 2, tzinfo=timezone.utc), None]
    table = {f"c{number}": [value, None] for number, value in enumerate(kept)}
    write_table(path := tmp_path / "a.parquet", table | {"text": [10**30, {"a": [1]}]})
    assert read_back(path) == table | {"text": [str(10**30), '{"a": [1]}']}


@pytest.mark.parametrize("format", FORMATS)
def test_a_table_with_no_rows(tmp_path, format):
    write_table(path := tmp_path / f"a.{format}", {"text": [], "share": np.zeros(0, np.float32)})
    assert list(read_documents(path)) == []


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_ROWS", 2)
    (path := tmp_path / "a.xlsx").write_bytes(b"old")
    with pytest.raises(ValueError, match=r"holds 2 rows.*\.csv"):
        write_table(path, {"text": ["a", "b", "c"]})
    with pytest.raises(ValueError, match="'a' has 1, 'b' has 2"):
        write_table(path, {"a": [1], "b": [1, 2]})
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_bad_destinations(tmp_path):
    with pytest.raises(ValueError, match=r"must end in one of \.csv"):
        check_table_path(tmp_path / "a.xls")
    with pytest.raises(FileNotFoundError):
        check_table_path(tmp_path / "no" / "a.csv")
    with pytest.raises(ValueError, match="format must be"):
        written({"a": [1]}, "xlsx")
