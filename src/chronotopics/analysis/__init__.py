"""Questions to ask of a fitted model. Each function takes an estimator or a model folder, and returns tables."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = [
    "ask",
    "code_agreement",
    "drift_test",
    "emerging",
    "find_documents",
    "find_events",
    "forecast_prevalence",
    "group_differences",
    "interrupted_series",
    "intrusion_sheets",
    "number_of_topics",
    "plot_answer",
    "plot_number_of_topics",
    "prevalence_bands",
    "regress",
    "regression_curves",
    "robustness",
    "score_intrusion",
    "subject_shares",
    "topic_quality",
    "topic_stability",
    "track",
    "who_led",
    "word_bands",
    "wording_differences",
]

if TYPE_CHECKING:
    from chronotopics.analysis.api import (
        ask,
        code_agreement,
        drift_test,
        emerging,
        find_documents,
        find_events,
        forecast_prevalence,
        group_differences,
        interrupted_series,
        intrusion_sheets,
        number_of_topics,
        plot_answer,
        plot_number_of_topics,
        prevalence_bands,
        regress,
        regression_curves,
        robustness,
        score_intrusion,
        subject_shares,
        topic_quality,
        topic_stability,
        track,
        who_led,
        word_bands,
        wording_differences,
    )


def __getattr__(name: str) -> Any:
    # On first use, so that the workflow can read `analysis.settings` without loading the numerics.
    if name not in __all__:
        raise AttributeError(f"module 'chronotopics.analysis' has no attribute {name!r}")
    return getattr(import_module("chronotopics.analysis.api"), name)


def __dir__() -> list[str]:
    return __all__
