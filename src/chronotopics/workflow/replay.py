"""The steps of a bundle's workflow. Bundles that were published call these by name, so their signatures stay."""

import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from chronotopics.analysis.questions import QUESTIONS, answer, is_kept, with_answers, write_answer
from chronotopics.analysis.settings import AnalysisSettings
from chronotopics.analysis.study import Study
from chronotopics.corpus.dataset import Dataset
from chronotopics.corpus.meaning.encoder import Encoder
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.errors import warn
from chronotopics.fitting.backends import choose_backend
from chronotopics.fitting.datasets import dataset_corpus
from chronotopics.fitting.edits import edited, read_edits
from chronotopics.fitting.whole import fit_dataset
from chronotopics.model.fitted import Fitted
from chronotopics.model.identity import topics_fingerprint
from chronotopics.model.saving import save
from chronotopics.publish.bundle import FORMAT_VERSION, checksum, counted
from chronotopics.report import write_report
from chronotopics.settings import RequestedSettings, validate

Config = Mapping[str, Any]


def inputs(config: Config) -> list[str]:
    return [str(path) for path in (config["input"], *CorpusSettings.checked(**config["reading"]).files())]


def check_config(config: Config) -> None:
    if config["format_version"] > FORMAT_VERSION:
        sys.exit("error: A later release wrote this bundle. Install the versions in requirements.txt.")
    if missing := [path for path in inputs(config) if not Path(path).exists()]:
        sys.exit(f"error: There is no {missing[0]}. Put the study's input there, or add --config input=PATH.")


def count(config: Config, out: Path, threads: int) -> None:
    if (dataset := counted(config, out.parent, threads)).folder.resolve() != out.resolve():
        shutil.copytree(dataset.folder, out)


def _verdict(config: Config, fitted: Fitted) -> str:
    files = config["expected"]["files"]
    other = [name for name, own in files.items() if not Path(name).is_file() or checksum(Path(name)) != own]
    lines = ["The documents' words and periods are the study's."]
    if other:
        lines.append(
            f"{len(other)} of its files, such as {other[0]}, differ or lie elsewhere, so columns may differ."
        )
        warn(lines[-1])
    elif files:
        lines.append("Every file has its checksum.")
    if topics_fingerprint(fitted.model) == config["expected"]["topics"]:
        lines.append("Every topic has the study's leading words.")
    else:
        lines.append("THE TOPICS DIFFER from the study's. Install the versions in requirements.txt.")
        warn(lines[-1])
    return "\n".join(lines) + "\n"


def fit(config: Config, dataset_folder: Path, out: Path, check: Path, threads: int) -> None:
    dataset, backend = Dataset.open(dataset_folder), choose_backend(threads)
    encoder = Encoder(**config["encoder"]) if config.get("encoder") else None
    fitted = fit_dataset(
        dataset, validate(RequestedSettings, config["model"]), config["title"], backend, encoder
    )
    for path in config["edits"]:
        corpus = dataset_corpus(dataset, backend)
        corpus = fitted.space.given_to(corpus) if fitted.space else corpus
        fitted = edited(fitted, read_edits(path, fitted), corpus, dataset.texts, dataset.documents)
    save(fitted, out, replayed=True)
    check.write_text(_verdict(config, fitted), encoding="utf-8")


def ask(asked: Config, model: Path, dataset: Path, out: Path) -> None:
    options, study = dict(asked), Study.of(model, dataset, backend=choose_backend(1))
    name = options.pop("question")
    tables = answer(study, name, validate(AnalysisSettings, options | {"questions": [name]}))
    write_answer(out, study.fitted, tables, QUESTIONS[name].describe(study.fitted, tables))


def page(model: Path, answers: Sequence[Path], out: Path) -> None:
    fitted = Fitted.open(model)
    for folder in answers:
        tables = {file.stem: pd.read_parquet(file) for file in sorted(folder.glob("*.parquet"))}
        kept = {name: table for name, table in tables.items() if is_kept(name, table)}
        fitted = replace(fitted, tables=with_answers(fitted.tables, kept))
    write_report(fitted, out)
