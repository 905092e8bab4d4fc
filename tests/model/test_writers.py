"""Several programs at one model folder, a disk that fills, and files that are damaged."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from oracles import as_articles

import chronotopics
from chronotopics import ChronotopicsError
from chronotopics.analysis import questions
from chronotopics.cli.app import app
from chronotopics.corpus.planted import plant
from chronotopics.model import migrations, saving
from chronotopics.model.fitted import Fitted


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder, table = tmp_path_factory.mktemp("writers"), as_articles(plant(300, 60, 2, 6, length=40))
    chronotopics.fit(table[:200], 2, n_jobs=1).save(folder / "model")
    table[200:250].to_csv(folder / "first.csv", index=False)
    table[250:].to_csv(folder / "second.csv", index=False)
    return folder


@pytest.fixture
def model(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy") / "model"


def update(model, name):
    app(["update", str(model), str(model.parent / name), "--workers", "1"], standalone_mode=False)


def n_docs(model):
    return len(Fitted.open(model).tables["documents"])


def test_two_updates_at_once_both_count(model):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(update, [model, model], ["first.csv", "second.csv"]))
    assert n_docs(model) == 300
    assert not list(model.parent.glob(".*"))


def test_an_analysis_cannot_undo_an_update(model, monkeypatch):
    def answer_during_an_update(*arguments, answer=questions.answer):
        update(model, "first.csv")
        return answer(*arguments)

    monkeypatch.setattr(questions, "answer", answer_during_an_update)
    with pytest.raises(ChronotopicsError, match="Something else changed"):
        app(["analyze", str(model), "--ask", "forecast"], standalone_mode=False)
    assert n_docs(model) == 250


def test_an_opened_model_is_saved_back_until_something_else_writes_there(model):
    mine, theirs = chronotopics.load(model), chronotopics.load(model)
    theirs.save(model)
    theirs.save(model)
    with pytest.raises(ChronotopicsError, match="Something else changed"):
        mine.save(model)
    mine.save(model.with_name("elsewhere"))


def test_a_reader_never_mixes_two_models(model, monkeypatch):
    old = Fitted.open(model)
    waiting = [
        replace(old, model=replace(old.model, wording=old.model.wording / 2), details={"title": "new"})
    ]

    def read_then_replace(*arguments, read=migrations.read_record):
        found = read(*arguments)
        if waiting:
            saving.save(waiting.pop(), model)
        return found

    monkeypatch.setattr(migrations, "read_record", read_then_replace)
    found = Fitted.open(model)
    assert found.details["title"] == "new"
    np.testing.assert_array_equal(found.model.wording, old.model.wording / 2)


HOLDER = """
import sys
from chronotopics.storage.atomic import atomic_folder
with atomic_folder(sys.argv[1], "model", 1):
    print("holding", flush=True)
    sys.stdin.read()
"""


def test_a_writer_waits_for_another_process_and_clears_up_if_that_is_killed(model):
    opened, pipes = Fitted.open(model), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        ThreadPoolExecutor(1) as pool,
        subprocess.Popen([sys.executable, "-c", HOLDER, model], **pipes) as holder,
    ):
        assert holder.stdout.readline().strip() == b"holding"
        save = pool.submit(saving.save, replace(opened, details={"title": "after"}), model)
        with pytest.raises(TimeoutError):
            save.result(1)
        holder.kill()
        save.result(60)
    assert Fitted.open(model).details["title"] == "after"
    assert not list(model.parent.glob(".*"))


def test_a_disk_with_no_room_names_the_folder_and_keeps_the_model(model):
    resource = pytest.importorskip("resource")
    opened, limits = Fitted.open(model), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(ChronotopicsError) as caught:
            saving.save(opened, model)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert str(caught.value).startswith(f"Cannot write {model}: ")
    assert n_docs(model) == 200
    assert not list(model.parent.glob(".*"))


@pytest.mark.parametrize("kept", [0, 0.5])
@pytest.mark.parametrize(
    "name",
    [
        "parameters.parquet",
        "vocabulary.parquet",
        "fingerprints.parquet",
        "tables/documents.parquet",
        "preprocessing.json",
        "chronotopics.json",
    ],
)
def test_a_file_that_was_cut_short_is_named(model, name, kept):
    content = (model / name).read_bytes()
    (model / name).write_bytes(content[: int(kept * len(content))])
    with pytest.raises(ChronotopicsError, match=name):
        chronotopics.load(model)


def test_a_changed_byte_a_missing_entry_and_another_models_words_are_noticed(model):
    pd.DataFrame({"word": ["one"]}).to_parquet(model / "vocabulary.parquet")
    with pytest.raises(ChronotopicsError, match="has 1 words"):
        chronotopics.load(model)
    content = bytearray((model / "fingerprints.parquet").read_bytes())
    content[500] ^= 1
    (model / "fingerprints.parquet").write_bytes(content)
    with pytest.raises(ChronotopicsError, match=r"fingerprints\.parquet is damaged"):
        chronotopics.load(model)
    manifest = json.loads((model / "chronotopics.json").read_text())
    del manifest["axis"]
    (model / "chronotopics.json").write_text(json.dumps(manifest))
    with pytest.raises(ChronotopicsError, match=r"chronotopics\.json is damaged.*lacks 'axis'"):
        chronotopics.load(model)
