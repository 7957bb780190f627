import pickle
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import plsasim as ps
from plsasim._kernels import postings
from plsasim.matching.paraphrases import duplicates, near_meanings
from plsasim.matching.paraphrases.scorer import Scorer
from tests.matching.questions import all_questions, letter_encoder

QUESTIONS = all_questions()


def rows_of(matrix):
    return postings.Rows(matrix.indptr.astype(np.int64), matrix.indices, matrix.data)


@given(st.integers(0, 2**32), st.integers(1, 40), st.integers(1, 9), st.integers(1, 3))
def test_the_search_is_exact_within_its_budget(seed, n, k, n_threads):
    random = np.random.default_rng(seed)
    dense = np.float32(random.integers(4, size=(n, 12)) * (random.random((n, 12)) < 0.3))
    rows, columns, chosen = rows_of(csr_array(dense)), csr_array(dense.T), np.arange(n, dtype="i8")
    found = postings.nearest(rows, chosen, rows, rows_of(columns), k, 10_000, n_threads)
    for own, products in zip(found.tolist(), dense @ dense.T, strict=True):
        best = [i for i in np.argsort(-products, kind="stable") if products[i] > 0]
        assert own == (best + [-1] * k)[:k]
    assert (postings.nearest(rows, chosen, rows, rows_of(columns), k, 1, 1)[:, 1:] == -1).all()


def test_nearly_all_accepted_pairs_are_found_from_few_comparisons(paraphraser, monkeypatch):
    texts = QUESTIONS[:240]
    places = list(combinations(range(len(texts)), 2))
    chances = paraphraser.predict_proba([(texts[a], texts[b]) for a, b in places])[:, 1]
    accepted = {place: p for place, p in zip(places, chances, strict=True) if p >= 0.5}
    compared, score = [], Scorer.score_rows
    monkeypatch.setattr(Scorer, "score_rows", lambda *a: compared.append(len(a[2])) or score(*a))
    found = paraphraser.find_duplicates(texts, n_candidates=56)  # 40 share each noun
    assert sum(compared) < len(places) / 3
    assert all(accepted[a, b] == score for a, b, score in found)
    assert len(found) > 0.9 * len(accepted)
    assert [pair.score for pair in found] == sorted((p.score for p in found), reverse=True)
    threaded = copy(paraphraser).set_params(n_threads=3)
    assert threaded.find_duplicates(iter(texts), n_candidates=56) == found


def test_a_large_group_is_found_whole(monkeypatch):
    monkeypatch.setattr(duplicates, "FEW_TEXTS", 0)
    group = [f"Where is the nearest railway station{'?' * n}" for n in range(1, 61)]
    found = ps.ParaphraseModel().find_duplicates(group + QUESTIONS[:9], n_candidates=4)
    assert sum(pair.second < 60 for pair in found) == 60 * 59 // 2


@pytest.mark.parametrize(
    "spell",
    [
        lambda i: "Thank you",
        lambda i: f"{['Thank you', 'thank you!'][i % 2]}{' ' * (i % 50)}{'.' * (i % 7)}",
        lambda i: f"Our courier could not deliver your parcel today and will try again on day {i}",
    ],
)
def test_work_and_results_follow_the_number_of_copies(monkeypatch, spell):
    compared, score = [], Scorer.score_rows
    monkeypatch.setattr(Scorer, "score_rows", lambda *a: compared.append(len(a[2])) or score(*a))
    texts = [*map(spell, range(3000)), *["Where is my card?"] * 3]
    found = ps.ParaphraseModel().find_duplicates(texts, 0.6)
    assert sum(compared) < 90 * len(texts)
    assert len(found) == 2999 + 3
    assert {(3000, 3001), (3000, 3002), (3001, 3002)} < {pair[:2] for pair in found}
    groups = ps.ParaphraseModel().duplicate_groups(texts, 0.6)
    assert groups == [list(range(3000)), [3000, 3001, 3002]]


def test_a_chain_of_matches_is_not_one_group():
    letters = np.random.default_rng(0).choice(list("bdfgklmpzaou"), (60, 7))
    words = list(map("".join, letters))
    texts = [" ".join(words[start : start + 12]) for start in range(48)]
    model = ps.ParaphraseModel()
    assert {(i, i + 1) for i in range(47)} <= {pair[:2] for pair in model.find_duplicates(texts)}
    groups = model.duplicate_groups(texts)
    assert sorted(position for group in groups for position in group) == list(range(48))
    assert max(map(len, groups)) < 16


def test_copies_crowd_nothing_out_of_an_index():
    index = ps.ParaphraseModel().index(["Thank you"] * 5000 + QUESTIONS[:99] + ["thank you"])
    assert index.match("Thank you").position == 0
    assert [match.position for match in index.search("Thank you", 3)] == [0, 1, 2]
    assert index.match("thank you").position in (0, 5099)
    assert 5099 in [match.position for match in index.search("thank you", 5001)]


def test_a_query_with_nothing_known_finds_nothing(paraphraser):
    for model in ps.ParaphraseModel(), paraphraser:
        index = model.index([*QUESTIONS[:20], "👍"])
        assert index.search_all(["", "???", "Где карта?", "xqzt vbnm", "👎"]) == [[]] * 5
        assert index.match("👍").position == 20


def test_the_table_finds_paraphrases_that_share_no_word():
    model, texts = ps.ParaphraseModel(), ["physicians", *QUESTIONS[:220]]
    assert model.index(texts).search("doctors")[0].position == 0
    assert (0, 221) in [pair[:2] for pair in model.find_duplicates([*texts, "doctors"], 0.5)]


