import re

import numpy as np
import pandas as pd
import pytest

import chronotopics
from chronotopics.corpus.readers import text_sources
from chronotopics.corpus.text import word_runs
from chronotopics.fitting.batches import update_with_text
from chronotopics.model import phrase_counts
from chronotopics.model.fitted import Fitted

PIECES = [
    *("Social Security", "social-security", "social. Security", "social reform", "United \tStates", "united"),
    *("war on terror", "of the", "states", "tariff", "wheat", "harbour", "railway", "treaty", "navy"),
]


@pytest.fixture(scope="module")
def speeches():
    rng = np.random.default_rng(0)
    texts = [", ".join(rng.choice(PIECES, 25)) for _ in range(240)]
    return pd.DataFrame({"text": texts, "year": np.repeat(np.arange(1901, 1913), 20)})


def assert_counted(fitted, speeches):
    counts = fitted.phrase_counts.set_index(["phrase", "period"])["count"]
    for phrase in counts.index.levels[0]:
        pattern = re.compile(r"\b" + r"[\s-]+".join(phrase.split()) + r"\b", re.IGNORECASE)
        truth = speeches["text"].map(pattern.findall).str.len().groupby(speeches["year"]).sum()
        assert counts[phrase].to_dict() == truth[truth > 0].to_dict(), phrase


def test_the_counts_are_the_texts_in_batches_after_saving_and_after_an_update(
    speeches, tmp_path, monkeypatch
):
    monkeypatch.setattr(phrase_counts, "BATCH_CHARACTERS", 2000)
    monkeypatch.setattr(text_sources, "BATCH_CHARACTERS", 9000)
    monkeypatch.setattr(word_runs, "RUNS_AT_ONCE", 3000)
    model = chronotopics.fit(speeches[:200], 2, n_jobs=1, phrases=True, keep_repeated=True, max_df=1.0)
    model.save(tmp_path / "model")
    fitted = Fitted.open(tmp_path / "model")
    assert "united_states" in fitted.words
    found = set(fitted.phrase_counts["phrase"])
    assert {each for each in found if " " in each} == {
        *("social security", "social reform", "united states", "war on terror")
    }
    assert "united" in found
    assert_counted(fitted, speeches[:200])
    assert_counted(update_with_text(fitted, speeches[200:]), speeches)
    counts = np.random.default_rng(0).poisson(2, (30, model._state.model.n_words))
    assert model.update(counts, times=[1913] * 30)._state.phrase_counts is None
