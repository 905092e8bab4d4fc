"""`analyze`, `--topics auto`, and the ways to hand over the documents."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from oracles import as_articles
from typer.testing import CliRunner

import chronotopics
from chronotopics import ChronotopicsError, ChronotopicsWarning, analysis
from chronotopics.analysis.questions import QUESTIONS
from chronotopics.analysis.settings import QUESTION_NAMES
from chronotopics.cli.app import app
from chronotopics.corpus.dataset import Dataset
from chronotopics.corpus.planted import plant

PLANTED = plant(600, 120, 3, 6, length=40)
ARTICLES = as_articles(PLANTED)


def run(*arguments):
    result = CliRunner().invoke(app, [str(each) for each in arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("analyze")
    ARTICLES.to_csv(folder / "articles.csv", index=False)
    run("dataset", folder / "articles.csv", "--out", folder / "dataset")
    summary = json.loads(
        run("fit", folder / "dataset", "--out", folder / "model", "--topics", "auto", "--json")
    )
    assert summary["n_topics"] == 3
    assert summary["topics"][0]["half_life_unit"] == "years"
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


def test_every_question_is_known_to_the_settings_and_the_help():
    assert set(QUESTIONS) == set(QUESTION_NAMES)
    help_lines = run("analyze", "--help").splitlines()
    assert set(QUESTIONS) <= {line.split()[0] for line in help_lines if line.strip()}


def test_answers_are_printed_and_added_to_the_model(folder):
    before = chronotopics.load(folder / "model").topics_at([1992])
    text = run("analyze", folder / "model", folder / "dataset", "--ask", "bands,stability", "--refits", 2)
    assert "90% bands" in text
    assert "3 stable" in text
    text = run("analyze", folder / "model", folder / "dataset", "--ask", "drift", "--ask", "n_topics")
    assert "3 of 3 topics has changed" in text
    assert "clear gap after 3" in text
    model = chronotopics.load(folder / "model")
    np.testing.assert_array_equal(model.topics_at([1992]), before)
    assert len(model.table("stability")) == len(pd.read_csv(folder / "model/tables/drift.csv")) == 3


def test_text_a_dataset_and_a_matrix_give_one_answer(folder):
    printed = run("analyze", folder / "model", folder / "articles.csv", "--ask", "drift", "--json")
    expected = [row["z"] for row in json.loads(printed)["drift"]]
    model = chronotopics.load(folder / "model")
    counts = Dataset.open(folder / "dataset").counts()
    for table in (
        analysis.drift_test(folder / "model", folder / "dataset"),
        analysis.drift_test(model, ARTICLES),
        analysis.drift_test(model, counts, times=1990 + PLANTED.times),
    ):
        assert table["z"].tolist() == pytest.approx(expected)


def test_a_wrong_request_names_its_cause_and_changes_nothing(folder):
    run("dataset", folder / "articles.csv", "--out", folder / "other", "--max-words", 50)
    manifest = (folder / "model/chronotopics.json").read_text()
    for arguments, cause in (
        (["--ask", "drift"], "needs the words of the documents"),
        ([folder / "other", "--ask", "drift"], "are not the model's"),
        (["--ask", "drfit"], "'drift'"),
        (["--level", 90], "level is 90"),
    ):
        with pytest.raises(ChronotopicsError, match=cause):
            run("analyze", folder / "model", *arguments)
    assert (folder / "model/chronotopics.json").read_text() == manifest


def test_other_documents_than_the_models_bring_a_warning(original):
    with pytest.warns(ChronotopicsWarning, match="fitted on 600 documents, and these are 400"):
        analysis.drift_test(original / "model", ARTICLES[:400])


def test_a_matrix_needs_its_times_and_text_has_its_own(original):
    model = chronotopics.TemporalLDA(3).fit(PLANTED.counts, times=PLANTED.times)
    with pytest.raises(ChronotopicsError, match="Give `times`"):
        analysis.drift_test(model, PLANTED.counts)
    with pytest.raises(ChronotopicsError, match="cannot count text"):
        analysis.drift_test(model, original / "articles.csv")
    with pytest.raises(ChronotopicsError, match="describe the rows of a matrix"):
        analysis.drift_test(original / "model", ARTICLES, times=PLANTED.times)
    with pytest.raises(ChronotopicsError, match="Give a fitted"):
        analysis.drift_test(PLANTED.counts, model)
