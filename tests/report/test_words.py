import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from chronotopics.knots import interpolate
from chronotopics.report.words import contenders


@given(st.integers(0, 10**6), st.integers(1, 6), st.integers(3, 600), st.floats(0, 1))
def test_no_word_that_is_ever_among_the_best_is_left_out(seed, n_knots, n_words, relevance):
    rng = np.random.default_rng(seed)
    paths = np.exp(2 * rng.standard_normal(n_words) + rng.standard_normal((n_knots, n_words)))
    factors = rng.lognormal(size=n_words) ** (relevance - 1)
    scores = interpolate(paths, np.arange(n_knots), np.linspace(0, n_knots - 1, 300)) * factors
    best = np.unique(np.argsort(-scores, axis=1)[:, :5])
    kept = contenders(paths, factors, paths.max(0), 5)
    assert set(best) <= set(kept)
    assert len(kept) <= 3 * len(best)
