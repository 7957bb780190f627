from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from sklearn import config_context

import plsasim as ps
from plsasim.topics.results.curation import Curation
from tests.report.conftest import N_DOCUMENTS, row_with


def test_figures_are_the_models(report, model, corpus):
    topics = report(model, corpus)["topics"]
    assert [t["size"] for t in topics] == pytest.approx(model.topic_sizes_)
    assert [t["coherence"] for t in topics] == pytest.approx(ps.coherence(model, corpus), abs=1e-4)
    assert [t["documents"] for t in topics] == [N_DOCUMENTS // 3] * 3
    assert topics[row_with(model, "orbit")]["label"] == "space station"


def test_prevalence_is_the_mean_of_transform(report, model, corpus, rows):
    tables = {table["name"]: table for table in report(model, corpus)["breakdowns"]}
    assert set(tables) == {"section", *(f"published, by {u}" for u in ("year", "month", "day"))}
    shares = pd.DataFrame(model.transform(corpus))
    for name, keys in {
        "section": [row["section"] for row in rows],
        "published, by month": [row["published"][:7] for row in rows],
    }.items():
        expected = shares.groupby(keys).mean().loc[tables[name]["labels"]].to_numpy()
        assert np.transpose(tables[name]["basisPoints"]) / 1e4 == pytest.approx(expected, abs=1e-4)


def test_excerpts_are_the_documents_own_words(report, model, corpus, rows):
    excerpts = report(model, corpus)["topics"][row_with(model, "orbit")]["excerpts"]
    assert len(excerpts) > 1
    for excerpt in excerpts:
        row = rows[excerpt["document"]]
        assert row["section"] == "space"
        assert "".join(excerpt["pieces"]) == row["text"]
        assert "space station" in excerpt["pieces"][1::2]
        assert ["id", row["id"]] in excerpt["caption"]


def test_the_densest_passage_is_shown_and_copies_and_scraps_are_not(report, model, rows):
    filler = "It is so, and it is not. " * 40
    texts = [filler + rows[2]["text"] + " " + filler] * 3 + ["Orbit.", rows[0]["text"], ""]
    (excerpt,) = report(model, texts)["topics"][row_with(model, "orbit")]["excerpts"]
    assert rows[2]["text"] in "".join(excerpt["pieces"])
    assert len("".join(excerpt["pieces"])) < len(filler)


def test_a_text_that_is_mostly_figures_has_a_passage(report, model):
    texts = ["1, 2, " * 30 + "orbit " + "1, 2, " * 30 + "3."]
    (excerpt,) = report(model, texts)["topics"][row_with(model, "orbit")]["excerpts"]
    assert "orbit" in excerpt["pieces"]


def test_a_topic_that_the_documents_lack_has_no_typical_ones(report, model, rows):
    topics = report(model, [row["text"] for row in rows[2::3]])["topics"]
    assert [row for row, t in enumerate(topics) if t["excerpts"]] == [row_with(model, "orbit")]


def test_the_word_that_ends_a_phrase_is_highlighted_with_it(report, monkeypatch):
    monkeypatch.setattr("plsasim.phrases.completion.FEWEST_TERMS", 0)
    monkeypatch.setattr("plsasim.report.terms.MARKED", 0)
    texts = ["We thank the World Health Organization."] * 12
    (topic,) = report(ps.TopicModel(1).fit(texts), texts)["topics"]
    assert topic["excerpts"][0]["pieces"][1::2][-2:] == ["World Health", "Organization"]


def test_a_name_is_highlighted_on_both_sides_of_its_phrase(report, monkeypatch):
    texts = ["We thank the African Peer Review Mechanism Panel today."] * 12
    model = ps.TopicModel(1, phraser=["peer review"]).fit(texts)
    column = model.terms_.index("peer review")
    topics = replace(model._fitted.topics, endings=[(column, "mechanism panel african")])
    monkeypatch.setattr("plsasim.report.terms.TopicTerms.marked", lambda self, row: [column])
    (topic,) = report(model._curated(Curation(topics)), texts)["topics"]
    assert topic["excerpts"][0]["pieces"][1::2] == ["African", "Peer Review", "Mechanism", "Panel"]


def test_without_excerpts_no_text_or_id_is_in_the_file(report, model, source, rows):
    corpus = ps.Corpus.read([source, source], language="en", keep_text=True)
    columns = {"note": ["a", "b"] * (N_DOCUMENTS - 1) + ["a", "only-mine"]}
    report(model, corpus, columns=columns)
    assert all(word in report.text for word in ("secret", "ref-", "only-mine"))
    assert report(model, corpus, columns=columns, excerpts=False)["breakdowns"]
    assert not any(word in report.text for word in ("secret", "ref-", "only-mine", "is with the"))


def test_a_repeated_text_is_not_a_category(report, model, tmp_path):
    path = tmp_path / "short.csv"
    path.write_text("text,kind\n" + "My own orbit,a\nMy own loan,b\n" * 5, encoding="utf-8")
    data = report(model, ps.Corpus.read(path, "text", keep_text=True), excerpts=False)
    assert [table["name"] for table in data["breakdowns"]] == ["kind"]
    assert "My own" not in report.text


def test_curation_shows(report, corpus):
    model = ps.TopicModel(6).fit(corpus)
    barred = model.top_terms()[5][0]
    model.hide_topics([0]).merge_topics([1, 3]).rename_topic(4, "Mine").bar_term(5, barred)
    data = report(model, corpus)
    assert [topic["id"] for topic in data["topics"]] == [1, 2, 4, 5]
    assert data["topics"][2]["label"] == "Mine"
    assert barred not in [data["vocabulary"]["written"][t] for t in data["topics"][3]["terms"]]


def test_counts_or_no_corpus(report):
    counts = csr_matrix(np.kron(np.eye(2), np.ones((3, 4))))
    model = ps.TopicModel(2).fit(counts)
    data = report(model, counts, columns=pd.DataFrame({"half": list("aaabbb")}))
    assert data["breakdowns"][0]["labels"] == ["a", "b"]
    assert "excerpts" not in data["topics"][0]
    assert "coherence" not in report(model, None)["topics"][0]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("algorithm", ["lda", "plsa"])
@pytest.mark.parametrize("tokens", [[["a"]], [["a", "b"], []], [["a"], ["b"], ["c", "c"]]])
def test_more_topics_than_terms(report, tokens, algorithm):
    model = ps.TopicModel(7, algorithm=algorithm, min_count=1).partial_fit(tokens)
    assert [topic["id"] for topic in report(model, tokens)["topics"]] == list(range(7))


def test_the_file_does_not_depend_on_threads_or_on_how_texts_come(report, model, rows):
    texts = [row["text"] for row in rows]
    first = report(model.set_params(n_threads=1), iter(texts))
    assert first == report(model.set_params(n_threads=2), ps.Corpus.from_texts(texts, "en"))


@pytest.mark.parametrize(
    ("texts", "options", "error", "message"),
    [
        (["orbit"], {"columns": {"a": [1, 2]}}, ValueError, "'a' has 2 values"),
        (["orbit"], {"columns": {"a": "x"}}, TypeError, "one value for each"),
        (["orbit"], {"columns": ["a"]}, ValueError, "no column 'a'"),
        (["orbit"], {"columns": [2020]}, TypeError, "map names"),
        (None, {"columns": {"a": [1]}}, ValueError, "needs the corpus"),
        (["orbit"], {"title": 3}, TypeError, "title"),
        (["unheard"], {}, ValueError, "none of these documents"),
        ([], {}, ValueError, "documents"),
        ("orbit", {}, TypeError, "string"),
    ],
)
def test_bad_input_leaves_the_old_file(report, model, texts, options, error, message):
    report.path.write_text("old")
    with pytest.raises(error, match=message):
        report(model, texts, **options)
    assert [path.read_text() for path in report.path.parent.iterdir()] == ["old"]


def test_a_trained_topic_model_is_required(report):
    with pytest.raises(ValueError, match="call fit"):
        report(ps.TopicModel(), None)
    with pytest.raises(TypeError, match="needs a TopicModel"):
        report("model.bin", None)


def test_notebooks_show_topics_as_text(model):
    page = model.hide_topics([0]).rename_topic(2, "<i>")._repr_mimebundle_()["text/html"]
    assert page == model._repr_html_()
    assert "<th>2</th>" in page
    assert "<th>0</th>" not in page
    assert f"<b>&lt;i&gt;</b>: {', '.join(model.top_terms()[1])}" in page
    assert "sk-" in ps.TopicModel()._repr_html_()
    with config_context(display="text"):
        assert list(model._repr_mimebundle_()) == ["text/plain"]


def test_pyldavis_arguments(model, rows):
    texts = ["", *(row["text"] for row in rows)]
    arguments = model.bar_term(0, "orbit").to_pyldavis(texts)
    assert arguments["doc_topic_dists"] == pytest.approx(model.transform(texts)[1:], abs=1e-6)
    assert arguments["topic_term_dists"] == pytest.approx(model.components_, abs=0.01)
    assert arguments["topic_term_dists"].min() > 0
    assert arguments["term_frequency"] == pytest.approx(model._fitted.topics.term_counts)
    assert (arguments["sort_topics"], arguments["start_index"]) == (False, 0)
    with pytest.warns(UserWarning, match="without gaps"):
        model.hide_topics([0]).to_pyldavis(texts)


def test_shares_that_wait_on_disk_give_the_same_report(report, model, corpus, monkeypatch):
    in_memory = report(model, corpus)
    monkeypatch.setattr("plsasim.topics.results.assignment.SHARES_AT_ONCE", 3 * 7)
    monkeypatch.setattr("plsasim.report.documents._HELD_BYTES", 100)
    on_disk = report(model, corpus)
    for found, expected in zip(on_disk["topics"], in_memory["topics"], strict=True):
        assert found.pop("place")["x"] == pytest.approx(expected.pop("place")["x"])
        assert found == expected | {"size": pytest.approx(expected["size"])}
    for found, expected in zip(on_disk["breakdowns"], in_memory["breakdowns"], strict=True):
        np.testing.assert_allclose(found["basisPoints"], expected["basisPoints"], atol=1)


def test_the_page_has_the_models_figures_and_a_row_for_no_topic(report, model, rows):
    texts = [*(row["text"] for row in rows), "", "zebra"]
    before = report(model, texts, columns={"half": ["a", "b"] * (len(texts) // 2)})
    assert [t["size"] for t in before["topics"]] == pytest.approx(model.topic_sizes_, 1e-5)
    assert before["noTopic"] == {"documents": 2, "size": 0}
    for topic, terms, weights in zip(
        before["topics"], model.top_terms(), model.top_weights(), strict=True
    ):
        written = [before["vocabulary"]["written"][place] for place in topic["terms"]]
        shown = dict(zip(written, topic["probabilities"], strict=True))
        assert [shown[term] for term in terms] == pytest.approx(weights, 1e-4)

    after, (hidden, *others) = report(model.hide_topics([0]), texts), before["topics"]
    for key in "label", "documents", "summary":
        assert [topic[key] for topic in after["topics"]] == [topic[key] for topic in others]
    assert after["noTopic"]["documents"] == hidden["documents"] + 2
    assert after["noTopic"]["size"] == pytest.approx(hidden["size"], abs=1e-5)
    assert "No topic:" in report.text
