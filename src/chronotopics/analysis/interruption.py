"""Did this date change anything? An interrupted series, judged against every other date as a placebo.

Straight lines are fitted to the periods before and after the date. Shares wander, so the t of a jump or a bend says
little by itself. It is ranked among those of all the dates, which gives an exact test for a date drawn by lot.
"""

import numpy as np
import pandas as pd

from chronotopics.analysis.measure import curve_table, titled
from chronotopics.analysis.scope import Where, chosen_by, in_words, period_range
from chronotopics.analysis.study import Study, Tables
from chronotopics.analysis.units import renumbered
from chronotopics.arrays import Floats, Ints
from chronotopics.errors import ChronotopicsError, UnanswerableError
from chronotopics.model.fitted import Fitted
from chronotopics.temporal.prevalence import relative_noise

TERMS = ("level", "slope")
LEAST_WINDOW, USUAL_WINDOW, WINDOWS_IN_SPAN = 3, 10, 6
MAX_PRINTED = 20


def _series(study: Study, treated: Where) -> tuple[Ints, Floats, Floats]:
    """The periods, their shares and their noise up to a factor. With a control group, the gap to it."""
    chosen = chosen_by(study, treated)
    if treated and chosen.all():
        raise ChronotopicsError(f"Every document has {in_words(treated)}, so none is left as a control.")
    sides = [chosen, ~chosen] if treated else [chosen]
    periods = np.unique(study.periods)
    for side in sides:
        periods = np.intersect1d(periods, study.periods[side & (study.measure.weights > 0)])
    if not len(periods):
        raise UnanswerableError("The treated documents and the others have no period in common.")
    rows = (side & np.isin(study.periods, periods) for side in sides)
    own, *control = (study.measure[each].pooled(renumbered(study.periods[each])) for each in rows)
    noise = np.sum([relative_noise(each.weights) for each in (own, *control)], axis=0)
    return periods, own.shares - sum(each.shares for each in control), noise


def segmented_fits(
    times: Ints, series: Floats, noise: Floats, before: int, after: int
) -> tuple[Floats, Floats]:
    """Coefficients and errors, (n_dates, 4, n_columns), at each date that has as many periods on either side.

    They are the earlier line's level at the date and its slope, and the changes in both.
    """
    windows = np.arange(len(times) - before - after + 1)[:, None] + np.arange(before + after)
    since, scale = times[windows] - times[windows[:, [before]]], noise[windows, None] ** -0.5
    design = scale * np.stack([np.ones(since.shape), since, since >= 0, since.clip(0)], axis=2)
    inverse, outcomes = np.linalg.pinv(design), scale * series[windows]
    coefficients = inverse @ outcomes
    spread = ((outcomes - design @ coefficients) ** 2).sum(1, keepdims=True) / (before + after - 4)
    return coefficients, np.sqrt((inverse**2).sum(2, keepdims=True) * spread) + 1e-9


def interruption(
    study: Study, *, date: str | None, treated: Where, window: int | None, level: float
) -> Tables:
    if date is None:
        raise UnanswerableError("Give the first period that the event could affect, as in --date 2016.")
    study.need_time()
    periods, series, noise = _series(study, treated)
    at = int(np.searchsorted(periods, period_range(study, date)[0]))
    window = window or int(np.clip(len(periods) // WINDOWS_IN_SPAN, LEAST_WINDOW, USUAL_WINDOW))
    before, after = min(window, at), min(window, len(periods) - at)
    if min(before, after) < LEAST_WINDOW:
        raise UnanswerableError(
            f"A line takes {LEAST_WINDOW} periods with documents, and {date} has {at} before it and "
            f"{len(periods) - at} from it on. Fit with a shorter period."
        )
    n_placebos = len(periods) - before - after
    if (place := int(np.ceil(level * (n_placebos + 1) - 1e-9))) > n_placebos:
        raise UnanswerableError(
            f"There are only {n_placebos} placebo dates, too few for a {level:.0%} interval. Give a shorter "
            "`window`, or fit with a shorter period."
        )
    coefficients, errors = segmented_fits(periods, series, noise, before, after)
    own, t = at - before, (coefficients / errors)[:, 2:]
    sizes, estimate = np.abs(t), coefficients[own, 2:]
    margin = np.sort(np.delete(sizes, own, axis=0), axis=0)[place - 1] * errors[own, 2:]
    numbers = {
        "estimate": estimate,
        "low": estimate - margin,
        "high": estimate + margin,
        "p_value": (sizes >= sizes[own]).mean(0),
        # Against each date's largest, as Westfall and Young do.
        "p_adjusted": (sizes.max((1, 2), keepdims=True) >= sizes[own]).mean(0),
    }
    topic, term = np.indices(estimate.T.shape).reshape(2, -1)
    table = {"topic": topic, "term": np.take(TERMS, term)} | {
        key: each.T.ravel() for key, each in numbers.items()
    }

    fitted, expected, *placebos = np.full((4, *series.shape), np.nan)
    since = (periods - periods[at])[own : at + after, None]
    expected[own : at + after] = coefficients[own, 0] + since * coefficients[own, 1]
    fitted[own : at + after] = expected[own : at + after] + (since >= 0) * (estimate[0] + since * estimate[1])
    for each, values in zip(placebos, t.swapaxes(0, 1), strict=True):
        each[before : before + len(t)] = values
    columns = {
        "share": series,
        "fitted": fitted,
        "expected": expected,
        "t_level": placebos[0],
        "t_slope": placebos[1],
    }
    asked = {"date": study.fitted.describe_periods(periods[[at]])["period"][0]}
    asked |= {"column": next(iter(treated)), "treated": in_words(treated), "named": True} if treated else {}
    sizes_of = {"level": level, "n_before": before, "n_after": after, "n_placebos": n_placebos}
    return {
        "interruption": pd.DataFrame(table).assign(**sizes_of, **asked),
        "interrupted_series": curve_table(study.fitted, periods, **columns).assign(**asked),
    }


def describe(fitted: Fitted, answers: Tables) -> str:
    table = titled(fitted, answers["interruption"])
    first = table.iloc[0]
    whose = f", in the gap between {first['treated']} and the rest" if "treated" in table else ""
    lines = [
        f"The change at {first['date']}{whose}, against {first['n_placebos']} placebo dates, in points of level and "
        f"points a period of slope. {(table['p_adjusted'] <= 0.05).sum()} of {len(table)} have an adjusted p of 0.05 "
        "or less."
    ]
    lines += [
        f"  {row['title']}, {row['term']}: {100 * row['estimate']:+.2f} ({100 * row['low']:+.2f} to "
        f"{100 * row['high']:+.2f}), p {row['p_value']:.3f}, adjusted {row['p_adjusted']:.3f}"
        for row in table.nsmallest(MAX_PRINTED, ["p_adjusted", "p_value"]).to_dict("records")
    ]
    return "\n".join(lines)
