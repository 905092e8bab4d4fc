import csv
import json
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chronotopics import ChronotopicsError
from chronotopics.storage import atomic, records, tables
from chronotopics.storage.atomic import MANIFEST, atomic_folder, read_manifest
from chronotopics.storage.records import read_record, write_record
from chronotopics.storage.tables import write_csv


def write(folder, text, name="content.txt", fail=False):
    with atomic_folder(folder, "thing", 1) as out:
        (out / name).write_text(text)
        if fail:
            raise OSError(28, "No space left on device")


@pytest.mark.parametrize("can_swap", [True, False])
def test_a_folder_is_replaced_whole_or_not_at_all(tmp_path, monkeypatch, can_swap):
    if not can_swap:
        monkeypatch.setattr(atomic, "_exchange", lambda *_: False)
    folder = tmp_path / "out"
    write(folder, "first")
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(OSError, match="No space"):
        write(folder, "second", fail=True)
    assert (folder / "content.txt").read_text() == "first"
    write(folder, "third", "other.txt")
    assert {path.name for path in folder.iterdir()} == {MANIFEST, "other.txt", "notes.txt"}
    assert list(tmp_path.iterdir()) == [folder]


def test_a_folder_that_is_not_ours_is_left_alone(tmp_path):
    (tmp_path / "thesis.docx").write_text("years of work")
    for target in (tmp_path, tmp_path / "thesis.docx"):
        with pytest.raises(ChronotopicsError, match="left alone"):
            write(target, "x")
    assert (tmp_path / "thesis.docx").read_text() == "years of work"


def test_a_newer_or_incomplete_folder_is_named_as_that(tmp_path):
    write(tmp_path / "out", "x")
    with pytest.raises(ChronotopicsError, match="holds a chronotopics thing, not a model"):
        read_manifest(tmp_path / "out", "model", 1)
    (tmp_path / "out" / "content.txt").unlink()
    with pytest.raises(ChronotopicsError, match=r"content\.txt is missing"):
        read_manifest(tmp_path / "out", "thing", 1)
    (tmp_path / "out" / MANIFEST).write_text(json.dumps({"kind": "thing", "format_version": 2}))
    with pytest.raises(ChronotopicsError, match="Upgrade"):
        read_manifest(tmp_path / "out", "thing", 1)


class Pair(NamedTuple):
    empty: np.ndarray
    named: dict


@dataclass
class Record:
    cube: np.ndarray
    pair: Pair
    strength: float
    absent: None


@pytest.mark.parametrize("entries_per_row", [7, 800, 2400, 2**20])
def test_a_record_round_trips_and_damage_is_noticed(tmp_path, monkeypatch, entries_per_row):
    monkeypatch.setattr(records, "ENTRIES_PER_ROW", entries_per_row)
    cube, path = np.random.default_rng(0).random((20, 30, 4), np.float32).T, tmp_path / "record.parquet"
    write_record(Record(cube, Pair(np.zeros((0, 3), int), {"als": np.arange(2)}), np.inf, None), path)
    found = read_record(Record, path)
    np.testing.assert_array_equal(found.cube, cube, strict=True)
    assert (found.pair.empty.shape, found.pair.named["als"].tolist()) == ((0, 3), [0, 1])
    assert (found.strength, found.absent) == (np.inf, None)
    content = bytearray(path.read_bytes())
    content[2000] ^= 0xFF
    path.write_bytes(content)
    with pytest.raises(ChronotopicsError, match="damaged"):
        read_record(Record, path)


def test_formulas_stay_text_in_csv(tmp_path):
    write_csv(pd.DataFrame({"=name": ["=1+1", "@x", "plain"], "n": [-1, 2, 3]}), tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file)) == [["'=name", "n"], ["'=1+1", "-1"], ["'@x", "2"], ["plain", "3"]]


@pytest.mark.parametrize("cells_at_once", [1, 1000])
def test_csv_is_what_pandas_would_write(cells_at_once, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "CELLS_AT_ONCE", cells_at_once)
    table = pd.DataFrame(
        {
            "text": ['a "b"', "c,\nd é", None],
            "mixed": pd.Series([1, "two", np.nan], dtype=object),
            "share": np.float32([0.1, -3, np.nan]),
            "ratio": [1 / 3, np.inf, 0.0],
            "count": [1, -2, 2**62],
            "optional": pd.array([1, None, 3], "Int64"),
            "flag": [True, False, True],
            "group": pd.Categorical(["x", None, "y,z"]),
            "day": pd.to_datetime(["2001-02-03", None, "1790-01-08"]),
        }
    )
    for part in (table, table[["text"]], table[:0]):
        write_csv(part, tmp_path / "t.csv")
        assert (tmp_path / "t.csv").read_bytes() == part.to_csv(index=False, lineterminator="\n").encode(
            "utf-8-sig"
        )


@given(
    st.lists(
        st.tuples(st.text('a,"\r\n é'), st.floats(allow_nan=False), st.floats(allow_nan=False, width=32))
    )
)
def test_csv_keeps_every_character_and_digit(tmp_path_factory, rows):
    rows, path = [("a" + text, *numbers) for text, *numbers in rows], tmp_path_factory.mktemp("csv") / "t.csv"
    write_csv(pd.DataFrame(rows, columns=["text", "double", "single"]).astype({"single": np.float32}), path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        _, *read = csv.reader(file)
    assert [(text, float(double), np.float32(single)) for text, double, single in read] == rows
