"""What comes next? A measure's share, and each topic's words, in the coming periods, with bands."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from chronotopics.analysis.measure import titled
from chronotopics.analysis.study import Study, Tables
from chronotopics.arrays import Ints
from chronotopics.errors import UnanswerableError
from chronotopics.model.fitted import Fitted
from chronotopics.model.forecast import MIN_PERIODS, Band, forecast_shares, forecast_wording, forecast_words
from chronotopics.model.lives import DORMANT_SHARE, dormant
from chronotopics.temporal.prevalence import FLOOR

N_WORDS = 10


def coming_shares(study: Study, periods: Ints, level: float) -> Band:
    past = study.timeline
    middle, low, high = forecast_shares(past.periods, past.counts, past.tokens, past.steps, periods, level)
    if past.totals is None:
        middle = (middle + FLOOR) / (middle + FLOOR).sum(1, keepdims=True)
    # A dormant topic's past is too quiet to go by.
    line = DORMANT_SHARE * past.even
    faint = study.curves[-1] < line
    return Band(middle, np.minimum(low, middle) * ~faint, np.maximum(np.maximum(high, middle), line * faint))


def forecast(study: Study, *, horizon: int, level: float) -> Tables:
    study.need_time()
    fitted, model = study.fitted, study.fitted.model
    if (n_periods := np.count_nonzero(study.timeline.tokens)) < MIN_PERIODS:
        raise UnanswerableError(
            f"A forecast takes {MIN_PERIODS} periods with documents, and there are {n_periods}."
        )
    periods = study.timeline.periods[-1] + 1 + np.arange(horizon)
    dates = fitted.describe_periods(periods)[["period", "position"]].assign(ahead=1 + np.arange(horizon))

    def table(shape: tuple[int, ...], **columns: ArrayLike) -> pd.DataFrame:
        period, topic, *_ = np.indices(shape).reshape(len(shape), -1)
        values = {name: np.broadcast_to(column, shape).ravel() for name, column in columns.items()}
        rows = dates.iloc[period].reset_index(drop=True).assign(**values, level=level)
        rows.insert(0, "topic", topic)
        return rows

    shares = coming_shares(study, periods, level)
    found = table(shares.middle.shape, share=shares.middle, low=shares.low, high=shares.high)
    if not study.is_of_model:
        return {"forecast": found}
    ids = np.argsort(-forecast_wording(model, periods[0])[: model.n_topics], axis=1, kind="stable")[
        :, :N_WORDS
    ]
    words = forecast_words(model, periods, ids, study.timeline.steps, level)
    names = np.array(fitted.words, object)[ids]
    listed = table(words.middle.shape, word=names, probability=words.middle, low=words.low, high=words.high)
    return {
        "forecast": found,
        "forecast_words": listed[~dormant(model.prevalence[-1])[listed["topic"]]].reset_index(drop=True),
    }


def describe_forecast(fitted: Fitted, answers: Tables) -> str:
    rows = titled(fitted, answers["forecast"]).query("ahead == 1").to_dict("records")
    lines = [
        f"  {row['share']:5.1%}  {row['low']:5.1%} to {row['high']:5.1%}  {row['title']}" for row in rows
    ]
    return "\n".join([f"Forecast for {rows[0]['period']}, with {rows[0]['level']:.0%} bands:", *lines])
