import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from letters import dated_letters

import chronotopics
from chronotopics.corpus.meaning.space import Space
from chronotopics.model.fitted import Fitted
from chronotopics.report.methods import METHOD_NAMES, methods_paragraph
from chronotopics.settings import Method


def test_it_gives_the_runs_own_figures(estimator):
    text = methods_paragraph(estimator._state)
    for fact in (
        "1,200 documents",
        f"vocabulary of {len(estimator.vocabulary_)} words",
        "60 years, from 1901 to 1960, 58 of them with documents",
        "6 topics",
        "alternating least squares",
        f"held at {len(estimator._state.model.knots)} points",
        "below 2.5%",
        f"NumPy {np.__version__}",
    ):
        assert fact in text
    assert f"{estimator.background_share_:.0%} of the tokens" in text
    assert "lifetime" not in text


@pytest.mark.parametrize(
    ("settings", "said", "unsaid"),
    [
        ({"refine": False}, "one whitening for all periods", "passes"),
        ({"refine_from": "algorithm1", "prior_strength": 0.5}, "prior strength 0.5", "strength chosen"),
        ({"frame": "per_slice"}, "each year whitened by itself", "one whitening"),
        (
            {"kernel": "matern", "length_scale": 8.0},
            "Matérn kernels at several scales of at least 8 years",
            "radial",
        ),
        ({"method": "power", "robust": False}, "tensor power method", "down-weighted"),
        ({"drift": "none"}, "one wording for all time", "could then change"),
        ({"drift": "free"}, "interpolated linearly", "Algorithm 1"),
        ({"seeds": {"war": [3]}}, "seeded 1 topic", "After the fit"),
        ({"random_state": 7}, "seed 7", "seed 0"),
    ],
)
def test_it_follows_the_settings(fitted, settings, said, unsaid):
    text = methods_paragraph(replace(fitted, settings=fitted.settings.model_copy(update=settings)))
    assert said in text
    assert unsaid not in text


def test_it_claims_no_step_that_did_not_run(static_estimator, fitted):
    text = methods_paragraph(static_estimator._state)
    assert [word for word in ("tokenised", "removed", "period", "smooth", "dormant") if word in text] == []
    assert "tokenised" in methods_paragraph(fitted)
    assert "tokenised" not in methods_paragraph(replace(fitted, tables={}))


@pytest.mark.filterwarnings("ignore::chronotopics.ChronotopicsWarning")
def test_it_tells_of_seeds_edits_and_updates_in_their_order(tmp_path):
    letters, seeds = dated_letters(), {"Shipping": ["ship", "harb*"], "Farms": ["wheat", "barley"]}
    model = chronotopics.fit(letters[letters["year"] < 1906], 4, seeds=seeds, n_jobs=1).drop_topics([0])
    model.update_text(letters[letters["year"] >= 1906], min_df=3)
    labels = model.table("topics")["label"]
    model.name_topics({2: "Rest"}).merge_topics([[2, 1]]).save(tmp_path)
    text = methods_paragraph(Fitted.open(tmp_path))
    facts = [
        "allocation with 4 topics",
        "seeded 2 topics with chosen words, in this order: “Shipping” (ship, harb*) and “Farms” (wheat, barley)",
        "(1) dropped topic 0 (Shipping)",
        "(2) added 80 documents (1906 to 1907) by an incremental update of the expected counts (min_df=3)",
        "(3) named topic 2 “Rest”",
        f"(4) merged topics 2 (Rest) and 1 ({labels[1]})",
        f"{model.n_topics_ - 1} topics remained",
        "“Shipping” was dropped and “Farms” is in topic 0",
    ]
    assert [fact for fact in facts if fact not in text] == []


def test_its_options_repeat_the_fit():
    letters = dated_letters()
    asked = {"last_year": 1905, "extra_stop_words": "ship", "max_words": 40, "alpha0": 0.5, "max_iter": 9}
    model = chronotopics.fit(letters, 4, n_jobs=1, **asked)
    listed = methods_paragraph(model._state).partition("defaults, but for ")[2].removesuffix(".")
    options = json.loads("{" + re.sub(r"(\w+)=", r'"\1": ', listed) + "}")
    np.testing.assert_array_equal(
        chronotopics.fit(letters, 4, n_jobs=1, **options).components_, model.components_
    )


@pytest.mark.parametrize(
    ("encoder", "said"),
    [
        ({}, "(given with the counts)"),
        ({"name": "maker/small", "revision": "abc"}, "(from maker/small, revision abc)"),
        ({"name": "/home/someone/small", "revision": "abc"}, "(from small, revision abc)"),
    ],
)
def test_it_tells_of_sentence_vectors(fitted, encoder, said):
    space = Space(np.zeros(4), np.eye(9, 4), np.zeros((5, 3), int), encoder=encoder)
    text = methods_paragraph(replace(fitted, space=space))
    assert f"{said} informed its mixture too, through its 3 nearest of 9 k-means centres" in text
    assert "sentence vector" not in methods_paragraph(fitted)


def test_every_method_has_a_name():
    assert set(METHOD_NAMES) == set(Method.__args__)


def test_it_tells_of_breaks(fitted):
    settings, breaks = fitted.settings.model_copy(update={"breaks": True}), pd.DataFrame({"topic": [0, 3]})
    assert "2 sudden changes" in methods_paragraph(
        replace(fitted, settings=settings, tables={"breaks": breaks})
    )
    assert "sudden" not in methods_paragraph(fitted)
