"""The public functions. `data`, `times` and `groups` mean the same in all of them: see `ask`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from chronotopics.analysis import intrusion, search
from chronotopics.analysis.coding_sheet import write_sheet
from chronotopics.analysis.columns import with_columns
from chronotopics.analysis.questions import answer
from chronotopics.analysis.settings import AnalysisSettings, about_subjects, as_where, read_subjects
from chronotopics.analysis.study import Study, Tables
from chronotopics.analysis.subjects import subject_measure
from chronotopics.corpus.options import READING_OPTIONS
from chronotopics.errors import ChronotopicsError
from chronotopics.settings import validate

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Cluster = str | Sequence[str] | None


def ask(
    model: Any,
    question: str,
    data: Any = None,
    *,
    times: Any = None,
    groups: Any = None,
    columns: Any = None,
    measure: Any = (),
    **options: Any,
) -> Tables:
    """Every table that answers `question`, by name, as `chronotopics analyze` stores them.

    Parameters
    ----------
    model : a fitted estimator, or a model folder
    data : what the model was fitted on
        A dataset folder; a file, folder or DataFrame of text; or X, with its `times` and `groups`.
    columns : a dict or DataFrame
        More columns for the documents, with a value for each.
    measure : names, or a Series, dict or DataFrame with a share from 0 to 1 for each document
        What to ask about in the topics' place. A name is a column of the documents, or "topic_3", or "subtopic_12".
        The tables then have `measure` where they would have `topic`.
    subjects : as in `track`
        Ask about these in the topics' place. With `codes`, a filled sheet corrects groups and regressions.
    where : a dict
        Ask only of the documents with these values, as in {"region": ["Asia", "Oceania"], "period": "1990..2020"}.
    options
        The question's own, and those that describe text input, such as `text_column`.

    Tests and intervals count the unit at which their variable was assigned, such as the country or the speech. It is
    found among the columns, and a table's `cluster` names it. The option `cluster` takes one or two columns instead.
    """
    reading = {name: options.pop(name) for name in READING_OPTIONS if name in options}
    sheet, sheet_size = (
        options.pop(name, None) if question == "track" else None for name in ("sheet", "sheet_size")
    )
    if isinstance(measure, pd.Series):
        measure = {measure.name or "share": measure}
    if isinstance(measure, dict | pd.DataFrame):
        columns, measure = dict({} if columns is None else columns) | dict(measure), list(map(str, measure))
    settings = validate(
        AnalysisSettings, about_subjects(options | {"questions": [question], "measure": measure})
    )
    study = Study.of(model, data, times=times, groups=groups, **reading)
    if columns is not None:
        study = with_columns(study, {name: study.arranged(values) for name, values in dict(columns).items()})
    write_sheet(study, settings, sheet, sheet_size)
    return answer(study, question, settings)


def _by(by: Any) -> dict[str, Any]:
    """`ask`'s options for columns that are named, or given as a Series or a dict."""
    if isinstance(by, pd.Series):
        by = {by.name or "group": by}
    return {"by": list(map(str, by)), "columns": by} if isinstance(by, dict) else {"by": by}


def subject_shares(model: Any, subjects: Any, data: Any, **about: Any) -> pd.DataFrame:
    """Each document's share of each subject, in the order of `data` and labelled by source. See `track`."""
    study = Study.of(model, data, **about)
    if not (named := read_subjects(subjects)):
        raise ChronotopicsError("Give at least one subject.")
    shares = subject_measure(study, named).shares
    table = pd.DataFrame(shares, pd.Index(study.need_documents()["source_id"]), list(named))
    return table if study.given_rows is None else table.iloc[study.given_rows.argsort()]


