import pickle
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV

from chronotopics import ChronotopicsError, ChronotopicsWarning, MatrixFactorization, TensorFactorization

bench = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "measurements" / "ratings.py")))
pytestmark = pytest.mark.filterwarnings("error")
TINY = pd.DataFrame(
    {"user": list("aabbc"), "item": [1, 2, 1, 3, 2], "rating": [5, 1, 4, 3, 2], "time": range(5)}
)


def planted(drift):
    return bench.split(bench.plant(0, drift, n_users=100, n_items=80, n_ratings=6000), 0)


def quick(kind, **settings):
    return kind(**{"rank": 4, "n_iter": 150, "random_state": 0} | settings)


@pytest.fixture(scope="module")
def model():
    return quick(TensorFactorization).fit(planted(1.0)[0])


@pytest.mark.parametrize("inference", ["gibbs", "map"])
def test_the_tensor_model_wins_under_drift_and_loses_little_without(inference):
    errors = {}
    for drift in (0.0, 1.0):
        train, held = planted(drift)
        for kind in (MatrixFactorization, TensorFactorization):
            errors[kind, drift] = -quick(kind, inference=inference, n_iter=300).fit(train).score(held)
    assert errors[TensorFactorization, 1.0] < 0.8 * errors[MatrixFactorization, 1.0]
    assert errors[TensorFactorization, 0.0] < 1.03 * errors[MatrixFactorization, 0.0]
    assert max(errors[TensorFactorization, 1.0], errors[MatrixFactorization, 0.0]) < 1.25 * bench.NOISE


def test_the_noise_is_learnt_and_intervals_are_honest(model):
    held = planted(1.0)[1]
    mean, std = model.predict(held, return_std=True)
    assert model.trace_[50:].mean() == pytest.approx(bench.NOISE, rel=0.06)
    assert np.std((held["rating"] - mean) / std) == pytest.approx(1, abs=0.08)


def test_who_rated_what_helps_when_it_tells_of_taste():
    rng = np.random.default_rng(0)
    taste, level = rng.choice([-1, 1], 400), rng.choice([-1, 1], 40)
    chance = np.where(np.equal.outer(taste, level), 0.2, 0.01)
    users, items = np.nonzero(rng.random(chance.shape) < chance)
    table = pd.DataFrame(
        {"user": users, "item": items, "rating": rng.normal(np.where(taste[users] > 0, 1, -1), 2)}
    )
    fits = [quick(MatrixFactorization, rank=1, n_implicit=count).fit(table) for count in (0, 2)]
    without, informed = (np.mean((fit.predict(table) - taste[users]) ** 2) for fit in fits)
    assert informed < 0.7 * without


def test_recommendations_are_the_best_unrated_items_at_that_time(model):
    train = planted(1.0)[0]
    unrated = np.setdiff1d(model.items_, train["item"][train["user"] == 7])
    scores = model.predict({"user": 7, "item": unrated, "time": 0.3})
    best = model.recommend(7, 5, time=0.3)
    assert best["item"].tolist() == unrated[np.argsort(-scores)[:5]].tolist()
    np.testing.assert_allclose(best["rating"], np.sort(scores)[::-1][:5])
    assert len(model.recommend(7, 1000)) == len(unrated)
    assert len(model.recommend("7", 1000, include_rated=True)) == 80


def test_strangers_are_average_and_less_certain(model):
    with pytest.warns(ChronotopicsWarning, match="1 have an unknown user and 0 an unknown item"):
        mean, std = model.predict({"user": [*range(100), "new"], "item": 3}, return_std=True)
    assert mean[-1] == pytest.approx(mean[:-1].mean(), abs=0.05)
    assert std[-1] == pytest.approx(np.sqrt(mean[:-1].var() + np.mean(std[:-1] ** 2)), rel=0.2)
    with pytest.warns(ChronotopicsWarning, match="average user"):
        assert len(model.recommend("new", 3)) == 3


