"""Whatever is made to be passed on holds only the columns that the user named. Each test reads all of it."""

import base64
import json
import logging
import re
import tarfile
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from oracles import as_articles
from typer.testing import CliRunner

import chronotopics
from chronotopics.analysis import ask
from chronotopics.cli.app import app
from chronotopics.corpus import build_dataset
from chronotopics.corpus.planted import plant
from chronotopics.corpus.readers.records import PROBLEM
from chronotopics.corpus.sources.addresses import SOTU_CREDIT, write_addresses
from chronotopics.model.saving import save
from chronotopics.publish.release import publish_dataset
from chronotopics.publish.settings import ReleaseSettings
from chronotopics.report.disclosure import disclosure_of
from chronotopics.report.page import render_report
from chronotopics.workflow.job import Job
from chronotopics.workflow.steps import report as report_step

pytestmark = pytest.mark.filterwarnings("ignore::chronotopics.ChronotopicsWarning")
STORED = Path(__file__).parents[1] / "stored"
# Every value of a column starts with its mark.
MARKS = {
    "id": "ID-",
    "email": "MAIL-",
    "ward": "WARD-",
    "party": "PARTY-",
    "set aside": "ASIDE-",
    "text": "TEXT-",
}


@pytest.fixture(scope="module")
def table():
    table, rng = as_articles(plant(240, 60, 2, 6, length=40)), np.random.default_rng(0)
    table["text"] += " TEXT-1"
    table.loc[5, "date"] = "ASIDE-x"
    for name, n_values in (("id", 10**9), ("email", 10**9), ("ward", 3), ("party", 2)):
        table[name] = [f"{MARKS[name]}{n}" for n in rng.integers(n_values, size=len(table))]
    return table


@pytest.fixture(scope="module")
def model(table):
    return chronotopics.fit(table, 2, n_jobs=1)


def asked(model, question, data=None, **options):
    return replace(model._state, tables=model._state.tables | ask(model, question, data, **options))


def marks_in(text):
    packed = re.findall(r'"data":"([^"]*)","packed":"json"|"packed":"json","data":"([^"]*)"', text)
    text += "".join(zlib.decompress(base64.b64decode(a or b)).decode() for a, b in packed)
    return {name for name, mark in MARKS.items() if mark in text}


def marks_under(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".gz"]
    assert files
    read = (
        pd.read_parquet(path).to_csv() if path.suffix == ".parquet" else path.read_text("utf-8")
        for path in files
    )
    return set().union(*map(marks_in, read))


@pytest.mark.parametrize(
    ("question", "options", "held"),
    [
        ("groups", {}, set()),
        ("wording", {}, set()),
        ("groups", {"by": ["party"]}, {"party"}),
        ("regression", {"formula": "time"}, set()),
        ("regression", {"formula": "I((`party` == 'PARTY-1') | (party == 'email'))"}, {"party"}),
        ("regression", {"formula": "C(ward) + time"}, {"ward"}),
    ],
)
def test_a_page_holds_the_columns_that_a_question_named(model, table, question, options, held):
    fitted = asked(model, question, table, **options)
    assert marks_in(render_report(fitted)) == {"text"} | held
    assert marks_in(render_report(fitted, passages=False)) == set()


def test_the_command_adds_the_columns_that_it_is_given_and_lists_them(model, tmp_path, caplog):
    save(asked(model, "groups"), tmp_path / "model")
    with caplog.at_level(logging.INFO, "chronotopics"):
        done = CliRunner().invoke(app, ["explore", str(tmp_path / "model"), "--columns", "id,ward", "--json"])
    assert marks_in((tmp_path / "model.html").read_text("utf-8")) == {"text", "id", "ward"}
    assert json.loads(done.stdout)["columns"] == ["id", "ward"]
    assert re.search(
        "Inside: typical passages.*ids; the columns id, ward. Left out: the columns .*email", caplog.text
    )
    with pytest.raises(chronotopics.ChronotopicsError, match=r"no column 'Email'.*email"):
        chronotopics.explore(model, columns=["Email"])


@pytest.mark.parametrize(
    ("settings", "held"),
    [
        ({"passages": True, "columns": []}, {"text"}),
        ({"passages": False, "columns": []}, set()),
        ({"passages": False, "columns": "ward"}, {"ward"}),
    ],
)
def test_the_workflow_s_report_folder(model, settings, held, tmp_path):
    save(asked(model, "groups"), tmp_path / "model")
    report = tmp_path / "report"
    (report / "tables").mkdir(parents=True)
    for suffix in ("csv", "parquet"):  # as the first release left them
        (report / f"tables/passages.{suffix}").write_bytes(
            (tmp_path / f"model/tables/documents.{suffix}").read_bytes()
        )
    (report / "tables/mine.csv").write_text("mine")
    paths = {"model": tmp_path / "model", "tables": report / "tables", "out": report / "index.html"}
    report_step.run(
        Job("report", settings, tmp_path / "log", 1, {name: [str(path)] for name, path in paths.items()})
    )
    assert marks_under(report) == held
    assert len(pd.read_csv(report / "tables/sources.csv")) == 239
    assert (report / "tables/mine.csv").read_text() == "mine"


