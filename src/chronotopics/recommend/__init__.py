"""Collaborative filtering over time (thesis, section 5.3.2)."""

from chronotopics.recommend.estimators import MatrixFactorization, TensorFactorization
from chronotopics.recommend.movielens import load_movielens
from chronotopics.recommend.ratings import read_ratings

__all__ = ["MatrixFactorization", "TensorFactorization", "load_movielens", "read_ratings"]
