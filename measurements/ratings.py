"""The matrix and tensor models on MovieLens 100K, and on planted ratings that drift.

Run `python measurements/ratings.py [--movielens PATH] [--seeds N]`. Without a path, MovieLens is downloaded.
"""

import argparse
import time
import warnings

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV
from sklearn.metrics import root_mean_squared_error
from sklearn.preprocessing import OneHotEncoder

from chronotopics import ChronotopicsWarning, MatrixFactorization, TensorFactorization
from chronotopics.recommend import load_movielens

NOISE = 0.5


def plant(seed, drift, n_users=300, n_items=200, n_ratings=30_000):
    """Ratings of rank 3, in which the weight of each taste swings by `drift` along a sine wave."""
    rng = np.random.default_rng(seed)
    users, items = np.divmod(rng.choice(n_users * n_items, n_ratings, replace=False), n_items)
    times = rng.uniform(0, 1, n_ratings)
    tastes, traits = (rng.normal(0, 0.7, (count, 3)) for count in (n_users, n_items))
    trend = 1 + drift * np.sin(2 * np.pi * (times[:, None] * [0.5, 1.0, 1.5] + rng.random(3)))
    biases = rng.normal(0, 0.3, n_users)[users] + rng.normal(0, 0.3, n_items)[items]
    clean = 3 + biases + np.sum(tastes[users] * traits[items] * trend, axis=1)
    return pd.DataFrame({"user": users, "item": items, "rating": rng.normal(clean, NOISE), "time": times})


def split(table, seed):
    """Four fifths to train on, and a random fifth held out."""
    order = np.random.default_rng(seed).permutation(len(table))
    return table.iloc[order[len(table) // 5 :]], table.iloc[order[: len(table) // 5]]


def biases_only(train, held):
    encoder = OneHotEncoder(handle_unknown="ignore").fit(train[["user", "item"]])
    known, new = (encoder.transform(part[["user", "item"]]) for part in (train, held))
    ridge = RidgeCV(alphas=[1, 2, 4, 8, 16], cv=5).fit(known, train["rating"])
    return root_mean_squared_error(
        held["rating"], ridge.predict(new).clip(*train["rating"].agg(["min", "max"]))
    )


def measure(table, seed):
    train, held = split(table, seed)
    models = {
        "matrix, MAP": MatrixFactorization(inference="map"),
        "tensor, MAP": TensorFactorization(inference="map"),
        "matrix, Gibbs, n_implicit=0": MatrixFactorization(n_implicit=0),
        "tensor, Gibbs, n_implicit=0": TensorFactorization(n_implicit=0),
        "matrix, Gibbs": MatrixFactorization(),
        "tensor, Gibbs": TensorFactorization(),
    }
    yield {"model": "biases only", "rmse": biases_only(train, held)}
    for name, model in models.items():
        started = time.process_time()
        model.set_params(random_state=0).fit(train)
        row = {"model": name, "cpu": time.process_time() - started, "rmse": -model.score(held)}
        if model.inference == "gibbs":
            mean, std = model.predict(held, return_std=True)
            row["within_95"] = np.mean(np.abs(held["rating"] - mean) <= 1.96 * std)
        yield row


def report(title, tables):
    runs = pd.DataFrame(row for seed, table in enumerate(tables) for row in measure(table, seed))
    groups = runs.groupby("model", sort=False)
    summary = groups.mean().assign(lowest=groups["rmse"].min(), highest=groups["rmse"].max())
    print(f"{title}\n{summary.round(4).to_string()}\n", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--movielens", help="ml-100k.zip, its folder, or u.data")
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    # A random fifth always holds a few films that the rest lacks; they count, with the fallback's prediction.
    warnings.filterwarnings("ignore", ".*unknown item", ChronotopicsWarning)
    report("MovieLens 100K", [load_movielens(arguments.movielens)] * arguments.seeds)
    for drift in (1.0, 0.0):
        tables = [plant(100 + seed, drift) for seed in range(arguments.seeds)]
        report(f"Planted, drift {drift}, noise {NOISE}", tables)


if __name__ == "__main__":
    main()
