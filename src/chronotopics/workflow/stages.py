"""The stages of a fit as rules: what each reads and gives. Its code is in `steps/`, under the rule's name."""

from collections.abc import Callable
from typing import NamedTuple

from chronotopics.settings import TRACED_METHODS, ModelSettings

WILDCARDS = {"method": r"\w+", "variant": "shared|frozen"}
# Other decompositions lend only their iterations, for the explorer to play.
TRACES = [f"decomposition-{method}" for method in TRACED_METHODS]


class Stage(NamedTuple):
    rule: str
    gives: str  # the name of its Parquet file
    settings: str  # the only ones that it sees, so that its result cannot go stale through another
    needs: Callable[[ModelSettings], list[str]]
    passes: bool = False  # it goes over every document, so it has a use for threads, a cluster or a GPU


def _pooled(settings: ModelSettings) -> list[str]:
    return ["moments", f"decomposition-{settings.method}"]


def _starts(settings: ModelSettings) -> list[str]:
    paths = [f"paths-{settings.frame}"] * settings.runs_algorithm1
    return _pooled(settings) + paths + ["start"] * settings.starts_from_windows


_PRIOR = "kernel length_scale prior_strength"
STAGES = (
    Stage(
        "pooled_moments",
        "moments",
        "n_topics alpha0 robust plain whitening refine random_state",
        lambda _: [],
        True,
    ),
    Stage("decompose", "decomposition-{method}", "n_topics alpha0 theta random_state", lambda _: ["moments"]),
    Stage("slice_moments", "slices", "", lambda _: ["moments"], True),
    Stage(
        "algorithm1",
        "paths-{variant}",
        f"n_topics alpha0 method theta {_PRIOR} prior_mean",
        lambda settings: [*_pooled(settings), "slices"],
    ),
    Stage(
        "separate_periods",
        "separate",
        "n_topics alpha0 whitening method theta random_state",
        lambda _: ["moments"],
    ),
    Stage(
        "algorithm1_as_printed",
        "paths-per_slice",
        f"n_topics alpha0 whitening method theta {_PRIOR} random_state",
        lambda _: ["moments", "separate"],
    ),
    Stage("window_start", "start", "n_topics alpha0 background whitening method random_state", _pooled, True),
    Stage(
        "refine",
        "parameters",
        "n_topics alpha0 drift background plain method frame kernel length_scale refine refine_from seeds max_iter tol",
        _starts,
        True,
    ),
)
