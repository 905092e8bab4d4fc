"""The views of events, groups and the forecast in Chromium, against the tables that they show."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from oracles import as_articles

import chronotopics
from chronotopics.analysis import ask, backtest
from chronotopics.corpus.planted_events import PlantedEvent, plant_events
from chronotopics.report import write_report
from chronotopics.report.payload import build_payload

expect = pytest.importorskip("playwright.sync_api", reason="install playwright to test the explorer").expect


@pytest.fixture(scope="module")
def answered(awkward, tmp_path_factory):
    events = [PlantedEvent("birth", 0, 6), PlantedEvent("wording", 1, 12)]
    corpus = plant_events(events, 1800, 150, 4, 18, jump=1.2, seed=1)
    leans = corpus.mixtures[:, 2] + np.random.default_rng(0).normal(0, 0.5, 1800) > 0.5
    articles = as_articles(corpus, 1901).assign(
        desk=np.where(leans, awkward, "news"), era=np.where(corpus.times < 9, "early", "late")
    )
    model = chronotopics.fit(articles, 4, n_jobs=1)
    tables = model._state.tables.copy()
    for question in ("events", "groups", "forecast", "backtest"):
        tables |= ask(model, question, articles, by=["desk", "era"], origins=1, horizon=3)
    tables |= ask(model, "regression", articles, formula="desk * time")
    tables |= ask(model, "wording", articles, by=["desk"]) | ask(model, "quality", articles)
    sheets = tmp_path_factory.mktemp("sheets")
    ask(model, "intrusion", articles, sheets=sheets)
    pd.read_csv(sheets / "key.csv").assign(answer=1).to_csv(sheets / "filled/reader.csv")
    tables |= ask(model, "intrusion", sheets=sheets) | ask(model, "agreement", codes="desk")
    tables["event_passages"]["text"] = f"{awkward} " + tables["event_passages"]["text"]
    return replace(model._state, tables=tables)


@pytest.fixture(scope="module")
def page_path(answered, tmp_path_factory):
    write_report(answered, path := tmp_path_factory.mktemp("answers") / "index.html")
    return path


def test_the_views_appear_only_with_their_answers(reader, page_path):
    titles = {"Events", "Groups", "Regression", "Forecast"}
    assert not titles & set(reader.open().locator("nav a").all_text_contents())
    expect(reader.page.locator(".unasked")).to_contain_text("--ask bands,events,groups,stability,drift --by")
    assert titles <= set(reader.open(path=page_path).locator("nav a").all_text_contents())
    expect(reader.page.locator(".unasked")).to_contain_text("--ask bands,stability,drift and")


def test_each_event_can_be_chosen_and_shows_its_words_and_passages(reader, answered, page_path):
    page, (birth, wording) = reader.open("view=events", page_path), answered.tables["events"].itertuples()
    assert reader.csv("events")["period"].tolist() == ["1907", "1913"]
    page.locator(".event").nth(1).press("Enter")
    expect(page.locator(".event-details h2")).to_contain_text(f"1913: topic {wording.topic} (")
    moved = [words.replace(" ", ", ") for words in (wording.words_lost, wording.words_gained)]
    assert page.locator(".moved").all_text_contents() == moved
    passages = answered.tables["event_passages"].query("event == 1")["text"].tolist()
    assert page.locator("blockquote").all_text_contents() == passages
    assert set(page.locator('[data-side="after"] mark').all_text_contents()) <= set(
        wording.words_gained.split()
    )

    reader.control("Event").select_option("0")
    expect(page.locator(".event-details .note")).to_contain_text(f"to {birth.share_after:.1%}")
    expect(page.locator('.event[aria-pressed="true"]')).to_have_accessible_name(
        page.locator("h2").text_content()
    )
    expect(reader.open(reader.address, page_path).locator("h2")).to_contain_text("is born")


def test_a_private_page_has_no_passages_and_no_events_are_said(reader, answered, tmp_path):
    write_report(answered, path := tmp_path / "private.html", passages=False)
    page = reader.open("view=events", path)
    assert (page.locator(".moved").count() > 0, page.locator("blockquote").count()) == (True, 0)
    assert set(build_payload(answered, False)["tables"]).isdisjoint(
        {"event_passages", "regression", "wording", "agreement", "sources"}
    )
    assert not {"Groups", "Regression"} & set(page.locator("nav a").all_text_contents())
    write_report(replace(answered, tables={"events": answered.tables["events"][:0]}), path)
    expect(reader.open("view=events", path).locator(".notice")).to_contain_text("No birth")


def test_a_groups_differences_and_a_group_that_cannot_be_tested(reader, answered, page_path, awkward):
    page = reader.open("view=groups", page_path)
    reader.control("Group").select_option(awkward)
    rows = answered.tables["groups"].query("group == @awkward").sort_values("difference", ascending=False)
    np.testing.assert_allclose(
        reader.csv("groups")[["topic", "low", "high"]], rows[["topic", "low", "high"]], rtol=1e-5
    )
    assert page.locator(".differs").count() == rows["differs"].sum() > 0
    places = [float(dot.get_attribute("cx")) for dot in page.locator(".difference circle").all()]
    assert np.corrcoef(places, rows["difference"])[0, 1] == pytest.approx(1)
    shown = page.locator(".difference .value").first.text_content().replace("−", "-")
    assert shown == "{:+.1f} ({:+.1f} to {:+.1f})".format(*100 * rows[["difference", "low", "high"]].iloc[0])
    reader.control("Column").press("ArrowDown")
    expect(page.locator(".notice")).to_contain_text("Not tested")
    expect(page.locator("code")).to_contain_text('--formula "era * ')
    page.keyboard.press("ArrowUp")  # the menu has kept the focus
    expect(page.locator(".difference")).to_have_count(4)


def test_groups_opens_on_a_column_that_was_tested(reader, answered, tmp_path):
    tables = answered.tables | {"groups": answered.tables["groups"][::-1]}
    write_report(replace(answered, tables=tables), path := tmp_path / "a.html")
    reader.open("view=groups", path)
    assert reader.control("Column").input_value() == "desk"


def test_the_gap_between_any_two_groups(reader, answered, tmp_path):
    documents = answered.tables["documents"]
    papers = np.random.default_rng(0).choice(list("abcdefghi"), len(documents), p=[0.2, *[0.1] * 8])
    tables = answered.tables | {"documents": documents.assign(paper=papers)}
    tables |= ask(replace(answered, tables=tables), "regression", formula="paper * time")
    write_report(replace(answered, tables=tables), path := tmp_path / "a.html")
    curves = tables["regression_curves"].query("topic == 2").set_index("group")
    page = reader.open("view=regression&topic=2&group=c", path)
    np.testing.assert_allclose(
        reader.csv("regression-gap-topic-2")[["difference", "low", "high"]],
        curves.loc["c"].filter(like="difference"),
        atol=3e-6,
    )
    expect(reader.figure("regression-topic-2")).to_contain_text("paper are differences from “a”")
    reader.control("Against").select_option("i")
    assert reader.figure("regression-curves-topic-2").locator(".series").count() == 2
    gap, (c, i) = reader.csv("regression-gap-topic-2"), (curves.loc[each].reset_index() for each in "ci")
    np.testing.assert_allclose(gap["difference"], c["share"] - i["share"], atol=3e-6)
    # The groups have no source in common, so their errors add about as squares do.
    ratio = (gap["high"] - gap["low"]) / np.hypot(c["high"] - c["low"], i["high"] - i["low"])
    assert ratio.between(1, 1.42).all()
    expect(page.locator("main")).to_contain_text("wider than it need be")


def test_an_events_band_stays_in_its_chart_and_a_side_needs_no_words(reader, answered, tmp_path):
    bands = pd.DataFrame({"low": np.zeros(18 * 4), "high": 0.99, "level": 0.9})
    tables = answered.tables | {
        "events": answered.tables["events"].assign(words_lost=""),
        "prevalence_bands": bands,
    }
    write_report(replace(answered, tables=tables), path := tmp_path / "a.html")
    page = reader.open("view=events&event=1", path)
    band, chart = (page.locator(each).bounding_box() for each in (".interval", ".catcher"))
    assert band["y"] >= chart["y"] - 2
    assert page.locator("blockquote").count() == 2


def test_the_forecast_and_its_record(reader, answered, page_path):
    page, columns = reader.open("view=forecast", page_path), ["topic", "period", "share", "low", "high"]
    forecast = answered.tables["forecast"]
    pd.testing.assert_frame_equal(reader.csv("forecast")[columns], forecast[columns])
    assert page.locator(".coming").count() == 12
    page.locator(".coming").first.hover()
    first = forecast.iloc[0]
    expect(page.locator("#tooltip")).to_have_text(
        f"1919{first['share']:.1%} ({first.low:.1%} to {first.high:.1%})"
    )
    assert reader.figure("forecast-table").locator("td").all_text_contents() == [
        f"{row.share:.1%} ({row.low:.1%} to {row.high:.1%})"
        for row in forecast.sort_values(["topic", "ahead"]).itertuples()
    ]
    scores = backtest.overall(answered.tables["backtest"])
    np.testing.assert_allclose(reader.csv("backtest")["perplexity"], scores["perplexity"], rtol=1e-5)


def test_a_topics_regression_wording_and_quality(reader, answered, page_path, awkward):
    page = reader.open("view=regression", page_path)
    reader.control("Topic").select_option("2")
    for name, figure in [("regression", "regression"), ("regression_curves", "regression-curves")]:
        truth = answered.tables[name].query("topic == 2")[["low", "high"]]
        np.testing.assert_allclose(
            reader.csv(f"{figure}-topic-2")[["low", "high"]], truth, rtol=1e-5, atol=1e-6
        )
    lines = {line.get_attribute("aria-label") for line in page.locator(".series").all()}
    assert (lines, page.locator(".interval").count()) == ({"news", awkward, "gap"}, 3)
    sources = pd.read_csv(reader.download(page.get_by_role("button", name="Save the sources table")))
    np.testing.assert_allclose(sources["topic_2"], answered.tables["documents"]["topic_2"], atol=2e-6)

    first = answered.tables["wording"].query("low > 0").iloc[0]
    reader.open(f"view=topic&topic={first['topic']}", page_path)
    expect(reader.figure(f"wording-topic-{first['topic']}").locator("td").first).to_contain_text(
        first["word"]
    )
    reader.open("view=quality", page_path)
    shown = reader.figure("topic-quality").locator("td:not(.number)").all_text_contents()
    assert shown == answered.tables["topic_quality"]["frex_words"].tolist()
    page.get_by_text("The same for each era").click()
    for name, column in [("era_quality", "coherence"), ("intrusion", "precision"), ("agreement", "auc")]:
        saved = reader.csv(name.replace("_", "-"))[column]
        np.testing.assert_allclose(saved, answered.tables[name][column].dropna(), rtol=1e-5)
    assert awkward in reader.figure("agreement").locator("th").all_text_contents()
