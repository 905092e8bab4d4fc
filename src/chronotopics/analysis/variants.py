"""Is it robust? The same curve, dates and coefficients with other numbers of topics, other seeds and fewer words.

In another model, a topic is that set of topics whose text overlaps its own most. So one that splits keeps its curve.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from chronotopics.analysis.interruption import interruption
from chronotopics.analysis.leaders import adoption_lines
from chronotopics.analysis.measure import Measure, curve_table, titled
from chronotopics.analysis.regression import regression
from chronotopics.analysis.scope import Where, scoped
from chronotopics.analysis.settings import Subject
from chronotopics.analysis.study import Study, Tables
from chronotopics.analysis.subjects import subject_measure
from chronotopics.arrays import Bools, Floats
from chronotopics.errors import ChronotopicsError, UnanswerableError, warn
from chronotopics.fitting.refits import quietly, refit
from chronotopics.fitting.seed_words import with_subjects
from chronotopics.fitting.subtopics import learn_subtopics
from chronotopics.model.documents import topic_columns
from chronotopics.model.fitted import Fitted
from chronotopics.moments.whitening import TooManyTopicsError
from chronotopics.progress import track
from chronotopics.settings import MAX_TOPICS

FEWER, MORE = 0.75, 1.5  # times the model's number of topics
DATES = ("rise", "peak")


class Variant(NamedTuple):
    varied: str
    label: str
    measure: Measure
    column: int | None = None  # the only one that it is about


def overlap(first: Floats, second: Floats) -> Floats:
    """Dice's, between tokens by document, for each column."""
    return np.asarray(2 * np.minimum(first, second).sum(0) / (first.sum(0) + second.sum(0) + 1e-9))


def best_union(own: Floats, others: Floats) -> Bools:
    """The columns of `others` whose sum overlaps `own` most, chosen one at a time."""
    taken, so_far, best = np.zeros(others.shape[1], bool), np.zeros((len(own), 1)), 0.0
    while (scores := overlap(own[:, None], so_far + others) * ~taken).max() > best:
        best, column = scores.max(), scores.argmax()
        taken[column], so_far = True, so_far + others[:, [column]]
    return taken


def _tokens(measure: Measure) -> Floats:
    return measure.shares * measure.weights[:, None]


def _refitted(study: Study, fitted: Fitted, with_subtopics: bool, **changes: int) -> Study:
    corpus, settings = study.need_corpus(), fitted.settings.model_copy(update=changes)
    model = refit(corpus, settings)
    with quietly():
        subtopics = (
            learn_subtopics(corpus, model, settings)[0] if with_subtopics and settings.subtopics else None
        )
    return replace(
        study, fitted=replace(fitted, model=model, settings=settings, subtopics=subtopics), chosen=None
    )


def _counterpart(study: Study, other: Study) -> Measure:
    """Of the study's topics or subtopics, in the other's model."""
    shares = other.shares if other.subtopic_shares is None else other.subtopic_shares
    tokens = shares * other.topics.weights[:, None]
    unions = np.column_stack([best_union(own, tokens) for own in _tokens(study.measure).T])
    names = study.measure.names or tuple(topic_columns(unions.shape[1]))
    return replace(other.topics, shares=shares @ unions, names=names)


def _without_a_word(study: Study, subjects: Mapping[str, Subject]) -> Iterator[Variant]:
    for column, (name, subject) in enumerate(subjects.items()):
        for word in subject.words if len(subject.words) + len(subject.examples) > 1 else ():
            fewer = subject.model_copy(
                update={"words": tuple(each for each in subject.words if each != word)}
            )
            try:
                with quietly():
                    measure = subject_measure(study, {name: fewer})
            except ChronotopicsError as error:
                warn(f"Without {word!r} there is nothing to measure. {error}")
            else:
                yield Variant("word", f"without {word}", measure, column)


def _without_a_seed(study: Study) -> Iterator[Variant]:
    fitted = study.fitted
    names = study.measure.names or tuple(topic_columns(fitted.model.n_topics))
    for name, subject in fitted.subjects.items():
        if (own := f"topic_{subject['topic']}") not in names or len(subject["words"]) < 2:
            continue
        for word in track(subject["words"], f"Refitting without each seed of {name}"):
            fewer = subject | {"words": [each for each in subject["words"] if each != word]}
            other = _refitted(study, with_subjects(fitted, fitted.subjects | {name: fewer}), False)
            yield Variant(
                "word", f"without {word}", _counterpart(study, other).only((own,)), names.index(own)
            )


def _variants(
    study: Study, subjects: Mapping[str, Subject], topic_counts: Sequence[int], random_seeds: int
) -> Iterator[Variant]:
    fitted, n_topics = study.fitted, study.fitted.model.n_topics
    fewest = len(fitted.settings.seeds) + 1
    if too_few := [each for each in topic_counts if each < fewest]:
        raise ChronotopicsError(f"The seeded subjects need {fewest} topics or more, not {too_few[0]}.")
    usual = np.clip(np.round([FEWER * n_topics, MORE * n_topics]), fewest, MAX_TOPICS).astype(int).tolist()
    counts = sorted({*(topic_counts or usual)} - {n_topics})
    seeds = fitted.settings.random_state + 1 + np.arange(random_seeds)
    plans = [("n_topics", f"{count} topics", {"n_topics": count}) for count in counts]
    plans += [("seed", f"seed {seed}", {"random_state": seed}) for seed in seeds.tolist()]
    of_subtopics = bool(subjects) or any(name.startswith("subtopic_") for name in study.measure.names)
    yield Variant("nothing", "as fitted", study.measure)
    for varied, label, changes in track(plans, "Refitting"):
        try:
            other = _refitted(study, fitted, of_subtopics, **changes)
        except TooManyTopicsError:
            warn(f"The corpus cannot support {label}, so that variant is left out.")
            continue
        with quietly():
            measure = subject_measure(other, subjects) if subjects else _counterpart(study, other)
        yield Variant(varied, label, measure)
    yield from _without_a_word(study, subjects) if subjects else _without_a_seed(study)


