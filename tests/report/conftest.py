import json
import random
import re
from datetime import date

import pytest

import plsasim as ps

SUBJECTS = {
    "money": "central bank,interest rate,inflation,loan,market,currency,debt,investor,bond,price",
    "sport": "football match,coach,goal,league,player,stadium,referee,season,striker,trophy",
    "space": "space station,orbit,rocket,planet,astronaut,telescope,comet,launch,moon,galaxy",
}
N_DOCUMENTS = 90


@pytest.fixture(scope="session")
def rows():
    """Each subject has its own section and year."""
    rng, made = random.Random(0), []
    for i in range(N_DOCUMENTS):
        section, terms = list(SUBJECTS.items())[i % 3]
        words = rng.choices(terms.split(","), [4, 3, 2, 2, 1, 1, 1, 1, 1, 1], k=14)
        text = " ".join(f"The {a} is with the {b}." for a, b in zip(words, words[7:], strict=False))
        made.append(
            {
                "id": f"ref-{i}",
                "text": f"{text} It was secret{i}.",
                "section": section,
                "published": str(date(2020 + i % 3, 1 + i // 3 % 12, 1 + i % 28)),
            }
        )
    return made


@pytest.fixture(scope="session")
def source(rows, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "news.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def corpus(source):
    return ps.Corpus.read(source, language="en")


@pytest.fixture
def model(corpus):
    return ps.TopicModel(3).fit(corpus)


@pytest.fixture
def report(tmp_path):
    """Writes `report.path`, and gives the data in the page."""

    def write(model, corpus, **options):
        ps.write_report(model, corpus, write.path, **options)
        write.text = write.path.read_text(encoding="utf-8")
        data = re.search(r'application/json">(.*?)</script>', write.text, re.DOTALL)[1]
        return json.loads(data, parse_constant=pytest.fail)

    write.path = tmp_path / "отчёт 1.html"
    return write


def row_with(model, term):
    return int(model.components_[:, model.terms_.index(term)].argmax())
