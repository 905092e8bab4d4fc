"""False findings on real speeches with invented variables, and how often a planted effect is still found.

python measurements/findings.py SPEECHES [coins] [wording] [placebos] [controls] [dates] [--scale X] [--seed N]

SPEECHES is a Parquet table of `country`, `year` and `text`. One fit serves all but `dates`, whose corpora are small.
"""

import argparse
import tempfile
import time
import warnings
from collections import Counter
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp

from chronotopics import ChronotopicsWarning, TemporalLDA, analysis
from chronotopics.analysis import regression
from chronotopics.analysis.multiple import holm
from chronotopics.analysis.questions import answer
from chronotopics.analysis.settings import AnalysisSettings
from chronotopics.analysis.study import Study
from chronotopics.cli.app import app
from chronotopics.compute import Corpus
from chronotopics.corpus.dataset import Dataset

EFFECT, BOOST = 0.05, 3  # on a topic's share, and on a word's count
SMALL_WORDS, SMALL_TOPICS = 2000, 6


class Speeches:
    def __init__(self, path, folder):
        dataset, model = folder / "dataset", folder / "model"
        for command in (
            ["dataset", path, "--out", dataset],
            ["fit", dataset, "--out", model, "--subtopics", 0],
        ):
            with redirect_stdout(None):
                app(["-q", *map(str, command), "--workers", "1"], standalone_mode=False)
        self.study, self.counts = Study.of(model, dataset), sp.csr_array(Dataset.open(dataset).counts())
        self.documents = self.study.documents
        self.countries, self.sources = (
            pd.factorize(self.documents[key])[0] for key in ("country", "source_id")
        )
        self.years = self.documents["time"].to_numpy(int)
        self.n_topics = self.study.shares.shape[1]

    def ask(self, question, columns, shares=None, corpus=None, **options):
        study = replace(
            self.study, documents=self.documents.assign(**columns), corpus=corpus or self.study.corpus
        )
        vars(study)["_mixtures"] = self.study._mixtures
        vars(study)["shares"] = self.study.shares if shares is None else shares
        return answer(study, question, AnalysisSettings(questions=[question], **options))[question]

    def coin(self, rng, n_heads):
        return (rng.permutation(self.countries.max() + 1) < n_heads)[self.countries].astype(int)

    def raised(self, chosen, topic):
        """The mixtures, with EFFECT more of `topic` in the chosen documents. The other topics stay null."""
        return self.study.shares + EFFECT * np.outer(chosen, np.arange(self.n_topics) == topic)


def judged(table, planted):
    null, effect = table[~planted & table["low"].notna()], table[planted]
    return {
        "any false": (null["p_adjusted"] <= 0.05).any(),
        "hold 0": ((null["low"] <= 0) & (null["high"] >= 0)).mean(),
        "planted, corrected": (effect["p_adjusted"] <= 0.05).any(),
        "planted, interval above 0": (effect["low"] > 0).any(),
        "unit": table["cluster"].iloc[0],
    }


def summary(rows, **labels):
    table = pd.DataFrame(rows)
    units = dict(Counter(table.pop("unit")))
    return labels | {"tries": len(table), **table.astype(float).mean(), "units": units}


def coins(speeches, generators):
    half, years = (speeches.countries.max() + 1) // 2, speeches.years
    draws = {
        "half of the countries": lambda rng: speeches.coin(rng, half),
        "six countries": lambda rng: speeches.coin(rng, 6),
        "half, each from a random year": lambda rng: (
            speeches.coin(rng, half) * (years >= rng.choice(years, 2 * half + 1)[speeches.countries])
        ),
        "half of the years": lambda rng: rng.integers(2, size=np.ptp(years) + 1)[years - years.min()],
        "half of the speeches": lambda rng: rng.integers(2, size=speeches.sources.max() + 1)[
            speeches.sources
        ],
    }
    questions = {
        "groups": ({"by": "coin"}, "group == '1'"),
        "regression": ({"formula": "coin + bs(time, df=6)"}, "term == 'coin'"),
    }
    for name, draw in draws.items():
        for question, (options, own) in questions.items():
            rows = []
            for rng in generators(100 if question == "groups" else 20):
                coin, topic = draw(rng), rng.integers(speeches.n_topics)
                table = speeches.ask(question, {"coin": coin}, speeches.raised(coin, topic), **options).query(
                    own
                )
                if question == "regression":  # corrected for the topics, and not for the spline's terms too
                    table = table.assign(p_adjusted=holm(table["p_value"].to_numpy()))
                rows.append(judged(table, table["topic"] == topic))
            yield summary(rows, coin=name, question=question)


