"""Events, breaks and group differences on planted corpora: the figures in docs/calibration.md.

python measurements/events.py [events] [brief] [steps] [groups] [--first-seed N] [--scale X]
"""

import argparse
from collections import Counter
from collections.abc import Callable

import numpy as np

from chronotopics import TemporalLDA
from chronotopics.analysis import find_events, group_differences
from chronotopics.corpus.planted import Planted
from chronotopics.corpus.planted_events import PlantedEvent, plant_events, plant_groups
from chronotopics.evaluate.recovery import match_topics

KINDS = ("birth", "death", "rise", "fall", "wording", "wording")
SIZES = (8000, 800, 8, 40)  # documents, words, topics, periods
Seeds = Callable[[int], range]


def fitted(corpus: Planted, **options: object) -> tuple[TemporalLDA, np.ndarray]:
    """A model, and its id for each planted topic."""
    model = TemporalLDA(corpus.topics.shape[1], n_jobs=1, **options).fit(corpus.counts, times=corpus.times)
    usage = corpus.prevalence[:, :, None]
    return model, match_topics((corpus.topics * usage).sum(0) / usage.sum(0), model.components_)[0]


def tally(planted: list[PlantedEvent], corpus: Planted, **options: object) -> Counter:
    """An event is found if its topic is right, its direction is right, and its date is within one period."""
    model, ids = fitted(corpus, **options)
    direction = {"birth": "up", "rise": "up", "death": "down", "fall": "down", "wording": "wording"}
    reported = find_events(model, corpus.counts, times=corpus.times)
    counts, used = Counter(reported=len(reported), planted=len(planted)), set()
    for kind, topic, period in planted:
        right = (reported["topic"] == ids[topic]) & (reported["kind"].map(direction) == direction[kind])
        hits = reported.index[right & ((reported["position"] - period).abs() <= 1)][:1]
        counts.update({"found": len(hits), kind: len(hits)})
        used.update(hits)
    counts["false"] = len(reported) - len(used)
    return counts


def events(seeds: Seeds) -> None:
    for label, kinds, world in (
        ("odds x3", KINDS, {"factor": 3}),
        ("odds x2, half the wording jump", KINDS, {"factor": 2, "jump": 0.5}),
        ("odds x3, jitter 0.2", KINDS, {"factor": 3, "jitter": 0.2}),
        ("no events", (), {}),
        ("no events, jitter 0.2", (), {"jitter": 0.2}),
    ):
        counts = Counter()
        for seed in seeds(20):
            dates = np.random.default_rng(seed).integers(6, 35, len(kinds))
            planted = [PlantedEvent(kind, topic, int(dates[topic])) for topic, kind in enumerate(kinds)]
            counts.update(tally(planted, plant_events(planted, *SIZES, seed=seed, **world)))
        print(f"{label}: {dict(counts)}", flush=True)


def brief(seeds: Seeds) -> None:
    """A topic that lives for 2 of 40 periods."""
    planted = [PlantedEvent("birth", 0, 20), PlantedEvent("death", 0, 22)]
    corpora = [plant_events(planted, *SIZES, seed=seed) for seed in seeds(20)]
    print(f"It has {np.mean([corpus.mixtures[:, 0].mean() for corpus in corpora]):.1%} of the text.")
    found = sum(tally(planted, corpus)["found"] == 2 for corpus in corpora)
    print(f"Its birth and its death are found in {found} of {len(corpora)}", flush=True)


def steps(seeds: Seeds) -> None:
    """How much of a true jump the model makes between the two periods on either side of it."""
    planted = [PlantedEvent("birth", 0, 12), PlantedEvent("wording", 1, 25)]
    for breaks in (False, True):
        made = []
        for seed in seeds(8):
            corpus = plant_events(planted, *SIZES, seed=seed)
            model, ids = fitted(corpus, breaks=breaks)
            true = corpus.topics[25, 1] - corpus.topics[24, 1]
            wording = np.diff(model.topics_at([24, 25])[:, ids[1]], axis=0)[0] @ true / (true @ true)
            birth = np.diff(model.prevalence_at([11, 12])[:, ids[0]])[0] / corpus.prevalence[12, 0]
            made.append((wording, birth))
        print(
            f"breaks={breaks}: median share of the jump in wording, and of a birth",
            np.median(made, 0).round(2),
        )


def groups(seeds: Seeds) -> None:
    for in_turns in (False, True):
        for effect in (1.0, 2.0):
            rows = []
            for seed in seeds(40):
                corpus, sources, group = plant_groups(effect, in_turns, seed=seed)
                about = {"times": corpus.times, "groups": sources}
                model = TemporalLDA(5, n_jobs=1).fit(corpus.counts, **about)
                topic = match_topics(corpus.topics.mean(0), model.components_)[0][0]
                table = group_differences(model, corpus.counts, by={"group": group}, **about).query(
                    "group == '1'"
                )
                own, raw = table.iloc[topic], table["raw_difference"].abs().max()
                covered = ((table["low"] < 0) & (table["high"] > 0)).mean()
                rows.append((table["differs"].any(), own["differs"] and own["difference"] > 0, covered, raw))
            some, planted, covered, raw = np.mean(rows, axis=0)
            print(
                f"in turns {in_turns}, odds x{effect}: any difference {some:.1%}, topic 0's {planted:.1%}, "
                f"90% intervals that hold 0 {covered:.1%}, largest raw difference {raw:.3f}",
                flush=True,
            )


if __name__ == "__main__":
    parts = {"events": events, "brief": brief, "steps": steps, "groups": groups}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of corpora")
    arguments = parser.parse_args()
    first, scale = arguments.first_seed, arguments.scale
    for name in arguments.parts:
        parts[name](lambda n_corpora: range(first, first + max(round(n_corpora * scale), 1)))
