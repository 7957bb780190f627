from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plsasim.report.dates import read_dates
from plsasim.report.prevalence import Column


def groupings(values):
    column = Column("c", values, np.ones(len(values), bool))
    return {g.name: (g.kind, g.labels) for g in column.groupings(100, 1)}


@pytest.mark.parametrize(
    "pattern",
    [
        "%Y-%m-%d",
        "%Y/%m/%d %H:%M",
        "%Y-%m-%dT%H:%M:%S+03:00",
        "%d.%m.%Y",
        "%d/%m/%Y",
        "%m/%d/%Y %H:%M",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%B %d, %Y",
    ],
)
@given(st.lists(st.dates(date(1900, 1, 1), date(2100, 1, 1)), max_size=5))
def test_written_dates_are_read_back(pattern, dates):
    dates = [*dates, date(2020, 3, 25)]
    read = read_dates([day.strftime(pattern) for day in dates], np.ones(len(dates), int))
    assert read.tolist() == dates


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([2001, 1999.0, None, float("nan")], {"c": ("time", ["1999", "2001"])}),
        (["5 мая 2020 г.", "1 Марта 2020"], {"c, by month": ("time", ["2020-03", "2020-05"])}),
        (["2020-01", "2020-03"], {"c, by month": ("time", ["2020-01", "2020-03"])}),
        (
            [datetime(2020, 1, 2, 3), date(2020, 1, 5)],
            {"c, by day": ("time", ["2020-01-02", "2020-01-05"])},
        ),
        ([10, "9", 10, 9], {"c": ("ordered", ["9", "10"])}),
        ([True, False, False, True], {"c": ("categories", ["True", "False"])}),
        ([["a", "b", "b"], ["a"], None, "b"], {"c": ("categories", ["a", "b"])}),
    ],
)
def test_kinds_of_column(values, expected):
    assert expected.items() <= groupings(values).items()


@pytest.mark.parametrize(
    "pattern", ["%m/%d/%y, %I:%M\u202f%p", "%d/%m/%y %H.%M", "%d.%m.%y", "%d-%b-%y"]
)
def test_years_of_two_digits(pattern):
    dates = [date(1999, 12, 31), date(2000, 1, 2), date(2024, 3, 25)]
    assert read_dates([day.strftime(pattern) for day in dates], np.ones(3, int)).tolist() == dates


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        (["1.2E+03", "9.5e0"], ["9.5", "1200"]),
        (["1,200.5", "1,000", "90"], ["90", "1000", "1200.5"]),
        (["1.200,5", "9,25", "−3"], ["-3", "9.25", "1200.5"]),
        (["1\xa0200 ₽", "90,5 ₽"], ["90.5 ₽", "1200 ₽"]),
        (["$10.50", "$9", "$1,000"], ["$9", "$10.5", "$1000"]),
        (["12%", "+3%", ".5%"], ["0.5%", "3%", "12%"]),
        (["１０．５", "９"], ["9", "10.5"]),
    ],
)
def test_numbers_as_people_write_them(values, labels):
    assert groupings(values * 2) == {"c": ("ordered", labels)}


@pytest.mark.parametrize(
    "values",
    [
        ["5 kg", "900 g"],
        ["007", "12"],
        ["1.2.10", "1.3.11"],
        ["1,2,3", "1"],
        ["A1", "A2"],
        ["4", "5+"],
    ],
)
def test_codes_and_mixed_units_are_categories(values):
    assert groupings(values * 2) == {"c": ("categories", values)}


@pytest.mark.parametrize("gap", ["n/a", "#DIV/0!", "NaN", "-"])
def test_a_few_cells_of_a_numeric_column_may_be_words(gap):
    column = Column("c", [gap, *["10", "9.5"] * 9], np.ones(19, bool))
    (grouping,) = column.groupings(100, 1)
    assert (grouping.labels, grouping.groups.tolist()) == (["9.5", "10"], [-1, 1, 0])


def test_a_spreadsheets_day_numbers_are_dates_under_that_name():
    values, known = ["45304", "45305.5", "45304"], np.ones(3, bool)
    (days,), (amounts,) = (Column(n, values, known).groupings(9, 1) for n in ("due_date", "sum"))
    assert (days.labels, amounts.kind) == (["2024-01-13", "2024-01-14"], "ordered")


def test_only_the_year_is_taken_when_day_and_month_could_swap():
    assert groupings(["03/04/2020", "05/06/2021"]) == {"c": ("time", ["2020", "2021"])}


@pytest.mark.parametrize(
    "values",
    [list(range(50)), list(range(1600, 1700)), list("abcdef"), ["x"] * 9, [None] * 9],
)
def test_ids_and_constants_are_skipped(values):
    assert groupings(values) == {}


def test_many_numbers_are_cut_into_ranges():
    kind, labels = groupings([i / 2 for i in range(101)])["c"]
    assert (kind, labels[0], labels[-1]) == ("ordered", "0 to 4.5", "45 to 50")


def test_arrays_and_frames_with_missing_values(report, model):
    days = np.array(["2020-01-01", "2021-01-01", "NaT", "2021-01-01"], "M8[ns]")
    kinds = pd.array(["a", "a", None, "b"], "string")
    for columns in ({"day": days, "kind": kinds}, pd.DataFrame({"day": days, "kind": kinds})):
        tables = report(model, ["orbit"] * 4, columns=columns)["breakdowns"]
        labels = {table["name"]: table["labels"] for table in tables}
        assert (labels["day, by year"], labels["kind"]) == (["2020", "2021"], ["a", "b"])


@given(st.lists(st.sampled_from([0, 0.5, 1e300, "2020", "1.5", "x", None, [1], {}, "2020-02-31"])))
def test_any_mixture_gives_groups_that_have_documents(values):
    column = Column("c", values, np.arange(len(values)) % 4 > 0)
    for grouping in column.groupings(100, 1):
        assert set(grouping.groups[column.codes]) - {-1} == set(range(len(grouping.labels)))


def test_amounts_with_a_point_are_no_months():
    assert read_dates(["1000.5", "2003.5", "1250.10"], np.ones(3, int)) is None
    assert read_dates(["2020.05", "2020.11"], np.ones(2, int)).astype(str).tolist() == [
        "2020-05",
        "2020-11",
    ]
