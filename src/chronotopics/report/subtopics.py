"""The page's data on subtopics: a row and a curve for each."""

from typing import Any

import numpy as np

from chronotopics.arrays import Floats
from chronotopics.model import subtopic_tables
from chronotopics.model.fitted import Fitted
from chronotopics.report.packing import pack_json, pack_paths, records

SMOOTH_STEP, RAW_STEP = 1 / 512, 1 / 32
MAX_RAW_VALUES = 500_000  # noise does not compress, so a larger page goes without the dots


def raw_shares(fitted: Fitted) -> Floats:
    """(periods of the span, subtopics), with NaN where there is no text."""
    model, tokens = fitted.model, fitted.need_subtopics().tokens
    raw, totals = (
        np.full((len(model.span), tokens.shape[1]), np.nan),
        model.period_counts.sum(1, keepdims=True),
    )
    raw[model.periods - model.periods[0]] = tokens / np.where(totals > 0, totals, np.nan)
    return raw


def subtopics_payload(fitted: Fitted) -> dict[str, Any] | None:
    if fitted.subtopics is None:
        return None
    smooth, raw = (
        fitted.subtopics.prevalence_at(fitted.model, fitted.model.span),
        np.nan_to_num(raw_shares(fitted)),
    )
    return {
        "rows": pack_json(records(subtopic_tables.subtopics(fitted))),
        "smooth": pack_paths(smooth.T, SMOOTH_STEP),
        "raw": pack_paths(raw.T, RAW_STEP) if raw.size <= MAX_RAW_VALUES else None,
    }
