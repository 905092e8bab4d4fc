"""`chronotopics transform`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from chronotopics.cli.corpus_options import with_reading_options
from chronotopics.cli.shared_options import ForceFile
from chronotopics.errors import ChronotopicsError, warn


@with_reading_options
def transform(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model folder.")],
    source: Annotated[
        Path, typer.Argument(metavar="INPUT", help="New documents, in any format that `fit` reads.")
    ],
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="FILE", help="A .csv or .parquet file; by default CSV is printed."),
    ] = None,
    subtopics: Annotated[bool, typer.Option("--subtopics", help="Add a column for each subtopic.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    force: ForceFile = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Find the topic mixture of each new document, preprocessed as the model's own corpus was.

    \b
    Examples:
      chronotopics transform model/ new.csv --out mixtures.csv
      chronotopics transform model/ new.jsonl --text-column body --json
    """
    from chronotopics.model.fitted import Fitted
    from chronotopics.model.new_documents import transform_text
    from chronotopics.storage.tables import replace_tables, spreadsheet_safe

    if out is not None and out.suffix.lower() not in (".csv", ".parquet"):
        raise ChronotopicsError(f"--out must end in .csv or .parquet, and {out} does not.")
    listing = out and out.with_name(f"{out.stem}.set_aside.csv")
    if source.resolve() in (path.resolve() for path in (out, listing) if path):
        raise ChronotopicsError(f"--out would overwrite the input, {source}. Choose another file.")
    table, set_aside = transform_text(
        Fitted.open(model), source, level="subtopics" if subtopics else "topics", **reading
    )
    if out and listing:
        # An earlier run's list must not pass for this one's.
        replace_tables(
            {out: table} | ({listing: set_aside} if len(set_aside) or listing.exists() else {}), force
        )
    if as_json:
        print(table.to_json(orient="records", date_format="iso", indent=1))
    elif out is None:
        spreadsheet_safe(table).to_csv(sys.stdout, index=False, lineterminator="\n")
    if len(set_aside) and listing:
        warn(f"The rows that were set aside are listed in {listing}.")
    elif len(set_aside):
        print(spreadsheet_safe(set_aside).to_csv(index=False, lineterminator="\n"), end="", file=sys.stderr)
