from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from chronotopics.papers.deviation import CellMoments
from chronotopics.papers.experiments.same_stems import shared_stems
from chronotopics.papers.measures import (
    as_root_n,
    interval,
    l2_error,
    not_quite_root_n,
    recovered_classes,
    slopes,
)
from chronotopics.papers.outcome import verdict_of
from chronotopics.papers.study import Labelled


def enumerated_moment(counts, order):
    moment = np.zeros((counts.shape[1],) * order)
    for row in counts:
        tuples = list(permutations(np.repeat(np.arange(len(row)), row), order))
        np.add.at(moment, tuple(np.transpose(tuples)), 1 / len(tuples) / len(counts))
    return moment


@given(seed=st.integers(0, 1000))
def test_distances_between_moments_match_enumeration(seed):
    rng = np.random.default_rng(seed)
    counts, cells = rng.multinomial(rng.integers(3, 9, 8), [0.5, 0.3, 0.1, 0.1]), rng.permutation(8) % 3
    found = CellMoments(sp.csr_array(counts), cells).distances(np.array([0, 2]), np.array([1]))
    first, second = counts[cells != 1], counts[cells == 1]
    expected = [np.linalg.norm(enumerated_moment(first, n) - enumerated_moment(second, n)) for n in (2, 3)]
    np.testing.assert_allclose(found, expected, rtol=1e-9)


def test_the_truth_is_each_classs_word_frequencies_in_a_fold_that_was_not_learnt_from():
    counts = sp.csr_array([[3, 1], [9, 9], [9, 9], [0, 2], [9, 9], [9, 9], [0, 4]])
    train, held = Labelled("", counts, np.array([0, 0, 1, 1, 0, 1, 0]), ["a", "b"], []).split(0)
    np.testing.assert_allclose(held.class_topics(), [[3 / 8, 5 / 8], [0, 1]])
    np.testing.assert_allclose(train.class_topics(), 0.5)


def test_topics_are_matched_before_they_are_scored():
    error, matched = l2_error(np.eye(3), np.array([[0, 1, 0], [0, 0, 0.7], [1, 0, 0]]))
    assert (error, matched.tolist()) == (pytest.approx(0.1), [2, 0, 1])


def test_stems_are_compared_between_matched_topics():
    assert shared_stems(np.array([[0, 1], [2, 3]]), np.array([[3, 9], [1, 0]])) == 0.75


def test_a_class_that_shares_its_topic_with_a_larger_one_is_not_recovered():
    assert recovered_classes(np.array([[50, 30, 0], [0, 5, 1], [0, 0, 9]])).tolist() == [0, 2]


def test_slopes_are_those_of_power_laws():
    rows = [
        (rate, error, size, 3 * size ** (rate + error))
        for rate in (-0.5, -1)
        for error in (-0.1, 0, 0.1)
        for size in (10, 40, 90)
    ]
    table = slopes(pd.DataFrame(rows, columns=["rate", "seed", "documents", "error"]), ["rate"])
    np.testing.assert_allclose(table["slope"], [-0.5, -1])
    np.testing.assert_allclose(table["high"] - table["slope"], 2.92 * 0.1 / np.sqrt(3), rtol=1e-3)


def test_the_interval_is_students():
    values = np.random.default_rng(0).standard_normal(7)
    np.testing.assert_allclose(
        interval(values)[1:], scipy.stats.ttest_1samp(values, 0).confidence_interval(0.9)
    )


@given(low=st.floats(-1, 0.2), width=st.floats(0, 0.5))
def test_no_slope_is_both_the_theorys_and_not_quite(low, width):
    assert not (as_root_n(low, low + width) and not_quite_root_n(low, low + width))


@pytest.mark.parametrize(
    ("ends", "verdicts"),
    [
        ((-0.53, -0.47), ["held", "did not hold"]),
        ((-0.42, -0.3), ["did not hold", "held"]),
        ((-0.5, -0.4), ["undecided", "undecided"]),
        ((0.1, 0.2), ["did not hold", "did not hold"]),
    ],
)
def test_a_verdict_on_a_slope_can_come_out_either_way(ends, verdicts):
    assert [verdict_of(claim(*ends)) for claim in (as_root_n, not_quite_root_n)] == verdicts
