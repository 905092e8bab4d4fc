"""Which of a model's documents is this? The one with the same counts in the same period, wherever its row is.

Copies meet one to one, by as many of their other columns as agree, and then in their order.
"""

from typing import Any

import numpy as np
import pandas as pd

from chronotopics.arrays import Ints
from chronotopics.compute import Corpus
from chronotopics.compute.corpus import kernel_ready
from chronotopics.compute.hashing import keys_and_lengths, label_keys
from chronotopics.corpus.readers.records import as_text
from chronotopics.model.documents import model_columns, topic_columns
from chronotopics.model.fitted import Fitted
from chronotopics.model.likeness import certain_pairs

NONE = -1
_IDENTITY = ["key", "period"]


def fingerprints_of(corpus: Corpus, first_id: int = 0) -> pd.DataFrame:
    """A hash of each document's counts over the vocabulary of its day, whose size is `n_words`."""
    documents = corpus.documents
    table = pd.DataFrame({"key": documents.keys, "period": documents.periods, "n_words": corpus.n_words})
    return table.assign(doc_id=first_id + documents.rows)


def _as_counted_then(corpus: Corpus, n_words: int, periods: Ints) -> pd.DataFrame:
    """By row, the documents of those periods, without the words that the model learnt later."""
    found: list[pd.DataFrame] = []
    for part in corpus.parts:
        chosen = np.isin(part.documents.periods, periods)
        some = part.documents[chosen]
        keys, lengths = some.keys, some.lengths
        if n_words < corpus.n_words and len(some):
            keys, lengths = keys_and_lengths(kernel_ready(part.load().counts[chosen][:, :n_words]))
        table = pd.DataFrame({"key": keys, "period": some.periods, "n_tokens": lengths}, some.rows)
        found.append(table[(lengths > 0) | (some.lengths == 0)])
    return pd.concat(found).sort_index()


def _shared_columns(fitted: Fitted, documents: pd.DataFrame | None) -> list[str]:
    stored = fitted.tables.get("documents")
    if stored is None or documents is None:
        return []
    ours = ("doc_id", "period", *model_columns(fitted.model.n_topics))
    return [name for name in documents.columns if name in stored and name not in ours]


def _labels(table: pd.DataFrame, rows: "Ints | pd.Index[int]", names: list[str]) -> pd.DataFrame:
    """Numbers that are equal where the cells read alike, whatever types two files gave them."""
    cells = {name: table[name].iloc[rows].astype(object).map(as_text) for name in names}
    return pd.DataFrame({name: label_keys(column) for name, column in cells.items()})


def _in_turn(given: pd.DataFrame, held: pd.DataFrame, on: list[str]) -> "pd.Series[Any]":
    """Labels of `held` by label of `given`: of the rows that are equal in `on`, the first meets the first."""
    first, second = (
        each[on].assign(nth=each.groupby(on).cumcount(), label=each.index) for each in (given, held)
    )
    pairs = first.merge(second, on=[*on, "nth"])
    return pd.Series(pairs["label_y"].to_numpy(), pairs["label_x"].to_numpy(np.int64))


def _pairs(
    fitted: Fitted, given: pd.DataFrame, held: pd.DataFrame, documents: pd.DataFrame | None
) -> "pd.Series[Any]":
    found, names = [], _shared_columns(fitted, documents)
    copied = pd.concat([each.loc[each.duplicated(_IDENTITY), "key"] for each in (given, held)])
    if documents is not None and names and len(copied):
        new, old = given[given["key"].isin(copied)], held[held["key"].isin(copied) & (held["doc_id"] != NONE)]
        labels = [f"column {name}" for name in names]  # one of the user's may be called `key`
        new, old = (
            each.join(_labels(table, rows, names).set_axis(labels, axis=1).set_axis(each.index))
            for each, table, rows in (
                (new, documents, new.index),
                (old, fitted.tables["documents"], old["doc_id"].to_numpy()),
            )
        )
        # An id may be a row's number, which moves with the row; and a user may have corrected a column.
        but_id = [label for label in labels if label != "column source_id"]
        for agreed in (labels, but_id, ["column source_id", "column time"], ["column time"]):
            found.append(_in_turn(new, old, _IDENTITY + [label for label in agreed if label in labels]))
            new, old = new.drop(found[-1].index), old.drop(found[-1].to_numpy())
        so_far = pd.concat(found)
        given, held = given.drop(so_far.index), held.drop(so_far.to_numpy())
    return pd.Series(pd.concat([*found, _in_turn(given, held, _IDENTITY)]))


