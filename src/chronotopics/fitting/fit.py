"""Run the list of stages."""

from collections.abc import Callable, Iterable
from inspect import signature
from pkgutil import resolve_name
from typing import Any, cast

import numpy as np

from chronotopics.compute import Corpus
from chronotopics.compute.backends import Threads, one_blas_thread
from chronotopics.fitting.estimate import announce
from chronotopics.fitting.stages import STAGES, TRACES, stage_giving
from chronotopics.model.topics import TopicModel
from chronotopics.settings import DEFAULT, ModelSettings
from chronotopics.threads import side_by_side


def function_giving(name: str) -> Callable[..., Any]:
    return cast(Callable[..., Any], resolve_name(f"chronotopics.{stage_giving(name)[0].function}"))


def compute(name: str, corpus: Corpus, settings: ModelSettings, results: dict[str, Any]) -> Any:
    """A stage's result. It is added to `results`, as is whatever it needs and does not find there."""
    if name not in results:
        (stage, wildcard), function = stage_giving(name), function_giving(name)
        inputs = stage.inputs(settings)
        if stage is STAGES[0]:
            announce(corpus, settings.n_topics)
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


@one_blas_thread()
def fit_model(corpus: Corpus, settings: ModelSettings, traced: bool = False) -> TopicModel:
    """With `traced`, the decompositions that the explorer plays are run too."""
    results: dict[str, Any] = {}
    last, dated = STAGES[-1], np.ptp(corpus.documents.periods) > 0
    names = {key: name for key, name in last.inputs(settings).items() if (traced if key in TRACES else dated)}
    traces = {name for key, name in names.items() if key in TRACES}

    def run(wanted: Iterable[str]) -> None:
        for name in wanted:
            compute(name, corpus, settings, results)

    run(last.inputs(settings)[key] for key in last.needs)
    # A trace is thousands of tiny steps, which fill the gaps that the others leave on this machine's cores.
    n_threads = corpus.backend.n_threads if type(corpus.backend) is Threads else 1
    side_by_side(
        lambda: run(name for name in names.values() if name not in traces),
        lambda: run(sorted(traces)),
        n_threads,
    )
    return cast(TopicModel, compute(last.gives, corpus, settings, results))
