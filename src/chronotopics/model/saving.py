"""Write a model folder, whole or not at all."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd

from chronotopics.errors import ChronotopicsError
from chronotopics.model.fitted import FORMAT_VERSION, KIND, Fitted, Tables
from chronotopics.model.tables import summary_tables
from chronotopics.storage.atomic import atomic_folder, revision, writing
from chronotopics.storage.records import write_record
from chronotopics.storage.tables import write_parquet, write_table
from chronotopics.threads import side_by_side


def write_tables(fitted: Fitted, folder: Path) -> None:
    """Every table, as CSV and as Parquet."""

    def write(tables: Tables) -> None:
        for name, table in tables.items():
            write_table(table, folder, name)

    def summaries() -> Tables:
        return {
            name: table
            for name, table in summary_tables(fitted, folder.parent).items()
            if name not in fitted.tables
        }

    side_by_side(lambda: write(summaries()), lambda: write(fitted.tables), 2)


def save(fitted: Fitted, folder: str | Path) -> None:
    """A model that was opened from `folder` goes back only if nothing else has written there since."""
    place = Path(folder).resolve()
    with writing(folder):
        if place in fitted.origin and revision(place) not in (fitted.origin[place], None):
            raise ChronotopicsError(
                f"Something else changed {folder} after it was opened, so nothing was written. "
                "Start again from the model that is there now, or save to another folder."
            )
        _write(fitted, folder)
        if place in fitted.origin:
            fitted.origin[place] = revision(place)


def _write(fitted: Fitted, folder: str | Path) -> None:
    manifest = {
        "settings": fitted.settings.model_dump(mode="json"),
        "axis": fitted.axis.to_dict() if fitted.axis else None,
        "tables": sorted(fitted.tables),
        "details": fitted.details,
    }
    with atomic_folder(folder, KIND, FORMAT_VERSION, manifest) as out, ThreadPoolExecutor(1) as beside:
        parameters = beside.submit(write_record, fitted.model, out / "parameters.parquet")
        if fitted.vocabulary is not None:
            words = pd.DataFrame({"word": fitted.vocabulary}).reset_index(names="word_id")
            write_parquet(words, out / "vocabulary.parquet")
        if fitted.preprocessing is not None:
            (out / "preprocessing.json").write_text(json.dumps(fitted.preprocessing), encoding="utf-8")
        if fitted.fingerprints is not None:
            write_parquet(fitted.fingerprints, out / "fingerprints.parquet")
        if fitted.word_counts is not None:
            write_parquet(fitted.word_counts, out / "word_counts.parquet")
        write_tables(fitted, out / "tables")
        parameters.result()
