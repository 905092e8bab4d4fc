"""Collaborative filtering by LDA (thesis 3.4): users are documents, and the items they chose are their words."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from chronotopics.arrays import Floats, Ints, Sparse
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.estimators.tensor import TensorLDA
from chronotopics.recommend.ratings import as_table, id_keys


class LDARecommender(BaseEstimator):  # type: ignore[misc]
    """Which item a user will choose next, from the items that the user has chosen.

    Parameters
    ----------
    lda : TensorLDA or VariationalLDA, optional
        The topic model to fit; by default `TensorLDA(10)`.
    min_rating : float, optional
        Count only ratings of at least this. By default every row counts, and needs no rating.

    Attributes
    ----------
    lda_ : the fitted topic model
    items_ : the item of each of its columns
    """

    def __init__(self, lda: Any = None, *, min_rating: float | None = None) -> None:
        self.lda = lda
        self.min_rating = min_rating

    def _table(self, X: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Every row, and those that count as a choice."""
        if self.min_rating is not None and not isinstance(self.min_rating, Real):
            raise ChronotopicsError(f"min_rating must be a number or None, not {self.min_rating!r}.")
        table = as_table(X, rated=self.min_rating is not None, timed=False)
        return table, table if self.min_rating is None else table[table["rating"] >= self.min_rating]

    def _indices(self, table: pd.DataFrame) -> tuple[Ints, Ints]:
        return self._users.get_indexer(id_keys(table["user"])), self._items.get_indexer(
            id_keys(table["item"])
        )

    def _matrix(self, table: pd.DataFrame) -> Sparse:
        """A one for each pair of a user and an item, however often the table lists it."""
        shape = len(self._users), len(self._items)
        return sp.csr_array((np.ones(len(table), bool), self._indices(table)), shape=shape).astype(np.int32)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from a table or file of `user item [rating] [time]`."""
        table, chosen = self._table(X)
        if chosen.empty:
            raise ChronotopicsError(f"No rating is {self.min_rating} or more. Lower min_rating.")
        items = id_keys(table["item"])
        self._users, self._items = id_keys(table["user"]).unique(), items.unique()
        self.items_ = table["item"].to_numpy()[~items.duplicated()]
        self._seen, counts = self._matrix(table), self._matrix(chosen)
        self.lda_ = clone(TensorLDA(10) if self.lda is None else self.lda).fit(counts)
        # The last row is for unknown users.
        self._mixtures = np.vstack([self.lda_.transform(counts), self.lda_.weights_])
        return self

    def probability(self, X: Any) -> Floats:
        """Equation 10, for each row of `user item`: p(item | the user's items) = E[θ]·β.

        An unknown user is taken as an average one, and an unknown item gets 0, each with a warning.
        """
        check_is_fitted(self, "lda_")
        users, items = self._indices(as_table(X, rated=False, timed=False))
        if min(users.min(), items.min()) < 0:
            warn(
                f"Of {len(users)} rows, {(users < 0).sum()} have an unknown user, who was taken as an average "
                f"one, and {(items < 0).sum()} an unknown item, which got the probability 0."
            )
        return np.asarray((self._mixtures[users] * self.lda_.components_.T[items]).sum(1) * (items >= 0))

    def recommend(self, user: Any = None, n: int = 10, *, items: Any = None) -> pd.DataFrame:
        """The `n` likeliest items that the user has not met, as the columns item and probability.

        For someone new, give the `items` that they chose instead. Someone unknown gets the most popular items.
        """
        check_is_fitted(self, "lda_")
        if not isinstance(n, Integral) or n < 1:
            raise ChronotopicsError(f"n must be a whole number of at least 1, not {n!r}.")
        if (user is None) == (items is None):
            raise ChronotopicsError("Give either a user or the items that a new user chose.")
        if items is None:
            row = self._users.get_indexer(id_keys([user]))[0]
            mixture, seen = self._mixtures[row], self._seen[[row]].indices if row >= 0 else np.zeros(0, int)
            if row < 0:
                warn(f"The user {user!r} is unknown, so these are the items for an average one.")
        else:
            found = self._items.get_indexer(id_keys(items))
            if (found < 0).any():
                warn(f"{(found < 0).sum()} of the {len(found)} items are unknown, and were left out.")
            seen = np.unique(found[found >= 0])
            mixture = self.lda_.transform(np.bincount(seen, minlength=len(self._items))[None])[0]
        probabilities = mixture @ self.lda_.components_
        best = np.argsort(-probabilities, kind="stable")
        best = best[~np.isin(best, seen)][:n]
        return pd.DataFrame({"item": self.items_[best], "probability": probabilities[best]})
