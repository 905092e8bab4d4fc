"""Write a model folder, whole or not at all."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd

from chronotopics.errors import ChronotopicsError
from chronotopics.model import subtopic_tables
from chronotopics.model.fitted import FORMAT_VERSION, KIND, Fitted, Tables
from chronotopics.model.names import outdated_files
from chronotopics.model.tables import summary_tables
from chronotopics.model.work import ANSWERS, check_room, work_of
from chronotopics.storage.atomic import atomic_folder, revision, writing
from chronotopics.storage.ownership import manifest_of
from chronotopics.storage.records import write_record
from chronotopics.storage.tables import write_parquet, write_table
from chronotopics.threads import side_by_side


def write_tables(fitted: Fitted, folder: Path) -> None:
    """Every table, as CSV and as Parquet."""

    def write(tables: Tables) -> None:
        for name, table in tables.items():
            write_table(table, folder, name)

    def summaries() -> Tables:
        derived = summary_tables(fitted, folder.parent) | subtopic_tables.summary_tables(fitted)
        return {name: table for name, table in derived.items() if name not in fitted.tables}

    side_by_side(lambda: write(summaries()), lambda: write(fitted.tables), 2)


def save(fitted: Fitted, folder: str | Path, force: bool = False, replayed: bool = False) -> None:
    """A model that was opened from `folder` goes back only if nothing else has written there since.

    `force` replaces whatever model is there. The edits of a `replayed` model are a setting, and so may be replaced.
    """
    place = Path(folder).resolve()
    with writing(folder):
        if not force and place in fitted.origin and revision(place) not in (fitted.origin[place], None):
            raise ChronotopicsError(
                f"Something else changed {folder} after it was opened, so nothing was written. "
                "Start again from the model that is there now, or save to another folder."
            )
        check_room(folder, fitted, force)
        outgrown = [
            name
            for name in manifest_of(place).get("tables", [])
            if name in ANSWERS and name not in fitted.tables
        ]
        # The table of topics says what the ids in those answers meant.
        spared = [f"tables/{name}.csv" for name in (*outgrown, "topics") if outgrown and not force]
        spared += outdated_files(fitted, place)
        _write(fitted, folder, {} if replayed else work_of(fitted), spared)
        if place in fitted.origin:
            fitted.origin[place] = revision(place)


def _write(fitted: Fitted, folder: str | Path, work: dict[str, str], spared: list[str]) -> None:
    manifest = {
        "settings": fitted.settings.model_dump(mode="json"),
        "axis": fitted.axis.to_dict() if fitted.axis else None,
        "tables": sorted(fitted.tables),
        "details": fitted.details,
        "work": work,
        "subtopics": fitted.subtopics is not None,
        "vectors": fitted.space is not None,
        "encoder": fitted.space.encoder or None if fitted.space else None,
    }
    with (
        atomic_folder(folder, KIND, FORMAT_VERSION, manifest, spared=spared) as out,
        ThreadPoolExecutor(1) as beside,
    ):
        parameters = beside.submit(write_record, fitted.model, out / "parameters.parquet")
        if fitted.vocabulary is not None:
            words = pd.DataFrame({"word": fitted.vocabulary}).reset_index(names="word_id")
            write_parquet(words, out / "vocabulary.parquet")
        if fitted.preprocessing is not None:
            (out / "preprocessing.json").write_text(json.dumps(fitted.preprocessing), encoding="utf-8")
        for name in ("fingerprints", "word_counts", "phrase_counts"):
            if (table := getattr(fitted, name)) is not None:
                write_parquet(table, out / f"{name}.parquet")
        if fitted.subtopics is not None:
            write_record(fitted.subtopics, out / "subtopics.parquet")
        if fitted.space is not None:
            write_record(fitted.space, out / "vectors.parquet")
        write_tables(fitted, out / "tables")
        parameters.result()
