import datetime as dt
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chronotopics import ChronotopicsError
from chronotopics.corpus.periods import CALENDAR_UNITS, TimeAxis


def labels(times, period="auto"):
    axis = TimeAxis.infer(times, period)
    return axis.table(axis.index(times))["period"].tolist()


def test_integers_such_as_2019_are_years():
    axis = TimeAxis.infer([2019, 2020])
    assert axis.unit == "year"
    assert axis.index([1850, "1850-12-31", dt.date(1851, 1, 1)]).tolist() == [1850, 1850, 1851]


def test_three_documents_in_each_of_two_years():
    times = ["2019-01-01", "2019-06-30", "2019-12-31T23:59:59", "2020-01-01", "2020-07-01", "2020-12-31"]
    assert labels(times) == ["2019"] * 3 + ["2020"] * 3


@pytest.mark.parametrize("times", [np.arange(60), np.arange(500), np.arange(0, 900, 3), np.arange(20) / 10])
def test_evenly_spaced_numbers_are_never_merged(times):
    axis = TimeAxis.infer(times)
    assert axis.unit == "unit"
    assert np.diff(axis.index(times)).tolist() == [1] * (len(times) - 1)


@pytest.mark.parametrize(
    ("days", "unit"), [(60, "day"), (700, "week"), (3000, "month"), (12_000, "quarter"), (80_000, "year")]
)
def test_the_unit_follows_the_span(days, unit):
    dates = np.datetime64("1700-01-01") + np.random.default_rng(0).integers(days, size=5000).astype("m8[D]")
    assert TimeAxis.infer(dates).unit == unit


def test_monthly_data_is_not_cut_into_days():
    assert TimeAxis.infer(np.repeat(pd.date_range("2020-01-01", periods=4, freq="MS"), 500)).unit == "month"


@given(st.datetimes(dt.datetime(1000, 1, 8), dt.datetime(2200, 1, 1)), st.sampled_from(CALENDAR_UNITS))
def test_a_period_holds_its_times_and_answers_to_its_label(moment, unit):
    axis = TimeAxis(unit)
    index = axis.index([moment])[0]
    table = axis.table([index, index + 1])
    assert table["start"][0] <= moment < table["end"][0] == table["start"][1]
    for column in ("period", "start", "position"):
        assert axis.index(table[column]).tolist() == [index, index + 1]


@given(st.integers(-(10**6), 10**6), st.sampled_from([0.001, 0.1, 0.25, 1, 7, 1000]))
def test_a_numeric_label_names_its_own_period(index, width):
    axis = TimeAxis.from_dict(json.loads(json.dumps(TimeAxis("unit", width).to_dict())))
    assert axis.index(axis.table([index])["period"]).tolist() == [index]


def test_labels():
    found = [labels(["2021-01-03"], unit)[0] for unit in CALENDAR_UNITS]
    assert found == ["2021-01-03", "2020-W53", "2021-01", "2021-Q1", "2021", "2020s"]
    assert labels([1790, 1794, 1795], 5) == ["1790", "1790", "1795"]


@pytest.mark.parametrize(
    ("times", "period", "cause"),
    [
        ([2019, np.nan], "auto", "position 1"),
        (pd.to_datetime(["2020-01-01", None]), "auto", "missing or unreadable"),
        ([], "auto", "no times"),
        ([1, 2], "fortnight", "positive number"),
        ([1, 2], -1, "positive number"),
        ([1, 2], "month", "needs dates"),
        (["2020-01-01"], 3, "times are dates"),
        (["1500-01-01", "2020-01-01"], "day", "limit is 50,000"),
    ],
)
def test_refusals_name_the_cause(times, period, cause):
    with pytest.raises(ChronotopicsError, match=cause):
        TimeAxis.infer(times, period)
