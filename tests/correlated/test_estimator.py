import pickle
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import expm
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from chronotopics import ChronotopicsError, ChronotopicsWarning, CorrelatedCP
from chronotopics.correlated import Prior

bench = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "measurements" / "correlated.py")))
error = bench.relative_error
pytestmark = pytest.mark.filterwarnings("error")


def quick(rank=3, **settings):
    return CorrelatedCP(rank, **{"n_init": 1, "random_state": 0} | settings)


@pytest.fixture(scope="module")
def series():
    return bench.plant((6, 5, 4), seed=0, n_times=24, noise=0.3)


@pytest.fixture(scope="module")
def model(series):
    return quick(n_init=2).fit(series[1], times=series[0])


@pytest.mark.parametrize("order", [2, 3, 4])
def test_half_the_error_of_slice_by_slice_cp(order):
    result = bench.compare(order, seed=0, restarts=0, n_init=2)
    assert result["tensor"] <= 0.5 * result["tensor_tensorly"]
    if order > 2:  # a matrix has no unique factors
        assert result["factors"] <= 0.5 * result["factors_tensorly"]


@pytest.mark.parametrize("theta", [0.0, 0.5])
def test_one_symmetric_tensor_gives_definition_4_1(theta):
    assert bench.corollary(0, theta) < 1e-5


def test_the_noise_is_found_and_the_attributes_are_the_model(series, model):
    times, noisy, clean, _ = series
    assert model.noise_ == pytest.approx(np.std(noisy - clean), rel=0.05)
    np.testing.assert_allclose(np.linalg.norm(model.factors_[1], axis=1), 1)
    rebuilt = np.einsum("tj,taj,tbj,tcj->tabc", model.weights_, *model.factors_)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(model)).predict(times), rebuilt, atol=1e-7)
    assert model.score(clean) == pytest.approx(-np.sqrt(np.mean((rebuilt - clean) ** 2)))


def test_missing_entries_and_unseen_times_are_predicted(series):
    times, noisy, clean, _ = series
    holes = np.random.default_rng(0).random(noisy.shape) < 0.4
    gappy = np.where(holes, np.nan, noisy)
    gappy[10] = np.nan
    seen = np.arange(24) % 6 != 3
    fitted = quick(n_init=2).fit(gappy[seen], times=times[seen])
    predicted = fitted.predict(times)
    assert error(predicted[holes], clean[holes]) < 0.2
    assert error(predicted[~seen], clean[~seen]) < 0.2 < error(clean.mean(axis=0), clean[~seen]) / 2
    assert error(predicted[10], clean[10]) < 0.2


def test_units_order_and_dates_do_not_matter(series):
    times, noisy, _, _ = series
    order = np.random.default_rng(0).permutation(24)
    dates = pd.Timestamp("1990-01-01") + pd.to_timedelta(1000 * times[order], unit="D")
    plain = quick().fit(noisy, times=times)
    other = clone(plain).fit(1e6 * noisy[order], times=dates)
    assert error(other.predict(dates) / 1e6, plain.predict()[order]) < 0.01
    with pytest.raises(ChronotopicsError, match="must be dates"):
        other.predict([3.0])


def test_no_drift_is_invented():
    times, noisy, _, _ = bench.plant((6, 5, 4), seed=0, n_times=24, drift=0.0, noise=0.3)
    assert max(factor.std(axis=0).mean() for factor in quick().fit(noisy, times=times).factors_) < 0.01


def test_tracking_follows_vectors_that_turn_far():
    times, noisy, clean, _ = bench.plant((7, 6, 5), seed=1, n_times=30, drift=3.0, noise=0.2)
    assert error(quick(n_init=2).fit(noisy, times=times).predict(), clean) < 0.07


@pytest.mark.parametrize("kernel", ["matern", "brownian", lambda s, t: 1 / (1 + (4 * (s - t)) ** 2)])
def test_other_kernels_denoise_too(series, kernel):
    times, noisy, clean, _ = series
    assert error(quick(kernel=kernel).fit(noisy, times=times).predict(times), clean) < 0.15


def test_a_graph_predicts_a_node_without_data():
    rng = np.random.default_rng(0)
    cluster = np.arange(12) % 2
    clean = np.einsum("ca,cb->cab", 2 + rng.standard_normal((2, 5)), 2 + rng.standard_normal((2, 4)))[cluster]
    adjacency = np.equal.outer(cluster, cluster) - np.eye(12)
    graph = expm(adjacency - np.diag(adjacency.sum(axis=1)))
    fitted = quick(1, kernel=graph).fit(rng.normal(clean, 0.3)[2:], times=np.arange(2, 12))
    assert error(fitted.predict([0, 1]), clean[:2]) < 0.05 < error(clean[0], clean[1]) / 4


