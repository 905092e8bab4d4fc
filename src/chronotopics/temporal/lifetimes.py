"""When each topic is alive, and the prior on mixtures that holds it to its life.

A topic whose subject is absent still collects tokens, but thinly: a few from every document, where a living topic
takes much of a few. In LDA, however rare the topic, its share θ of a document has

    Var θ = p (1 - p) / (α0 + 1),

where p is its share of the period. So the *concentration* Var θ / p (1 - p) stays level in a topic that is merely
rare, and falls in one that is gone. A topic is dead only where both its variance and its concentration have fallen.
"""

import numpy as np

from chronotopics.arrays import Bools, Floats, Ints

FADED = 0.2  # of the topic's usual variance
DIFFUSE = 0.55  # of its usual concentration
VANISHED = 0.015  # of its usual variance: with so little text, concentration says nothing
PRESENT = 0.25  # of an even share; with less, a dead topic's text is mostly its neighbours'
PLAINLY_PRESENT = 1 / 32  # of the text, however few the topics
SWITCH_COST = 1.0  # a birth or a death must explain this many documents' worth of the topic
SHARE_DOCUMENTS = 30  # p is taken from runs of periods with this many documents
MAX_ERAS, ERA_DOCUMENTS = 24, 60  # and what is usual, from longer ones
EVEN_SHARE = 0.1  # of the Dirichlet prior, so that a document can have a topic that is dormant at its time
GATE = 0.3  # at this share of its peak, a topic's prior is halved
LEAST_ALPHA0 = 1e-6  # so that α tells the living from the dead even where α0 is 0


def best_states(gains: Floats, cost: float) -> Bools:
    """For each column, the on-off path down the rows with most gain while on, less `cost` a switch (Viterbi)."""
    best, switched = np.zeros((2, gains.shape[1])), np.zeros((len(gains), 2, gains.shape[1]), bool)
    for row, gain in enumerate(gains):
        other = best[::-1] - cost
        switched[row], best = other > best, np.maximum(best, other)
        best[1] += gain
    states, state = np.zeros(gains.shape, bool), best[1] >= best[0]
    for row in reversed(range(len(gains))):
        states[row] = state
        state = state ^ np.where(state, switched[row, 1], switched[row, 0])
    return states


def _runs(n_documents: Ints, size: float) -> tuple[Ints, Ints]:
    """Cut the periods into runs of about `size` documents. Returns each run's start, and each period's run."""
    n_runs = max(int(n_documents.sum() / size), 1)
    middles = (np.cumsum(n_documents) - n_documents / 2) / n_documents.sum()
    _, starts, which = np.unique((middles * n_runs).astype(int), return_index=True, return_inverse=True)
    return starts, which


def find_lifetimes(n_documents: Ints, tokens: Floats, squares: Floats) -> Bools:
    """Which topics are alive in each period, from Σ L θ and Σ L θ² over its documents, each (n_periods, n_topics).

    θ must come from topics that stand still and an even prior, or the answer would only repeat the assumption.
    """
    totals = tokens.sum(1, keepdims=True) + 1e-9
    starts, run = _runs(n_documents, SHARE_DOCUMENTS)
    shares = (np.add.reduceat(tokens, starts) / np.add.reduceat(totals, starts))[run]
    variance, most = squares - tokens * shares, tokens * (1 - shares)

    eras, _ = _runs(n_documents, max(ERA_DOCUMENTS, n_documents.sum() / MAX_ERAS))
    if len(eras) < 2:
        return np.ones(tokens.shape, bool)
    era_variance, era_most, era_totals = (
        np.maximum(np.add.reduceat(each, eras), 1e-9) for each in (variance, most, totals)
    )
    # Weighted by the variance itself, "usual" means while the topic is in use, however briefly that is.
    level = np.average(era_variance / era_totals, axis=0, weights=era_variance) * totals
    concentration = np.average(era_variance / era_most, axis=0, weights=era_variance)
    document = concentration * totals.sum() / n_documents.sum()
    alive = best_states((variance - FADED * level) / document, SWITCH_COST)
    alive |= best_states(
        (variance - DIFFUSE * concentration * most - VANISHED * level) / document, SWITCH_COST
    )
    alive[:, ~alive.any(0)] = True
    alive[~alive.any(1)] = True
    return alive


def revived(alive: Bools, tokens: Floats, document: float) -> Bools:
    """`alive`, and wherever a topic has a real share of `tokens`, (n_periods, n_topics), all the same.

    A dead topic has no prior, so it gets only text that is plainly on its subject: one that is now raised in a
    paragraph, where it once filled speeches, has not died. `document` is the usual number of tokens in one.
    """
    least = min(PRESENT / tokens.shape[1], PLAINLY_PRESENT) * tokens.sum(1, keepdims=True)
    return alive | best_states((tokens - least) / document, SWITCH_COST)


def alive_at(alive: Bools, periods: Ints, at: Ints) -> Bools:
    """A topic keeps its state until the next of `periods`, and has the first one's before that."""
    return np.asarray(alive[np.maximum(np.searchsorted(periods, at, side="right") - 1, 0)])


def dirichlet_prior(prevalence: Floats, alpha0: float, alive: Bools | bool | None = None) -> Floats:
    """α for each row of shares. Lifetimes gate it: small far below a topic's peak, and 0 outside its life."""
    shares = (1 - EVEN_SHARE) * prevalence + EVEN_SHARE / prevalence.shape[1]
    if alive is None:
        return np.asarray(alpha0 * shares)
    height = (prevalence / prevalence.max(0)) ** 2
    shares = shares * alive * height / (height + GATE**2)
    return np.asarray(max(alpha0, LEAST_ALPHA0) * shares / shares.sum(1, keepdims=True))
