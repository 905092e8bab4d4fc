"""Times as Spark, pandas, SAS, Stata and R store them, and the odder columns of R's frames."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import rdata

TEXTS = ["otters swim", "herons wade"]
DAYS = pd.to_datetime(["2018-01-01", "2019-07-01"])


def days(rows):
    return rows.times.values.astype("M8[D]").astype(str).tolist()


def test_spark_s_early_times(read):
    table = pa.table({"date": np.array(["1600-03-04", "1900-01-01"], "M8[us]"), "text": TEXTS})
    _, rows = read(
        {"a.parquet": lambda path: pq.write_table(table, path, use_deprecated_int96_timestamps=True)}
    )
    assert days(rows) == ["1600-03-04", "1900-01-01"]


def test_pandas_periods_in_a_process_that_has_not_met_them(tmp_path):
    pd.DataFrame({"date": DAYS.to_period("Q"), "text": TEXTS}).to_parquet(tmp_path / "a.parquet")
    script = "import chronotopics.corpus as c; print(*c.build_dataset('a.parquet', 'out').documents['time'])"
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert run.stdout.split()[::2] == ["2018-01-01", "2019-07-01"]


@pytest.mark.parametrize("index", [DAYS, DAYS.to_period("M")])
def test_a_saved_frame_s_index_dates_it(index, read):
    assert days(read({"a.parquet": pd.DataFrame({"text": TEXTS}, index).to_parquet})[1]) == list(
        DAYS.astype(str)
    )


@pytest.mark.parametrize(
    ("name", "shown", "start", "unit"),
    [
        *(
            ("a.xpt", shown, "1960", "D")
            for shown in ("MONYY7.", "WORDDATE18.", "YYQ6.", "YEAR4.", "EURDFDD10.")
        ),
        *(("a.xpt", shown, "1960", "s") for shown in ("E8601DZ25.", "NLDATM30.", "DTMONYY7.", "DTDATE9.")),
        ("a.sav", "MOYR8", "1582-10-14", "s"),
        ("a.dta", "%tC", "1960", "ms"),
    ],
)
def test_the_date_formats_of_statistics_packages(name, shown, start, unit, read):
    elapsed = (DAYS.to_numpy("M8[ms]") - np.datetime64(start, "ms")) / np.timedelta64(1, unit)
    write = getattr(pyreadstat, {"a.xpt": "write_xport", "a.sav": "write_sav", "a.dta": "write_dta"}[name])
    frame = pd.DataFrame({"sent": elapsed, "text": TEXTS})
    _, rows = read({name: lambda path: write(frame, str(path), variable_format={"sent": shown})})
    assert days(rows) == list(DAYS.astype(str))


def r_object(value, **attributes):
    """rdata writes no classes, so they are put on by hand."""
    converter = rdata.conversion.ConverterFromPythonToR()
    made = converter.convert_to_r_object([None] * len(value) if isinstance(value, dict) else value)
    if isinstance(value, dict):
        made.value = [v if isinstance(v, rdata.parser.RObject) else r_object(v) for v in value.values()]
        attributes["names"] = list(value)
    if attributes:
        named = {name.strip("_").replace("_", "."): np.array(each) for name, each in attributes.items()}
        made.attributes = converter.convert_to_r_attributes(named)
        made.info.attributes, made.info.object = True, "class" in named
    return made


def r_frame(**columns):
    return r_object(columns, class_=["data.frame"], row_names=["1", "2"])


def r_file(**columns):
    stored = rdata.conversion.convert_python_to_r_data(1)
    stored.object = r_frame(text=np.array(TEXTS), **columns)
    return {"a.rds": lambda path: rdata.unparser.unparse_file(path, stored)}


@pytest.mark.parametrize("zone", ["Europe/Madrid", "America/Los_Angeles", "Asia/Kolkata", "Pacific/Auckland"])
@pytest.mark.parametrize("is_named", [False, True])
def test_r_s_midnights_keep_their_day(zone, is_named, read):
    seconds = np.array([day.timestamp() for day in DAYS.tz_localize(zone)])
    date = r_object(seconds, class_=["POSIXct", "POSIXt"], tzone=[zone * is_named])
    assert days(read(r_file(date=date))[1]) == list(DAYS.astype(str))


def test_r_s_columns_of_several_parts(read):
    parts = {"sec": [0, 0], "min": [5, 0], "hour": [9, 0], "mday": [1, 1], "mon": [0, 6], "year": [118, 119]}
    _, rows = read(
        r_file(
            date=r_object(
                {name: np.array(part) for name, part in parts.items()}, class_=["POSIXlt", "POSIXt"]
            ),
            scores=np.array([[1.5, 2.5], [3.5, 4.5]]),
            user=r_frame(name=np.array(["Ann", "Bo"])),
            tags=[np.array(["a", "b"]), np.array(["c"])],
        )
    )
    assert days(rows) == list(DAYS.astype(str))
    assert rows.own[["scores.2", "user.name"]].to_numpy().tolist() == [[2.5, "Ann"], [4.5, "Bo"]]


def test_a_function_beside_an_r_frame(read):
    stored = rdata.conversion.convert_python_to_r_data(
        {
            "tidy": 123456,
            "letters": pd.DataFrame({"year": [2018, 2019], "text": pd.array(TEXTS, "string[python]")}),
        },
        file_type="rda",
    )
    saved = rdata.unparser.unparse_data(stored, file_format="ascii", file_type="rda")
    closure = b"1027\n253\n254\n254\n"  # function() NULL, in the global environment
    assert saved.count(number := b"13\n1\n123456\n") == 1
    assert read({"a.RData": saved.replace(number, closure)})[0] == list(zip([2018, 2019], TEXTS, strict=True))
