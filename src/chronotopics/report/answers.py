"""The tables that the page holds: the answers to questions, and passages. Each is `model.tables[name]` there."""

from typing import Any

import pandas as pd

from chronotopics.model.documents import topic_columns
from chronotopics.model.fitted import Fitted, Tables
from chronotopics.model.sources import sources_table
from chronotopics.report.packing import pack_json, records

WHOLE_TABLES = (
    *("evaluation", "forecast", "backtest", "topic_quality", "era_quality", "intrusion", "agreement"),
    *("events", "event_passages", "groups", "regression", "adoption", "leaders", "interruption"),
    *(
        "subject_words",
        "subject_topics",
        "subject_passages",
        "subject_codes",
        "emerging",
        "emerging_passages",
    ),
)
# These are long, and keep only the places that a chart can show.
CURVE_TABLES = ("subjects", "subject_groups", "interrupted_series", "robustness")
CURVE_GROUPS, CURVE_PLACES, WORDING_WORDS = 30, 6, 10
MAX_SOURCE_CELLS = 200_000
MAX_SUBTOPIC_CHARACTERS = 2_000_000


def _first_groups(table: pd.DataFrame, within: list[str]) -> pd.DataFrame:
    groups = table.groupby(table.columns.intersection(within).tolist(), dropna=False)["group"]
    return table[groups.transform(lambda names: pd.factorize(names)[0]) < CURVE_GROUPS]


def _in_part(tables: Tables) -> Tables:
    chosen = {name: tables[name].round(CURVE_PLACES) for name in CURVE_TABLES if name in tables}
    if "forecast_words" in tables:
        chosen["forecast_words"] = tables["forecast_words"].query("ahead == 1")[["topic", "word"]]
    if "regression_curves" in tables:  # a column's groups are listed from the commonest down
        curves = _first_groups(tables["regression_curves"], ["formula", "cluster", "column"])
        chosen["regression_curves"] = curves.round(CURVE_PLACES)
    if "adoption" in tables:  # and here from the earliest
        keys = tables["adoption"].columns.intersection(["column", "measure", "topic"]).tolist()
        earliest = _first_groups(tables["adoption"], keys)[[*keys, "group"]]
        curves = earliest.merge(tables["group_curves"][[*keys, "group", "period", "share"]])
        chosen["group_curves"] = curves.round(CURVE_PLACES)
    if (wording := tables.get("wording")) is not None:
        groups = wording[wording["low"] > 0].groupby(["column", "group", "topic"])
        shown = ["column", "group", "topic", "word", "p_adjusted", "cluster"]
        chosen["wording"] = groups.head(WORDING_WORDS).filter(shown)
    if (passages := tables.get("subtopic_passages")) is not None:
        best = passages.sort_values("rank", kind="stable")
        fits = best["text"].str.len().cumsum() <= MAX_SUBTOPIC_CHARACTERS
        chosen["subtopic_passages"] = best[fits][["subtopic", "period", "source_id", "share", "text"]].round(
            4
        )
    return chosen


def tables_payload(shown: Fitted, passages: bool) -> dict[str, Any]:
    """`shown` is what `shareable` leaves of a model."""
    tables = {name: shown.tables[name] for name in WHOLE_TABLES if name in shown.tables}
    tables |= _in_part(shown.tables)
    for name in () if passages else tables.keys() & {"subjects", "subject_groups"}:
        tables[name] = tables[name].drop(columns="word_rate")  # like all counts of words in a period
    if passages and "regression" in tables and "documents" in shown.tables:
        sources = sources_table(shown.tables["documents"], shown.model.n_topics)
        if sources.size <= MAX_SOURCE_CELLS:
            tables["sources"] = sources.round(dict.fromkeys(topic_columns(shown.model.n_topics), 6))
    return {name: pack_json(records(table)) for name, table in tables.items()}
