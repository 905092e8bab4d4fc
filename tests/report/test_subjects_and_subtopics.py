"""The views of subtopics, tracked subjects and a referee's questions, on text whose themes are known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import chronotopics
from chronotopics import analysis
from chronotopics.fitting.edits import read_edits
from chronotopics.model import subtopic_tables
from chronotopics.model.saving import save
from chronotopics.report import write_report
from chronotopics.report.methods import methods_paragraph
from chronotopics.report.page import render_report

expect = pytest.importorskip("playwright.sync_api", reason="install playwright to test the explorer").expect

FAMILIES = {
    "wheat": "farm",
    "cattle": "farm",
    "navy": "war",
    "siege": "war",
    "plague": "sick",
    "fever": "sick",
}
ENDINGS = [first + second for first in "abc" for second in "abcde"]
BORN = {"east": 2010, "north": 2014, "west": 2018}  # when each side takes up the plague
YEARS = range(2000, 2030)


@pytest.fixture(scope="module")
def texts():
    rng, n = np.random.default_rng(0), 2400
    table = pd.DataFrame({"year": rng.choice(YEARS, n), "side": rng.choice(list(BORN), n)})
    odds = np.ones((n, 6))
    odds[:, 4] = 4 * (table["year"] >= table["side"].map(BORN))
    table["theme"] = [rng.choice(list(FAMILIES), p=each / each.sum()) for each in odds]
    stems = (rng.choice([theme, FAMILIES[theme]], 30) for theme in table["theme"])
    return table.assign(text=[" ".join(np.char.add(each, rng.choice(ENDINGS, 30))) for each in stems])


@pytest.fixture(scope="module")
def answered(texts, awkward, tmp_path_factory):
    data, subjects = texts.drop(columns="theme"), {awkward: ["plaguea*"], "ships": ["navyaa", "navyab"]}
    model = chronotopics.fit(data, 3, subtopics=6, n_jobs=1, language="english")
    sheet = tmp_path_factory.mktemp("sheet") / "codes.csv"
    analysis.track(model, {"ships": subjects["ships"]}, data, sheet=sheet, sheet_size=200)
    coded = pd.read_csv(sheet)
    coded.assign(ships=1 * coded["passage"].str.contains("navy")).to_csv(sheet, index=False)
    tables = analysis.ask(model, "track", data, subjects=subjects, by=["side"], codes=sheet)
    tables |= analysis.ask(model, "leaders", data, subjects=subjects, by=["side"])
    tables |= analysis.ask(model, "interruption", data, date="2014")
    tables |= analysis.ask(
        model, "robustness", data, subjects=subjects, topic_counts=[4], random_seeds=0, formula="side"
    )
    return replace(model._state, tables=model._state.tables | tables)


@pytest.fixture(scope="module")
def report(answered, tmp_path_factory):
    write_report(answered, path := tmp_path_factory.mktemp("answers") / "index.html")
    return path


@pytest.fixture(scope="module")
def plague(answered):
    """The row of that subtopic."""
    table = subtopic_tables.subtopics(answered)
    (row,) = table[table["words"].str.count("plague") > 2].itertuples()
    return row


def test_a_topics_rise_leads_to_the_subtopic_that_made_it(reader, answered, plague):
    page = reader.open(f"view=topic&topic={plague.topic}")
    bands = reader.csv(f"subtopics-topic-{plague.topic}").groupby("period")["smooth"].sum()
    np.testing.assert_allclose(bands, answered.model.prevalence[:, plague.topic], rtol=2e-3)
    (rise,) = reader.csv(f"rises-topic-{plague.topic}").to_dict("records")
    assert rise["subtopic"] == plague.subtopic
    assert 2005 <= rise["from"] < min(BORN.values()) < max(BORN.values()) - 1 <= rise["to"] <= 2024
    reader.figure(f"rises-topic-{plague.topic}").locator("a").click()
    expect(page.locator("h1")).to_have_text(plague.label)
    quoted = answered.tables["subtopic_passages"].query("subtopic == @plague.subtopic")["text"]
    assert sorted(page.locator("blockquote").all_text_contents()) == sorted(quoted) != []
    sources = [int(text.split()[2]) for text in page.locator(".source").all_text_contents()]
    about = answered.tables["documents"].set_index("source_id").loc[list(map(str, sources))]
    assert page.locator(".byline").all_text_contents() == (about["period"] + " · " + about["side"]).tolist()
    truth = subtopic_tables.prevalence(answered).query("subtopic == @plague.subtopic")
    saved = reader.csv(f"prevalence-subtopic-{plague.subtopic}")
    np.testing.assert_allclose(saved["smooth"], truth["smooth"], rtol=1.1e-3, atol=1e-8)
    np.testing.assert_allclose(saved["raw"], truth["raw"], rtol=0.016, atol=1e-8)


def test_a_search_finds_subtopics_from_the_overview_and_from_a_word(reader, plague):
    page, word = reader.open(), next(each for each in plague.words.split() if "plague" in each)
    reader.control("Search the 6 subtopics").fill("unheard of")
    expect(page.locator(".finder")).to_contain_text("No subtopic has “unheard of”")
    reader.control("Search the 6 subtopics").fill(word[:-2].upper())
    expect(page.locator(".finder a")).to_have_text([plague.label])
    reader.control("Search the 6 subtopics").fill(f"{word} unheard")
    expect(page.locator(".finder a")).to_have_text([plague.label])
    expect(page.locator(".finder")).to_contain_text(f"with “{word}”" if word not in plague.label else word)
    page.keyboard.press("Enter")
    assert reader.csv("subtopics")["subtopic"].tolist() == [plague.subtopic]
    reader.control("Find a subtopic").fill("")
    expect(page.locator("tbody tr")).to_have_count(6)
    expect(reader.open(f"view=word&word={word}").locator(".subtopics a")).to_have_text([plague.label])


def test_a_search_falls_back_on_other_forms_of_a_word(reader, plague):
    absent = next(
        word for word in np.char.add("plague", ENDINGS) if word not in plague.words + plague.phrases
    )
    expect(reader.open(f"view=subtopics&find={absent}").locator("tbody th a")).to_have_text([plague.label])


def test_the_page_says_what_is_emerging_and_when_nothing_is(reader, answered, texts, plague, tmp_path):
    save(answered, folder := tmp_path / "model")
    chronotopics.explore(folder, path := tmp_path / "unasked.html")
    page = reader.open("view=emerging", path)
    expect(page.locator("h1")).to_have_text("What is new in 2029")
    expect(page.locator(".summary")).to_contain_text("No subtopic rose")

    tables = analysis.ask(folder, "emerging", date="2014")
    write_report(replace(answered, tables=answered.tables | tables), path)
    page = reader.open("view=emerging", path)
    expect(page.locator("h1")).to_have_text("What is new in 2014–2029")
    expect(page.locator(".summary")).to_contain_text("1 subtopic rose")
    expect(page.locator("h2")).to_have_text(plague.label)
    truth = texts["text"].str.count("plague").groupby(texts["year"] >= 2014).mean()
    shown = [float(text.rstrip("%")) for text in page.locator("tbody td").all_text_contents()[1:3]]
    assert shown[1] / shown[0] == pytest.approx(truth[True] / truth[False], rel=0.25)
    assert page.locator("blockquote").count() > 0
    assert all(int(byline[:4]) >= 2014 for byline in page.locator(".byline").all_text_contents())


def test_a_subject_stands_beside_its_word_counts_and_its_codes(reader, answered, texts, awkward):
    page, table = reader.open("view=subjects"), answered.tables["subjects"].set_index("subject")
    expect(page.locator("h1")).to_have_text(awkward)
    assert page.locator(".coded").count() == 0
    uses = texts["text"].str.count("plaguea").groupby(texts["year"]).mean()
    np.testing.assert_allclose(reader.csv("subject-word-counts")["word_rate"], 1000 * uses / 30, atol=1e-4)
    assert page.locator(".count").count() == (uses > 0).sum()
    assert {mark[:7] for mark in page.locator("mark").all_text_contents()} == {"plaguea"}
    reader.control("Subject").select_option("ships")
    path = page.locator(".smooth").get_attribute("d")
    heights = np.array([point.split(",") for point in path[1:].split("L")], float)[[0, -1], 1]
    ends = table.loc["ships", "share"].to_numpy()[[0, -1]]
    assert (190 - heights[0]) / (190 - heights[1]) == pytest.approx(ends[0] / ends[1], rel=0.01)
    assert page.locator(".coded").count() == table.loc["ships", "coded_share"].nunique()
    expect(page.locator(".summary")).to_contain_text("By 200 coded passages")
    assert sorted(reader.figure("subject-groups").locator(".label").all_text_contents()) == list(BORN)


def test_any_of_many_groups_can_be_drawn(reader, answered, tmp_path):
    own = answered.tables["subject_groups"].query("subject == 'ships' and group == 'east'")
    many = pd.concat([own.assign(group=f"g{n}", share=own["share"] / (n + 1)) for n in range(10)])
    write_report(replace(answered, tables=answered.tables | {"subject_groups": many}), tmp_path / "a.html")
    reader.open("view=subjects&subject=ships", tmp_path / "a.html")
    reader.control("Also draw").select_option("g9")
    expect(reader.figure("subject-groups").locator(".label")).to_have_text([f"g{n}" for n in "0123459"])


def test_who_led_is_in_the_order_that_was_planted(reader, awkward):
    page = reader.open("view=leaders")
    expect(page.locator("h1")).to_have_text(awkward)
    rows = reader.figure("adoption").locator(".difference").all()
    for row, (side, year) in zip(rows, BORN.items(), strict=True):
        assert row.get_attribute("aria-label").startswith(f"{side}: {year} (")
    places = [float(row.locator("circle").get_attribute("cx")) for row in rows]
    assert 0 < places[2] - places[1] == pytest.approx(places[1] - places[0])
    reader.control("Era").select_option(label="2010–2014")
    expect(reader.figure("leaders").locator(".label")).to_have_text(["east"])
    reader.control("Subject or topic").select_option("ships")
    assert set(reader.csv("group-curves")["measure"]) == {"ships"}


def test_a_date_has_its_lines_and_its_test(reader, answered, plague):
    page = reader.open(f"view=date&topic={plague.topic}")
    level, slope = answered.tables["interruption"].query("topic == @plague.topic").itertuples()
    cells = page.locator("tbody td").all_text_contents()
    assert [cells[0], cells[5]] == [
        f"{100 * each.estimate:+.2f}".replace("-", "−") for each in (level, slope)
    ]
    assert ("No change" in page.locator(".summary").inner_text()) == (
        min(level.p_adjusted, slope.p_adjusted) > 0.05
    )
    lines = [each.get_attribute("d").count(",") for each in page.locator(".line").all()]
    assert lines == [level.n_before, level.n_after, level.n_after]


def test_each_variant_has_its_curve_dates_and_coefficient(reader, answered):
    page = reader.open("view=robustness&measure=ships")
    table = answered.tables["robustness"].query("measure == 'ships'")
    variants = ["as fitted", "4 topics", "without navyaa", "without navyab"]
    assert reader.figure("robust-curves").locator(".label").all_text_contents() == variants
    assert (
        reader.csv("variants")["peak"].astype(str).tolist()
        == table.query("quantity == 'peak'")["period"].tolist()
    )
    reader.control("Coefficient").select_option(index=1)
    truth = table.query("quantity == 'side[T.west]'")["estimate"]
    shown = [float(text.split()[0].replace("−", "-")) for text in page.locator(".value").all_text_contents()]
    np.testing.assert_allclose(shown, 100 * truth, atol=0.0051)


def test_a_subtopic_can_be_marked_to_move(reader, answered, plague):
    page, home = reader.open(f"view=subtopics&subtopic={plague.subtopic}"), (plague.topic + 1) % 3
    reader.control("Mark it to belong in").select_option(str(home))
    page.locator("nav a", has_text="Edits").click()
    expect(page.locator(".subtopics")).to_contain_text(f"{plague.label} to topic {home}")
    saved = reader.download(page.get_by_role("button", name="Export edits"))
    assert read_edits(saved, answered).move == {plague.subtopic: home}


def test_subtopics_are_plotted(answered, plague, tmp_path):
    save(answered, tmp_path / "model")
    (axes,) = chronotopics.plot_prevalence(tmp_path / "model", [plague.subtopic], level="subtopics").axes
    truth = subtopic_tables.prevalence(answered).query("subtopic == @plague.subtopic")
    for line in axes.lines[:2]:
        np.testing.assert_allclose(line.get_ydata(), truth[line.get_label()])
    assert axes.get_title("left") == f"{plague.subtopic} · {plague.label}"
    with pytest.raises(chronotopics.ChronotopicsError, match="ids of the subtopics"):
        chronotopics.plot_prevalence(tmp_path / "model", level="subtopics")


def test_a_seeded_topic_stands_beside_its_seeds_counts(reader, answered, texts, plague, tmp_path):
    seeds = {"plague": {"words": ["plaguea*", "plagueba"], "topic": plague.topic}}
    write_report(replace(answered, details=answered.details | {"seeds": seeds}), path := tmp_path / "a.html")
    reader.open(f"view=topic&topic={plague.topic}", path)
    for word, pattern in [(None, "plaguea|plagueba"), ("plagueba", "plagueba")]:
        if word:
            reader.control("Word").select_option(word)
        truth = texts["text"].str.count(pattern).groupby(texts["year"]).sum()
        assert reader.csv("word-counts")["count"].tolist() == truth.tolist()


def test_every_view_fits_a_phone_and_shows_nothing_private(reader, answered, tmp_path):
    (private := tmp_path / "private.html").write_text(render_report(answered, passages=False), "utf-8")
    reader.page.set_viewport_size({"width": 360, "height": 700})
    for path in (reader.report, private):
        page = reader.open(path=path)
        tabs = [tab.get_attribute("href") for tab in page.locator("nav a").all()]
        assert ("#view=leaders" in tabs) == (path != private)
        for address in [*tabs, "#view=subtopics&subtopic=0"]:
            page.evaluate("address => { location.hash = address }", address)
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), address
            assert page.locator("[d*=NaN], [x=NaN], [cx=NaN]").count() == 0, address
            assert path != private or page.locator("blockquote, .count").count() == 0, address


def test_the_methods_paragraph_tells_of_what_was_asked(answered):
    text = methods_paragraph(answered)
    facts = ["subtopics, 6 in all", "“ships” (navyaa, navyab)", "200 passages for “ships”", "change at 2014"]
    assert [fact for fact in facts if fact not in text] == []
    bare = methods_paragraph(replace(answered, tables={}, subtopics=None)).partition("Options had")[0]
    assert [word for word in ("subtopic", "tracked", "placebo", "adoption") if word in bare] == []
