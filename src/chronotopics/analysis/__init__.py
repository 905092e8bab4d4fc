"""Questions to ask of a fitted model. Each function takes an estimator or a model folder, and returns tables."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = [
    "ask",
    "drift_test",
    "find_events",
    "forecast_prevalence",
    "group_differences",
    "number_of_topics",
    "plot_number_of_topics",
    "prevalence_bands",
    "topic_stability",
    "word_bands",
]

if TYPE_CHECKING:
    from chronotopics.analysis.api import (
        ask,
        drift_test,
        find_events,
        forecast_prevalence,
        group_differences,
        number_of_topics,
        plot_number_of_topics,
        prevalence_bands,
        topic_stability,
        word_bands,
    )


def __getattr__(name: str) -> Any:
    # On first use, so that the workflow can read `analysis.settings` without loading the numerics.
    if name not in __all__:
        raise AttributeError(f"module 'chronotopics.analysis' has no attribute {name!r}")
    return getattr(import_module("chronotopics.analysis.api"), name)


def __dir__() -> list[str]:
    return __all__