def _held(fitted: Fitted, corpus: Corpus, documents: pd.DataFrame | None) -> pd.DataFrame:
    """By row, the documents that the model holds, with their `period`, `n_tokens` and `doc_id`."""
    found: list[pd.DataFrame] = []
    if (known := fitted.fingerprints) is None:
        return pd.DataFrame({"doc_id": []}, np.zeros(0, np.int64), dtype=np.int64)
    for n_words in np.unique(known["n_words"])[::-1]:
        held = known[known["n_words"] == n_words].sort_values("doc_id", kind="stable")
        given = _as_counted_then(corpus, int(n_words), held["period"].unique())
        for earlier in found:
            given = given.drop(earlier.index, errors="ignore")
        pairs = _pairs(fitted, given, held, documents)
        found.append(given.loc[pairs.index].assign(doc_id=held["doc_id"].loc[pairs.to_numpy()].to_numpy()))
    return pd.concat(found).sort_index()


def held_rows(fitted: Fitted, corpus: Corpus, documents: pd.DataFrame | None = None) -> Ints:
    """The caller's rows that are in the model. `documents` has their columns."""
    return np.asarray(_held(fitted, corpus, documents).index, np.int64)


def _of_format_1(fitted: Fitted, corpus: Corpus, documents: pd.DataFrame | None, rows: pd.DataFrame) -> Ints:
    """It kept fingerprints with no ids, so a row is known by its period, length, columns and mixture."""
    if (stored := fitted.tables.get("documents")) is None:
        return np.arange(len(rows))
    assert fitted.fingerprints is not None
    old = stored[~stored["doc_id"].isin(fitted.fingerprints["doc_id"])]
    old = old.assign(period=0 if fitted.axis is None else fitted.periods_of(old["time"]))
    on = ["period", "n_tokens"] if "n_tokens" in old and old["n_tokens"].notna().all() else ["period"]
    known_by = [each.round() for _, each in pd.concat([rows[on], old[on]], ignore_index=True).items()]
    if documents is not None:
        names = [n for n in _shared_columns(fitted, documents) if n != "source_id" or has_own_ids(fitted)]
        new, held = _labels(documents, rows.index, names), _labels(stored, old["doc_id"].to_numpy(), names)
        unchanged = [name for name in names if new[name].isin(held[name]).all()]
        known_by += [pd.concat([new[name], held[name]], ignore_index=True) for name in unchanged]
    new_cells, old_cells = np.split(known_by[0].groupby(known_by).ngroup().to_numpy(), [len(rows)])
    gamma = fitted.model.gamma(corpus)[rows.index]
    shares = gamma / gamma.sum(1, keepdims=True), old[topic_columns(gamma.shape[1])].to_numpy()
    mine, theirs = certain_pairs(new_cells, old_cells, *shares)
    ids = np.full(len(rows), NONE)
    ids[mine] = old["doc_id"].to_numpy()[theirs]
    return ids


def doc_ids(fitted: Fitted, corpus: Corpus, documents: pd.DataFrame | None = None) -> Ints:
    """The model's `doc_id` for each of the caller's rows, or NONE."""
    held, ids = _held(fitted, corpus, documents), np.full(len(corpus.documents), NONE)
    ids[held.index] = held["doc_id"]
    if len(unnumbered := held[held["doc_id"] == NONE]):
        ids[unnumbered.index] = _of_format_1(fitted, corpus, documents, unnumbered)
    return ids


def has_own_ids(fitted: Fitted) -> bool:
    """Whether a column named the sources. Otherwise their ids are the names of rows or of files."""
    return bool(
        fitted.preprocessing and fitted.preprocessing["settings"]["id_column"] not in ("auto", "none")
    )


def distinct_ids(ids: "pd.Series[str]", taken: "pd.Series[str]", mark: str) -> "pd.Series[str]":
    """The names of rows and files start again in each input, but name other sources."""
    ids = ids.astype("str")
    return ids + f" ({mark})" if ids.isin(taken).any() else ids


def with_model_ids(fitted: Fitted, corpus: Corpus, documents: pd.DataFrame, named: bool) -> pd.DataFrame:
    """`documents` with the model's `doc_id`, and its `source_id` unless the caller `named` the sources.

    Those that it does not hold are numbered on from its last.
    """
    ids, stored = doc_ids(fitted, corpus, documents), fitted.tables.get("documents")
    others = ids == NONE
    documents = documents.assign(doc_id=np.where(others, fitted.n_documents + others.cumsum() - 1, ids))
    if named or stored is None:
        return documents if named else documents.assign(source_id=documents["doc_id"])
    given = documents["source_id"]
    sources = stored["source_id"].iloc[ids].set_axis(documents.index).mask(others)
    sources = sources.fillna(sources.groupby(given.to_numpy()).transform("first"))
    unknown = distinct_ids(given[sources.isna()], stored["source_id"], "not in the model")
    return documents.assign(source_id=sources.fillna(unknown))
