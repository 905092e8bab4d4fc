"""Thesis 3.3."""

import pandas as pd

from chronotopics.estimators.tensor import TensorLDA
from chronotopics.estimators.variational import VariationalLDA
from chronotopics.evaluate.classification import WORDS, classification_accuracy
from chronotopics.papers.drawing import label, legend_below, lines, panels
from chronotopics.papers.outcome import Outcome, Plot, Table, verdict_of
from chronotopics.papers.study import Study

SHARES = (0.005, 0.02, 0.1, 0.5)
PLAIN, TENSOR, EM = "als, plain", "als, refined", "variational EM"


def run(study: Study) -> Outcome:
    addresses = study.dataset("sotu")
    halves = (addresses.documents["time"].dt.year.clip(1800, 1999) // 50).to_numpy()
    corpora = [*study.classes(4), study.labelled("Addresses by era", addresses, halves)]
    n_topics, tables = study.sized(20, 8), []
    figure, axes = panels(len(corpora), height=2.8)
    for each, documents in zip(axes, corpora, strict=True):
        models: dict[str, TensorLDA | VariationalLDA] = {
            PLAIN: TensorLDA(n_topics, plain=True, random_state=study.seed, n_jobs=1),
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
    legend_below(figure)
    data = pd.concat(tables)
    table = data.pivot_table(
        "accuracy", ["corpus", "share", "n_labelled"], "features", sort=False
    ).reset_index()
    gains = table[[EM, PLAIN, TENSOR]].sub(table[WORDS], axis=0)
    few, many = (gains[table["share"] == share] for share in (SHARES[0], SHARES[-1]))
    told = {name: f"{100 * few[name].mean():+.0f} and {100 * many[name].mean():+.0f}" for name in gains}
    return Outcome(
        verdict_of(*(few[EM] > 0), *(many[EM] > -0.02)),
        f"With {SHARES[0]:.1%} and with half of the documents labelled, {n_topics} topics by variational EM, the "
        f"section's own method, gain {told[EM]} points of accuracy on the words, as means of {len(few)} corpora. "
        f"The papers' tensor estimator gains {told[PLAIN]}, and ours {told[TENSOR]}. The claim holds in full if "
        "EM's topics win with few labels, and stay within two points with many.",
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
                "Accuracy by features. 20 Newsgroups is in six classes, and an era is half a century.",
                table.rename(columns={"n_labelled": "labelled"}),
            )
        ],
    )
