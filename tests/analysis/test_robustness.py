"""Is it robust, and what does a model keep of the answers?"""

import numpy as np
import pandas as pd
import pytest
from oracles import as_articles
from typer.testing import CliRunner

import chronotopics
from chronotopics import ChronotopicsError, analysis
from chronotopics.analysis.quick import with_quick_answers
from chronotopics.analysis.study import Study
from chronotopics.analysis.variants import best_union
from chronotopics.cli.app import app
from chronotopics.corpus.planted_events import PlantedEvent, plant_events
from chronotopics.model.fitted import Fitted
from chronotopics.report.disclosure import disclosure_of, shareable

PLANTED = plant_events([PlantedEvent("birth", 0, 12)], 1200, 150, 4, 24, drift=0, seed=1)
TEXTS = as_articles(PLANTED)[["text"]].assign(year=2000 + PLANTED.times, side=np.arange(1200) % 2)


@pytest.fixture(scope="module")
def model():
    return chronotopics.fit(TEXTS, n_topics=4, subtopics=8, n_jobs=1)


@pytest.fixture(scope="module")
def born(model):
    return int(model.prevalence_at([2000]).argmin())


def test_a_topic_that_was_split_is_put_together():
    parts = np.random.default_rng(0).dirichlet(np.full(5, 0.1), 200)
    assert best_union(parts[:, 1] + parts[:, 3], parts).tolist() == [False, True, False, True, False]


def test_a_planted_birth_survives_and_a_coin_stays_near_zero(model, born):
    options = {"topic_counts": [4, 6], "random_seeds": 1, "formula": "side", "date": 2012, "window": 4}
    table = analysis.robustness(model, TEXTS, **options)
    assert table["variant"].unique().tolist() == ["as fitted", "6 topics", "seed 1"]
    own = table[table["topic"] == born].set_index("quantity")
    assert own.loc["rise", "period"].tolist() == ["2012"] * 3
    assert own.loc["level at 2012", "low"].min() > 0
    assert own.loc["side", "estimate"].abs().max() < 0.02
    assert 0.85 < own["overlap"].min() < 1
    curve = own.loc["share"].query("varied == 'nothing'")["estimate"]
    np.testing.assert_allclose(curve, model.prevalence_at(np.arange(2000, 2024))[:, born], rtol=1e-5)
    assert len(analysis.plot_answer(model, table).axes) == 4 * 4


def test_a_subject_that_rests_on_one_word_shows_it(model, born):
    late, steady = (
        model.vocabulary_[(model.components_[topic] ** 2 / model.components_.sum(0) ** 1.8).argmax()]
        for topic in (born, born - 1)
    )
    options = {"subjects": {"mixed": [late, steady]}, "topic_counts": 4, "random_seeds": 0}
    table = analysis.robustness(model, TEXTS, **options).query("period == '2003' and quantity == 'share'")
    early = table.set_index("variant")["estimate"]
    assert early[f"without {steady}"] < early["as fitted"] / 4


def test_subtopics_are_measures_that_add_up_to_their_topic(model):
    own = model.table("subtopics").query("topic == 0")["subtopic"]
    parts, whole = (
        analysis.regress(model, "time", TEXTS, measure=names).groupby("term")["estimate"].sum()
        for names in ([f"subtopic_{each}" for each in own], "topic_0")
    )
    np.testing.assert_allclose(parts, whole, rtol=1e-4)
    with pytest.raises(ChronotopicsError, match="no subtopic 99"):
        analysis.regress(model, "time", TEXTS, measure="subtopic_99")
    with pytest.raises(ChronotopicsError, match="your own column"):
        analysis.robustness(model, TEXTS, measure="side")


def test_a_model_keeps_answers_about_measures_beside_those_about_topics(model, tmp_path):
    model.save(tmp_path / "model")
    asked = ["analyze", str(tmp_path / "model"), "--ask", "interruption", "--date", "2012"]
    for more in ([], ["--measure", "topic_1", "--treated", "side=1"], ["--where", "side=0"], []):
        assert CliRunner().invoke(app, asked + more, catch_exceptions=False).exit_code == 0
    fitted = Fitted.open(tmp_path / "model")
    table = fitted.tables["interruption"]
    assert (table["topic"].count(), table["measure"].count(), len(table)) == (8, 2, 10)
    assert len(fitted.details["questions"]) == 3
    private = shareable(fitted, disclosure_of(fitted, passages=False)).tables["interruption"]
    assert private["topic"].count() == len(private) == 8


def test_quick_answers_need_no_text_but_for_events_and_keep_to_the_named_columns(model):
    alone, whole = (with_quick_answers(Study.of(model, data), ["side"]).tables for data in (None, TEXTS))
    assert "events" not in alone
    assert whole["events"].query("kind == 'birth'")["period"].tolist() == ["2012"]
    widths = [each["prevalence_bands"].eval("high - low").mean() for each in (alone, whole)]
    assert widths[0] == pytest.approx(widths[1], rel=0.1)
    pd.testing.assert_series_equal(alone["groups"]["share"], whole["groups"]["share"], atol=1e-3)
    assert "groups" not in with_quick_answers(Study.of(model), []).tables
