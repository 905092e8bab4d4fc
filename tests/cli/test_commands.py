"""`fit`, `topics` and `transform`."""

import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from oracles import as_articles
from typer.testing import CliRunner

import chronotopics
from chronotopics import ChronotopicsError
from chronotopics.cli.app import app
from chronotopics.corpus.planted import plant

ARTICLES = as_articles(plant(600, 120, 3, 6, length=40))


def run(*arguments):
    result = CliRunner().invoke(app, [str(each) for each in arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    ARTICLES.to_csv(folder / "articles.csv", index=False)
    summary = json.loads(
        run("fit", folder / "articles.csv", "--out", folder / "model", "--topics", 3, "--json")
    )
    assert (summary["n_docs"], len(summary["topics"])) == (600, 3)
    return folder


def test_fit_gives_the_librarys_numbers_from_a_file_or_a_dataset(folder):
    run("dataset", folder / "articles.csv", "--out", folder / "dataset")
    run("fit", folder / "dataset", "--out", folder / "again", "--topics", 3, "--workers", 1)
    expected = chronotopics.fit(ARTICLES, 3).topics_at([1992])
    for name in ("model", "again"):
        np.testing.assert_array_equal(chronotopics.load(folder / name).topics_at([1992]), expected)
    with pytest.raises(ChronotopicsError, match="stem cannot apply"):
        run("fit", folder / "dataset", "--out", folder / "again", "--stem")


def test_topics_by_period_and_relevance(folder):
    printed = run("topics", folder / "model", "--period", 1992, "--relevance", 0.3, "--words", 4, "--json")
    expected = chronotopics.load(folder / "model").top_words(4, times=[1992], relevance=0.3)
    assert [row["word"] for row in json.loads(printed)] == expected["word"].tolist()
    lines = run("topics", folder / "model").splitlines()
    assert [line.split()[0] for line in lines[:4]] == ["topic", "0", "1", "2"]
    assert "leave out the background" in lines[4]
    assert len(run("topics", folder / "model", "--topic", 1).splitlines()) == 1 + 6
    with pytest.raises(ChronotopicsError, match="ids run from 0 to 2"):
        run("topics", folder / "model", "--topic", 3)


def test_transform_lists_what_it_set_aside(folder):
    new = ARTICLES[:5].assign(text=[*ARTICLES["text"][:4], ""])
    new.to_csv(folder / "new.csv", index=False)
    with pytest.warns(chronotopics.ChronotopicsWarning):
        run("transform", folder / "model", folder / "new.csv", "--out", folder / "mixtures.csv")
    columns = ["topic_0", "topic_1", "topic_2"]
    fitted = pd.read_parquet(folder / "model/tables/documents.parquet")[columns]
    np.testing.assert_allclose(pd.read_csv(folder / "mixtures.csv")[columns], fitted[:4], atol=1e-5)
    assert len(pd.read_csv(folder / "mixtures.set_aside.csv")) == 1
    printed = pd.read_csv(io.StringIO(run("transform", folder / "model", folder / "articles.csv")))
    np.testing.assert_allclose(printed[columns], fitted, atol=1e-5)


def test_three_documents_in_each_of_two_years(tmp_path):
    texts = ["cats purr cats sleep cats hunt mice", "ships sail ships sink ships carry cargo"] * 3
    pd.DataFrame({"year": [2019] * 3 + [2020] * 3, "text": texts}).to_csv(tmp_path / "six.csv", index=False)
    with pytest.warns(chronotopics.ChronotopicsWarning, match="(?i)duplicate|cop|same"):
        run("fit", tmp_path / "six.csv", "--out", tmp_path / "model", "--topics", 2)
    table = pd.read_csv(tmp_path / "model/tables/prevalence.csv").query("topic == 0")
    assert table[["period", "n_docs"]].to_numpy().tolist() == [[2019, 3], [2020, 3]]
    assert set(chronotopics.load(tmp_path / "model").top_words(1)["word"]) == {"cats", "ships"}


def test_an_error_is_one_line_with_no_traceback_unless_asked(folder):
    def fail(*options):
        arguments = [*options, "fit", str(folder / "articles.csv"), "--out", str(folder)]
        result = subprocess.run(
            [sys.executable, "-m", "chronotopics", *arguments], capture_output=True, text=True
        )
        assert result.returncode == 1
        return result.stderr

    assert fail().splitlines() == [
        f"error: {folder} exists and is not a chronotopics model, so it was left alone. Choose a new or empty folder."
    ]
    assert "Traceback" in fail("--traceback")


def test_help_loads_no_science():
    code = "import sys, chronotopics.cli.app; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"numpy", "pandas", "numba", "pydantic", "sklearn"} & set(loaded)


def test_the_commands_own_columns_in_the_input_are_kept_under_other_names(folder):
    ARTICLES[:3].assign(topic_0="a", topic_0_original="b", note="c").to_csv(folder / "own.csv", index=False)
    row = json.loads(run("transform", folder / "model", folder / "own.csv", "--json"))[0]
    assert [row[name] for name in ("topic_0_original_original", "topic_0_original", "note_original")] == list(
        "abc"
    )


def test_explore_does_not_overwrite_a_file_that_is_no_page(folder):
    with pytest.raises(ChronotopicsError, match=r"must end in \.html"):
        run("explore", folder / "model", "--out", folder / "articles.csv")
    assert len(pd.read_csv(folder / "articles.csv")) == 600
