"""Every question counts the unit at which its variable was assigned."""

import numpy as np
import pandas as pd
import pytest
from oracles import as_articles
from typer.testing import CliRunner

import chronotopics
from chronotopics import ChronotopicsError, TemporalLDA, analysis
from chronotopics.analysis.clustered import CrossedFit
from chronotopics.analysis.planted_sources import plant_clusters, plant_sources
from chronotopics.analysis.wording import rate_ratios
from chronotopics.cli.app import app
from chronotopics.corpus.planted_events import PlantedEvent, plant_events
from chronotopics.evaluate.recovery import match_topics

CORPUS, COLUMNS = plant_clusters(24, 12, effect=0.12, seed=2)
COUNTRY, SPEECH, YEAR = COLUMNS["cluster"].to_numpy(), COLUMNS["source"].to_numpy(), CORPUS.times
ABOUT = {"times": YEAR, "groups": SPEECH}


def coin(seed):
    """Of the countries, and unrelated to the planted effect."""
    rng = np.random.default_rng(seed)
    return np.r_[rng.permutation(12) % 2, rng.permutation(12) % 2][COUNTRY]


@pytest.fixture(scope="module")
def model():
    return TemporalLDA(5, n_jobs=1).fit(CORPUS.counts, **ABOUT)


@pytest.fixture(scope="module")
def ask(model):
    def ask(question, columns, **options):
        columns = {"country": COUNTRY} | columns
        return analysis.ask(model, question, CORPUS.counts, columns=columns, **ABOUT, **options)[question]

    return ask


@pytest.mark.parametrize(
    ("question", "options"),
    [
        ("groups", {"by": "coin"}),
        ("regression", {"formula": "coin"}),
        ("wording", {"by": "coin", "topic": 0}),
    ],
)
def test_a_coin_on_the_countries_makes_no_findings(ask, question, options):
    def findings(**cluster):
        tables = [ask(question, {"coin": coin(seed)}, **options, **cluster) for seed in range(8)]
        return sum((each["p_adjusted"] <= 0.05).any() for each in tables), set(tables[0]["cluster"])

    n_found, units = findings()
    assert (n_found <= 1, units) == (True, {"country"})
    n_found, units = findings(cluster="source_id")
    assert (n_found >= 2, units) == (True, {"source_id"})


def test_an_effect_on_countries_is_found_as_if_they_had_been_named(ask, model):
    topic = match_topics(CORPUS.topics.mean(0), model.components_)[0][0]
    table = ask("groups", {"side": COLUMNS["treated"]}, by="side")
    assert table.query("group == '1'")["differs"].iloc[topic]
    pd.testing.assert_frame_equal(
        table, ask("groups", {"side": COLUMNS["treated"]}, by="side", cluster="country")
    )


