"""Add a batch of documents to a fitted model, and keep its words and tables in step."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from chronotopics.arrays import Bools, Ints, Sparse
from chronotopics.compute import Corpus
from chronotopics.compute.backends import Backend
from chronotopics.corpus.periods import MAX_PERIODS
from chronotopics.corpus.text.preprocessing import Preprocessing
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.fitting.breaks import stored_breaks
from chronotopics.fitting.novelty import find_novelty
from chronotopics.fitting.seed_words import with_subjects
from chronotopics.fitting.subtopic_texts import PASSAGES, with_texts
from chronotopics.fitting.subtopic_update import new_subjects, with_batch
from chronotopics.fitting.update import update_model, weighted
from chronotopics.knots import choose_knots
from chronotopics.model import documents as listing
from chronotopics.model.fingerprints import distinct_ids, fingerprints_of, has_own_ids, held_rows
from chronotopics.model.fitted import Fitted, Tables
from chronotopics.model.identity import topics_fingerprint
from chronotopics.model.new_documents import EARLIER_REPEATED, nearest_centres, read_beside
from chronotopics.model.phrase_counts import with_new_uses
from chronotopics.model.stacking import stacked
from chronotopics.model.subtopic_tables import labels as subtopic_labels
from chronotopics.model.topics import TopicModel
from chronotopics.model.word_counts import count_words
from chronotopics.progress import log
from chronotopics.settings import MAX_TOPICS

# Any other table describes the model as it was, and is dropped. `prevalence` is derived again.
LASTING_TABLES = ("documents", "typical_documents", "passages", PASSAGES, "set_aside", "breaks", "updates")


def lasting_tables(fitted: Fitted, change: str) -> Tables:
    if stale := [name for name in fitted.tables if name not in (*LASTING_TABLES, "prevalence")]:
        warn(f"Dropped the tables that describe the model before {change}: {', '.join(stale)}.")
    return {name: table for name, table in fitted.tables.items() if name in LASTING_TABLES}


def align_words(fitted: Fitted, counts: Sparse, words: list[str] | None) -> tuple[Sparse, list[str] | None]:
    """Counts over the model's words and then the new ones that occur, with that vocabulary."""
    n_known = fitted.model.n_words
    if words is None:
        if counts.shape[1] != n_known:
            raise ChronotopicsError(
                f"X has {counts.shape[1]:,} columns, and the model has {n_known:,} words. "
                "Give X's `vocabulary`, so that known words can be matched and new ones added."
            )
        return counts, fitted.vocabulary
    if fitted.vocabulary is None:
        raise ChronotopicsError(
            "The model was fitted without a vocabulary, so words cannot be matched. "
            "Fit it with `vocabulary`, or give X with the same columns and no vocabulary."
        )
    used = {words[column] for column in np.unique(counts.indices)}
    vocabulary = fitted.vocabulary + sorted(used - set(fitted.vocabulary))
    columns = pd.Index(vocabulary).get_indexer(pd.Index(words))[counts.indices].astype(counts.indices.dtype)
    aligned = sp.csr_array((counts.data, columns, counts.indptr), shape=(counts.shape[0], len(vocabulary)))
    return aligned.sorted_indices(), vocabulary


def periods_or_zeros(fitted: Fitted, times: "pd.Series[Any]") -> Ints:
    undated = fitted.axis is None and times.isna().all()
    return np.zeros(len(times), np.int64) if undated else fitted.periods_of(times)


def _new_rows(fitted: Fitted, counts: Sparse, periods: Ints, documents: pd.DataFrame) -> Bools:
    filled = np.diff(counts.indptr) > 0
    if not filled.any():
        raise ChronotopicsError("Every new document is empty, so the model was left as it was.")
    if np.ptp([*fitted.model.periods[[0, -1]], periods.min(), periods.max()]) >= MAX_PERIODS:
        raise ChronotopicsError(
            f"With these times the model would span over {MAX_PERIODS:,} periods. Check that they are in its unit."
        )
    held = filled & np.isin(
        np.arange(len(periods)), held_rows(fitted, Corpus.from_counts(counts, periods), documents)
    )
    found = f"{held.sum():,} of these {filled.sum():,} documents are in the model already"
    if 2 * held.sum() > filled.sum():
        raise ChronotopicsError(f"{found}, so it was left as it was. Give only the new documents.")
    if held.any():
        warn(f"{found}, with the same words in the same period. They were not added again.")
    return np.asarray(~held)


def _best(table: pd.DataFrame, cells: Any, n_each: int) -> pd.DataFrame:
    table = table.assign(cell=cells).sort_values(
        ["topic", "cell", "typicality"], ascending=[True, True, False]
    )
    table["rank"] = table.groupby(["topic", "cell"]).cumcount() + 1
    return table[table["rank"] <= n_each].drop(columns="cell").reset_index(drop=True)