def track(model: Any, subjects: Any, data: Any, *, by: Any = (), **about: Any) -> pd.DataFrame:
    """Each subject's `share` of each period, between `low` and `high`, and its words' uses per 1,000, `word_rate`.

    Parameters
    ----------
    subjects : a dict, or a YAML file
        By name, a list of words and phrases, or a dict with any of `words`, `exclude` and `examples`.
    by : as in `group_differences`
        Gives a curve for each group instead.
    sheet : a new CSV file
        Write `sheet_size` passages there, to be coded.
    codes : that file, filled in
        Adds the corrected estimate: `coded_share`, `coded_low` and `coded_high`.

    `ask(model, "track", data, subjects=subjects)` also gives the words, topics and passages that were counted.
    """
    tables = ask(model, "track", data, subjects=subjects, **_by(by), **about)
    return tables.get("subject_groups", tables["subjects"])


def prevalence_bands(
    model: Any, data: Any, *, level: float = 0.9, refits: int = 20, **about: Any
) -> pd.DataFrame:
    """Each topic's `share` of each period's text, between `low` and `high`. `about` is as in `ask`."""
    return ask(model, "bands", data, level=level, refits=refits, **about)["prevalence_bands"]


def word_bands(model: Any, data: Any, *, level: float = 0.9, refits: int = 20, **about: Any) -> pd.DataFrame:
    """The `probability` of each topic's leading words through time, between `low` and `high`."""
    tables = ask(model, "bands", data, level=level, refits=refits, **about)
    if "word_bands" not in tables:
        raise ChronotopicsError(
            "Bands on words are for the topics in all of the text, and need a model that was fitted with refine=True."
        )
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


def emerging(model: Any, data: Any = None, *, false_alarms: float = 0.05, **about: Any) -> pd.DataFrame:
    """The subtopics that are new or growing in the latest periods, or since a `date`, the surest first.

    Those that are `found` pass a test that is corrected for trying them all. `ask` gives their passages too.
    """
    return ask(model, "emerging", data, false_alarms=false_alarms, **about)["emerging"]


def group_differences(
    model: Any, data: Any = None, *, by: Any = (), cluster: Cluster = None, level: float = 0.9, **about: Any
) -> pd.DataFrame:
    """Each group's share of each topic against the other groups', net of the time trend.

    `by` names columns of the documents. Or it is a Series, or a dict of named arrays, with a value for each document.
    """
    return ask(model, "groups", data, cluster=cluster, level=level, **_by(by), **about)["groups"]


def who_led(model: Any, data: Any = None, *, by: Any = (), **about: Any) -> Tables:
    """The tables `group_curves`, `adoption` (each group's date, with an interval) and `leaders` (of each era).

    `by` is as in `group_differences`. The options are `eras` and `threshold`.
    """
    return ask(model, "leaders", data, **_by(by), **about)


def interrupted_series(model: Any, date: Any, data: Any = None, **about: Any) -> Tables:
    """The tables `interruption` (the change in level and slope at `date`, against placebos) and `interrupted_series`.

    With `treated`, as in {"country": ["FJI", "TUV"]}, the other documents are a control group.
    """
    return ask(model, "interruption", data, date=date, **about)


def robustness(model: Any, data: Any, **about: Any) -> pd.DataFrame:
    """Each curve, its rise and its peak, with other `topic_counts`, more `random_seeds`, and without each word.

    A `formula` adds a regression's coefficients, and a `date` those of an interrupted series.
    """
    return ask(model, "robustness", data, **about)["robustness"]


def plot_answer(model: Any, tables: Tables | pd.DataFrame) -> "Figure":
    """The Matplotlib figure of what `track`, `who_led`, `interrupted_series` or `robustness` returned."""
    from chronotopics.analysis.figures import figures

    if isinstance(tables, pd.DataFrame):
        of_subjects = "subject_groups" if "group" in tables else "subjects"
        marks = {"word_rate": of_subjects, "variant": "robustness"}
        tables = {name: tables for column, name in marks.items() if column in tables}
    for figure in figures(Study.of(model).fitted, tables).values():
        return figure
    raise ChronotopicsError("Give all that track, who_led, interrupted_series or robustness returned.")


