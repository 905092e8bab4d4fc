"""Report, section 7: fit fewer and more topics than there are classes."""

from itertools import product

import pandas as pd

from chronotopics.papers.drawing import label, legend_below, lines, panels
from chronotopics.papers.measures import class_table, recovered_classes, topics_by_method
from chronotopics.papers.outcome import Outcome, Plot, Table, verdict_of
from chronotopics.papers.study import OURS, PAPERS, Study

PURE = 2 / 3
MEASURES = ["classes recovered", "mixed or empty topics"]


def run(study: Study) -> Outcome:
    corpora, rows = [study.planted_classes(), *study.classes(4)], []
    sizes = study.sized((2, 3, 4, 5, 6, 8, 10, 15, 20), (2, 4, 6, 8))
    for estimator, documents, size in product((PAPERS, OURS), corpora, sizes):
        settings = study.settings(size, estimator, alpha0=0.0)
        counts = class_table(documents, topics_by_method(documents.corpus(), settings, ["power"])["power"])
        found = len(recovered_classes(counts)), int((counts.max(1) <= PURE * counts.sum(1)).sum())
        purity = counts.max(1).sum() / len(documents)
        rows.append((estimator, documents.title, len(documents.classes), size, *found, purity))
    data = pd.DataFrame(rows, columns=["estimator", "corpus", "classes", "topics", *MEASURES, "purity"])
    figure, axes = panels(len(corpora), 2, height=2.3, one_scale="col")
    for each, ((fitted_by, shown), group) in zip(
        axes, data.groupby(["estimator", "corpus"], sort=False), strict=True
    ):
        lines(each, group.melt("topics", MEASURES), "topics", "value", "variable")
        each.axvline(group["classes"].iloc[0], color="0.35", ls="--", lw=1, label="Number of classes")
        each.update_datalim([(2, 0)])  # counts are shown from zero
        label(each, f"{shown}\n{fitted_by}", "Topics, k", "Count", whole="xy")
    legend_below(figure)
    surplus, theirs = data["topics"] > data["classes"], data["estimator"] == PAPERS
    over, ours = data[surplus & theirs], data[surplus & ~theirs]
    under = data[theirs & (data["topics"] < data["classes"])]
    complete = over[MEASURES[0]] == over["classes"]
    caption = (
        "The tensor power method, α0 = 0. A class is recovered if most of its documents go to topics in which it is "
        "the largest class. A topic is mixed if no class has over two thirds of its documents."
    )
    return Outcome(
        verdict_of(*complete),
        f"With too many topics, {complete.sum()} of {len(over)} fits recover every class, and "
        f"{over[MEASURES[1]].sum() / over['topics'].sum():.0%} of the topics are mixed or empty. With too few, "
        f"{under[MEASURES[1]].sum() / under['topics'].sum():.0%} are: the documents of the lost classes join them. "
        f"With our estimator, {(ours[MEASURES[0]] == ours['classes']).sum()} of the {len(ours)} recover every class.",
        [Plot("classes-against-k", caption, figure, data)],
        [
            Table(
                "fits",
                "Every fit. Purity is the share of documents that are of their topic's largest class.",
                data,
            )
        ],
    )
