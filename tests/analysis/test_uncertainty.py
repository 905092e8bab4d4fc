import numpy as np
import pytest

from chronotopics import ChronotopicsError, ChronotopicsWarning, TemporalLDA, TensorLDA, analysis
from chronotopics.analysis.planted_sources import plant_sources
from chronotopics.corpus.planted import plant
from chronotopics.evaluate.recovery import match_topics


def covered(table, truth):
    return ((table["low"] <= truth) & (truth <= table["high"])).mean()


def width(table):
    return (table["high"] - table["low"]).mean()


def fitted_on_sources(seed, n_sources=60):
    planted, groups = plant_sources(n_sources, 2000, 300, 4, 20, seed=seed)
    return planted, groups, TemporalLDA(4).fit(planted.counts, times=planted.times, groups=groups)


@pytest.mark.parametrize("n_sources", [60, pytest.param(20, marks=pytest.mark.slow)])
def test_bands_hold_the_truth_about_as_often_as_they_claim(n_sources):
    coverage = []
    for planted, groups, model in (fitted_on_sources(seed, n_sources) for seed in range(4)):
        true_topic = np.argsort(match_topics(planted.topics, model.topics_at(np.arange(20)))[0])
        tables = analysis.ask(model, "bands", planted.counts, times=planted.times, groups=groups, refits=8)
        shares, words = tables["prevalence_bands"], tables["word_bands"]
        columns = words["word"].str.removeprefix("word_").astype(int)
        true_shares = planted.prevalence[shares["period"].astype(int), true_topic[shares["topic"]]]
        true_words = planted.topics[words["period"].astype(int), true_topic[words["topic"]], columns]
        coverage.append([covered(shares, true_shares), covered(words, true_words)])
    of_shares, of_words = np.mean(coverage, axis=0)
    assert 0.85 <= of_shares <= 0.95
    assert 0.87 <= of_words <= 0.96


def test_bands_widen_with_the_level_and_with_whole_sources():
    planted, groups, model = fitted_on_sources(0)

    def bands(**options):
        return analysis.prevalence_bands(model, planted.counts, times=planted.times, refits=2, **options)

    by_source = width(bands(groups=groups))
    assert by_source > 1.3 * width(bands())
    assert by_source > 2 * width(bands(groups=groups, level=0.5))


def test_an_unrefined_static_model_gets_bands_on_its_shares_only():
    planted = plant(800, 200, 3)
    model = TensorLDA(3, refine=False).fit(planted.counts)
    with pytest.warns(ChronotopicsWarning, match="not refined"):
        table = analysis.prevalence_bands(model, planted.counts)
    assert table["share"].to_numpy() == pytest.approx(model.weights_, abs=1e-4)
    assert 0 < width(table) < 0.15
    with pytest.warns(ChronotopicsWarning), pytest.raises(ChronotopicsError, match="refine=True"):
        analysis.word_bands(model, planted.counts)


def test_planted_topics_are_stable_and_surplus_ones_are_not():
    counts = plant(2000, 300, 4, seed=1).counts
    right = analysis.topic_stability(TensorLDA(4).fit(counts), counts, refits=4)
    assert (right["stability"] > 0.9).all()
    assert (right["verdict"] == "stable").all()
    assert (right["top_words_kept"] > 0.8).all()
    surplus = analysis.topic_stability(TensorLDA(8).fit(counts), counts, refits=4)
    assert (surplus["verdict"] != "stable").any()
    assert surplus["stability"].nsmallest(4).max() < right["stability"].min()
