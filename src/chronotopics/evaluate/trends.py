"""Whether a model's curves are true, on documents whose subjects are known."""

import numpy as np

from chronotopics.arrays import Floats, Ints

TRACE = 1e-6  # of a subject's text; planted mixtures are never exactly 0


def _over_time(tokens: Floats, periods: Ints) -> Floats:
    """(n_periods, columns): how each column's text is spread over the periods that have documents."""
    distinct, rows = np.unique(periods, return_inverse=True)
    totals = np.zeros((len(distinct), tokens.shape[1]))
    np.add.at(totals, rows, tokens)
    return np.asarray(totals / totals.sum(0))


def trend_scores(subjects: Floats, mixtures: Floats, periods: Ints, lengths: Floats) -> dict[str, float]:
    """Follow each subject through the one topic that overlaps it most, as a reader would, and average.

    `subjects` and `mixtures` have a row of shares for each document.

    - `overlap`: the tokens that the two share, over the mean of their sizes.
    - `curve_error`: the share of the topic's text that must move to another period to give the subject's curve.
    - `misdated`: the share that lies before the subject's birth or after its death, for subjects that have either.
    """
    true, found = (shares * lengths[:, None] for shares in (subjects[:, subjects.any(0)], mixtures))
    shared = np.stack([np.minimum(subject[:, None], found).sum(0) for subject in true.T])
    overlap = 2 * shared / np.add.outer(true.sum(0), found.sum(0))
    wanted, shown = _over_time(true, periods), _over_time(found[:, overlap.argmax(1)], periods)
    outside = (wanted.cumsum(0) < TRACE) | (wanted[::-1].cumsum(0)[::-1] < TRACE)
    mortal = outside.any(0)
    return {
        "overlap": float(overlap.max(1).mean()),
        "curve_error": float(np.abs(shown - wanted).sum(0).mean() / 2),
        "misdated": float((shown * outside).sum(0)[mortal].mean()) if mortal.any() else np.nan,
    }