def test_a_row_covariance_fills_a_row_that_is_never_seen():
    rows = np.linspace(0, 1, 12)
    clean = np.einsum("t,a,b->tab", np.linspace(1, 2, 8), 2 + np.sin(4 * rows), [1.0, -2.0, 3.0])
    noisy = np.random.default_rng(0).normal(clean, 0.1)
    noisy[:, 5] = np.nan
    smooth = Prior(mean=0, rows=np.exp(-8 * np.subtract.outer(rows, rows) ** 2))
    assert error(quick(1, factor_priors=[smooth, None]).fit(noisy).predict()[:, 5], clean[:, 5]) < 0.03
    with pytest.warns(ChronotopicsWarning, match="Index 5 on axis 1"):
        quick(1).fit(noisy)


def test_with_known_vectors_the_weights_are_gaussian_process_regression():
    rng = np.random.default_rng(0)
    vectors, seen = rng.standard_normal((4, 2)), rng.standard_normal((5, 4))
    rows, times = np.array([[1.0, 0.6], [0.6, 2.0]]), np.arange(5.0)
    fitted = quick(
        2,
        length_scale=1.0,
        noise=0.5,
        tol=1e-14,
        weight_prior=Prior(mean=0, rows=rows, scale=1),
        factor_priors=[[Prior(mean=vector, scale=1e-7) for vector in vectors.T]],
    ).fit(seen)
    at = np.append(times, [1.5, 6.0])
    cross = np.kron(np.exp(-0.5 * np.subtract.outer(at, times) ** 2), vectors @ rows @ vectors.T)
    wanted = cross @ np.linalg.solve(cross[:20] + 0.25 * np.eye(20), seen.ravel())
    np.testing.assert_allclose(fitted.predict(at).ravel(), wanted, atol=1e-5)


def test_a_varying_mean_holds_at_the_fitted_times_only(series):
    times, noisy, _, truth = series
    priors = [[Prior(mean=factor[:, :, j].T, scale=1e-4) for j in range(3)] for factor in truth]
    fitted = quick(factor_priors=priors).fit(noisy, times=times)
    np.testing.assert_allclose(fitted.factors_at(times[::-1])[1][0], truth[0][::-1], atol=1e-3)
    assert fitted.weights_.mean(axis=0) == pytest.approx([2, 1.5, 1], rel=0.2)
    with pytest.raises(ChronotopicsError, match="only at the fitted times"):
        fitted.predict([0.123])


def test_exact_data_is_rebuilt_and_spare_components_do_no_harm():
    clean = np.einsum("t,a,b,c->tabc", *(np.arange(1.0, size) for size in (6, 4, 5, 3)))
    assert error(quick(3, n_init=2).fit(clean).predict(), clean) < 1e-3


def test_an_unsettled_fit_says_so(series):
    with pytest.warns(ChronotopicsWarning, match="Raise max_iter"):
        quick(max_iter=1).fit(series[1])


GOOD = np.arange(24.0).reshape(4, 3, 2)


@pytest.mark.parametrize(
    ("settings", "X", "times", "message"),
    [
        ({}, [1.0, 2.0], None, "shape"),
        ({}, [np.ones((2, 2)), np.ones((2, 3))], None, "all of one shape"),
        ({}, GOOD + 1j, None, "real numbers"),
        ({}, GOOD + np.inf, None, "infinite"),
        ({}, GOOD * np.nan, None, "nothing to decompose"),
        ({}, GOOD, [1, 2], "2 times"),
        ({}, GOOD, [1, 2, np.nan, 4], "missing"),
        ({"rank": 0}, GOOD, None, "rank"),
        ({"noise": -1}, GOOD, None, "noise"),
        ({"length_scale": "long"}, GOOD, None, "length_scale"),
        ({"kernel": "cubic"}, GOOD, None, "Unknown kernel"),
        ({"kernel": 1 - np.eye(4)}, GOOD, None, "semi-definite"),
        ({"kernel": np.eye(4)}, GOOD, [1990, 1991, 1992, 1993], "row numbers"),
        ({"factor_priors": [None]}, GOOD, None, "2 modes"),
        ({"factor_priors": Prior(rows=np.eye(3))}, GOOD, None, r"factor_priors\[1\] must be a 2 × 2"),
        ({"weight_prior": Prior(mean=np.ones(7))}, GOOD, None, "mean in weight_prior"),
    ],
)
def test_bad_input_is_named(settings, X, times, message):
    with pytest.raises(ChronotopicsError, match=message):
        quick(**settings).fit(X, times=times)


def test_predict_needs_a_fit():
    with pytest.raises(NotFittedError):
        quick().predict()
