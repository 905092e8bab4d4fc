"""The page's data on subtopics: a row and a curve for each."""

from typing import Any

import numpy as np

from chronotopics.model import subtopic_tables
from chronotopics.model.fitted import Fitted
from chronotopics.report.packing import pack_json, pack_paths, records

SMOOTH_STEP, RAW_STEP = 1 / 512, 1 / 32
MAX_RAW_VALUES = 500_000  # noise does not compress, so a larger page goes without the dots


def subtopics_payload(fitted: Fitted) -> dict[str, Any] | None:
    if (subtopics := fitted.subtopics) is None:
        return None
    model = fitted.model
    smooth, totals = subtopics.prevalence_at(model, model.span), model.period_counts.sum(1, keepdims=True)
    raw = np.zeros(smooth.shape)
    raw[model.periods - model.periods[0]] = subtopics.tokens / np.where(totals > 0, totals, np.inf)
    return {
        "rows": pack_json(records(subtopic_tables.subtopics(fitted))),
        "smooth": pack_paths(smooth.T, SMOOTH_STEP),
        "raw": pack_paths(raw.T, RAW_STEP) if raw.size <= MAX_RAW_VALUES else None,
    }
