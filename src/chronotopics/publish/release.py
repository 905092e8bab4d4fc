"""Assembling a release, and packing it so that its bytes are the same on every build."""

import filecmp
import gzip
import hashlib
import json
import tarfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from chronotopics.arrays import Bools
from chronotopics.corpus.dataset import Dataset, write_counts
from chronotopics.corpus.disclosure import IDS, PUBLIC_CREDITS, Disclosure
from chronotopics.corpus.download import sha256_of
from chronotopics.corpus.rows import OUR_COLUMNS
from chronotopics.errors import ChronotopicsError
from chronotopics.progress import log
from chronotopics.publish import formats
from chronotopics.publish.compare import compare_with_published
from chronotopics.publish.describe import Identity, write_card, write_citation, write_data_package
from chronotopics.publish.settings import ReleaseSettings
from chronotopics.storage.atomic import atomic_folder
from chronotopics.storage.tables import write_csv

KIND, FORMAT_VERSION = "release", 1
_DOCUMENTS_AT_ONCE = 20_000
_FILE_TIME = 946_684_800  # 1 January 2000; some programs object to 0


def in_test_split(source_ids: Iterable[str], share: float) -> Bools:
    """Depends on the id alone, so that a growing corpus keeps its split."""
    digests = (hashlib.sha256(name.encode()).digest()[:8] for name in source_ids)
    return np.array([int.from_bytes(digest) < share * 2**64 for digest in digests])


def _write_split(dataset: Dataset, documents: pd.DataFrame, path: Path, with_text: bool) -> None:
    table = pa.Table.from_pandas(documents, preserve_index=False)
    schema = table.schema.append(pa.field("text", pa.string())) if with_text else table.schema
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        for start in range(0, len(table), _DOCUMENTS_AT_ONCE):
            part = table.slice(start, _DOCUMENTS_AT_ONCE)
            if with_text:
                part = part.append_column(schema.field("text"), [dataset.texts(part["doc_id"].to_pylist())])
            writer.write_table(part)


def _disclosure(dataset: Dataset, settings: ReleaseSettings) -> Disclosure:
    is_public = dataset.credit in PUBLIC_CREDITS
    own = [str(name) for name in dataset.documents if name not in OUR_COLUMNS]
    text = dataset.has_texts and (is_public if settings.include_text is None else settings.include_text)
    named = (IDS, *own) if is_public else ()
    return Disclosure.of(own, dataset.preprocessing.settings.id_column, text, settings.columns, named)


def _documents(dataset: Dataset, disclosure: Disclosure) -> pd.DataFrame:
    return disclosure.of_table(dataset.documents, OUR_COLUMNS, dataset.documents[IDS])


def _write_data(
    dataset: Dataset, folder: Path, name: str, settings: ReleaseSettings, disclosure: Disclosure
) -> dict[str, int]:
    """Every form of the counts. Returns the size of each split."""
    documents = _documents(dataset, disclosure)
    unused = [
        column
        for column in ("time", "period", "first_paragraph", "last_paragraph")
        if documents[column].isna().all()
    ]
    documents = documents.drop(columns=unused)
    split = np.where(in_test_split(dataset.documents[IDS], settings.test_share), "test", "train")
    sizes = {part: int((split == part).sum()) for part in ("train", "test") if part in split}
    (folder / "data").mkdir(parents=True)
    for part in sizes:
        _write_split(dataset, documents[split == part], folder / "data" / f"{part}.parquet", disclosure.text)
    counts, vocabulary = dataset.counts(), dataset.vocabulary
    write_counts(counts, 0, folder / "data" / "counts.parquet")
    words = pa.table({"word_id": np.arange(len(vocabulary)), "word": vocabulary})
    pq.write_table(words, folder / "data" / "vocabulary.parquet", compression="zstd")
    metadata = documents.filter(["doc_id", "source_id", "time", "period"]).assign(split=split)
    formats.write_uci(folder / "uci", name, counts, vocabulary, metadata)
    formats.write_ldac(folder / "ldac", name, counts, vocabulary, metadata)
    formats.write_matrix_market(folder / "matrix-market", name, counts, vocabulary, metadata)
    recipe = disclosure.of_recipe(dataset.preprocessing.to_dict())
    formats.write_lines(folder / "preprocessing.json", [json.dumps(recipe, ensure_ascii=False, indent=1)])
    return sizes


