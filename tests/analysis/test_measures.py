"""Every question takes any measure, and any part of the corpus."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chronotopics import ChronotopicsError, TemporalLDA, analysis
from chronotopics.analysis.measure import Measure
from chronotopics.corpus.planted import plant

CORPUS = plant(2400, 150, 3, 30, length=40, seed=1)
TIMES, SIDE, RNG = CORPUS.times, np.arange(2400) % 2, np.random.default_rng(0)
TRUTH = np.where(np.arange(30) < 18, 0.002, 0.06)  # of side 1; side 0 never has it
OWN = pd.Series(RNG.beta(5 * TRUTH[TIMES], 5 * (1 - TRUTH[TIMES])) * SIDE, name="own")


@pytest.fixture(scope="module")
def ask():
    model = TemporalLDA(3, n_jobs=1).fit(CORPUS.counts, times=TIMES)
    about = {"times": TIMES, "columns": {"side": SIDE, "wide": 3 * SIDE, "day": TIMES // 3}}
    return lambda question, **options: analysis.ask(model, question, CORPUS.counts, **about, **options)


@given(st.integers(0, 999))
def test_pooling_twice_is_pooling_once(seed):
    rng = np.random.default_rng(seed)
    measure, sources = Measure(rng.random((24, 2)), rng.random(24)), rng.permutation(24) % 6
    once = measure.pooled(sources // 3)
    np.testing.assert_allclose(measure.pooled(sources).pooled(np.arange(6) // 3).shares, once.shares)
    first = measure[sources < 3]
    np.testing.assert_allclose(once.shares[0], np.average(first.shares, 0, first.weights))


def test_a_lone_measure_keeps_its_size_in_every_question(ask):
    bands = ask("bands", measure=OWN)["prevalence_bands"]
    assert set(bands["measure"]) == {"own"}
    np.testing.assert_allclose(bands["share"], TRUTH / 2, atol=0.008)
    assert ask("forecast", measure=OWN)["forecast"]["share"].between(0.02, 0.04).all()
    (event,) = ask("events", measure=OWN)["events"].itertuples()
    assert (event.measure, event.kind, event.period, event.sudden) == ("own", "birth", "18", True)
    gap = ask("groups", measure=OWN, by="side")["groups"].iloc[1]
    slope = ask("regression", measure=OWN, formula="side")["regression"].iloc[1]
    for row, estimate in ((gap, gap["difference"]), (slope, slope["estimate"])):
        assert estimate == pytest.approx(OWN[SIDE == 1].mean(), abs=1e-3)
        assert 0.003 < row["high"] - row["low"] < 0.01


def test_a_measure_does_not_depend_on_what_else_is_asked(ask):
    alone = ask("bands", measure=OWN)["prevalence_bands"]
    beside = ask("bands", measure={"rest": RNG.random(2400), "own": OWN})["prevalence_bands"]
    pd.testing.assert_frame_equal(beside.query("measure == 'own'").reset_index(drop=True), alone)


def test_one_topic_is_a_measure(ask):
    alone, every = (ask("regression", formula="time", measure=each)["regression"] for each in ("topic_1", ()))
    np.testing.assert_allclose(alone[["estimate", "low"]], every.query("topic == 1")[["estimate", "low"]])


def test_where_chooses_by_value_and_by_period(ask):
    table = ask("bands", measure=OWN, where={"side": 1, "period": "10..29"})["prevalence_bands"]
    assert table["where"][0] == "side = 1 and period = 10..29"
    assert table["period"].tolist() == list(map(str, range(10, 30)))
    own = OWN[(SIDE == 1) & (TIMES >= 18)]
    assert table["share"][8:].mean() == pytest.approx(own.mean(), abs=0.003)
    assert ask("events", measure=OWN, where={"side": [0]})["events"].empty
    terms = ask("regression", formula="1", where={"side": 0, "day": [0, 1]})["regression"]
    assert set(terms["n_sources"]) == {np.sum((SIDE == 0) & (TIMES < 6))}


@pytest.mark.parametrize("question", ["bands", "events", "forecast", "drift", "quality"])
def test_the_topics_can_be_asked_about_in_a_part(ask, question):
    assert all("where" in table for table in ask(question, where={"side": 0}).values())


@pytest.mark.parametrize(
    ("question", "options", "cause"),
    [
        ("bands", {"measure": "wide"}, "1,200 other values, such as '3'"),
        ("bands", {"measure": OWN.where(SIDE == 1)}, "fill the gaps"),
        ("bands", {"measure": "nothing"}, "no column 'nothing' to measure"),
        ("bands", {"measure": ["side", "topic_0"]}, "topic_0 by itself"),
        ("drift", {"measure": "side"}, "`measure` is for the question"),
        ("bands", {"where": {"side": 2}}, "No document has side = '2'"),
        ("bands", {"where": {"day": 0, "period": 9}}, "No document has day = 0 and period = 9"),
        ("events", {"where": {"period": 9}}, "single period"),
    ],
)
def test_a_bad_request_names_its_cause(ask, question, options, cause):
    with pytest.raises(ChronotopicsError, match=cause):
        ask(question, **options)
