"""The public estimators."""

from itertools import islice
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.metrics import root_mean_squared_error
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from chronotopics.arrays import Floats, Ints
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.progress import track
from chronotopics.recommend.gibbs import sample
from chronotopics.recommend.mode import choose_penalties, fit_mode
from chronotopics.recommend.model import ITEMS, PERIODS, USERS, Factors, Ratings, expected, initial_factors
from chronotopics.recommend.periods import Periods
from chronotopics.recommend.ratings import as_table, id_keys

MOST_DRAWS_KEPT = 120
UNKNOWN, STRANGER = -1, -2  # the last rows of a factor: the prior's mean, and a draw from the prior


class _Factorization(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    _timed = False
    rank: int
    inference: str
    n_iter: int
    n_implicit: int
    regularization: float | str
    random_state: int | np.random.RandomState | None

    def _whole(self, name: str, least: int) -> int:
        if not isinstance(value := getattr(self, name), Integral) or int(value) < least:
            raise ChronotopicsError(f"{name} must be a whole number of at least {least}, not {value!r}.")
        return int(value)

    def _penalty(self, name: str) -> float | None:
        value = getattr(self, name, "auto")
        if isinstance(value, str) and value == "auto":
            return None
        if not isinstance(value, Real) or not 0 < float(value) < np.inf:
            raise ChronotopicsError(f"{name} must be a positive number or 'auto', not {value!r}.")
        if self.inference != "map":
            raise ChronotopicsError(
                f"Gibbs sampling learns its own {name}. Leave it out, or use inference='map'."
            )
        return float(value)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from a table or file of `user item rating time`, or of `user item time` and ratings `y`."""
        if self.inference not in ("gibbs", "map"):
            raise ChronotopicsError(f"inference must be 'gibbs' or 'map', not {self.inference!r}.")
        for name, least in (("rank", 1), ("n_iter", 1), ("n_implicit", 0)):
            self._whole(name, least)
        penalties = self._penalty("regularization"), self._penalty("smoothness")
        table = as_table(X, rated=True, timed=self._timed, ratings=y)
        self._periods = (
            Periods.covering(table, self._whole("n_periods", 1)) if self._timed else Periods.single()
        )
        ratings = self._encode(table)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        if self.inference == "gibbs":
            self._fit_gibbs(ratings, rng)
        else:
            self._fit_map(ratings, *penalties, rng)
        return self

    def _encode(self, table: pd.DataFrame) -> Ratings:
        (users, user_keys), (items, item_keys) = (
            id_keys(table[role]).factorize() for role in ("user", "item")
        )
        self._keys = (pd.Index(user_keys), pd.Index(item_keys))
        self.users_ = table["user"].to_numpy()[np.unique(users, return_index=True)[1]]
        self.items_ = table["item"].to_numpy()[np.unique(items, return_index=True)[1]]
        self._rated = csr_array((np.ones(len(users), dtype=bool), (users, items)))
        values = table["rating"].to_numpy()
        self.mean_, self._spread = float(values.mean()), float(values.std()) or 1.0
        self._range = (float(values.min()), float(values.max()))
        counts = (len(user_keys), len(item_keys), len(self._periods.centres))
        indices = np.array([users, items, self._periods.nearest(table)])
        return Ratings(indices, (values - self.mean_) / self._spread, counts, self._periods.gaps())

    def _fit_gibbs(self, ratings: Ratings, rng: np.random.Generator) -> None:
        burn_in = self.n_iter // 5
        wanted = set(np.linspace(burn_in, self.n_iter - 1, MOST_DRAWS_KEPT).round().astype(int).tolist())
        chain = islice(sample(ratings, self.rank, self.n_implicit, rng), self.n_iter)
        self._draws, variances = [], []
        for sweep, (factors, variance) in enumerate(track(chain, "Gibbs sweeps", self.n_iter)):
            variances.append(variance)
            if sweep in wanted:
                self._draws.append(Factors(*(factor.astype(np.float32) for factor in factors)))
        self.trace_ = self._spread * np.sqrt(variances)
        self._noise = float(self.trace_[burn_in:].mean())

    def _fit_map(
        self,
        ratings: Ratings,
        regularization: float | None,
        smoothness: float | None,
        rng: np.random.Generator,
    ) -> None:
        penalties = choose_penalties(ratings, self.rank, regularization, smoothness, rng)
        factors = initial_factors(ratings, self.rank, rng)
        self.trace_ = np.array(fit_mode(ratings, factors, penalties, self.n_iter))
        if len(self.trace_) == self.n_iter:
            warn(f"The fit had not settled after {self.n_iter} sweeps. Raise n_iter.")
        users, items = (np.pad(factor, ((0, 1), (0, 0))) for factor in factors[:PERIODS])
        self._draws, self._noise = [Factors(users, items, factors.periods)], np.nan
        self.regularization_ = penalties.regularization
        if self._timed:
            self.smoothness_ = penalties.smoothness

    def _indices(self, table: pd.DataFrame) -> Ints:
        check_is_fitted(self, "trace_")
        users = self._keys[USERS].get_indexer(id_keys(table["user"]))
        items = self._keys[ITEMS].get_indexer(id_keys(table["item"]))
        return np.array([users, items, self._periods.nearest(table)])

    def _moments(self, indices: Ints) -> tuple[Floats, Floats]:
        """The mean and the variance over the draws, in the units of the ratings."""
        total, squares = np.zeros((2, indices.shape[1]))
        for factors in self._draws:
            values = expected(factors, indices)
            total += values
            squares += values**2
        mean = total / len(self._draws)
        variance = np.maximum(squares / len(self._draws) - mean**2, 0)
        return self.mean_ + self._spread * mean, self._spread**2 * variance

    def predict(self, X: Any, return_std: bool = False) -> Floats | tuple[Floats, Floats]:
        """The expected rating of each row of `user item [time]`, kept within the range seen in training.

        An unknown user or item is taken as an average one, with a warning. A time goes to the nearest period,
        and no time to the last. `return_std` (Gibbs only) adds the standard deviation of a new rating.
        """
        indices = self._indices(as_table(X, rated=False, timed=self._timed))
        unknown = indices == UNKNOWN
        if unknown.any():
            warn(
                f"Of {indices.shape[1]} rows, {unknown[USERS].sum()} have an unknown user and "
                f"{unknown[ITEMS].sum()} an unknown item. Each was taken as an average one."
            )
        mean, variance = self._moments(indices)
        mean = np.clip(mean, *self._range)
        if not return_std:
            return mean
        if np.isnan(self._noise):
            raise ChronotopicsError(
                "A MAP fit has no uncertainty. Fit with inference='gibbs' for return_std."
            )
        rows = unknown.any(axis=0)
        variance[rows] = self._moments(np.where(unknown, STRANGER, indices)[:, rows])[1]
        return mean, np.sqrt(variance + self._noise**2)

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the root mean square error, so that higher is better. The ratings are in X, or in `y`."""
        table = as_table(X, rated=True, timed=self._timed, ratings=y)
        return -float(root_mean_squared_error(table["rating"], self.predict(table)))

    def recommend(
        self, user: Any, n: int = 10, *, time: Any = None, include_rated: bool = False
    ) -> pd.DataFrame:
        """The `n` items with the highest expected rating, as the columns item and rating, the best first."""
        if not isinstance(n, Integral) or n < 1:
            raise ChronotopicsError(f"n must be a whole number of at least 1, not {n!r}.")
        if np.ndim(user):
            raise ChronotopicsError("recommend takes one user. Call it once for each.")
        request = as_table({"user": [user], "item": [0], "time": [time]}, rated=False, timed=self._timed)
        row, _, period = self._indices(request)[:, 0]
        items = np.arange(len(self.items_))
        if row == UNKNOWN:
            warn(f"The user {user!r} is unknown, so these are the best items for an average user.")
        elif not include_rated:
            items = np.setdiff1d(items, self._rated[[row]].indices)
        scores, _ = self._moments(np.array(np.broadcast_arrays(row, items, period)))
        best = np.argsort(-scores, kind="stable")[:n]  # ranked before clipping, which would make ties
        return pd.DataFrame({"item": self.items_[items[best]], "rating": np.clip(scores[best], *self._range)})


class MatrixFactorization(_Factorization):
    """Probabilistic matrix factorisation, with a bias for each user and item. It ignores times.

    Equation (59) of Julià Carrillo, "A tensor based approach for temporal topic modeling".

    Parameters
    ----------
    rank : the length of a user's or an item's vector.
    inference : "gibbs" averages over the posterior, variances included; "map" finds its mode.
    n_iter : the sweeps of the sampler, of which the first fifth are dropped; or the most for the MAP fit.
    n_implicit : Gibbs only. The prior means are a regression on this many principal directions of who rated
        what. With 0 all users share one mean, as in the published model.
    regularization : MAP only. The noise's variance over the prior's, for ratings scaled to unit variance.
        "auto" chooses it on a tenth of the training ratings.
    random_state : seeds the start and the sampler.

    Attributes
    ----------
    users_, items_ : the ids seen in training.
    mean_ : the mean rating.
    trace_ : at each sweep, the noise's standard deviation (Gibbs) or the objective (MAP).
    regularization_ : the value used by a MAP fit.

    Notes
    -----
    Raise `n_iter` if `trace_` still falls after its first fifth. The sampler keeps up to 120 draws, which take
    480 × (rank + 1) bytes for each user and item.
    """

    def __init__(
        self,
        rank: int = 10,
        *,
        inference: str = "gibbs",
        n_iter: int = 300,
        n_implicit: int = 20,
        regularization: float | str = "auto",
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.rank = rank
        self.inference = inference
        self.n_iter = n_iter
        self.n_implicit = n_implicit
        self.regularization = regularization
        self.random_state = random_state


class TensorFactorization(_Factorization):
    """Probabilistic tensor factorisation: how much each taste counts follows a random walk over time.

    Equations (60) to (64) of Julià Carrillo, "A tensor based approach for temporal topic modeling",
    after Xiong and others (2010). It has the parameters and attributes of `MatrixFactorization`, and these.

    Parameters
    ----------
    n_periods : the span is cut into this many equal periods. With fewer distinct times, each is a period.
    smoothness : MAP only. The noise's variance over that of the walk across the whole span, or "auto".

    Attributes
    ----------
    periods_ : the middle of each period that has ratings.
    smoothness_ : the value used by a MAP fit.
    """

    _timed = True

    def __init__(
        self,
        rank: int = 10,
        *,
        inference: str = "gibbs",
        n_periods: int = 30,
        n_iter: int = 300,
        n_implicit: int = 20,
        regularization: float | str = "auto",
        smoothness: float | str = "auto",
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.rank = rank
        self.inference = inference
        self.n_periods = n_periods
        self.n_iter = n_iter
        self.n_implicit = n_implicit
        self.regularization = regularization
        self.smoothness = smoothness
        self.random_state = random_state

    @property
    def periods_(self) -> Any:
        return self._periods.labels()
