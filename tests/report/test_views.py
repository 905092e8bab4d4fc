"""The report and the analyst's views in Chromium, against the model's own numbers."""

import numpy as np
import pandas as pd
import pytest

from chronotopics.model import tables
from chronotopics.model.names import read_names
from chronotopics.report import words, write_report
from chronotopics.report.methods import methods_paragraph

expect = pytest.importorskip("playwright.sync_api", reason="install playwright to test the explorer").expect


def test_the_overview_has_each_topics_prevalence_words_and_passages(reader, fitted, late_topic):
    page, model = reader.open(), fitted.model
    saved = reader.csv("prevalence").sort_values(["period", "topic"], ignore_index=True)
    columns = ["topic", "period", "n_docs", "raw", "smooth", "dormant"]
    pd.testing.assert_frame_equal(saved[columns], tables.prevalence(fitted)[columns], rtol=1e-5)

    for topic, row in tables.topics(fitted).iterrows():
        entry = page.locator(f'.entry[data-topic="{topic}"]')
        peak = model.prevalence[int(row.peak) - 1901, topic]
        expect(entry.locator(".facts")).to_have_text(
            f"{row.share:.1%} of the text outside the background; highest in {row.peak}, at {peak:.1%}"
        )
        last_era = np.einsum(
            "t,tw->w", model.period_counts[-10:, topic], model.topics_at(model.periods[-10:])[:, topic]
        )
        shown = entry.locator(".era").last.locator("li").all_text_contents()
        assert shown == [fitted.words[word] for word in np.argsort(-last_era)[:8]]
        own = fitted.tables["passages"].query(f"topic == {topic}").set_index("source_id")["text"]
        sources, texts = (entry.locator(part).all_text_contents() for part in (".source a", "blockquote"))
        assert len(sources) == 3
        assert texts == [own[source.split(",")[0]] for source in sources]

    late = page.locator(f'.entry[data-topic="{late_topic}"]')
    expect(late.locator(".era").first).to_have_text("1901–1910Dormant")
    assert late.locator("rect.dormant").count() >= 1
    assert late.locator(".no-documents").get_attribute("d").count("M") == 1


def test_the_overviews_controls_and_links(reader, fitted):
    page, prevalence = reader.open(), fitted.model.prevalence
    bands = reader.figure("stream").locator(".band")
    before = bands.first.get_attribute("d")
    reader.control("Thickness").select_option("amount")
    assert bands.count() == 6
    assert bands.first.get_attribute("d") != before
    reader.control("Order").select_option("peak")
    reader.control("Scale").select_option("same")
    page.reload()

    panels = reader.figure("prevalence").locator(".panel")
    expect(panels).to_have_count(6)
    ids = [int(text.split()[0]) for text in panels.locator(".label").all_text_contents()]
    assert ids == np.argsort(tables.peaks(fitted).to_numpy(), kind="stable").tolist()
    assert len(set(panels.locator(".grid").all_text_contents())) == 1
    panels.first.locator(".catcher").hover(position={"x": 1, "y": 20})
    expect(page.locator("#tooltip")).to_contain_text(f"1901Smoothed: {prevalence[0, ids[0]]:.1%}")
    panels.first.press("Enter")
    expect(page.locator(".kicker")).to_have_text(f"Topic {ids[0]}")
    page.go_back()
    page.locator('.entry[data-topic="3"] .catcher').click(position={"x": 2, "y": 20})
    assert reader.address == "view=topic&topic=3&period=1901&show=passages"


