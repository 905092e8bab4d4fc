"""The public functions. `data`, `times` and `groups` mean the same in all of them: see `ask`."""

from typing import Any

from chronotopics.analysis.questions import answer
from chronotopics.analysis.settings import AnalysisSettings
from chronotopics.analysis.study import Study, Tables
from chronotopics.corpus.options import READING_OPTIONS
from chronotopics.settings import validate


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