@pytest.fixture(scope="module")
def studied(table, tmp_path_factory):
    """With subtopics, an update, and the answers that quote text or choose columns by themselves."""
    table = table.drop(index=5).assign(date=1950 + np.arange(len(table) - 1) // 6)
    model = chronotopics.fit(table[:200], 2, subtopics=4, n_jobs=1)
    table[200:].to_csv(batch := tmp_path_factory.mktemp("batch") / "MAIL-batch.csv", index=False)
    model.update_text(batch)
    subjects, tables = {"first": model.vocabulary_[:2]}, {}
    for question, options in {
        "track": {"subjects": subjects},
        "leaders": {},
        "events": {},
        "emerging": {},
        "interruption": {"date": "1970", "window": 4, "treated": {"party": ["PARTY-1"]}},
        "robustness": {"subjects": subjects, "topic_counts": [3], "random_seeds": 0},
    }.items():
        tables |= ask(model, question, table, **options)
    fitted = replace(model._state, tables=model._state.tables | tables)
    quoting = ("subtopic_passages", "subject_passages", "emerging_passages")
    assert all(marks_in(fitted.tables[name].to_csv()) >= {"text", "id"} for name in quoting)
    assert "ward" in marks_in(fitted.tables["adoption"].to_csv())
    save(fitted, folder := tmp_path_factory.mktemp("studied") / "model")
    return folder


@pytest.mark.parametrize(
    ("settings", "held"),
    [
        ({"passages": True, "columns": []}, {"text", "party"}),
        ({"passages": False, "columns": []}, set()),
        ({"passages": False, "columns": "ward"}, {"ward"}),
    ],
)
def test_subtopics_subjects_and_a_referee_s_answers(studied, settings, held, tmp_path):
    paths = {"model": studied, "tables": tmp_path / "tables", "out": tmp_path / "index.html"}
    report_step.run(
        Job("report", settings, tmp_path / "log", 1, {name: [str(path)] for name, path in paths.items()})
    )
    assert marks_under(tmp_path) == held


def test_the_names_of_files_go_with_their_text(table, tmp_path):
    for row in table.drop(index=5).itertuples():
        (tmp_path / f"{row.id}.txt").write_text(row.text)
    fitted = chronotopics.fit(tmp_path, 2, time_column="none", n_jobs=1)._state
    page = render_report(fitted)
    assert (marks_in(page), str(tmp_path) in page) == ({"text", "id"}, False)
    assert marks_in(render_report(fitted, passages=False)) == set()


def test_groups_that_the_first_release_stored_may_not_have_been_named():
    fitted = chronotopics.load(STORED / "model-v1-analysed")._state
    assert "party" in set(fitted.tables["groups"]["column"])
    assert "party" in disclosure_of(fitted, True).withheld


@pytest.mark.parametrize(
    ("settings", "held", "card"),
    [
        ({}, set(), "No text.\n- A number in the place"),
        ({"include_text": True}, {"text"}, "whole text"),
        ({"columns": ["source_id", "party"]}, {"id", "party"}, "These columns of the input: id, party."),
    ],
)
def test_a_release(table, settings, held, card, tmp_path):
    dataset = build_dataset(table, tmp_path / "dataset", chronotopics.corpus.CorpusSettings(preset="thesis"))
    archive = publish_dataset(dataset.folder, tmp_path / "out", ReleaseSettings(**settings))
    assert marks_under(tmp_path / "out") == held
    assert card in (tmp_path / "out/corpus-1.0.0/README.md").read_text("utf-8")
    with tarfile.open(archive) as tar:
        assert not any(str(tmp_path).encode() in tar.extractfile(each).read() for each in tar)


def test_the_state_of_the_union_keeps_everything(table, tmp_path):
    source = write_addresses(table.drop(index=5), SOTU_CREDIT, tmp_path / "a.parquet")
    dataset = build_dataset(source, tmp_path / "dataset")
    publish_dataset(dataset.folder, tmp_path / "out")
    everything = set(MARKS) - {"set aside"}
    assert marks_under(tmp_path / "out") == everything
    assert marks_in(render_report(chronotopics.fit(dataset.folder, 2, n_jobs=1)._state)) == everything


def test_ids_that_came_with_an_update_are_a_column_too(table):
    model = chronotopics.fit(table[:120].drop(columns="id"), 2, n_jobs=1)
    model.update_text(table[120:])
    assert marks_in(render_report(model._state)) == {"text"}
    assert marks_in(render_report(model._state, columns="id")) == {"text", "id"}


def test_the_names_that_were_kept_out_of_the_counts_go_with_the_text(table, tmp_path):
    (tmp_path / "variants.csv").write_text("old,new\nquixote,patient\n")
    (tmp_path / "stop.txt").write_text("dulcinea\n")
    settings = chronotopics.corpus.CorpusSettings(
        extra_stop_words=["Sancho"], variants=tmp_path / "variants.csv", stop_words=str(tmp_path / "stop.txt")
    )
    dataset = build_dataset(table, tmp_path / "dataset", settings)
    for with_text in (True, False):
        publish_dataset(dataset.folder, tmp_path / "out", ReleaseSettings(include_text=with_text))
        recipe = (tmp_path / "out/corpus-1.0.0/preprocessing.json").read_text("utf-8").lower()
        assert {name in recipe for name in ("quixote", "dulcinea", "sancho")} == {with_text}
    assert (
        "sancho"
        not in render_report(chronotopics.fit(dataset.folder, 2, n_jobs=1)._state, passages=False).lower()
    )


def test_a_parser_s_words_stay_off_the_card(table, tmp_path):
    problems = pd.Series({7: "a record that cannot be read (no ASIDE-y\nin line 3)"})
    dataset = build_dataset(table.assign(**{PROBLEM: problems}), tmp_path / "dataset")
    assert dataset.set_aside["reason"].str.contains("ASIDE-y").any()
    publish_dataset(dataset.folder, tmp_path / "out")
    assert marks_under(tmp_path / "out") == set()
