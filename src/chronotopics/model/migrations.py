"""Bring a model that an earlier release stored up to the present format."""

from dataclasses import replace

from chronotopics.model.documents import BACKGROUND, make_room
from chronotopics.model.fingerprints import NONE, distinct_ids, has_own_ids
from chronotopics.model.fitted import Fitted, Tables
from chronotopics.settings import MAX_TOPICS


def _with_distinct_sources(tables: Tables) -> Tables:
    """The numbers of rows started again in each update."""
    documents = tables["documents"]
    ids, updates = documents["source_id"].copy(), documents["update"]
    for number in tables["updates"]["update"]:
        ids[updates == number] = distinct_ids(
            ids[updates == number], ids[updates < number], f"update {number}"
        )
    return tables | {
        name: tables[name].assign(source_id=ids.array[tables[name]["doc_id"].to_numpy()])
        for name in ("documents", "typical_documents", "passages")
        if name in tables
    }


def _documents_from_1(fitted: Fitted) -> Fitted:
    tables = dict(fitted.tables)
    if "documents" in tables:
        tables["documents"] = make_room(tables["documents"], [BACKGROUND])
        if "updates" in tables and not has_own_ids(fitted):
            tables = _with_distinct_sources(tables)
    fingerprints = None if fitted.fingerprints is None else fitted.fingerprints.assign(doc_id=NONE)
    recipe = fitted.preprocessing
    # For a folder of texts it wrote `file` as the time's column, wherever it had found the dates.
    if recipe and (recipe["settings"]["text_column"], recipe["settings"]["time_column"]) == ("auto", "file"):
        recipe = recipe | {"settings": recipe["settings"] | {"time_column": "auto"}}
    return replace(fitted, tables=tables, fingerprints=fingerprints, preprocessing=recipe)


def _record_from_1(fitted: Fitted) -> Fitted:
    """It did not say whether edits came before updates or after, nor what options those had."""
    tables, details = dict(fitted.tables), dict(fitted.details)
    if "updates" in tables:
        could_grow = fitted.settings.drift != "free" and fitted.model.n_topics < MAX_TOPICS
        added = tables["updates"]["calls_for_topic"] & could_grow
        tables["updates"] = tables["updates"].assign(added_topic=added, model="", options="{}")
    if "edits" in details:
        details["edits"] = [edit | {"n_updates": len(tables.get("updates", ()))} for edit in details["edits"]]
    return replace(fitted, tables=tables, details=details)


def migrated(fitted: Fitted, version: int) -> Fitted:
    return _record_from_1(_documents_from_1(fitted)) if version == 1 else fitted
