"""Report, appendix E: whether its three methods find the same topics."""

from itertools import combinations, product

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from chronotopics.arrays import Ints
from chronotopics.papers.drawing import style
from chronotopics.papers.measures import best_words, interval, told, topics_by_method, within
from chronotopics.papers.outcome import Outcome, Table, verdict_of
from chronotopics.papers.study import OURS, PAPERS, Study

METHODS, N_WORDS = ("simultaneous_power", "power", "svd"), 20
SIMILAR = 0.5


def shared_stems(first: Ints, second: Ints) -> float:
    """The share of their top stems that two sets of topics have in common, under the best matching."""
    shares = np.array([[np.isin(one, other).mean() for other in second] for one in first])
    return float(shares[linear_sum_assignment(shares, maximize=True)].mean())


def run(study: Study) -> Outcome | None:
    if not (corpora := study.classes(4)):
        return None
    size, rows = study.sized(10, 4), []
    for estimator, documents in product((PAPERS, OURS), corpora):
        fits = [
            topics_by_method(documents.corpus(), each.settings(size, estimator, alpha0=0.0), METHODS)
            for each in study.seeds(5)
        ]
        for pair in combinations(METHODS, 2):
            shares = [shared_stems(*(best_words(fit[name], N_WORDS) for name in pair)) for fit in fits]
            names = " and ".join(style(name).label for name in pair)
            rows.append((estimator, documents.title, names, *interval(shares)))
    table = pd.DataFrame(rows, columns=["estimator", "corpus", "methods", "share", "low", "high"])
    theirs, ours = (table[table["estimator"] == name] for name in (PAPERS, OURS))
    least = theirs.sort_values("share").iloc[0]
    return Outcome(
        verdict_of(*(within(low, high, least=SIMILAR) for low, high in theirs[["low", "high"]].to_numpy())),
        f"At k = {size}, two methods share from {told(*least[['share', 'low', 'high']])} to "
        f"{theirs['share'].max():.2f} of their top {N_WORDS} stems; the claim needs over {SIMILAR}. The least alike "
        f"are {least['methods']}, on {least['corpus']}. With our estimator they share {ours['share'].min():.2f} to "
        f"{ours['share'].max():.2f}.",
        tables=[Table("shared-stems", "Means over seeds, with 90% intervals.", table)],
    )
