"""Read text as a fitted model's own was read, and apply the model to it."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from chronotopics.arrays import Bools, Floats, Ints, Sparse
from chronotopics.compute import Corpus
from chronotopics.compute.backends import Backend, Threads
from chronotopics.corpus.options import READING_OPTIONS
from chronotopics.errors import ChronotopicsError, ChronotopicsWarning, warn
from chronotopics.model.documents import make_room, mixture_table, model_columns
from chronotopics.model.fingerprints import held_rows
from chronotopics.model.fitted import Fitted
from chronotopics.model.regrouping import normalised
from chronotopics.model.subtopic_tables import is_subtopics

if TYPE_CHECKING:
    from chronotopics.corpus.new_documents import NewDocuments

# In a model's `details`: the headers and footers as they were before each update that found more.
EARLIER_REPEATED = "earlier_repeated"
_ONLY_TO_RECOGNISE: dict[str, Any] = {"grow": False, "again": True, "keep_stray_times": True}


def _are_held(fitted: Fitted, new: "NewDocuments") -> Bools:
    times, rows = new.documents["time"], np.arange(len(new.documents))
    periods = None if fitted.axis is None or times.isna().any() else fitted.periods_of(times)
    return np.isin(rows, held_rows(fitted, Corpus.from_counts(new.counts, periods)))


def read_beside(fitted: Fitted, source: Any, **options: Any) -> "NewDocuments":
    """`read_new_documents` beside the model's own. One of those is counted as it was when it came."""
    from chronotopics.corpus import Preprocessing, read_new_documents

    assert fitted.preprocessing is not None
    usual, earlier = Preprocessing.from_dict(fitted.preprocessing), fitted.tables.get("documents")
    if earlier is not None:
        ours = ["update"] * ("updates" in fitted.tables) + model_columns(fitted.model.n_topics)
        earlier = earlier.drop(columns=ours, errors="ignore")
    options = {"axis": fitted.axis, "earlier": earlier} | options
    new = read_new_documents(source, usual, fitted.words, **options)
    # A footer that an update found was counted in the few documents that had it before.
    for repeated in dict.fromkeys(map(tuple, [*fitted.details.get(EARLIER_REPEATED, []), usual.repeated])):
        if repeated == new.preprocessing.repeated or (held := _are_held(fitted, new)).all():
            continue
        with warnings.catch_warnings(action="ignore", category=ChronotopicsWarning):
            earlier_way = replace(new.preprocessing, repeated=repeated)
            then = read_new_documents(source, earlier_way, new.vocabulary, **options | _ONLY_TO_RECOGNISE)
        then = then.only(np.diff(then.counts.indptr) > 0)
        size = max(new.rows.max(), then.rows.max(initial=0)) + 1
        better = np.bincount(then.rows, _are_held(fitted, then), size) > np.bincount(new.rows, held, size)
        new = new.only(~better[new.rows]).joined(then.only(better[then.rows]))
    return new


def read_again(fitted: Fitted, source: Any, **reading: Any) -> "NewDocuments":
    """What the model was fitted on and updated with, without the rows that those set aside."""
    from chronotopics.corpus import Preprocessing
    from chronotopics.corpus.new_documents import positions_of

    assert fitted.preprocessing is not None
    usual = Preprocessing.from_dict(fitted.preprocessing).settings
    as_fitted = usual.model_dump(include=set(READING_OPTIONS))
    limits = {name: as_fitted[name] for name in ("first_year", "last_year") if name not in reading}
    limits = {name: year for name, year in limits.items() if year is not None and "updates" in fitted.tables}
    if limits:  # an update may have gone beyond them
        years = np.floor(positions_of(fitted.tables["documents"]["time"]))
        wider = {"first_year": min, "last_year": max}
        as_fitted |= {name: int(wider[name](year, years.min(), years.max())) for name, year in limits.items()}
    new = read_beside(fitted, source, again=True, **as_fitted | reading)
    if fitted.axis is not None and new.documents["time"].isna().any():
        raise ChronotopicsError("These documents have no times. Name their column with --time-column.")
    kept = np.diff(new.counts.indptr) > 0
    if limits:
        years = np.floor(positions_of(new.documents["time"]))
        within = (years >= limits.get("first_year", -np.inf)) & (years <= limits.get("last_year", np.inf))
        kept &= within | _are_held(fitted, new)
    return new.only(kept)