def _files(folder: Path) -> list[Path]:
    return sorted((path for path in folder.rglob("*") if path.is_file()), key=Path.as_posix)


def _write_checksums(paths: dict[str, Path], folder: Path) -> None:
    formats.write_lines(
        folder / "SHA256SUMS", [f"{sha256_of(paths[name])}  {name}" for name in sorted(paths)]
    )


def _check_same_data(new: Path, old: Path) -> None:
    """Others may have cited a version. Its card, texts and columns can change, but its counts cannot."""
    data, archive = ["data/counts.parquet", "data/vocabulary.parquet"], f"{new.name}.tar.gz"
    if (
        (old.exists() or old.with_name(archive).exists())
        and filecmp.cmpfiles(new, old, data, shallow=False)[0] != data
        and not filecmp.cmpfiles(new.parent, old.parent, [archive], shallow=False)[0]
    ):
        raise ChronotopicsError(
            f"{old} was published with other counts, so it was left alone. "
            "Give the release a new version, or replace it with force=True."
        )


def _pack(folder: Path, archive: Path) -> None:
    """No time, owner, permission or order comes from the machine."""
    with (
        archive.open("wb") as stream,
        gzip.GzipFile("", "wb", 6, stream, mtime=0) as packed,
        tarfile.open(fileobj=packed, mode="w", format=tarfile.PAX_FORMAT) as tar,
    ):
        for path in _files(folder):
            member = tarfile.TarInfo(path.relative_to(folder.parent).as_posix())
            member.size, member.mtime, member.mode = path.stat().st_size, _FILE_TIME, 0o644
            with path.open("rb") as content:
                tar.addfile(member, content)


def publish_dataset(
    dataset_folder: str | Path,
    out_folder: str | Path,
    settings: ReleaseSettings | None = None,
    *,
    name: str = "corpus",
    thesis_folder: str | Path | None = None,
    force: bool = False,
) -> Path:
    """Write NAME-VERSION/, its archive and the archive's checksum into `out_folder`. Returns the archive.

    `thesis_folder` is a dataset built with the thesis preset, to add in the thesis's layout; a dataset with
    that preset is its own. Nothing is uploaded. Other versions stay, and only `force` replaces this one if it
    has other counts.
    """
    settings, dataset = settings or ReleaseSettings(), Dataset.open(dataset_folder)
    thesis = Dataset.open(thesis_folder) if thesis_folder else dataset
    has_layout = thesis.preprocessing.settings.preset == "thesis"
    if (thesis_folder or settings.published) and not has_layout:
        raise ChronotopicsError(
            f"The thesis's layout and the comparison need a dataset built with the thesis preset, "
            f"and {thesis.folder} was not."
        )
    identity = Identity.of(dataset, name, settings)
    stem = f"{identity.name}-{identity.version}"
    disclosure = _disclosure(dataset, settings)
    of_thesis = replace(disclosure, ids=disclosure.ids or thesis.credit in PUBLIC_CREDITS)
    if settings.published and not of_thesis.ids:
        raise ChronotopicsError("The comparison names its sources. Add source_id to the release's `columns`.")
    with atomic_folder(out_folder, KIND, FORMAT_VERSION, adding=True) as out:
        folder = out / stem
        splits = _write_data(dataset, folder, identity.name, settings, disclosure)
        if has_layout:
            formats.write_thesis_layout(folder / "thesis", thesis, _documents(thesis, of_thesis))
        comparison = compare_with_published(thesis, settings.published) if settings.published else None
        if comparison is not None:
            write_csv(comparison, folder / "thesis-comparison.csv")
        write_data_package(folder, identity, _files(folder))
        write_card(
            folder,
            identity,
            dataset,
            settings,
            disclosure,
            splits,
            thesis if has_layout else None,
            comparison,
        )
        write_citation(folder, identity)
        _write_checksums({path.relative_to(folder).as_posix(): path for path in _files(folder)}, folder)
        _pack(folder, out / f"{stem}.tar.gz")
        if not force:
            _check_same_data(folder, Path(out_folder) / stem)
        _write_checksums(
            {path.name: path for at in (Path(out_folder), out) for path in at.glob("*.tar.gz")}, out
        )
    archive = Path(out_folder) / f"{stem}.tar.gz"
    log.info("Release: %s. %s", archive, disclosure.contents("the whole texts"))
    return archive
