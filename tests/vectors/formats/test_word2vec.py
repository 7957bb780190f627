import bz2
import gzip
import lzma
import pickle
import struct
import tracemalloc
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import plsasim as ps
from plsasim._kernels.vector_files import read_lines
from plsasim.io import blocks
from plsasim.vectors.formats import writing

WORDS = ["the", "ёлка", "new\xa0york", "1", "#", "주제"]
ROWS = np.random.default_rng(0).standard_normal((6, 5)).astype(np.float32)
TEXT = b"3 2\ncat 0.5 -1.25\ndog 1e-3 2.0\nemu 3.0 4.5\n"
KINDS = [("v.txt", "word2vec"), ("v.bin", "word2vec"), ("v.txt", "glove")]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "vectors"

    def read(content, **options):
        path.write_bytes(content)
        return ps.WordVectors.read(path, **options)

    return read


def binary(*records, count=None, end=b"\n"):
    body = b"".join(word + b" " + struct.pack("<2f", *row) + end for word, *row in records)
    return b"%d 2\n" % (count or len(records)) + body


def assert_same(found, words, rows):
    assert found.words_ == words
    assert np.array_equal(found.vectors_, np.float32(rows))


@pytest.mark.parametrize(("name", "format"), KINDS)
@pytest.mark.parametrize("packing", ["", ".gz", ".bz2"])
def test_exchange_with_gensim(tmp_path, name, format, packing):
    keyed = pytest.importorskip("gensim.models").KeyedVectors
    path, is_binary, is_glove = tmp_path / (name + packing), name == "v.bin", format == "glove"
    ps.WordVectors.from_arrays(WORDS, ROWS).export(path, format)
    theirs = keyed.load_word2vec_format(str(path), binary=is_binary, no_header=is_glove)
    assert theirs.index_to_key == WORDS
    assert np.array_equal(theirs.vectors, ROWS)
    theirs.save_word2vec_format(str(path), binary=is_binary, write_header=not is_glove)
    assert_same(ps.WordVectors.read(path), WORDS, ROWS)


@pytest.mark.parametrize("name", ["test_glove.txt", "lee_fasttext.vec", "euclidean_vectors.bin"])
def test_files_of_the_original_programs(name):
    path = pytest.importorskip("gensim.test.utils").datapath(name)
    theirs = pytest.importorskip("gensim.models").KeyedVectors.load_word2vec_format(
        path, binary=name.endswith(".bin"), no_header="glove" in name
    )
    assert_same(ps.WordVectors.read(path), theirs.index_to_key, theirs.vectors)


@given(
    words=st.lists(st.text(st.characters(exclude_categories=["Cs", "Cc", "Zs"]), min_size=1)),
    rows=arrays(
        np.float32,
        st.tuples(st.integers(1, 5), st.integers(1, 9)),
        elements={"allow_nan": False, "allow_infinity": False},
    ),
    kind=st.sampled_from(KINDS),
)
def test_any_words_and_floats_come_back(tmp_path_factory, words, rows, kind):
    words = list(dict.fromkeys([*words, *WORDS]))[: len(rows)]
    path = tmp_path_factory.getbasetemp() / kind[0]
    ps.WordVectors.from_arrays(words, rows).export(path, kind[1])
    assert_same(ps.WordVectors.read(path), words, rows)


@given(st.from_regex(r"-?[0-9]{0,22}(\.0{0,9}[0-9]{0,22})?([eE][+-]?[0-9]{1,2})?", fullmatch=True))
def test_the_kernel_reads_a_number_as_python_does_or_leaves_it(number):
    rows, words = np.zeros((1, 1), np.float32), []
    line = f"w {number}\n".encode()
    assert read_lines(line, 0, rows, words) == len(line) * len(words)
    assert not words or rows[0, 0] == np.float32(float(number))


@pytest.mark.parametrize(
    "content",
    [
        TEXT.replace(b"\n", b"\r\n"),
        TEXT.replace(b"\n", b" \n"),
        TEXT.replace(b"\n", b"\n\n"),
        TEXT.replace(b" ", b"\t"),
        TEXT.replace(b" ", b"  "),
        TEXT.replace(b"0.5", b"+.5" + b"0" * 30),
        b"\xef\xbb\xbf" + TEXT,
        b"\xef\xbb\xbf" + TEXT[4:],
        binary((b"cat", 0.5, -1.25), (b"dog", 1e-3, 2), (b"emu", 3, 4.5), end=b""),
        *(module.compress(TEXT) for module in (bz2, lzma)),
        gzip.compress(TEXT, mtime=0),
    ],
)
def test_other_spellings_of_one_file(read, content):
    assert_same(read(content), ["cat", "dog", "emu"], [[0.5, -1.25], [1e-3, 2], [3, 4.5]])


@pytest.mark.parametrize(("name", "format"), KINDS)
@pytest.mark.parametrize("packing", ["", ".xz"])
def test_records_may_straddle_blocks(tmp_path, monkeypatch, name, format, packing):
    words, rows = [f"w{i}" for i in range(600)], np.tile(ROWS, (100, 1))
    monkeypatch.setattr(writing, "BATCH_FLOATS", 35)
    ps.WordVectors.from_arrays(words, rows).export(path := tmp_path / (name + packing), format)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 101)
    assert_same(ps.WordVectors.read(path), words, rows)
    assert_same(ps.WordVectors.read(path, limit=50), words[:50], rows[:50])


def test_words_with_spaces_stay_whole(read):
    words = [". . .", "at name@domain.com", "apollo 11", "", "\x85"]
    content = "".join(f"{word} {i}.5 1.0\n" for i, word in enumerate(words)).encode()
    assert_same(read(content), words, [[i + 0.5, 1] for i in range(5)])


