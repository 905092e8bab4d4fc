"""Names and marks: across tabs, across rebuilds of the page, and in the exported files."""

from dataclasses import replace

import pytest
import yaml

from chronotopics.fitting.edits import edited, read_edits
from chronotopics.model.identity import topics_fingerprint
from chronotopics.model.names import read_names
from chronotopics.report import write_report

expect = pytest.importorskip("playwright.sync_api", reason="install playwright to test the explorer").expect


def names(reader):
    return [reader.control(f"Name of topic {topic}").input_value() for topic in range(6)]


def test_two_tabs_keep_each_others_names(reader, fitted, awkward):
    reader.open("view=edits")
    other = type(reader)(reader.page.context.new_page(), reader.report)
    other.open("view=edits")
    reader.control("Name of topic 0").fill("First tab")
    expect(other.control("Name of topic 0")).to_have_value("First tab")
    other.control("Name of topic 2").fill("Second tab")
    expect(reader.control("Name of topic 2")).to_have_value("Second tab")
    saved = reader.download(reader.page.get_by_role("button", name="Export names"))
    assert read_names(saved, fitted) == {0: "First tab", 1: awkward, 2: "Second tab"}
    assert other.faults == []


def test_a_name_is_typed_on_while_another_tab_saves(reader):
    page, other = reader.open("view=edits"), type(reader)(reader.page.context.new_page(), reader.report)
    other.open("view=edits")
    reader.control("Name of topic 0").press_sequentially("Foreign ")
    other.control("Name of topic 2").fill("Second tab")
    expect(reader.control("Name of topic 2")).to_have_value("Second tab")
    page.keyboard.type("affairs")
    assert names(reader)[0] == "Foreign affairs"


def test_names_typed_after_an_export_outlast_a_rebuild_and_an_edited_file_wins(reader, fitted, tmp_path):
    write_report(fitted, path := tmp_path / "index.html")
    page = reader.open("view=edits", path)
    for topic in range(3):
        reader.control(f"Name of topic {topic}").fill("Exported")
    exported = read_names(reader.download(page.get_by_role("button", name="Export names")), fitted)
    reader.control("Name of topic 0").fill("Changed since")
    reader.control("Name of topic 1").fill("")
    reader.control("Name of topic 3").fill("Added since")
    write_report(fitted, path, names=exported | {2: "Changed in the file"})
    reader.open("view=edits", path)
    assert names(reader) == ["Changed since", "", "Changed in the file", "Added since", "", ""]


def test_a_name_deleted_on_the_page_is_exported_as_deleted(reader, fitted):
    page = reader.open("view=edits")
    reader.control("Name of topic 1").fill("")
    assert read_names(reader.download(page.get_by_role("button", name="Export names")), fitted) == {1: ""}
    saved = reader.download(page.get_by_role("button", name="Export edits"))
    assert read_edits(saved, fitted).names == {1: ""}


def test_marks_export_as_an_edits_file(reader, fitted, awkward, tmp_path):
    reader.open("view=topic&topic=0")
    reader.control("Mark it to").select_option("4")
    page = reader.open("view=edits")
    for topic, mark in [(2, "4"), (3, "drop"), (5, "split")]:
        reader.control(f"Mark topic {topic} to").select_option(mark)
    reader.control("Name of topic 4").fill("no: \x7f\x85 #")
    # No topic can be merged into one that goes, and one that takes others in cannot go.
    offered = "options => options.map(option => option.value)"
    assert reader.control("Mark topic 1 to").locator("option").evaluate_all(offered)[3:] == ["4"]
    assert reader.control("Mark topic 4 to").locator("option").evaluate_all(offered) == ["keep"]
    saved = reader.download(page.get_by_role("button", name="Export edits"))
    assert yaml.safe_load(saved.read_text("utf-8")) == {
        "model": topics_fingerprint(fitted.model),
        "names": {1: awkward, 4: "no: \x7f\x85 #"},
        "merge": [[4, 0, 2]],
        "drop": [3],
        "split": [5],
    }

    new = edited(replace(fitted, tables={}), read_edits(saved, fitted).model_copy(update={"split": []}))
    write_report(new, path := tmp_path / "edited.html")
    page = reader.open("view=convergence", path)
    assert page.locator(".chips li").count() == 3
    expect(page.locator(".notice")).to_contain_text("no iterations")
    page.locator("nav a", has_text="Quality").click()
    assert reader.csv("spectrum")["used"].sum() == 6
    page.locator("nav a", has_text="Edits").click()
    assert reader.control("Name of topic 0").input_value() == awkward
