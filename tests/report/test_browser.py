import shutil
from dataclasses import replace

import numpy as np
import pytest

import plsasim as ps
from plsasim.report.terms import SHOWN
from plsasim.topics.results.curation import Curation
from plsasim.topics.results.term_lists import without_repeats
from tests.report.conftest import row_with

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
TERMS = "#terms tbody th"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def show(browser, report):
    """Opens a report. The test fails on any console message, error, dialog or request."""
    page, trouble = browser.new_page(), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, trouble.append)
    page.on("request", lambda sent: sent.is_navigation_request() or trouble.append(sent))

    def open_report(model, corpus, **options):
        report(model, corpus, **options)
        page.goto(report.path.as_uri())
        return page

    yield open_report
    page.close()
    assert trouble == []


def open_topic(page, topic, place="#topics"):
    page.click(f'{place} a[href="#topic-{topic}"]')
    page.wait_for_selector(f'#topic h2 .badge:text-is("{topic}")')


@pytest.fixture(scope="module")
def overlapping():
    """A model whose phrases share words with each other and with its single terms."""
    rng = np.random.default_rng(0)
    terms = [f"w{i}" for i in range(40)] + [f"w{i} w{j}" for i in range(12) for j in range(12, 17)]
    counts = rng.poisson(rng.gamma(0.3, 5, (60, len(terms))))
    model = ps.TopicModel(5).fit(counts, terms=terms)
    endings = [(column, f"w{column % 40}") for column in range(40, len(terms), 3)]
    model._curated(Curation(replace(model._fitted.topics, endings=endings)))
    return model


def test_a_click_on_the_map_lists_the_terms_that_python_does(show, overlapping):
    page = show(overlapping, None)
    for topic, terms in enumerate(overlapping.top_terms(SHOWN)):
        open_topic(page, topic, "#map")
        assert page.locator(TERMS).all_text_contents() == terms
        page.go_back()


def test_the_slider_ranks_by_relevance(show, overlapping):
    page, phi, terms = show(overlapping, None), overlapping.components_, overlapping.terms_
    open_topic(page, 0)
    page.fill("#relevance", "0.6")
    lists = overlapping._fitted.curation.lists
    relevance = 0.4 * np.log(lists.merits(0)) + 0.6 * np.log(
        phi[0] / (overlapping.topic_sizes_ @ phi)
    )
    ranking = lists.listable(0, np.argsort(-relevance).tolist())
    chosen = without_repeats(ranking, overlapping._fitted.topics.whole_terms, SHOWN)
    expected = [terms[column] for column in chosen]
    assert page.locator(TERMS).all_text_contents() == expected != overlapping.top_terms(SHOWN)[0]


def test_search_and_keyboard(show, model, corpus):
    page = show(model, corpus)
    page.fill("#search", "no such term (")
    assert page.locator("#topics a").count() == 0
    page.fill("#search", "TELESC")
    assert page.locator("#topics mark").first.inner_text() == "telescope"
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    assert page.inner_text("#topic h2 .badge") == str(row_with(model, "telescope"))
    assert page.inner_text("#terms .matched th") == "telescope"
    assert page.locator("#prevalence tbody th").first.inner_text() == "space"
    page.click("#prevalence button:text('by year')")
    assert "Highest in 2022" in page.inner_text("#prevalence")


def test_russian(show):
    texts = ["Ёлка стоит в зимнем лесу.", "Центральный банк выдал кредит."] * 10
    page = show(ps.TopicModel(2).fit(texts), texts)
    page.fill("#search", "елка")
    page.keyboard.press("Enter")
    assert page.inner_text("blockquote[lang=ru]") == texts[0]


def test_topics_keep_their_numbers_in_any_order(show, corpus):
    model = ps.TopicModel(5).fit(corpus).hide_topics([1]).rename_topic(4, "Last")
    page = show(model, corpus)
    page.select_option("#order", "coherence")
    order = np.argsort(-ps.coherence(model, corpus).round(4), kind="stable")
    shown = page.locator("#topics .badge").all_text_contents()
    assert shown == [str(model.topic_ids_[row]) for row in order]
    open_topic(page, 4)
    assert page.text_content("#topic h2") == "4Last"


@pytest.mark.filterwarnings("ignore:.* topics are too many")
@pytest.mark.parametrize(("n_topics", "width"), [(1, 1280), (20, 360), (120, 1280)])
def test_any_number_of_topics_fits_the_window(show, corpus, n_topics, width):
    counts, terms = corpus.to_matrix()
    model = ps.TopicModel(n_topics).fit(counts, terms=terms)
    del model.history_[n_topics - 1 :]
    page = show(model, corpus)
    page.set_viewport_size({"width": width, "height": 700})
    assert page.locator("#map circle").count() == n_topics
    assert page.locator("#convergence .point").count() == len(model.history_)
    for _ in range(2):
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert "NaN" not in page.inner_html("main")
        page.evaluate(f"location.hash = 'topic-{n_topics - 1}'")
        page.wait_for_selector("#topic h2")


def test_the_users_text_stays_text(show):
    odd = ["</script><img/src=x>", "<img/onerror=alert(1)>", "{{7*7}}", "<!--<script>", "a\u2028b"]
    documents = [[*odd, "\"'&amp;"], ["plain", "words", "\ud800"]] * 6
    corpus = ps.Corpus.from_tokens(documents)
    model = ps.TopicModel(2, phrases=None).fit(corpus)
    topic, name = row_with(model, odd[0]), "</title>" + "".join(odd[:4])
    page = show(model.rename_topic(topic, name), corpus, title=name, columns={name: odd[:2] * 6})
    assert page.title() == page.text_content("h1") == name
    open_topic(page, topic)
    assert page.text_content("#topic h2") == f"{topic}{name}"
    assert set(odd) < set(page.locator(TERMS).all_text_contents())
    assert page.locator("#prevalence tbody th").all_text_contents() == odd[:2]
    assert page.locator("blockquote").first.text_content() == " ".join(documents[0])
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
