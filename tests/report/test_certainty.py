"""Bands, verdicts and the number of topics in Chromium, against the tables that they come from."""

from dataclasses import replace

import numpy as np
import pytest
from oracles import as_articles

import chronotopics
from chronotopics import analysis
from chronotopics.corpus.planted import plant
from chronotopics.report import write_report
from chronotopics.report.methods import methods_paragraph

expect = pytest.importorskip("playwright.sync_api", reason="install playwright to test the explorer").expect


@pytest.fixture(scope="module")
def answered(awkward):
    """Two still topics and a drifting one, with every answer; one word is awkward."""
    articles = as_articles(plant(900, 120, 3, 12, drift=np.array([0, 1, 0])))
    model, answers = chronotopics.fit(articles, "auto", n_jobs=1), {}
    for question in ("bands", "stability", "drift"):
        answers |= analysis.ask(model, question, articles, refits=2)
    answers["word_bands"] = answers["word_bands"].replace(
        {"word": {answers["word_bands"]["word"][0]: awkward}}
    )
    return replace(model._state, tables=model._state.tables | answers)


@pytest.fixture(scope="module")
def path(answered, tmp_path_factory):
    write_report(answered, path := tmp_path_factory.mktemp("certainty") / "index.html")
    return path


def test_prevalence_is_drawn_and_saved_with_its_band(reader, answered, path):
    reader.open(path=path)
    assert reader.figure("prevalence").locator(".interval").count() == 3
    expect(reader.figure("prevalence").locator("figcaption")).to_contain_text("90% band")
    saved = reader.csv("prevalence").sort_values(["period", "topic"])
    np.testing.assert_allclose(
        saved[["low", "high"]], answered.tables["prevalence_bands"][["low", "high"]], rtol=1e-5
    )


def test_each_topic_has_its_verdicts(reader, answered, path):
    page = reader.open(path=path)
    assert answered.tables["drift"]["drifts"].sum() == 1
    for row, score in zip(
        answered.tables["drift"].itertuples(), answered.tables["stability"]["stability"], strict=True
    ):
        text = page.locator(f'.entry[data-topic="{row.topic}"] .verdicts').text_content()
        assert ("really changes" in text) == ("half-life" in text) == row.drifts
        assert f"stable ({np.floor(100 * score) / 100:.2f})" in text


def test_a_words_band_follows_the_choice_and_the_address(reader, answered, path, awkward):
    reader.open("view=topic&topic=0", path)
    reader.figure("word-bands-topic-0").locator('[aria-label="Word"]').select_option(awkward)
    reader.open(reader.address, path)
    assert reader.figure("word-bands-topic-0").locator(".interval").count() == 2
    columns = ["probability", "low", "high"]
    expected = answered.tables["word_bands"][:12]
    assert set(expected["word"]) == {awkward}
    np.testing.assert_allclose(
        reader.csv("word-bands-topic-0")[:12][columns], expected[columns], rtol=0.01, atol=1e-8
    )


def test_the_certainty_view_has_the_tables_and_the_choice(reader, answered, path):
    page = reader.open("view=certainty", path)
    for name, column in (("stability", "stability"), ("drift", "p_adjusted")):
        np.testing.assert_allclose(reader.csv(name)[column], answered.tables[name][column], rtol=1e-5)
    expect(page.locator("section").last).to_contain_text("clear gap after 3 topics")
    assert reader.figure("n-topics-eigenvalue").locator(".dot").count() == len(
        answered.tables["n_topics_spectrum"]
    )
    assert sorted(reader.figure("drift").locator("td:nth-child(2)").all_text_contents()) == [
        "no evidence"
    ] * 2 + ["yes"]
    reader.figure("drift").locator("tbody a").nth(2).click()
    expect(page.locator(".kicker")).to_have_text("Topic 2")


def test_without_answers_there_is_only_the_half_life(reader):
    page = reader.open("view=topic&topic=0")
    expect(page.locator(".verdicts")).to_contain_text("has a half-life of ")
    assert page.locator(".interval").count() == page.locator("nav a", has_text="Certainty").count() == 0


def test_the_methods_paragraph_names_what_was_asked(answered, fitted):
    for phrase in ("gap in the spectrum", "90% bands", "2 fits from scratch", "Holm"):
        assert phrase in methods_paragraph(answered)
        assert phrase not in methods_paragraph(fitted)
