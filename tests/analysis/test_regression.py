import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import block_diag, fractional_matrix_power

from chronotopics import ChronotopicsError, ChronotopicsWarning, TemporalLDA, analysis
from chronotopics.analysis.clustered import ClusteredFit
from chronotopics.analysis.formula import Design
from chronotopics.analysis.planted_sources import plant_clusters
from chronotopics.compute import Corpus
from chronotopics.evaluate.recovery import match_topics
from chronotopics.report.plots import plot_prevalence

CORPUS, COLUMNS = plant_clusters(40, 20, effect=0.12, boost=5, seed=1)
ABOUT = {"times": CORPUS.times, "groups": COLUMNS["source"], "columns": COLUMNS}
TABLE = pd.DataFrame(
    {"time": np.arange(40.0), "party": ["a", "b"] * 20, "my (odd) name": np.arange(40.0) % 7}
)


@pytest.fixture(scope="module")
def model():
    return TemporalLDA(5, n_jobs=1).fit(CORPUS.counts, times=CORPUS.times, groups=COLUMNS["source"])


@pytest.fixture(scope="module")
def topics(model):
    return match_topics(CORPUS.topics.mean(0), model.components_)[0]


def by_source(model):
    """A piece weighs as much as it has of text that is not background."""
    background = model._state.model.mixtures(Corpus.from_counts(CORPUS.counts, CORPUS.times)).background
    shares = model.transform(CORPUS.counts, times=CORPUS.times)
    sums = (
        pd.DataFrame(shares * (CORPUS.counts.sum(1) * (1 - background))[:, None])
        .groupby(COLUMNS["source"])
        .sum()
    )
    return sums.div(sums.sum(axis=1), axis=0)


@given(st.integers(0, 999))
def test_errors_and_freedom_equal_the_textbook_matrices(seed):
    rng = np.random.default_rng(seed)
    clusters = np.sort(np.r_[np.arange(9), rng.integers(6, size=30)])
    X, y, contrast = rng.standard_normal((39, 3)), rng.standard_normal((39, 1)), rng.standard_normal(3)
    doubts, bread = rng.random((39, 1)), np.linalg.inv(X.T @ X)
    residual, members = np.eye(39) - X @ bread @ X.T, clusters[:, None] == np.arange(9)
    adjust = block_diag(*(fractional_matrix_power(residual[np.ix_(m, m)], -0.5) for m in members.T))
    G = residual @ (members * (adjust @ X @ bread @ contrast)[:, None])
    spectrum = np.linalg.eigvalsh(G.T @ G)
    order = rng.permutation(39)
    found = ClusteredFit(X[order], y[order], clusters[order], doubts[order]).estimate(contrast[None])
    variance = ((G.T @ y) ** 2).sum() + (X @ bread @ contrast) ** 2 @ doubts
    assert found.error.item() ** 2 == pytest.approx(variance.item())
    assert found.freedom.item() == pytest.approx(spectrum.sum() ** 2 / (spectrum**2).sum())


def test_without_clusters_it_is_statsmodels_hc2_and_a_little_more(model):
    table = analysis.regress(model, "~ treated + time", CORPUS.counts, cluster="source_id", **ABOUT)
    table = table.query("topic == 2")
    sources = COLUMNS.assign(time=CORPUS.times).groupby("source").mean().assign(share=by_source(model)[2])
    exact = sm.OLS(sources["share"], sm.add_constant(sources[["treated", "time"]])).fit(cov_type="HC2")
    assert table["term"].tolist() == ["Intercept", "treated", "time"]
    np.testing.assert_allclose(table["estimate"], exact.params, atol=1e-5)
    assert (table["std_error"].to_numpy() / exact.bse).between(1.001, 1.05).all()


def test_a_planted_effect_is_found_and_drawn(model, topics):
    formula = "C(treated) + bs(time, df=3)"
    tables = analysis.ask(model, "regression", CORPUS.counts, formula=formula, cluster="cluster", **ABOUT)
    rows = tables["regression"].query("term == 'C(treated)[T.1.0]'").iloc[topics]
    assert (rows["p_adjusted"][:2] <= 0.05).all()
    assert (rows["p_adjusted"][2:] > 0.05).all()
    drawn = pd.Series(CORPUS.mixtures[:, 0]).groupby(COLUMNS["treated"]).mean()
    assert rows["estimate"].iloc[0] == pytest.approx(drawn[1] - drawn[0], abs=0.01)
    curves = tables["regression_curves"]
    np.testing.assert_allclose(curves.groupby(["group", "period"])["share"].sum(), 1)
    curve = curves[(curves["topic"] == topics[0]) & (curves["group"] == "1")]
    np.testing.assert_allclose(curve["difference_low"], rows["low"].iloc[0])
    figure = plot_prevalence(model, [topics[0]], groups=curves)
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["0", "1"]
    np.testing.assert_allclose(figure.axes[0].lines[1].get_ydata(), curve["share"])
    band = plot_prevalence(model, [topics[0]], bands=curve).axes[0].collections[0].get_paths()[0].vertices
    assert band[:, 1].max() == pytest.approx(curve["high"].max())
    for asked in ({"bands": True}, {"groups": "party"}):
        with pytest.raises(ChronotopicsError, match="The model has no"):
            plot_prevalence(model, **asked)


def test_a_curve_is_averaged_over_the_other_columns(model):
    curves = analysis.regression_curves(model, "cluster + C(period)", CORPUS.counts, **ABOUT)
    means = by_source(model).groupby(np.arange(480) % 12).mean()
    np.testing.assert_allclose(curves["share"], means.to_numpy().ravel(), atol=1e-5)


