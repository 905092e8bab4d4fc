"""What users of scikit-learn assume."""

import warnings

import numpy as np
import pytest
import sklearn
from oracles import as_articles
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from chronotopics import ChronotopicsWarning, TemporalLDA, TensorLDA
from chronotopics.corpus.planted import plant

PLANTED = plant(600, 120, 3, 6, length=40)
X, YEARS, ARTICLES = PLANTED.counts, 2000 + PLANTED.times, as_articles(PLANTED)


def test_passes_are_counted_limited_and_stopped():
    with warnings.catch_warnings(action="error", category=ConvergenceWarning):
        usual, patient = (TensorLDA(3, max_iter=200, **each).fit(X).n_iter_ for each in ({}, {"tol": 0.002}))
        assert usual < patient < 200
        assert TensorLDA(3, max_iter=12, tol=0).fit(X).n_iter_ == 12
    with pytest.warns(ConvergenceWarning, match="Raise max_iter"):
        assert TemporalLDA(3, max_iter=2, tol=1e-6).fit(X, times=YEARS).n_iter_ == 2


def test_a_pipeline_is_searched_with_its_times():
    pipeline = make_pipeline(CountVectorizer(), TemporalLDA())
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(pipeline, {"temporallda__n_topics": [1, 3]}, cv=2, error_score="raise")
        search.fit(ARTICLES["text"], times=ARTICLES["date"])
    assert search.best_params_ == {"temporallda__n_topics": 3}


def test_a_pipeline_without_routing_says_what_it_scores_and_can_name_its_words():
    pipeline = make_pipeline(CountVectorizer(), TemporalLDA(3))
    pipeline.fit(ARTICLES["text"], temporallda__times=ARTICLES["date"])
    with pytest.warns(ChronotopicsWarning, match="enable_metadata_routing"):
        pipeline.score(ARTICLES["text"])
    words = pipeline[:-1].get_feature_names_out()
    best = pipeline[-1].top_words(1, vocabulary=words)["word"]
    assert best.tolist() == words[pipeline[-1].components_.argmax(1)].tolist()


def test_years_given_as_y_are_noticed():
    with pytest.warns(ChronotopicsWarning, match="times="):
        TemporalLDA(3).fit(X, YEARS)


@pytest.mark.filterwarnings("ignore::chronotopics.ChronotopicsWarning")
@pytest.mark.parametrize("kind", [TensorLDA, TemporalLDA])
@pytest.mark.parametrize(
    "check",
    [
        "check_estimators_pickle",
        "check_estimators_overwrite_params",
        "check_estimators_fit_returns_self",
        "check_pipeline_consistency",
        "check_transformer_general",
        "check_transformer_preserve_dtypes",
    ],
)
def test_scikit_learns_checks_with_real_topics(kind, check, monkeypatch):
    """The checks' own blobs have too few columns for a second topic, so they get documents."""
    documents = X[:200].toarray().astype(float)

    class Unscaled:
        fit_transform = staticmethod(lambda counts: counts)

    monkeypatch.setattr(estimator_checks, "make_blobs", lambda **_: (documents.copy(), np.arange(200) % 2))
    monkeypatch.setattr(estimator_checks, "StandardScaler", Unscaled)
    getattr(estimator_checks, check)(kind.__name__, kind(3))
