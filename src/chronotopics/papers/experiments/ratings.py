"""Thesis 5.3.2."""

import warnings

import numpy as np
import pandas as pd

from chronotopics.errors import ChronotopicsWarning
from chronotopics.papers.measures import timed
from chronotopics.papers.outcome import Outcome, Table
from chronotopics.papers.study import Study
from chronotopics.recommend.estimators import MatrixFactorization, TensorFactorization


def run(study: Study) -> Outcome | None:
    if not study.has("movielens"):
        return None
    ratings = study.ratings()
    held = study.rng().permutation(len(ratings)) < len(ratings) // 5
    train, test = ratings[~held], ratings[held]
    errors = {"the mean rating": float(np.sqrt(np.mean((test["rating"] - train["rating"].mean()) ** 2)))}
    seconds = [0.0]
    for inference, how in (("map", "MAP"), ("gibbs", "Gibbs")):
        for kind, name in ((MatrixFactorization, "matrix"), (TensorFactorization, "tensor")):
            model = kind(inference=inference, n_iter=study.sized(300, 30), random_state=study.seed)
            seconds.append(timed(model.fit, train)[1])
            with warnings.catch_warnings():  # films that only the held-out fifth has count, with the fallback
                warnings.filterwarnings("ignore", ".*unknown item", ChronotopicsWarning)
                errors[f"{name}, {how}"] = -model.score(test)
    table = pd.DataFrame({"model": errors.keys(), "RMSE": errors.values(), "CPU seconds": seconds})
    return Outcome(
        "no claim",
        f"By Gibbs sampling, the error is {errors['matrix, Gibbs']:.3f} without time and {errors['tensor, Gibbs']:.3f} "
        f"with it. The MAP fits reach {errors['matrix, MAP']:.3f} and {errors['tensor, MAP']:.3f}.",
        tables=[
            Table("rating-errors", "MovieLens 100K, with a random fifth of the ratings held out.", table)
        ],
    )
