"""How good is the forecast? Fit on the past alone, forecast the next period, and move on: a rolling origin."""

from typing import Any

import numpy as np
import pandas as pd

from chronotopics.analysis.forecast import coming_shares
from chronotopics.analysis.study import Study, Tables
from chronotopics.arrays import Bools, Floats, Ints, Sparse
from chronotopics.compute import Corpus
from chronotopics.errors import UnanswerableError
from chronotopics.fitting.breaks import with_breaks
from chronotopics.fitting.fit import fit_model
from chronotopics.fitting.seed_words import within_columns
from chronotopics.fitting.update import even_mixing
from chronotopics.inference.completion import shard_completion
from chronotopics.inference.estep import TopicTable
from chronotopics.inference.expected import period_topic_counts
from chronotopics.inference.prior import alpha_of
from chronotopics.model.fitted import Fitted
from chronotopics.model.forecast import MIN_PERIODS, forecast_wording
from chronotopics.model.topics import TopicModel
from chronotopics.moments.whitening import TooManyTopicsError
from chronotopics.progress import track

MAX_TOKENS = 20_000_000  # a larger corpus is sampled
METHODS = {
    "forecast": "the forecast",
    "last_period": "the last period, carried forward",
    "static": "a static model of the past",
}


def _part(corpus: Corpus, counts: Sparse, rows: Bools, words: Ints) -> Corpus:
    chosen = corpus.documents[rows]
    groups = chosen.sources if (chosen.sources != chosen.keys).any() else None
    part = Corpus.from_counts(counts[rows][:, words], chosen.periods, groups, corpus.backend)
    return part.with_vectors_of(chosen)


def _next_period(
    fitted: Fitted, corpus: Corpus, counts: Sparse, period: int, level: float
) -> list[dict[str, Any]]:
    """A row for each method. The words are those that the past alone would have put in a vocabulary."""
    past, now = corpus.documents.periods < period, corpus.documents.periods == period
    least = int(fitted.preprocessing["settings"]["min_df"]) if fitted.preprocessing else 1
    words = np.flatnonzero(np.bincount(counts[past].indices, minlength=corpus.n_words) >= max(least, 1))
    known, coming, settings = (
        _part(corpus, counts, past, words),
        _part(corpus, counts, now, words),
        within_columns(fitted.settings, words),
    )
    model = fit_model(known, settings)
    if settings.breaks:
        model = with_breaks(known, model, settings)[0]
    static = fit_model(known.replace(periods=np.zeros_like(known.documents.periods)), settings)
    at = np.array([period])
    band = coming_shares(Study(Fitted(model, settings)), at, level)
    guesses: dict[str, tuple[TopicModel, Floats, Floats]] = {
        "forecast": (model, forecast_wording(model, period), band.middle[0]),
        "last_period": (model, model.wording[-1].T, model.prevalence[-1]),
        "static": (static, static.average_wording, static.weights),
    }
    rows, topics = [], slice(model.n_topics)
    for method, (source, wording, prevalence) in guesses.items():
        table, alpha = TopicTable.of(at, wording.T[None]), source.alpha_at(at)
        alpha[:, topics] = alpha_of(prevalence[None], model.alpha0)
        score, n_tokens = coming.sum(shard_completion, table, source.mixing._replace(periods=at, alpha=alpha))
        if not n_tokens:
            return []
        # What happened is measured with an even prior, so that it owes nothing to the guessed shares.
        seen = period_topic_counts(coming, table, even_mixing(source))[0, topics]
        seen /= seen.sum()
        rows.append(
            {
                "period": fitted.describe_periods(at)["period"][0],
                "method": method,
                "perplexity": np.exp(-score / n_tokens),
                "prevalence_error": np.abs(seen - prevalence).sum() / 2,
                "coverage": np.mean((band.low <= seen) & (seen <= band.high))
                if method == "forecast"
                else np.nan,
                "n_tokens": n_tokens,
                "unknown_share": 1 - coming.documents.lengths.sum() / corpus.documents.lengths[now].sum(),
            }
        )
    return rows


def backtest(study: Study, *, origins: int, level: float) -> Tables:
    study.need_time()
    corpus, rows = study.need_corpus().sample(MAX_TOKENS), []
    counts = corpus.counts()
    periods = np.unique(corpus.documents.periods[corpus.documents.lengths > 0])
    for period in track(periods[MIN_PERIODS:][-origins:], "Forecasting the past"):
        try:
            rows += _next_period(study.fitted, corpus, counts, int(period), level)
        except TooManyTopicsError:
            continue  # the past is still too small
    if not rows:
        raise UnanswerableError(
            f"Testing a forecast takes more than {MIN_PERIODS} periods, with enough text before the last for a fit."
        )
    return {"backtest": pd.DataFrame(rows)}


def overall(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each method: perplexity over all the tokens, and the other scores' means over the periods."""
    methods = table.assign(loss=np.log(table["perplexity"]) * table["n_tokens"]).groupby("method", sort=False)
    means = methods[["prevalence_error", "coverage"]].mean()
    return means.assign(perplexity=np.exp(methods["loss"].sum() / methods["n_tokens"].sum()))


def describe_backtest(fitted: Fitted, answers: Tables) -> str:
    scores, periods = overall(answers["backtest"]), answers["backtest"]["period"].unique()
    lines = [
        f"Each period from {periods[0]} to {periods[-1]}, forecast from its past:",
        "perplexity  share error",
    ]
    lines += [
        f"{row['perplexity']:10,.1f}  {row['prevalence_error']:11.3f}  {METHODS[str(method)]}"
        for method, row in scores.iterrows()
    ]
    return "\n".join([*lines, f"The bands held {scores['coverage']['forecast']:.0%} of the shares."])
