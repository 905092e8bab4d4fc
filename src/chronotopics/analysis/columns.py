"""The documents' own columns, as groups."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from chronotopics.analysis.study import Study
from chronotopics.corpus.rows import OUR_COLUMNS
from chronotopics.errors import ChronotopicsError, UnanswerableError, warn
from chronotopics.model.documents import model_columns

MAX_GROUPS, MAX_UNASKED_GROUPS = 300, 12
MISSING = "(missing)"
_DATE = r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})([ T].*)?"


def with_columns(study: Study, columns: dict[Any, Any]) -> Study:
    documents, added = study.need_documents(), {}
    for name, values in columns.items():
        if np.shape(values) != (len(documents),):
            raise ChronotopicsError(f"{name!r} needs one value for each of the {len(documents):,} documents.")
        if isinstance(getattr(values, "dtype", None), pd.CategoricalDtype):
            added[str(name)] = pd.Series(pd.Categorical(values), documents.index)
        else:
            added[str(name)] = pd.Series(np.asarray(values, object), documents.index).infer_objects()
    return replace(study, documents=pd.DataFrame(dict(documents) | added))


def own_columns(study: Study) -> list[str]:
    ours = (*OUR_COLUMNS, "update", *model_columns(study.fitted.model.n_topics))
    return [str(name) for name in study.need_documents() if name not in ours]


def _known(study: Study) -> str:
    own = own_columns(study)
    return f"The documents have: {', '.join(own)}." if own else "The documents have no columns of their own."


def need_column(study: Study, name: str, purpose: str) -> "pd.Series[Any]":
    if name not in own_columns(study):
        raise ChronotopicsError(f"There is no column {name!r} {purpose}. {_known(study)}")
    return study.need_documents()[name]


def _holds_dates(column: "pd.Series[Any]") -> bool:
    values = pd.Series(column.dropna().unique()).astype(str)
    return bool(len(values) and values.str.fullmatch(_DATE).all())


def _is_the_period(study: Study, column: "pd.Series[Any]") -> bool:
    pairs = pd.DataFrame({"value": column.to_numpy(), "period": study.periods}).drop_duplicates()
    return pairs["value"].is_unique and pairs["period"].is_unique


def grouping_columns(study: Study, by: Sequence[str], most: int = MAX_UNASKED_GROUPS) -> list[str]:
    """Those that were asked for, or else all with a few values."""
    for name in by:
        if _holds_dates(need_column(study, name, "to group by")):
            raise ChronotopicsError(f"The column {name!r} holds dates, which are not groups. {_known(study)}")
    documents = study.need_documents()
    chosen = list(dict.fromkeys(by)) or [
        name
        for name in own_columns(study)
        if 2 <= documents[name].nunique() <= most
        and not _holds_dates(documents[name])
        and not _is_the_period(study, documents[name])
    ]
    if not chosen:
        raise UnanswerableError(f"No column has from 2 to {most} values; name one with `by`. {_known(study)}")
    return chosen


def as_labels(column: "pd.Series[Any]") -> "pd.Series[str]":
    return (
        column.astype(object)
        .map(lambda value: "" if pd.isna(value) else str(value).strip())
        .replace("", MISSING)
    )


def group_labels(column: "pd.Series[Any]") -> "pd.Series[str]":
    labels = as_labels(column)
    sizes = labels.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    if len(sizes) < 2:
        raise UnanswerableError(
            f"Every document has the same {column.name!r}, so there is nothing to compare."
        )
    if len(sizes) <= MAX_GROUPS:
        return labels
    pooled = sizes.index[MAX_GROUPS - 1 :]
    warn(
        f"{column.name!r} has {len(sizes):,} values, and {MAX_GROUPS} can be compared. The {len(pooled):,} with the "
        f"fewest documents are pooled as (other): {', '.join(pooled[:10])}{', …' * (len(pooled) > 10)}."
    )
    return labels.mask(labels.isin(pooled), "(other)")
