"""The scikit-learn front of the library."""

from chronotopics.estimators.folders import fit, load
from chronotopics.estimators.temporal import TemporalLDA
from chronotopics.estimators.tensor import TensorLDA

__all__ = ["TemporalLDA", "TensorLDA", "fit", "load"]
