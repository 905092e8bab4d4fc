"""One fit, as plain calls. The workflow makes the same ones, and caches what each gives."""

import numpy as np

from chronotopics.compute import Corpus
from chronotopics.compute.backends import Threads, one_blas_thread
from chronotopics.decompose.stage import Decomposition, decompose
from chronotopics.fitting.estimate import announce
from chronotopics.fitting.finish import finish
from chronotopics.fitting.start import Start, window_start
from chronotopics.inference.paths import per_slice_paths, separate_periods, shared_frame_paths
from chronotopics.model.topics import TopicModel
from chronotopics.moments.pooled import PooledMoments
from chronotopics.moments.stages import take_moments, take_slice_moments
from chronotopics.settings import TRACED_METHODS, ModelSettings
from chronotopics.temporal.shared_frame import TopicPaths
from chronotopics.threads import side_by_side


def _algorithm1(
    corpus: Corpus, settings: ModelSettings, pooled: PooledMoments, decomposition: Decomposition
) -> TopicPaths:
    if settings.frame == "per_slice":
        return per_slice_paths(corpus, settings, pooled, separate_periods(corpus, settings, pooled))
    return shared_frame_paths(corpus, pooled, take_slice_moments(corpus, pooled), decomposition, settings)


@one_blas_thread()
def fit_model(corpus: Corpus, settings: ModelSettings, traced: bool = False) -> TopicModel:
    """With `traced`, the decompositions that the explorer plays are run too."""
    announce(corpus, settings.n_topics)
    pooled = take_moments(corpus, settings)
    decomposition = decompose(corpus, pooled, settings)
    follows_time = settings.runs_algorithm1 and np.ptp(corpus.documents.periods) > 0
    paths = _algorithm1(corpus, settings, pooled, decomposition) if follows_time else None

    def start() -> Start | None:
        return window_start(corpus, settings, pooled, decomposition) if settings.starts_from_windows else None

    def traces() -> list[Decomposition]:
        methods = [method for method in TRACED_METHODS if traced and method != settings.method]
        return [decompose(corpus, pooled, settings.model_copy(update={"method": each})) for each in methods]

    # A trace is thousands of tiny steps, which fill the gaps that the start leaves on this machine's cores.
    n_threads = corpus.backend.n_threads if type(corpus.backend) is Threads else 1
    return finish(corpus, settings, pooled, decomposition, paths, *side_by_side(start, traces, n_threads))