def test_a_repeated_word_keeps_its_first_vector(read):
    with pytest.warns(UserWarning, match="3 in all.*'a', word 3"):
        found = read(b"a 1 1\nb 2 2\na 3 3\nc 4 4\nb 5 5\nb 6 6\nd 7 7\n")
    assert_same(found, list("abcd"), [[1, 1], [2, 2], [4, 4], [7, 7]])


def test_other_encodings_must_be_named(read):
    content = "a 1 2\nкот 3 4\n".encode("cp1251")
    with pytest.raises(ValueError, match=r"word 2: .* not valid utf-8; .*encoding="):
        read(content)
    assert read(content, encoding="cp1251").words_ == ["a", "кот"]
    assert read(content, errors="replace").words_ == ["a", "\ufffd" * 3]


def test_a_format_can_be_named(read):
    assert read(b"1 2\n3 4\n", format="glove").words_ == ["1", "3"]
    with pytest.raises(ValueError, match="line 1: a word2vec file starts with"):
        read(TEXT[4:], format="word2vec")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"0 5\n", "holds no words"),
        (b"3 0\n", "line 1: the header claims 0 dimensions"),
        (b"Some prose.\n", "line 1: .* not a word2vec, GloVe or fastText file"),
        (TEXT.replace(b" 2.0", b""), "line 3: 'dog' has 1 numbers, not 2"),
        (TEXT.replace(b"2.0", b"2.0 7.5"), "line 3: 'dog' has 3 numbers, not 2"),
        (b"a 1 2\nb 1 2 3\n", "line 2: 'b' has 3 numbers"),
        (TEXT.replace(b"2.0\n", b"2.0"), "line 3: 'dog' has 4 numbers"),
        (TEXT.replace(b"0.5", b"0,5"), "line 2: .* found '0,5'"),
        (TEXT.replace(b"2.0", b"nan"), "line 3: the vector of 'dog' holds NaN"),
        (TEXT.replace(b"2.0", b"-1e39"), "line 3: .* infinity"),
        (TEXT.replace(b"3 2", b"4 2"), "line 5: the file ends after 3 of the 4 words"),
        (TEXT.replace(b"3 2", b"2 2"), "line 4: there is more after the 2 words"),
        (TEXT.replace(b"\n", b"\r"), "line 1: .*carriage return"),
        (TEXT[:-5], "line 4: the file ends in the middle of a vector"),
        (binary((b"a", 1, 2), (b"b", np.inf, 2)), "word 2: the vector of 'b' holds NaN or inf"),
        (binary((b"a", 1, 2), (b"b", 1, 2))[:-3], "byte 14: the file ends after 1 of the 2"),
        (binary((b"a", 1, 2), (b"b", 1, 2), count=1), "byte 15: there is more"),
        (gzip.compress(TEXT, mtime=0)[:-6], "cut short"),
        (TEXT.decode().encode("utf-16"), "UTF-16"),
        (b"PK\x03\x04", "zip archive"),
        (pickle.dumps([]), "pickle.*save_word2vec_format"),
    ],
)
def test_a_fault_is_named_with_its_place(read, content, message):
    with pytest.raises(ValueError, match=f"vectors.*{message}"):
        read(content)


@pytest.mark.parametrize("whole", [TEXT, binary((b"a", 1, 2), (b"b", 3, 4), end=b"")])
def test_no_cut_passes_in_silence(read, whole):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for size in range(len(whole)):
            with pytest.raises((ValueError, UserWarning)):
                read(whole[:size])


@pytest.mark.parametrize("header", [b"2000000000 2", b"9" * 25 + b" 1000000", b"1 99999999999"])
@pytest.mark.parametrize("body", [TEXT[3:], binary((b"a", 1, 2))[3:]])
def test_a_huge_claim_allocates_nothing(read, header, body):
    read(TEXT)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=r"line|byte"):
            read(header + body)
        assert tracemalloc.get_traced_memory()[1] < 12 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.booleans(), st.integers(0, 40), st.integers(0, 3), st.binary(max_size=4))
def test_damage_gives_finite_vectors_or_an_error(read, as_text, at, n_lost, junk):
    whole = TEXT if as_text else binary((b"cat", 1, 2), (b"dog", 3, 4), (b"emu", 5, 6))
    try:
        found = read(whole[:at] + junk + whole[at + n_lost :])
    except ValueError as error:
        assert "vectors" in str(error)
    else:
        assert np.isfinite(found[found.words_]).all()


@pytest.mark.parametrize("name", ["v.txt", "v.bin"])
def test_white_space_is_escaped_and_collisions_are_refused(tmp_path, name):
    path = tmp_path / name
    ps.WordVectors.from_arrays(["new york", "a\tb\n"], ROWS[:2]).export(path)
    clashing = ps.WordVectors.from_arrays(["new york", "new_york"], ROWS[:2])
    with pytest.raises(ValueError, match="would both be written as 'new_york'"):
        clashing.export(path)
    assert ps.WordVectors.read(path).words_ == ["new_york", "a_b_"]
    assert np.array_equal(ps.WordVectors.read(path)["New York"], ROWS[0])
    clashing.export(path, space="::")
    assert ps.WordVectors.read(path).words_ == ["new::york", "new_york"]


def test_ctrl_c_while_writing_leaves_the_old_file(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    (path := tmp_path / "v.txt").write_bytes(TEXT)
    monkeypatch.setattr(writing, "write_lines", interrupt)
    with pytest.raises(KeyboardInterrupt):
        ps.WordVectors.from_arrays(WORDS, ROWS).export(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [TEXT]
