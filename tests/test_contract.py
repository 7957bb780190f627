"""What every estimator promises."""

import pickle
from copy import copy, deepcopy

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError, UnsetMetadataPassedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import estimator_checks
from sklearn.utils.validation import check_is_fitted

import plsasim as ps
from plsasim._base.estimator import Estimator, Transformer
from tests.estimators import CASES, TEXTS
from tests.samples import planted

# The others fit on arrays of random numbers, which only TopicModel can read, as counts. The tests
# below do their work with texts.
CHECKS_WITHOUT_DATA = (
    "check_estimator_cloneable",
    "check_estimator_repr",
    "check_valid_tag_types",
    "check_no_attributes_set_in_init",
    "check_do_not_raise_errors_in_init_or_set_params",
    "check_parameters_default_constructible",
    "check_get_params_invariance",
    "check_set_params",
)


def cases(condition=lambda case: True):
    return pytest.mark.parametrize(
        "case", [name for name, case in CASES.items() if condition(case)], indirect=True
    )


def frozen(items):
    array = np.array(items, object)
    array.flags.writeable = False
    return array


@pytest.fixture(scope="module", autouse=True)
def few_trees():
    """They are most of the time of a small ParaphraseModel's fit."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("plsasim.matching.paraphrases.boosting.MAX_ROUNDS", 1)
        yield


@pytest.fixture(scope="module")
def case(request):
    return CASES[request.param]


@pytest.fixture(scope="module")
def model(case):
    return case.fit()


@pytest.fixture(scope="module")
def expected(case, model):
    return case.answers(model)


def test_every_public_estimator_is_covered():
    kinds = (getattr(ps, name) for name in ps.__all__)
    estimators = {k.__name__ for k in kinds if isinstance(k, type) and issubclass(k, Estimator)}
    assert estimators == {case.kind for case in CASES.values()}


@pytest.mark.parametrize("kind", sorted({case.kind for case in CASES.values()}))
def test_scikit_learns_checks_that_need_no_data(kind):
    for check in CHECKS_WITHOUT_DATA:
        getattr(estimator_checks, check)(kind, getattr(ps, kind)())


@pytest.mark.filterwarnings("ignore::UserWarning")  # they give labels to any estimator
@pytest.mark.parametrize("algorithm", ["lda", "plsa"])  # WNTM needs the order of words
def test_all_of_scikit_learns_checks_on_counts(algorithm):
    results = estimator_checks.check_estimator(ps.TopicModel(2, algorithm=algorithm, max_iter=5))
    assert sum(result["status"] == "passed" for result in results) > 40


@cases()
def test_a_clone_is_untrained_and_trains_alike(case, model, expected):
    twin = clone(model)
    assert twin.get_params() == model.get_params() == case.make().get_params()
    check_is_fitted(model)
    for use in check_is_fitted, case.answers:
        with pytest.raises(NotFittedError):
            use(twin)
    assert case.fit(twin) is twin
    assert case.answers(twin) == expected


@cases()
def test_parameters_can_be_set_and_are_shown(case, expected):
    model, [(name, value)] = case.make(), case.change.items()
    assert model.set_params(**case.change) is model
    assert f"{name}={value!r}" in repr(model)
    assert case.kind in model._repr_mimebundle_()["text/html"]
    assert case.answers(case.fit(model)) != expected
    with pytest.raises(ValueError, match=f"no parameter 'size': it has .*{name}"):
        model.set_params(size=3)
    with pytest.raises(ValueError, match="n_threads must be at least 1"):
        case.fit(model.set_params(n_threads=0))


def test_parameters_of_an_inner_estimator():
    model = ps.TopicModel(3).set_params(phraser__top=7, phraser=ps.Phraser("dice"))
    twin = clone(model)
    assert twin.get_params()["phraser__top"] == 7
    assert twin.phraser is not model.phraser
    assert repr(twin) == "TopicModel(n_topics=3, phraser=Phraser(method='dice', top=7))"
    with pytest.raises(ValueError, match="set analyzer itself"):
        model.set_params(analyzer__language="en")
    assert len(repr(ps.Phraser(phrases=["a b"] * 10_000))) < 300


@cases()
def test_copies_answer_alike(case, model, expected, tmp_path):
    model.save(path := tmp_path / "модель 주제")
    loaded = ps.load(path)
    assert loaded.get_params() == model.get_params() | {"n_threads": None}
    for source in model, loaded:
        for twin in source, pickle.loads(pickle.dumps(source)), deepcopy(source):
            assert case.answers(twin) == expected
    assert case.answers(case.fit(loaded.set_params(n_threads=1))) == expected
    untrained = pickle.loads(pickle.dumps(case.make()))
    assert untrained.get_params() == model.get_params()


@cases()
def test_input_may_be_read_only_or_read_once_and_stays_as_it_was(case, expected):
    model, data = case.make(), case.data
    parameters, before = deepcopy(model.get_params()), deepcopy(data)
    for form in list, iter, frozen:
        X, y, new = (items if form is list else form(items) for items in data[:3])
        assert case.answers(case.fit(model, X, y), new) == expected
    assert (model.get_params(), data) == (parameters, before)


@cases(lambda case: case.data is TEXTS and case.kind != "IntentClassifier")
def test_a_memory_mapped_corpus_gives_the_same(case, expected, tmp_path):
    ps.Corpus.from_texts(case.data.X).save(tmp_path / "corpus")
    assert case.answers(case.fit(X=ps.load(tmp_path / "corpus"))) == expected


def test_counts_may_be_read_only_and_stay_unsorted():
    tidy = planted(3, 40, 30)[1].astype(float)
    order = np.concatenate([row[::-1] for row in np.split(np.arange(tidy.nnz), tidy.indptr[1:-1])])
    counts = csr_matrix((tidy.data[order], tidy.indices[order], tidy.indptr), tidy.shape)
    for array in counts.data, counts.indices, counts.indptr:
        array.flags.writeable = False
    model = ps.TopicModel(3, max_iter=5)
    assert np.array_equal(model.fit_transform(counts), model.fit_transform(tidy))
    assert np.array_equal(counts.indices, tidy.indices[order])


@cases()
def test_a_refit_forgets_and_a_failed_one_does_not(case, expected):
    model = case.fit(case.make(), *case.data.other)
    assert case.answers(model) != expected  # which also fills the caches
    assert case.answers(case.fit(model)) == expected
    with pytest.raises(TypeError):
        case.fit(model, [*case.data.X[:-1], 5])
    assert case.answers(model) == expected


@cases(lambda case: hasattr(getattr(ps, case.kind), "partial_fit"))
def test_copies_go_on_training_alike_and_apart(case, model, expected, tmp_path):
    model.save(tmp_path / "model")
    copies = copy(model), pickle.loads(pickle.dumps(model)), ps.load(tmp_path / "model", mmap=True)
    batch, answers = case.data.other[0], []
    for twin, form in zip(copies, (list, iter, frozen), strict=True):
        for wrong in "crude oil", [*batch, 5]:
            with pytest.raises(TypeError):
                twin.partial_fit(wrong)
        assert case.answers(twin.partial_fit([])) == expected
        assert twin.set_params(n_threads=1).partial_fit(form(batch)) is twin
        assert twin.get_params() == model.get_params()
        answers.append(case.answers(twin))
    assert answers[0] == answers[1] == answers[2] != expected
    assert case.answers(model) == case.answers(ps.load(tmp_path / "model")) == expected


@cases()
def test_an_answer_does_not_depend_on_the_batch_or_change_the_model(case, model, tmp_path):
    model.save(tmp_path / "before")
    together, new = case.answers(model), case.data.new
    assert len(together) == len(new)
    assert [case.answers(model, [item])[0] for item in new] == together
    assert case.answers(model, new[::-1])[::-1] == together
    assert case.answers(model, []) == []
    model.save(tmp_path / "after")
    assert (tmp_path / "before").read_bytes() == (tmp_path / "after").read_bytes()


@cases()
def test_one_string_is_not_a_collection(case, model):
    for use in lambda X: case.fit(X=X), lambda X: case.answers(model, X):
        with pytest.raises(TypeError):
            use("crude oil")


@cases(lambda case: case.kind != "Phraser")  # which draws nothing
def test_random_state_is_a_number_a_generator_or_none(case, expected, tmp_path):
    def trained(random_state):
        return case.fit(case.make(random_state=random_state))

    assert case.answers(trained(1)) != expected
    for generator in np.random.RandomState, np.random.default_rng:
        first, again = trained(generator(5)), trained(generator(5))
        assert case.answers(first) == case.answers(again)
    first.save(tmp_path / "model")
    assert ps.load(tmp_path / "model").random_state is None
    assert len(case.answers(trained(None))) == len(expected)
    with pytest.raises(TypeError, match="random_state must be an integer"):
        trained("seven")


@pytest.mark.filterwarnings("ignore:on held-out pairs")  # half of the few pairs teach little
@cases(lambda case: case.kind != "AdaGram")
def test_a_grid_search_over_a_pipeline(case):
    steps = [("step", case.make())]
    if case.kind == "Phraser":
        steps.append(("topics", CASES["lda"].make()))
    if not case.supervised:
        steps.append(("last", LogisticRegression()))
    [(name, value)] = case.change.items()
    values = [value, getattr(steps[0][1], name)]
    search = GridSearchCV(
        Pipeline(steps),
        {f"step__{name}": values},
        scoring="neg_log_loss",
        cv=2,
        error_score="raise",
    )
    search.fit(pd.Series(case.data.X), pd.Series(case.data.y))
    assert len(set(search.cv_results_["mean_test_score"])) == 2
    assert getattr(search.best_estimator_[0], name) == values[search.best_index_]
    assert is_classifier(steps[0][1]) == case.supervised
    assert case.kind in search._repr_html_()


def test_adagram_which_transforms_nothing_is_searched_with_a_score_of_ones_own():
    search = GridSearchCV(
        make_pipeline(ps.Phraser(phrases=["crude oil"]), CASES["adagram"].make()),
        {"adagram__min_count": [20, 1]},
        scoring=lambda pipeline, X: len(pipeline[-1].words_),
        cv=2,
    )
    assert search.fit(TEXTS.X).best_params_ == {"adagram__min_count": 1}


@cases(lambda case: issubclass(getattr(ps, case.kind), Transformer))
def test_tables_on_request(case, model):
    texts = pd.Series(case.data.X, range(5, 5 + len(case.data.X)))
    pipeline = clone(make_pipeline(case.make()).set_output(transform="pandas"))
    table = pipeline.fit_transform(texts, case.data.y if case.supervised else None)
    assert table.index.equals(texts.index)
    assert table.columns.tolist() == model.get_feature_names_out().tolist()
    assert np.array_equal(table, model.transform(texts))
    with config_context(transform_output="pandas"):
        assert model.transform(texts).equals(table)


def test_metadata_is_routed_to_fit():
    counts, terms = planted(3, 40, 30)[1], [f"t{i}" for i in range(30)]
    model = ps.TopicModel(3, max_iter=5)
    with config_context(enable_metadata_routing=True):
        with pytest.raises(UnsetMetadataPassedError):
            make_pipeline(model).fit(counts, terms=terms)
        with pytest.raises(TypeError, match="takes no 'words'"):
            model.set_fit_request(words=True)
        asking = pickle.loads(pickle.dumps(clone(model.set_fit_request(terms="names"))))
        pipeline = make_pipeline(asking, "passthrough").fit(counts, names=terms)
    assert pipeline[0].terms_ == terms


@cases(lambda case: case.kind in ("IntentClassifier", "ParaphraseModel"))
def test_weights_are_routed_to_score(case):
    X, y = case.data[:2]
    weights, everything = np.random.default_rng(0).random(len(y)), np.arange(len(y))
    swapped = np.array([y[1], y[0], *y[2:]])
    with config_context(enable_metadata_routing=True):
        found = cross_validate(
            case.make().set_score_request(sample_weight=True),
            X,
            swapped,
            cv=[(everything[2:], everything)],
            params={"sample_weight": weights},
            return_estimator=True,
        )
    hits = found["estimator"][0].predict(X) == swapped
    assert 0 < hits.mean() < 1
    assert found["test_score"] == pytest.approx([np.average(hits, weights=weights)])
