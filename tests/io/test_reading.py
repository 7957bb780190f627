import bz2
import csv
import gzip
import io
import json
import lzma
import random
import subprocess
import sys
import tracemalloc
import zipfile
from datetime import date, datetime
from unittest.mock import patch

import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from plsasim.io import blocks
from plsasim.io.columns import Columns
from plsasim.io.reading import read_documents
from plsasim.io.writing import write_table

ENGLISH = ['"Oil" rose, then fell; why?', "A naïve café\nin two lines", "", "It’s £5\tor so"]
RUSSIAN = ["Курс рубля вырос, а нефть нет", 'Ценные бумаги\n"Газпрома"', "", "Ёлка; iPhone №5"]
IDS = ["007", "008", "009", "010"]


def read(paths, **options):
    columns = Columns()
    texts = list(read_documents(paths, columns=columns, **options))
    assert columns.n_rows == len(texts)
    return texts, dict(columns)


def as_csv(rows, **options):
    out = io.StringIO()
    csv.writer(out, **options).writerows(rows)
    return out.getvalue()


def as_xlsx(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(out := io.BytesIO())
    return out.getvalue()


def zstd(data):
    return pyarrow.compress(data, "zstd", asbytes=True)


def zipped(files):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def text_forms(texts):
    rows = [("id", "text"), *zip(IDS, texts, strict=True)]
    records = [{"id": id, "text": text or None} for id, text in rows[1:]]
    return {
        "a.csv": as_csv(rows),
        "semicolons.CSV": as_csv(rows, delimiter=";", quoting=csv.QUOTE_ALL),
        "a.tsv": as_csv(rows, delimiter="\t"),
        "excel.txt": as_csv(rows, delimiter="\t"),
        "a.jsonl": "".join(json.dumps(row, ensure_ascii=False) + "\r\n" for row in records),
        "a.json": json.dumps(records, ensure_ascii=False, indent=2),
    }


@pytest.mark.parametrize("name", text_forms(ENGLISH))
@pytest.mark.parametrize(("texts", "code_page"), [(ENGLISH, "cp1252"), (RUSSIAN, "cp1251")])
def test_every_text_form_and_encoding_gives_the_same(save, name, texts, code_page):
    content = text_forms(texts)[name]
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32", code_page):
        assert read(save(name, content.encode(encoding))) == (texts, {"id": IDS})


@pytest.mark.parametrize("name", [*text_forms(ENGLISH), "a.xlsx", "a.parquet"])
def test_compressed_files_and_standard_input(save, monkeypatch, name):
    path = save(name, text_forms(RUSSIAN).get(name, ""))
    if name == "a.xlsx":
        path.write_bytes(as_xlsx(a=[("id", "text"), *zip(IDS, RUSSIAN, strict=True)]))
    elif name == "a.parquet":
        write_table(path, {"id": IDS, "text": RUSSIAN})
    data = path.read_bytes()
    for suffix, pack in [
        ("", bytes),
        (".gz", gzip.compress),
        (".bz2", bz2.compress),
        (".XZ", lzma.compress),
        (".zst", zstd),
        (".zip", lambda data: zipped({name: data})),
    ]:
        assert read(save(name + suffix, pack(data))) == (RUSSIAN, {"id": IDS})
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(pack(data))))
        assert read("-") == (RUSSIAN, {"id": IDS})


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zstd])
def test_many_blocks_joined_streams_and_damage(save, monkeypatch, pack):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 101)
    lines = [f"строка {number}" for number in range(500)]
    data = pack("\r\n".join([*lines, ""]).encode())
    assert read(save("a.txt.gz", data + data))[0] == lines * 2
    with pytest.raises(ValueError, match=r"a\.txt\.gz: it is cut short"):
        read(save("a.txt.gz", data[:-9]))
    with pytest.raises(ValueError, match=r"a\.txt\.gz: it is damaged"):
        read(save("a.txt.gz", data[:12] + bytes(20) + data[32:]))
    with pytest.raises(ValueError, match=r"a\.txt\.gz: it is damaged"):
        read(save("a.txt.gz", data + bytes(4) + b"noise" * 50_000))


