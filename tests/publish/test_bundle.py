"""A bundle rebuilds its study in an empty folder, and holds the text only on request."""

import shutil
import subprocess
import sys

import pandas as pd
import pytest
import yaml
from oracles import as_articles
from typer.testing import CliRunner

from chronotopics import ChronotopicsError, ChronotopicsWarning
from chronotopics.cli.app import app
from chronotopics.corpus.planted import plant
from chronotopics.model.fitted import Fitted
from chronotopics.model.identity import topics_fingerprint

PLANTED = plant(500, 120, 4, 12, length=40)
TEXTS = as_articles(PLANTED)[["text"]].assign(year=2000 + PLANTED.times, side=["left", "right"] * 250)
WORDS = pd.Series(" ".join(TEXTS["text"]).split()).value_counts().index


def run(line):
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle")
    TEXTS.to_csv(folder / "texts.csv", index=False)
    (folder / "stop.txt").write_text(WORDS[0])
    (folder / "same.csv").write_text(f"{WORDS[40]},{WORDS[41]}\n")
    (folder / "seeds.yaml").write_text(f"first: [{WORDS[1]}]")
    (folder / "subjects.yaml").write_text(f"Own: [{WORDS[2]}, {WORDS[3]}]")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        run(
            "fit texts.csv --out m --topics 4 --subtopics 0 --seeds seeds.yaml "
            "--stop-words stop.txt --variants same.csv"
        )
        run("analyze m --ask forecast")
        fingerprint = topics_fingerprint(Fitted.open("m").model)
        (folder / "edits.yaml").write_text(f"model: {fingerprint}\nmerge: [[2, 3]]\nnames: {{1: Trade}}")
        run("edit m edits.yaml --out model")
        run("track model texts.csv --subjects subjects.yaml --sheet sheet.csv --sheet-size 60")
        sheet = pd.read_csv("sheet.csv")
        sheet.assign(Own=1 * sheet["passage"].str.contains(WORDS[2]), note="secret").to_csv(
            "sheet.csv", index=False
        )
        run("track model texts.csv --subjects subjects.yaml --codes sheet.csv --out answers")
        run("analyze model texts.csv --ask leaders --by side --where period=2002..2011 --out answers")
    return folder


@pytest.fixture
def folder(original, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(original, tmp_path / "copy"))
    return tmp_path / "copy"


def test_it_holds_the_choices_and_the_text_only_on_request(folder, original):
    with pytest.warns(ChronotopicsWarning, match="before an edit"):
        run("bundle model texts.csv --out study")
    config = yaml.safe_load((folder / "study/config.yaml").read_text())
    assert list(config["questions"]) == ["track", "track_2", "leaders"]
    assert (config["model"]["n_topics"], config["model"]["seeds"]) == (4, {"first": [WORDS[1]]})
    assert list(config["expected"]["files"]) == ["input/texts.csv"]
    held = " ".join(path.read_text() for path in (folder / "study").rglob("*") if path.is_file())
    assert not any(each in held for each in (*TEXTS["text"], "secret", str(original), str(folder)))
    with pytest.warns(ChronotopicsWarning):
        run("bundle model texts.csv --out study --with-text")
    assert (folder / "study/input/texts.csv").read_bytes() == (folder / "texts.csv").read_bytes()


def test_another_input_is_refused(folder):
    TEXTS[1:].to_csv("other.csv", index=False)
    with pytest.raises(ChronotopicsError, match="499 documents, and the model had 500"):
        run("bundle model other.csv --out study")
    with pytest.raises(ChronotopicsError, match="Give the input"):
        run("bundle model --out study --with-text")
    assert not (folder / "study").exists()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*before an edit")
def test_it_rebuilds_every_table_and_figure_in_an_empty_folder(folder, tmp_path):
    run("bundle model texts.csv --out study")
    there = shutil.move(folder / "study", tmp_path / "empty")
    command = [sys.executable, "-m", "snakemake", "--cores", "1"]
    assert (
        "There is no input/texts.csv"
        in subprocess.run(command, cwd=there, capture_output=True, text=True).stderr
    )
    (there / "input").mkdir()
    shutil.copy(folder / "texts.csv", there / "input")
    subprocess.run(command, cwd=there, check=True)
    results = there / "results"
    assert "Every file has its checksum.\nEvery topic has" in (results / "check.txt").read_text()
    pairs = {
        "model/tables": "model/tables",
        "answers/track": "answers/track_2",
        "answers/leaders": "answers/leaders",
    }
    for first, again in pairs.items():
        for name in ("topics", "prevalence", "documents") if "model" in first else ("*",):
            files = list((folder / first).glob(f"{name}.parquet"))
            assert files
            for file in files:
                pd.testing.assert_frame_equal(
                    *map(pd.read_parquet, (file, results / again / file.name)), atol=1e-4
                )
    assert (results / "answers/leaders/adoption.pdf").is_file()
    assert "Trade" in (results / "model/tables/topics.csv").read_text()
    assert (results / "index.html").is_file()
