"""The `analysis` target, on a run whose number of topics a job has to settle."""

import re
import subprocess
import sys

import pandas as pd
from oracles import as_articles

import chronotopics
from chronotopics import analysis
from chronotopics.corpus.planted import plant

ARTICLES = as_articles(plant(600, 120, 3, 6, length=40))


def snakemake(folder, *arguments):
    config = [
        "corpus=news.csv",
        "n_topics=auto",
        "evaluate=false",
        "analysis={questions: [drift, n_topics, regression], formula: 'bs(time, df=3)'}",
    ]
    command = [sys.executable, "-m", "chronotopics", "run", "--cores", "2", *arguments, "--config", *config]
    result = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert result.returncode == 0, result.stdout
    return set(re.findall(r"^(?:local)?rule (\w+):", result.stdout, re.M))


def test_auto_and_the_questions_give_the_librarys_answers(tmp_path):
    ARTICLES.to_csv(tmp_path / "news.csv", index=False)
    assert {"choose_n_topics", "ask", "report_answers"} <= snakemake(tmp_path, "analysis")
    run = tmp_path / "results/news/default"
    model = chronotopics.load(run / "model")
    assert model.n_topics_ == model.table("n_topics")["n_topics"][0] == 3
    assert (run / "stages/n_topics/n_topics.png").stat().st_size > 10_000
    pd.testing.assert_frame_equal(
        pd.read_parquet(run / "analysis/drift/drift.parquet"), analysis.drift_test(model, ARTICLES), rtol=1e-4
    )
    assert "3 of 3 topics" in (run / "analysis/drift/answer.txt").read_text("utf-8")
    expected = analysis.regress(model, "bs(time, df=3)")
    found = pd.read_parquet(run / "analysis/regression/regression.parquet")[expected.columns]
    pd.testing.assert_frame_equal(found, expected, atol=1e-3)
    assert not (run / "analysis/bands").exists()
    assert "<html" in (run / "analysis/index.html").read_text("utf-8")
    assert snakemake(tmp_path, "--dry-run") == {"write_report", "all"}
