"""A few stretches of about equal length, and each topic's words in them."""

from dataclasses import dataclass

import numpy as np

from chronotopics.arrays import Bools, Ints
from chronotopics.knots import shares
from chronotopics.model.fitted import Fitted
from chronotopics.model.tables import dormant, relevance_factors

N_ERAS = 6


@dataclass(frozen=True)
class Era:
    start: int  # counted in periods from the model's first
    stop: int
    label: str
    has_documents: bool
    dormant: Bools  # (n_topics,)
    word_ids: Ints  # (n_topics, n_words), the best first


def era_edges(fitted: Fitted, n_eras: int = N_ERAS) -> Ints:
    """Where the eras are long enough, they start on round years."""
    span = fitted.model.span
    edges = np.linspace(span[0], span[-1] + 1, min(n_eras, len(span)) + 1)
    if fitted.axis is not None and fitted.axis.unit == "year":
        grain = next((years for years in (10, 5) if len(span) >= 3 * years * n_eras), 1)
        edges[1:-1] = np.round(edges[1:-1] / grain) * grain
    return np.unique(np.rint(edges).astype(np.int64)) - int(span[0])


def eras(fitted: Fitted, n_words: int = 10, relevance: float = 1.0, n_eras: int = N_ERAS) -> list[Era]:
    """An era's words are the topic's average over it, weighted by use; its mean share decides dormancy."""
    model, edges = fitted.model, era_edges(fitted, n_eras)
    labels = fitted.describe_periods(model.span)["period"].tolist()
    factors, offsets = relevance_factors(model, relevance), model.periods - model.periods[0]
    found = []
    for start, stop in zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True):
        inside = (offsets >= start) & (offsets < stop)
        usage = shares(model.periods[inside], model.knots).T @ (model.period_counts[inside] + 1e-9)
        used = np.flatnonzero(usage.any(1))
        scores = np.einsum("rwk,rk->kw", model.rates(knots=used), usage[used].astype(np.float32)) * factors
        first, last = labels[start], labels[stop - 1]
        found.append(
            Era(
                start,
                stop,
                first if first == last else f"{first}{' to ' if '-' in first else '–'}{last}",
                bool(inside.any()),
                dormant(model.prevalence[start:stop].mean(0)) & (len(labels) > 1),
                np.argsort(-scores, axis=1, kind="stable")[:, :n_words],
            )
        )
    return found
