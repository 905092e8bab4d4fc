"""Regress a measure's share of a source on the source's own columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from chronotopics.analysis.clustered import CrossedFit, Estimates
from chronotopics.analysis.columns import MAX_UNASKED_GROUPS, own_columns
from chronotopics.analysis.formula import Design
from chronotopics.analysis.measure import titled
from chronotopics.analysis.multiple import holm
from chronotopics.analysis.study import Study, Tables
from chronotopics.analysis.units import PERIOD, UnitFinder, Units, about, describe_units, together
from chronotopics.arrays import Floats, Ints
from chronotopics.corpus.times import decimal_years
from chronotopics.errors import ChronotopicsError, UnanswerableError, warn
from chronotopics.model.documents import topic_columns
from chronotopics.model.fitted import Fitted
from chronotopics.model.sources import source_weights, sources_table

MAX_DATES, MAX_CURVES = 100, 30
MAX_AVERAGED = 300  # sources, over whose other columns a curve is averaged
MAX_PRINTED = 20


def _variable(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Floats or text. A Categorical keeps its order, whose first level is the reference."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.rename_categories(str)
    if column.dtype.kind == "M":
        return pd.Series(decimal_years(column.to_numpy()), column.index).where(column.notna())
    return column.astype(float if column.dtype.kind in "iuf" else "str").where(column.notna())


def _sources(study: Study) -> tuple[pd.DataFrame, Floats, Floats, Ints]:
    """What a formula can read of each source, its shares, their variances, and its first document."""
    documents = study.need_documents().drop(
        columns=topic_columns(study.fitted.model.n_topics), errors="ignore"
    )
    if study.corpus is not None:
        documents = documents.assign(n_tokens=study.lengths)
    which, sources = source_weights(documents)[0], sources_table(documents, 0)
    table = pd.DataFrame({name: _variable(sources[name]) for name in (*own_columns(study), "n_tokens")})
    first = np.unique(which, return_index=True)[1]
    if study.fitted.axis is not None:
        periods, inverse = np.unique(study.periods[first], return_inverse=True)
        dates = study.fitted.describe_periods(periods).iloc[inverse].reset_index(drop=True)
        table = table.assign(time=dates["position"], period=dates["period"])
    return table, study.measure.pooled(which).shares, study.measure.doubts(which), first


def _warn_if_nearly_numbers(column: "pd.Series[Any]") -> None:
    values = pd.Series(column.dropna().unique())
    if len(odd := values[pd.to_numeric(values, errors="coerce").isna()]) and 2 * len(odd) < len(values):
        warn(
            f"{column.name!r} makes groups and not a slope, because {odd.iloc[0]!r} is no number. "
            "Leave a missing value empty."
        )


def _check_identified(matrix: pd.DataFrame) -> None:
    n_sources, n_terms = matrix.shape
    if not 0 < n_terms < n_sources - 1:
        raise ChronotopicsError(
            f"The formula cannot be identified: it has {n_terms:,} coefficients for {n_sources:,} sources."
        )
    values = matrix.to_numpy()
    novel = np.abs(np.diag(np.linalg.qr(values, mode="r")))
    if len(repeated := matrix.columns[novel <= 1e-10 * np.linalg.norm(values, axis=0)]):
        raise ChronotopicsError(
            f"The formula cannot be identified: {repeated[0]} follows from the terms before it, or no source has it. "
            "Drop a column that another one settles, or give a spline fewer degrees of freedom."
        )


def _mean_rows(design: Design, table: pd.DataFrame, fixed: pd.DataFrame) -> Floats:
    """The design's mean over the sources, as if all had the values in a row of `fixed`; a row for each of those."""
    others = [name for name in design.columns if name not in fixed]
    if not others:
        return design.at(fixed)
    kinds = table.groupby(others, observed=True).size()
    if len(kinds) > MAX_AVERAGED:  # evenly spaced through the sorted sources
        places = np.searchsorted(kinds.cumsum(), (np.arange(MAX_AVERAGED) + 0.5) * len(table) / MAX_AVERAGED)
        kinds = kinds.iloc[places].clip(upper=1)
    rows = design.at(fixed.merge(kinds.index.to_frame(index=False), how="cross"))
    return np.asarray(np.average(rows.reshape(len(fixed), len(kinds), -1), 1, kinds.to_numpy()))


