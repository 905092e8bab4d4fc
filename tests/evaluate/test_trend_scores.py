"""The scores of trends, on a history small enough to work out by hand."""

import numpy as np
import pytest

from chronotopics.evaluate.trends import trend_scores

# Subject 0 is always there. Subject 1 dies after the first period, and subject 2 is born in the second.
PERIODS, SUBJECTS = np.array([1900, 1900, 1950, 1950]), np.eye(3)[[0, 1, 0, 2]]
LENGTHS = np.array([10, 30, 10, 10])


def test_the_truth_is_perfect_in_any_order_and_beside_unused_topics_or_subjects():
    padded = np.pad((SUBJECTS + np.eye(3)[0]) / 2, ((0, 0), (0, 1)))
    scores = trend_scores(padded, padded[:, ::-1], PERIODS, LENGTHS)
    assert scores == pytest.approx({"overlap": 1, "curve_error": 0, "misdated": 0})


def test_a_topic_that_turns_into_another_subject_is_false_of_both():
    scores = trend_scores(SUBJECTS, np.eye(2)[[0, 1, 0, 1]], PERIODS, LENGTHS)
    wanted = {
        "overlap": (1 + 60 / 70 + 20 / 50) / 3,
        "curve_error": (0 + 1 / 4 + 3 / 4) / 3,
        "misdated": 1 / 2,
    }
    assert scores == pytest.approx(wanted)


def test_a_pause_is_no_death():
    periods, subjects = np.array([0, 0, 1, 2, 2]), np.eye(2)[[0, 1, 0, 0, 1]]
    scores = trend_scores(subjects, np.ones((5, 1)), periods, np.ones(5))
    assert np.isnan(scores["misdated"])
    assert scores["curve_error"] == pytest.approx((2 / 15 + 1 / 5) / 2)
