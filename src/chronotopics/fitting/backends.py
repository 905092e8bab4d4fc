"""From a backend's name to the backend. A new one is added here, and named in `settings.BACKENDS`."""

from importlib.util import find_spec
from numbers import Integral

from chronotopics.compute.backends import Backend, Threads
from chronotopics.errors import ChronotopicsError
from chronotopics.settings import check_backend
from chronotopics.threads import usable_cores


def choose_backend(n_jobs: int | None = None, name: str = "local") -> Backend:
    """`n_jobs` counts as in scikit-learn, where -1 is every core, except that None is every core too."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ChronotopicsError(f"n_jobs must be a number of threads, -1 or None, not {n_jobs!r}.")
    n_jobs = -1 if n_jobs is None else int(n_jobs)
    n_threads = n_jobs if n_jobs > 0 else max(usable_cores() + 1 + n_jobs, 1)
    if check_backend(name) in ("local", "out_of_core"):
        return Threads(n_threads, streams=name == "out_of_core")
    if name == "gpu":
        from chronotopics.gpu.backend import Gpu
        from chronotopics.gpu.device import open_device

        return Gpu(open_device(), n_threads)
    assert name == "dask" or "://" in name, f"the backend {name} is in settings.BACKENDS, and not here"
    if find_spec("distributed") is None:
        raise ChronotopicsError("This backend needs Dask. Install it with: pip install 'dask[distributed]'")
    from chronotopics.compute.cluster import connect

    return connect(None if name == "dask" else name, n_threads)