def test_a_topics_words_are_the_models_at_any_time_and_relevance(reader, fitted):
    page, model = reader.open("view=topic"), fitted.model
    reader.control("Topic").select_option("2")
    for period, relevance in [(0, 1.0), (12, 0.6), (37, 0.0), (59, 0.3)]:
        reader.control("Year").fill(str(period))
        reader.control("Relevance").fill(f"{relevance:g}")
        labels, percents = reader.bars("words-topic-2")
        truth = model.topics_at(model.span[[period]])[0, 2]
        scores = truth * tables.relevance_factors(model, relevance)
        ids = reader.csv("words-topic-2")["word"].str.removeprefix("'").map(fitted.words.index)
        assert [label[:5] for label in labels] == [fitted.words[word][:5] for word in ids]
        np.testing.assert_allclose(scores[ids], np.sort(scores)[::-1][:15], rtol=2e-3)
        np.testing.assert_allclose(percents / 100, truth[ids], rtol=6e-3)
        assert ("no documents" in page.locator(".sliders").inner_text()) == (period == 12)

    reader.control("Compared with").select_option(label="1921")
    change = 100 * np.diff(model.topics_at(np.array([1921, 1960]))[:, 2], axis=0)[0]
    np.testing.assert_allclose(
        reader.bars("changes-topic-2")[1][[0, -1]], [change.max(), change.min()], atol=0.02
    )
    ranks = reader.csv("ranks-topic-2").query("period == '1960'")
    expected = tables.top_words(fitted, np.array([1960]), 10, 0.3).query("topic == 2")
    assert ranks["word"].str.removeprefix("'").tolist() == expected["word"].tolist()
    latest = fitted.tables["passages"].query("topic == 2")["time"].max()
    expect(page.locator(".byline").first).to_contain_text(str(latest.date()))

    shown = page.locator("main").inner_text()
    assert reader.open(reader.address).locator("main").inner_text() == shown


def test_a_dormant_topic_says_so_and_keeps_its_words_and_passages(reader, fitted, late_topic):
    first = fitted.tables["passages"].query("topic == @late_topic")["period"].min()
    page = reader.open(f"view=topic&topic={late_topic}&period=1950")
    assert page.locator(".notice").count() == 0
    reader.control("Year").fill(str(int(first) - 1901))
    expect(page.locator(".notice")).to_contain_text(f"dormant in {first}")
    expect(reader.figure(f"words-topic-{late_topic}").locator(".bar")).to_have_count(15)
    expect(page.locator(".byline").first).to_contain_text(first)
    assert "1901" not in set(reader.csv(f"ranks-topic-{late_topic}")["period"])


def test_names_last_and_export_in_the_form_that_the_command_reads(reader, fitted, awkward):
    page = reader.open("view=topic&topic=4")
    reader.control("Your name for it").fill(f"Crème {awkward}")
    expect(page.locator("h1")).to_have_text(f"Crème {awkward}")
    reader.open()
    expect(page.locator('.entry[data-topic="4"] h3 a')).to_have_text(f"Crème {awkward}")
    page.locator("nav a", has_text="Topic").click()
    saved = reader.download(page.get_by_role("button", name="Export names"))
    assert read_names(saved, fitted) == {1: awkward, 4: f"Crème {awkward}"}


def test_a_words_share_of_each_topic_and_of_the_background(reader, fitted):
    page, model, word = reader.open("view=word"), fitted.model, fitted.words[-1]
    reader.control("Find a word or phrase").fill(word[:-1])
    page.locator(".suggestions a", has_text=word).click()
    saved = reader.csv("word-in-topics").fillna({"topic": 6}).pivot(index="period", columns="topic")
    truth = np.column_stack([model.topics_at(model.span)[:, :, -1], model.background_at(model.span)[:, -1]])
    truth *= model.span[:, None] >= fitted.first_use[-1]
    np.testing.assert_allclose(saved["probability"], truth, rtol=0.016)
    assert reader.figure("word-in-topics").locator(".series").count() == 6
    page.locator("nav a", has_text="Background").click()
    background = reader.csv("background")[["smooth"]].to_numpy()
    shares = np.hstack([model.prevalence * (1 - background), background])
    np.testing.assert_allclose(saved["share_of_text"], truth * shares, rtol=0.016)
    page.go_back()

    reader.control("Find a word or phrase").fill(f" {fitted.words[-2].upper()}")
    reader.control("Find a word or phrase").press("Enter")
    expect(page.locator("h3").first).to_contain_text(fitted.words[-2])
    reader.control("Find a word or phrase").fill("constructor")
    reader.press("Show")
    expect(page.locator(".notice")).to_contain_text("not in the model’s vocabulary")


