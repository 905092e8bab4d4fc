import datetime as dt

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chronotopics import ChronotopicsError, ChronotopicsWarning
from chronotopics.corpus.times import read_times


def moments(cells, **options):
    return [str(value) for value in read_times(cells, **options).values.astype("datetime64[m]")]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2020-03-04T05:06:07.5Z", "2020-03-04T05:06"),
        ("2020/3/4", "2020-03-04T00:00"),
        ("2020-03", "2020-03-01T00:00"),
        ("Q2 2020", "2020-04-01T00:00"),
        ("January 8, 1790", "1790-01-08T00:00"),
        ("December 1843", "1843-12-01T00:00"),
        ("Monday, 4th March 1492", "1492-03-04T00:00"),
        ("Wed Oct 10 20:19:24 +0000 2018", "2018-10-10T20:19"),
        ("4. März 1848", "1848-03-04T00:00"),
        ("11 d'octubre de 1714", "1714-10-11T00:00"),
        ("7 ноября 1917 г.", "1917-11-07T00:00"),
        ("04.03.2020 17:30", "2020-03-04T17:30"),
        ("3/14/2020 5:30 PM", "2020-03-14T17:30"),
        (1583298360, "2020-03-04T05:06"),
        ("1583298360000", "2020-03-04T05:06"),
        (-2208988800, "1900-01-01T00:00"),
        (20200304, "2020-03-04T00:00"),
        (202003, "2020-03-01T00:00"),
        (dt.date(1066, 10, 14), "1066-10-14T00:00"),
        (np.datetime64("1215-06-15"), "1215-06-15T00:00"),
        (pd.Period("2020Q3"), "2020-07-01T00:00"),
    ],
)
def test_forms_of_a_date(cell, expected):
    assert moments([cell]) == [expected]


@pytest.mark.parametrize("cell", ["soon", "March", "12:30", "2020-02-30", "n/a", "", None, pd.NaT, True, 7])
def test_what_is_not_a_date_is_not_guessed(cell):
    assert read_times(["2020-01-01", "2021-01-01", cell]).known.tolist() == [True, True, False]


def test_excel_days_need_a_name_or_a_format():
    assert moments([43894.25], named_as_date=True) == moments([43894.25], time_format="excel")
    assert moments([43894.25], time_format="excel") == ["2020-03-04T06:00"]
    assert read_times([43894]).values.tolist() == [43894]


def test_ambiguous_day_and_month_name_the_option():
    with pytest.raises(ChronotopicsError, match=r"ambiguous.*--date-order"):
        read_times(["01/02/2020", "03/04/2020"])
    assert moments(["01/02/2020"], date_order="month-first") == ["2020-01-02T00:00"]


def test_one_late_row_settles_the_order_for_all():
    found = moments(["01/02/2020"] * 50_000 + ["03/04/2020", "13/02/2020"])
    assert found[-3:] == ["2020-02-01T00:00", "2020-04-03T00:00", "2020-02-13T00:00"]


def test_contradictory_orders_are_refused():
    with pytest.raises(ChronotopicsError, match="disagree"):
        read_times(["13/02/2020", "02/13/2020"])


def test_several_offsets_meet_in_one_stated_zone():
    cells = ["2020-01-01T00:30+01:00", "2020-07-01T00:30+02:00"]
    assert read_times(cells).timezone == "UTC"
    assert moments(cells) == ["2019-12-31T23:30", "2020-06-30T22:30"]
    assert moments(cells, timezone="Europe/Madrid") == ["2020-01-01T00:30", "2020-07-01T00:30"]


def test_a_single_zone_keeps_its_clock():
    assert moments(["2020-01-01T00:30+01:00"]) == ["2020-01-01T00:30"]
    assert moments(pd.to_datetime(["2020-01-01"]).tz_localize("Asia/Tokyo")) == ["2020-01-01T00:00"]


def test_two_digit_years_are_announced():
    with pytest.warns(ChronotopicsWarning, match="1970 to 2020"):
        assert moments(["13/02/70", "4-Mar-20"]) == ["1970-02-13T00:00", "2020-03-04T00:00"]


