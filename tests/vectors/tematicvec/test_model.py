import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import plsasim as ps
from plsasim.vectors.tematicvec import model as tematicvec
from plsasim.vectors.tematicvec.rules import load_lists
from plsasim.vectors.tematicvec.sentences import split_sentences
from tests._base.test_storage import rewrite
from tests.vectors.two_banks import ALIKE, OTHERS, SEEDS, bank_texts

TEXTS = bank_texts()
NEW = [
    "A loan for a boat",
    "the muddy shore and its fish",
    "Our lender raised loans",
    "",
    "a letter",
]
RUSSIAN = [
    *(f"Этим {w} запирают двери и замки." for w in ("ключом", "засовом")),
    *(f"Из {w} течёт холодная вода." for w in ("ключа", "родника")),
] * 60


def model_of(seeds=SEEDS, **options):
    return ps.TematicVec(seeds, **{"dim": 16, "n_threads": 1} | options)


def topics_in(model, text):
    return set(np.array(model.topic_names_)[model.memberships([text])[0]].tolist())


def features_of(model):
    return model.pair_features(NEW, NEW[1:] + NEW[:1])


@pytest.fixture(scope="module")
def model():
    return model_of().fit(iter(TEXTS))


@pytest.fixture(scope="module")
def topics():
    return ps.TopicModel(2, algorithm="lda", seeds={"finance": ["loan"], "rivers": ["fish"]}).fit(
        TEXTS[:600]
    )


def test_a_word_has_other_neighbours_in_each_topic(model):
    assert model.topic_names_ == ["finance", "rivers", "background"]
    assert model.topic_sizes_.tolist() == [300, 300, 30]
    found = model.neighbours("Bank", 2)
    assert {name: {"bank", *dict(near)} for name, near in found.items()} == {
        name: set(words) for name, words in ALIKE.items()
    }
    assert model.most_similar("bank", "rivers", 2) == found["rivers"]
    counts = {name: sum("bank" in t for t in TEXTS[i:600:2]) for i, name in enumerate(SEEDS)}
    assert model.topics_of("bank") == counts
    assert list(model.topics_of("bank")) == sorted(counts, key=counts.get, reverse=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("LOANS for boats", {"finance", "rivers"}),
        ("Interest rates rose", {"finance"}),
        ("His interest, rates aside", {"background"}),
        ("", {"background"}),
        (None, {"background"}),
    ],
)
def test_a_text_joins_each_topic_that_it_has_a_seed_of(model, text, expected):
    assert topics_in(model, text) == expected


def test_a_seed_in_two_lists_leaves_both():
    seeds = {"finance": ["loan", "Bank"], "rivers": ["fish", "bank"]}
    with pytest.warns(UserWarning, match="several lists.*'bank'"):
        model = model_of(seeds, epochs=1).fit(TEXTS)
    assert topics_in(model, "two banks") == {"background"}


WORDS = st.lists(st.sampled_from(["loan", "fish", "boat", "bank", "shore", "letter", "zzz"]))


@settings(max_examples=25)
@given(st.lists(st.tuples(WORDS, WORDS), max_size=4))
def test_pair_features_follow_the_formula(model, pairs):
    def topics(words):
        found = [bool({*words} & {*seeds}) for seeds in SEEDS.values()]
        return np.array([*found, not any(found)])

    def cosine(vectors, *texts):
        a, b = (vectors[[w for w in words if w in vectors]].sum(axis=0) for words in texts)
        return a @ b / max(np.linalg.norm(a) * np.linalg.norm(b), 1e-30)

    pairs = [(a[:50], b[:50]) for a, b in pairs]
    first, second = ([" ".join(pair[side]) for pair in pairs] for side in (0, 1))
    features = model.pair_features(first, second)
    assert features.shape == (len(pairs), 6)
    assert np.array_equal(features, model.pair_features(second, first))
    for row, (a, b) in zip(features, pairs, strict=True):
        shared = topics(a) & topics(b)
        cosines = [cosine(vectors, a, b) for vectors in model.vectors_.values()]
        assert row == pytest.approx([*shared * cosines, *shared * 1], abs=1e-5)


def test_results_do_not_depend_on_the_batch(model, monkeypatch):
    whole = features_of(model)
    monkeypatch.setattr(tematicvec, "PAIRS_AT_ONCE", 2)
    assert np.array_equal(features_of(model), whole)
    alone = [model.embed([text], "rivers")[0] for text in NEW]
    assert np.array_equal(alone, model.embed(NEW, "rivers"))
    assert np.linalg.norm(alone, axis=1) == pytest.approx([1, 1, 0, 0, 0])