def test_near_meanings_are_found_in_cells_of_a_bounded_size():
    vectors = np.random.default_rng(0).normal(size=(3000, 32)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors[1000:], vectors[0] = vectors[-1], 0
    assert np.bincount(near_meanings._cells_of(vectors, 1)).max() <= near_meanings.LARGEST_CELL
    one, three = (near_meanings.NearMeanings(vectors, n).nearest(vectors, 2, n) for n in (1, 3))
    assert np.array_equal(one, three)
    assert one[0].tolist() == [-1, -1]
    assert np.mean(one[1:1000, 0] == np.arange(1, 1000)) > 0.95


def test_the_table_grades_meaning_in_its_languages_and_not_for_older_models():
    model = ps.ParaphraseModel()
    older = ps.ParaphraseModel._restore({k: v for k, v in model._state().items() if k != "table"})
    older = ps.ParaphraseModel._restore(older._state())
    alike = [("The film was great", "The movie was excellent"), ("Врач пришёл", "Доктор приехал")]
    assert (model.similarity(alike) > older.similarity(alike)).all()
    foreign = [("Wo ist meine neue Karte?", "Ich habe die Karte nicht"), ("我的卡", "我的钱")]
    assert np.array_equal(model.similarity(foreign), older.similarity(foreign))
    marks = [("Why so?", "Why not???"), ("? Why so", "?? Why not")]
    assert model.similarity(marks).tolist() == [model.similarity(*pair) for pair in marks]


def test_an_encoder_finds_paraphrases_that_share_no_word():
    def encoder(texts):
        return letter_encoder(["zzz" if text in ("Cheers", "Thanks") else text for text in texts])

    model, texts = ps.ParaphraseModel(encoder=encoder), ["Cheers", *QUESTIONS[:220]]
    assert model.index(texts).search("Thanks")[0].position == 0
    assert [0, 221] in model.duplicate_groups([*texts, "Thanks"], 0.6)


@pytest.mark.parametrize("few", [0, 200])
def test_copies_match_and_empty_texts_do_not(paraphraser, monkeypatch, few):
    monkeypatch.setattr(duplicates, "FEW_TEXTS", few)
    texts = [
        "How do I fix my car?",
        "",
        None,
        "How do I repair my car?",
        "How do I fix my car?",
        "?",
    ]
    found = paraphraser.find_duplicates(texts, n_candidates=2)
    assert [pair[:2] for pair in found] == [(0, 4), (0, 3), (3, 4)]
    assert paraphraser.find_duplicates(texts, threshold=1) == [(0, 4, 1.0)]
    assert paraphraser.find_duplicates([]) == paraphraser.find_duplicates(["", ""]) == []
    with pytest.raises(TypeError, match="not a single str"):
        paraphraser.find_duplicates("a text")


@pytest.mark.parametrize("n_candidates", [8, 1000])
def test_an_index_names_the_known_question(paraphraser, tmp_path, n_candidates):
    known = [text for text in QUESTIONS if text.startswith(("How do I sell", "Why should I paint"))]
    ids = [f"answer {i}" for i in range(len(known) + 1)]
    index = paraphraser.index([*known, ""], ids, n_candidates=n_candidates)
    index.save(tmp_path / "index")
    query, place = "What is the way to sell a piano?", known.index("How do I sell my piano?")
    chance = paraphraser.predict_proba([(query, known[place])])[0, 1]
    for each in (index, ps.load(tmp_path / "index"), pickle.loads(pickle.dumps(index))):
        assert each.match(query) == (place, known[place], chance, f"answer {place}")
        assert each.match("Why should I buy my piano?") is each.match("") is None
        assert each.match("Курс рубля") is None
    with ThreadPoolExecutor(4) as pool:
        one_by_one = list(pool.map(index.search, QUESTIONS[:40]))
    assert index.search_all(QUESTIONS[:40]) == one_by_one
    assert all(len(found) == 5 and found[0].score >= found[4].score for found in one_by_one)


def test_an_index_outlives_a_refit_and_encodes_its_texts_once(tmp_path):
    encoded = []

    def encoder(texts):
        encoded.extend(texts)
        return letter_encoder(texts)

    model = ps.ParaphraseModel(encoder=encoder)
    index = model.index(QUESTIONS[:50])
    found = index.search("How to fix a car")
    model.fit(QUESTIONS)
    index.save(tmp_path / "index")
    encoded.clear()
    assert ps.load(tmp_path / "index", encoder=encoder).search("How to fix a car") == found
    assert encoded == ["How to fix a car"]
    with pytest.raises(ValueError, match="needs its encoder"):
        ps.load(tmp_path / "index")
    with pytest.raises(ValueError, match="pass the encoder"):
        ps.load(tmp_path / "index", encoder=lambda texts: letter_encoder(texts, 1)).search("a car")


def test_a_missing_id_is_none(paraphraser):
    assert paraphraser.index(["a", "b"], pd.Series([7, None], dtype="Int64")).ids == [7, None]


def test_an_index_refuses_what_it_cannot_use(paraphraser):
    with pytest.raises(ValueError, match="no text to index"):
        paraphraser.index([""])
    with pytest.raises(ValueError, match="2 texts but 1 ids"):
        paraphraser.index(["a", "b"], ["x"])
    with pytest.raises(TypeError, match="search_all"):
        paraphraser.index(["a"]).search(["a"])
