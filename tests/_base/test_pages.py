import re
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plsasim as ps
from plsasim._base.runtime import pages
from plsasim.vectors.vocabulary import build_vocabulary


@given(st.lists(st.text("abc", max_size=9)), st.sampled_from([8, 24]))
def test_counts_do_not_depend_on_the_slices(texts, size):
    texts = [*texts, "a", ""]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pages, "SLICE_BYTES", size)
        found = build_vocabulary(ps.Corpus.from_tokens(map(list, texts)), 1)
        holders = found.document_counts.tolist()
    assert found.counts.tolist() == ["".join(texts).count(word) for word in found.words]
    assert holders == [sum(word in text for text in texts) for word in found.words]


def test_the_checksum_does_not_depend_on_the_slices(monkeypatch):
    monkeypatch.setattr(pages, "SLICE_BYTES", 8)
    assert len(ps.load(Path(__file__).with_name("released") / "corpus-1.plsasim")) == 2


def test_changes_to_a_private_mapping_are_kept(tmp_path):
    (tmp_path / "file").write_bytes(bytes(10_000))
    array = np.memmap(tmp_path / "file", mode="c")
    array[:] = 7
    pages.give_back(array)
    assert (array == 7).all()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_saved_corpus_does_not_stay_in_memory(tmp_path, monkeypatch):
    def kilobytes():
        maps = Path("/proc/self/smaps").read_bytes().partition(bytes(tmp_path / "corpus"))[2]
        return int(re.search(rb"Rss: +(\d+)", maps)[1])

    monkeypatch.setattr(pages, "SLICE_BYTES", 4096)
    ps.Corpus.from_tokens([list("abcdefgh")] * 20_000).save(tmp_path / "corpus")
    corpus = ps.load(tmp_path / "corpus", mmap=True)
    ps.WordVectors(dim=2, epochs=1, n_threads=1).fit(corpus)
    assert kilobytes() == 0
    corpus.tokens.sum()
    assert kilobytes() > 600
