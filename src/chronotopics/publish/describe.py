"""What a release says about itself: its Data Package, dataset card and citation."""

import json
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import jinja2
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import yaml
from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

from chronotopics import __version__
from chronotopics.corpus.dataset import Dataset
from chronotopics.corpus.disclosure import PUBLIC_CREDITS, Disclosure, shareable_set_aside
from chronotopics.corpus.download import sha256_of
from chronotopics.corpus.rows import count_reasons
from chronotopics.corpus.sources.addresses import SOTU_CREDIT, WRITTEN_MESSAGES
from chronotopics.corpus.sources.gutenberg import GUTENBERG_CREDIT
from chronotopics.corpus.text.languages import language_code
from chronotopics.errors import warn
from chronotopics.publish.compare import SAME_WORDS, agreement
from chronotopics.publish.settings import ReleaseSettings

_ADDRESS_TERMS = (
    "The addresses are works of the United States Government, in the public domain in the United States. "
    "Please credit their source as above."
)
_FIELD_TYPES = (
    (pa.types.is_integer, "integer"),
    (pa.types.is_floating, "number"),
    (pa.types.is_boolean, "boolean"),
    (pa.types.is_timestamp, "datetime"),
    (pa.types.is_string, "string"),
    (pa.types.is_large_string, "string"),
)
_LONG_KNOWN_LICENCE = re.compile(
    r"CC0-1\.0|CC-BY(-NC)?(-SA|-ND)?-[1-4]\.0|(ODbL|ODC-By|PDDL)-1\.0|OGL-UK-[1-3]\.0|MIT|Apache-2\.0|"
    r"BSD-[23]-Clause|[AL]?GPL-3\.0-(only|or-later)|Unlicense"
)


@dataclass(frozen=True)
class Identity:
    """The settings, with the gaps filled from the dataset."""

    name: str
    title: str
    version: str
    authors: tuple[str, ...]
    credit: str | None
    license: str | None
    terms: str | None

    @classmethod
    def of(cls, dataset: Dataset, name: str, settings: ReleaseSettings) -> Self:
        addresses = dataset.credit in PUBLIC_CREDITS
        summary = dataset.summary()
        span = f", {summary['first_period']} to {summary['last_period']}" if dataset.axis else ""
        plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
        identity = cls(
            re.sub(r"[^a-z0-9]+", "-", plain).strip("-") or "corpus",
            settings.title or ("State of the Union addresses" if addresses else name) + span,
            settings.version,
            settings.authors or ("The chronotopics project",) * addresses,
            settings.credit or dataset.credit,
            settings.license,
            settings.terms or (_ADDRESS_TERMS if addresses else None),
        )
        stated = {
            "authors": identity.authors,
            "credit": identity.credit,
            "terms": identity.terms or identity.license,
        }
        if missing := [key for key, value in stated.items() if not value]:
            warn(f"The release states no {' or '.join(missing)}. Add them under release: in config.yaml.")
        return identity


def _resource(path: Path, folder: Path) -> dict[str, Any]:
    relative = path.relative_to(folder).as_posix()
    resource = {
        "name": relative.lower().replace("/", "-"),
        "type": "file",
        "path": relative,
        "bytes": path.stat().st_size,
        "hash": f"sha256:{sha256_of(path)}",
    }
    if path.suffix != ".parquet":
        return resource
    fields = [
        {"name": field.name, "type": next((name for test, name in _FIELD_TYPES if test(field.type)), "any")}
        for field in pq.read_schema(path)
    ]
    # Frictionless counts no bytes as it reads Parquet, and would call a stated size wrong. SHA256SUMS covers these.
    del resource["bytes"], resource["hash"]
    return resource | {"type": "table", "format": "parquet", "schema": {"fields": fields}}


def write_data_package(folder: Path, identity: Identity, files: list[Path]) -> None:
    package: dict[str, Any] = {"name": identity.name, "title": identity.title, "version": identity.version}
    optional = {
        "description": identity.terms,
        "contributors": [{"title": author, "role": "author"} for author in identity.authors],
        "sources": identity.credit and [{"title": identity.credit}],
        "licenses": identity.license and [{"name": identity.license}],
    }
    package |= {key: value for key, value in optional.items() if value}
    package["resources"] = [_resource(path, folder) for path in files]
    (folder / "datapackage.json").write_bytes(
        (json.dumps(package, indent=1, ensure_ascii=False) + "\n").encode()
    )


