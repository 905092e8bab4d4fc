"""A study from its published files: seeds, edits, and the readers' sheets."""

import re
import subprocess
import sys

import pandas as pd
import yaml
from oracles import as_articles

import chronotopics
from chronotopics.corpus.planted import plant
from chronotopics.model.identity import topics_fingerprint

ARTICLES = as_articles(plant(900, 150, 4, 6, length=40))
CONFIG = """
corpus: news.csv
n_topics: 4
evaluate: false
seeds: seeds.yaml
edits: edits.yaml
analysis: {questions: [intrusion], sheets: my sheets}
"""


def snakemake(folder, *arguments):
    command = [sys.executable, "-m", "chronotopics", "run", "analysis", "--cores", "1", *arguments]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    result = subprocess.run([*command, "--configfile", "study.yaml"], cwd=folder, **options)
    return set(re.findall(r"^(?:local)?rule (\w+):", result.stdout, re.M)), result.stdout


def test_seeds_and_edits_are_replayed_and_sheets_are_scored(tmp_path):
    words = chronotopics.fit(ARTICLES, 4, n_jobs=1).table("topics")["label"]
    files = {name: tmp_path / f"{name}.yaml" for name in ("study", "seeds", "edits")}
    files["seeds"].write_text(f"zeta: [{words[3]}]\nalpha: [{words[2]}]")
    seeded = chronotopics.fit(ARTICLES, 4, seeds=str(files["seeds"]), n_jobs=1)
    edits = (
        f"model: {topics_fingerprint(seeded._state.model)}\nnames: {{3: Rest}}\nmerge: [[3, 2]]\nsplit: [1]"
    )
    files["edits"].write_text(edits)
    files["study"].write_text(CONFIG)
    ARTICLES.to_csv(tmp_path / "news.csv", index=False)

    output, run = snakemake(tmp_path)[1], tmp_path / "results/news/default"
    assert (run / "analysis/index.html").exists(), output
    found = chronotopics.load(run / "model").table("topics")
    expected = seeded.split_topic(1, ARTICLES).merge_topics([[3, 2]]).table("topics")
    assert found["name"].dropna().tolist() == ["zeta", "alpha", "Rest"]
    pd.testing.assert_frame_equal(found[["label", "share"]], expected[["label", "share"]], atol=1e-3)
    assert snakemake(tmp_path, "--dry-run")[0] == set()

    assert chronotopics.load(run / "model").seeds == yaml.safe_load(files["seeds"].read_text())

    (run / "model/names.json").write_text('{"2": "Typed"}')
    assert snakemake(tmp_path)[0] == {"report_answers", "analysis"}
    assert "Typed" in (run / "analysis/index.html").read_text("utf-8")

    key = pd.read_csv(tmp_path / "my sheets/key.csv")
    key.assign(answer=key["intruder"]).to_csv(tmp_path / "my sheets/filled/reader.csv")
    assert snakemake(tmp_path)[0] == {"ask", "report_answers", "analysis"}
    assert pd.read_parquet(run / "analysis/intrusion/intrusion.parquet")["n_found"].sum() == len(key)

    files["edits"].write_text("model: topics-0\ndrop: [0]")
    rules, output = snakemake(tmp_path)
    assert rules == {"write_model"}
    assert "was made for a model with other topics" in output
    assert chronotopics.load(run / "model").table("topics")["name"][0] == "zeta"

    files["seeds"].write_text(f"alpha: [{words[2]}]\nzeta: [{words[3]}]")
    rules = snakemake(tmp_path, "--dry-run")[0]
    assert ("refine" in rules, "pooled_moments" in rules) == (True, False)