def test_a_map_fit_falls_back_on_the_mean():
    fitted = quick(MatrixFactorization, inference="map").fit(TINY)
    with pytest.warns(ChronotopicsWarning, match="unknown"):
        assert fitted.predict([("z", 9)]) == pytest.approx([3.0])
    with pytest.raises(ChronotopicsError, match="no uncertainty"):
        fitted.predict(TINY, return_std=True)


def test_times_outside_the_span_take_the_nearest_period(model):
    early, first, last, late, none = model.predict(
        {"user": 1, "item": 1, "time": [-9, 0.001, 0.999, 9, None]}
    )
    assert early == first != last == late == none


def test_dates_files_and_rating_scales_give_the_same_model(tmp_path):
    train, held = planted(1.0)
    plain = quick(TensorFactorization, n_iter=10).fit(train)

    def restated(table):
        dates = pd.Timestamp("2001-01-01") + pd.to_timedelta(table["time"] * 1000, unit="D")
        return table.assign(rating=100 * table["rating"], time=dates.dt.floor("s"))

    restated(train).to_csv(tmp_path / "ratings.csv", index=False)
    other = pickle.loads(pickle.dumps(clone(plain).fit(tmp_path / "ratings.csv")))
    np.testing.assert_allclose(other.predict(restated(held)), 100 * plain.predict(held), atol=0.1)
    assert str(other.periods_[0]).startswith("2001-01-17")
    with pytest.raises(ChronotopicsError, match="must be dates"):
        other.predict(held)


def test_grid_search_picks_the_planted_rank_over_too_few():
    train = planted(0.0)[0]
    search = GridSearchCV(quick(MatrixFactorization, n_iter=40), {"rank": [1, 3]}, cv=2)
    assert search.fit(train[["user", "item"]], train["rating"]).best_params_ == {"rank": 3}


@pytest.mark.parametrize("inference", ["gibbs", "map"])
@pytest.mark.parametrize(
    "table", [TINY, TINY[:1], TINY.assign(rating=3), TINY.assign(time=1), pd.concat([TINY] * 2)]
)
def test_awkward_tables_give_ratings_in_range(table, inference):
    predicted = quick(TensorFactorization, inference=inference).fit(table).predict(table)
    assert table["rating"].min() <= predicted.min() <= predicted.max() <= table["rating"].max()


def test_stated_penalties_are_used():
    train = planted(1.0)[0]
    stiff = quick(TensorFactorization, inference="map", regularization=3, smoothness=1e9).fit(train)
    assert (stiff.regularization_, stiff.smoothness_) == (3, 1e9)
    assert np.ptp(stiff.predict({"user": 1, "item": 1, "time": [0, 0.5, 1]})) < 1e-4
    with pytest.warns(ChronotopicsWarning, match="Raise n_iter"):
        stiff.set_params(n_iter=2).fit(train)


@pytest.mark.parametrize(
    ("settings", "table", "message"),
    [
        ({"inference": "vb"}, TINY, "'gibbs' or 'map'"),
        ({"rank": 0}, TINY, "rank"),
        ({"n_periods": 2.5}, TINY, "n_periods"),
        ({"smoothness": 1.0}, TINY, "learns its own"),
        ({"inference": "map", "regularization": 0}, TINY, "positive"),
        ({}, TINY.drop(columns="time"), "use MatrixFactorization"),
    ],
)
def test_bad_settings_are_named(settings, table, message):
    with pytest.raises(ChronotopicsError, match=message):
        quick(TensorFactorization, **settings).fit(table)


def test_predict_needs_a_fit():
    with pytest.raises(NotFittedError):
        MatrixFactorization().predict(TINY)


def test_repeated_rows_do_not_fool_the_choice_of_penalty():
    train, held = planted(0.0)
    fitted = quick(MatrixFactorization, rank=10, inference="map").fit(pd.concat([train] * 3))
    assert -fitted.score(held) < 1.25 * bench.NOISE