def _curves(design: Design, fit: CrossedFit, table: pd.DataFrame, level: float) -> pd.DataFrame:
    """Each group's predicted share at the dates that it spans, and its difference from the commonest group's."""
    dates = pd.DataFrame({"period": ["all"], "time": [0.0]})
    if timed := bool({"time", "period"} & set(design.columns)):
        dates = table[["period", "time"]].drop_duplicates().sort_values("time")
        dates = dates.iloc[np.unique(np.linspace(0, len(dates) - 1, MAX_DATES).round().astype(int))]
    few = [
        name for name in design.columns if name not in dates and table[name].nunique() <= MAX_UNASKED_GROUPS
    ]
    texts = [name for name in design.columns if name not in dates and table[name].dtype.kind != "f"]
    parts = []
    for column in few or texts or [""]:
        groups = table[column] if column else pd.Series("all", table.index)
        values = (
            groups.value_counts().sort_index().sort_values(ascending=False, kind="stable").index[:MAX_CURVES]
        )
        rows = [_mean_rows(design, table, dates.assign(**{column: value})) for value in values]
        spans = [
            dates["time"].between(*table["time"][groups == value].agg(["min", "max"])).to_numpy()
            if timed
            else np.ones(1, bool)
            for value in values
        ]
        names = [f"{value:.15g}" if isinstance(value, float) else value for value in values]
        for name, own, inside in zip(names, rows, spans, strict=True):
            share, gap = fit.estimate(own[inside]), fit.estimate((own - rows[0])[inside])
            compared = (spans[0][inside] & (name != names[0]))[:, None]
            gaps = (np.where(compared, each, np.nan) for each in (gap.value, *gap.limits(level)))
            date, topic = np.indices(share.value.shape).reshape(2, -1)
            whose = {"column": column, "group": name, "against": names[0], "topic": topic}
            labels = ("share", "low", "high", "difference", "difference_low", "difference_high")
            numbers = zip(labels, (share.value, *share.limits(level), *gaps), strict=True)
            period = dates["period"].to_numpy()[inside][date]
            parts.append(
                pd.DataFrame(whose | {"period": period} | {key: each.ravel() for key, each in numbers})
            )
    return pd.concat(parts, ignore_index=True)


def _units(design: Design, table: pd.DataFrame, finder: UnitFinder, n_terms: int) -> list[Units]:
    """For each coefficient, those of the factors in its term. The intercept gets those of every factor."""
    found: list[list[Units]] = [[] for _ in range(n_terms)]
    for values, columns, coefficients in design.factors(table):
        centred = values - values.mean(0)
        # Indicators stay sparse, and a measurement such as a year loses no digits to its mean.
        read = values if values.shape[1] > 1 else centred
        units = finder.of_variable(read, int(np.linalg.matrix_rank(centred.T @ centred)) + 1, columns)
        for each in coefficients:
            found[each].append(units)
    every = [units for own in found for units in own] or [finder.of_dates()]
    return [together(*(own or every)) for own in found]


def _coefficients(design: Floats, shares: Floats, doubts: Floats, units: list[Units]) -> Estimates:
    found = Estimates(*np.empty((3, len(units), shares.shape[1])))
    for names, own in {tuple(each): each for each in units}.items():
        rows = [tuple(each) == names for each in units]
        fit, contrasts = CrossedFit(design, shares, own, doubts), np.eye(len(units))[rows]
        parts = fit.estimate_in_time(contrasts, own[PERIOD]) if PERIOD in own else fit.estimate(contrasts)
        for whole, part in zip(found, parts, strict=True):
            whole[rows] = part
    return found


