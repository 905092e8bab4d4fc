"""`chronotopics fit`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from chronotopics import defaults
from chronotopics.cli.corpus_options import with_corpus_options
from chronotopics.cli.shared_options import Cores, ForceModel

if TYPE_CHECKING:
    from chronotopics.corpus.settings import CorpusSettings


@with_corpus_options
def fit(
    source: Annotated[
        Path,
        typer.Argument(metavar="INPUT", help="A table, a folder or archive of text, counts, or a dataset."),
    ],
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The model folder to write.")],
    topics: Annotated[
        str, typer.Option("--topics", metavar="K|auto", help="How many topics to learn.")
    ] = str(defaults.N_TOPICS),
    subtopics: Annotated[
        str, typer.Option(metavar="N|auto", help="How many narrower subjects in all; 0 fits none.")
    ] = defaults.SUBTOPICS,
    alpha0: Annotated[
        float, typer.Option(help="How mixed documents are; 0 gives each a single topic.")
    ] = defaults.ALPHA0,
    drift: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="When wording changes. auto: once subjects have settled; none: never; free: at once.",
        ),
    ] = defaults.DRIFT,
    background: Annotated[
        bool, typer.Option(help="Set the common language of each time apart from the topics.")
    ] = defaults.BACKGROUND,
    method: Annotated[str, typer.Option(metavar="NAME", help="The tensor decomposition.")] = defaults.METHOD,
    kernel: Annotated[str, typer.Option(metavar="NAME", help="rbf, matern or brownian.")] = defaults.KERNEL,
    refine: Annotated[
        bool, typer.Option(help="Follow the method of moments with a few passes of EM.")
    ] = defaults.REFINE,
    seeds: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A YAML file of subjects, with a few words for each.")
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="A sentence encoder, for short or mixed-language text: a Hugging Face name or a folder.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(help="The random seed.")] = defaults.RANDOM_STATE,
    workers: Cores = None,
    backend: Annotated[
        str,
        typer.Option(metavar="NAME", help="local, out_of_core, dask, gpu, or a Dask scheduler's address."),
    ] = "local",
    as_json: Annotated[bool, typer.Option("--json", help="Print a summary as JSON.")] = False,
    force: ForceModel = False,
    *,
    settings: "CorpusSettings",
) -> None:
    """Learn how the topics of dated documents change, and write a model folder with its tables.

    \b
    Examples:
      chronotopics fit articles.csv --out model/
      chronotopics fit posts.jsonl --out model/ --topics 30 --period month --phrases
      chronotopics fit nipstxt.tar.bz2 --out model/ --time-offset 1987
    """
    import tempfile

    from chronotopics.cli.topics import print_overview
    from chronotopics.corpus.build import UNDATED
    from chronotopics.corpus.readers.titles import corpus_title
    from chronotopics.fitting.backends import choose_backend
    from chronotopics.fitting.meaning import open_encoder
    from chronotopics.fitting.warm_up import compiling_meanwhile
    from chronotopics.fitting.whole import fit_dataset, open_or_build
    from chronotopics.model import saving, tables
    from chronotopics.model.work import check_room
    from chronotopics.progress import log
    from chronotopics.settings import RequestedSettings, validate

    given = {"n_topics": topics, "alpha0": alpha0, "method": method, "kernel": kernel, "refine": refine}
    given |= {"subtopics": subtopics}
    model_settings = validate(
        RequestedSettings,
        given
        | {"drift": drift, "background": background, "seeds": seeds and str(seeds), "random_state": seed},
    )
    check_room(out, None, force)
    opened = open_encoder(encoder, model_settings, backend)
    runner = choose_backend(workers, backend)
    # The dataset waits on the output's disk: the system's temporary folder is often held in memory.
    beside = next(folder for folder in out.resolve().parents if folder.exists())
    with tempfile.TemporaryDirectory(prefix=".chronotopics-", dir=beside) as scratch:
        with compiling_meanwhile(runner):
            dataset = open_or_build(source, Path(scratch), settings, runner.workers)
        fitted = fit_dataset(dataset, model_settings, corpus_title(source), runner, opened)
        summary = dataset.summary() | {"folder": str(out), "n_topics": fitted.model.n_topics}
    saving.save(fitted, out, force)
    log.info("Wrote %s, with its tables in %s", out, out / "tables")
    if as_json:
        rows = json.loads(tables.topics(fitted).to_json(orient="records"))  # a missing half-life is null
        print(json.dumps(summary | {"topics": rows}, indent=1))
    else:
        print_overview(fitted)
    if fitted.axis is None and settings.time_column != "none":
        log.warning("warning: %s", UNDATED)  # again, as the first has scrolled away
