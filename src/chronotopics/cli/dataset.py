"""`chronotopics dataset`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from chronotopics.cli.corpus_options import with_corpus_options

if TYPE_CHECKING:
    from chronotopics.corpus.settings import CorpusSettings


@with_corpus_options
def dataset(
    source: Annotated[
        Path, typer.Argument(metavar="INPUT", help="A table, a folder or archive of text files, or counts.")
    ],
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The dataset folder to write.")],
    workers: Annotated[
        int | None, typer.Option("--workers", min=1, metavar="N", help="Processes; by default one a core.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a summary as JSON.")] = False,
    *,
    settings: "CorpusSettings",
) -> None:
    """Turn dated text, or ready-made counts, into a dataset folder.

    \b
    Examples:
      chronotopics dataset articles.csv --out dataset/
      chronotopics dataset posts.jsonl.gz --out dataset/ --text-column body --period month
      chronotopics dataset letters/ --out dataset/ --metadata dates.xlsx --stem --phrases
      chronotopics dataset nipstxt.tar.bz2 --out dataset/ --time-offset 1987
      chronotopics dataset docword.kos.txt.gz --out dataset/
    """
    from chronotopics.corpus.build import build_dataset

    built = build_dataset(source, out, settings, workers=workers)
    print(json.dumps(built.summary(), indent=1) if as_json else out)