def test_reading_streams(save, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 1 << 15)
    path = save(
        "a.json.gz", gzip.compress(json.dumps([{"text": "word " * 200}] * 8000).encode(), 1)
    )
    tracemalloc.start()
    assert sum(map(len, read_documents(path, columns=Columns()))) == 8_000_000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("café", "cp1252"), ("£5", "cp1252"), ("да", "cp1251"),
     ("Ошибка входа", "cp1251"), ("я", "utf-8"), ("\ufffd", "utf-8"), ("주제", "utf-16")],
)  # fmt: skip
def test_encoding_of_very_little_text(save, text, encoding):
    assert read(save("a.txt", text.encode(encoding)))[0] == [text]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Привет, мир", "cp1251"), ("We met at the café", "cp1252")],
)
def test_encoding_that_shows_only_after_megabytes(save, text, encoding):
    filler = ("plain words " * 1000 + "\n") * 400
    assert read(save("a.txt", (filler + text).encode(encoding)))[0][-1] == text


@pytest.mark.parametrize("n_before", [1, 2])
def test_encoding_that_shows_at_the_end_of_a_block(save, n_before):
    text = "Доставка была очень медленной"
    content = "a" * (2**20 - 1 - n_before) + "\n" + text
    assert read(save("a.txt", content.encode("cp1251")))[0][-1] == text


def test_a_few_lines_of_russian_among_many_of_english(save):
    lines = ["My card has not arrived, and it has been two weeks"] * 500
    lines[3::200] = ["Моя карта до сих пор не пришла"] * 3
    assert read(save("a.txt", "\n".join(lines).encode("cp1251")), format="text")[0] == lines


def test_a_nul_among_ascii_leaves_the_rest_utf8(save):
    content = "a\0b\n" + ("plain words " * 1000 + "\n") * 200 + "café"
    assert read(save("a.txt", content))[0][-1] == "café"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("первая\nвторая", "\n"),
        ("one\ntwo", " it’s\nthree"),
        ("one\0\nit’s" + " two" * 50, "\n"),
        ("\ufeffone\ntwo", "\nthree"),
        (("plain " * 400_000) + "\nвторая", "\n"),
    ],
    ids=["after letters", "before letters", "with a NUL", "with a mark", "late"],
)
def test_utf8_with_a_damaged_byte_is_not_taken_for_another_encoding(save, before, after):
    with pytest.raises(ValueError, match=r"line 2: this is not valid utf-8"):
        read(save("a.txt", before.encode() + b"\xe9" + after.encode()))


def test_encoding_override_and_mixed_encodings(save):
    assert read(save("a.txt", "ёж".encode("koi8-r")), encoding="koi8-r")[0] == ["ёж"]
    assert read(save("a.txt", "one".encode("utf-16-le")), encoding="utf-16-le")[0] == ["one"]
    with pytest.raises(ValueError, match=r"line 3: this is not valid utf-8.*--encoding"):
        read(save("a.txt", "первая\nвторая\n".encode() + b"caf\xe9 au lait\n"))


@pytest.mark.parametrize(
    "content",
    [
        "ID;TEXT\na;one, two\nb;three",
        "sep=|\nid|text\na|one, two\nb|three",
        'id, text\na, "one, two"\nb, three',
        "Tickets, March\n\nid;text\na;one, two\nb;three",
        "Reviews;\nid;Review text\na;one, two\nb;three",
        "Отзывы клиентов\nid;Текст отзыва\na;one, two\nb;three",
        "Exported;today\nBy;Ann\n\nid;text\na;one, two\nb;three",
        "\n;\nid;text;\n\na;one, two;\n  \n;;\nb;three\n;;\n",
        "id;text\r\r\na;one, two\r\r\nb;three\r\r\n",
        "id\ttext\ra\tone, two\rb\tthree",
    ],
)
def test_layouts_of_a_table(save, content):
    texts, columns = read(save("a.csv", content))
    assert (texts, list(columns.values())) == (["one, two", "three"], [["a", "b"]])


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('text\nHello, great review\n\n""\nYes, "no"\n', ["Hello, great review", "", 'Yes, "no"']),
        ("words\nfine\nHello, world\nOh, well\n", ["fine", "Hello, world", "Oh, well"]),
        ("Feedback\nok,fine\nsecond\nthird\n", ["ok,fine", "second", "third"]),
        ("Monthly export\ntext\none\n", ["one"]),
        ("Customer feedback\nid,note\na,it is all fine\n", ["it is all fine"]),
        ("Код;Суть\nа;не пришёл код\n\nб;Вопрос по карте\n", ["не пришёл код", "Вопрос по карте"]),
        (",Суть\nа,Вопрос по карте\nб,не пришёл код\n", ["Вопрос по карте", "не пришёл код"]),
        ("1,a great review\n2,it was not so\n", ["a great review", "it was not so"]),
        ("ham,see you at noon\nham,win a big prize\n", ["see you at noon", "win a big prize"]),
        ("id,text\n", []),
        ("", []),
    ],
)
def test_no_document_is_taken_for_a_header_or_title(save, content, texts):
    assert read(save("a.csv", content))[0] == texts


