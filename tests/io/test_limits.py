"""Input past a limit is refused by name, and within the memory budget."""

import bz2
import json
import subprocess
import sys
import zipfile

import pytest

import plsasim as ps
from plsasim.io.columns import Columns
from plsasim.io.reading import read_documents
from plsasim.io.writing import write_table

MEMORY, LONGEST = "256MB", 2**23
# What stands before and after one text of 2 GB.
AROUND = {
    "txt": (b"a line\n", b"\n"),
    "html": (b"<p>", b"</p>"),
    "csv": (b'id,text\n1,"', b'"\n'),
    "tsv": (b"id\ttext\n1\t", b"\n"),
    "jsonl": (b'{"text": "a"}\n{"text": "', b'"}\n'),
    "json": (b'{"rows": [{"text": "', b'"}]}'),
}
# VmHWM, unlike ru_maxrss, does not start at the parent's peak.
MEASURED = """
import atexit, re
status = lambda: open("/proc/self/status").read()
atexit.register(lambda: print(re.search(r"VmHWM:\\s+(\\d+)", status())[1]))
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def huge(path, before=b"", after=b"", filler=b"word "):
    """Streams may follow one another, so this takes no time to make."""
    part = bz2.compress(filler * (2_000_000 // len(filler)), 1)
    path.write_bytes(bz2.compress(before) + part * 1000 + bz2.compress(after))
    return path


def refusal(code, *arguments, **options):
    """The last line of error of a new process, which must have kept to the budget."""
    command = [sys.executable, "-c", MEASURED + code, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 1, done.stderr
    assert int(done.stdout.split()[-1]) < 256 * 1024
    return done.stderr.splitlines()[-1]


def read_refusal(path, **options):
    code = "from plsasim.io.reading import read_documents\n"
    return refusal(f"{code}list(read_documents({str(path)!r}, memory={MEMORY!r}))", **options)


@on_linux
@pytest.mark.parametrize("ending", AROUND)
def test_a_huge_document_is_refused(tmp_path, ending):
    message = read_refusal(huge(tmp_path / f"big.{ending}.bz2", *AROUND[ending]))
    assert f"big.{ending}.bz2, line" in message
    assert "the limit is 8,388,608 characters" in message


@on_linux
@pytest.mark.parametrize("filler", [b"word ", b"a,", b"line\n"])
def test_a_huge_cell_on_standard_input_is_refused(tmp_path, filler):
    with huge(tmp_path / "big", b'text,id\na b,1\nc d,2\n"', filler=filler).open("rb") as file:
        code = "from plsasim.io.reading import read_documents\n"
        code += f"list(read_documents('-', format='csv', memory={MEMORY!r}))"
        assert "standard input, line" in refusal(code, stdin=file)


@on_linux
def test_a_huge_workbook_is_refused(tmp_path):
    write_table(tmp_path / "small.xlsx", {"text": ["MARK"]})
    with (
        zipfile.ZipFile(tmp_path / "small.xlsx") as small,
        zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as big,
    ):
        for name in small.namelist():
            big.writestr(name, small.read(name).replace(b"MARK", b"word " * 20_000_000))
    assert "big.xlsx: the workbook unpacks to 95 MB" in read_refusal(tmp_path / "big.xlsx")


@on_linux
@pytest.mark.parametrize("dictionary", [True, False])
def test_a_huge_parquet_value_is_refused_but_a_large_file_is_not(tmp_path, dictionary):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    options = {"compression": "zstd", "use_dictionary": dictionary}
    texts = [f"{'word ' * 200}{i}" for i in range(60_000)]
    parquet.write_table(arrow.table({"text": texts}), path := tmp_path / "big.parquet", **options)
    assert list(read_documents(path, memory=MEMORY)) == texts
    texts[-5] = "word " * 20_000_000
    parquet.write_table(arrow.table({"id": range(60_000), "text": texts}), path, **options)
    assert "big.parquet: a page of rows unpacks to 9" in read_refusal(path)


@on_linux
@pytest.mark.parametrize(
    "call",
    ["WordVectors.read({!r})", "WordVectors.from_arrays(['a'], [[1]]).evaluate_similarity({!r})"],
)
def test_a_huge_line_of_vectors_or_word_pairs_is_refused(tmp_path, call):
    path = str(huge(tmp_path / "big.bz2"))
    assert f"ValueError: {path}" in refusal(f"import plsasim as ps\nps.{call.format(path)}")


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "json", "parquet"])
def test_documents_up_to_the_limit_are_read_however_many(tmp_path, ending):
    texts = [f'"{i}" {"word " * 2_000_000}'[:LONGEST] for i in range(4)]
    write_table(path := tmp_path / f"books.{ending}", {"id": range(4), "text": texts})
    assert list(read_documents(path, memory=MEMORY)) == texts
    write_table(path, {"text": ["a", texts[0] + "s"]})
    with pytest.raises(ValueError, match=rf"books.{ending}, \w+ \d: a text has 8,388,609 char"):
        list(read_documents(path, memory=MEMORY))
    assert len(list(read_documents(path, memory="1GB"))) == 2


def test_a_huge_text_in_python_is_refused():
    text = "a " * LONGEST
    with pytest.raises(ValueError, match=r"document 1 has 16,777,216 characters.*memory="):
        ps.Corpus.from_texts(["short", text], memory=MEMORY)
    model = ps.ParaphraseModel()
    for call in model.fit, model.index, model.find_duplicates, lambda pair: model.similarity(*pair):
        with pytest.raises(ValueError, match=r"starts 'a a a.*the limit is 5,000,000"):
            call(["short", text])


def nested(depth, kind):
    return ('{"a":' * depth + "1" + "}" * depth) if kind == "objects" else "[" * depth + "]" * depth


@pytest.mark.parametrize("kind", ["objects", "arrays"])
@pytest.mark.parametrize("depth", [101, 400, 900, 100_000])
@pytest.mark.parametrize("row", ['{{"text": "a b", "more": {}}}', '{{"text": {}}}'])
def test_deep_nesting_is_refused(tmp_path, kind, depth, row):
    (path := tmp_path / "deep.jsonl").write_text(
        f'{{"text": "c"}}\n{row.format(nested(depth, kind))}'
    )
    with pytest.raises(ValueError, match=r"deep.jsonl, line 2: .* the limit is 100 levels"):
        ps.Corpus.read(path)


@pytest.mark.parametrize("kind", ["objects", "arrays"])
@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet", "xlsx"])
def test_nesting_up_to_the_limit_is_kept(tmp_path, kind, ending):
    (path := tmp_path / "in.jsonl").write_text(f'{{"text": "a b", "more": {nested(100, kind)}}}')
    write_table(out := tmp_path / f"out.{ending}", ps.Corpus.read(path, keep_text=True).columns)
    list(read_documents(out, columns=(columns := Columns())))
    (value,) = columns["more"]
    assert (value if ending == "jsonl" else json.loads(value)) == json.loads(nested(100, kind))
