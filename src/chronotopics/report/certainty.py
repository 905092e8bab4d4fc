"""The page's data on half-lives, bands, stability, drift and the number of topics."""

from typing import Any

import numpy as np
import pandas as pd

from chronotopics.model.fitted import Fitted
from chronotopics.report.packing import pack_floats, pack_paths, records

SMALL_TABLES = ("stability", "drift", "n_topics", "n_topics_spectrum", "n_topics_sweep")
MAX_BANDED_WORDS = 2000  # over all topics
STEP = 0.01


def _share_bands(fitted: Fitted, table: pd.DataFrame) -> dict[str, Any]:
    shape = fitted.model.prevalence.shape
    limits = {name: pack_floats(table[name].to_numpy().reshape(shape).T) for name in ("low", "high")}
    return limits | records(table[:1].filter(["level", "cluster", "n_clusters", "refits"]))[0]


def _word_bands(fitted: Fitted, table: pd.DataFrame) -> dict[str, Any]:
    """A row of knots for each topic and word, the most probable words first."""
    n_topics, n_knots = fitted.model.n_topics, len(fitted.model.knots)
    values = {name: table[name].to_numpy().reshape(-1, n_knots) for name in ("probability", "low", "high")}
    order = np.argsort(-values["probability"].mean(1).reshape(n_topics, -1), axis=1, kind="stable")
    rows = (order + order.shape[1] * np.arange(n_topics)[:, None])[:, : MAX_BANDED_WORDS // n_topics]
    paths = {name: pack_paths(each[rows.ravel()], STEP) for name, each in values.items()}
    return paths | {
        "words": table["word"].to_numpy()[rows * n_knots].tolist(),
        "level": float(table["level"].iloc[0]),
    }


def _units_in_period(fitted: Fitted) -> float:
    """Of the half-lives' unit."""
    if fitted.axis is None:
        return 1
    return {"decade": 10, "unit": fitted.axis.width}.get(fitted.axis.unit, 1)


def certainty_payload(fitted: Fitted, topics: pd.DataFrame) -> dict[str, Any]:
    """`topics` is the model's `topics` table. What has not been asked is null."""
    stored = fitted.tables
    return {
        "halfLives": records(topics[["half_life", "half_life_unit"]]),
        "unitsInPeriod": _units_in_period(fitted),
        "shareBands": _share_bands(fitted, stored["prevalence_bands"])
        if "prevalence_bands" in stored
        else None,
        "wordBands": _word_bands(fitted, stored["word_bands"]) if "word_bands" in stored else None,
        **{name: records(stored[name]) if name in stored else None for name in SMALL_TABLES},
    }
