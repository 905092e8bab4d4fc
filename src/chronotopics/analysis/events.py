"""When did it change? Births, deaths and sudden changes, each with its date, its words and passages."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from chronotopics.analysis.clustered import CrossedFit
from chronotopics.analysis.measure import titled
from chronotopics.analysis.search import LEAST_SHARE
from chronotopics.analysis.study import Study, Tables
from chronotopics.analysis.units import (
    PERIOD,
    UnitFinder,
    Units,
    about,
    describe_units,
    indicators,
    renumbered,
    together,
)
from chronotopics.arrays import Floats, Ints
from chronotopics.errors import UnanswerableError
from chronotopics.fitting import changes
from chronotopics.fitting.changes import ACTIVE_SHARE, NEARBY, Change
from chronotopics.fitting.history import History, binned, sampling_noise, take_history
from chronotopics.fitting.update import weighted
from chronotopics.knots import interpolate
from chronotopics.model.documents import SHORTNESS_PENALTY, shortened
from chronotopics.model.fitted import Fitted
from chronotopics.model.lives import births, deaths, dormant
from chronotopics.temporal.changepoints import MIN_POINTS, MIN_STRETCH

N_WORDS = 8
ESTABLISHED_SHARE = 0.75  # of an even share
BRIEF = 3  # periods; so short a state can be a few odd sources that happen to be neighbours
N_CANDIDATES = 20
MAX_PRINTED = 40
COLUMNS = {
    "topic": "int64", "kind": "str", "sudden": "bool", "period": "str", "position": "float64", "earliest": "str",
    "latest": "str", "share_before": "float64", "share_after": "float64", "wording_moved": "float64",
    "evidence": "float64", "words_gained": "str", "words_lost": "str",
}  # fmt: skip


def _gradual(history: History, prevalence: Floats, sudden: list[Change]) -> Iterator[Change]:
    """Where smoothed prevalence passes between dormant and established, with no step on the way."""
    n_bins, n_topics = prevalence.shape
    states = (prevalence > ESTABLISHED_SHARE / n_topics).astype(int) - dormant(prevalence)
    for topic in range(n_topics):
        known = np.flatnonzero(states[:, topic])
        runs = np.split(known, np.flatnonzero(np.diff(states[known, topic])) + 1)
        steps = np.array([each.at for each in sudden if each.topic == topic])
        for old, new in pairwise(run for run in runs if len(run) > MIN_STRETCH):
            last, first = old[-1], new[0]
            if states[last, topic] == states[first, topic] or any((steps > last - 2) & (steps <= first + 2)):
                continue
            active = prevalence[last : first + 1, topic] > ACTIVE_SHARE / n_topics
            at = last + int(np.argmax(active != active[0]))
            sides = (
                np.arange(max(last + 1 - NEARBY, 0), last + 1),
                np.arange(first, min(first + NEARBY, n_bins)),
            )
            yield Change(topic, False, at, last + 1, first, np.nan, *sides)


def _ends_of_lives(history: History, prevalence: Floats) -> Iterator[tuple[Change, bool]]:
    """Each `born` and `died` of the `topics` table, and whether it is a birth."""
    n_bins = len(prevalence)
    for dates, is_birth in ((np.array(births(prevalence)), True), (np.array(deaths(prevalence)) + 1, False)):
        for topic, (at, earliest, latest) in enumerate(dates.T.tolist()):
            if 0 < at < n_bins:
                first, last = max(earliest, 1), min(latest, n_bins - 1)
                sides = np.arange(max(first - NEARBY, 0), first), np.arange(last, min(last + NEARBY, n_bins))
                yield Change(topic, False, at, first, last, np.nan, *sides), is_birth


def _p_value(values: Floats, bins: Ints, before: Ints, after: Ints, units: Units) -> float:
    """Of the difference in the documents' `values` between two sets of bins; 1 if one cluster decides it."""
    rows = np.isin(bins, [*before, *after])
    design = np.column_stack([np.isin(bins[rows], side) for side in (before, after)]).astype(float)
    own = {name: renumbered(clusters[rows]) for name, clusters in units.items()}
    fit = CrossedFit(design, values[rows, None], own, np.zeros((len(design), 1)))
    return float(np.nan_to_num(fit.estimate(np.array([[-1.0, 1.0]])).p_values.item(), nan=1))


def _states_around(change: Change, prevalence: Floats) -> tuple[Ints, Ints]:
    """The whole dormant stretch on one side of a gradual change, and the whole waking one on the other."""
    runs = np.cumsum(np.diff(dormant(prevalence)[:, change.topic], prepend=False))
    before, after = (np.flatnonzero(runs == runs[at]) for at in (change.earliest - 1, change.latest))
    return before[before < change.earliest], after[after >= change.latest]


def _gain(study: Study, history: History, change: Change) -> Floats:
    """For each document, its share of the words that a change gained, less that of those that it lost."""
    corpus, signs = study.need_corpus(), np.zeros(study.fitted.model.n_words)
    gained, lost = _moved_words(history, change)
    signs[gained], signs[lost] = 1, -1
    sums = np.concatenate([part.load().counts @ signs for part in corpus.parts])
    return corpus.in_callers_order(sums / corpus.documents.lengths.clip(1))