def _curve_and_dates(study: Study, threshold: float | None) -> list[pd.DataFrame]:
    """A curve rises where it last passes the line of adoption before its peak."""
    curves, span = study.curves, study.timeline.span
    rows, peaks = np.arange(len(span))[:, None], curves.argmax(0)
    rises = np.where((curves < adoption_lines(study, threshold)) & (rows <= peaks), rows + 1, 0).max(0)
    found = [curve_table(study.fitted, span, estimate=curves).assign(quantity="share")]
    for name, places in zip(DATES, (rises, peaks), strict=True) if len(span) > 1 else ():
        dates = study.fitted.describe_periods(span[np.minimum(places, peaks)])[["period", "position"]]
        dates = dates.where(pd.Series(places <= peaks), axis=0).reset_index(names="topic")
        found.append(dates.assign(quantity=name, estimate=dates["position"]))
    return found


def robustness(
    study: Study,
    *,
    topic_counts: Sequence[int],
    random_seeds: int,
    subjects: Mapping[str, Subject],
    where: Where,
    threshold: float | None,
    formula: str | None,
    cluster: Sequence[str],
    date: str | None,
    treated: Where,
    window: int | None,
    level: float,
) -> Tables:
    """Every model is fitted on all the documents, and `where` chooses those that it is asked about."""
    study.need_corpus()
    names, own, parts = study.measure.names, _tokens(study.measure), []
    subjects = {name: subjects[name] for name in names if name in subjects}
    if not subjects and not all(name.removeprefix("sub").startswith("topic_") for name in names):
        raise UnanswerableError(f"{names[0]!r} is your own column, which no model or word could change.")
    if date is None and (treated or window):
        raise ChronotopicsError("`treated` and `window` need the `date` of the interruption.")

    def quantities(asked: Study) -> pd.DataFrame:
        terms = []
        if formula is not None:
            found = regression(asked, formula=formula, cluster=cluster, level=level)["regression"]
            terms.append(found[(found["term"] != "Intercept") | (found["term"].nunique() == 1)])
        if date is not None:
            found = interruption(asked, date=date, treated=treated, window=window, level=level)[
                "interruption"
            ]
            terms.append(found.assign(term=found["term"] + " at " + found["date"]))
        kept = ["topic", "quantity", "estimate", "low", "high"]
        terms = [each.rename(columns={"term": "quantity"})[kept] for each in terms]
        return pd.concat([*_curve_and_dates(asked, threshold), *terms], ignore_index=True)

    for varied, label, measure, column in _variants(study, subjects, topic_counts, random_seeds):
        columns = np.arange(own.shape[1]) if column is None else np.array([column])
        table = quantities(
            scoped(study if varied == "nothing" else replace(study, chosen=measure), (), where)
        )
        shared = overlap(own[:, columns], _tokens(measure))[table["topic"]]
        parts.append(
            table.assign(topic=columns[table["topic"]], varied=varied, variant=label, overlap=shared)
        )
    order = [
        "topic",
        "varied",
        "variant",
        "overlap",
        "quantity",
        "period",
        "position",
        "estimate",
        "low",
        "high",
    ]
    table = pd.concat(parts).reindex(columns=order).sort_values("topic", kind="stable", ignore_index=True)
    asked: dict[str, Any] = {"level": level} | ({} if formula is None else {"formula": formula})
    asked |= {"column": next(iter(treated)), "named": True} if treated else {}
    return {"robustness": table.assign(**asked)}


def _span_of(rows: pd.DataFrame) -> str:
    """A date or a coefficient, as fitted and then over the variants."""
    name, first = rows["quantity"].iloc[0], rows.iloc[0]
    if name in DATES:
        dates = rows.sort_values("position")["period"].fillna("never")
        return f"{name} {rows['period'].fillna('never').iloc[0]} ({dates.iloc[0]} to {dates.iloc[-1]})"
    clear = (np.sign(rows[["low", "high"]]) == np.sign(first["estimate"])).all(axis=1).sum()
    return (
        f"{name} {100 * first['estimate']:+.3g} points ({100 * rows['estimate'].min():+.3g} to "
        f"{100 * rows['estimate'].max():+.3g}; clear of 0 in {clear} of {len(rows)})"
    )


def describe(fitted: Fitted, answers: Tables) -> str:
    lines = ["Robustness: each figure as fitted, and its range over the variants."]
    for title, rows in titled(fitted, answers["robustness"]).groupby("title", sort=False):
        least = rows.loc[rows["overlap"].idxmin()]
        lines.append(
            f"{title}: {rows['variant'].nunique() - 1} variants. The furthest, {least['variant']}, shares "
            f"{least['overlap']:.0%} of its text."
        )
        others = rows[rows["quantity"] != "share"].groupby("quantity", sort=False)
        lines += [f"  {_span_of(each)}" for _, each in others]
    return "\n".join(lines)
