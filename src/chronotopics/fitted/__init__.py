"""A model together with what gives it meaning: its words, its calendar, its preprocessing and its tables."""

from chronotopics.fitted.bundle import Fitted

__all__ = ["Fitted"]