@pytest.mark.parametrize(
    ("formula", "columns", "unit"),
    [
        ("x", {"x": np.where(SPEECH == 5, 1 - coin(0), coin(0))}, "country"),  # a slip
        ("x", {"x": coin(0) * (YEAR > COUNTRY % 9)}, "country"),  # adopted at different dates
        ("x", {"x": coin(0) * (YEAR > 5), "day": YEAR * 3 + COUNTRY % 3}, "country and day"),
        ("x", {"x": np.sqrt(COUNTRY)}, "country"),
        ("x", {"x": coin(0), "speaker": SPEECH // 3, "same": 1 - coin(0)}, "country"),
        ("x", {"x": COUNTRY // 4 % 2, "region": COUNTRY // 4}, "region"),
        ("x", {"x": np.random.default_rng(0).integers(2, size=288)[SPEECH]}, "source_id"),
        ("x", {"x": YEAR % 3 == 0, "session": YEAR + 40}, "period"),
        ("C(country)", {}, "source_id"),
        ("C(period)", {"session": YEAR + 40}, "source_id"),
        ("x + I(time >= 6)", {"x": coin(0)}, "period"),
        ("x * center(time)", {"x": coin(0)}, "country and period"),
    ],
)
def test_the_unit_of_the_last_term(ask, formula, columns, unit):
    assert ask("regression", columns, formula=formula)["cluster"].iloc[-1] == unit


def test_a_group_of_one_country_is_not_tested(ask):
    table = ask("groups", {"region": np.where(COUNTRY == 0, "own", coin(0).astype(str))}, by="region")
    assert set(table.query("group == 'own'")["basis"]) == {"too few clusters"}
    assert table["difference"].isna().tolist() == (table["group"] == "own").tolist()


@pytest.mark.parametrize(
    "question", ["groups", "wording", "regression", "drift", "bands", "stability", "events"]
)
def test_every_question_takes_two_columns(model, question):
    options = {"by": "coin", "refits": 2} | ({"formula": "coin"} if question == "regression" else {})
    options["columns"] = {"coin": coin(0), "country": COUNTRY}
    tables = analysis.ask(model, question, CORPUS.counts, cluster=["country", "period"], **ABOUT, **options)
    for table in tables.values():  # of two that cross, `stability` halves the coarser
        assert set(table["cluster"]) <= {"period" if question == "stability" else "country and period"}
    with pytest.raises(ChronotopicsError, match="no column 'town' to cluster by"):
        analysis.ask(model, question, CORPUS.counts, cluster="town", **ABOUT, **options)


def test_two_units_that_cross_hold_their_rate_where_either_alone_does_not():
    rng, (rows, columns) = np.random.default_rng(0), np.indices((30, 30)).reshape(2, -1)
    design = np.column_stack([np.ones(900), rng.standard_normal(30)[rows] + rng.standard_normal(30)[columns]])
    noise = rng.standard_normal((30, 2000))[rows] + rng.standard_normal((30, 2000))[columns]
    one, both = (
        (CrossedFit(design, noise, units, 0 * noise).estimate(np.eye(2)[1:]).p_values <= 0.05).mean()
        for units in ({"row": rows}, {"row": rows, "column": columns})
    )
    assert both == pytest.approx(0.05, abs=0.015)
    assert one > 0.1


@pytest.mark.parametrize("memory", [0, 0.8, 1])
def test_a_placebo_date_holds_its_rate_however_the_share_wanders(memory):
    rng, periods = np.random.default_rng(0), np.arange(60).repeat(5)
    path = rng.standard_normal((60, 2000))
    for period in range(1, 60):
        path[period] += memory * path[period - 1]
    shares = path[periods] + rng.standard_normal((300, 2000))
    design = np.column_stack([np.ones(300), periods, periods >= 42])
    found = CrossedFit(design, shares, {"period": periods}, 0 * shares).estimate_in_time(
        np.eye(3)[2:], periods
    )
    assert (found.p_values <= 0.05).mean() < 0.08
    assert (found._replace(value=found.value + 12).p_values <= 0.05).mean() > 0.9


def test_one_countrys_pet_word_is_not_its_groups():
    countries, counts = np.arange(26), np.full((26, 2), 0.1)
    counts[0, 0] = counts[:13, 1] = 500
    found = rate_ratios(counts, np.full(26, 1e4), (countries < 13).astype(int), np.zeros(26, int), countries)
    assert found.p_values[0] > 0.01
    assert found.p_values[1] < 1e-6


def test_a_row_to_a_paragraph_is_as_good_as_whole_speeches():
    planted, speeches = plant_sources(40, 1500, 300, 4, 10, drift=0, sway=1, seed=0)
    model = TemporalLDA(4, n_jobs=1).fit(planted.counts, times=planted.times)
    about = {"times": planted.times, "columns": {"speech": speeches}}
    found, by_row = (
        analysis.drift_test(model, planted.counts, cluster=each, **about) for each in (None, "source_id")
    )
    assert (found["cluster"][0], found["drifts"].any(), by_row["drifts"].any()) == ("speech", False, True)
    found, by_row = (
        analysis.prevalence_bands(model, planted.counts, refits=2, cluster=each, **about)
        for each in (None, "source_id")
    )
    assert (found["high"] - found["low"]).mean() > 1.3 * (by_row["high"] - by_row["low"]).mean()


def test_what_a_whole_period_shares_is_not_drift():
    planted = plant_events([], 3000, 300, 4, 24, drift=0, jitter=0.3)
    model = TemporalLDA(4, n_jobs=1).fit(planted.counts, times=planted.times)
    found, by_row = (
        analysis.drift_test(model, planted.counts, times=planted.times, cluster=each)
        for each in (None, "source_id")
    )
    assert (found["cluster"][0], found["drifts"].any(), by_row["drifts"].any()) == ("period", False, True)


def test_a_change_of_speaker_is_no_event_among_speakers():
    planted = plant_events([PlantedEvent("birth", 0, 20), PlantedEvent("wording", 1, 10)], 4000, 300, 4, 30)
    model = TemporalLDA(4, n_jobs=1).fit(planted.counts, times=planted.times)
    about = {"times": planted.times, "columns": {"speaker": planted.times // 5, "desk": np.arange(4000) % 20}}
    by_desk, by_speaker = (
        analysis.find_events(model, planted.counts, cluster=each, **about).query("sudden")
        for each in ("desk", "speaker")
    )
    assert {"birth", "wording"} <= set(by_desk["kind"])
    assert by_speaker.empty


@pytest.mark.parametrize("formula", ["size", "C(size)"])
def test_a_categoricals_order_sets_the_reference(ask, formula):
    size = pd.Categorical(
        np.array(["small", "large", "medium"])[SPEECH % 3], ["none", "small", "medium", "large"]
    )
    terms = ask("regression", {"size": size}, formula=formula)["term"].unique().tolist()
    assert terms == ["Intercept", f"{formula}[T.medium]", f"{formula}[T.large]"]


def test_the_command_says_its_unit_and_a_model_keeps_a_categoricals_order(tmp_path):
    def run(*arguments):
        return CliRunner().invoke(app, [str(each) for each in arguments], catch_exceptions=False).stdout

    side = pd.Categorical.from_codes(coin(0), ["west", "east"])
    articles = as_articles(CORPUS).assign(country=[f"c{each}" for each in COUNTRY], side=side)
    model = chronotopics.fit(articles[YEAR < 11], 5)
    model.update_text(articles[YEAR == 11].astype({"side": str})).save(tmp_path / "model")
    asking = (
        "analyze",
        tmp_path / "model",
        "--ask",
        "groups,regression",
        "--by",
        "side",
        "--formula",
        "side",
    )
    text = run(*asking)
    assert "By side, net of time and clustered by country (24)" in text
    assert "clustered by country (24) for side[T.east]" in text
    assert run(*asking, "--cluster", "country", "--cluster", "period").count("by country and period") == 2
    assert set(chronotopics.load(tmp_path / "model").table("regression")["cluster"]) == {"country and period"}
    run("explore", tmp_path / "model", "--out", tmp_path / "page.html", "--columns", "side")
    assert (tmp_path / "page.html").is_file()