def _bins(study: Study, history: History) -> Ints:
    return np.searchsorted(history.starts, study.periods, side="right") - 1


def _units(study: Study, dated: Units) -> Units:
    return together({PERIOD: renumbered(study.periods)}, dated)


def _standing(
    study: Study, history: History, found: list[Change], prevalence: Floats, dated: Units, false_alarms: float
) -> Iterator[Change]:
    """The changes whose two sides differ by more than their clusters do."""
    bins, shares, with_periods = _bins(study, history), study.measure.shares, _units(study, dated)
    if study.chosen is None:  # mixtures that knew their dates would repeat the curve that is being tested
        gamma = study.fitted.model.gamma(study.need_corpus(), timed=False).astype(float)
        shares = gamma / gamma.sum(1, keepdims=True)
    for change in found:
        sides, level, units = (change.before, change.after), false_alarms, with_periods
        if np.isnan(change.evidence):  # it was read off the curve, at the best of all topics and dates
            sides, level = (
                _states_around(change, prevalence),
                level / len(history.even) / np.log(len(prevalence)),
            )
        elif set(units) == {PERIOD}:  # the search for steps has weighed it against the noise between periods
            if min(map(len, sides)) > BRIEF:
                yield change
                continue
            units = dated
        values = _gain(study, history, change) if change.in_wording else shares[:, change.topic]
        if _p_value(values, bins, *sides, units) <= level:
            yield change


def _between_steps(change: Change, found: list[Change]) -> Change:
    """A gradual change claims no part of the steps next to it."""
    steps = [each.at for each in found if each.topic == change.topic and not np.isnan(each.evidence)]
    if later := [at for at in steps if change.at < at <= change.after[-1]]:
        after = np.arange(max(change.at, min(later) - NEARBY), min(later))
        change = change._replace(latest=min(change.latest, min(later) - 1), after=after)
    if earlier := [at for at in steps if change.before[0] < at < change.at]:
        before = np.arange(max(earlier), min(max(earlier) + NEARBY, change.at))
        change = change._replace(earliest=max(change.earliest, max(earlier) + 1), before=before)
    return change


def _in_step(history: History, found: list[Change], ends: list[tuple[Change, bool]]) -> list[Change]:
    """Every end of a life is an event. One that was found near it keeps its evidence, and takes the end's date."""
    found = found.copy()
    for end, is_birth in ends:
        for place, each in enumerate(found):
            first, last = (end.earliest, end.latest) if np.isnan(each.evidence) else (end.at, end.at)
            if (
                each.topic == end.topic
                and each.earliest - MIN_STRETCH <= last
                and first <= each.latest + MIN_STRETCH
            ):
                old, new = (shares[end.topic] for shares in changes.shares_around(history, each))
                if (new > old) == is_birth:
                    earliest, latest = min(each.earliest, end.at), max(each.latest, end.at)
                    found[place] = each._replace(at=end.at, earliest=earliest, latest=latest)
                    break
        else:
            found.append(_between_steps(end, found))
    return found


def _moved_words(history: History, change: Change) -> tuple[Ints, Ints]:
    """The words that gained and lost most: within the topic, or if its share changed, in the whole text."""
    before, after = changes.rates_around(history, change)
    if not change.in_wording:
        old, new = (shares[change.topic] for shares in changes.shares_around(history, change))
        order = np.argsort(-np.abs(after * new - before * old), kind="stable")[:N_WORDS]
        words = history.words[change.topic, order]
        return (words, words[:0]) if new > old else (words[:0], words)
    scores = (after - before) * np.abs(np.sqrt(after) - np.sqrt(before))
    gained, lost = (np.argsort(-sign * scores, kind="stable")[:N_WORDS] for sign in (1, -1))
    words = history.words[change.topic]
    return words[gained[scores[gained] > 0]], words[lost[scores[lost] < 0]]


def _row(study: Study, history: History, change: Change) -> dict[str, Any]:
    """Its shares are the documents' own. The history's have strays where the curve shows none of a topic."""
    fitted, measure, bins = study.fitted, study.measure, _bins(study, history)
    old, new = (
        float(np.average(measure.shares[rows, change.topic], weights=measure.weights[rows] + 1e-9))
        for rows in (np.isin(bins, change.before), np.isin(bins, change.after))
    )
    dates = fitted.describe_periods(history.starts[[change.at, change.earliest, change.latest]])
    gained, lost = (" ".join(np.take(fitted.words, ids)) for ids in _moved_words(history, change))
    values = (
        change.topic,
        "wording" if change.in_wording else "rise" if new > old else "fall",
        not np.isnan(change.evidence) or change.earliest == change.latest,
        *dates.loc[0, ["period", "position"]],
        *dates["period"][1:],
        old,
        new,
        changes.wording_moved(history, change) if change.in_wording else np.nan,
        change.evidence,
        gained,
        lost,
    )
    return dict(zip(COLUMNS, values, strict=True))


