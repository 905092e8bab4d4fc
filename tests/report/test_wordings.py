"""Named eras, on topics whose wording is set outright."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from chronotopics.model.saving import save
from chronotopics.report import write_report
from chronotopics.report.plots import plot_prevalence
from chronotopics.report.wordings import wordings


@pytest.fixture(scope="module")
def staged(fitted, late_topic):
    """From 1941, topic 1 keeps its core but changes its leading words, and topic 2 has nothing left.

    The late topic has other words only while it is dormant, and the whole language shifts in 1931.
    """
    model = fitted.model
    knots = np.arange(1901, 1961)
    topics = np.full((60, model.n_words, 7), 0.02)
    topics[:30, 130:135] = topics[30:, 135:140] = 1
    for topic in range(6):
        topics[:, 10 * topic : 10 * topic + 10, topic] = 1
    topics[:40, 60:63, 1] = topics[40:, 63:66, 1] = 3
    topics[40:, 20:30, 2], topics[40:, 70:80, 2] = 0.02, 1
    topics[:22, 50:60, late_topic], topics[:22, 80:90, late_topic] = 0.02, 1
    topics /= topics.sum(1, keepdims=True)
    counts = np.full(model.period_tokens.shape, 100.0)
    model = replace(model, knots=knots, wording=topics.astype(np.float32), period_tokens=counts)
    return replace(fitted, model=model)


def test_eras_are_named_only_where_a_living_topics_own_wording_differs(staged):
    found = wordings(staged)
    assert [len(eras) for eras in found] == [0, 2, 2, 0, 0, 0]
    assert [era.name for era in found[1]] == [", ".join(staged.words[at : at + 3]) for at in (60, 63)]
    assert abs(found[1][1].start - 40) <= 2
    assert [[era.is_other_subject for era in eras] for eras in found[1:3]] == [[False, False], [False, True]]


def test_a_drift_test_that_found_nothing_leaves_one_era(staged):
    drift = pd.DataFrame({"topic": range(6), "drifts": np.arange(6) == 2})
    assert [len(eras) for eras in wordings(replace(staged, tables={"drift": drift}))] == [0, 0, 2, 0, 0, 0]


def test_the_figures_mark_another_subject(staged, tmp_path):
    save(staged, tmp_path)
    marks = [[text.get_text() for text in panel.texts] for panel in plot_prevalence(tmp_path).axes]
    assert marks == [[], [], ["another subject"], [], [], []]


def test_the_page_warns_beside_the_curve(reader, staged, late_topic, tmp_path):
    write_report(staged, path := tmp_path / "index.html")
    page, other = reader.open(path=path), wordings(staged)[2][1]
    assert [entry.get_attribute("data-topic") for entry in page.locator(".entry:has(.caution)").all()] == [
        "2"
    ]
    assert page.locator(".entry:has(.era-names)").count() == 2
    assert "It is born in 1923." in page.locator(f'.entry[data-topic="{late_topic}"] .verdicts').inner_text()
    assert "too long to measure" in page.locator('.entry[data-topic="0"] .verdicts').inner_text()
    assert f"“{other.name}” in {other.label}" in reader.open("view=topic&topic=2", path).inner_text(
        ".caution"
    )