def test_years_may_stand_among_dates():
    assert moments(["1850", "1851-06-01", "1,852"]) == [
        "1850-01-01T00:00",
        "1851-06-01T00:00",
        "1852-01-01T00:00",
    ]


@given(
    st.lists(st.dates(dt.date(1000, 1, 1)), min_size=1),
    st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%b %d, %Y"]),
)
def test_dates_survive_being_written(dates, pattern):
    for options in ({}, {"time_format": pattern}):
        read = read_times([date.strftime(pattern) for date in dates], **options)
        assert read.values.astype("datetime64[D]").tolist() == dates


@given(st.lists(st.text(max_size=30)))
def test_no_text_crashes_the_reader(cells):
    assert len(read_times(cells, date_order="day-first").values) == len(cells)


def test_rough_dates_are_read_as_years_and_announced():
    with pytest.warns(ChronotopicsWarning, match="Rough dates"):
        found = read_times(["c. 1850", "[1851?]", "1852-1860", "2008-09", "2012-13"])
    assert found.values.tolist() == [1850, 1851, 1852, 2008, 2012]
    assert moments(["2008-09", "2010-11"]) == ["2008-09-01T00:00", "2010-11-01T00:00"]
    assert read_times(["2020-01", "2020-13"]).known.tolist() == [True, False]


@pytest.mark.parametrize("scales", [(1, 1000, 1), (1000, 1, 1000)])
def test_seconds_and_milliseconds_in_one_column(scales):
    assert moments([*(1583298360 * scale for scale in scales), 0]) == ["2020-03-04T05:06"] * 3 + ["NaT"]


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "Tue 05/01/2021",
            "Tuesday, 05-01-2021",
            "10:30 05/01/2021",
            "10:30:15 AM, 5/1/21",
            "05/01/2021 Tue",
        ),
        *(
            "mar. 05/01/2021",
            "Dienstag, 05.01.2021 10:30",
            "Tue 05/01/21 10:30 +0100",
            "05 01 2021",
            "5/1-2021",
        ),
        *("terça-feira, 05/01/2021", "10:30 - 05/01/2021", "05/01/2021 (Tue)", "05 / 01 / 2021"),
    ],
)
@pytest.mark.filterwarnings("ignore:Two-digit")
def test_the_order_of_day_and_month_holds_wherever_they_stand(cell):
    assert moments([cell], date_order="day-first")[0].startswith("2021-01-05")
    assert moments([cell], date_order="month-first")[0].startswith("2021-05-01")
    if "01." not in cell:
        with pytest.raises(ChronotopicsError, match="--date-order"):
            read_times([cell])


@pytest.mark.parametrize(
    "cell",
    [
        *("mar, 5 oct 2021", "mar., 5 de octubre de 2021", "mar 5 ott 2021 10:30", "mar. 5 oct. 2021"),
        *("mar oct 5 10:30:00 CEST 2021", "5 octombrie 2021, mar", "mar 5-oct-2021", "mar 2021-10-05"),
    ],
)
def test_tuesday_is_not_march(cell):
    assert moments([cell])[0].startswith("2021-10-05")


@pytest.mark.parametrize("cell", ["mar, 9 mar 2021", "Mar 9 2021", "Mar 9 - Apr 2, 2021", "Mar 9 21"])
@pytest.mark.filterwarnings("ignore:Two-digit")
def test_march_is_still_march(cell):
    assert moments([cell]) == ["2021-03-09T00:00"]


@pytest.mark.parametrize("options", [{}, {"time_format": "%d/%m/%y"}])
def test_two_digit_years_are_not_in_the_future(options):
    with pytest.warns(ChronotopicsWarning, match="1960 to 1975"):
        assert [day[:4] for day in moments(["13/02/60", "13/02/75"], **options)] == ["1960", "1975"]


@pytest.mark.filterwarnings("ignore:Two-digit")
def test_two_digit_years_on_both_sides_of_today_need_their_century():
    years = [dt.date.today().year - 100 + ahead for ahead in (-2, 0, 2, 4)]
    cells = [f"13/02/{year % 100}" for year in years]
    with pytest.raises(ChronotopicsError, match="--first-year and --last-year"):
        read_times(cells)
    assert [int(day[:4]) for day in moments(cells, years=(1900, 1999))] == years
