"""What must hold of the page as a whole, for any model."""

import json
import xml.etree.ElementTree as ET
from dataclasses import replace

import pandas as pd
import pytest
from typer.testing import CliRunner

import chronotopics
from chronotopics.cli.app import app
from chronotopics.corpus.planted import plant
from chronotopics.report import write_report
from chronotopics.report.page import render_report
from chronotopics.report.payload import build_payload


def each_view(page):
    for title in page.locator("nav a").all_text_contents():
        page.locator("nav a", has_text=title).press("Enter")
        assert page.locator("nav [aria-current]").text_content() == title
        assert not {"NaN", "undefined", "Infinity"} & set(
            page.evaluate("document.querySelector('main').innerHTML.split(/[^A-Za-z]|(?<=[ML])(?=NaN)/)")
        )
        yield title


def test_users_text_stays_text_and_every_chart_saves(reader, awkward):
    page = reader.open()
    assert [page.title(), page.locator("h1").text_content(), page.locator("#credit").text_content()] == [
        awkward
    ] * 3
    for title in each_view(page):
        assert awkward[:10] in page.locator("main").text_content(), title
        assert page.locator("img, main script").count() == 0
        for figure in page.locator("figure:has(svg)").all()[:4]:
            root = ET.parse(reader.download(figure.locator("button", has_text="SVG"))).getroot()
            texts = list(root.iter("{http://www.w3.org/2000/svg}text"))
            assert len(texts) == figure.locator("svg text").count() + 1  # and the title
            assert all(text.get("font-family") for text in texts)
        assert page.locator("figure button", has_text="CSV").count() == page.locator("figure").count()


def test_the_keyboard_reaches_every_charts_numbers(reader):
    page = reader.open()
    for title in each_view(page):
        for figure in page.locator("figure:has(svg)").all()[:4]:
            saved = pd.read_csv(reader.download(figure.locator("button", has_text="CSV")))
            figure.locator("button", has_text="Numbers").press("Enter")
            listed = page.locator(".numbers:focus")
            assert listed.locator("th").all_text_contents() == list(saved), title
            assert listed.locator("tbody tr").count() == len(saved)
    reader.open("view=topic&topic=0&period=1950")
    reader.figure("words-topic-0").locator("button", has_text="Numbers").click()
    reader.control("Year").fill("30")
    cells = reader.figure("words-topic-0").locator("tbody tr").first.locator("td").all_text_contents()
    assert cells[1] == "1931"
    assert float(cells[5]) == pytest.approx(reader.csv("words-topic-0")["probability"][0], rel=1e-3)


def test_every_view_fits_a_phone(reader):
    page = reader.open()
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_selector('[data-figure="stream"] svg[width="332"]')
    assert [
        title for title in each_view(page) if page.evaluate("document.documentElement.scrollWidth") > 360
    ] == []
    assert all(
        0 <= box["x"] <= 360 - box["width"]
        for box in (tab.bounding_box() for tab in page.locator("nav a").all())
    )


@pytest.mark.parametrize(
    "address",
    [
        "view=nowhere&stream=%",
        "view=topic&topic=0&period=1066&since=x&relevance=-3",
        "view=convergence&play=x&axes=9-1-1-x&frame=1e9&speed=0&words=0&brush=1_x*7_0_1",
    ],
)
def test_a_mistyped_address_still_shows_a_view(reader, address):
    assert reader.open(address).locator("figure svg path").count() > 0


def test_a_static_model_of_a_bare_matrix(reader, static_estimator, tmp_path):
    page = reader.open(path=chronotopics.explore(static_estimator, tmp_path / "static.html").path)
    assert reader.bars("shares")[1] == pytest.approx(100 * static_estimator.weights_, abs=0.051)
    best = [f"word_{word}" for word in (-static_estimator.components_[0]).argsort()]
    assert page.locator(".entry").first.locator("li").all_text_contents() == best[:10]
    for title in each_view(page):
        assert title != "Document"
        if title == "Topic":
            assert reader.bars("words-topic-0")[0] == best[:15]


@pytest.mark.parametrize(
    ("n_topics", "n_periods", "options"),
    [(1, 8, {}), (3, 2, {"method": "svd"}), (3, 30, {"refine": False, "period": "week"})],
)
def test_unusual_models_open(reader, tmp_path, n_topics, n_periods, options):
    truth = plant(n_docs=400, n_words=12, n_topics=n_topics, n_periods=n_periods)
    times = (
        pd.Timestamp("2024-01-01") + pd.to_timedelta(7 * truth.times, "D")
        if "period" in options
        else truth.times
    )
    model = chronotopics.TemporalLDA(n_topics, n_jobs=1, **options).fit(truth.counts, times=times)
    page = reader.open(path=chronotopics.explore(model, tmp_path / "page.html").path)
    assert all(page.locator("figure svg path, .edits li").count() for _ in each_view(page))


def test_it_works_in_a_notebooks_frame(reader, estimator):
    reader.page.set_content(chronotopics.explore(estimator, names={2: "Second"})._repr_html_())
    frame = reader.page.frame_locator("iframe")
    frame.locator(".entry a", has_text="Second").click()
    frame.get_by_label("Your name for it").fill("Renamed")
    assert frame.locator("h1").text_content() == "Renamed"
    assert reader.page.url == "about:blank"


def test_without_passages_nothing_of_the_documents_is_in_the_page(fitted):
    other = {name: table for name, table in fitted.tables.items() if name == "evaluation"}
    other["passages"] = fitted.tables["passages"].assign(text="other", source_id="other").head(3)
    assert render_report(fitted, passages=False) == render_report(
        replace(fitted, tables=other), passages=False
    )
    assert render_report(fitted) != render_report(replace(fitted, tables=other))


def test_the_size_does_not_grow_with_the_documents(fitted):
    documents = fitted.tables["documents"]
    more = pd.concat([documents] * 20, ignore_index=True).assign(doc_id=range(20 * len(documents)))
    grown = replace(fitted, tables=fitted.tables | {"documents": more})
    assert build_payload(grown, True) == build_payload(fitted, True)


def test_the_command(estimator, tmp_path):
    estimator.save(tmp_path / "model")
    (tmp_path / "model" / "names.json").write_text('{"0": "From the folder"}')
    (tmp_path / "given.json").write_text('{"0": "From the option"}')

    def run(*arguments):
        return CliRunner().invoke(app, ["explore", str(tmp_path / "model"), *map(str, arguments)])

    assert run().stdout == f"{tmp_path / 'model.html'}\n"
    assert "From the folder" in (tmp_path / "model.html").read_text("utf-8")
    out = tmp_path / "site" / "index.html"
    summary = json.loads(
        run("--out", out, "--names", tmp_path / "given.json", "--no-passages", "--json").stdout
    )
    assert summary == {
        "path": str(out),
        "bytes": out.stat().st_size,
        "n_topics": 6,
        "n_passages": 0,
        "source_ids": False,
        "columns": [],
    }
    assert "From the option" in out.read_text("utf-8")
    assert '"passages":null' in out.read_text("utf-8")
    assert "is a folder" in str(run("--out", tmp_path).exception)


def test_a_failure_leaves_the_earlier_page(fitted, tmp_path):
    (tmp_path / "index.html").write_text("earlier")
    with pytest.raises(chronotopics.ChronotopicsError, match="no topic 6"):
        write_report(fitted, tmp_path / "index.html", names={6: "One too many"})
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
