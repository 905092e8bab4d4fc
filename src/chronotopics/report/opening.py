"""What the Python functions of this package accept as a model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from chronotopics.errors import ChronotopicsError
from chronotopics.model.fitted import Fitted
from chronotopics.model.names import check_names, read_names, renamed

Names = Mapping[int, str] | str | Path | None


def open_model(model: Any, names: Names) -> Fitted:
    """From an estimator or a model folder, with `names` in the place of its own."""
    is_folder = isinstance(model, str | Path)
    if not is_folder and not hasattr(type(model), "_state"):
        raise ChronotopicsError(
            f"Give a fitted TensorLDA or TemporalLDA, or a model folder, not a {type(model).__name__}."
        )
    fitted: Fitted = Fitted.open(model) if is_folder else model._state
    if isinstance(names, str | Path):
        return renamed(fitted, read_names(names, fitted))
    return renamed(fitted, check_names(names or {}, fitted.model.n_topics))
