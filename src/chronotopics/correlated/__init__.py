"""Tensor decomposition with correlated parameters (thesis, chapter 5 and appendix B)."""

from chronotopics.correlated.estimator import CorrelatedCP
from chronotopics.correlated.matrix_normal import MatrixNormal
from chronotopics.correlated.priors import Prior

__all__ = ["CorrelatedCP", "MatrixNormal", "Prior"]
