"""Quarters, seasons, eras, other languages' months, bad months and mistyped years."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chronotopics import ChronotopicsError, ChronotopicsWarning
from chronotopics.corpus import build_dataset, read_new_documents
from chronotopics.corpus.dates import date_in_year
from chronotopics.corpus.time_columns import stray_times
from chronotopics.corpus.times import read_times

pytestmark = pytest.mark.filterwarnings("ignore::chronotopics.ChronotopicsWarning")

WRITTEN = {
    "2019-01-01": "FY2019|FY19|fiscal year 2019|FY 2019/20|1Q19|Q1'19|2019 Jan-Feb|Winter 2019-20|2019 Winter|H1 2019",
    "2019-04-01": "Q2 FY2019|FY19 Q2|2019Q2|19Q2|2Q2019|Q2-19|2019:Q2|2nd quarter 2019|Second Quarter of 2019|"
    "2019 Q2-Q3|2019M04|1º de abril de 2019|"
    "2019 Quarter 2|Q2 FY19|FY2019-Q2|2019 Spring|Spring/Summer 2019|April to June 2019|2019-04/2019-06",
    "2019-07-01": "H2 2019|2H19|Summer, 2019|Jul./Aug. 2019|juillet-août 2019|Temmuz 2019|2019年7月|2019년 7월 1일",
    "2019-10-01": "4Q19|Fall 2019|2019 Autumn|October-November 2019|2019 Oct-Dec|Oct & Nov 2019",
    "2019-12-01": "2019 Dec-2020 Jan|Dec 2019 - Jan 2020|grudzień 2019",
    "2019-03-15": "2019 Mar 15-21|15-17 March 2019|March 15–17, 2019|2019 Mar 15-Apr 2|15 March - 2 April 2019|"
    "15-Mar-2019|Mar-15-2019|2019-Mar-15|15 marca 2019|15 Μαρτίου 2019|viernes, 15 de marzo de 2019|"
    "15 mars 2019|15. maaliskuuta 2019|15 مارس 2019|15 de març de 2019",
    "-043-03-15": "-0043-03-15|-43-03-15|−0043-03-15|-000043-03-15T00:00:00Z|15 March 44 BC|March 15, 44 B.C.|"
    "15. März 44 v. Chr.|0044-03-15 BC",
    "-1749-01-01": "1750 BC|1750BC|1750 B.C.E.|1750 bce|BC 1750|c. 1750 BC|1,750 BC|1750-1700 BC|1750 av. J.-C.|"
    "1750 a.C.|1750 до н. э.|公元前1750年|1750 BC - AD 14",
    "-499-01-01": "5th century BC",
    "0014-01-01": "AD 14|14 CE|A.D. 14|14 n. Chr.",
    "0000-01-01": "1 BC",
}


def days(cells):
    return [str(value) for value in read_times(cells).values.astype("datetime64[D]")]


def dated(cells, name="date", **columns):
    return pd.DataFrame({name: cells, "text": [f"wheat crop{n}" for n in range(len(cells))]} | columns)


@pytest.mark.parametrize("day", WRITTEN)
def test_ways_to_write_a_time(day):
    cells = WRITTEN[day].split("|")
    assert {cell: days([cell])[0] for cell in cells} == dict.fromkeys(cells, day)


@pytest.mark.parametrize("cell", ["Q5 2019", "H3 2019", "Spring", "Jan-Feb", "BC", "room 14 AD", "Acme 2019"])
def test_near_misses_are_not_dates(cell):
    assert days(["2020-01-01", cell])[1] == "NaT"


def test_a_column_settles_the_language_of_its_months():
    assert days(["3 listopada 1918", "3 grudnia 1918"])[0] == "1918-11-03"
    assert days(["3 listopada 1918", "3 siječnja 1918"])[0] == "1918-10-03"


@pytest.mark.parametrize(("cell", "note"), [("Q2 FY2019", "Fiscal years"), ("44 BC", "44 BC is in -43")])
def test_conventions_are_announced(cell, note):
    with pytest.warns(ChronotopicsWarning, match=note):
        read_times([cell])


@given(st.integers(-9999, 0), st.integers(1, 12), st.integers(1, 28))
def test_signed_years_are_read_as_numpy_reads_them(year, month, day):
    cell = f"{year:+05d}-{month:02d}-{day:02d}"
    assert read_times([cell]).values[0] == read_times([np.datetime64(cell)]).values[0] == np.datetime64(cell)


def test_time_runs_forwards_through_the_year_one(build):
    dataset = build(dated(["-0044-03-15", "2 BC", "1 BC", "AD 1", "14"]), period="year")
    assert dataset.documents["period"].tolist() == ["-44", "-1", "0", "1", "14"]


@pytest.mark.parametrize(
    ("columns", "periods"),
    [
        ({"quarter": [1, "Q2", "3rd quarter", 7]}, "1 2 3 1"),
        ({"qtr": ["2019Q1", "Q2 2019", "2019 Q3", "2019Q4"]}, "1 2 3 4"),
        ({"Season": ["Winter", "Spring", "Fall", None]}, "1 2 4 1"),
        ({"month": ["October-November", "4-5", "Juli", "Special issue"]}, "4 2 3 1"),
        ({"month": [2, 5, 8, 13], "day": [30, 0, 1, 1]}, "1 2 3 1"),
    ],
)
def test_a_year_is_joined_to_its_parts_and_survives_a_bad_one(columns, periods, build):
    dataset = build(dated([2019] * 4, "year", **columns), period="quarter")
    assert dataset.documents["period"].tolist() == [f"2019-Q{n}" for n in periods.split()]


def test_a_bad_month_in_a_date_leaves_its_year(build):
    cells = ["2019-05-04", "2019-06-04", "2019-02-30", "2018-00-00", "2017-13-01", "2016 Suppl", "soon"]
    dataset = build(dated(cells), warns="good year.*2019-02-30: 4", period="month")
    assert dataset.documents["period"].tolist()[2:] == ["2019-02", "2018-01", "2017-01", "2016-01"]
    assert dataset.set_aside["value"].tolist() == ["soon"]


def test_rows_with_only_a_year_make_no_peak_in_january(build):
    years, months = [2018, 2019] * 240, np.repeat(range(1, 13), 40).tolist()
    assert build(dated(years, "year", month=months)).axis.unit == "month"
    assert build(dated(years, "year", month=["?"] * 80 + months[80:])).axis.unit == "year"


@pytest.mark.parametrize("typos", [[1019], [20199], [2091], [19], [1019, 2091, 20199]])
def test_mistyped_years_are_set_aside(typos, build):
    dataset = build(dated([*range(1946, 2025), *typos], "year"), warns="--keep-stray-times")
    assert dataset.periods["period"].iloc[[0, -1]].tolist() == ["1946", "2024"]
    assert dataset.set_aside[["reason", "value"]].to_numpy().tolist() == [
        ["time far from the others", str(typo)] for typo in typos
    ]


@pytest.mark.parametrize("option", [{"keep_stray_times": True}, {"last_year": 2100}])
def test_a_far_year_can_be_kept(option, build):
    table = dated([*range(1946, 2025), 2091], "year")
    dataset = build(table, **option)
    assert dataset.periods["period"].iloc[-1] == "2091"
    assert read_new_documents(table, dataset.preprocessing, dataset.vocabulary).set_aside.empty


def test_a_mistyped_year_in_new_documents(build):
    dataset = build(dated([2018, 2019], "year"))
    new = read_new_documents(dated([2020] * 20 + [2200], "year"), dataset.preprocessing, dataset.vocabulary)
    assert new.set_aside["value"].tolist() == ["2200"]


@pytest.mark.parametrize(
    ("years", "strays"),
    [
        ([*range(1790, 2025), 2091], [2091]),
        ([1850] * 30 + [1950] * 70, []),
        ([2019] * 99 + [2020], []),
        ([1985, 1991, 1996, *np.repeat(range(2000, 2020), 10)], []),
        ([1100, 1300, 1320, 1500, 1510, 1600, 1650, 1700, 1710, 1720, 1730], []),
    ],
)
def test_a_thin_start_or_a_second_era_is_no_mistake(years, strays):
    years = np.array(years, float)
    assert years[stray_times(years, are_years=True)].tolist() == strays


def test_an_undated_corpus_has_the_last_word(build):
    folder = build(["wheat"]).folder
    with pytest.warns(ChronotopicsWarning) as caught:
        build_dataset(["wheat", ""], folder)
    assert str(caught[-1].message).startswith("THE CORPUS IS UNDATED")


@pytest.mark.parametrize(
    ("number", "time_format"),
    [(13802659200, "auto"), (21978, "stata"), (1898899200000, "stata-ms"), (18325, "r"), (43894, "auto")],
)
def test_the_clocks_of_statistics_packages(number, time_format, build):
    assert build(dated([number]), time_format=time_format).documents["time"][0] == pd.Timestamp("2020-03-04")


def test_day_numbers_of_unknown_origin_are_refused(build):
    with pytest.raises(ChronotopicsError, match="--time-format excel, stata or r"):
        build(dated([21978, 21990]))


def test_a_named_year_column_still_takes_its_quarters(build):
    dataset = build(dated([2018, 2019], "year", quarter=[3, 4]), time_column="year", period="quarter")
    assert dataset.documents["period"].tolist() == ["2018-Q3", "2019-Q4"]


def test_a_column_with_no_good_month_still_has_years(build):
    assert build(dated(["2018-00-00", "2019-00-00"])).documents["period"].tolist() == ["2018", "2019"]


def test_a_five_digit_year_beside_a_month_is_no_day_number(build):
    assert build(dated([2018, 2019, 40199], "year", month=[3] * 3)).set_aside["value"].tolist() == ["40199"]


@pytest.mark.parametrize("early", [[1919], list(range(1890, 1904))])
def test_early_rows_that_may_be_right_are_asked_about(early, build):
    table = dated([*early, *np.repeat(range(2000, 2020), 40)], "year")
    with pytest.raises(ChronotopicsError, match=rf"\({len(early)}\).*--keep-stray-times.*--first-year"):
        build(table)
    assert build(table, keep_stray_times=True).n_docs == len(table)
    assert build(table, first_year=2000).n_docs == 800


def test_the_start_of_a_clock_among_recent_dates_is_set_aside(build):
    days = pd.date_range("2015-01-03", periods=40, freq="45D").astype(str)
    assert build(dated(["1970-01-01", *days])).set_aside["value"].tolist() == ["1970-01-01"]


def test_stated_years_give_two_digits_their_century(build):
    dataset = build(dated(["13/02/14", "13/02/18"]), first_year=1900, last_year=1930, period="year")
    assert dataset.documents["period"].tolist() == ["1914", "1918"]


@pytest.mark.parametrize(
    ("year", "rest", "date"),
    [
        *(
            ("2020", rest, "2020-08-06")
            for rest in ("06--11 Aug", "Aug 6-11", "6 August", "8 6", "2020-Aug-06")
        ),
        *(
            ("2020", rest, "2020-12-01")
            for rest in ("2020-Dec", "DEC", "12", "Dec 32", "Dezember", "DEC-JAN")
        ),
        *(
            ("2020", rest, "2020-10-01")
            for rest in ("4th Quarter", "FAL", "10-11", "Oct./Nov.", "2020 Oct-Dec")
        ),
        *(("2020", rest, "2020") for rest in ("", "22", "Suppl 1", "DEC 2019")),
        *((year, "", "2020-05-01") for year in ("MAY 2020", "2020/05//", "2020-05", "2020 May-2021 Jan")),
        ("2020/05/14/print", "", "2020-05-14"),
        ("2020-05-14/2020-05-16", "", "2020-05-14"),
        ("in press", "", "in press"),
    ],
)
def test_the_month_of_a_publication(year, rest, date):
    assert date_in_year(year, rest) == date


@pytest.mark.parametrize(
    "saved",
    [
        "PT J\nAB wheat\nEA NOV 2020\nER\n",
        "PT J\nAB wheat\nPY 2020\nEA NOV 2020\nER\n",
        "PT J\nAB wheat\nPD 2020-Nov\nPY 2020\nER\n",
        "PT\tTI\tAB\tPD\tPY\tEA\nJ\tT\twheat\t\t\tNOV 2020\n",
        "Abstract,Publication Date,Publication Year\nwheat,NOV 15,2020\n",
        "%0 Journal Article\n%D 2020\n%8 Nov 15\n%X wheat\n",
        "@inproceedings{a, year = 2020, month = {06--11 Nov}, abstract = {wheat}}",
    ],
)
def test_an_export_keeps_its_months(saved, build, tmp_path):
    (tmp_path / "export").write_text(saved)
    assert build(tmp_path / "export", period="month").documents["period"].tolist() == ["2020-11"]


def test_a_date_among_words_keeps_its_month(build):
    cells = ["13/09/2021", "Posted: 05/10/2021", "2021年11月5日(金)"]
    assert build(dated(cells), period="month").documents["period"].tolist() == [
        "2021-09",
        "2021-10",
        "2021-11",
    ]
