"""The number of topics, half-lives, bands and the drift test, against planted truths.

Run `python measurements/analysis.py [STUDY...] [--scale X] [--seed N]`. `shuffled --dataset DIR` needs a real dataset.
"""

import argparse
import time
import warnings

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from chronotopics import ChronotopicsWarning, TemporalLDA, analysis
from chronotopics.analysis.bands import held_bands
from chronotopics.analysis.planted_sources import plant_sources
from chronotopics.analysis.study import Study
from chronotopics.corpus.dataset import Dataset
from chronotopics.corpus.planted import plant
from chronotopics.corpus.planted_events import PlantedEvent, plant_events
from chronotopics.evaluate.recovery import match_topics

SIZES = 6000, 1500, 8, 30  # documents, words, topics, periods
EVERY_SECOND = np.arange(8) % 2
MISSED = 0.4  # a planted topic this far from its match, in total variation, was not found


class Trial:
    """A planted corpus and its fit. With no `n_sources`, the documents are independent."""

    def __init__(self, seed, n_sources=0, drift=1.0, sizes=SIZES):
        options = {"drift": drift, "sway": 0.7, "length": 100, "seed": seed}
        self.truth, groups = (
            plant_sources(n_sources, *sizes, **options) if n_sources else (plant(*sizes, **options), None)
        )
        self.about = {"times": self.truth.times, "groups": groups}
        self.model, self.seconds = self.fit(sizes[2])
        found = self.model.topics_at(np.arange(sizes[3]))
        self.match = match_topics(self.truth.topics, found)[0]
        self.all_found = np.abs(found[:, self.match] - self.truth.topics).sum(2).mean(0).max() / 2 < MISSED

    def fit(self, n_topics):
        started = time.process_time()
        model = TemporalLDA(n_topics, n_jobs=1).fit(self.truth.counts, **self.about)
        return model, time.process_time() - started

    def ask(self, question):
        return analysis.ask(self.model, question, self.truth.counts, **self.about)


def n_topics(seeds):
    for n_sources, n_corpora in ((0, 24), (100, 12)):
        rows = []
        for index, seed in enumerate(seeds(n_corpora)):
            true = 5 * (index % 6 + 1)
            trial = Trial(seed, n_sources, sizes=(8000, 3000, true, 50))
            chosen, seconds = trial.fit("auto")
            clear = chosen.table("n_topics")["basis"][0] == "spectrum"
            cost = seconds / trial.fit(true)[1] if clear else np.nan  # the first fit may have compiled
            rows.append((chosen.n_topics_ == true, abs(chosen.n_topics_ - true) <= 1, clear, cost))
        table = pd.DataFrame(rows, columns=["exact", "within one", "clear gap", "cost"])
        costs = {"median cost": table["cost"].median(), "greatest cost": table.pop("cost").max()}
        yield {"sources": n_sources, "corpora": len(table), **table.sum(), **costs}


def mortal(seeds):
    """The number of topics where two are born and one dies."""
    events = [PlantedEvent("birth", 0, 20), PlantedEvent("death", 1, 15), PlantedEvent("birth", 2, 30)]
    errors = []
    for index, seed in enumerate(seeds(24)):
        true = 6 + 2 * (index % 4)
        corpus = plant_events(events, 6000, 1500, true, 40, seed=seed)
        errors.append(TemporalLDA("auto", n_jobs=1).fit(corpus.counts, times=corpus.times).n_topics_ - true)
    yield {
        "corpora": len(errors),
        "exact": errors.count(0),
        "within one": sum(abs(each) <= 1 for each in errors),
    }


def half_life(seeds):
    for n_sources, drift in ((0, 1.0), (0, 0.3), (60, 1.0), (60, 0.3)):
        trials = (Trial(seed, n_sources, drift * EVERY_SECOND) for seed in seeds(10))
        lives = np.array(
            [trial.model.table("topics")["half_life"].to_numpy()[trial.match] for trial in trials]
        )
        yield {
            "sources": n_sources,
            "drift": drift,
            "corpora": len(lives),
            "AUC": np.mean([roc_auc_score(EVERY_SECOND, -row) for row in lives]),
            "still": np.median(lives[:, ::2]),
            "drifting": np.median(lives[:, 1::2]),
        }


