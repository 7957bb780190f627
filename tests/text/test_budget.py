import json
import pickle
import sys
import tracemalloc
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plsasim as ps
from plsasim._base.runtime import pages
from plsasim._base.runtime.pages import mapped_file
from plsasim._kernels.counting import sum_rows
from plsasim._kernels.numbering import either_in, look_up, renumber, shared, take
from plsasim.io import columns
from plsasim.io.saved_columns import pack_columns
from plsasim.text import encoding, parts
from plsasim.text import pretokenized as given_tokens
from plsasim.text.large import budget
from plsasim.text.large.budget import Budget
from plsasim.text.large.grouping import HashGroups
from plsasim.text.large.segments import PLACEHOLDER
from plsasim.text.repeats import boilerplate, copies, sample
from tests.samples import RUSSIAN_THEMES, themed_texts
from tests.text.cleaning.texts import pasted, varied_texts, with_footer
from tests.text.test_joining import TEXTS, rows

MEMORY = "256MB"
MIXED = [*themed_texts(per_theme=20), "", *themed_texts(RUSSIAN_THEMES, per_theme=10)]


def junk(random, n_words):
    letters = random.choice(list("bcdfghklmnprstvz"), (n_words, 4))
    return " ".join("o".join(word) for word in letters)


def noisy_texts():
    random = np.random.default_rng(0)
    return [f"{text}\n\n{junk(random, 12)}" for text in MIXED]


@pytest.fixture
def small(monkeypatch):
    """Sets the bytes of each share of MEMORY."""

    def set_shares(tokens=400, n_analyses=10**5):
        monkeypatch.setattr(budget, "TOKEN_SHARE", tokens / 2**28)
        monkeypatch.setattr(budget, "COLUMN_SHARE", tokens / 2**28)
        monkeypatch.setattr(budget, "VOCABULARY_SHARE", 680 * n_analyses / 2**27)
        monkeypatch.setattr(pages, "SLICE_BYTES", 1024)
        monkeypatch.setattr(columns, "BLOCK_ROWS", 7)
        monkeypatch.setattr(columns, "LEAST_SELECTED_BYTES", 5000)
        monkeypatch.setattr(encoding, "BATCH_TOKENS", 500)
        monkeypatch.setattr(given_tokens, "BATCH_FORMS", 5)

    return set_shares


