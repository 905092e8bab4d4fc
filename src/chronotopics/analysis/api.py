"""The public functions. `data`, `times` and `groups` mean the same in all of them: see `ask`."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from chronotopics.analysis.groups import with_columns
from chronotopics.analysis.questions import answer
from chronotopics.analysis.settings import AnalysisSettings
from chronotopics.analysis.study import Study, Tables
from chronotopics.corpus.options import READING_OPTIONS
from chronotopics.errors import ChronotopicsError
from chronotopics.settings import validate

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def ask(
    model: Any, question: str, data: Any = None, *, times: Any = None, groups: Any = None, **options: Any
) -> Tables:
    """Every table that answers `question`, by name, as `chronotopics analyze` stores them.

    Parameters
    ----------
    model : a fitted estimator, or a model folder
    data : what the model was fitted on
        A dataset folder; a file, folder or DataFrame of text; or X, with its `times` and `groups`.
    options
        The question's own, and those that describe text input, such as `text_column`.
    """
    reading = {name: options.pop(name) for name in READING_OPTIONS if name in options}
    settings = validate(AnalysisSettings, options | {"questions": [question]})
    return answer(Study.of(model, data, times=times, groups=groups, **reading), question, settings)


def prevalence_bands(
    model: Any, data: Any, *, level: float = 0.9, refits: int = 20, **about: Any
) -> pd.DataFrame:
    """Each topic's `share` of each period's text, between `low` and `high`. `about` is as in `ask`."""
    return ask(model, "bands", data, level=level, refits=refits, **about)["prevalence_bands"]


def word_bands(model: Any, data: Any, *, level: float = 0.9, refits: int = 20, **about: Any) -> pd.DataFrame:
    """The `probability` of each topic's leading words through time, between `low` and `high`."""
    tables = ask(model, "bands", data, level=level, refits=refits, **about)
    if "word_bands" not in tables:
        raise ChronotopicsError("Bands on words need a refined model. Fit it again with refine=True.")
    return tables["word_bands"]


def topic_stability(model: Any, data: Any, *, refits: int = 20, **about: Any) -> pd.DataFrame:
    """How much of each topic's text stays together when half of the sources are fitted from scratch."""
    return ask(model, "stability", data, refits=refits, **about)["stability"]


def drift_test(model: Any, data: Any, *, false_alarms: float = 0.05, **about: Any) -> pd.DataFrame:
    """Whether each topic's wording changes by more than chance, corrected for testing them all."""
    return ask(model, "drift", data, false_alarms=false_alarms, **about)["drift"]


def find_events(model: Any, data: Any, **about: Any) -> pd.DataFrame:
    """Births, deaths and sudden changes, each with its period and words. `ask` gives their passages too."""
    return ask(model, "events", data, **about)["events"]


def group_differences(
    model: Any, data: Any = None, *, by: Any = (), level: float = 0.9, **about: Any
) -> pd.DataFrame:
    """Each group's share of each topic against the other groups', net of the time trend.

    `by` names columns of the documents. Or it is a Series, or a dict of named arrays, with a value for each document.
    """
    if isinstance(by, pd.Series):
        by = {by.name or "group": by}
    if not isinstance(by, dict):
        return ask(model, "groups", data, by=by, level=level, **about)["groups"]
    options = {name: about.pop(name) for name in AnalysisSettings.model_fields if name in about}
    settings = validate(AnalysisSettings, options | {"by": list(map(str, by)), "level": level})
    return answer(with_columns(Study.of(model, data, **about), by), "groups", settings)["groups"]


def forecast_prevalence(model: Any, horizon: int = 5, *, level: float = 0.9) -> pd.DataFrame:
    """Each topic's `share` of the coming periods, between `low` and `high`. `ask` gives their words too."""
    return ask(model, "forecast", horizon=horizon, level=level)["forecast"]


def number_of_topics(model: Any, data: Any = None, **about: Any) -> Tables:
    """The tables `n_topics` (the choice), `n_topics_spectrum` and `n_topics_sweep`.

    A model that was fitted with `n_topics="auto"` has them already, and needs no `data`.
    """
    if data is None and "n_topics" in (stored := Study.of(model).fitted.tables):
        return {name: table.copy() for name, table in stored.items() if name.startswith("n_topics")}
    return ask(model, "n_topics", data, **about)


def plot_number_of_topics(model: Any, data: Any = None, **about: Any) -> "Figure":
    """`number_of_topics` as a Matplotlib figure."""
    from chronotopics.analysis.n_topics_plot import plot

    return plot(number_of_topics(model, data, **about))
