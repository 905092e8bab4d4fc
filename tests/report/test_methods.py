from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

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
    assert "first shares over time" in text
    assert "lifetime" in text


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


def test_it_tells_of_updates(fitted):
    updated = replace(fitted, tables={"updates": pd.DataFrame({"n_docs": [30, 12]})})
    assert "42 were added after that fit, in 2 incremental updates" in methods_paragraph(updated)


def test_it_tells_of_edits(fitted):
    edits = [{"merge": [[0, 1, 2]], "split": [], "drop": [3]}]
    text = methods_paragraph(replace(fitted, details=fitted.details | {"edits": edits}))
    assert "allocation with 9 topics" in text
    assert "merged and dropped, which left 6" in text


def test_every_method_has_a_name():
    assert set(METHOD_NAMES) == set(Method.__args__)


def test_it_tells_of_breaks(fitted):
    settings, breaks = fitted.settings.model_copy(update={"breaks": True}), pd.DataFrame({"topic": [0, 3]})
    assert "2 sudden changes" in methods_paragraph(
        replace(fitted, settings=settings, tables={"breaks": breaks})
    )
    assert "sudden" not in methods_paragraph(fitted)
