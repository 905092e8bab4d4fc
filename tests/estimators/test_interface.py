"""The estimators as scikit-learn objects, and on awkward input."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import sklearn
from hypothesis import given
from hypothesis import strategies as st
from oracles import as_articles, random_counts
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import (
    check_transformer_get_feature_names_out,
    check_transformer_get_feature_names_out_pandas,
    parametrize_with_checks,
)

from chronotopics import ChronotopicsError, ChronotopicsWarning, TemporalLDA, TensorLDA, load
from chronotopics.corpus.planted import plant

PLANTED = plant(600, 120, 3, 6, length=40)
X, YEARS = PLANTED.counts, 2000 + PLANTED.times


@pytest.fixture(scope="module")
def model():
    return TemporalLDA(3).fit(X, times=YEARS)


# The checks' matrices are noise with two or three columns, which cannot support a second topic.
@pytest.mark.filterwarnings("ignore::chronotopics.ChronotopicsWarning")
@parametrize_with_checks([TensorLDA(1), TemporalLDA(1)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_mixture_depends_on_no_other_row_and_a_fit_not_on_their_order(model):
    """With one topic every mixture is 1, so scikit-learn's checks of this cannot fail."""
    mixtures, order = model.transform(X, times=YEARS), np.random.default_rng(0).permutation(600)
    assert mixtures.std(0).min() > 0.2
    np.testing.assert_allclose(
        model.transform(X[order[:9]], times=YEARS[order[:9]]), mixtures[order[:9]], atol=1e-6
    )
    shuffled = TemporalLDA(3).fit(X[order].toarray(), times=YEARS[order])
    np.testing.assert_allclose(shuffled.transform(X, times=YEARS), mixtures, atol=1e-3)


@pytest.mark.parametrize("routing", [False, True])
def test_a_pipeline_carries_the_times(routing):
    articles, name = as_articles(PLANTED), "times" if routing else "temporallda__times"
    with sklearn.config_context(enable_metadata_routing=routing):
        pipeline = make_pipeline(CountVectorizer(), TemporalLDA(3))
        mixtures = pipeline.fit_transform(articles["text"], **{name: articles["date"]})
        if routing:
            np.testing.assert_array_equal(
                pipeline.transform(articles["text"], times=articles["date"]), mixtures
            )
    counts = pipeline[0].transform(articles["text"])
    np.testing.assert_array_equal(mixtures, pipeline[1].transform(counts, times=articles["date"]))
    assert np.abs(mixtures - pipeline[1].transform(counts)).max() > 0.01


def test_grid_search_prefers_the_planted_number_of_topics_to_fewer():
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(TemporalLDA(), {"n_topics": [1, 2, 3]}, cv=2).fit(X, times=YEARS)
    assert search.best_params_ == {"n_topics": 3}


def test_shapes_and_sums(model):
    assert model.topics_at([1990, 2003, "2004-05-01", 2050]).shape == (4, 3, 120)
    for values in (
        model.topics_at([2003]),
        model.prevalence_at([1990, 2003]),
        model.components_,
        model.weights_,
    ):
        np.testing.assert_allclose(values.sum(-1), 1, atol=1e-5)
    assert (np.diff(model.weights_) <= 0).all()
    in_topics = model.transform(X, times=YEARS, normalize=False).sum() - model.alpha0 * X.shape[0]
    assert in_topics == pytest.approx((1 - model.background_share_) * X.sum(), rel=1e-4)
    plain = TemporalLDA(3, background=False).fit_transform(X, times=YEARS, normalize=False)
    np.testing.assert_allclose(plain.sum(1), X.sum(1) + 1, rtol=1e-4)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).transform(X), model.transform(X))


def test_dates_years_dense_and_untidy_sparse_input_agree(model):
    dates = pd.to_datetime([f"{year}-07-01" for year in YEARS])
    halves = sp.coo_array(X)
    doubled = sp.csr_matrix(
        (np.r_[halves.data - 1, np.ones(X.nnz)], (np.tile(halves.row, 2), np.tile(halves.col, 2)))
    )
    for counts, times in ((X.toarray(), list(YEARS)), (doubled, dates)):
        other = TemporalLDA(3, period="year").fit(counts, times=times)
        np.testing.assert_array_equal(other.topics_at([2002]), model.topics_at([2002]))


def test_a_year_without_documents_is_interpolated_and_marked():
    model = TemporalLDA(3).fit(X, times=np.where(YEARS < 2003, 2019, 2021))
    before, gap, after = model.topics_at([2019, 2020, 2021])
    np.testing.assert_allclose(gap, (before + after) / 2, atol=1e-7)
    table = model.table("prevalence").query("topic == 0")
    assert table["period"].tolist() == ["2019", "2020", "2021"]
    assert table["has_documents"].tolist() == table["raw"].notna().tolist() == [True, False, True]


def test_late_times_and_unknown_words_give_a_finite_mixture_and_a_note(model):
    with pytest.warns(ChronotopicsWarning, match="after the last period, so the topics of 2005"):
        late = model.transform(X[:2], times=[2040, 2005])
    np.testing.assert_array_equal(late, model.transform(X[:2], times=[2005, 2005]))
    with pytest.warns(ChronotopicsWarning, match="no known words"):
        np.testing.assert_allclose(model.transform(np.zeros((1, 120)))[0], model.weights_, atol=0.04)