def _passages(study: Study, history: History, found: list[Change], events: pd.DataFrame) -> pd.DataFrame:
    """For each side of an event: of the typical documents there, the one with most of its words."""
    documents, lengths, rows = study.need_documents(), study.lengths, []
    assert study.texts is not None
    bins = _bins(study, history)
    for event, change in enumerate(found):
        tokens = study.measure.shares[:, change.topic] * study.measure.weights
        typicality = tokens / (lengths + SHORTNESS_PENALTY)
        for side, near, column in (
            ("before", change.before, "words_lost"),
            ("after", change.after, "words_gained"),
        ):
            words = [word.replace("_", " ").lower() for word in events[column][event].split()]
            # A side with no words of its own may have nothing of the topic.
            candidates = np.flatnonzero(
                np.isin(bins, near) & (bool(words) | (tokens > LEAST_SHARE * lengths))
            )
            candidates = candidates[np.argsort(-typicality[candidates], kind="stable")[:N_CANDIDATES]]
            texts = shortened(study.texts(candidates) or [])
            if texts:
                hits = np.array([sum(word in text.lower() for word in words) for text in texts])
                best = int(np.argmax((1 + hits) * typicality[candidates]))
                rows.append((event, side, candidates[best], texts[best]))
    table = pd.DataFrame(rows, columns=["event", "side", "row", "text"]).astype(
        {"event": "int64", "row": "int64"}
    )
    sources = documents.iloc[table["row"]][["period", "doc_id", "source_id"]].reset_index(drop=True)
    return pd.concat([table[["event", "side"]], sources, table["text"]], axis=1)


def _history(study: Study) -> History:
    """Only the model's topics have words to watch."""
    if study.chosen is None:
        return take_history(weighted(study.need_corpus(), study.fitted.settings), study.fitted.model)
    (starts, bins), shares = binned(study.periods), study.chosen.shares.clip(0)
    members, weights = indicators(bins).T, study.chosen.weights + 1e-9
    tokens, totals = members @ (weights[:, None] * shares), members @ weights
    noise = sampling_noise(tokens, totals, members @ (weights[:, None] * shares**2), members @ weights**2)
    words, counts = np.zeros((len(shares.T), 0), np.int64), np.zeros((*tokens.T.shape, 0))
    return History(starts, words, counts, tokens, noise, totals, study.timeline.even, is_whole=False)


def find_events(study: Study, *, cluster: Sequence[str] = (), false_alarms: float = 0.05) -> Tables:
    study.need_time()
    fitted, history = study.fitted, _history(study)
    if len(history.starts) < MIN_POINTS:
        raise UnanswerableError(
            f"Telling a break from a trend takes {MIN_POINTS} periods with documents, and there are "
            f"{len(history.starts)}. Fit with a shorter period."
        )
    found = changes.prevalence_changes(history)
    # Scaled so that the line of dormancy is where it is for as many topics.
    prevalence = interpolate(study.curves, study.timeline.span, history.starts) / (
        history.even * len(history.even)
    )
    found += [*_gradual(history, prevalence, found)]
    ends = list(_ends_of_lives(history, prevalence))
    found = _in_step(history, found, ends)
    found += changes.wording_changes(history, fitted.model) if history.is_whole else []
    dated = UnitFinder(study, cluster).of_dates()
    found = list(_standing(study, history, found, prevalence, dated, false_alarms))
    found.sort(key=lambda each: (each.at, each.topic, each.in_wording))
    events = pd.DataFrame([_row(study, history, each) for each in found], columns=list(COLUMNS)).astype(
        COLUMNS
    )
    for end, is_birth in ends:
        same = [each[:3] == end[:3] for each in found]
        events.loc[same, "kind"] = "birth" if is_birth else "death"
    answers = {"events": events.reset_index(names="event").assign(**about(_units(study, dated)))}
    if study.has_text:
        answers["event_passages"] = _passages(study, history, found, events)
    return answers


def describe_events(fitted: Fitted, answers: Tables) -> str:
    events = titled(fitted, answers["events"])
    if events.empty:
        return "Events: no birth, death or sudden change stands out from the noise between periods."
    lines = [
        f"Events: {events['sudden'].sum()} sudden and {(~events['sudden']).sum()} gradual, "
        f"{describe_units(events.iloc[0])}."
    ]
    # Evidence about words is on another scale, and would crowd out the changes of share.
    ranked = events.assign(in_wording=events["kind"] == "wording", doubt=-events["evidence"])
    for event in ranked.sort_values(["in_wording", "doubt"])[:MAX_PRINTED].sort_index().to_dict("records"):
        what = f"{event['share_before']:.1%} to {event['share_after']:.1%}"
        if event["kind"] == "wording":
            lost, gained = (" ".join(event[name].split()[:4]) for name in ("words_lost", "words_gained"))
            what = f"from {lost} to {gained}"
        pace = "" if event["sudden"] else f", gradually over {event['earliest']} to {event['latest']}"
        lines.append(f"  {event['period']}  {event['kind']:7}  {event['title']}: {what}{pace}")
    if len(events) > MAX_PRINTED:
        lines.append(f"  The table `events` has {len(events) - MAX_PRINTED} more.")
    return "\n".join(lines)
