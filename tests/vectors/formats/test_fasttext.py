import gzip
import struct
import subprocess
import sys

import numpy as np
import pytest

import plsasim as ps
from plsasim.io import blocks
from tests.samples import RUSSIAN_THEMES, THEMES, themed_texts

TEXTS = themed_texts(THEMES | RUSSIAN_THEMES, 4)
UNSEEN = ["банками", "Ёжик", "ТРЕНЕР", "oilfield", "x", "주제", "😀", "two words"]
# In a process of its own, as fastText takes hundreds of megabytes for any dictionary.
TRAIN = """
import fasttext, numpy, sys
options = dict(dim=8, bucket=500, epoch=1, thread=12, minCount=1, verbose=0)
models = {
    "skipgram": fasttext.train_unsupervised("text", **options),
    "short": fasttext.train_unsupervised("text", "cbow", minn=1, maxn=2, **options),
    "classifier": fasttext.train_supervised("text", **options),
}
for name, model in models.items():
    model.save_model(name)
    numpy.save(name, [model[word] for word in model.words + sys.argv[1:]])
model = fasttext.train_supervised("text", wordNgrams=2, **options)
model.quantize()
model.save_model("quantised")
"""


@pytest.fixture(scope="module")
def made_by_fasttext(tmp_path_factory):
    pytest.importorskip("fasttext")
    folder = tmp_path_factory.mktemp("fasttext")
    lines = (f"__label__{i % 5} {text}\n" for i, text in enumerate(TEXTS))
    (folder / "text").write_text("".join(lines), encoding="utf-8")
    subprocess.run([sys.executable, "-c", TRAIN, *UNSEEN], cwd=folder, check=True)
    return folder


def model_bytes(n_words=2, buckets=3, first=1.0):
    """A whole model of the words "a" and "b", with 2 dimensions."""
    header = struct.pack("<14id", 793712314, 12, 2, 5, 5, 1, 5, 1, 2, 2, buckets, 3, 6, 100, 1e-4)
    words = struct.pack("<3i2q", n_words, n_words, 0, 9, -1)
    words += b"".join(word + struct.pack("<xqx", 4) for word in (b"a", b"b"))
    inputs = struct.pack("<x2q10f", n_words + buckets, 2, first, *range(9))
    return header + words + inputs + struct.pack("<x2q4f", 2, 2, 0, 0, 0, 0)


@pytest.mark.parametrize("name", ["skipgram", "short", "classifier"])
def test_vectors_are_those_of_fasttext(made_by_fasttext, name):
    vectors = ps.WordVectors.read(made_by_fasttext / name)
    words = vectors.words_ + UNSEEN * (name != "classifier")
    expected = np.load(made_by_fasttext / f"{name}.npy")[: len(words)]
    assert "</s>" in words
    assert np.abs(expected).max() > 0.01
    assert vectors[words] == pytest.approx(expected, abs=1e-6)


def test_a_quantised_model_is_refused(made_by_fasttext):
    with pytest.raises(ValueError, match=r"quantised fastText model \(.ftz\).*use the .bin"):
        ps.WordVectors.read(made_by_fasttext / "quantised")


def test_a_model_that_gensim_wrote_survives_compression_and_saving(tmp_path, monkeypatch):
    module = pytest.importorskip("gensim.models.fasttext")
    theirs = module.FastText([t.split() for t in TEXTS], vector_size=6, bucket=300, workers=1)
    module.save_facebook_model(theirs, str(tmp_path / "m.bin"))
    (tmp_path / "m.gz").write_bytes(gzip.compress((tmp_path / "m.bin").read_bytes()))
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 101)
    ps.WordVectors.read(tmp_path / "m.gz").save(tmp_path / "ours")
    ours, words = ps.load(tmp_path / "ours"), theirs.wv.index_to_key + UNSEEN
    assert ours[words] == pytest.approx(theirs.wv[words], abs=1e-6)
    assert ours.counts_.tolist() == [theirs.wv.get_vecattr(word, "count") for word in ours.words_]
    assert len(ps.WordVectors.read(tmp_path / "m.bin", limit=3)) == 3


@pytest.mark.parametrize("name", ["lee_fasttext", "non_ascii_fasttext", "crime-and-punishment"])
def test_files_of_older_releases(name):
    path = pytest.importorskip("gensim.test.utils").datapath(f"{name}.bin")
    theirs = pytest.importorskip("gensim.models.fasttext").load_facebook_vectors(path)
    words = [word for word in theirs.index_to_key + UNSEEN if word != "</s>"]
    assert ps.WordVectors.read(path)[words] == pytest.approx(theirs[words], abs=1e-5)


def test_every_cut_is_refused_with_its_place(tmp_path):
    (path := tmp_path / "m.bin").write_bytes(whole := model_bytes())
    assert ps.WordVectors.read(path).words_ == ["a", "b"]
    for size in range(4, len(whole)):
        path.write_bytes(whole[:size])
        with pytest.raises(ValueError, match=r"m\.bin, byte \d+: .*cut short"):
            ps.WordVectors.read(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (model_bytes(buckets=2**31 - 3), "ends in the input table"),
        (model_bytes(n_words=2**31 - 1), "byte 1.*damaged"),
        (model_bytes(buckets=-1), "header before this byte is damaged"),
        (model_bytes(first=np.nan), "byte 131: row 1 of the input table holds NaN"),
        (model_bytes(first=-3e38), "row 1 .* a huge value"),
        (model_bytes() + b"x", "more after the end"),
        (model_bytes().replace(b"\x0c", b"\x0d", 1), "format 13 is unknown"),
    ],
)
def test_damage_is_refused(tmp_path, content, message):
    (tmp_path / "m.bin").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        ps.WordVectors.read(tmp_path / "m.bin")