def test_boilerplate_and_copies_are_set_aside_alike_on_disk(small, monkeypatch):
    texts = with_footer(varied_texts(200), every=2) + pasted(100)
    monkeypatch.setattr(sample, "MOST_DOCUMENTS", 150)
    expected = ps.TopicModel(3, n_threads=1).fit(texts)
    small()
    monkeypatch.setattr(parts, "BUDGET_A_TOKEN", 2**28 // 900)
    for module in boilerplate, copies:
        monkeypatch.setattr(module, "BATCH_TOKENS", 300)
    corpus = ps.Corpus.from_texts(texts, memory=MEMORY, n_threads=3)
    assert pages.mapped_file(corpus.tokens) is not None
    model = ps.TopicModel(3).fit(corpus)
    assert model.analyzer_.boilerplate.tolist() == expected.analyzer_.boilerplate.tolist() != []
    assert model.terms_ == expected.terms_
    np.testing.assert_array_equal(
        model._fitted.topics.term_counts, expected._fitted.topics.term_counts
    )
    np.testing.assert_allclose(model.topic_sizes_, expected.topic_sizes_, atol=1e-4)


def content(corpus):
    table = rows(corpus.lexicon)
    analyses = [table[token] for token in corpus.tokens]
    return analyses, corpus.offsets.tolist(), corpus.languages, dict(corpus.columns)


def counts(corpus):
    pairs = zip(corpus.lexicon.terms, corpus.term_counts.tolist(), strict=True)
    return {term: count for term, count in pairs if count}


def test_a_corpus_on_disk_is_the_one_in_memory(tmp_path, small):
    records = [
        {"id": i, "text": text, **({"late": [1]} if i == 50 else {})}
        for i, text in enumerate(MIXED)
    ]
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    small()
    held = ps.Corpus.read(path, keep_text=True, memory="100TB")
    spilt = ps.Corpus.read(path, keep_text=True, memory=MEMORY)
    for name, corpus in ("held", held), ("spilt", spilt):
        arrays = corpus.tokens, corpus.offsets, pack_columns(corpus.columns)
        assert [mapped_file(array) is not None for array in arrays] == [name == "spilt"] * 3
        corpus.save(tmp_path / name)
    assert (tmp_path / "held").read_bytes() == (tmp_path / "spilt").read_bytes()
    assert spilt.lengths().tolist() == list(map(len, held))
    for copy in ps.load(tmp_path / "spilt"), pickle.loads(pickle.dumps(spilt)):
        assert content(copy) == content(held)

    chosen = np.random.default_rng(0).integers(len(MIXED), size=100)
    part = spilt[chosen]
    assert (part.memory, mapped_file(part.tokens) is not None) == (2**28, True)
    assert list(part) == [held.terms(i) for i in chosen]
    assert part.columns["text"] == [MIXED[i] for i in chosen]
    assert part.columns["late"] == [[1] if i == 50 else None for i in chosen]

    merged = ps.Phraser().fit_transform(spilt)
    assert mapped_file(merged.tokens) is not None and len(merged.tokens) < len(spilt.tokens)
    assert content(merged) == content(ps.Phraser().fit_transform(held))
    vectors = [ps.WordVectors(dim=8, n_threads=1).fit(c).vectors_ for c in (held, spilt)]
    assert np.array_equal(*vectors)


def test_on_disk_needs_no_budget():
    corpus = ps.Corpus.from_texts(MIXED, on_disk=True)
    assert (corpus.memory, corpus.tokens.flags.writeable) == (None, False)
    assert np.array_equal(corpus.tokens, ps.Corpus.from_texts(MIXED).tokens)


@pytest.mark.parametrize("tokens", [400, 10**6])
def test_a_vocabulary_that_does_not_fit_keeps_its_commonest_terms(tmp_path, small, tokens):
    texts = noisy_texts()
    rarest = texts[3].split()[-1]
    whole = ps.Corpus.from_texts(texts, keep_terms=[rarest])
    expected = ps.TopicModel(3, algorithm="lda").fit(whole)
    small(tokens, n_analyses=500)
    cut = ps.Corpus.from_texts(texts, keep_terms=[rarest], memory=MEMORY)
    lexicon = cut.lexicon
    assert len(lexicon) <= 500 < len(whole.lexicon) / 2
    assert (whole.lexicon.lowest_count, lexicon.lowest_count) == (1, 2)
    assert counts(cut) == {t: n for t, n in counts(whole).items() if n >= 2 or t == rarest}
    for old, new in zip(content(whole)[0], content(cut)[0], strict=True):
        assert new == old or (new[0], new[4], new[6]) == (PLACEHOLDER, False, old[6])
    model = ps.TopicModel(3, algorithm="lda").fit(replace(cut, memory=None))
    assert model.terms_ == expected.terms_
    assert np.array_equal(model.components_, expected.components_)
    cut.save(tmp_path / "cut")
    assert ps.Phraser().fit_transform(ps.load(tmp_path / "cut")).lexicon.lowest_count == 2


@pytest.mark.parametrize("tagged", [False, True])
def test_the_cut_is_the_lowest_that_fits_and_is_announced(small, tagged):
    random = np.random.default_rng(0)
    words = random.permutation([f"word{i:04}" for i in range(1, 61) for _ in range(i)])
    documents = words.reshape(-1, 6).tolist()
    small(n_analyses=20.5)
    tags = [["NOUN"] * 6] * len(documents) if tagged else None
    with pytest.warns(UserWarning, match=r"under 41 times were left out.*--memory"):
        corpus = ps.Corpus.from_tokens(documents, tags, memory=MEMORY)
    assert counts(corpus) == {f"word{i:04}": i for i in range(41, 61)}
    assert PLACEHOLDER not in ps.WordVectors(dim=4, epochs=1).fit(corpus).words_
    pairs = Counter(
        pair for row in documents for pair in pairwise(row) if "word0040" < min(pair) < max(pair)
    )
    found = ps.collocations(corpus, min_count=2)
    assert {p.lemmas: p.count for p in found} == {p: n for p, n in pairs.items() if n >= 2} != {}


def test_memory_does_not_follow_the_number_of_distinct_forms(small):
    def peak(n_documents):
        texts = (" ".join(f"x{d}y{w}" for w in range(50)) for d in range(n_documents))
        tracemalloc.start()
        ps.Corpus.from_texts(texts, "und", memory=MEMORY)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    small(n_analyses=2000)
    peak(1)
    assert peak(500) < 1.5 * peak(100) < 2 * Budget.of(MEMORY).vocabulary


@given(
    st.lists(
        st.lists(
            st.tuples(st.sampled_from([-(2**63), -1, 0, 5, 2**60, 2**63 - 1]), st.integers(0, 9))
        )
    )
)
def test_rows_of_one_hash_come_together(runs):
    groups = HashGroups(2, 200)
    for run in runs:
        groups.add(np.array(run, np.int64).reshape(-1, 2))
    found = [list(map(tuple, part.tolist())) for part in groups]
    assert [row for part in found for row in part] == sorted(row for run in runs for row in run)
    assert sum(len({key for key, _ in part}) for part in found) == len(
        {k for r in runs for k, _ in r}
    )


def encoded(text, analyzer, alone):
    # A second copy adds no analysis, but it takes the way of many documents.
    analyzer, lexicon, tokens, _, _ = encoding.encode([text, text][: 2 - alone], analyzer, 1)
    half = len(tokens) // (2 - alone)
    return rows(lexicon), lexicon.terms, lexicon.grammars, tokens[:half].tolist()


@pytest.mark.parametrize("room", [20_000, encoding.WARM_BYTES])
def test_one_text_gets_the_same_from_warm_tables_on_any_thread(monkeypatch, room):
    monkeypatch.setattr(encoding, "WARM_BYTES", room)
    texts = [*TEXTS, "WHO said so.", "WHO ARE YOU", *MIXED[::9]] * 4
    analyzer = ps.Analyzer(stop_words=["rates"], main_language="en")
    expected = [encoded(text, analyzer, alone=False) for text in texts]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(lambda text: encoded(text, analyzer, True), texts)) == expected
    finally:
        sys.setswitchinterval(interval)


