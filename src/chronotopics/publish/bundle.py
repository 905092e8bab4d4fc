"""A folder from which someone else rebuilds a study: its settings, edits, questions and codes, and a workflow."""

import hashlib
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from chronotopics import __version__
from chronotopics.analysis.coding_sheet import codes_alone
from chronotopics.analysis.settings import AnalysisSettings
from chronotopics.corpus.dataset import Dataset
from chronotopics.corpus.readers.companions import files_under, possible_companions
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.corpus.text.preprocessing import Preprocessing
from chronotopics.errors import ChronotopicsError, warn
from chronotopics.fitting.datasets import dataset_corpus
from chronotopics.fitting.edits import Edits
from chronotopics.fitting.whole import open_or_build
from chronotopics.model import record
from chronotopics.model.fingerprints import fingerprints_of
from chronotopics.model.fitted import FITTED_AS, Fitted
from chronotopics.model.identity import topics_fingerprint
from chronotopics.model.work import ANSWERS
from chronotopics.storage.atomic import MANIFEST, atomic_folder
from chronotopics.storage.tables import write_csv

KIND, FORMAT_VERSION = "bundle", 1
INPUT = Path("input")
PINNED = ("numpy", "scipy", "numba", "nltk", "pandas", "pyarrow", "scikit-learn", "formulaic", "matplotlib")
ENCODING = ("huggingface-hub", "onnxruntime", "tokenizers", "torch", "transformers")


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _digest(fingerprints: pd.DataFrame) -> str:
    """Of every document's counts and period, in any order and whatever file they came in."""
    pairs = fingerprints.sort_values(["key", "period"])
    return hashlib.sha256(
        np.stack([pairs[name].to_numpy().astype("<i8") for name in ("key", "period")]).tobytes()
    ).hexdigest()


def counted(config: Mapping[str, Any], scratch: Path, workers: int) -> Dataset:
    """A bundle's input as a dataset, if it has the documents that the study had."""
    source = Path(config["input"])
    settings = CorpusSettings.checked(**{} if (source / MANIFEST).is_file() else config["reading"])
    dataset = open_or_build(source, scratch, settings, workers)
    expected = config["expected"]
    if _digest(fingerprints_of(dataset_corpus(dataset))) != expected["documents"]:
        raise ChronotopicsError(
            f"{source} gives {dataset.n_docs:,} documents, and the model had {expected['n_documents']:,}"
            f"{', with other words or times' * (dataset.n_docs == expected['n_documents'])}. "
            "Give the same input, with any --metadata, --vocabulary, --format or --encoding that it had."
        )
    return dataset


def _check_replayable(fitted: Fitted) -> None:
    if fitted.preprocessing is None:
        raise ChronotopicsError(
            "This model was fitted on a matrix, and a bundle starts from files. Fit it on those."
        )
    if FITTED_AS in fitted.details or fitted.fingerprints is None:
        raise ChronotopicsError(
            "An earlier release fitted this model, so this one would not rebuild it. Fit it again."
        )
    if "updates" in fitted.tables:
        raise ChronotopicsError(
            "This model was updated, and a bundle replays one fit. Fit it on all of the text."
        )


