"""Report, section 7: fit fewer and more topics than there are classes."""

import pandas as pd

from chronotopics.papers.drawing import label, lines, panels
from chronotopics.papers.measures import class_table, recovered_classes, topics_by_method
from chronotopics.papers.outcome import Outcome, Plot, Table, verdict_of
from chronotopics.papers.study import Study

PURE = 2 / 3
MEASURES = ["classes recovered", "mixed or empty topics"]


def run(study: Study) -> Outcome:
    corpora, rows = [study.planted_classes(), *study.classes(4)], []
    for documents in corpora:
        for size in study.sized((2, 3, 4, 5, 6, 8, 10, 15, 20), (2, 4, 6, 8)):
            topics = topics_by_method(documents.corpus(), study.settings(size, alpha0=0.0), ["power"])[
                "power"
            ]
            counts = class_table(documents, topics)
            found = len(recovered_classes(counts)), int((counts.max(1) <= PURE * counts.sum(1)).sum())
            rows.append(
                (documents.title, len(documents.classes), size, *found, counts.max(1).sum() / len(documents))
            )
    data = pd.DataFrame(rows, columns=["corpus", "classes", "topics", *MEASURES, "purity"])
    figure, axes = panels(len(corpora), width=4)
    for each, documents in zip(axes, corpora, strict=True):
        counted = data[data["corpus"] == documents.title].melt("topics", MEASURES)
        lines(each, counted, "topics", "value", "variable")
        each.axvline(len(documents.classes), color="0.35", ls="--", label="number of classes")
        each.set_ylim(bottom=-0.3)
        label(each, documents.title, "Topics, k", "Count", whole="xy", legend=False)
    figure.legend(
        *axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=len(axes), frameon=False
    )
    over, under = data[data["topics"] > data["classes"]], data[data["topics"] < data["classes"]]
    complete = over[MEASURES[0]] == over["classes"]
    caption = (
        "The tensor power method, α0 = 0. A class is recovered if most of its documents go to topics in which it is "
        "the largest class. A topic is mixed if no class has over two thirds of its documents."
    )
    return Outcome(
        verdict_of(*complete),
        f"With too many topics, {complete.sum()} of {len(over)} fits recover every class, and "
        f"{over[MEASURES[1]].sum() / over['topics'].sum():.0%} of the topics are mixed or empty. With too few, "
        f"{under[MEASURES[1]].sum() / under['topics'].sum():.0%} are: the documents of the lost classes join them.",
        [Plot("classes-against-k", caption, figure, data)],
        [
            Table(
                "fits",
                "Every fit. Purity is the share of documents that are of their topic's largest class.",
                data,
            )
        ],
    )
