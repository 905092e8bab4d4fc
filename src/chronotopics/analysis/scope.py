"""What a question is about: which measure, and which of the documents."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chronotopics.analysis.coding_sheet import corrected
from chronotopics.analysis.columns import as_labels, need_column
from chronotopics.analysis.measure import Measure
from chronotopics.analysis.settings import Subject
from chronotopics.analysis.study import Study
from chronotopics.analysis.subjects import subject_measure
from chronotopics.arrays import Bools, Floats
from chronotopics.errors import ChronotopicsError
from chronotopics.model.documents import topic_columns

Where = Mapping[str, Sequence[str]]


def in_period(study: Study, period: Any) -> Bools:
    first, last = period_range(study, period)
    return np.asarray((study.periods >= first) & (study.periods <= last))


def period_range(study: Study, period: Any) -> tuple[int, int]:
    """The first and last period of a label, a date or FIRST..LAST."""
    fitted = study.fitted
    if fitted.axis is None:
        raise ChronotopicsError("This model was fitted without times, so it has no periods.")
    labels = fitted.describe_periods(fitted.model.span)["period"].tolist()
    ends = [end.strip() for end in str(period).split("..", 1)]
    numbers = [
        fitted.model.span[labels.index(end)] if end in labels else fitted.periods_of(end)[0] for end in ends
    ]
    first, last = numbers[0], numbers[-1]
    if ends[-1].isdigit() and fitted.axis.is_calendar and ends[-1] not in labels:  # a year of shorter periods
        last = max(last, fitted.periods_of(f"{ends[-1]:0>4}-12-31")[0])
    if first > last or last < fitted.model.span[0] or first > fitted.model.span[-1]:
        raise ChronotopicsError(
            f"The corpus has no period {period}. It runs from {labels[0]} to {labels[-1]}."
        )
    return int(first), int(last)


def _has_value(study: Study, column: str, value: str) -> Bools:
    if column == "period":
        return in_period(study, value)
    labels = as_labels(need_column(study, column, "to choose by"))
    if not (chosen := labels == value).any():
        commonest = ", ".join(labels.value_counts().index[:10])
        raise ChronotopicsError(
            f"No document has {column} = {value!r}. The commonest values are: {commonest}."
        )
    return chosen.to_numpy()


def chosen_by(study: Study, where: Where) -> Bools:
    """The documents that have one of the values in each of the columns."""
    chosen = np.ones(len(study.need_documents()), bool)
    for column, values in where.items():
        chosen &= np.any([_has_value(study, column, value) for value in values], axis=0)
    return chosen


def in_words(where: Where) -> str:
    return " and ".join(f"{column} = {' or '.join(values)}" for column, values in where.items())


def _shares_in(study: Study, name: str) -> Floats:
    column = need_column(study, name, "to measure")
    shares = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    if len(odd := np.flatnonzero(~((shares >= 0) & (shares <= 1)))):
        raise ChronotopicsError(
            f"A measure is a share from 0 to 1 of each document, and {name!r} has {len(odd):,} other values, such "
            f"as {str(column.iloc[odd[0]])!r}. Rescale it, or fill the gaps."
        )
    return shares


def measure_of(study: Study, names: tuple[str, ...]) -> Measure:
    """`names` are topics, as in "topic_3", subtopics, as in "subtopic_12", or columns of the documents."""
    numbers = [re.fullmatch(r"subtopic_(\d+)", name) for name in names if name not in study.need_documents()]
    if len(numbers) == len(names) and all(numbers):
        ids = [study.fitted.check_subtopic(int(each[1])) for each in numbers if each]
        assert study.subtopic_shares is not None
        return replace(study.topics, shares=study.subtopic_shares[:, ids], names=names)
    if set(names) <= set(topics := topic_columns(study.fitted.model.n_topics)):
        return replace(study.topics, names=tuple(topics)).only(names)
    if mixed := set(names) & set(topics) | {each[0] for each in numbers if each}:
        raise ChronotopicsError(f"Ask about {min(mixed)} by itself, or with others of its kind.")
    return Measure(np.column_stack([_shares_in(study, name) for name in names]), study.lengths, names)


def with_subjects(study: Study, subjects: Mapping[str, Subject], sheet: Path | None) -> Study:
    """With them as its measure, corrected by any `sheet`."""
    measure = subject_measure(study, subjects)
    return replace(study, chosen=measure if sheet is None else corrected(study, sheet, measure))


def scoped(study: Study, measure: Sequence[str], where: Where) -> Study:
    if measure:
        # An outcome is no group, and no unit to cluster by.
        documents = study.need_documents().drop(columns=list(measure), errors="ignore")
        study = replace(study, chosen=measure_of(study, tuple(dict.fromkeys(measure))), documents=documents)
    if not where:
        return study
    if not (chosen := chosen_by(study, where)).any():
        raise ChronotopicsError(f"No document has {in_words(where)}.")
    return study.part(chosen)
