"""Sudden changes in each topic's prevalence and wording."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from chronotopics.arrays import Floats, Ints
from chronotopics.fitting.history import History
from chronotopics.knots import interpolate
from chronotopics.model.topics import TopicModel
from chronotopics.temporal.changepoints import (
    MIN_POINTS,
    StepScan,
    choose_steps,
    local_noise,
    plausible_places,
    roughness,
    steps_in,
    without_spikes,
)
from chronotopics.temporal.prevalence import SATURATION, relative_noise

LEAST_RATIO = 1.25  # between the shares on either side
ACTIVE_SHARE = 0.3  # of an even share; under it, much of a topic's count is strays from other topics
NEARBY = 5  # bins on each side that say how large a change was
MOVING_SHARE = 0.3  # the prior chance that a word takes part in a break
MOST_EVIDENCE_OF_A_WORD = 8.0
LEAST_WORDING_EVIDENCE = 10.0
LEAST_MOVED = 0.1  # of the watched words' probability


class Change(NamedTuple):
    """Positions are bins of the `History`."""

    topic: int
    in_wording: bool
    at: int  # the first of the new state
    earliest: int
    latest: int
    evidence: float  # a log Bayes factor
    before: Ints  # the bins nearby, up to the topic's neighbouring changes
    after: Ints


def _changes(topic: int, in_wording: bool, steps: dict[int, Floats], bins: Ints) -> list[Change]:
    edges, found = [0, *steps, len(bins)], []
    for previous, (at, curve), following in zip(edges, steps.items(), edges[2:], strict=False):
        earliest, latest = plausible_places(curve)
        dates = int(bins[at]), int(bins[earliest - 1] + 1), int(bins[latest])
        sides = bins[max(previous, at - NEARBY) : at], bins[at : min(following, at + NEARBY)]
        found.append(Change(topic, in_wording, *dates, float(curve[at]), *sides))
    return found


def shares_around(history: History, change: Change) -> tuple[Floats, Floats]:
    """Every topic's share of the text, before and after."""
    before, after = (
        history.tokens[side].sum(0) / history.totals[side].sum() for side in (change.before, change.after)
    )
    return before, after


def rates_around(history: History, change: Change) -> tuple[Floats, Floats]:
    """The probability of each of the topic's watched words, before and after."""
    before, after = (
        history.word_counts[change.topic, side].sum(0) / history.tokens[side, change.topic].sum()
        for side in (change.before, change.after)
    )
    return before, after


def wording_moved(history: History, change: Change) -> float:
    before, after = rates_around(history, change)
    return float(np.abs(after - before).sum() / (after + before).sum())


def _prevalence_steps(history: History, topic: int, room: Floats) -> list[Change]:
    roots, usual = np.sqrt(history.shares[:, topic] / room), relative_noise(history.totals) / room
    noise = np.maximum(local_noise(roots, usual), history.noise[:, topic] / room)
    return _changes(topic, False, steps_in(history.starts.astype(float), roots, noise), np.arange(len(room)))


def _room(history: History, changes: list[Change]) -> Floats:
    """The factor by which `changes` move the share of every topic that has none at the time."""
    room = np.ones(len(history.starts))
    for at, change in {each.at: each for each in changes}.items():
        moving = [each.topic for each in changes if each.at == at]
        before, after = (np.delete(shares, moving).sum() for shares in shares_around(history, change))
        if min(before, after) > ACTIVE_SHARE:
            room[at:] *= after / before
    return room


