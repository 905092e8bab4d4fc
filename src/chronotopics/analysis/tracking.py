"""A named subject's curve, and an account of what was counted for it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chronotopics.analysis import coding
from chronotopics.analysis.bands import bands
from chronotopics.analysis.coding_sheet import corrections
from chronotopics.analysis.columns import group_labels, grouping_columns
from chronotopics.analysis.measure import Measure, curve_table
from chronotopics.analysis.phrases import BEFORE, passage_of, phrase_pattern
from chronotopics.analysis.scope import Where, chosen_by, scoped
from chronotopics.analysis.settings import Subject
from chronotopics.analysis.study import Study, Tables
from chronotopics.analysis.subject_words import counted, texts_of
from chronotopics.analysis.subjects import Measured, as_measure, measure_subjects
from chronotopics.analysis.units import renumbered
from chronotopics.arrays import Bools, Floats
from chronotopics.errors import ChronotopicsError, UnanswerableError, warn
from chronotopics.model import subtopic_tables, tables
from chronotopics.model.documents import PASSAGE_CHARACTERS, SHORTNESS_PENALTY
from chronotopics.model.fitted import Fitted

MAX_CURVES, N_SUGGESTED, N_TOPICS, N_PASSAGES = 30, 10, 5, 5
BORDERLINE = 0.4  # of a passage


def _curves(study: Study, rates: Floats, cluster: Sequence[str], level: float) -> pd.DataFrame:
    """`study` has the subjects as its measure. A period with no text has no `raw` share and no `word_rate`."""
    timeline, which = study.timeline, renumbered(study.periods)
    raw, word_rate = np.full((2, *study.curves.shape), np.nan)
    raw[timeline.periods - timeline.span[0]] = study.measure.pooled(which).shares
    word_rate[timeline.periods - timeline.span[0]] = Measure(rates, study.lengths).pooled(which).shares
    try:
        limits = bands(study, cluster=cluster, level=level)["prevalence_bands"][["low", "high"]]
    except UnanswerableError as error:
        warn(f"A curve has no band. {error}")
        limits = pd.DataFrame(columns=["low", "high"], dtype=float)
    table = curve_table(study.fitted, timeline.span, share=study.curves).join(limits)
    names = np.array(study.measure.names, object)[table.pop("topic")]
    table.insert(0, "subject", names)
    return table.assign(word_rate=word_rate.ravel(), raw=raw.ravel(), level=level)


def _group_curves(study: Study, rates: Floats, column: str, **options: Any) -> pd.DataFrame:
    labels = group_labels(study.need_documents()[column]).to_numpy()
    if len(groups := np.unique(labels)) > MAX_CURVES:
        raise ChronotopicsError(
            f"{column!r} has {len(groups)} values, and {MAX_CURVES} can be tracked. Choose some with `where`, "
            "or ask the question `leaders`."
        )
    found = {each: _curves(study.part(labels == each), rates[labels == each], **options) for each in groups}
    table: pd.DataFrame = pd.concat({column: pd.concat(found, names=["group"])}, names=["column"])
    return table.reset_index([0, 1])


def _words(study: Study, found: Measured, subject: Subject) -> pd.DataFrame:
    best = [word for word in np.argsort(-found.word_weights)[:N_SUGGESTED] if found.word_weights[word] > 0]
    words = [study.fitted.words[word] for word in best]
    suggested = pd.DataFrame(counted(study, [[word] for word in best]), columns=words)
    is_given = found.uses.words.columns.isin(subject.words)
    by_role = {
        "given": found.uses.words.loc[:, is_given],
        "example": found.uses.words.loc[:, ~is_given],
        "excluded": found.uses.excluded,
        "suggested": suggested.drop(columns=list(subject.exclude), errors="ignore"),
    }
    rows = [
        (word, role, round(uses.sum()), int((uses > 0).sum()))
        for role, table in by_role.items()
        for word, uses in table.items()
    ]
    return pd.DataFrame(rows, columns=["word", "role", "uses", "documents"])


def _topics(study: Study, shares: Floats) -> pd.DataFrame:
    """How the subject's text divides among the topics, and among the subtopics if there are any."""
    fitted, text = study.fitted, shares * study.lengths * (1 - study.background)
    levels = {"topic": (tables.titles(fitted), text @ study.shares)}
    if study.subtopic_shares is not None:
        levels["subtopic"] = (list(subtopic_tables.subtopics(fitted)["label"]), text @ study.subtopic_shares)
    rows = [
        (level, each, labels[each], tokens[each] / text.sum())
        for level, (labels, tokens) in levels.items()
        for each in np.argsort(-tokens)[:N_TOPICS]
    ]
    return pd.DataFrame(rows, columns=["level", "id", "label", "share"])


def _passages(study: Study, found: Measured, chosen: Bools) -> pd.DataFrame:
    """Of each kind, the best few, from different sources."""
    shares, has_words = found.shares, found.uses.words.to_numpy().any(1)
    sure = shares * study.lengths / (study.lengths + SHORTNESS_PENALTY)
    scores = {
        "typical": np.where(has_words, sure, np.nan),
        "borderline": np.where(
            (shares > BORDERLINE / 2) & (shares < 2 * BORDERLINE), -abs(shares - BORDERLINE), np.nan
        ),
        "without words": np.where(~has_words & (shares > BORDERLINE / 2), sure, np.nan),
    }
    documents = study.need_documents()[["doc_id", "source_id"]].reset_index(drop=True).assign(share=shares)
    best = {
        kind: documents.loc[pd.Series(score)[chosen].dropna().nlargest(100 * N_PASSAGES).index]
        .drop_duplicates("source_id")
        .head(N_PASSAGES)
        for kind, score in scores.items()
    }
    table = pd.concat(best, names=["kind"]).reset_index(0)
    rows = table.index.to_numpy()
    table.insert(3, "period", study.fitted.describe_periods(study.periods[rows])["period"].to_numpy())
    return table.assign(text=[passage_of(text, None, PASSAGE_CHARACTERS) for text in texts_of(study, rows)])


