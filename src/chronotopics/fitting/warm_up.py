"""Compile a fit's kernels in another process while this one reads the text. They meet in Numba's cache on disk."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from chronotopics.compute import Corpus
from chronotopics.compute.backends import Backend, Threads
from chronotopics.compute.simd import awaits_compiling
from chronotopics.corpus.planted import plant
from chronotopics.fitting.fit import fit_model
from chronotopics.fitting.subtopics import texts_of
from chronotopics.inference import estep
from chronotopics.settings import DEFAULT


def small_fit() -> None:
    """One compilation serves any number of topics."""
    planted = plant(200, 100, 3, 6, length=30)
    corpus = Corpus.from_counts(planted.counts, planted.times, backend=Threads(1))
    model = fit_model(corpus, DEFAULT.model_copy(update={"n_topics": 3}))
    model.mixtures(corpus)
    texts_of(model, corpus)


@contextmanager
def compiling_meanwhile(backend: Backend) -> Iterator[None]:
    """The helper is stopped at the end and never waited for: the fit compiles whatever is left."""
    if not (isinstance(backend, Threads) and backend.n_threads > 1 and awaits_compiling(estep)):
        yield
        return
    # -P keeps a user's own random.py, say, from being imported.
    command, nowhere = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
    with subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere) as helper:
        try:
            yield
        finally:
            helper.kill()


if __name__ == "__main__":
    small_fit()
