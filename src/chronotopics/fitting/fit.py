"""Run the list of stages."""

from collections.abc import Callable
from inspect import signature
from pkgutil import resolve_name
from typing import Any, cast

import numpy as np

from chronotopics.compute import Corpus
from chronotopics.compute.backends import one_blas_thread
from chronotopics.fitting.stages import TRACES, stage_giving
from chronotopics.model.topics import TopicModel
from chronotopics.settings import DEFAULT, ModelSettings


def function_giving(name: str) -> Callable[..., Any]:
    return cast(Callable[..., Any], resolve_name(f"chronotopics.{stage_giving(name)[0].function}"))


def compute(name: str, corpus: Corpus, settings: ModelSettings, results: dict[str, Any]) -> Any:
    """A stage's result. It is added to `results`, as is whatever it needs and does not find there."""
    if name not in results:
        (stage, wildcard), function = stage_giving(name), function_giving(name)
        inputs = stage.inputs(settings)
        for key in stage.needs:
            compute(inputs[key], corpus, settings, results)
        # A stage sees only the settings that it lists, so a cached result cannot go stale through another.
        seen = DEFAULT.model_copy(update={key: getattr(settings, key) for key in stage.settings} | wildcard)
        offered = {"corpus": corpus, "settings": seen, **wildcard}
        results[name] = function(
            **{key: value for key, value in offered.items() if key in signature(function).parameters},
            **{key: results[each] for key, each in inputs.items() if each in results},
        )
    return results[name]


def runs_algorithm1(settings: ModelSettings) -> bool:
    """Whether the model's wording comes from Algorithm 1's paths, refined or not."""
    if not settings.refine:
        return settings.drift != "none"
    return settings.refine_from == "algorithm1" or settings.frame == "per_slice"


def starts_from_windows(settings: ModelSettings) -> bool:
    """Whether a dated corpus is refined from `window_start`, in which Algorithm 1 gives the topics' courses."""
    return (
        settings.drift != "free"
        and settings.refine_from == "pooled"
        and settings.n_topics > 1
        and not runs_algorithm1(settings)
    )


@one_blas_thread()
def fit_model(corpus: Corpus, settings: ModelSettings, traced: bool = False) -> TopicModel:
    """With `traced`, the decompositions that the explorer plays are run too."""
    results: dict[str, Any] = {}
    for name in TRACES.values() if traced else ():
        compute(name, corpus, settings, results)
    if np.ptp(corpus.documents.periods) and runs_algorithm1(settings):
        compute(f"paths-{settings.frame}", corpus, settings, results)
    if np.ptp(corpus.documents.periods) and starts_from_windows(settings):
        compute("start", corpus, settings, results)
    return cast(TopicModel, compute("parameters", corpus, settings, results))
