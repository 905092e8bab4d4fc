"""How well a model's topics measure the subjects that people coded."""

import numpy as np
from scipy.sparse import csr_array

from chronotopics.arrays import Floats, Ints

N_FOLDS = 5


def _correlations(columns: Floats, target: Floats) -> Floats:
    columns, target = columns - columns.mean(0), target - target.mean()
    return np.asarray(target @ columns / (np.linalg.norm(columns, axis=0) * np.linalg.norm(target) + 1e-12))


def _topics_of(mixtures: Floats, code: Floats) -> Ints:
    """The topics that follow the code best, as many of them as make the best sum."""
    ranked = np.argsort(-_correlations(mixtures, code), kind="stable")
    return ranked[: _correlations(mixtures[:, ranked].cumsum(1), code).argmax() + 1]


def _measure(mixtures: Floats, code: Floats) -> Floats:
    """Each document's share in the code's topics. Other documents choose those, so chance earns nothing."""
    folds, shares = np.random.default_rng(0).permutation(len(code)) % N_FOLDS, np.zeros(len(code))
    for held in folds == np.arange(N_FOLDS)[:, None]:
        shares[held] = mixtures[held][:, _topics_of(mixtures[~held], code[~held])].sum(1)
    return shares


def code_scores(codes: Floats, mixtures: Floats, periods: Ints, lengths: Floats) -> dict[str, float]:
    """Means over the codes, among the documents that were coded.

    `agreement` is the correlation of a code with its topics. `trend_skill` is the part of a flat line's error, in
    placing the code's text in time, that its topics remove; it is NaN with a single period.
    """
    coded = ~np.isnan(codes).any(1)
    codes, mixtures, lengths = codes[coded], mixtures[coded].astype(float), lengths[coded]
    measures = np.column_stack([_measure(mixtures, code) for code in codes.T])
    agreements = [_correlations(each[:, None], code) for each, code in zip(measures.T, codes.T, strict=True)]
    slots = np.unique(periods[coded], return_inverse=True)[1]
    by_period = csr_array((lengths.astype(float), (slots, np.arange(len(slots)))))

    def in_time(shares: Floats) -> Floats:
        tokens = by_period @ shares
        return np.asarray(tokens / (tokens.sum(0) + 1e-12))

    error, flat = (np.abs(in_time(each) - in_time(codes)).sum() for each in (measures, np.ones_like(codes)))
    return {
        "agreement": float(np.mean(agreements)),
        "trend_skill": float(1 - error / flat) if slots.any() else np.nan,
    }