def test_long_texts_are_taken_a_sentence_at_a_time(model):
    joined = model_of().fit([" ".join(TEXTS[i : i + 30]) for i in range(0, len(TEXTS), 30)])
    assert joined.topic_sizes_.tolist() == model.topic_sizes_.tolist()
    assert "shore" not in joined.vectors_["finance"]
    assert "shore" in model_of(split_above=None).fit([" ".join(TEXTS[:60])]).vectors_["finance"]
    long = " ".join([*OTHERS * 5, "The bank has fish.", "The shore has a loan.", "Boats swim."])
    assert topics_in(model, long) == {"finance", "rivers", "background"}
    found = model.embed([long, "The bank has fish. Boats swim."], "rivers")
    assert found[0] == pytest.approx(found[1], abs=1e-6)


def test_where_sentences_end():
    texts = [
        "",
        "Mr. Li paid 3.5 pounds?! Yes... Да.\n\nTitle\n\nEnd",
        "",
        "One. Two.",
        "a b c d e f.",
    ]
    corpus, owners = split_sentences(ps.Corpus.from_texts(texts), 4)
    assert owners.tolist() == [0, 1, 1, 1, 1, 1, 2, 3, 4]
    assert np.diff(corpus.offsets).tolist() == [0, 7, 2, 3, 2, 1, 0, 4, 7]


def test_russian_seeds_match_every_form():
    model = model_of({"дом": ["двери"], "природа": ["вода"]}, unit="lemmas").fit(RUSSIAN)
    assert topics_in(model, "Стакан воды у двери") == {"дом", "природа"}
    near = {name: dict(found).keys() for name, found in model.neighbours("ключи").items()}
    assert {"засов", "дверь"} <= near["дом"] - near["природа"]
    assert {"родник", "вода"} <= near["природа"] - near["дом"]


def test_the_everyday_lists():
    lists = load_lists(None)
    words = [word for words in lists.values() for word in words]
    assert len(lists) == 27
    assert min(map(len, lists.values())) >= 60
    assert len(set(words)) == len(words)
    model = model_of(None, epochs=1).fit(TEXTS)
    assert topics_in(model, "Do mortgages worry dentists?") == {"finance", "emotions", "health"}
    with pytest.warns(UserWarning, match="default lists are English"):
        model.fit([*RUSSIAN, "Новости Google"])
    assert list(model.vectors_) == ["background"]


def test_seeds_from_a_file_files_or_a_folder(model, tmp_path):
    (folder := tmp_path / "списки").mkdir()
    (folder / "finance.txt").write_text("# money\nloan\r\ninterest rate\n", encoding="utf-16")
    (folder / "more.txt").write_text("rivers: fish, boat")
    (file := tmp_path / "all.txt").write_text("finance: loan, interest rate\nrivers: fish, boat")
    for seeds in (folder, str(file), sorted(folder.iterdir())):
        assert load_lists(seeds) == load_lists(SEEDS)
    model_of(folder).fit(TEXTS).save(tmp_path / "model")
    assert np.array_equal(features_of(ps.load(tmp_path / "model")), features_of(model))
    (folder / "empty.txt").touch()
    with pytest.raises(ValueError, match=r"empty\.txt has no seeds"):
        load_lists(folder)


def test_a_topic_with_too_little_text_keeps_its_columns(tmp_path):
    with pytest.warns(UserWarning, match="too little text for vectors in: 'space', 'cats'"):
        model = model_of(SEEDS | {"space": ["orbit"], "cats": ["cat"]}).fit([*TEXTS, "An orbit."])
    model.save(tmp_path / "model")
    assert list(model.vectors_) == ["finance", "rivers", "background"]
    features = ps.load(tmp_path / "model").pair_features(["an orbit"], ["orbits"])
    assert features.tolist() == [[0, 0, 0, 0, 0, 0, 0, 1, 0, 0]]


@pytest.mark.parametrize("threshold", [0.1, [1, 0], {"rivers": 0.9}, {0: 0.001}])
def test_a_topic_model_takes_the_top_topic_and_those_over_their_thresholds(topics, threshold):
    texts = [*NEW, "Loans, loans, large loans approved, and a fish"]
    model = model_of(None, topic_model=topics, threshold=threshold, epochs=1).fit(TEXTS)
    limits = threshold
    if isinstance(threshold, dict):
        limits = [threshold.get(i, threshold.get(name, 0.1)) for i, name in enumerate(SEEDS)]
    shares, known = topics.transform(texts), topics.known_share(texts)[:, None] > 0
    expected = ((shares >= limits) | (shares == shares.max(axis=1, keepdims=True))) & known
    assert model.topic_names_ == [*SEEDS, "background"]
    assert np.array_equal(model.memberships(texts), np.hstack([expected, ~known]))