def _ranked_again(fitted: Fitted, tables: Tables) -> Tables:
    """With no more typical documents or passages than a fit keeps."""
    model, tables = fitted.model, dict(tables)
    typical = tables["typical_documents"]
    tables["typical_documents"] = _best(
        typical, periods_or_zeros(fitted, typical["time"]), listing.TYPICAL_PER_PERIOD
    )
    if "passages" in tables:
        each = listing.PASSAGES_PER_ERA
        n_eras = min(listing.PASSAGE_ERAS, listing.MAX_PASSAGES // (each * model.n_topics))
        edges = choose_knots(model.periods, model.period_counts.sum(1), n_eras)
        eras = np.searchsorted(edges, periods_or_zeros(fitted, tables["passages"]["time"]))
        tables["passages"] = _best(tables["passages"], eras, each if eras.any() else 3 * each)
    return tables


def _grown_tables(fitted: Fitted, model: TopicModel, new: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """The old documents' tables with the batch's."""
    grown = {name: stacked(fitted.tables.get(name), table) for name, table in new.items()}
    mixture = [
        name for name in ("update", *listing.model_columns(model.n_topics)[1:]) if name in grown["documents"]
    ]
    documents = grown["documents"].fillna(dict.fromkeys(mixture, 0)).astype({"update": np.int64})
    grown["documents"] = documents[[*documents.columns.drop(mixture), *mixture]]
    return _ranked_again(replace(fitted, model=model), grown)


def _with_phrases(fitted: Fitted, periods: Ints, texts: list[str] | None) -> pd.DataFrame | None:
    """After a batch with no text, the counts of phrases would be too low, so none are kept."""
    if fitted.phrase_counts is None or fitted.preprocessing is None or texts is None:
        return None
    recipe = Preprocessing.from_dict(fitted.preprocessing)
    return with_new_uses(fitted.phrase_counts, texts, periods, recipe)


def update_fitted(
    fitted: Fitted,
    counts: Sparse,
    vocabulary: list[str] | None,
    documents: pd.DataFrame,
    texts: list[str] | None = None,
    backend: Backend | None = None,
    *,
    named: bool = False,
    options: Mapping[str, Any] | None = None,
    embeddings: Any = None,
) -> Fitted:
    """`counts` has the model's words first. `documents` has a `source_id` and a `time` for each of its rows.

    The ids are of rows or files, unless a column `named` the sources. `options` are for the record.
    """
    periods = periods_or_zeros(fitted, documents["time"])
    rows = np.flatnonzero(_new_rows(fitted, counts, periods, documents))
    nearest = nearest_centres(fitted, len(periods), embeddings, texts, backend)
    fitted = with_subjects(replace(fitted, vocabulary=vocabulary), fitted.subjects)
    counts, periods, documents = counts[rows], periods[rows], documents.iloc[rows].reset_index(drop=True)
    batch = Corpus.from_counts(counts, periods, backend=backend)
    counted = weighted(batch, fitted.settings)
    novelty, settings = find_novelty(fitted.model, counted, fitted.settings), fitted.settings
    if fitted.space and nearest is not None:  # the old centres cannot tell of a new subject, so only now
        batch, counted = (fitted.space.given_to(each, nearest[rows]) for each in (batch, counted))
        fitted = replace(fitted, space=fitted.space.with_documents(nearest[rows]))
    # A subject that runs through the documents of several topics is better off as a subtopic.
    calls = novelty.calls_for_topic and not (novelty.is_spread and fitted.subtopics is not None)
    grows = calls and settings.n_topics < MAX_TOPICS
    newborn = [novelty.wording] * grows + new_subjects(fitted, counted, novelty.words if grows else ())
    model = update_model(fitted.model, counted, settings, stored_breaks(fitted), newborn)
    updated = with_batch(fitted, model, counted, settings.n_topics + grows)
    model = updated.model
    updated = replace(
        updated,
        settings=settings.model_copy(update={"n_topics": model.n_topics}),
        word_counts=None if fitted.word_counts is None else count_words(batch, fitted.word_counts),
        phrase_counts=_with_phrases(fitted, periods, None if texts is None else [texts[row] for row in rows]),
    )
    theme = " ".join(updated.words[word] for word in novelty.words) if calls else ""
    if theme:
        outcome = (
            f"It was added as topic {model.n_topics - 1}."
            if grows
            else "The nearest ones took it in. To give it its own, fit the whole corpus with more topics."
        )
        warn(f"About {novelty.share:.0%} of the new text calls for a new topic: {theme}. {outcome}")
    tables = lasting_tables(fitted, "this update")

    number, n_old = len(tables.get("updates", ())) + 1, fitted.n_documents
    labels = fitted.describe_periods(periods)["period"]
    record = {
        "update": number,
        "n_docs": len(rows),
        "n_tokens": int(counts.data.sum()),
        "n_new_words": counts.shape[1] - fitted.model.n_words,
        "first_period": labels.iloc[periods.argmin()],
        "last_period": labels.iloc[periods.argmax()],
        "calls_for_topic": calls,
        "unexplained_share": novelty.share,
        "new_topic_words": theme,
        "added_topic": grows,
        "model": topics_fingerprint(fitted.model),
        "options": json.dumps(dict(options or {}), ensure_ascii=False),
    }
    tables["updates"] = stacked(tables.get("updates"), pd.DataFrame([record]))
    if "documents" in tables:

        def chosen_texts(chosen: Iterable[int]) -> list[str] | None:
            return None if texts is None else [texts[rows[each]] for each in chosen]

        ids = documents["source_id"].astype("str")
        # An id means the same source again only if columns gave both. A blank cell gets its row's number.
        unnamed = ids.str.fullmatch(r"row \d+") | (not (named and has_own_ids(fitted)))
        ids = ids.mask(
            unnamed, distinct_ids(ids[unnamed], tables["documents"]["source_id"], f"update {number}")
        )
        described = documents.rename(columns={"update": "update_original"}).assign(
            source_id=ids,
            doc_id=n_old + np.arange(len(rows)),
            period=labels if fitted.axis else None,
            update=number,
        )
        if grows:
            tables["documents"] = listing.make_room(tables["documents"], [f"topic_{model.n_topics - 1}"])
        if number == 1:
            tables["documents"] = tables["documents"].rename(columns={"update": "update_original"})
        lengths = batch.in_callers_order(batch.documents.lengths)
        gamma, background = model.mixtures(batch)
        new = listing.document_tables(
            described, periods, gamma, chosen_texts, lengths=lengths, background=background
        )
        tables |= _grown_tables(replace(fitted, tables=tables), model, new)
        updated = with_texts(replace(updated, tables=tables), batch, described, chosen_texts)
        tables = updated.tables
    if fitted.subtopics is not None:
        for subtopic, label in list(enumerate(subtopic_labels(updated)))[len(fitted.subtopics) :]:
            log.info("The new text has a new subject. It is subtopic %d (%s)", subtopic, label)
    details: dict[str, Any] = {
        name: fitted.details[name] + record[name] for name in ("n_docs", "n_tokens") if name in fitted.details
    }
    if "documents" in tables:
        details["n_sources"] = tables["documents"]["source_id"].nunique()
    fingerprints = stacked(fitted.fingerprints, fingerprints_of(batch, n_old))
    return replace(updated, tables=tables, details=fitted.details | details, fingerprints=fingerprints)


def update_with_text(
    fitted: Fitted,
    source: str | Path | pd.DataFrame | list[str],
    backend: Backend | None = None,
    **reading: Any,
) -> Fitted:
    """Count `source` as the model's own corpus was counted, admitting new words, and add it."""
    if fitted.preprocessing is None:
        raise ChronotopicsError(
            "This model was fitted on a matrix, so it does not know how to count text. Call update with counts."
        )
    new = read_beside(fitted, source, grow=True, workers=backend.n_threads if backend else None, **reading)
    if fitted.axis is not None and new.documents["time"].isna().any():
        raise ChronotopicsError("The new documents have no times. Name their column with --time-column.")
    options = new.settings.model_dump(mode="json", include=set(reading))
    options |= {name: Path(options[name]).name for name in ("metadata", "vocabulary") if options.get(name)}
    has_ids = new.settings.id_column not in ("auto", "none")
    updated = update_fitted(
        replace(fitted, preprocessing=new.preprocessing.to_dict()),
        new.counts,
        new.vocabulary,
        new.documents,
        new.texts,
        backend,
        named=has_ids,
        options=options,
    )
    tables, details = dict(updated.tables), dict(updated.details)
    if list(new.preprocessing.repeated) != (before := fitted.preprocessing.get("repeated", [])):
        details[EARLIER_REPEATED] = [*details.get(EARLIER_REPEATED, []), before]
    if has_ids and not has_own_ids(fitted):
        details["id_column"] = new.settings.id_column  # so that a page knows these ids for a column
    if len(new.set_aside):
        listed = stacked(tables.get("set_aside"), new.set_aside.assign(update=len(tables["updates"])))
        tables["set_aside"] = listed.fillna({"update": 0}).astype({"update": np.int64})
    return replace(updated, tables=tables, details=details)