def _coded(study: Study, correction: coding.Correction, level: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    """By period, the estimate for the stretch that holds it; and that for all the text."""

    def estimates(cells: Any) -> pd.DataFrame:
        return pd.DataFrame(correction.estimates(cells, level).T, columns=["share", "low", "high"])

    cells, (periods, first) = coding.stretches(study.periods, correction.rows), np.unique(study.periods, True)
    labels = study.fitted.describe_periods(periods)["period"].to_numpy()
    curve = estimates(cells).iloc[cells[first]].add_prefix("coded_").assign(period=labels)
    whole = estimates(0 * cells).assign(relative_width=correction.relative_width, level=level)
    return curve, pd.DataFrame({"n_codes": [len(correction.rows)], "agreement": correction.agreement}).join(
        whole
    )


def _by_subject(parts: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(parts, names=["subject"]).reset_index(0).reset_index(drop=True)


def track(
    study: Study,
    *,
    subjects: Mapping[str, Subject],
    coded_sheet: Path | None,
    by: Sequence[str],
    where: Where,
    cluster: Sequence[str],
    level: float,
) -> Tables:
    """A subject is measured in all the text, so that `where` cannot change what it means."""
    if not subjects:
        raise UnanswerableError("Tracking needs subjects, as in --subjects subjects.yaml.")
    found, chosen = measure_subjects(study, subjects), chosen_by(study, where)
    part = scoped(replace(study, chosen=as_measure(study, found)), (), where)
    uses = np.column_stack([each.uses.words.sum(axis=1) for each in found.values()])
    rates = (1000 * uses / study.lengths.clip(1e-9)[:, None])[chosen]
    curves = _curves(part, rates, cluster, level)
    answers = {
        "subjects": curves.sort_values(
            "subject", key=lambda names: names.map(list(found).index), kind="stable"
        ),
        "subject_words": _by_subject({name: _words(study, found[name], subjects[name]) for name in found}),
        "subject_topics": _by_subject({name: _topics(study, found[name].shares * chosen) for name in found}),
    }
    if by:
        columns = grouping_columns(part, by)
        answers["subject_groups"] = pd.concat(
            [_group_curves(part, rates, column, cluster=cluster, level=level) for column in columns]
        )
    if study.has_text:
        answers["subject_passages"] = _by_subject(
            {name: _passages(study, found[name], chosen) for name in found}
        )
    if coded_sheet is not None:
        corrected = corrections(study, coded_sheet, as_measure(study, found))
        coded = {name: _coded(part, each.within(chosen), level) for name, each in corrected.items()}
        coded_curves = _by_subject({name: each[0] for name, each in coded.items()})
        answers["subjects"] = answers["subjects"].merge(coded_curves, "left", ["subject", "period"])
        answers["subject_codes"] = _by_subject({name: each[1] for name, each in coded.items()})
    return {name: table.reset_index(drop=True) for name, table in answers.items()}


def _peak(curve: pd.DataFrame) -> str:
    row = curve.iloc[int(curve["share"].argmax())]
    band = f" ({row['low']:.1%} to {row['high']:.1%})" if pd.notna(row["low"]) else ""
    return f"peaks in {row['period']} at {row['share']:.1%}{band}"


def _bars(curve: pd.DataFrame) -> str:
    heights = np.array(
        [each.mean() for each in np.array_split(curve["share"].to_numpy(), min(len(curve), 80))]
    )
    bars = "".join("_▁▂▃▄▅▆▇█"[round(8 * each)] for each in heights / heights.max())
    return f"{curve['period'].iloc[0]} {bars} {curve['period'].iloc[-1]}"


def _account(name: str, answers: Tables) -> Iterator[str]:
    own = {key: table[table["subject"] == name] for key, table in answers.items()}
    yield f"{name} {_peak(own['subjects'])} of the text.\n  {_bars(own['subjects'])}"
    for role, words in own["subject_words"].groupby("role", sort=False):
        yield f"{role} words: " + ", ".join(words["word"] + words["uses"].map(" ({:,})".format))
    for row in own["subject_topics"].query("level == level.iloc[-1]")[:3].to_dict("records"):
        yield f"{row['share']:.0%} is in {row['level']} {row['id']} ({row['label']})"
    if "subject_groups" in own:
        yield from (
            f"{key[1]} {_peak(rows)}" for key, rows in own["subject_groups"].groupby(["column", "group"])
        )
    for row in own.get("subject_codes", pd.DataFrame()).to_dict("records"):
        yield (
            f"By {row['n_codes']} codes it is {row['share']:.1%} of the text ({row['low']:.1%} to "
            f"{row['high']:.1%}, {row['relative_width']:.0%} as wide as by a simple random sample). "
            f"The measure correlates {row['agreement']:.2f} with them."
        )
    patterns = [phrase_pattern(word) for word in own["subject_words"].query("role != 'excluded'")["word"]]
    for row in (
        own.get("subject_passages", pd.DataFrame(columns=["kind"])).drop_duplicates("kind").to_dict("records")
    ):
        pattern = next((each for each in patterns if each.search(row["text"])), None)
        yield f"{row['kind']}, {row['period']}: {passage_of(row['text'], pattern, 2 * BEFORE)}"


def describe(fitted: Fitted, answers: Tables) -> str:
    return "\n\n".join(
        "\n  ".join(_account(name, answers)) for name in answers["subjects"]["subject"].unique()
    )
