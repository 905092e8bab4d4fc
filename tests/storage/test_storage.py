import csv
import json
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from chronotopics import ChronotopicsError
from chronotopics.storage import atomic, records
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