def _covered(table, truth):
    return ((table["low"] <= truth) & (truth <= table["high"])).mean()


def bands(seeds):
    for n_sources in (0, 120, 30):
        rows = []
        for trial in (Trial(seed, n_sources) for seed in seeds(12)):
            tables, planted = trial.ask("bands"), np.argsort(trial.match)
            shares, words = tables["prevalence_bands"], tables["word_bands"]
            columns = words["word"].str.removeprefix("word_").astype(int)
            true_shares = trial.truth.prevalence[shares["period"].astype(int), planted[shares["topic"]]]
            held = held_bands(Study.of(trial.model, trial.truth.counts, **trial.about), 0.9)[
                "prevalence_bands"
            ]
            true_words = trial.truth.topics[words["period"].astype(int), planted[words["topic"]], columns]
            covered = map(_covered, (shares, held, words), (true_shares, true_shares, true_words))
            rows.append((*covered, trial.all_found))
        table = pd.DataFrame(rows, columns=["prevalence", "topics held", "words", "all found"])
        yield {
            "sources": n_sources,
            "corpora": len(table),
            **table.mean(),
            "worst": table["prevalence"].min(),
        }


def drift(seeds):
    cases = [(0, 0.0, 40), (60, 0.0, 40), (16, 0.0, 30), (0, EVERY_SECOND, 30)]
    for n_sources, size, n_corpora in [*cases, (0, 0.3, 6), (60, 0.3, 6), (16, 0.3, 6)]:
        moving, rows = np.broadcast_to(size, 8) > 0, []
        for trial in (Trial(seed, n_sources, size) for seed in seeds(n_corpora)):
            table = trial.ask("drift")["drift"].iloc[trial.match]
            alarm = table["drifts"][~moving].any()
            single, power = (table["p_value"][~moving] <= 0.05).mean(), table["drifts"][moving].mean()
            rows.append((alarm, alarm and not trial.all_found, single, power))
        alarms, after_a_miss, single, power = np.array(rows, float).T
        yield {
            "sources": n_sources,
            "drift": "1, in half" if np.ndim(size) else size,
            "corpora": len(rows),
            "with a false alarm": int(alarms.sum()),
            "of those, fit missed a topic": int(after_a_miss.sum()),
            "still with p <= 0.05": single.mean(),
            "power": power.mean(),
        }


def shuffled(seeds, folder):
    """Real text, whose sources are given each other's dates: nothing can drift."""
    dataset = Dataset.open(folder)
    counts, (sources, _) = dataset.counts(), pd.factorize(dataset.documents["source_id"])
    dates, tables = dataset.documents.groupby(sources)["time"].first().to_numpy(), []
    for seed in seeds(10):
        about = {"times": np.random.default_rng(seed).permutation(dates)[sources], "groups": sources}
        tables.append(analysis.drift_test(TemporalLDA(n_jobs=1).fit(counts, **about), counts, **about))
    yield {
        "shuffles": len(tables),
        "with a false alarm": sum(table["drifts"].any() for table in tables),
        "still with p <= 0.05": (pd.concat(tables)["p_value"] <= 0.05).mean(),
    }


def main():
    planted = {study.__name__: study for study in (n_topics, mortal, half_life, bands, drift)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=list(planted), help=f"{', '.join(planted)} or shuffled")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of corpora")
    parser.add_argument("--seed", type=int, default=1000, help="the first seed")
    parser.add_argument("--dataset", help="a dataset folder, for shuffled")
    options = parser.parse_args()
    studies = planted | (
        {"shuffled": lambda seeds: shuffled(seeds, options.dataset)} if options.dataset else {}
    )
    if unknown := set(options.studies) - set(studies):
        parser.error(
            f"cannot run {unknown.pop()}; choose from {', '.join(planted)}, or shuffled with --dataset"
        )
    warnings.simplefilter("ignore", ChronotopicsWarning)

    def seeds(n_corpora):
        return range(options.seed, options.seed + max(round(n_corpora * options.scale), 1))

    for name in options.studies:
        print(f"\n{name}\n{pd.DataFrame(studies[name](seeds)).round(3).to_string(index=False)}", flush=True)


if __name__ == "__main__":
    main()