def test_a_first_row_that_may_be_a_question_or_a_document(save):
    path = save("a.csv", "What did you think of it?\nIt was all very good\n")
    with pytest.raises(ValueError, match=r"line 1: cannot tell whether 'What did"):
        read(path)
    assert read(path, text_column="what did you think of it?")[0] == ["It was all very good"]


def test_unnamed_and_repeated_columns_are_kept(save):
    columns = read(save("a.csv", ",tag,tag,text,\n0,a,b,one,\n1,,d,two,\n"), keep_text=True)[1]
    assert list(columns.items()) == [
        ("column_1", ["0", "1"]),
        ("tag", ["a", None]),
        ("tag_2", ["b", "d"]),
        ("text", ["one", "two"]),
    ]


def test_tsv_without_quoting(save):
    texts = ["plain"] * 100 + ['"Unclosed', 'a 5" disk', '"Quoted" start', '"all"']
    content = "id\ttext\n" + "".join(f"{id}\t{text}\n" for id, text in enumerate(texts))
    assert read(save("a.tsv", content))[0] == texts
    assert read(save("a.tsv", "\n".join(["text", *texts])))[0] == texts


def test_real_tsv_without_quoting(data_file):
    with lzma.open(data_file("stsb_en.tsv.xz"), "rt", encoding="utf-8") as file:
        expected = [
            row["text_a"] for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        ]
    assert read(data_file("stsb_en.tsv.xz"), text_column="text_a")[0] == expected


@given(st.lists(st.text('ab я,;|\t\n"', max_size=12), max_size=6), st.sampled_from(",;\t"))
def test_whatever_the_csv_module_writes_comes_back(tmp_path_factory, texts, separator):
    path = tmp_path_factory.getbasetemp() / "random.csv"
    path.write_bytes(as_csv([("id", "text"), *enumerate(texts)], delimiter=separator).encode())
    assert read(path)[0] == texts


