"""Thesis 3.3."""

import pandas as pd

from chronotopics.estimators.tensor import TensorLDA
from chronotopics.estimators.variational import VariationalLDA
from chronotopics.evaluate.classification import WORDS, classification_accuracy
from chronotopics.papers.drawing import label, lines, panels
from chronotopics.papers.outcome import Outcome, Plot, Table, verdict_of
from chronotopics.papers.study import Study

SHARES = (0.005, 0.02, 0.1, 0.5)
TENSOR, EM = "TensorLDA", "VariationalLDA"


def run(study: Study) -> Outcome:
    addresses = study.dataset("sotu")
    halves = (addresses.documents["time"].dt.year.clip(1800, 1999) // 50).to_numpy()
    corpora = [*study.classes(4), study.labelled("State of the Union by half-century", addresses, halves)]
    n_topics, tables = study.sized(20, 8), []
    figure, axes = panels(len(corpora), width=4)
    for each, documents in zip(axes, corpora, strict=True):
        models: dict[str, TensorLDA | VariationalLDA] = {
            TENSOR: TensorLDA(n_topics, random_state=study.seed, n_jobs=1),
            EM: VariationalLDA(n_topics, max_iter=study.sized(40, 10), random_state=study.seed, n_jobs=1),
        }
        gammas = {
            name: m.fit(documents.counts).transform(documents.counts, normalize=False)
            for name, m in models.items()
        }
        found = classification_accuracy(
            documents.counts, gammas, documents.labels, shares=SHARES, random_state=study.seed
        )
        tables.append(found.assign(corpus=documents.title))
        lines(each, found, "n_labelled", "accuracy", "features")
        label(each, documents.title, "Labelled documents", "Accuracy on the others", log="x")
    data = pd.concat(tables)
    table = data.pivot_table(
        "accuracy", ["corpus", "share", "n_labelled"], "features", sort=False
    ).reset_index()
    few, many = (
        table.loc[table["share"] == share, TENSOR] - table.loc[table["share"] == share, WORDS]
        for share in (SHARES[0], SHARES[-1])
    )
    return Outcome(
        verdict_of(*(few > 0), *(many > -0.02)),
        f"With {SHARES[0]:.1%} of the documents labelled, {n_topics} topics beat the words on {(few > 0).sum()} of "
        f"{len(few)} corpora, by {100 * few.mean():+.0f} points of accuracy on average. With half labelled the "
        f"difference is {100 * many.mean():+.0f} points. The claim holds in full if topics win with few labels, and "
        "stay within two points with many.",
        [
            Plot(
                "accuracy",
                "A linear SVM on γ, learnt without labels, or on tf-idf; means of five splits.",
                figure,
                data,
            )
        ],
        [
            Table(
                "accuracies",
                "Accuracy by features. 20 Newsgroups is in six classes.",
                table.rename(columns={"n_labelled": "labelled"}),
            )
        ],
    )