def _yaml(content: dict[str, Any]) -> str:
    return yaml.safe_dump(content, sort_keys=False, allow_unicode=True, width=100)


def _cited_licence(licence: str) -> dict[str, str]:
    """The format lists SPDX's identifiers as they were in 2021. An address is valid for any of them."""
    try:
        identifier = str(canonicalize_license_expression(licence))
    except InvalidLicenseExpression:
        identifier = ""
    if _LONG_KNOWN_LICENCE.fullmatch(identifier):
        return {"license": identifier}
    if re.fullmatch(r"(?!LicenseRef-)[\w.-]+", identifier):
        return {"license-url": f"https://spdx.org/licenses/{identifier}.html"}
    warn(f"The licence {licence} is not an SPDX identifier such as CC-BY-4.0, so CITATION.cff leaves it out.")
    return {}


def write_citation(folder: Path, identity: Identity) -> None:
    def author(name: str) -> dict[str, str]:
        family, _, given = (part.strip() for part in name.partition(","))
        return {"family-names": family, "given-names": given} if given else {"name": family}

    citation = {
        "cff-version": "1.2.0",
        "message": "If you use this dataset, please cite it, and credit the source of its texts.",
        "type": "dataset",
        "title": identity.title,
        "version": identity.version,
        "authors": [author(name) for name in dict.fromkeys(identity.authors or ("anonymous",))],
        "abstract": identity.credit,
    } | (_cited_licence(identity.license) if identity.license else {})
    (folder / "CITATION.cff").write_bytes(_yaml({k: v for k, v in citation.items() if v}).encode())


def _as_text(value: object) -> str:
    """A user's words stay words in Markdown."""
    return re.sub(r"([\\`*_\[\]<>|#])", r"\\\1", " ".join(str(value).split()))


def _corrected(dataset: Dataset) -> list[str]:
    """The addresses in this dataset whose `kind` is not the sotu package's."""
    documents = dataset.documents
    if dataset.credit != SOTU_CREDIT or "kind" not in documents:
        return []
    return sorted(set(documents["source_id"][documents["kind"] == "written"]) & set(WRITTEN_MESSAGES))


def write_card(
    folder: Path,
    identity: Identity,
    dataset: Dataset,
    settings: ReleaseSettings,
    disclosure: Disclosure,
    splits: dict[str, int],
    thesis: Dataset | None,
    comparison: pd.DataFrame | None,
) -> None:
    recipe = dataset.preprocessing.settings
    sizes = ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M", "10M<n<100M", "100M<n<1B")
    header = {
        "pretty_name": identity.title,
        "license": (identity.license or ("other" if identity.terms else "unknown")).lower(),
        "language": [language_code(recipe.language)] if dataset.has_texts else None,
        "tags": ["topic-modeling"],
        "size_categories": [sizes[max(0, len(str(dataset.n_docs)) - 3)]],
        "configs": [
            {
                "config_name": "default",
                "data_files": [{"split": s, "path": f"data/{s}.parquet"} for s in splits],
            },
            *(
                {"config_name": name, "data_files": f"data/{name}.parquet"}
                for name in ("counts", "vocabulary")
            ),
        ],
    }
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"text": _as_text, "number": "{:,}".format}
    periods = dataset.periods
    card = environment.get_template("card.md.jinja").render(
        header=_yaml({key: value for key, value in header.items() if value}),
        identity=identity,
        dataset=dataset,
        recipe=recipe,
        settings=settings,
        disclosure=disclosure,
        splits=splits,
        n_sources=dataset.documents["source_id"].nunique(),
        empty_periods=[] if periods is None else periods["period"][periods["n_docs"] == 0].tolist(),
        set_aside=count_reasons(shareable_set_aside(dataset.set_aside)),
        thesis=thesis,
        thesis_texts=thesis and {SOTU_CREDIT: "sotu", GUTENBERG_CREDIT: "gutenberg"}.get(thesis.credit or ""),
        corrected=_corrected(dataset),
        agreement=None if comparison is None else agreement(comparison),
        misses=[]
        if comparison is None
        else comparison[comparison["explanation"] != ""]
        .fillna({"published": "", "ours": ""})
        .to_dict("records"),
        same_words=SAME_WORDS,
        version=__version__,
    )
    (folder / "README.md").write_bytes(card.encode())
