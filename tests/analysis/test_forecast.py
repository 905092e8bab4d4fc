import numpy as np
import pytest
import scipy.sparse as sp

from chronotopics import ChronotopicsError, TemporalLDA
from chronotopics.analysis import ask, backtest, forecast_prevalence
from chronotopics.corpus.planted import plant
from chronotopics.evaluate.recovery import match_topics
from chronotopics.temporal.extrapolation import extrapolate

CORPUS = plant(4000, 300, 5, 30, seed=4)


def fitted(last, corpus=CORPUS):
    rows = corpus.times <= last
    return TemporalLDA(corpus.topics.shape[1], n_jobs=1).fit(corpus.counts[rows], times=corpus.times[rows])


def coverage(bands, truth):
    return np.mean((bands["low"] <= truth) & (truth <= bands["high"]))


def test_bands_on_random_walks_hold_their_level_and_a_line_is_continued():
    rng, times = np.random.default_rng(0), np.arange(45.0)
    walks = rng.standard_normal((45, 1000)).cumsum(0) + rng.standard_normal((45, 1000))
    mean, deviation = extrapolate(times[:40], walks[:40], np.ones(40), times[40:], 1.0)
    np.testing.assert_allclose((np.abs(walks[40:] - mean) < 1.685 * deviation).mean(1), 0.9, atol=0.04)
    line = times[:40, None] + 0.3 * rng.standard_normal((40, 1))
    assert extrapolate(times[:40], line, np.ones(40), times[42:43], 1.0)[0].item() == pytest.approx(42, abs=1)


def test_the_coming_periods_fall_in_their_bands():
    held = []
    for seed in range(6):
        corpus = plant(3000, 200, 4, 30, seed=seed)
        model = fitted(27, corpus)
        table, words = ask(model, "forecast", horizon=2).values()
        truth_of = match_topics(model.topics_at([27])[0], corpus.topics[27])[0]
        seen = np.ravel([corpus.mixtures[corpus.times == period].mean(0)[truth_of] for period in (28, 29)])
        ids = words["word"].str[5:].astype(int)
        true = corpus.topics[27 + words["ahead"], truth_of[words["topic"]], ids]
        held.append([coverage(table, seen), coverage(words, true)])
    assert np.mean(held, axis=0) == pytest.approx([0.9, 0.9], abs=0.05)


def test_shares_sum_to_one_and_bands_widen_with_distance_and_level():
    model = fitted(25)
    table = forecast_prevalence(model, 4)
    assert table["period"].unique().tolist() == ["26", "27", "28", "29"]
    np.testing.assert_allclose(table.groupby("period")["share"].sum(), 1)
    widths = (table["high"] - table["low"]).groupby(table["ahead"]).mean()
    assert widths.is_monotonic_increasing
    assert widths[1] < 0.15
    assert (forecast_prevalence(model, 4, level=0.5)["high"] < table["high"]).all()


def test_the_forecast_beats_a_static_model_of_the_past():
    table = ask(fitted(29), "backtest", CORPUS.counts, times=CORPUS.times, origins=2)["backtest"]
    scores = backtest.overall(table)
    assert table["period"].unique().tolist() == ["28", "29"]
    assert scores["perplexity"]["forecast"] < 0.9 * scores["perplexity"]["static"]
    assert scores["prevalence_error"]["forecast"] < scores["prevalence_error"]["static"]


def test_a_backtest_sees_neither_the_future_nor_its_words():
    def scores(counts):
        model = TemporalLDA(5, n_jobs=1).fit(counts, times=CORPUS.times)
        return ask(model, "backtest", counts, times=CORPUS.times, origins=2)["backtest"]

    coined = sp.hstack([CORPUS.counts, sp.csr_array(40 * (CORPUS.times == 29)[:, None])], format="csr")
    plain, changed = scores(CORPUS.counts), scores(coined)
    np.testing.assert_allclose(changed["perplexity"], plain["perplexity"], rtol=1e-6)
    assert changed["unknown_share"].tolist() == pytest.approx([0] * 3 + [1 / 3] * 3, abs=0.01)


def test_too_short_a_past_is_explained():
    with pytest.raises(ChronotopicsError, match="takes 5 periods"):
        forecast_prevalence(fitted(3))
