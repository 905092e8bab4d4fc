"""Links, saved figures, the search and the way from a curve to its passages."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import chronotopics
from chronotopics.report import write_report

expect = pytest.importorskip("playwright.sync_api", reason="install playwright to test the explorer").expect


def test_the_address_keeps_up_with_a_long_drag(reader):
    page = reader.open("view=topic&topic=2")
    reader.control("Year").evaluate(
        """slider => {
          for (let step = 0; step <= 247; step++) {
            slider.value = step % 60;
            slider.dispatchEvent(new Event("input"));
          }
        }"""
    )
    expect(page).to_have_url(f"{reader.report.as_uri()}#view=topic&topic=2&period=1908")


def test_the_year_lasts_between_topics_and_views(reader):
    page = reader.open("view=topic&topic=2&period=1937")
    reader.control("Topic").select_option("3")
    assert reader.control("Year").input_value() == "36"
    for title in ("Word", "Convergence"):
        page.locator("nav a", has_text=title).click()
    assert reader.control("Year").input_value() == "36"
    reader.control("Year").fill("40")
    page.locator("nav a", has_text="Topic").click()
    assert (page.locator(".kicker").text_content(), reader.control("Year").input_value()) == ("Topic 3", "40")


@pytest.mark.parametrize("topic", ["6", "-1", "1.5", "war"])
def test_a_link_to_no_topic_shows_no_other(reader, topic):
    page = reader.open(f"view=topic&topic={topic}&period=1066")
    expect(page.locator(".notice")).to_contain_text(f"period “1066” and topic “{topic}”")
    assert page.locator("figure").count() == 0
    page.locator("main li a").nth(2).click()
    assert (page.locator(".kicker").text_content(), page.locator(".notice").count()) == ("Topic 2", 0)


def test_saved_files_say_their_topic_and_year(reader, late_topic):
    page, name = reader.open(f"view=topic&topic={late_topic}&period=1950"), f"words-topic-{late_topic}"
    reader.control("Your name for it").fill("Late")
    with page.expect_download() as pending:
        reader.figure(name).locator("button", has_text="SVG").click()
    assert pending.value.suggested_filename == f"{name}-1950.svg"
    assert f"1950; topic {late_topic} · Late" in pending.value.path().read_text("utf-8")
    reader.control("Year").fill("0")
    rows = reader.csv(name)[["topic", "period", "dormant"]].drop_duplicates()
    assert rows.to_numpy().tolist() == [[late_topic, "1901", True]]


def test_the_search_takes_quotes_and_phrases(reader, fitted):
    first, second = fitted.tables["passages"]["text"][0].split()[-3:-1]
    page = reader.open(f"view=word&word=“{fitted.words[-1].upper()}”")
    expect(page.locator("h3").first).to_contain_text(f"“{fitted.words[-1]}”")
    reader.control("Find a word or phrase").fill(f'"{first} {second}"')
    reader.press("Show")
    holding = (fitted.tables["passages"]["text"] + " ").str.contains(f" {first} {second} ").sum()
    expect(page.locator("section .note")).to_contain_text(f"It is in {holding} of")
    assert set(page.locator("mark").all_text_contents()) == {f"{first} {second}"}
    page = reader.open(f"view=word&word={fitted.words[-1]} unheard {fitted.words[-2]}")
    expect(page.locator(".notice")).to_contain_text("“unheard” is not in")
    page.locator(".terms a").last.click()
    expect(page.locator("h3").first).to_contain_text(f"“{fitted.words[-2]}”")


def test_a_words_counts_and_first_use_are_those_of_the_text(reader, fitted, articles):
    uses = articles["text"].str.split().explode()
    years = pd.to_datetime(articles["date"].astype(str)).dt.year[uses.index]
    word = years.groupby(uses.to_numpy()).min().reindex(fitted.words).idxmax()
    truth = years[(uses == word).to_numpy()].value_counts()
    page = reader.open(f"view=word&word={word}")
    expect(page.locator(".usage")).to_have_text(
        f"It is used {truth.sum():,} times, first in {truth.index.min()}."
    )
    assert (
        reader.csv("word-counts")["count"].tolist() == truth.reindex(range(1901, 1961), fill_value=0).tolist()
    )


def test_a_click_on_any_curve_leads_to_that_periods_passages(reader, fitted):
    passage = fitted.tables["passages"].query("topic == 2").iloc[-1]
    reader.page.set_viewport_size({"width": 1280, "height": 600})
    for address, curve in [
        ("", '.panel[href$="topic=2"] .catcher'),
        ("view=topic&topic=2&period=1901", ".catcher"),
    ]:
        page = reader.open(address)
        width = page.locator(curve).bounding_box()["width"]
        page.locator(curve).click(position={"x": width * (int(passage["period"]) - 1900.5) / 60, "y": 20})
        expect(page.locator(".typical h2")).to_contain_text(passage["period"])
        expect(page.locator(".typical .byline").first).to_contain_text(passage["period"])
        expect(page.locator(".typical blockquote").first).to_be_in_viewport()
    typical = fitted.tables["typical_documents"].query("topic == 2 and period == @passage.period")
    assert all(source in page.locator(".typical").inner_text() for source in typical["source_id"])


def test_a_streams_labels_lie_within_their_topics_lives(reader, fitted, tmp_path):
    """Each topic lives for a while, so the level stretches of its band, which have most room, are elsewhere."""
    lives = np.abs(np.arange(60)[:, None] - np.linspace(4, 55, 6)) < 9
    prevalence = np.where(lives, 1, 0.02) / np.where(lives, 1, 0.02).sum(1, keepdims=True)
    write_report(
        replace(fitted, model=replace(fitted.model, prevalence=prevalence)),
        path := tmp_path / "a.html",
    )
    reader.open(path=path)
    width = float(reader.figure("stream").locator("svg").get_attribute("width"))
    labels = (
        reader.figure("stream")
        .locator(".band-label")
        .evaluate_all("all => all.map(each => [+each.dataset.topic, each.getBBox().x, each.getBBox().width])")
    )
    assert {topic for topic, _, _ in labels} == set(range(6))
    for topic, left, length in labels:
        assert lives[int(60 * left / width) : int(60 * (left + length) / width) + 1, topic].all()


def with_curve(fitted, curve, path):
    """The page of a model whose topic 0 has that share."""
    prevalence = np.column_stack([curve, *[(1 - curve) / 5] * 5])
    write_report(replace(fitted, model=replace(fitted.model, prevalence=prevalence)), path / "a.html")
    return path / "a.html"


def test_a_narrow_chart_keeps_steps_upright_and_bursts_whole(reader, fitted, tmp_path):
    curve = np.where(np.arange(60) < 40, 0.1, 0.3)
    curve[[11, 16, 21]] = 0.5
    reader.page.set_viewport_size({"width": 130, "height": 700})  # fewer pixels than years
    page = reader.open(path=with_curve(fitted, curve, tmp_path))
    path = page.locator(".panel .smooth").first.get_attribute("d")
    x, y = np.array([point.split(",") for point in path[1:].split("L")], float).T
    assert (y == y.min()).sum() == 3
    (riser,) = x[1:][np.diff(x) == 0]
    assert (riser - x[0]) / (x[-1] - x[0]) == pytest.approx(39.5 / 59, abs=0.005)


def test_a_topic_opens_at_its_peak_and_its_death_has_an_interval(reader, fitted, tmp_path):
    page = reader.open("view=topic&topic=0", with_curve(fitted, 0.4 * 0.5 ** (np.arange(60) / 9.9), tmp_path))
    assert reader.control("Year").input_value() == "0"
    assert reader.csv("changes-topic-0")[["from", "to"]].iloc[0].tolist() == [1901, 1940]
    # It is dormant under 2.5%, after four halvings; the interval is one halving either way.
    expect(page.locator(".verdicts")).to_contain_text("It dies in 1940 (1930 to 1950).")
    bracket, chart = (page.locator(each).bounding_box() for each in (".life", ".catcher"))
    assert bracket["width"] / chart["width"] == pytest.approx(21 / 60, abs=0.01)


def test_a_passage_flows_and_a_numbered_source_is_no_year(reader, fitted, tmp_path):
    tables = fitted.tables | {"passages": fitted.tables["passages"].assign(text="a\r\nb\n c\n \nd")}
    write_report(replace(fitted, tables=tables), path := tmp_path / "a.html")
    page = reader.open("view=document", path)
    assert page.locator(".reading").text_content() == "a b c\n\nd"
    expect(page.locator("h1")).to_contain_text("source no. ")
    expect(reader.open("view=topic", path).locator(".typical .note").last).to_contain_text(": source no. ")


def test_a_score_is_shown_on_its_own_side_of_the_line(reader, fitted, tmp_path):
    scores = pd.DataFrame({"topic": range(6), "stability": [0.6996, 0.7, 0.4999, 0.57, 0.58, 1]})
    scores = scores.assign(verdict="loose", found_again=1, top_words_kept=1, refits=2)
    write_report(replace(fitted, tables={"stability": scores}), path := tmp_path / "a.html")
    page = reader.open("view=certainty", path)
    assert page.locator("td:nth-child(3)").all_text_contents() == [
        "0.69",
        "0.70",
        "0.49",
        "0.57",
        "0.58",
        "1.00",
    ]


def test_no_word_is_listed_before_its_first_use(reader, fitted, tmp_path):
    word = fitted.model.topics_at(np.array([1905]))[0, 2].argmax()
    later = fitted.word_counts.query("word_id != @word or period >= 1930")
    write_report(replace(fitted, word_counts=later), path := tmp_path / "a.html")
    for page, expected in [(reader.report, True), (path, False)]:
        listed = (
            reader.open(path=page)
            .locator('.entry[data-topic="2"] .era')
            .first.locator("li")
            .all_text_contents()
        )
        reader.open("view=topic&topic=2&period=1905", page)
        assert [fitted.words[word] in each for each in (listed, reader.bars("words-topic-2")[0])] == [
            expected
        ] * 2


def test_a_phrase_and_a_joined_word_have_the_texts_own_counts(reader, tmp_path):
    rng, years = np.random.default_rng(0), np.repeat(np.arange(1930, 1940), 20)
    words = ["social", "united", "tariff", "wheat", "harbour", "railway", "treaty", "navy", "united states"]
    texts = [", ".join(rng.choice([*words, *["Social Security"] * int(year > 1935)], 20)) for year in years]
    table = pd.DataFrame({"text": texts, "year": years})
    fitted = chronotopics.fit(table, 2, n_jobs=1, phrases=True, keep_repeated=True, max_df=1.0)._state
    assert "united_states" in fitted.words
    write_report(fitted, path := tmp_path / "a.html")
    for asked, first in [("social security", 1936), ("united", 1930)]:
        truth = table["text"].str.lower().str.count(asked).groupby(years).sum()
        usage = reader.open(f"view=word&word={asked}", path).locator(".usage")
        expect(usage).to_have_text(f"It is used {truth.sum():,} times, first in {first}.")
        assert reader.csv("word-counts")["count"].tolist() == truth.tolist()
    page = reader.open("view=word&word=tariff navy", path)
    assert page.locator(".usage, .count").count() == 0
    expect(page.locator(".uncounted code")).to_contain_text('--match "tariff navy"')
    write_report(replace(fitted, phrase_counts=None), path)
    expect(reader.open("view=word&word=united", path).locator(".usage")).to_contain_text(
        "Apart from any pairs"
    )
