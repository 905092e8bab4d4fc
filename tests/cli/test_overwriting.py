"""A write replaces only what chronotopics wrote and can make again. Anything else is kept, or takes --force."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from oracles import as_articles

import chronotopics
from chronotopics import ChronotopicsError, ChronotopicsWarning
from chronotopics.cli.app import app
from chronotopics.corpus import build_dataset
from chronotopics.corpus.planted import plant
from chronotopics.corpus.sources import fetch_sotu
from chronotopics.publish.release import publish_dataset
from chronotopics.publish.settings import ReleaseSettings

pytestmark = pytest.mark.filterwarnings("ignore::chronotopics.ChronotopicsWarning")
STORED = Path(__file__).parents[1] / "stored"
FIT = "fit old.csv --topics 3 --workers 1 --out model"
WORK = {
    "1 update": "update model new.csv --workers 1",
    "1 round of edits": "edit model edits.yaml --out model",
    r"answers \(forecast": "analyze model --ask forecast",
}


def run(line):
    app(line.split(), standalone_mode=False)


def snapshot(folder="."):
    return {path: path.read_bytes() for path in sorted(Path(folder).rglob("*")) if path.is_file()}


def refused(line, message):
    before = snapshot()
    with pytest.raises(ChronotopicsError, match=message):
        run(line)
    assert snapshot() == before


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder, table = tmp_path_factory.mktemp("overwriting"), as_articles(plant(300, 60, 2, 6, length=40))
    table[:250].to_csv(folder / "old.csv", index=False)
    table[250:].to_csv(folder / "new.csv", index=False)
    (folder / "edits.yaml").write_text("names: {0: Trade}")
    chronotopics.fit(folder / "old.csv", 2, n_jobs=1).save(folder / "model")
    return folder


@pytest.fixture(autouse=True)
def _here(original, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(original, tmp_path / "copy"))


@pytest.mark.parametrize("work", WORK)
def test_no_other_model_takes_the_place_of_one_with_work_in_it(work):
    shutil.copytree("model", "plain")
    Path("other.yaml").write_text("names: {1: War}")
    run(WORK[work])
    refused(FIT, f"holds {work}.*--force")
    refused("edit plain other.yaml --out model", f"holds {work}")
    with pytest.raises(ChronotopicsError, match="force=True"):
        chronotopics.load("plain").save("model")
    chronotopics.load("plain").save("model", force=True)
    assert list(snapshot("model/tables").values()) == list(snapshot("plain/tables").values())
    run(FIT)


def test_force_and_the_same_steps_again_are_no_loss():
    for line in ("update model new.csv --out next", "edit next edits.yaml --out last") * 2:
        run(line)
    refused("update model new.csv --out last", "1 round of edits")
    run("update model new.csv --out last --force")
    run(FIT.replace("model", "last --force"))
    assert chronotopics.load("last").n_topics_ == 3


def test_a_model_of_the_first_release_is_guarded_too():
    shutil.copytree(STORED / "model-v1-analysed", "first")
    Path("first/tables/mine.csv").write_text("mine")
    refused(FIT.replace("model", "first"), "1 update and answers")
    run(FIT.replace("model", "first --force"))
    assert Path("first/tables/mine.csv").read_text() == "mine"
    assert not {"drift.csv", "kept"} & {path.name for path in Path("first").rglob("*")}


def test_answers_that_an_update_outdates_are_put_aside():
    run("analyze model --ask forecast")
    answer = Path("model/tables/forecast.csv").read_bytes()
    with pytest.warns(ChronotopicsWarning, match="kept in model/kept/1: tables/forecast.csv"):
        run("update model new.csv")
    assert Path("model/kept/1/tables/forecast.csv").read_bytes() == answer
    assert not Path("model/tables/forecast.csv").exists()


def test_a_user_s_files_outlive_every_write():
    mine = {
        "tables/codes.csv": "a",
        "notes/2020/b.txt": "b",
        "tables/topics.csv": "c",
        "tables/forecast.csv": "d",
    }
    for name, text in mine.items():
        Path("model", name).parent.mkdir(parents=True, exist_ok=True)
        Path("model", name).write_text(text)
    Path("model/tables/link").symlink_to("../../new.csv")
    Path("model/tables/empty").mkdir()
    with pytest.warns(
        ChronotopicsWarning, match="kept in model/kept/1: tables/forecast.csv, tables/topics.csv"
    ):
        run("analyze model --ask forecast")
    run(f"{FIT} --force")
    places = [*list(mine)[:2], *(f"kept/1/{name}" for name in list(mine)[2:])]
    assert [Path("model", name).read_text() for name in places] == list(mine.values())
    assert (Path("model/tables/link").is_symlink(), Path("model/tables/empty").is_dir()) == (True, True)
    assert len(pd.read_csv("model/tables/topics.csv")) == 3


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("transform model new.csv", "a.csv"),
        ("transform model new.csv", "a.parquet"),
        ("explore model", "a.html"),
    ],
)
def test_a_file_is_replaced_only_if_the_command_wrote_it(command, name):
    Path(name).write_text("years of work")
    refused(f"{command} --out {name}", "left alone.*--force")
    run(f"{command} --out {name} --force")
    run(FIT)
    earlier = Path(name).read_bytes()
    run(f"{command} --out {name}")
    assert Path(name).read_bytes() != earlier


def test_transform_spares_its_input_the_model_and_added_codes():
    refused("transform model new.csv --out old.csv", "left alone")
    refused("transform model new.csv --out new.csv --force", "overwrite the input")
    refused("transform model new.csv --out model/tables/documents.parquet --force", "a part of")
    shutil.copy("old.csv", "b.set_aside.csv")
    refused("transform model new.csv --out b.csv", r"b\.set_aside\.csv exists")
    run("transform model new.csv --out a.csv")
    pd.read_csv("a.csv").assign(my_code="x").to_csv("a.csv", index=False)
    refused("transform model new.csv --out a.csv", "left alone")


def test_explore_spares_a_page_of_the_default_name_and_in_python():
    Path("model.html").write_text("<html>mine</html>")
    refused("explore model", "left alone")
    with pytest.raises(ChronotopicsError, match="force=True"):
        chronotopics.explore("model", "model.html")
    chronotopics.explore("model", "model.html", force=True)


def test_releases_stand_side_by_side_and_a_version_keeps_its_counts():
    old, new = (build_dataset(f"{name}.csv", name).folder for name in ("old", "new"))
    publish_dataset(old, "out", ReleaseSettings(include_text=True))
    first = snapshot("out/corpus-1.0.0") | {(path := Path("out/corpus-1.0.0.tar.gz")): path.read_bytes()}
    publish_dataset(new, "out", ReleaseSettings(version="1.1.0"))
    with pytest.raises(ChronotopicsError, match=r"other counts.*force=True"):
        publish_dataset(new, "out")
    assert first.items() <= snapshot("out").items()
    assert Path("out/SHA256SUMS").read_text().split()[1::2] == ["corpus-1.0.0.tar.gz", "corpus-1.1.0.tar.gz"]
    publish_dataset(old, "out", ReleaseSettings(test_share=0))
    assert [list(pd.read_parquet(path).filter(["text"])) for path in Path("out").glob("*1.0.0/data/t*")] == [
        []
    ]
    publish_dataset(new, "out", force=True)
    assert not Path("out/kept").exists()


def test_the_addresses_replace_only_addresses():
    pd.read_csv("old.csv").to_parquet("mine.parquet")
    with pytest.raises(ChronotopicsError, match="left alone"):
        fetch_sotu("mine.parquet")
    assert fetch_sotu(fetch_sotu("sotu.parquet")).is_file()
