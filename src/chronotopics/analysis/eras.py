"""A few stretches of about equal length, and the topics in them."""

import numpy as np

from chronotopics.arrays import Floats, Ints
from chronotopics.knots import shares
from chronotopics.model.fitted import Fitted
from chronotopics.model.topics import TopicModel

N_ERAS = 6


def era_edges(fitted: Fitted, n_eras: int = N_ERAS, span: Ints | None = None) -> Ints:
    """Counted from the first of the `span`, by default the model's. Eras that are long enough start on round years."""
    span = fitted.model.span if span is None else span
    edges = np.linspace(span[0], span[-1] + 1, min(n_eras, len(span)) + 1)
    if fitted.axis is not None and fitted.axis.unit == "year":
        grain = next((years for years in (10, 5) if len(span) >= 3 * years * n_eras), 1)
        edges[1:-1] = np.round(edges[1:-1] / grain) * grain
    return np.unique(np.rint(edges).astype(np.int64)) - int(span[0])


def era_label(first: str, last: str) -> str:
    return first if first == last else f"{first}{' to ' if '-' in first else '–'}{last}"


def era_topics(model: TopicModel, start: int, stop: int) -> Floats:
    """(n_topics, n_words): each topic's average between two edges, weighted by use; zeros with no documents."""
    offsets = model.periods - model.periods[0]
    inside = (offsets >= start) & (offsets < stop)
    usage = shares(model.periods[inside], model.knots).T @ (model.period_counts[inside] + 1e-9)
    used = np.flatnonzero(usage.any(1))
    return np.asarray(
        np.einsum("rwk,rk->kw", model.rates(knots=used), (usage[used] / usage.sum(0)).astype(np.float32))
    )
