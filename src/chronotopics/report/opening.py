"""What the Python functions of this package accept as a model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from chronotopics.errors import ChronotopicsError
from chronotopics.model.fitted import Fitted
from chronotopics.report.names import check_names, model_names, read_names

Names = Mapping[int, str] | str | Path | None


def open_model(model: Any, names: Names) -> tuple[Fitted, dict[int, str]]:
    """From an estimator or a model folder. With no `names`, a folder's names.json is used."""
    is_folder = isinstance(model, str | Path)
    if not is_folder and not hasattr(type(model), "_state"):
        raise ChronotopicsError(
            f"Give a fitted TensorLDA or TemporalLDA, or a model folder, not a {type(model).__name__}."
        )
    fitted: Fitted = Fitted.open(model) if is_folder else model._state
    n_topics = fitted.model.n_topics
    if names is None:
        return fitted, model_names(model, n_topics) if is_folder else {}
    return fitted, read_names(names, n_topics) if isinstance(names, str | Path) else check_names(
        names, n_topics
    )