def test_the_background_has_its_share_and_its_words_through_time(reader, fitted):
    page, truth = reader.open(), tables.background(fitted)
    expect(page.locator(".note").first).to_contain_text(f"{fitted.model.background_share:.1%} of the tokens")
    page.locator(".note a", has_text="background").click()
    saved = reader.csv("background").dropna()
    np.testing.assert_allclose(saved["raw"], truth["share"], rtol=1e-5)
    assert saved["smooth"].mean() == pytest.approx(fitted.model.background_share, rel=0.05)
    last = page.locator("tbody tr").last.locator("> *").all_text_contents()
    assert [cell.replace(",", "") for cell in last] == truth[["period", "words", "typical"]].iloc[-1].tolist()


def test_a_word_left_out_for_size_is_said_to_be(reader, fitted, monkeypatch, tmp_path):
    monkeypatch.setattr(words, "MAX_SEARCHABLE_VALUES", 70 * 7 * len(fitted.model.knots))
    monkeypatch.setattr(words, "MAX_LEADING_VALUES", 0)
    write_report(fitted, tmp_path / "small.html")
    rarest = fitted.words[fitted.model.frequencies.argmin()]
    page = reader.open(f"view=word&word={rarest}", tmp_path / "small.html")
    expect(page.locator(".notice")).to_contain_text(
        f"keep the file small. The search covers 70 of {len(fitted.words)}"
    )
    page.locator("nav a", has_text="Topic").click()
    assert (page.locator(".bar").count() >= 15, reader.control("Relevance").count()) == (True, 0)


def test_a_document_shows_its_text_source_and_mixture(reader, fitted, awkward):
    page, passages = reader.open("view=document&document=none"), fitted.tables["passages"].set_index("doc_id")
    expect(page.locator(".notice")).to_contain_text("not among the passages")
    reader.control("Topic").select_option("3")
    reader.control("Passage").select_option(index=4)
    fifth = reader.address
    reader.press("Next")
    assert reader.address != fifth
    reader.press("Previous")
    assert reader.address == fifth

    doc_id = int(fifth.rsplit("=", 1)[1])
    assert page.locator(".reading").text_content() == passages.loc[doc_id, "text"]
    assert {awkward, passages.loc[doc_id, "source_id"]} <= set(page.locator("dd").all_text_contents())
    mixture = (
        fitted.tables["documents"].set_index("doc_id").loc[doc_id].filter(regex=r"^topic_").astype(float)
    )
    labels, percents = reader.bars(f"mixture-document-{doc_id}")
    assert labels[0].startswith("3 · ")
    assert percents[0] == pytest.approx(100 * mixture.max(), abs=0.051)
    np.testing.assert_allclose(
        reader.csv(f"mixture-document-{doc_id}").sort_values("topic")["share"], mixture, 1e-5
    )


def test_quality_has_the_evaluation_spectrum_curves_and_methods(reader, fitted, awkward):
    page, diagnostics = reader.open("view=quality"), fitted.model.diagnostics
    cells = reader.figure("evaluation").locator("tbody tr > *").all_text_contents()
    assert cells[:6] == ["Word frequencies alone", "3,118", "–", "−0.023", "1.000", ""]
    assert cells[6:] == [awkward, "1,729", "1,721", "0.150", "0.745", awkward]
    assert reader.csv("evaluation")["note"][1] == f"'{awkward}"
    np.testing.assert_allclose(reader.csv("spectrum")["eigenvalue"], diagnostics.spectrum, rtol=1e-5)
    assert {"als", "stgd", "refinement"} <= set(diagnostics.curves)
    for name, curve in diagnostics.curves.items():
        np.testing.assert_allclose(reader.csv(f"convergence-{name}").iloc[:, 1], curve[:, 1], rtol=1e-5)
    assert page.locator(".rows dt").all_text_contents() == ["Word frequencies alone"]
    reader.press("Copy the paragraph")
    expect(page.locator("main [role=status]")).not_to_be_empty()
    assert page.evaluate("getSelection().toString().trim()") == methods_paragraph(fitted)
