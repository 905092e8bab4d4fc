"""The table of questions, which the functions, the command and the workflow all read."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from chronotopics.analysis import (
    agreement,
    backtest,
    bands,
    drift,
    events,
    forecast,
    groups,
    growth,
    interruption,
    intrusion,
    leaders,
    n_topics,
    quality,
    regression,
    stability,
    tracking,
    variants,
    wording,
)
from chronotopics.analysis.scope import in_words, scoped, with_subjects
from chronotopics.analysis.settings import CORRECTED, OF_A_MEASURE, AnalysisSettings
from chronotopics.analysis.study import Study, Tables
from chronotopics.compute.backends import one_blas_thread
from chronotopics.errors import ChronotopicsError, UnanswerableError, warn
from chronotopics.model.fitted import Fitted
from chronotopics.model.identity import topics_fingerprint
from chronotopics.model.work import TRACKED
from chronotopics.progress import log
from chronotopics.storage.atomic import atomic_folder
from chronotopics.storage.tables import write_table


class Question(NamedTuple):
    answer: Callable[..., Tables]  # (study, *, options named as in AnalysisSettings) -> tables by name
    describe: Callable[[Fitted, Tables], str]  # those tables, in a few lines for a terminal


QUESTIONS: dict[str, Question] = {
    "bands": Question(bands.bands, bands.describe),
    "stability": Question(stability.stability, stability.describe),
    "drift": Question(drift.drift, drift.describe),
    "n_topics": Question(n_topics.n_topics, n_topics.describe),
    "events": Question(events.find_events, events.describe_events),
    "groups": Question(groups.compare_groups, groups.describe_groups),
    "forecast": Question(forecast.forecast, forecast.describe_forecast),
    "backtest": Question(backtest.backtest, backtest.describe_backtest),
    "regression": Question(regression.regression, regression.describe),
    "wording": Question(wording.wording, wording.describe),
    "quality": Question(quality.quality, quality.describe),
    "agreement": Question(agreement.agreement, agreement.describe),
    "intrusion": Question(intrusion.intrusion, intrusion.describe),
    "leaders": Question(leaders.leaders, leaders.describe),
    "interruption": Question(interruption.interruption, interruption.describe),
    "track": Question(tracking.track, tracking.describe),
    "robustness": Question(variants.robustness, variants.describe),
    "emerging": Question(growth.emerging, growth.describe),
}
# These tables hold several answers, which the named columns tell apart.
_ANSWER_KEYS = {
    **{name: ["column"] for name in ("groups", "agreement")},
    **{name: ["column", "measure"] for name in ("group_curves", "adoption", "leaders")},
    **{name: ["measure"] for name in ("interruption", "interrupted_series", "robustness")},
    "wording": ["column", "topic"],
    "regression": ["formula"],
    "regression_curves": ["formula"],
}


def _given_words(tables: Tables) -> dict[Any, set[str]]:
    if "subject_words" not in tables:
        return {}
    given = tables["subject_words"].query("role != 'suggested'")
    return {name: set(rows["role"] + rows["word"]) for name, rows in given.groupby("subject")}


def with_answers(stored: Tables, answers: Tables) -> Tables:
    """An answer replaces only the stored answer about the same column, formula or measure."""
    if "subjects" in answers:  # nothing is kept of subjects that had other words
        old, new = (_given_words(each) for each in (stored, answers))
        changed = [name for name in old if new.get(name, old[name]) != old[name]]
        kept = {name: table for name, table in stored.items() if name not in TRACKED}
        kept |= {
            name: each[~each["measure"].isin(changed)] for name, each in kept.items() if "measure" in each
        }
        stored = {name: table for name, table in kept.items() if len(table) or "measure" not in table}
    merged = stored | answers
    for name in _ANSWER_KEYS.keys() & stored.keys() & answers.keys():
        keys = (each[name].reindex(columns=_ANSWER_KEYS[name]).astype(object) for each in (stored, answers))
        held, given = (pd.MultiIndex.from_frame(each.where(each.notna(), "")) for each in keys)
        if not held.isin(given).all():
            table = pd.concat([stored[name][~held.isin(given)], answers[name]], ignore_index=True)
            merged[name] = table.astype({"topic": "Int64"}) if {"topic", "measure"} <= {*table} else table
    return merged


def with_asked(fitted: Fitted, settings: AnalysisSettings) -> Fitted:
    """With a record of one question, and of the topics that it was about, from which a bundle asks it again."""
    options = settings.model_dump(mode="json", exclude_defaults=True)
    if settings.coded_sheet:
        options["coded_sheet"] = str(settings.coded_sheet.resolve())
    asked = {"model": topics_fingerprint(fitted.model), "options": options}
    earlier = [each for each in fitted.details.get("questions", []) if each != asked]
    return replace(fitted, details=fitted.details | {"questions": [*earlier, asked]})


def is_kept(name: str, table: pd.DataFrame) -> bool:
    """Whether the model keeps it, and the explorer shows it: an answer about all the text, and as a rule the topics."""
    return "where" not in table and ("measure" not in table or "measure" in _ANSWER_KEYS.get(name, ()))


def _named(table: pd.DataFrame, names: tuple[str, ...]) -> pd.DataFrame:
    if "topic" not in table:
        return table.assign(measure=", ".join(names))
    return table.assign(topic=np.array(names, object)[table["topic"]]).rename(columns={"topic": "measure"})


def _measured(study: Study, name: str, settings: AnalysisSettings) -> Study:
    """With the measure that the question is about."""
    names = settings.measure if name in OF_A_MEASURE else ()
    if not (subjects := {each: settings.subjects[each] for each in names if each in settings.subjects}):
        return scoped(study, names, {})
    if others := [each for each in names if each not in subjects]:
        raise ChronotopicsError(f"{others[0]!r} is not among the subjects. Ask about it apart from them.")
    if settings.coded_sheet and name not in CORRECTED:
        warn(f"Codes do not correct `{name}`, which is about the measure as it is.")
    return with_subjects(study, subjects, settings.coded_sheet if name in CORRECTED else None)


def answer(study: Study, name: str, settings: AnalysisSettings) -> Tables:
    function = QUESTIONS[name].answer
    options = {key: value for key, value in settings if key in inspect.signature(function).parameters}
    with one_blas_thread():
        study = scoped(_measured(study, name, settings), (), {} if "where" in options else settings.where)
        tables = function(study, **options)
    if study.chosen is not None:
        tables = {key: _named(table, study.chosen.names) for key, table in tables.items()}
    if settings.where:
        tables = {key: table.assign(where=in_words(settings.where)) for key, table in tables.items()}
    if "by" in options:  # a report shows only the columns that the user named
        tables = {key: table.assign(named=bool(settings.by)) for key, table in tables.items()}
    return tables


def write_answer(folder: Path, fitted: Fitted, tables: Tables, text: str) -> None:
    """One question's tables, its figure if it has one, and the answer in words."""
    from chronotopics.analysis.figures import figures  # Matplotlib is slow to load

    with atomic_folder(folder, "answer", 1) as out:
        for name, table in tables.items():
            write_table(table, out, name)
        for name, figure in figures(fitted, tables).items():
            figure.savefig(out / f"{name}.pdf", metadata={"CreationDate": None})
        (out / "answer.txt").write_text(text + "\n", encoding="utf-8")


def answer_if_possible(study: Study, name: str, settings: AnalysisSettings) -> Tables:
    """No tables, and a warning, where the question does not apply to this model or corpus."""
    log.info("Asking: %s", name)
    try:
        return answer(study, name, settings)
    except UnanswerableError as error:
        warn(f"Skipped `{name}`. {error}")
        return {}