def test_a_huge_cell(save):
    text = "word,\n" * 500_000
    assert read(save("a.csv", as_csv([("id", "text"), (1, text), (2, "a")])))[0] == [text, "a"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", 'id,text\n1,"a\nb"\n2,one, two\n', "line 4: the row has 3 cells"),
        ("a.csv", "sep=;\nid;text\n1;a\n2\n", "line 4: the row has 1 cell "),
        ("a.csv", 'id,text\n1,a\n2,"open\n3,b\n', "line 3: a cell that opens"),
        ("a.tsv", "id\ttext\n1\ta\n2\tb\tc\n", "line 3: the row has 3 cells"),
        ("a.jsonl", '{"text": "a"}\n\n{"text": "b"\n{"text": "c"}\n', "line 3: .* not valid JSON"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b', "line 2: .* not valid JSON"),
        ("a.jsonl", '{"text": "a"}\n[1, 2]\n', "line 2: expected an object"),
        ("a.jsonl", '["a", "b"]\n["c"]\n', "line 2: .*more follows"),
        ("a.jsonl", '{"text": "a"}\n{"text": {"b": 1}}\n', "line 2: the text is a nested"),
        ("a.json", '[\n"a",\n"b"', "line 3: .* not valid JSON"),
        ("a.json", "[" * 100_000, "line 1: .* nested too deeply"),
        ("a.json", '{"train": [{"text": "a"}], "test": [{"text": "b"}]}', "several arrays"),
        ("a.xlsx", "", "is empty"),
        ("a.xlsx", as_xlsx(Blank=[]), "is empty: there are no cells in 'Blank'"),
        ("a.xlsx", as_xlsx(a=[["text"]])[:900], "damaged"),
        ("a.xls", "<html><table><tr><td>a</td></tr></table>", "HTML or XML, not a workbook"),
        ("a.docx", zipped({"[Content_Types].xml": "", "word/a.xml": ""}), "a Word document"),
        ("a.zip", zipped({}), "an empty archive"),
        ("a.zip", zipped({"b.zip": zipped({"c": "d"})}), "an archive in an archive"),
        ("a.tar", "a.txt".ljust(257, "\0") + "ustar", "a tar archive: unpack it"),
        ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(range(99)), "not plain text.*image/png"),
        ("a.parquet", "PAR1 not really PAR1", "as Parquet"),
        ("a.txt", "%PDF-1.4 and so on", "not plain text"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_malformed_input_is_reported_with_its_place(save, name, content, message):
    with pytest.raises(ValueError, match=f"{name}.*{message}"):
        read(save(name, content))


@pytest.mark.parametrize(
    "value",
    [
        ["one two three", None],
        {"message": "ok", "count": 2, "items": [{"text": "one two three"}, {}]},
        {"count": 2, "data": ["one two three", None]},
        {"id": [1, 2], "text": ["one two three", None]},
        {"id": {"0": 1, "1": 2}, "text": {"0": "one two three", "1": None}},
        {"a": {"text": "one two three"}, "b": {"text": float("nan")}},
        {"columns": ["id", "text"], "index": [0, 1], "data": [[1, "one two three"], [2, None]]},
    ],
)
def test_shapes_of_json(save, value):
    assert read(save("a.json", json.dumps(value)))[0] == ["one two three", ""]


@pytest.mark.parametrize(
    "row", [{"body": "a b c", "replies": [{"body": "no"}]}, {"note": "a b c", "tags": ["x", "y"]}]
)
def test_one_json_object_can_be_one_document(save, row):
    assert read(save("a.json", json.dumps(row)))[0] == ["a b c"]


@given(
    st.lists(st.text(max_size=30) | st.floats(allow_nan=False) | st.booleans(), min_size=2),
    st.integers(1, 9),
)
def test_json_may_be_cut_into_pieces_anywhere(tmp_path_factory, values, size):
    rows = [{"text": value} for value in values]
    for text in (json.dumps(rows, indent=1), "\n".join(map(json.dumps, rows))):
        (path := tmp_path_factory.getbasetemp() / "cut.json").write_text(text)
        with patch.object(blocks, "BLOCK_BYTES", size):
            assert read(path, keep_text=True)[1] == {"text": values}


@pytest.mark.parametrize(
    ("row", "text"),
    [
        ({"Text": "a", "notes": "b c d e f g h"}, "a"),
        ({"subject": "a b c", "body": "d e f"}, "d e f"),
        ({"message_id": "x", "reviewText": "a"}, "a"),
        ({"Автор": "Иван Петров", "Текст обращения": "нет света"}, "нет света"),
        ({"document": 17, "who": "Ann Lee", "said": "a b c d"}, "a b c d"),
    ],
)
def test_the_obvious_text_column(save, row, text):
    assert read(save("a.json", json.dumps([row])))[0] == [text]


def test_choosing_text_columns(save):
    path = save("a.csv", "id,Left,Right\n1,a b c,d e f\n2,,g h i\n3,,\n")
    with pytest.raises(ValueError, match=r"--text-column.*'id', 'Left', 'Right'"):
        read(path)
    with pytest.raises(ValueError, match=r"no column 'middle'.*'id', 'Left', 'Right'"):
        read(path, text_column="middle")
    texts = ["d e f\n\na b c", "g h i", ""]
    assert read(path, text_column=["right", "LEFT"]) == (texts, {"id": ["1", "2", "3"]})


def test_columns_of_several_files_are_united(save):
    first = save("a.jsonl", '{"id": 1, "text": "a"}\n{"TEXT": "b"}\n')
    second = save("b.csv", "label,body\nx,c\n")
    expected = {"id": [1, None, None], "label": [None, None, "x"]}
    assert read([first, second]) == (["a", "b", "c"], expected)


def test_lines_of_text(save):
    lines = ["Well, a review", "[1] Yes, form\x0cfeed", "No, line\u2028separator"]
    path = save("notes", "\n \n".join(lines))
    assert read(path, keep_text=True) == (lines, {"text": lines})
    assert read(path, format="document")[0] == ["\n \n".join(lines)]
    assert read(save("a.csv", "id,text\n1,a"), format="text")[0] == ["id,text", "1,a"]
    with pytest.raises(ValueError, match="reads as plain text"):
        read(path, text_column="body")


def test_folders_and_globs(save, tmp_path):
    for name in ("b.txt", "a/주제 1", "a/z.txt", ".git/x", "a/.hidden", "~$lock.xlsx"):
        save(f"модели [1]/{name}", f"in\n{name}")
    save("модели [1]/empty.txt", "")
    save("модели [1]/rows.csv", "text\none\ntwo\n")
    folder = tmp_path / "модели [1]"
    assert read(folder) == (
        ["in\na/z.txt", "in\na/주제 1", "in\nb.txt", "", "one", "two"],
        {"file": ["a/z.txt", "a/주제 1", "b.txt", "empty.txt", None, None]},
    )
    assert read(str(folder / "**"))[0] == read(folder)[0]
    assert read(folder / "**" / "?.txt")[1] == {"file": ["a/z.txt", "b.txt"]}
    assert read(folder / "b*", format="text")[0] == ["in", "b.txt"]


@pytest.mark.parametrize("encoding", [None, "cp1251"])
def test_a_binary_file_in_a_folder_is_named(save, tmp_path, encoding):
    save("photo.jpg", random.Random(0).randbytes(5000))
    with pytest.raises(ValueError, match="none of the files"):
        read(tmp_path, encoding=encoding)
    save("a.txt", "words")
    with pytest.warns(UserWarning, match=r"photo\.jpg"):
        assert read(tmp_path, encoding=encoding)[0] == ["words"]


def test_a_table_with_no_rows_still_has_its_columns(save):
    for path in save("a.csv", "id,text\n"), save("a.xlsx", as_xlsx(a=[["id", "text"]])):
        assert read(path) == ([], {"id": [], "text": []})
        assert read([path, save("b.csv", "n,text\n1,one")]) == (["one"], {"n": ["1"]})


def test_sheets(save):
    rows = [["Отчёт"], [], [None, "id", "when", "Текст"], [None, 7, date(2024, 1, 2), "раз"], []]
    rows.append([None, 8.5, datetime(2024, 1, 2, 3, 4), None])
    path = save("a.xlsx", as_xlsx(Notes=[["Read me"], ["Some notes on it"]], Data=rows, Blank=[]))
    columns = {"id": [7, 8.5], "when": [date(2024, 1, 2), datetime(2024, 1, 2, 3, 4)]}
    assert read(path) == read(path, sheet="data") == read(path, sheet=2) == (["раз", ""], columns)
    assert type(read(path)[1]["id"][0]) is int
    with pytest.raises(ValueError, match=r"no sheet 'Other'.*'Notes', 'Data'"):
        read(path, sheet="Other")
    with pytest.raises(ValueError, match=r"'May', 'June'.*--sheet"):
        read(save("a.xlsx", as_xlsx(May=rows, June=rows)))
    with pytest.raises(ValueError, match=r"sheet 'a', row 3: cannot tell"):
        read(save("a.xlsx", as_xlsx(a=[[], [], ["a b c d e f"], ["g h i j k l"]])))


def test_bad_arguments_fail_at_the_call(save, tmp_path):
    for missing in (tmp_path / "no.csv", tmp_path / "*.csv", tmp_path, ""):
        with pytest.raises(FileNotFoundError):
            read_documents(missing)
    path = save("a.txt", "words")
    for options in ({"encoding": "klingon"}, {"encoding": "hex"}, {"format": "doc"}, {"sheet": 0}):
        with pytest.raises(ValueError, match=next(iter(options))):
            read_documents(path, **options)
    for paths in ([], ["-", "-"]):
        with pytest.raises(ValueError, match="read"):
            read_documents(paths)
    for paths in (5, b"a.txt", io.StringIO("a.txt")):
        with pytest.raises(TypeError, match="a path must be"):
            read_documents(paths)


def test_json_lines_need_no_heavy_library(save):
    code = "import sys, plsasim.io.reading as f\nlist(f.read_documents(sys.argv[1]))\n"
    code += "print(*sys.modules)"
    command = [sys.executable, "-c", code, save("a.jsonl", '{"text": "да"}')]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert not {"pyarrow", "python_calamine", "chardet", "numpy"} & set(loaded)


def test_a_named_web_page_is_one_document(tmp_path):
    (path := tmp_path / "page.HTML").write_text("<p>\noil\n</p>")
    assert list(read_documents(path)) == ["<p>\noil\n</p>"]
