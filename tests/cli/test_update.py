import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import chronotopics
from chronotopics import ChronotopicsError, ChronotopicsWarning
from chronotopics.cli.app import app
from chronotopics.corpus.planted import plant
from chronotopics.model import saving
from chronotopics.model.fitted import Fitted

WORDS = np.array([f"zo{first}{second}" for first in "bcdfghklmn" for second in "aeioubcdfg"])


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder, corpus = tmp_path_factory.mktemp("update"), plant(900, 100, 3, 12, length=40, drift=0.3, seed=2)
    texts = [" ".join(np.repeat(WORDS, row)) for row in corpus.counts.toarray()]
    table = pd.DataFrame({"id": range(900), "year": 2000 + corpus.times, "text": texts})
    old, new = table[table["year"] < 2010], table[table["year"] >= 2010]
    chronotopics.fit(old, 3, max_df=1.0).save(folder / "model")
    new = new.assign(text=new["text"] + " telegraph", id=[f"n{each}" for each in new["id"]], desk="news")
    pd.concat([new, new[:1].assign(year=None)]).to_csv(folder / "new.csv", index=False)
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


def update(folder, *options, source="new.csv"):
    arguments = ["update", str(folder / "model"), str(folder / source), *options]
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.filterwarnings("ignore:Set aside")
def test_the_tables_grow_and_stale_ones_go(folder):
    old = Fitted.open(folder / "model")
    old.tables["evaluation"] = pd.DataFrame({"perplexity": [1.0]})
    saving.save(old, folder / "model")
    with pytest.warns(ChronotopicsWarning, match="before this update: evaluation"):
        summary = json.loads(update(folder, "--json").stdout)
    assert (summary["last_period"], summary["calls_for_topic"]) == ("2011", False)
    new = Fitted.open(folder / "model")
    assert new.vocabulary[: -summary["n_new_words"]] == old.vocabulary
    assert "telegraph" in new.vocabulary[len(old.vocabulary) :]
    assert not list((folder / "model").rglob("evaluation*"))
    documents, n_old = new.tables["documents"], len(old.tables["documents"])
    assert documents["doc_id"].tolist() == list(range(900))
    assert documents["update"].tolist() == [0] * n_old + [1] * (900 - n_old)
    assert documents["desk"].notna().sum() == summary["n_docs"] == new.details["n_docs"] - n_old
    passages = new.tables["passages"]
    assert (passages["text"].str.contains("telegraph") == (passages["doc_id"] >= n_old)).all()
    for name in ("passages", "typical_documents", "prevalence", "top_words"):
        periods = pd.read_parquet(folder / "model" / "tables" / f"{name}.parquet")["period"]
        assert {"2000", "2011"} <= set(periods)
    assert new.tables["set_aside"][["reason", "update"]].to_numpy().tolist() == [["missing time", 1]]


@pytest.mark.filterwarnings("ignore:Set aside")
def test_the_command_and_the_method_agree_and_refuse_a_repeat(folder):
    model, before = chronotopics.load(folder / "model"), contents(folder / "model")
    update(folder, "--out", str(folder / "other"))
    assert contents(folder / "model") == before
    model.update_text(folder / "new.csv")
    np.testing.assert_array_equal(
        model.topics_at([2011]), chronotopics.load(folder / "other").topics_at([2011])
    )
    update(folder)
    pd.read_csv(folder / "new.csv")[::-1].to_parquet(folder / "again.parquet")
    after = contents(folder / "model")
    with pytest.raises(ChronotopicsError, match="in the model already"):
        update(folder, source="again.parquet")
    assert contents(folder / "model") == after != before


@pytest.mark.filterwarnings("ignore:Set aside")
def test_a_kill_while_writing_leaves_the_old_model_whole(folder):
    before = contents(folder / "model")
    script = (
        "import os, signal; from chronotopics.cli import main; from chronotopics.model import saving\n"
        "saving.write_tables = lambda *_: os.kill(os.getpid(), signal.SIGKILL)\n"
        "main()"
    )
    killed = subprocess.run(
        [sys.executable, "-c", script, "update", "model", "new.csv"], cwd=folder, check=False
    )
    assert killed.returncode == -9
    assert contents(folder / "model") == before
    assert update(folder).stdout.startswith("Added")


def test_text_without_times_is_refused(folder):
    pd.read_csv(folder / "new.csv")[["text"]].to_csv(folder / "undated.csv", index=False)
    with pytest.raises(ChronotopicsError, match="no times"):
        update(folder, source="undated.csv")