def _stands_alone(history: History, change: Change, others: list[Change]) -> bool:
    """Large enough to matter, and more than the room that every topic makes when another one jumps."""
    before, after = shares_around(history, change)
    old, new = before[change.topic], after[change.topic]
    active = ACTIVE_SHARE * history.even[change.topic]
    if max(old, new) < max(active, LEAST_RATIO * min(old, new)):
        return False
    leaders = [each for each in others if abs(each.at - change.at) <= 1 and each.evidence > change.evidence]
    steady = np.minimum(before, after) > active
    steady[[change.topic, *(each.topic for each in leaders)]] = False
    if not leaders or not steady.any():
        return True
    due = old * after[steady].sum() / before[steady].sum()
    noise = sum(
        history.noise[side, change.topic].mean() / len(side) for side in (change.before, change.after)
    )
    return bool(max(due, new) > LEAST_RATIO**2 * min(due, new) and (due**0.5 - new**0.5) ** 2 > 16 * noise)


def prevalence_changes(history: History) -> list[Change]:
    if len(history.starts) < MIN_POINTS:
        return []

    def search(room: Floats) -> list[Change]:
        found = [
            each for topic in range(len(history.even)) for each in _prevalence_steps(history, topic, room)
        ]
        return [each for each in found if _stands_alone(history, each, found * history.is_whole)]

    # Shares sum to 1, so each step leaves a small one in every other topic. Look again without those.
    first = search(np.ones(len(history.starts)))
    return search(_room(history, first)) if first and history.is_whole else first


@cache
def _root_bias() -> tuple[Floats, Floats]:
    """Poisson means, and E√count - √mean for each."""
    means, counts = np.linspace(0.01, 8, 400) ** 2, np.arange(200)[:, None]
    chances = np.exp(counts * np.log(means) - means - gammaln(counts + 1))
    return means, (np.sqrt(counts) * chances).sum(0) - np.sqrt(means)


def _redundancy(series: Floats) -> float:
    """How many words move as one from period to period, as those of one speech's subject do."""
    moves = np.diff(series, axis=0)
    moves /= np.linalg.norm(moves, axis=1, keepdims=True) + 1e-12
    overlaps = np.triu(moves @ moves.T, 2)[np.triu_indices(len(moves), 2)]
    return max(float(np.mean(overlaps**2) * series.shape[1]), 1.0)


def _wording_steps(history: History, model: TopicModel, topic: int) -> list[Change]:
    # An even prior gives a topic strays where the model has none of it.
    shares = np.minimum(history.shares, model.prevalence_at(history.starts))
    bins = np.flatnonzero(shares[:, topic] > ACTIVE_SHARE / model.n_topics)
    if len(bins) < MIN_POINTS:
        return []
    times, tokens = history.starts[bins].astype(float), history.tokens[bins, topic, None]
    # The root of a small count is biased, so a change in the amount of text would pass for one in the words.
    due = tokens * interpolate(model.rates(history.words[topic], topic), model.knots, times)
    roots = (np.sqrt(history.word_counts[topic, bins]) - np.interp(due, *_root_bias())) / np.sqrt(tokens)
    variances = relative_noise(tokens[:, 0]) / (4 * np.median(tokens))
    roots /= np.sqrt(np.maximum(roughness(roots, variances).mean(0), 1 / (1 + 1 / SATURATION)))
    roots = without_spikes(roots, np.sqrt(variances)[:, None])
    of_words, redundancy = StepScan(times, variances).evidence(roots), _redundancy(roots)

    def evidence(known: Sequence[int]) -> Floats:
        each = np.logaddexp(np.log(1 - MOVING_SHARE), np.log(MOVING_SHARE) + of_words(known))
        excess = np.maximum(each - MOST_EVIDENCE_OF_A_WORD, 0)
        return np.asarray((each - excess + np.log1p(excess)).sum(1) / redundancy)

    return _changes(
        topic, True, choose_steps(evidence, len(bins), LEAST_WORDING_EVIDENCE + np.log(len(bins))), bins
    )


def wording_changes(history: History, model: TopicModel) -> list[Change]:
    found = [each for topic in range(model.n_topics) for each in _wording_steps(history, model, topic)]
    # Across a dormant stretch, slow drift adds up to a jump.
    return [
        each
        for each in found
        if each.at - each.before[-1] <= 2 and wording_moved(history, each) >= LEAST_MOVED
    ]
