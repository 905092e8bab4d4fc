import re
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from oracles import as_articles

import chronotopics
from chronotopics.corpus.planted import draw_documents, plant
from chronotopics.report import write_report


@pytest.fixture(scope="session")
def awkward():
    """Text that would do harm if it were ever taken for markup, a formula or mathematics."""
    return "=</script><img src=x onerror=\"document.title='ran'\"><!-- & $_$"


@pytest.fixture(scope="session")
def articles():
    """Six topics from 1901 to 1960, with no documents in 1913 and 1914."""
    truth, rng = plant(n_docs=60, n_words=150, n_topics=6, n_periods=60, seed=3), np.random.default_rng(0)
    times = rng.choice(np.setdiff1d(np.arange(60), [12, 13]), 1200)
    drawn = draw_documents(truth.topics, truth.prevalence, times, np.full(1200, 90), 0.5, rng)
    return as_articles(drawn, 1901).assign(author="A. Writer")


@pytest.fixture(scope="session")
def estimator(articles, late_topic):
    estimator = chronotopics.fit(articles, 6, n_jobs=1)
    # Set outright, so that these tests are about showing dormancy and not about finding it.
    prevalence = estimator._state.model.prevalence
    prevalence[:22, late_topic] = 0.001
    prevalence /= prevalence.sum(1, keepdims=True)
    return estimator


@pytest.fixture(scope="session")
def fitted(estimator, awkward):
    """That model with an evaluation, and with awkward text wherever a user's text can be."""
    state = estimator._state
    vocabulary = list(state.vocabulary)
    vocabulary[state.model.average_topics[0].argmax()] = awkward
    evaluation = pd.DataFrame(
        {
            "model": ["Word frequencies alone", awkward],
            "perplexity_documents": [3117.66, 1728.6],
            "perplexity_sources": [np.nan, 1721.2],
            "npmi": [-0.0228, 0.1502],
            "diversity": [1.0, 0.745],
            "smoothness": np.nan,
            "note": ["", awkward],
        }
    )
    passages = state.tables["passages"]
    tables = state.tables | {
        "evaluation": evaluation,
        "documents": state.tables["documents"].assign(author=awkward),
        "passages": passages.assign(text=f"{awkward} " + passages["text"]),
    }
    details = state.details | {"title": awkward, "credit": awkward}
    return replace(state, vocabulary=vocabulary, tables=tables, details=details)


@pytest.fixture(scope="session")
def late_topic():
    """The topic that is dormant until 1922."""
    return 5


@pytest.fixture(scope="session")
def static_estimator():
    """Fitted on a bare matrix: no words, no times, no documents."""
    return chronotopics.TensorLDA(3, n_jobs=1).fit(plant(n_docs=300, n_words=40, n_topics=3).counts)


@pytest.fixture(scope="session")
def report(fitted, awkward, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "index.html"
    write_report(fitted, path, names={1: awkward}, columns=["id", "author"])
    return path


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="install playwright to test the explorer")
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("the explorer's tests need Chromium on the PATH (Debian: apt-get install chromium)")
    playwright.expect.set_options(timeout=20_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


class Reader:
    """Someone at the page. What they provoke is recorded, and fails the test."""

    def __init__(self, page, report):
        self.page, self.report, self.faults = page, report, []
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("console", lambda message: self.faults.append(message.text))
        page.on("request", self._requested)

    def _requested(self, request):
        if not request.is_navigation_request() and not request.url.startswith("data:"):
            self.faults.append(request.url)

    def open(self, address="", path=None):
        self.page.goto("about:blank")
        self.page.goto(f"{(path or self.report).as_uri()}#{address}")
        self.page.wait_for_selector("body[data-view]")
        return self.page

    @property
    def address(self):
        return self.page.evaluate("location.hash.slice(1)")

    def control(self, label):
        return self.page.locator(f'[aria-label="{label}"]')

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def figure(self, name):
        return self.page.locator(f'[data-figure="{name}"]')

    def download(self, button):
        self.page.wait_for_timeout(120)  # Chromium drops downloads beyond ten a second
        with self.page.expect_download() as pending:
            button.click()
        return pending.value.path()

    def csv(self, name):
        saved = self.download(self.figure(name).locator("button", has_text="CSV"))
        return pd.read_csv(saved, dtype={"period": str})

    def bars(self, name):
        """Each bar's label, and the number beside it."""
        labels = self.figure(name).locator(".bar .word").all_text_contents()
        numbers = self.figure(name).locator(".bar .value").all_text_contents()
        return labels, np.array([float(re.sub("[%<]", "", text).replace("−", "-")) for text in numbers])


@pytest.fixture
def reader(browser, report):
    with browser.new_context(viewport={"width": 1280, "height": 1100}, offline=True) as context:
        reader = Reader(context.new_page(), report)
        yield reader
        assert reader.faults == []
