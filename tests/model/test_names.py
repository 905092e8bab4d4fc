"""A name belongs to a topic. A names.json in the model's folder changes names, and never outlives its topics."""

import json
import shutil
from pathlib import Path

import pytest
from oracles import as_articles
from typer.testing import CliRunner

import chronotopics
from chronotopics import ChronotopicsError, ChronotopicsWarning
from chronotopics.cli.app import app
from chronotopics.corpus.planted import plant
from chronotopics.model.identity import topics_fingerprint
from chronotopics.model.names import read_names

pytestmark = pytest.mark.filterwarnings("ignore:Files that you changed")

STORED = Path(__file__).with_name("names-v1.json")
ARTICLES = as_articles(plant(900, 150, 6, 6, length=60))
EARLY = ARTICLES[ARTICLES["date"] < "1995"]


@pytest.fixture(scope="module")
def model():
    return chronotopics.fit(EARLY, 6, n_jobs=1).name_topics({5: "Own"})


@pytest.fixture
def folder(model, tmp_path):
    model.save(tmp_path / "model")
    return tmp_path / "model"


def names(folder):
    return chronotopics.load(folder).table("topics")["name"].dropna().to_dict()


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def edit_in_place(folder, text):
    own = topics_fingerprint(chronotopics.load(folder)._state.model)
    (folder.parent / "edits.yaml").write_text(f"model: {own}\n{text}")
    run("edit", folder, folder.parent / "edits.yaml", "--out", folder)


def test_the_first_format_still_reads_where_its_labels_are_the_topics(model, folder):
    stored, labels = json.loads(STORED.read_text("utf-8")), model.table("topics")["label"]
    (folder / "names.json").write_text(json.dumps(stored | {"labels": {"0": labels[0], "4": labels[4]}}))
    assert names(folder) == {0: "Diplomacy", 4: "Crème brûlée", 5: "Own"}
    shutil.copy(STORED, folder / "names.json")
    with pytest.warns(ChronotopicsWarning, match="other topics.*not used"):
        assert names(folder) == {5: "Own"}


def test_a_plain_object_written_by_hand_names_and_unnames(folder):
    (folder / "names.json").write_text('{"1": " Two\\nlines ", "5": " "}', encoding="utf-8-sig")
    assert names(folder) == {1: "Two lines"}
    assert "[Two lines]" in run("topics", folder)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "There is no file"),
        (b"topic,name", "is not JSON"),
        (b"\xff\xfe", "is not JSON"),
        (b'["War"]', "must map topic ids to names"),
        (b'{"6": "War"}', "no topic 6. The ids run from 0 to 5"),
        (b'{"0": 7}', "must be text"),
        (b'{"format_version": 2, "names": {}}', "Upgrade"),
        (b'{"n_topics": 20, "names": {}}', "for a model of 20 topics"),
        (b'{"model": "topics-0", "names": {"0": "War"}}', "made for other topics"),
    ],
)
def test_a_bad_file_gets_one_message_and_stops_no_command(model, folder, content, message):
    if content is not None:
        (folder / "names.json").write_bytes(content)
        with pytest.warns(ChronotopicsWarning, match=message):
            assert "[Own]" in run("topics", folder)
    with pytest.raises(ChronotopicsError, match=message):
        read_names(folder / "names.json", model._state)


def test_names_follow_their_topics_through_edits_in_the_same_folder(folder):
    (folder / "names.json").write_text(written := '{"0": "Mexico", "1": "Health", "2": "Trade"}')
    edit_in_place(folder, "drop: [0]")
    assert names(folder) == {0: "Health", 1: "Trade", 4: "Own"}
    assert [path.read_text() for path in folder.rglob("names.json")] == [written]


@pytest.mark.parametrize(("name", "after"), [("Commerce", {2: "Commerce", 5: "Own"}), ('""', {5: "Own"})])
def test_the_file_does_not_undo_a_later_change(folder, name, after):
    (folder / "names.json").write_text('{"2": "Trade"}')
    edit_in_place(folder, f"names: {{2: {name}}}")
    assert names(folder) == after


def test_a_refit_keeps_the_names_only_if_it_has_the_same_topics(tmp_path):
    chronotopics.fit(EARLY, 6, n_jobs=1).save(tmp_path)
    (tmp_path / "names.json").write_text('{"0": "Mexico"}')
    chronotopics.fit(EARLY[::-1], 6, n_jobs=1).save(tmp_path)
    assert names(tmp_path) == {0: "Mexico"}
    chronotopics.fit(ARTICLES, 4, n_jobs=1).save(tmp_path)
    assert names(tmp_path) == {}
    assert len(list(tmp_path.rglob("names.json"))) == 1


@pytest.mark.filterwarnings("error::chronotopics.ChronotopicsWarning")
def test_files_exported_before_an_update_still_apply(model, folder, tmp_path):
    before = topics_fingerprint(model._state.model)
    later = ARTICLES[ARTICLES["date"] >= "1995"]
    commonest = model.table("topics")["words"][0].split()[9]
    later.assign(text=later["text"] + f" {commonest}" * 40).to_csv(tmp_path / "later.csv", index=False)
    with pytest.warns(ChronotopicsWarning):
        run("update", folder, tmp_path / "later.csv")
    assert topics_fingerprint(chronotopics.load(folder)._state.model) != before
    (folder / "names.json").write_text(json.dumps({"model": before, "n_topics": 6, "names": {"0": "War"}}))
    (tmp_path / "edits.yaml").write_text(f"model: {before}\nnames: {{1: Peace}}")
    run("edit", folder, tmp_path / "edits.yaml", "--out", tmp_path / "edited")
    assert names(tmp_path / "edited") == {0: "War", 1: "Peace", 5: "Own"}
