"""The answers that cost less than a fit, which a page shows without being asked."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from chronotopics.analysis.bands import held_bands
from chronotopics.analysis.columns import grouping_columns
from chronotopics.analysis.events import find_events
from chronotopics.analysis.groups import compare_groups
from chronotopics.analysis.growth import emerging
from chronotopics.analysis.settings import AnalysisSettings
from chronotopics.analysis.study import Study, Tables
from chronotopics.compute.backends import one_blas_thread
from chronotopics.errors import UnanswerableError
from chronotopics.fitting.refits import quietly
from chronotopics.model.fitted import Fitted

MAX_DOCUMENTS, MAX_GROUPS, MAX_COLUMNS = 200_000, 30, 5
_USUAL = AnalysisSettings.model_validate({})


def _groups(study: Study, columns: Sequence[str]) -> Tables:
    by = [name for name in grouping_columns(study, (), MAX_GROUPS) if name in columns][:MAX_COLUMNS]
    if not by:
        return {}
    found = compare_groups(study, by=by, cluster=(), level=_USUAL.level, false_alarms=_USUAL.false_alarms)
    return {"groups": found["groups"].assign(named=False)}


@one_blas_thread()
def with_quick_answers(study: Study, columns: Sequence[str]) -> Fitted:
    """A stored answer stays. Groups are by those `columns` that have few values, and events need the corpus."""
    fitted, found = study.fitted, Tables()
    questions: dict[str, Callable[[], Tables]] = {
        "prevalence_bands": lambda: held_bands(study, _USUAL.level),
        "groups": lambda: _groups(study, columns),
        "events": lambda: find_events(study),
        "emerging": lambda: emerging(study, false_alarms=_USUAL.false_alarms, date=None),
    }
    for name, question in questions.items():
        if name not in fitted.tables and fitted.n_documents <= MAX_DOCUMENTS:
            with suppress(UnanswerableError), quietly():
                found |= question()
    return replace(fitted, tables=fitted.tables | found)
