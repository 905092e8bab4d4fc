import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from chronotopics.knots import choose_knots, interpolate, shares

periods = st.lists(st.integers(-500, 500), min_size=1, max_size=80).map(np.array)


@given(periods, st.integers(2, 20))
def test_knots_are_observed_periods_that_span_the_corpus(observed, limit):
    knots = choose_knots(observed, np.ones(len(observed)), limit)
    assert len(knots) <= limit
    assert set(knots) <= set(observed)
    assert (knots[0], knots[-1]) == (observed.min(), observed.max())
    assert (np.diff(knots) > 0).all()


@given(periods, periods)
def test_interpolation_is_numpys_and_stands_still_outside(knots, times):
    knots = np.unique(knots)
    values = np.sin(knots)
    np.testing.assert_allclose(interpolate(values, knots, times), np.interp(times, knots, values), atol=1e-6)
    np.testing.assert_allclose(shares(times, knots).sum(1), 1)


def test_one_stray_date_does_not_take_the_knots():
    observed = np.r_[1066, np.repeat(np.arange(1950, 2020), 10)]
    assert np.sum(choose_knots(observed, np.ones(len(observed)), 17) >= 1950) >= 8