def _dump(values: Mapping[str, Any], path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(yaml.safe_dump(values, sort_keys=False, allow_unicode=True), encoding="utf-8")


def _reading(fitted: Fitted, out: Path) -> dict[str, Any]:
    """The user's own lists are written again from what the model kept of them."""
    recipe = Preprocessing.from_dict(fitted.preprocessing or {})
    reading = recipe.settings.model_dump(mode="json")
    if reading["stop_words"] not in ("auto", "nltk", "none"):
        (out / "stop_words.txt").write_text("\n".join(sorted(recipe.stop_words)) + "\n", encoding="utf-8")
        reading["stop_words"] = "stop_words.txt"
    if recipe.variants:
        pd.DataFrame(recipe.variants.items(), columns=["variant", "standard"]).to_csv(
            out / "variants.csv", index=False
        )
        reading["variants"] = "variants.csv"
    return reading


def _model(fitted: Fitted) -> dict[str, Any]:
    """The settings before any edit."""
    n_topics = fitted.model.n_topics - sum(map(record.topics_gained, record.steps(fitted)))
    seeds = {name: subject["words"] for name, subject in fitted.subjects.items()}
    return fitted.settings.model_dump(mode="json") | {"n_topics": n_topics, "seeds": seeds or None}


def _encoder(fitted: Fitted) -> dict[str, str] | None:
    if (encoder := fitted.encoder) is None:
        return None
    if (folder := Path(encoder.name)).is_absolute():
        warn(f"The encoder is a folder of yours. To rebuild the study, copy {folder.name} into the bundle.")
    return {
        "name": f"./{folder.name}" if folder.is_absolute() else encoder.name,
        "revision": encoder.revision,
    }


def _edits(fitted: Fitted, out: Path) -> list[str]:
    names = [f"edits/{number}.yaml" for number in range(1, len(record.steps(fitted)) + 1)]
    for name, step in zip(names, record.steps(fitted), strict=True):
        _dump({key: step[key] for key in Edits.model_fields if step.get(key)}, out / name)
    return names


def _questions(fitted: Fitted, more: Sequence[AnalysisSettings], out: Path) -> dict[str, Any]:
    """Those asked since the topics' ids last changed. A sheet goes in without its passages."""
    recorded = fitted.details.get("questions", [])
    asked = [each["options"] for each in recorded if each["model"] in record.with_same_ids(fitted)]
    if len(asked) < len(recorded):
        warn(
            f"{len(recorded) - len(asked)} question(s) were about the topics before an edit, and are left out."
        )
    asked += [each.model_dump(mode="json", exclude_defaults=True) for each in more]
    if not asked and not fitted.tables.keys().isdisjoint(ANSWERS):
        warn(
            "The model holds answers, but not how they were asked. Ask again with `analyze`, and bundle again."
        )
    questions, seen, sheets = {}, Counter[str](), dict[str, str]()
    for options in map(dict, asked):
        (question,) = options.pop("questions")
        if question == "intrusion":
            warn("`intrusion` needs its readers' sheets, so it is left out.")
            continue
        if sheet := options.get("coded_sheet"):
            options["coded_sheet"] = sheets.setdefault(sheet, f"codes_{len(sheets) + 1}.csv")
            subjects = {
                name for each in asked if each.get("coded_sheet") == sheet for name in each["subjects"]
            }
            write_csv(codes_alone(Path(sheet), subjects), out / sheets[sheet])
        seen[question] += 1
        questions[question + f"_{seen[question]}" * (seen[question] > 1)] = {"question": question} | options
    return questions


def _input_files(paths: Sequence[Path]) -> dict[str, Path]:
    """By its place in the bundle, each file that reading the `paths` reads."""
    found: dict[str, Path] = {}
    for path in paths:
        for file in (
            files_under(path) if path.is_dir() else [path, *filter(Path.is_file, possible_companions(path))]
        ):
            if found.setdefault((INPUT / file.relative_to(path.parent)).as_posix(), file) != file:
                raise ChronotopicsError(f"Two of the input's files are called {file.name}. Rename one.")
    return dict(sorted(found.items()))


def _requirements(fitted: Fitted) -> str:
    """The versions that made the fit, and where it kept none, those that are here."""
    versions = {"chronotopics": __version__} | fitted.details.get("versions", {})
    for name in PINNED + ENCODING * (fitted.encoder is not None):
        with suppress(PackageNotFoundError):
            versions.setdefault(name, version(name))
    lines = [
        f"# Python {versions.pop('python', '3')}",
        *(f"{name}=={each}" for name, each in versions.items()),
    ]
    return "\n".join(lines) + "\n"


def write_bundle(
    fitted: Fitted,
    folder: Path,
    source: Path | None = None,
    reading: Mapping[str, Any] | None = None,
    more: Sequence[AnalysisSettings] = (),
    with_text: bool = False,
) -> None:
    """A `source` is counted again with its `reading` options, so that a bundle that cannot work is not written."""
    _check_replayable(fitted)
    assert fitted.fingerprints is not None
    reading = dict(reading or {})
    if source is None and (with_text or reading):
        raise ChronotopicsError("Give the input that the model was fitted on, after the model.")
    paths = {"input": source} | {name: reading.get(name) for name in ("metadata", "vocabulary")}
    given = {name: Path(os.path.abspath(path)) for name, path in paths.items() if path}  # noqa: PTH100
    if any(folder.resolve().is_relative_to(path.resolve()) for path in given.values()):
        raise ChronotopicsError(f"{folder} lies inside the input. Write the bundle elsewhere.")
    expected = {
        "n_documents": fitted.n_documents,
        "documents": _digest(fitted.fingerprints),
        "topics": topics_fingerprint(fitted.model),
    }
    with atomic_folder(folder, KIND, FORMAT_VERSION) as out:
        own, files = _reading(fitted, out), dict[str, Path]()
        if source is not None:
            lists = {
                name: out / own[name]
                for name in ("stop_words", "variants")
                if (out / str(own[name])).is_file()
            }
            with tempfile.TemporaryDirectory(dir=out) as scratch:
                counted(
                    {"input": source, "reading": own | lists | reading, "expected": expected},
                    Path(scratch),
                    1,
                )
            files = _input_files(list(given.values()))
        places = {name: (INPUT / path.name).as_posix() for name, path in given.items()}
        config = {
            "format_version": FORMAT_VERSION,
            "title": fitted.details.get("title", ""),
            "input": places.pop("input", INPUT.as_posix()),
            "reading": own | reading | places,
            "model": _model(fitted),
            "encoder": _encoder(fitted),
            "edits": _edits(fitted, out),
            "questions": _questions(fitted, more, out),
            "expected": expected | {"files": {place: checksum(file) for place, file in files.items()}},
        }
        _dump(config, out / "config.yaml")
        (out / "requirements.txt").write_text(_requirements(fitted), encoding="utf-8")
        shutil.copytree(
            Path(__file__).with_name("bundled"), out, dirs_exist_ok=True, copy_function=shutil.copyfile
        )
        for place, file in files.items() if with_text else ():
            (out / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, out / place)
