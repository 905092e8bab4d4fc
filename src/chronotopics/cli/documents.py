"""`chronotopics documents`."""

import textwrap
from pathlib import Path
from typing import Annotated, Any

import typer

from chronotopics.cli.corpus_options import with_reading_options
from chronotopics.cli.shared_options import by_column


@with_reading_options
def documents(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model folder.")],
    source: Annotated[
        Path, typer.Argument(metavar="INPUT", help="The input or dataset that it was fitted on.")
    ],
    topic: Annotated[
        int | None, typer.Option(metavar="ID", help="Those with this topic, the most typical first.")
    ] = None,
    subtopic: Annotated[int | None, typer.Option(metavar="ID", help="The same for a subtopic.")] = None,
    period: Annotated[
        str | None, typer.Option(metavar="TIME", help="A year or date, or FIRST..LAST.")
    ] = None,
    match: Annotated[
        str | None, typer.Option(metavar="PHRASE", help="Whole words, in any case; `export*` for any ending.")
    ] = None,
    like: Annotated[
        str | None,
        typer.Option(metavar="PHRASE", help="The nearest in meaning first. Needs a fit with --encoder."),
    ] = None,
    where: Annotated[
        list[str] | None, typer.Option("--where", metavar="COLUMN=VALUE", help="May repeat.")
    ] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=0, help="How many to list; 0 for all.")] = 10,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with the documents' columns.")] = False,
    *,
    reading: dict[str, Any],
) -> None:
    """List the documents behind a curve, each with a passage.

    \b
    Examples:
      chronotopics documents model/ articles.csv --topic 3 --period 1990..1995
      chronotopics documents model/ articles.csv --match "sea level" --where country=FJI
      chronotopics documents model/ articles.csv --like "rising seas"
    """
    from chronotopics.analysis.api import find_documents
    from chronotopics.cli.topics import _printable

    values = by_column("--where", where)
    table = find_documents(
        model,
        source,
        topic=topic,
        subtopic=subtopic,
        period=period,
        match=match,
        like=like,
        where=values,
        limit=limit or None,
        **reading,
    )
    if as_json:
        return print(table.to_json(orient="records", date_format="iso", indent=1))
    print(f"{len(table):,} of {table.attrs['n_found']:,} documents.")
    level = "topic" if subtopic is None else "subtopic"
    for row in table.to_dict("records"):
        print(
            "\n"
            + _printable(f"{row['period']}  {row['source_id']}  {level} {row[level]}: {row['share']:.0%}")
        )
        for line in textwrap.wrap(_printable(row.get("passage", "")), 100):
            print(f"  {line}")
    return None
