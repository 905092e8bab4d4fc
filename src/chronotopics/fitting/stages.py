"""The stages of a fit. The estimators, the command and the workflow's rules all run this list.

It names its functions and imports none, so that the workflow can plan without loading the numerics.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from chronotopics.settings import TRACED_METHODS, ModelSettings


class Stage(NamedTuple):
    """`function` takes what it names of `corpus`, `settings`, its wildcard and the keys of its inputs.

    It returns a dataclass of arrays, which the workflow caches. In an input's name, `{method}` stands for that setting.
    In `gives` it is a wildcard, and overrides the setting.
    """

    rule: str
    gives: str
    function: str
    reads: str = ""  # the settings that it sees; any other has its default
    needs: Mapping[str, str] = {}
    may_use: Mapping[str, str] = {}  # passed if their own `when` holds, and the corpus is dated
    when: str = ""  # a property of the settings; without it, the stage has no part in the model
    passes: bool = False  # it goes over every document, so it has a use for threads, a cluster or a GPU

    @property
    def settings(self) -> list[str]:
        named = re.findall(r"{(\w+)}", " ".join([*self.needs.values(), *self.may_use.values()]))
        return [*self.reads.split(), *named]

    def inputs(self, settings: ModelSettings) -> dict[str, str]:
        names = {key: name.format(**dict(settings)) for key, name in {**self.needs, **self.may_use}.items()}
        whens = {key: stage_giving(names[key])[0].when for key in self.may_use}
        return {
            key: name for key, name in names.items() if not whens.get(key) or getattr(settings, whens[key])
        }


# Other decompositions lend only their iterations, for the explorer to play.
TRACES = {method: f"decomposition-{method}" for method in TRACED_METHODS}
WILDCARDS = {"method": r"\w+", "variant": "shared|frozen"}

# A default fit runs pooled_moments, decompose, window_start and refine. The rest serve other settings and baselines.
STAGES = (
    Stage(
        "pooled_moments",
        "moments",
        "moments.stages:take_moments",
        "n_topics alpha0 robust plain whitening refine random_state",
        passes=True,
    ),
    Stage(
        "decompose",
        "decomposition-{method}",
        "decompose.stage:decompose",
        "n_topics alpha0 theta random_state",
        needs={"pooled": "moments"},
    ),
    Stage(
        "slice_moments",
        "slices",
        "moments.stages:take_slice_moments",
        needs={"pooled": "moments"},
        passes=True,
    ),
    Stage(
        "algorithm1",
        "paths-{variant}",
        "inference.paths:algorithm1_paths",
        "n_topics alpha0 theta kernel length_scale prior_strength prior_mean",
        needs={"pooled": "moments", "slices": "slices", "decomposition": "decomposition-{method}"},
        when="runs_algorithm1",
    ),
    Stage(
        "separate_periods",
        "separate",
        "inference.paths:separate_periods",
        "n_topics alpha0 whitening method theta random_state",
        needs={"pooled": "moments"},
    ),
    Stage(
        "algorithm1_as_printed",
        "paths-per_slice",
        "inference.paths:per_slice_paths",
        "n_topics alpha0 whitening method theta kernel length_scale prior_strength random_state",
        needs={"pooled": "moments", "slices": "separate"},
        when="runs_algorithm1",
    ),
    Stage(
        "window_start",
        "start",
        "fitting.start:window_start",
        "n_topics alpha0 robust whitening theta kernel length_scale prior_strength prior_mean random_state",
        needs={"pooled": "moments", "decomposition": "decomposition-{method}"},
        when="starts_from_windows",
        passes=True,
    ),
    Stage(
        "refine",
        "parameters",
        "fitting.finish:finish",
        "n_topics alpha0 drift plain kernel length_scale refine refine_from seeds max_iter tol",
        needs={"pooled": "moments", "decomposition": "decomposition-{method}"},
        may_use={"paths": "paths-{frame}", "windows": "start", **TRACES},
        passes=True,
    ),
)


def stage_giving(name: str) -> tuple[Stage, dict[str, str]]:
    """The stage whose result has this name, and the value of its wildcard."""
    groups = {key: f"(?P<{key}>{pattern})" for key, pattern in WILDCARDS.items()}
    matches = ((stage, re.fullmatch(stage.gives.format(**groups), name)) for stage in STAGES)
    return next((stage, match.groupdict()) for stage, match in matches if match)