def wording(speeches, generators):
    model, periods = speeches.study.fitted.model, speeches.study.periods
    for n_heads in ((speeches.countries.max() + 1) // 2, 6):
        rows = []
        for rng in generators(10):
            coin, topic = speeches.coin(rng, n_heads), int(rng.integers(speeches.n_topics))
            word = np.argsort(-model.average_topics[topic])[4]
            counts = sp.csr_array(speeches.counts, copy=True)
            counts.data[(counts.indices == word) & (coin.repeat(np.diff(counts.indptr)) == 1)] *= BOOST
            corpus = Corpus.from_counts(counts, periods, speeches.sources)
            table = speeches.ask("wording", {"coin": coin}, corpus=corpus, by="coin", n_words=300)
            rows.append(judged(table, table["word"] == speeches.study.fitted.words[word]))
        yield summary(rows, countries=n_heads)


def placebos(speeches, generators):
    """A step at each year but the five at either end. The real history has some, so not every finding is false."""
    years, rows = np.unique(speeches.years)[5:-5], []
    for year, rng in zip(years, generators(10 * len(years)), strict=False):
        topic, formula = rng.integers(speeches.n_topics), f"time + I(time >= {year})"
        shares = speeches.raised(speeches.years >= year, topic)
        table = speeches.ask("regression", {}, shares, formula=formula).query("term.str.startswith('I(')")
        rows.append(judged(table, table["topic"] == topic))
    yield summary(rows)


def controls(speeches, generators):
    """An interrupted series in which half of the countries, drawn by lot, are treated from a year drawn by lot."""
    years, rows = np.unique(speeches.years)[10:-9], []
    for rng in generators(100):
        coin, topic = speeches.coin(rng, (speeches.countries.max() + 1) // 2), rng.integers(speeches.n_topics)
        year, treated = rng.choice(years), {"coin": 1}
        shares = speeches.raised(coin * (speeches.years >= year), topic)
        table = speeches.ask("interruption", {"coin": coin}, shares, date=year, treated=treated)
        rows.append(
            judged(table.assign(cluster="period"), table.eval(f"topic == {topic} and term == 'level'"))
        )
    yield summary(rows)


def dates(speeches, generators):
    """Nothing can change, since the dates are drawn by lot. A row is a passage, and only a column names its speech."""
    words = np.sort(np.argsort(-np.ravel(speeches.counts.sum(0)), kind="stable")[:SMALL_WORDS])
    n_sources, (_, years) = speeches.sources.max() + 1, np.unique(speeches.years, return_inverse=True)
    draws = {
        "80 speeches, each given a random year": (
            80,
            lambda rng: rng.integers(80, size=n_sources)[speeches.sources],
        ),
        "80 speeches, over 12 random years": (
            80,
            lambda rng: rng.integers(12, size=n_sources)[speeches.sources],
        ),
        "240 speeches, whole years shuffled": (240, lambda rng: rng.permutation(years.max() + 1)[years]),
        "80 speeches, with their true years": (80, lambda rng: years),
    }
    for name, (size, draw) in draws.items():
        rows = []
        for rng in generators(5 if "true" in name else 20):
            chosen = (rng.permutation(n_sources) < size)[speeches.sources]
            counts, times = speeches.counts[chosen][:, words], draw(rng)[chosen]
            model = TemporalLDA(SMALL_TOPICS, n_jobs=1).fit(counts, times=times)
            about = {"times": times, "columns": {"speech": speeches.sources[chosen]}}
            drift, events = (
                analysis.drift_test(model, counts, **about),
                analysis.find_events(model, counts, **about),
            )
            found = {
                "any drift": drift["drifts"],
                "any sudden": events["sudden"],
                "any gradual": ~events["sudden"],
            }
            rows.append({key: each.any() for key, each in found.items()} | {"unit": drift["cluster"][0]})
        yield summary(rows, dates=name)


def main():
    studies = {study.__name__: study for study in (coins, wording, placebos, controls, dates)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speeches", type=Path)
    parser.add_argument("studies", nargs="*", default=list(studies), help=", ".join(studies))
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of tries")
    parser.add_argument("--seed", type=int, default=1000, help="the first seed")
    options = parser.parse_args()
    warnings.simplefilter("ignore", ChronotopicsWarning)
    regression.MAX_DATES = 1  # the curves take most of a regression's time, and are not measured

    def generators(n_tries):
        return (
            np.random.default_rng(options.seed + each)
            for each in range(max(round(n_tries * options.scale), 1))
        )

    with tempfile.TemporaryDirectory() as folder:
        speeches = Speeches(options.speeches, Path(folder))
        for name in options.studies:
            started = time.process_time()
            table = pd.DataFrame(studies[name](speeches, generators)).round(3).to_string(index=False)
            print(f"\n{name}, in {time.process_time() - started:.0f} s\n{table}", flush=True)


if __name__ == "__main__":
    main()