def regression(study: Study, *, formula: str | None, cluster: Sequence[str], level: float) -> Tables:
    if formula is None:
        raise UnanswerableError('A regression needs a formula, such as --formula "party + bs(time, df=4)".')
    table, shares, doubts, first = _sources(study)
    design = Design(formula, table)
    for name in design.columns:
        _warn_if_nearly_numbers(table[name])
    missing = table[design.columns].isna()
    if (dropped := missing.any(axis=1).to_numpy()).any():
        names = " or ".join(missing.columns[missing.any()])
        found = f"{dropped.sum():,} of {len(table):,} sources have no single value of {names}"
        if dropped.all():
            raise ChronotopicsError(f"{found}, so there is nothing to regress.")
        warn(f"{found}. The regression leaves them out.")
    table, shares, doubts = table[~dropped], shares[~dropped], doubts[~dropped]
    ordered = table.select_dtypes("category").columns
    table = table.assign(**{str(name): table[name].cat.remove_unused_categories() for name in ordered})
    finder = UnitFinder(study, cluster, first[~dropped])
    matrix = design.fit(table)
    _check_identified(matrix)

    units = _units(design, table, finder, matrix.shape[1])
    found_terms = _coefficients(matrix.to_numpy(), shares, doubts, units)
    counted = pd.DataFrame(map(about, units))
    if len(lone := np.flatnonzero(np.isnan(found_terms.error[:, 0]))):
        warn(
            f"{len(lone)} term(s), such as {matrix.columns[lone[-1]]}, rest on a single cluster of "
            f"{counted['cluster'][lone[-1]]}, so they get no errors."
        )
    p_values, (low, high) = found_terms.p_values, found_terms.limits(level)
    numbers = {
        "estimate": found_terms.value,
        "std_error": found_terms.error,
        "low": low,
        "high": high,
        "p_value": p_values,
        "p_adjusted": holm(np.where((matrix.columns == "Intercept")[:, None], np.nan, p_values)),
        "df": found_terms.freedom,
    }
    topic, term = np.indices(p_values.T.shape).reshape(2, -1)
    terms = {"topic": topic, "term": matrix.columns[term]} | {
        key: each.T.ravel() for key, each in numbers.items()
    }
    asked: dict[str, Any] = {"level": level, "formula": formula}
    every = together(*units)
    curves = _curves(design, CrossedFit(matrix.to_numpy(), shares, every, doubts), table, level)
    return {
        "regression": pd.DataFrame(terms)
        .assign(n_sources=len(table), **asked)
        .join(counted.iloc[term].reset_index(drop=True)),
        "regression_curves": curves.assign(**asked, **about(every)),
    }


def _listed(terms: "pd.Series[str]") -> str:
    names = terms.unique()
    return ", ".join(names[:3]) + f" and {len(names) - 3:,} more" * (len(names) > 3)


def describe(fitted: Fitted, answers: Tables) -> str:
    table = titled(fitted, answers["regression"])
    first, found = table.iloc[0], table[table["p_adjusted"] <= 0.05]
    slopes = table[(table["term"] != "Intercept") | (table["term"].nunique() == 1)]
    lines = [
        f"Share ~ {first['formula']}, on {first['n_sources']:,} sources.",
        *(
            f"Errors are {describe_units(rows.iloc[0])} for {_listed(rows['term'])}."
            for _, rows in slopes.groupby("cluster", sort=False)
        ),
        f"{len(found)} of {table['p_adjusted'].count():,} coefficients have an adjusted p of 0.05 or less.",
    ]
    lines += [
        f"  {row['title']}, {row['term']}: {100 * row['estimate']:+.3g} points "
        f"({100 * row['low']:+.3g} to {100 * row['high']:+.3g})"
        for row in found.nsmallest(MAX_PRINTED, "p_value").to_dict("records")
    ]
    return "\n".join(lines)
