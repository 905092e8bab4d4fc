"""See how the topics of a dated collection of documents change."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Public names load on first use, so that the command starts quickly.
_HOMES = {
    "ChronotopicsError": "errors",
    "ChronotopicsWarning": "errors",
    "CorrelatedCP": "correlated",
    "LDARecommender": "recommend.lda",
    "MatrixFactorization": "recommend",
    "TemporalLDA": "estimators",
    "TensorFactorization": "recommend",
    "TensorLDA": "estimators",
    "VariationalLDA": "estimators.variational",
    "explore": "report.notebook",
    "fit": "estimators",
    "load": "estimators",
    "plot_prevalence": "report.plots",
    "plot_topic": "report.plots",
}
__all__ = [
    "ChronotopicsError",
    "ChronotopicsWarning",
    "CorrelatedCP",
    "LDARecommender",
    "MatrixFactorization",
    "TemporalLDA",
    "TensorFactorization",
    "TensorLDA",
    "VariationalLDA",
    "explore",
    "fit",
    "load",
    "plot_prevalence",
    "plot_topic",
]

if TYPE_CHECKING:
    from chronotopics.correlated import CorrelatedCP
    from chronotopics.errors import ChronotopicsError, ChronotopicsWarning
    from chronotopics.estimators import TemporalLDA, TensorLDA, fit, load
    from chronotopics.estimators.variational import VariationalLDA
    from chronotopics.recommend import MatrixFactorization, TensorFactorization
    from chronotopics.recommend.lda import LDARecommender
    from chronotopics.report.notebook import explore
    from chronotopics.report.plots import plot_prevalence, plot_topic


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'chronotopics' has no attribute {name!r}")
    return getattr(import_module(f"chronotopics.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
