import csv
import math

import pytest

import plsasim as ps
from plsasim.evaluation.ratings import cohens_kappa

MODELS = {
    "first": [[f"банк{i}", "=1+1"] for i in range(6)],
    "second": [[f"junk{i}", "x"] for i in range(6)],
}


@pytest.fixture
def key(tmp_path):
    ps.write_rating_sheet(MODELS, tmp_path / "sheet.csv", tmp_path / "key.csv")
    return tmp_path / "key.csv"


@pytest.fixture
def rows(key):
    with key.with_name("sheet.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def save(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def filled(rows, good, bad):
    return [rows[0], *([*row[:2], *(good if "банк" in row[1] else bad)] for row in rows[1:])]


def test_the_sheet_is_blind_and_shuffled(rows):
    assert "first" not in str(rows)
    order = ["банк" in row[1] for row in rows[1:]]
    assert sum(order) == 6
    assert order not in (sorted(order), sorted(order, reverse=True))


@pytest.mark.parametrize(
    ("good", "bad"),
    [(("Банки", ""), ("-", "")), (("", " Yes"), ("a guess", "NO.")), (("", "да"), ("", "'-"))],
)
@pytest.mark.parametrize(
    ("encoding", "delimiter"), [("utf-8", ","), ("cp1251", ";"), ("utf-16", "\t")]
)
def test_sheets_as_people_save_them(tmp_path, key, rows, good, bad, encoding, delimiter):
    header, *body = filled(rows, good, bad)
    table = [row[::-1] for row in [header, *body[::-1]]]
    sheet = save(tmp_path / "ann.csv", table, encoding, delimiter=delimiter)
    assert ps.read_ratings(sheet, key).counts() == {
        "first": {"ann": {"accepted": 6, "rejected": 0, "unrated": 0}},
        "second": {"ann": {"accepted": 0, "rejected": 6, "unrated": 0}},
    }


def test_a_workbook_filled_with_booleans_and_numbers(tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    sheet, key = tmp_path / "ann.xlsx", tmp_path / "key.xlsx"
    ps.write_rating_sheet(MODELS, sheet, key)
    book = openpyxl.load_workbook(sheet)
    for row in book.active.iter_rows(min_row=2):
        row[3].value = True if "банк" in row[1].value else 0
    book.save(sheet)
    counts = ps.read_ratings([sheet], key).counts()
    assert counts["first"]["ann"]["accepted"] == counts["second"]["ann"]["rejected"] == 6


def test_kappa_uses_the_topics_that_both_rated(tmp_path, key, rows):
    ann = save(tmp_path / "ann.csv", filled(rows, ("Banks", ""), ("", "no")))
    bob = save(tmp_path / "bob.csv", filled(rows, ("", "+"), ("", "-"))[:-2])
    ratings = ps.read_ratings([ann, bob], key)
    assert ratings.kappas() == {("ann", "bob"): 1}
    assert sum(raters["bob"]["unrated"] for raters in ratings.counts().values()) == 2
    assert list(ratings.names["ann"].values()) == ["Banks"] * 6


@pytest.mark.parametrize("marks", [[], [(True, True)] * 3, [(False, False)]])
def test_kappa_is_undefined_without_two_kinds_of_mark(marks):
    assert math.isnan(cohens_kappa(marks))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: filled(rows, ("", "maybe"), ("", "no")), "as 'maybe'"),
        (lambda rows: filled(rows, ("", ""), ("", "")), "no ratings"),
        (lambda rows: [*rows, rows[1]], "twice"),
        (lambda rows: [*rows, ["t0000-1", "a, b", "", "yes"]], "this sheet's key"),
        (lambda rows: [row[1:] for row in rows], "'item'"),
    ],
)
def test_a_sheet_that_cannot_be_trusted(tmp_path, key, rows, change, message):
    sheet = save(tmp_path / "ann.csv", change(filled(rows, ("", "yes"), ("", "no"))))
    with pytest.raises(ValueError, match=message):
        ps.read_ratings(sheet, key)


def test_the_key_of_another_shuffle_is_refused(tmp_path, rows):
    ps.write_rating_sheet(MODELS, tmp_path / "b.csv", tmp_path / "b-key.csv", random_state=1)
    sheet = save(tmp_path / "ann.csv", filled(rows, ("", "yes"), ("", "no")))
    with pytest.raises(ValueError, match="this sheet's key"):
        ps.read_ratings(sheet, tmp_path / "b-key.csv")


def test_nothing_is_overwritten(tmp_path, key):
    with pytest.raises(FileExistsError):
        ps.write_rating_sheet(MODELS, tmp_path / "new.csv", key)
    with pytest.raises(ValueError, match="different files"):
        ps.write_rating_sheet(MODELS, tmp_path / "new.csv", tmp_path / "new.csv")
    assert not (tmp_path / "new.csv").exists()
