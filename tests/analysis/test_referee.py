"""Who led, and did this date change anything?"""

import itertools

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import beta

from chronotopics import ChronotopicsError, TemporalLDA, analysis
from chronotopics.analysis import leaders
from chronotopics.analysis.interruption import segmented_fits
from chronotopics.corpus.planted import plant

N_YEARS, N_COUNTRIES = 60, 8
YEAR, COUNTRY = np.indices((N_YEARS, N_COUNTRIES)).reshape(2, -1)
COUNTS = plant(len(YEAR), 100, 2, length=40).counts
ABOUT = {"times": YEAR, "columns": {"country": COUNTRY, "side": COUNTRY // 4}}


@pytest.fixture(scope="module")
def model():
    return TemporalLDA(2, n_jobs=1).fit(COUNTS, times=YEAR)


def drawn(means, seed):
    return np.random.default_rng(seed).beta(60 * means, 60 * (1 - means))


def test_the_chances_of_adoption_are_those_of_every_pair_of_dates():
    heights, chances = np.array([0.5, 1, 0.6, 0.1, 2, 1, 0.9]), np.zeros(8)
    above = heights >= 1

    def likelihood(stretch, prior):
        return beta(prior[0] + stretch.sum(), prior[1] + (~stretch).sum()) / beta(*prior)

    for start, stop in itertools.combinations(range(8), 2):
        parts = map(
            likelihood, np.split(above, [start, stop]), (leaders.BEFORE, leaders.DURING, leaders.AFTER)
        )
        prior = 1 / (stop - start) / sum(1 / np.arange(1, 8 - start)) / (6 if start else 1)
        chances[start] += (start != 3) * prior * np.prod(list(parts))
    chances[7] = likelihood(above, leaders.BEFORE)
    np.testing.assert_allclose(leaders.adoption_chances(heights[:, None])[:, 0], chances / chances.sum())


def test_adoptions_and_leaders_are_found(model):
    dates, sizes = np.array([0, 12, 20, 28, 36, 44, 52, 99]), np.array([1, 1, 1, 1, 2, 1, 1, 1]) / 10
    means = np.where(dates[COUNTRY] <= YEAR, sizes[COUNTRY], 0.003)
    shares = {f"try {seed}": drawn(means, seed) for seed in range(12)}
    tables = analysis.who_led(model, COUNTS, by="country", measure=shares, eras=["0..9", "40..59"], **ABOUT)
    table = tables["adoption"]
    statuses = table.groupby("group")["status"].agg(set).tolist()
    assert statuses == [{"from the start"}, *[{"adopted"}] * 6, {"never"}]
    adopted = table.query("status == 'adopted'")
    true = dates[adopted["group"].astype(int)]
    assert ((adopted["earliest"].astype(int) <= true) & (true <= adopted["latest"].astype(int))).mean() >= 0.9
    assert (adopted["position"] == true).mean() > 0.75
    first = tables["leaders"].query("rank == 1")
    assert set(zip(first["era"], first["group"], strict=True)) == {("0–9", "0"), ("40–59", "4")}
    assert (first["low"] > 0).all()
    curve = tables["group_curves"].query("group == '4'").groupby("position")["share"].mean()
    np.testing.assert_allclose(curve, means[COUNTRY == 4], atol=0.02)
    assert len(analysis.plot_answer(model, tables).axes) == 12


def test_nobody_adopts_or_leads_a_subject_before_it_exists(model):
    share = {"share": np.where((YEAR == 56) | (YEAR == 57), 0.3, 0.0001 * (1 + COUNTRY))}
    tables = analysis.who_led(model, COUNTS, by="country", measure=share, **ABOUT)
    assert set(tables["adoption"]["earliest"]) == {"56"}
    assert leaders.describe(model._state, tables).count("hardly anyone") == 5
    late = analysis.who_led(model, COUNTS, by="country", measure=share, where={"period": "48..59"}, **ABOUT)
    assert set(late["adoption"]["earliest"]) == {"56"}
    assert late["leaders"]["era"].unique().tolist() == [f"{first}–{first + 1}" for first in range(48, 60, 2)]


def test_a_region_that_one_country_carries_has_a_doubtful_date(model):
    share = {"share": drawn(np.where(np.where(COUNTRY % 4, 40, 15) <= YEAR, 0.2, 0.003), 0)}
    as_countries, as_speeches = (
        analysis.who_led(model, COUNTS, by="side", measure=share, threshold=0.04, cluster=each, **ABOUT)[
            "adoption"
        ]
        for each in ("country", "source_id")
    )
    assert (as_countries["earliest"].astype(int) <= 15).all()
    assert (as_countries["latest"].astype(int) >= 39).all()
    assert (as_speeches["latest"].astype(int) < 25).all()


def test_the_segmented_lines_are_weighted_least_squares():
    rng = np.random.default_rng(0)
    times, series, noise = np.cumsum(rng.integers(1, 3, 20)), rng.random((20, 1)), 1 + rng.random(20)
    coefficients, errors = segmented_fits(times, series, noise, 6, 4)
    since = times[5:15] - times[11]
    design = np.column_stack([np.ones(10), since, since >= 0, since * (since >= 0)])
    exact = sm.WLS(series[5:15], design, 1 / noise[5:15]).fit()
    np.testing.assert_allclose([coefficients[5, :, 0], errors[5, :, 0]], [exact.params, exact.bse], atol=1e-8)


def wandering(n_series):
    """Shares in which nothing happens at any date, but which wander, and are noisier as they grow."""
    rng = np.random.default_rng(0)
    paths = 0.06 * rng.standard_normal((N_YEARS, n_series)).cumsum(0) + np.linspace(-4, -2, N_YEARS)[:, None]
    return drawn(np.exp(paths[YEAR]).clip(max=0.6), 1)


@pytest.mark.parametrize("treated", [{}, {"side": 1}])
def test_a_date_holds_its_rate_where_nothing_happened(model, treated):
    shares = dict(enumerate(wandering(600).T))
    table = analysis.interrupted_series(model, 45, COUNTS, measure=shares, treated=treated, **ABOUT)[
        "interruption"
    ]
    assert 0.03 <= (table["p_value"] <= 0.05).mean() <= 0.07
    assert 0.87 <= ((table["low"] < 0) & (table["high"] > 0)).mean() <= 0.93


def test_a_control_group_takes_out_what_happened_to_everyone(model):
    after, noise = YEAR >= 30, wandering(1)[:, 0] / 4
    shares = {"all": noise + 0.1 * after, "treated": noise + 0.1 * after * (COUNTRY < 4)}
    plain, controlled = (
        analysis.interrupted_series(model, 30, COUNTS, measure=shares, treated=each, **ABOUT)
        for each in ({}, {"country": range(4)})
    )
    jumps = [each["interruption"].query("term == 'level'") for each in (plain, controlled)]
    np.testing.assert_allclose([each["estimate"] for each in jumps], [[0.1, 0.05], [0, 0.1]], atol=0.015)
    assert (jumps[1]["p_adjusted"] <= 0.05).tolist() == [False, True]
    at = controlled["interrupted_series"].query("period == '30'")
    np.testing.assert_allclose(at["fitted"] - at["expected"], jumps[1]["estimate"])
    assert len(analysis.plot_answer(model, controlled).axes) == 2


@pytest.mark.parametrize(
    ("date", "options", "cause"),
    [
        (None, {}, "--date"),
        (70, {}, "no period 70"),
        (58, {}, "58 before it and 2 from it on"),
        (30, {"window": 28}, "only 4 placebo dates"),
        (30, {"treated": {"side": [0, 1]}}, "none is left as a control"),
        (30, {"treated": {"period": "0..29"}}, "no period in common"),
    ],
)
def test_a_date_that_cannot_be_judged_says_why(model, date, options, cause):
    with pytest.raises(ChronotopicsError, match=cause):
        analysis.interrupted_series(model, date, COUNTS, **options, **ABOUT)
