"""Apply a fitted model to documents that it has not seen."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chronotopics.arrays import Floats, Ints, Sparse
from chronotopics.compute import Corpus
from chronotopics.compute.backends import Backend
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.model.documents import make_room, mixture_table
from chronotopics.model.fitted import Fitted


def _assumptions(fitted: Fitted, counts: Sparse, periods: Ints | None) -> list[tuple[Any, str]]:
    """What was assumed, and for which documents."""
    found: list[tuple[Any, str]] = [
        (np.diff(counts.indptr) == 0, "no known words, so the mixture is the prior")
    ]
    if fitted.axis is not None and periods is not None:
        first, last = fitted.model.periods[[0, -1]]
        labels = fitted.describe_periods(np.array([first, last]))["period"]
        found.append((periods < first, f"before the first period, so the topics of {labels[0]} were used"))
        found.append((periods > last, f"after the last period, so the topics of {labels[1]} were used"))
    return [(rows, text) for rows, text in found if rows.any()]


def gamma_of(fitted: Fitted, counts: Sparse, periods: Ints | None, backend: Backend | None = None) -> Floats:
    """γ of shape (n_docs, n_topics), with a warning for each assumption."""
    for rows, text in _assumptions(fitted, counts, periods):
        warn(f"{rows.sum():,} of {len(rows):,} documents: {text}.")
    return fitted.model.gamma(Corpus.from_counts(counts, periods, backend=backend), timed=periods is not None)


def transform_text(
    fitted: Fitted, source: str | Path | pd.DataFrame | list[str], **reading: Any
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Mixtures of new text, with a `note` on each assumption; and the rows that were set aside."""
    from chronotopics.corpus import Preprocessing, read_new_documents

    if fitted.preprocessing is None:
        raise ChronotopicsError(
            "This model was fitted on a matrix, so it does not know how to count text. Call transform with counts."
        )
    preprocessing = Preprocessing.from_dict(fitted.preprocessing)
    new = read_new_documents(source, preprocessing, fitted.words, axis=fitted.axis, **reading)
    timed = fitted.axis is not None and new.documents["time"].notna().all()
    periods = fitted.periods_of(new.documents["time"]) if timed else None
    table = mixture_table(make_room(new.documents, ["note"]), gamma_of(fitted, new.counts, periods))
    notes = pd.Series(
        "" if timed or fitted.axis is None else "; no time, so the time-averaged topics were used",
        table.index,
    )
    for rows, text in _assumptions(fitted, new.counts, periods):
        notes[rows] += f"; {text}"
    return table.assign(note=notes.str.removeprefix("; ")), new.set_aside
