"""Variational EM against scikit-learn's, side by side on the State of the Union.

Run `python measurements/methods.py [--topics K]`. The decompositions are measured by `snakemake thesis`.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.decomposition import LatentDirichletAllocation
from threadpoolctl import threadpool_limits

from chronotopics import TensorLDA, VariationalLDA
from chronotopics.compute import Corpus
from chronotopics.corpus import build_dataset
from chronotopics.corpus.sources import fetch_sotu
from chronotopics.evaluate.metrics import perplexity


def state_of_the_union():
    with tempfile.TemporaryDirectory() as folder:
        return build_dataset(fetch_sotu(Path(folder, "sotu.parquet")), Path(folder, "dataset")).counts()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--topics", type=int, default=20)
    n_topics = parser.parse_args().topics
    counts = state_of_the_union()
    held = np.random.default_rng(0).random(counts.shape[0]) < 0.1
    train, test = counts[~held], Corpus.from_counts(counts[held])
    models = {
        "TensorLDA": TensorLDA(n_topics, n_jobs=1),
        "VariationalLDA": VariationalLDA(n_topics, n_jobs=1),
        "scikit-learn, 50 batch passes": LatentDirichletAllocation(n_topics, max_iter=50, random_state=0),
    }
    for name, model in models.items():
        model.fit(train[:300])  # so that no model is charged for compiling
        started = time.process_time()
        model.fit(train)
        seconds = time.process_time() - started
        topics = model.components_ / model.components_.sum(1, keepdims=True)
        score = perplexity(test, np.zeros(1, np.int64), topics.T[None])
        print(f"{name:32} perplexity {score:6,.0f}   {seconds:6.1f} CPU s", flush=True)
        if hasattr(model, "bounds_"):
            print(
                f"{'':32} {model.n_iter_} passes; least rise of the bound {np.diff(model.bounds_).min():.3g}"
            )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
