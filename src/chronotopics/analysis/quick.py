"""The answers that cost less than a fit, which a page shows without being asked."""

from collections.abc import Callable, Sequence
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
from chronotopics.threads import all_in_threads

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

    def answer(name: str) -> Tables:
        try:
            return questions[name]()
        except UnanswerableError:
            return {}

    asked = [name for name in questions if name not in fitted.tables and fitted.n_documents <= MAX_DOCUMENTS]
    with quietly():
        for tables in all_in_threads(answer, asked, study.corpus.backend.n_threads if study.corpus else 1):
            found |= tables
    return replace(fitted, tables=fitted.tables | found)