def _assumptions(fitted: Fitted, counts: Sparse, periods: Ints | None) -> list[tuple[Any, str]]:
    """What was assumed, and for which documents."""
    rest = "the prior" if fitted.space is None else "from the sentence vector alone"
    found: list[tuple[Any, str]] = [
        (np.diff(counts.indptr) == 0, f"no known words, so the mixture is {rest}")
    ]
    if fitted.axis is not None and periods is not None:
        first, last = fitted.model.periods[[0, -1]]
        labels = fitted.describe_periods(np.array([first, last]))["period"]
        found.append((periods < first, f"before the first period, so the topics of {labels[0]} were used"))
        found.append((periods > last, f"after the last period, so the topics of {labels[1]} were used"))
    return [(rows, text) for rows, text in found if rows.any()]


def nearest_centres(
    fitted: Fitted,
    n_rows: int,
    embeddings: Any,
    texts: list[str] | None = None,
    backend: Backend | None = None,
) -> Ints | None:
    """New documents' nearest centres, from their `embeddings` or else by the model's encoder."""
    if fitted.space is None:
        if embeddings is not None:
            raise ChronotopicsError("This model was fitted without embeddings, so it cannot use any.")
        return None
    if embeddings is None:
        if texts is None or (encoder := fitted.encoder) is None:
            raise ChronotopicsError(
                "This model was fitted with sentence vectors, so new documents need theirs. Give embeddings= with X"
                + (", or give the documents as text." if fitted.encoder else ".")
            )
        embeddings = encoder.vectors(texts, (backend or Threads()).n_threads)
    return fitted.space.locate(embeddings, n_rows)


def new_corpus(
    fitted: Fitted, counts: Sparse, periods: Ints | None, nearest: Ints | None, backend: Backend | None = None
) -> Corpus:
    """With a warning for each assumption."""
    for rows, text in _assumptions(fitted, counts, periods):
        warn(f"{rows.sum():,} of {len(rows):,} documents: {text}.")
    corpus = Corpus.from_counts(counts, periods, backend=backend)
    return fitted.space.given_to(corpus, nearest) if fitted.space else corpus


def by_subtopic(fitted: Fitted, gamma: Floats, corpus: Corpus, timed: bool) -> Floats:
    """The topics' `gamma`, each divided among its subtopics."""
    subtopics = fitted.need_subtopics()
    return np.asarray(gamma[:, subtopics.parents] * subtopics.of_documents(fitted.model, corpus, timed))


def transform_text(
    fitted: Fitted, source: str | Path | pd.DataFrame | list[str], level: str = "topics", **reading: Any
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Mixtures of new text, with a `note` on each assumption; and the rows that were set aside."""
    if fitted.preprocessing is None:
        raise ChronotopicsError(
            "This model was fitted on a matrix, so it does not know how to count text. Call transform with counts."
        )
    new = read_beside(fitted, source, **reading)
    timed = fitted.axis is not None and bool(new.documents["time"].notna().all())
    periods = fitted.periods_of(new.documents["time"]) if timed else None
    corpus = new_corpus(
        fitted, new.counts, periods, nearest_centres(fitted, len(new.documents), None, new.texts)
    )
    gamma, background = fitted.model.mixtures(corpus, timed)
    table = mixture_table(make_room(new.documents, ["note"]), gamma, background=background)
    if is_subtopics(level):
        shares = normalised(by_subtopic(fitted, gamma, corpus, timed))
        narrow = pd.DataFrame(shares.astype(np.float32)).add_prefix("subtopic_")
        table = make_room(table, narrow.columns).join(narrow)
    notes = pd.Series(
        "" if timed or fitted.axis is None else "; no time, so the time-averaged topics were used",
        table.index,
    )
    for rows, text in _assumptions(fitted, new.counts, periods):
        notes[rows] += f"; {text}"
    return table.assign(note=notes.str.removeprefix("; ")), new.set_aside
