import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import as_articles

import chronotopics
from chronotopics import ChronotopicsError, ChronotopicsWarning, TensorLDA
from chronotopics.corpus.planted import plant
from chronotopics.model.tables import relevance_factors, top_word_ids

PLANTED = plant(900, 150, 3, 70, length=40)
ARTICLES = as_articles(PLANTED, 1900).assign(author="=cmd()")


@pytest.fixture(scope="module")
def model():
    return chronotopics.fit(ARTICLES, 3, kernel="matern", period="year")


def test_a_saved_model_comes_back_whole(model, tmp_path):
    model.save(tmp_path / "model")
    loaded = chronotopics.load(tmp_path / "model")
    assert (type(loaded), loaded.get_params()) == (type(model), model.get_params())
    np.testing.assert_array_equal(loaded.topics_at([1900, 1933]), model.topics_at([1900, 1933]))
    pd.testing.assert_frame_equal(loaded.transform_text(ARTICLES[:9]), model.transform_text(ARTICLES[:9]))
    for name in ("topics", "top_words", "prevalence", "documents", "typical_documents", "passages"):
        pd.testing.assert_frame_equal(loaded.table(name), model.table(name))
    assert {path.suffix for path in (tmp_path / "model").rglob("*.*")} == {".parquet", ".json", ".csv"}
    assert ",'=cmd()," in (tmp_path / "model/tables/documents.csv").read_text("utf-8")


def test_a_static_model_keeps_its_class(tmp_path):
    static = TensorLDA(3, refine=False, method="power").fit(PLANTED.counts)
    static.save(tmp_path / "model")
    loaded = chronotopics.load(tmp_path / "model")
    assert (type(loaded), loaded.get_params()) == (TensorLDA, static.get_params())
    np.testing.assert_array_equal(loaded.transform(PLANTED.counts), static.transform(PLANTED.counts))
    with pytest.raises(ChronotopicsError, match="fitted on a matrix"):
        loaded.transform_text(["some text"])


def test_format_1_still_opens():
    folder = Path(__file__).parents[1] / "stored" / "model-v1"
    stored = chronotopics.load(folder)
    for name, column in (("top_words", "probability"), ("prevalence", "smooth")):
        written = pd.read_parquet(folder / "tables" / f"{name}.parquet")
        np.testing.assert_allclose(stored.table(name)[column], written[column], rtol=1e-5)
    passages, documents = stored.table("passages"), stored.table("documents")
    again = stored.transform_text(passages[["time", "text"]])
    assert again["main_topic"].tolist() == documents["main_topic"][passages["doc_id"]].tolist()
    with pytest.raises(ChronotopicsError, match="already"):
        stored.update_text(passages[["time", "text"]])


def test_a_topic_has_one_id_in_every_table(model):
    documents, passages = model.table("documents"), model.table("passages")
    assert documents["source_id"].tolist() == ARTICLES["id"].tolist()
    assert documents["main_topic"][passages["doc_id"]].tolist() == passages["topic"].tolist()
    assert passages["text"].tolist() == ARTICLES["text"][passages["doc_id"]].tolist()
    shares = documents[model.get_feature_names_out()]
    np.testing.assert_allclose(shares, model.transform_text(ARTICLES)[shares.columns], atol=1e-5)
    np.testing.assert_allclose(shares.mean(), model.table("topics")["share"], atol=0.02)
    first = model.top_words(1, times=[1950])
    assert first["word"].tolist() == [
        model.vocabulary_[word] for word in model.topics_at([1950])[0].argmax(1)
    ]


@given(st.integers(1890, 1980))
def test_the_table_of_top_words_agrees_with_topics_at(model, year):
    with warnings.catch_warnings(action="ignore"):  # some years lie outside the span
        table = model.top_words(5, times=[year])
    columns = [model.vocabulary_.index(word) for word in table["word"]]
    np.testing.assert_allclose(
        table["probability"], model.topics_at([year])[0, table["topic"], columns], rtol=1e-4
    )


@given(st.lists(st.integers(1890, 1980), min_size=1, max_size=5), st.integers(1, 200), st.floats(0, 1))
def test_top_words_are_those_of_a_full_sort(model, years, n_words, relevance):
    core = model._state.model
    ids, probabilities = top_word_ids(core, np.array(years), n_words, relevance)
    topics = core.topics_at(np.array(years))
    scores = topics * relevance_factors(core, relevance)
    np.testing.assert_allclose(
        np.take_along_axis(scores, ids, 2), -np.sort(-scores)[..., :n_words], rtol=1e-5
    )
    np.testing.assert_allclose(probabilities, np.take_along_axis(topics, ids, 2), rtol=1e-5)


def test_new_text_gets_a_note_on_each_assumption(model):
    new = pd.DataFrame(
        {"year": [1950, 2030, 1950], "text": [*ARTICLES["text"][:2], "wholly unknown vocabulary"]}
    )
    with pytest.warns(ChronotopicsWarning):
        table = model.transform_text(new)
    assert table["note"].tolist() == [
        "",
        "after the last period, so the topics of 1969 were used",
        "no known words, so the mixture is the prior",
    ]
    np.testing.assert_allclose(table[model.get_feature_names_out()].sum(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize("blank", [None, "", " ", np.nan, pd.NaT])
def test_a_blank_time_column_counts_as_none(model, blank):
    undated = ARTICLES[["text"]][:3]
    table = model.transform_text(undated.assign(year=blank))
    assert set(table["note"]) == {"no time, so the time-averaged topics were used"}
    shares = model.get_feature_names_out()
    np.testing.assert_array_equal(table[shares], model.transform_text(undated)[shares])
    with pytest.raises(ChronotopicsError, match="have no times"):
        model.update_text(undated.assign(year=blank))