def test_a_topic_model_is_kept_as_it_was(topics, tmp_path):
    own = pickle.loads(pickle.dumps(topics)).rename_topic(0, "background")
    model = clone(model_of(None, topic_model=own)).fit(TEXTS)
    before = features_of(model)
    own.merge_topics([0, 1])
    model.save(tmp_path / "model")
    loaded = ps.load(tmp_path / "model")
    assert loaded.topic_names_ == ["background (0)", "rivers", "background"]
    for other in (model, loaded, clone(loaded).fit(TEXTS)):
        assert np.array_equal(features_of(other), before)


def test_an_untrained_topic_model_is_trained_on_the_texts(tmp_path):
    model = model_of(None, topic_model=ps.TopicModel(3), epochs=1).fit(RUSSIAN + TEXTS)
    model.save(tmp_path / "model")
    loaded = ps.load(tmp_path / "model")
    assert not hasattr(model.topic_model, "components_")
    assert np.array_equal(
        clone(loaded).fit_transform(RUSSIAN + TEXTS)[:9], model.transform(RUSSIAN[:9])
    )
    assert len(loaded.topic_names_) == 4


def test_each_topic_learns_its_own_phrases(tmp_path):
    model = model_of(phraser=ps.Phraser("tf", top=2), n_threads=2).fit(TEXTS)
    assert list(model.topics_of("large loans")) == ["finance"]
    assert any(" " in word for word in model.vectors_["rivers"].words_)
    model.save(tmp_path / "model")
    vector = model.vectors_["finance"]["large loans"]
    found = ps.load(tmp_path / "model").embed(["large loans"], "finance")[0]
    assert found == pytest.approx(vector / np.linalg.norm(vector), abs=1e-6)


def test_seeds_are_found_inside_merged_phrases_and_in_token_lists():
    phraser = ps.Phraser(phrases=["large loan", "raise its interest rate"])
    model = model_of(epochs=1).fit(phraser.fit_transform(TEXTS))
    assert model.topic_sizes_.tolist() == [300, 300, 30]
    assert topics_in(model, "large loans") == {"finance"}
    tokens = model_of({"a": ["X"], "b": ["y z"]}).fit([["X", "p"], ["y", "z"], ["x", "y"]] * 5)
    assert tokens.topic_sizes_.tolist() == [5, 5, 5]


def test_columns_are_topics_and_queries_need_training(model):
    assert model.get_feature_names_out().tolist() == model.topic_names_
    for call in (lambda m: m.neighbours("a"), features_of):
        with pytest.raises(NotFittedError):
            call(clone(model))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seeds": {}}, "no lists"),
        ({"seeds": 3}, "seeds must be like"),
        ({"seeds": {"a": 3}}, "list of strings"),
        ({"seeds": {"a": []}}, "needs a name and a word"),
        ({"seeds": {"background": ["a"]}}, "rename yours"),
        ({"seeds": "missing.txt"}, "no file or folder"),
        ({"seeds": ps.TopicModel()}, "topic_model="),
        ({"topic_model": ps.TopicModel()}, "not both"),
        ({"seeds": None, "topic_model": "lda"}, "must be a TopicModel"),
        ({"seeds": None, "topic_model": ps.TopicModel(2), "threshold": [0.1]}, "1 values for 2"),
        ({"seeds": None, "topic_model": ps.TopicModel(2), "threshold": {"x": 0}}, "names 'x'"),
        ({"threshold": 2}, "threshold must be"),
        ({"phraser": True}, "must be a Phraser"),
        ({"split_above": -1}, "split_above"),
        ({"epochs": 0}, "epochs"),
        ({"min_count": 10_000}, "lower min_count"),
    ],
)
def test_bad_parameters(options, message):
    with pytest.raises((ValueError, TypeError, OSError), match=message):
        model_of(**options).fit(TEXTS)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.neighbours("zzz"), "no vector in any topic"),
        (lambda m: m.most_similar("shore", "finance"), "it has one in 'rivers'"),
        (lambda m: m.embed(NEW, "space"), "the topics are"),
        (lambda m: m.pair_features(NEW, NEW[1:]), "5 texts but second has 4"),
        (lambda m: m.memberships("one text"), "not a single str"),
        (lambda m: clone(m).fit([]), "give more text"),
        (lambda m: clone(m).fit(["", "?"]), "give more text"),
    ],
)
def test_bad_calls(model, call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(model)


@pytest.mark.parametrize(
    "change",
    [
        lambda state, _: state["vectors"].pop(),
        lambda state, _: state.update(vectors=[None] * 3),
        lambda state, _: state["rule"]["state"]["tables"][0].append(["x", 2]),
        lambda state, _: state["rule"]["state"].update(names=["a", "a"]),
    ],
)
def test_an_altered_file_is_refused(model, tmp_path, change):
    model.save(tmp_path / "model")
    rewrite(tmp_path / "model", change)
    with pytest.raises(ValueError, match="damaged"):
        ps.load(tmp_path / "model")