@pytest.mark.parametrize("refine", [False, True])
def test_one_period_is_a_static_fit_and_one_topic_is_the_word_frequencies(refine):
    once = TemporalLDA(3, refine=refine, background=False).fit(X, times=[1999] * 600)
    np.testing.assert_allclose(once.components_, TensorLDA(3, refine=refine).fit(X).components_, atol=1e-7)
    single = TemporalLDA(1, refine=refine).fit(X, times=YEARS)
    assert np.abs(single.components_[0] - X.sum(0) / X.sum()).sum() < 0.04
    np.testing.assert_allclose(single.transform(X, times=YEARS), 1)


def spoilt(value):
    dense = X.toarray().astype(float)
    dense[17, 3] = value
    return dense


@pytest.mark.parametrize(
    ("counts", "arguments", "message"),
    [
        (spoilt(-1), {}, "Negative values.*row 17"),
        (spoilt(np.nan), {}, "NaN or infinity in row 17"),
        (X, {"times": YEARS[:-1]}, "times has 599 values, but X has 600 rows"),
        (X, {"times": 2000}, "times must be a flat list"),
        (X, {"times": np.where(YEARS == 2001, np.nan, YEARS)}, "missing"),
        (X, {"groups": ["a"]}, "groups has 1 values"),
        (X, {"vocabulary": ["a"] * 120}, "lists 'a' twice"),
        (X[:2], {}, "Cannot learn 3 topics.*to 2 or fewer"),
        (X[:0], {}, "no documents"),
        (X * 0, {}, "Every document is empty"),
        (np.eye(9), {}, "No document has 3 or more tokens"),
        (as_articles(PLANTED), {}, "holds text, not counts"),
    ],
)
def test_bad_input_names_its_cause(counts, arguments, message):
    with pytest.raises(ChronotopicsError, match=message):
        TemporalLDA(3).fit(counts, **arguments)


def test_a_failed_refit_leaves_no_model_behind():
    model = TemporalLDA(3).fit(X, times=YEARS)
    wide = sp.hstack([X[:2], X[:2]], "csr")
    with pytest.raises(ChronotopicsError):
        model.fit(wide)
    with pytest.raises(NotFittedError):
        model.transform(wide)


def test_column_names_and_the_period_survive_saving(tmp_path):
    table = pd.DataFrame(X.toarray()).add_prefix("w")
    TemporalLDA(3, period=np.int64(2)).fit(table, times=YEARS).save(tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert loaded.period == 2
    with pytest.raises(ValueError, match="same order"):
        loaded.transform(table[table.columns[::-1]])


@pytest.mark.parametrize(
    "check", [check_transformer_get_feature_names_out, check_transformer_get_feature_names_out_pandas]
)
@pytest.mark.filterwarnings("ignore::chronotopics.ChronotopicsWarning")
def test_feature_names(check):
    check("TemporalLDA", TemporalLDA(1))


def test_later_times_are_read_as_the_first_were():
    days = pd.Series(pd.to_datetime([f"2021-03-{10 + time} 02:00" for time in PLANTED.times]))
    tokyo = TemporalLDA(3, period="day").fit(X, times=days.dt.tz_localize("Asia/Tokyo"))
    assert tokyo.top_words(1, times=["2021-03-11T20:00Z"])["period"][0] == "2021-03-12"
    day_first = TemporalLDA(3, period="day").fit(X, times=days.dt.strftime("%d/%m/%Y"))
    assert day_first.top_words(1, times=["11/03/2021"])["period"][0] == "2021-03-11"


def test_times_that_the_model_cannot_use_get_a_warning(model):
    with pytest.warns(ChronotopicsWarning, match="fitted without times"):
        TemporalLDA(3).fit(X, YEARS).topics_at([2001])
    with pytest.warns(ChronotopicsWarning, match="1700 is outside"):
        model.top_words(times=[1700])
    dates = pd.Series(pd.date_range("2020-01-01", periods=600, freq="12h"))
    with pytest.warns(ChronotopicsWarning, match="Nearly all documents fall in 2002 and 2020"):
        TemporalLDA(3).fit(X, times=dates.mask(dates.index == 0, pd.Timestamp("2002-01-01")))


def test_groups_may_be_any_labels():
    pairs = TemporalLDA(3).fit(X, times=YEARS, groups=[("a", n % 30) for n in range(600)])
    texts = TemporalLDA(3).fit(X, times=YEARS, groups=[str(("a", n % 30)) for n in range(600)])
    np.testing.assert_array_equal(pairs.components_, texts.components_)


def test_fractions_get_a_warning():
    with pytest.warns(ChronotopicsWarning, match="tf-idf"):
        TensorLDA(3).fit(X * 1.5)


@given(
    st.integers(0, 10**6), st.integers(1, 5), st.integers(1, 6), st.booleans(), st.sampled_from([0.0, 1.0])
)
def test_any_tiny_corpus_gives_a_valid_model_or_a_number_of_topics_that_works(
    seed, k, n_periods, refine, alpha0
):
    counts = random_counts(seed, n_docs=4 + seed % 20, n_words=4 + seed % 31, longest=12)
    times = np.random.default_rng(seed).integers(n_periods, size=counts.shape[0])
    model = TemporalLDA(k, refine=refine, alpha0=alpha0)
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        warnings.simplefilter("ignore", ChronotopicsWarning)
        try:
            model.fit(counts, times=times)
        except ChronotopicsError as error:
            model.set_params(n_topics=error.supported).fit(counts, times=times)
        for values in (
            model.topics_at(times),
            model.prevalence_at(times),
            model.transform(counts, times=times),
        ):
            assert (values >= 0).all()
            np.testing.assert_allclose(values.sum(-1), 1, atol=1e-4)
