from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from chronotopics.papers.deviation import CellMoments
from chronotopics.papers.measures import l2_error, recovered_classes, slopes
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


def test_a_class_that_shares_its_topic_with_a_larger_one_is_not_recovered():
    assert recovered_classes(np.array([[50, 30, 0], [0, 5, 1], [0, 0, 9]])).tolist() == [0, 2]


def test_slopes_are_those_of_power_laws():
    rows = [(rate, size, 3 * size**rate) for rate in (-0.5, -1) for size in (10, 40, 90)]
    table = slopes(pd.DataFrame(rows, columns=["rate", "documents", "error"]), ["rate"])
    np.testing.assert_allclose(table["slope"], [-0.5, -1])
