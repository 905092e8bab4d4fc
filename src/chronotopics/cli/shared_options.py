"""Options that several commands have."""

from typing import Annotated

import typer

from chronotopics.errors import ChronotopicsError

Cores = Annotated[
    int | None, typer.Option("--workers", min=1, metavar="N", help="Cores to use; by default all.")
]
ForceModel = Annotated[
    bool,
    typer.Option("--force", help="Replace a model in DIR although its updates, edits or answers are lost."),
]
ForceFile = Annotated[
    bool, typer.Option("--force", help="Replace FILE although this command did not write it.")
]


def by_column(option: str, pairs: list[str] | None) -> dict[str, list[str]]:
    """The values that a repeated COLUMN=VALUE gives each column."""
    values: dict[str, list[str]] = {}
    for column, equals, value in (pair.partition("=") for pair in pairs or []):
        if not equals:
            raise ChronotopicsError(f"{option} takes COLUMN=VALUE, and {column!r} has no =.")
        values.setdefault(column, []).append(value)
    return values