def regress(
    model: Any,
    formula: str,
    data: Any = None,
    *,
    cluster: Cluster = None,
    level: float = 0.9,
    **about: Any,
) -> pd.DataFrame:
    """Each topic's share of a source, regressed on `formula`: a row for each topic and term.

    The formula may use `time`, `period` and the input's columns, as in "C(party) * bs(time, df=4)". Each term's errors
    are clustered by the unit at which it was assigned, or by `cluster`.
    """
    table = ask(model, "regression", data, formula=formula, cluster=cluster, level=level, **about)[
        "regression"
    ]
    return table.drop(columns=["df", "n_sources", "level", "formula", "n_clusters"])


def regression_curves(
    model: Any,
    formula: str,
    data: Any = None,
    *,
    cluster: Cluster = None,
    level: float = 0.9,
    **about: Any,
) -> pd.DataFrame:
    """What `regress` predicts for each group through time, and its `difference` from the commonest group."""
    tables = ask(model, "regression", data, formula=formula, cluster=cluster, level=level, **about)
    return tables["regression_curves"]


def wording_differences(
    model: Any,
    data: Any,
    by: Any = (),
    *,
    topic: int | None = None,
    cluster: Cluster = None,
    n_words: int = 20,
    level: float = 0.9,
    **about: Any,
) -> pd.DataFrame:
    """The words that each group uses more than the others within a topic, net of time, with intervals.

    `by` is as in `group_differences`.
    """
    options = {"topic": topic, "cluster": cluster, "n_words": n_words, "level": level}
    return ask(model, "wording", data, **options, **_by(by), **about)["wording"]


def topic_quality(model: Any, data: Any, *, by_era: bool = False, **about: Any) -> pd.DataFrame:
    """Each topic's coherence, exclusivity and FREX words, over all time or in each era."""
    return ask(model, "quality", data, **about)["era_quality" if by_era else "topic_quality"]


def code_agreement(model: Any, codes: Any, data: Any = None, **about: Any) -> pd.DataFrame:
    """For each of your own codes, the topic that marks it best, and how well.

    `codes` names a column, or has a value for each document. Documents with no code are left out.
    """
    if not isinstance(codes, str):
        codes, about = "code", about | {"columns": {"code": codes}}
    return ask(model, "agreement", data, codes=codes, **about)["agreement"]


def intrusion_sheets(
    model: Any,
    folder: str | Path,
    data: Any = None,
    *,
    per_topic: int = intrusion.PER_TOPIC,
    seed: int = 0,
    **about: Any,
) -> None:
    """Write word- and topic-intrusion sheets for people to fill in, and their key, as CSV files in a new `folder`.

    The topic sheet quotes documents, so it needs the text as `data`.
    """
    intrusion.write_sheets(Study.of(model, data, **about), Path(folder), per_topic, seed)


def score_intrusion(sheets: Any, key: Any) -> pd.DataFrame:
    """How often readers found each topic's intruder. `sheets` is a filled sheet or a list: files or DataFrames."""
    return intrusion.score(sheets if isinstance(sheets, list | tuple) else [sheets], key)


def find_documents(
    model: Any,
    data: Any,
    *,
    topic: int | None = None,
    subtopic: int | None = None,
    period: Any = None,
    match: str | None = None,
    like: str | None = None,
    where: Mapping[str, Any] | None = None,
    limit: int | None = 10,
    **about: Any,
) -> pd.DataFrame:
    """The documents of a `period` (or "1990..1999") that hold the phrase `match` and the column values in `where`.

    With a `topic` or `subtopic`, those that have it, the most typical first. `attrs["n_found"]` counts them all.
    With `like`, the nearest in meaning to that phrase come first, by the model's encoder.
    """
    return search.find(
        Study.of(model, data, **about), topic, period, match, as_where(where or {}), limit, like, subtopic
    )


def forecast_prevalence(model: Any, horizon: int = 5, *, level: float = 0.9, **about: Any) -> pd.DataFrame:
    """Each topic's `share` of the coming periods, between `low` and `high`. `ask` gives their words too."""
    return ask(model, "forecast", horizon=horizon, level=level, **about)["forecast"]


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
