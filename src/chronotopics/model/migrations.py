"""Bring a model that an earlier release stored up to the present format."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from chronotopics.arrays import Bools, Floats, Ints
from chronotopics.inference.estep import Mixing
from chronotopics.model.documents import BACKGROUND, make_room
from chronotopics.model.fingerprints import NONE, distinct_ids, has_own_ids
from chronotopics.model.fitted import FITTED_AS, Fitted, Tables
from chronotopics.model.regrouping import normalised
from chronotopics.model.tables import prevalence
from chronotopics.model.topics import Diagnostics, TopicModel
from chronotopics.settings import MAX_TOPICS, ModelSettings, validate
from chronotopics.storage.records import read_record
from chronotopics.temporal.smoother import SCALES


@dataclass(frozen=True)
class _ParametersOf1:
    knots: Ints
    topics: Floats
    alpha0: float
    weights: Floats
    periods: Ints
    period_documents: Ints
    period_counts: Floats
    prevalence: Floats
    expected_counts: Floats | None
    variances: Floats | None
    diagnostics: Diagnostics
    alive: Bools | None = None  # the curves show it


def stored_model(path: Path, version: int) -> TopicModel:
    """Version 1 had no background. Its prior was its curves, with a tenth of an even one."""
    if version > 1:
        return read_record(TopicModel, path)
    old = read_record(_ParametersOf1, path)
    alpha = old.alpha0 * (0.9 * old.prevalence + 0.1 / len(old.weights))
    return TopicModel(
        knots=old.knots,
        wording=old.topics,
        mixing=Mixing(np.arange(old.periods[0], old.periods[-1] + 1), alpha),
        alpha0=old.alpha0,
        weights=old.weights,
        periods=old.periods,
        period_documents=old.period_documents,
        period_tokens=old.period_counts,
        prevalence=old.prevalence,
        expected_counts=old.expected_counts,
        # They were not kept, so each document counts as one draw.
        draws=None
        if old.variances is None
        else normalised(old.period_counts) * old.period_documents[:, None],
        # Its first rows were of changes in all topics at once.
        variances=None if old.variances is None else old.variances[-len(SCALES) :],
        background_strength=0.0,
        diagnostics=old.diagnostics,
    )


def stored_settings(values: dict[str, Any], version: int) -> ModelSettings:
    if version == 1:
        values = {"drift": "free"} | values | {"background": False}  # free, as before drift was a setting
        values |= {"refine_from": "pooled"} if values.get("refine_from") == "merged" else {}
    return validate(ModelSettings, values)


def _model_from_1(fitted: Fitted) -> Fitted:
    """Its `alpha` column was α0 times the curve. The table is kept until the model changes."""
    table = prevalence(fitted)
    tables = fitted.tables | {"prevalence": table.assign(alpha=fitted.model.alpha0 * table["smooth"])}
    return replace(fitted, tables=tables, details=fitted.details | {FITTED_AS: 1})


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
    return _record_from_1(_documents_from_1(_model_from_1(fitted))) if version == 1 else fitted
