"""Settings that the others leave with nothing to do."""

from chronotopics.errors import warn
from chronotopics.settings import DEFAULT, ModelSettings

_OF_TIME = "drift frame kernel length_scale prior_strength prior_mean breaks"


def idle_settings(settings: ModelSettings, n_periods: int) -> dict[str, str]:
    """Why each setting that is not at its default has no effect on the model."""
    algorithm1 = n_periods > 1 and settings.runs_algorithm1
    causes = (
        (n_periods == 1, "there is only one period", _OF_TIME),
        (not settings.refine, "refine is off", "refine_from max_iter tol"),
        (not algorithm1, "Algorithm 1 takes no part in this model", "frame prior_strength prior_mean"),
        (
            not algorithm1 and settings.drift == "none" and not settings.has_background,
            "wording does not drift",
            "length_scale",
        ),
        (not algorithm1 and settings.method != "stgd", "only stgd and Algorithm 1 read it", "theta"),
        (settings.frame == "per_slice", "the per_slice frame has the thesis's mean", "prior_mean"),
    )
    return {
        name: cause
        for holds, cause, names in reversed(causes)
        for name in names.split()
        if holds and getattr(settings, name) != getattr(DEFAULT, name)
    }


def warn_if_idle(settings: ModelSettings, n_periods: int) -> None:
    for name, cause in idle_settings(settings, n_periods).items():
        warn(f"{name}={getattr(settings, name)!r} has no effect: {cause}.")