def test_warm_tables_are_bounded(monkeypatch):
    monkeypatch.setattr(encoding, "WARM_BYTES", 100_000)
    analyzer, random, sizes = ps.Analyzer("en", ["unshared"]), np.random.default_rng(0), []
    for _ in range(50):
        ps.Corpus.from_texts([junk(random, 20)], analyzer=analyzer)
        idle = encoding._idle_pipelines(analyzer, analyzer.rules)
        sizes.append(sum(pipeline.size() for pipeline in idle))
    assert 50_000 < max(sizes) <= 100_000


@given(st.lists(st.integers(0, 9)))
def test_the_small_kernels(values):
    numbers, words = np.array(values, np.int32), list("abcabcdefg")
    distinct = list(dict.fromkeys(values))
    assert [a.tolist() for a in renumber(numbers)] == [list(map(distinct.index, values)), distinct]
    chosen = take(words, numbers)
    assert chosen == [words[i] for i in values]
    assert look_up(words, {"a": 4}, -1, numbers).tolist() == [4 if w == "a" else -1 for w in chosen]
    pairs = list(zip(chosen, chosen[::-1], strict=True))
    assert either_in(frozenset("a"), chosen, chosen[::-1]).tolist() == ["a" in p for p in pairs]
    offsets, half = np.array([0, 0, len(values) // 2, len(values)], np.int64), len(values) // 2
    sums = sum_rows(numbers, offsets, np.arange(10, dtype=np.uint8))
    assert sums.tolist() == [0, sum(values[:half]), sum(values[half:])]
    doubled = [word * 2 for word in chosen]
    kept = shared([word * 2 for word in chosen[::-1]], doubled)
    assert [a is b for a, b in zip(kept, doubled, strict=True)] == [a == b for a, b in pairs]
