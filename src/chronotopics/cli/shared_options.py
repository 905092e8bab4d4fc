"""Options that several commands have."""

from typing import Annotated

import typer

ForceModel = Annotated[
    bool,
    typer.Option("--force", help="Replace a model in DIR although its updates, edits or answers are lost."),
]
ForceFile = Annotated[
    bool, typer.Option("--force", help="Replace FILE although this command did not write it.")
]