def test_a_text_column_with_many_values_gets_a_curve_for_the_commonest(model):
    about = ABOUT | {"columns": {"country": "c" + COLUMNS["cluster"].astype(str)}}
    curves = analysis.regression_curves(model, "country", CORPUS.counts, **about)
    assert (set(curves["column"]), curves["group"].nunique()) == ({"country"}, 30)


def test_what_one_cluster_decides_gets_no_error(model):
    with pytest.warns(ChronotopicsWarning, match="rest on a single cluster"):
        table = analysis.regress(model, "C(cluster == 3) + time", CORPUS.counts, cluster="cluster", **ABOUT)
    assert table["std_error"].isna().tolist() == [False, True, False] * 5


@pytest.mark.parametrize("values", [COLUMNS["cluster"], (COLUMNS["cluster"] % 2).map({0: "old", 1: "young"})])
def test_sources_with_a_missing_value_are_left_out_aloud(model, values):
    about = ABOUT | {"columns": {"age": values.where(COLUMNS["source"] > 9)}}
    with pytest.warns(ChronotopicsWarning, match="10 of 480 sources have no single value of age"):
        tables = analysis.ask(model, "regression", CORPUS.counts, formula="age", **about)
    assert set(tables["regression"]["n_sources"]) == {470}


@pytest.mark.parametrize(
    ("formula", "cluster", "cause"),
    [
        ("party", None, "names 'party', and there is no such column"),
        ("time", "party", "no column 'party' to cluster by"),
        ("time", "treated", "makes 2 cluster"),
        ("treated + C(cluster)", None, "cannot be identified"),
        ("C(source)", None, "480 coefficients for 480 sources"),
        ("log(time)", None, "infinite or undefined"),
        ("topic_1 ~ time", None, "only the right side"),
        ("time +", None, "cannot be used"),
        ("bs(time, df=1)", None, "cannot be used"),
    ],
)
def test_a_bad_request_names_its_cause(model, formula, cluster, cause):
    with pytest.raises(ChronotopicsError, match=cause):
        analysis.regress(model, formula, CORPUS.counts, cluster=cluster, **ABOUT)


@pytest.mark.parametrize(
    "formula",
    [
        "open('ran', 'w')",
        "{open('ran', 'w')}",
        "I(open('ran', 'w'))",
        "C(party, open('ran', 'w'))",
        "C(party, levels=[open('ran', 'w')])",
        "C(party, Treatment(open('ran', 'w')))",
        "I(time > open('ran', 'w'))",
        "I(time.to_csv('ran'))",
        "np.save('ran', time)",
        "I([open('ran', 'w') for x in time])",
        "I((lambda: open('ran', 'w'))())",
        'I(f\'{open("ran", "w")}\')',
        "`open('ran', 'w')`",
        "C(party, **{'a': 1})",
        "I(time[0])",
        "I(time + 9**9**9)",
        "I(party * 1000000000)",
        "I(C(party) * 1000000000)",
        "bs(time, df=1000000000)",
        "(time + party)**99",
        "*".join(["time"] * 20),
        "C(time):C(time + 1):C(time + 2)",
        "time | party",
        ".",
        "",
    ],
)
def test_a_formula_runs_no_code_and_asks_for_nothing_vast(formula, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ChronotopicsError, match="ormula"):
        Design(formula, TABLE).fit(TABLE)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("formula", "last", "values"),
    [
        ("C(party, Treatment('b'))", "[T.a]", TABLE["party"] == "a"),
        ("log(`my (odd) name` + 1)", "log(my (odd) name + 1)", np.log1p(TABLE["my (odd) name"])),
        ("I((time >= 9) & (party == 'b'))", ")", (TABLE["time"] >= 9) & (TABLE["party"] == "b")),
        ("0 + I(-time**2 / 2)", ")", -(TABLE["time"] ** 2) / 2),
        ("bs(time, knots=[9, 20]) + cr(time, df=3, constraints='center') + party:center(time)", "", None),
    ],
)
def test_what_a_formula_may_hold(formula, last, values):
    design = Design(formula, TABLE)
    matrix = design.fit(TABLE)
    np.testing.assert_allclose(design.at(TABLE[5:6]), matrix[5:6])
    assert matrix.columns[-1].endswith(last)
    if values is not None:
        np.testing.assert_allclose(matrix.iloc[:, -1], values.astype(float))


def test_a_groups_own_word_is_found_in_its_topic(model, topics):
    table = analysis.wording_differences(model, CORPUS.counts, "treated", cluster="cluster", **ABOUT)
    found = table[table["p_adjusted"] <= 0.01]
    word = f"word_{np.argsort(-CORPUS.topics.mean(0)[0])[4]}"
    best = found[(found["topic"] == topics[0]) & (found["group"] == "1")].iloc[0]
    assert best["word"] == word
    assert best["log_ratio"] == pytest.approx(np.log(5), abs=0.4)
    assert set(found["word"]) == {word}


def test_wording_is_net_of_time(model):
    """Later sources are likelier to be in the group, and the topics drift."""
    late = (np.random.default_rng(0).random(480)[COLUMNS["source"]] < 0.05 + CORPUS.times / 12).astype(int)
    about = ABOUT | {"columns": {"late": late, "era": CORPUS.times > 5}}
    table = analysis.wording_differences(model, CORPUS.counts, "late", topic=0, n_words=300, **about)
    assert 0.85 < ((table["low"] < 0) & (table["high"] > 0)).mean() < 0.99
    with pytest.raises(ChronotopicsError, match="same time"), pytest.warns(match="not compared"):
        analysis.wording_differences(model, CORPUS.counts, "era", topic=0, **about)
