"""Forecasts and updates: the figures in docs/calibration.md.

python measurements/forecast.py [bands] [novelty] [backtest] [update] [--dataset results/sotu/dataset]
"""

import argparse
import time
import warnings
from collections.abc import Callable

import numpy as np

from chronotopics import ChronotopicsWarning, TemporalLDA, fit
from chronotopics.analysis import ask
from chronotopics.analysis.backtest import overall
from chronotopics.compute import Corpus
from chronotopics.corpus import Dataset
from chronotopics.corpus.planted import plant
from chronotopics.corpus.planted_events import PlantedEvent, plant_events
from chronotopics.evaluate import metrics
from chronotopics.evaluate.recovery import match_topics

SEEDS = range(1000, 1020)


def bands(_: str) -> None:
    shares, words = [], []
    for seed in SEEDS:
        corpus = plant(6000, 600, 6, 35, seed=seed)
        past = corpus.times < 30
        model = TemporalLDA(6, n_jobs=1).fit(
            corpus.counts[past], times=corpus.times[past], vocabulary=list(range(600))
        )
        truth_of = match_topics(model.topics_at([29])[0], corpus.topics[29])[0]
        seen = np.array([corpus.mixtures[corpus.times == period].mean(0) for period in range(30, 35)])
        tables = ask(model, "forecast")
        table = tables["forecast"]
        truth = seen[table["ahead"] - 1, truth_of[table["topic"]]]
        shares.append(((table["low"] <= truth) & (truth <= table["high"])).groupby(table["ahead"]).mean())
        table = tables["forecast_words"]
        truth = corpus.topics[29 + table["ahead"], truth_of[table["topic"]], table["word"].astype(int)]
        words.append(((table["low"] <= truth) & (truth <= table["high"])).groupby(table["ahead"]).mean())
    print("Coverage of 90% bands, 1 to 5 periods ahead")
    print("shares", np.mean(shares, axis=0).round(2), "words", np.mean(words, axis=0).round(2))


def novelty(_: str) -> None:
    for label, events, n_topics, drift in (
        ("a new topic", [PlantedEvent("birth", 0, 19)], 7, 1.0),
        ("drift", [], 8, 1.0),
        ("a break in wording", [PlantedEvent("wording", 0, 19)], 8, 1.0),
    ):
        calls = 0
        for seed in SEEDS:
            corpus = plant_events(events, 4000, 800, 8, 20, drift=drift, seed=seed)
            past = corpus.times < 19
            model = TemporalLDA(n_topics, n_jobs=1).fit(corpus.counts[past], times=corpus.times[past])
            model.update(corpus.counts[~past], times=corpus.times[~past])
            calls += model.table("updates")["calls_for_topic"][0]
        print(f"{label}: calls for a topic in {calls} of {len(SEEDS)}", flush=True)


def backtest(dataset: str) -> None:
    table = ask(fit(dataset, n_jobs=1), "backtest", dataset, origins=20)["backtest"]
    by_period = table.pivot_table(index="period", columns="method", values="perplexity")
    print(overall(table).round(3), f"\n{by_period.index[0]} to {by_period.index[-1]}")
    print("The forecast wins:", by_period.gt(by_period["forecast"], axis=0).sum().to_dict())
    print(f"Unknown tokens: {table['unknown_share'].mean():.1%}")


def _seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.process_time()
    work(*arguments, **options)
    return time.process_time() - start


def _ten_updates(label: str, counts, times, groups, n_topics: int, width: int) -> None:
    """The first fit knows only the words of its own documents. Both models are scored on the words both know."""
    held = np.random.default_rng(0).random(len(times)) < 0.15
    names, cuts = np.arange(counts.shape[1]).astype(str), times.max() + 1 - width * np.arange(11)[::-1]

    def fitted(rows: np.ndarray) -> tuple[TemporalLDA, float]:
        model, words = TemporalLDA(n_topics, n_jobs=1), np.unique(counts[rows].indices)
        about = {"times": times[rows], "groups": groups[rows], "vocabulary": names[words]}
        return model, _seconds(model.fit, counts[rows][:, words], **about)

    def perplexity(model: TemporalLDA, rows: np.ndarray) -> float:
        # The same coins must split each document for both models, so put the columns in one order.
        columns, inner = np.array(model.vocabulary_, int), model._state.model
        corpus = Corpus.from_counts(counts[rows][:, np.sort(columns)], times[rows])
        return metrics.perplexity(corpus, inner.knots, inner.wording[:, np.argsort(columns)])

    model, spent = fitted(~held & (times < cuts[0]))[0], []
    n_known = len(model.vocabulary_)
    for start in cuts[:-1]:
        if (rows := ~held & (times >= start) & (times < start + width)).any():
            spent.append(_seconds(model.update, counts[rows], times=times[rows], vocabulary=names))
    refit, refit_seconds = fitted(~held)
    print(f"{label}: {len(spent)} updates from {cuts[0]}, {len(model.vocabulary_) - n_known} new words")
    for name, rows in (("all periods", held), ("the added periods", held & (times >= cuts[0]))):
        ours, theirs = perplexity(model, rows), perplexity(refit, rows)
        print(f"  {name}: {ours:.1f} against the refit's {theirs:.1f}, {ours / theirs - 1:+.1%}")
    print(f"  time over a refit's {refit_seconds:.2f} s:", (np.array(spent) / refit_seconds).round(2))
    print("  calls for a topic:", model.table("updates").query("calls_for_topic")["new_topic_words"].tolist())


def update(dataset: str) -> None:
    corpus = plant(12000, 2000, 8, 40, seed=SEEDS[0])
    _ten_updates("planted", corpus.counts, corpus.times, np.arange(12000), 8, 1)
    data = Dataset.open(dataset)
    times, sources = data.axis.index(data.documents["time"]), data.documents["source_id"].to_numpy()
    for width in (1, 3):
        _ten_updates(f"dataset, {width} period(s) a batch", data.counts(), times, sources, 20, width)


if __name__ == "__main__":
    parts = {"bands": bands, "novelty": novelty, "backtest": backtest, "update": update}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--dataset", default="results/sotu/dataset")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", ChronotopicsWarning)
    for name in arguments.parts:
        parts[name](arguments.dataset)
