"""Thesis 3.4: train on some users, and for each of the others predict one liked film from the rest."""

import numpy as np
import pandas as pd

from chronotopics.estimators.tensor import TensorLDA
from chronotopics.estimators.variational import VariationalLDA
from chronotopics.papers.outcome import Outcome, Table, verdict_of
from chronotopics.papers.study import OURS, PAPERS, Study
from chronotopics.recommend.lda import LDARecommender

LIKED, LEAST_LIKED, N_BEST, N_DRAWS = 4, 5, 10, 3
EM = "Variational EM"


def _score(model: LDARecommender, cases: list[tuple[int, list[int]]]) -> tuple[float, float]:
    """The perplexity of the held-out films among those not shown, and the share that are in the top ten."""
    logs, hits = [], []
    for held, shown in cases:
        ranking = model.recommend(items=shown, n=len(model.items_))
        place = int(np.argmax(ranking["item"].to_numpy() == held))
        logs.append(np.log(ranking["probability"].iloc[place] / ranking["probability"].sum()))
        hits.append(place < N_BEST)
    return float(np.exp(-np.mean(logs))), float(np.mean(hits))


def run(study: Study) -> Outcome | None:
    if not study.has("movielens"):
        return None
    ratings, rng = study.ratings(), study.rng()
    liked = ratings[ratings["rating"] >= LIKED]
    users = liked["user"].unique()
    new = liked["user"].isin(rng.choice(users, len(users) // 4, replace=False))
    train = liked[~new]
    histories = liked[new & liked["item"].isin(train["item"])].groupby("user")["item"].unique()
    cases = [
        (held, [item for item in items if item != held])
        for items in histories
        if len(items) >= LEAST_LIKED
        for held in rng.choice(items, N_DRAWS, replace=False)
    ]
    models: list[tuple[str, TensorLDA | VariationalLDA]] = [("Popularity", VariationalLDA(1, n_jobs=1))]
    for size in study.sized((5, 10, 20), (3,)):
        models += [
            (EM, VariationalLDA(size, random_state=study.seed, n_jobs=1)),
            (PAPERS, TensorLDA(size, plain=True, random_state=study.seed, n_jobs=1)),
            (OURS, TensorLDA(size, random_state=study.seed, n_jobs=1)),
        ]
    rows = [(name, lda.n_topics, *_score(LDARecommender(lda).fit(train), cases)) for name, lda in models]
    table = pd.DataFrame(rows, columns=["model", "topics", "perplexity", "in the top ten"])
    popular, fitted = table.iloc[0], table[table["model"] == EM]
    best = table.groupby("model")["in the top ten"].max()
    return Outcome(
        verdict_of(*(fitted["perplexity"] < popular["perplexity"])),
        f"Over {len(cases)} held-out films of users not seen in training, LDA by variational EM, "
        "the section's own method, has a perplexity of "
        f"{fitted['perplexity'].min():.0f} to {fitted['perplexity'].max():.0f}, against {popular['perplexity']:.0f} "
        f"for popularity. It puts {fitted['in the top ten'].min():.0%} to {fitted['in the top ten'].max():.0%} of "
        f"them in its top ten, against {popular['in the top ten']:.0%}. The papers' tensor estimator "
        f"reaches {best[PAPERS]:.0%}, and ours {best[OURS]:.0%}.",
        tables=[
            Table(
                "held-out-films",
                f"MovieLens 100K, ratings of {LIKED} or more; a quarter of the users are new.",
                table,
            )
        ],
    )
