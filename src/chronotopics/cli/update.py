"""`chronotopics update`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from chronotopics.cli.corpus_options import with_reading_options
from chronotopics.cli.shared_options import Cores, ForceModel


@with_reading_options
def update(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model folder.")],
    source: Annotated[
        Path, typer.Argument(metavar="INPUT", help="New documents, in any format that `fit` reads.")
    ],
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="DIR", help="Write the new model here, and leave MODEL as it is."),
    ] = None,
    workers: Cores = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a summary as JSON.")] = False,
    force: ForceModel = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Add documents to a model, with their new periods and words. The old documents are not needed.

    Topic ids stay. The folder is replaced in one step, and documents that it holds already are refused.
    Updates of one folder take turns.

    \b
    Examples:
      chronotopics update model/ march.csv
      chronotopics update model/ march.csv --out model-march/ --min-df 2
    """
    from chronotopics.fitting.backends import choose_backend
    from chronotopics.fitting.batches import update_with_text
    from chronotopics.model import saving
    from chronotopics.model.fitted import FORMAT_VERSION, KIND, Fitted
    from chronotopics.storage.atomic import check_replaceable, read_manifest, writing

    target = out or model
    read_manifest(model, KIND, FORMAT_VERSION)  # a mistyped path should get no lock file
    check_replaceable(target, KIND)
    with writing(target):  # from before it is opened, so that two updates take turns and both count
        updated = update_with_text(Fitted.open(model), source, choose_backend(workers), **reading)
        saving.save(updated, target, force)
    record = updated.tables["updates"].to_dict("records")[-1]
    if as_json:
        print(json.dumps({"folder": str(target), **record}, indent=1))
    else:
        span = " to ".join(dict.fromkeys([record["first_period"], record["last_period"]]))
        print(
            f"Added {record['n_docs']:,} documents ({span}) and {record['n_new_words']:,} words to {target}."
        )
