"""What comes next? Each topic's share and words in the coming periods, with bands."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from chronotopics.analysis.study import Study, Tables
from chronotopics.errors import UnanswerableError
from chronotopics.model import tables
from chronotopics.model.fitted import Fitted
from chronotopics.model.forecast import MIN_PERIODS, forecast_prevalence, forecast_wording, forecast_words
from chronotopics.model.lives import dormant

N_WORDS = 10


def forecast(study: Study, *, horizon: int, level: float) -> Tables:
    study.need_time()
    fitted, model = study.fitted, study.fitted.model
    if (n_periods := np.count_nonzero(model.period_counts.sum(1))) < MIN_PERIODS:
        raise UnanswerableError(
            f"A forecast takes {MIN_PERIODS} periods with documents, and there are {n_periods}."
        )
    periods = model.periods[-1] + 1 + np.arange(horizon)
    dates = fitted.describe_periods(periods)[["period", "position"]].assign(ahead=1 + np.arange(horizon))

    def table(shape: tuple[int, ...], **columns: ArrayLike) -> pd.DataFrame:
        period, topic, *_ = np.indices(shape).reshape(len(shape), -1)
        values = {name: np.broadcast_to(column, shape).ravel() for name, column in columns.items()}
        rows = dates.iloc[period].reset_index(drop=True).assign(**values, level=level)
        rows.insert(0, "topic", topic)
        return rows

    shares = forecast_prevalence(model, periods, level)
    ids = np.argsort(-forecast_wording(model, periods[0])[: model.n_topics], axis=1, kind="stable")[
        :, :N_WORDS
    ]
    words = forecast_words(model, periods, ids, level)
    names = np.array(fitted.words, object)[ids]
    listed = table(words.middle.shape, word=names, probability=words.middle, low=words.low, high=words.high)
    return {
        "forecast": table(shares.middle.shape, share=shares.middle, low=shares.low, high=shares.high),
        "forecast_words": listed[~dormant(model.prevalence[-1])[listed["topic"]]].reset_index(drop=True),
    }


def describe_forecast(fitted: Fitted, answers: Tables) -> str:
    rows, labels = answers["forecast"].query("ahead == 1").to_dict("records"), tables.titles(fitted)
    lines = [
        f"Forecast for {rows[0]['period']}, with {rows[0]['level']:.0%} bands:",
        "topic    now   next  band",
    ]
    lines += [
        f"{row['topic']:5}  {now:5.1%}  {row['share']:5.1%}  {row['low']:5.1%} to {row['high']:5.1%}  "
        f"{labels[row['topic']]}"
        for row, now in zip(rows, fitted.model.prevalence[-1], strict=True)
    ]
    return "\n".join(lines)
