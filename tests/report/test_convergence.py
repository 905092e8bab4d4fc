"""The thesis's parallel coordinates, in Chromium."""

import numpy as np
import pytest

from chronotopics.decompose.topics import onto_simplex

expect = pytest.importorskip("playwright.sync_api", reason="install playwright to test the explorer").expect


def plotted(reader, fitted):
    """The words' ids, and their values on each axis."""
    saved = reader.csv("parallel")
    return saved["word"].str.removeprefix("'").map(fitted.words.index).to_numpy(), saved.filter(regex=r"_\d")


def axes(page):
    return [int(title.get_attribute("data-topic")) for title in page.locator(".axis-title").all()]


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def test_the_lines_are_the_real_iterates_and_the_real_years(reader, fitted, late_topic):
    page, model = reader.open("view=convergence"), fitted.model
    for method, iterates in model.diagnostics.iterates.items():
        reader.control("What to play").select_option(method)
        for frame in (0, 3, len(iterates) - 1):
            reader.control("Iteration").fill(str(frame))
            ids, values = plotted(reader, fitted)
            truth = onto_simplex(model.diagnostics.colouring @ iterates[frame], np.zeros(len(fitted.words)))
            np.testing.assert_allclose(values, truth[ids, :5], atol=1e-5)
            iteration, residual = model.diagnostics.curves[method][frame]
            assert page.locator(".player output").inner_text().split()[::5] == [
                f"{iteration:.0f}",
                f"{residual:.4f}",
            ]
        # An axis is titled by the words that lead on it in the end, whatever the fitted topics became.
        best = np.argsort(-truth[:, :5], axis=0)[:10].T
        assert sorted(ids) == np.unique(best).tolist()
        for axis, title in enumerate(page.locator(".chips li").all_text_contents()):
            assert title.startswith(f"{axis} · {', '.join(fitted.words[word] for word in best[axis, :3])}")

    reader.control("What to play").select_option("time")
    reader.control("Year").fill("44")
    ids, values = plotted(reader, fitted)
    np.testing.assert_allclose(values, model.topics_at(np.array([1945]))[0, :5].T[ids], rtol=0.016)
    assert set(ids) == set(np.argsort(-model.topics_at(np.array([1945]))[0, :5])[:, :10].ravel())
    colours = page.locator(".axis-title").evaluate_all("all => all.map(each => getComputedStyle(each).fill)")
    strokes = page.locator(".series .line").evaluate_all(
        "all => all.map(each => getComputedStyle(each).stroke)"
    )
    assert strokes == [colours[axis] for axis in values.to_numpy().argmax(1)]
    # On screen, height goes with the square root of the probability.
    paths = page.locator(".series .line").evaluate_all("lines => lines.map(line => line.getAttribute('d'))")
    heights = [[float(point.split(",")[1]) for point in path[1:].split("L")] for path in paths]
    assert np.corrcoef(np.ravel(heights), np.sqrt(values).to_numpy().ravel())[0, 1] < -0.9999

    reader.open(f"view=convergence&period=1905&axes=0-{late_topic}-1")
    paths = page.locator(".series .line").evaluate_all("lines => lines.map(line => line.getAttribute('d'))")
    assert {path.count("L") for path in paths} == {1}  # a dormant axis does not cut its neighbours apart

    reader.open(f"view=convergence&play=time&axes={late_topic}")
    expect(page.locator("figcaption")).to_contain_text("0 of 0 words")


def test_the_players_buttons(reader):
    page = reader.page
    page.clock.install(time=0)
    reader.open("view=convergence&play=time")
    page.clock.pause_at(3600)
    slider = reader.control("Year")

    def after(button, milliseconds):
        page.locator(f'.player button:text-is("{button}")').dispatch_event("click")
        page.clock.run_for(milliseconds)
        return int(slider.input_value())

    assert after("Play", 1100) == 6  # six years a second
    assert after("Faster", 1000) == 18
    assert after("Pause", 1000) == 18
    assert reader.address.endswith("speed=2&period=1919")
    assert [after("+", 100), after("−", 100), after("−", 100)] == [19, 18, 17]
    assert [after("Slower", 0), after("Slower", 0), after("Play", 1100)] == [17, 17, 20]
    assert after("Stop", 1000) == 0
    slider.fill("57")
    assert after("Play", 2000) == 59
    expect(page.get_by_role("button", name="Pause")).to_be_disabled()
    assert after("Play", 500) == 1


def test_hovering_brushing_and_reordering(reader, fitted):
    page = reader.open("view=convergence")
    ids, values = plotted(reader, fitted)
    word = fitted.words[ids[-1]]
    strongest = values.iloc[-1].idxmax().removeprefix("vector_")
    for reach in (page.locator("text.rank-word", has_text=word).hover, page.locator(".series").last.focus):
        reach()
        expect(page.locator("#tooltip strong")).to_have_text(word)
        expect(page.locator(".axis-title.picked")).to_contain_text(f"Vector {strongest}")
        assert page.locator(".series.faded").count() == len(ids) - 1
        page.mouse.move(0, 0)

    box = page.locator('.brush[data-topic="1"] .overlay').bounding_box()
    drag(page, (box["x"] + 10, box["y"] + 20), (box["x"] + 10, box["y"] + 0.7 * box["height"]))
    low, high = (float(end) for end in reader.address.rsplit("_", 2)[1:])
    inside = int(values["vector_1"].between(low, high).sum())
    assert 0 < inside < len(ids)
    page.reload()
    expect(page.locator(".series:not(.excluded)")).to_have_count(inside)
    reader.press("Clear the brushes")
    expect(page.locator(".excluded")).to_have_count(0)
    page.locator("summary").press("Enter")
    reader.control("Axis 2 from, %").fill("2")
    reader.control("Axis 2 from, %").press("Enter")
    expect(page.locator(".series:not(.excluded)")).to_have_count(int((values["vector_2"] >= 0.02).sum()))

    page.evaluate("scrollTo(0, 0)")
    first, third = (page.locator(".axis-title").nth(place).bounding_box() for place in (0, 2))
    drag(page, *[(each["x"] + each["width"] / 2, each["y"] + 6) for each in (first, third)])
    assert axes(page) == [1, 2, 0, 3, 4]
    reader.control("Move axis 4 left").press("Enter")
    page.keyboard.press("Enter")  # the button keeps the focus
    reader.press("Move axis 1 right")
    reader.press("Remove axis 0")
    reader.control("Add an axis").select_option("5")
    reader.control("Words an axis").select_option("3")
    assert axes(page) == [2, 1, 4, 3, 5]
    ids, values = plotted(reader, fitted)
    assert list(values) == [f"vector_{axis}" for axis in (2, 1, 4, 3, 5)]
    ends = fitted.model.diagnostics.colouring @ fitted.model.diagnostics.iterates["als"][-1]
    assert sorted(ids) == np.unique(np.argsort(-ends.T[1:])[:, :3]).tolist()


def test_a_phone_has_the_words(reader):
    reader.page.set_viewport_size({"width": 360, "height": 700})
    page = reader.open("view=convergence")
    assert page.locator("text.rank-word").count() == page.locator(".series").count() >= 10
