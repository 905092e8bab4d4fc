"""The `params` of the thesis target's rules."""

import hashlib
import json
from pathlib import Path

from chronotopics.papers.settings import PUBLIC, ThesisSettings
from chronotopics.storage.atomic import MANIFEST
from chronotopics.workflow.fingerprints import files_behind


def given_paths(settings: ThesisSettings, corpus: str) -> list[str]:
    source = settings.source(corpus)
    return [] if source is None or source == PUBLIC else [str(Path(source).expanduser())]


def corpus_settings(settings: ThesisSettings, folder: str) -> str:
    """The attempt's number rises after a failed download, so that the next run tries again."""
    manifest, corpus = Path(folder, MANIFEST), Path(folder).name
    earlier = json.loads(manifest.read_text("utf-8")) if manifest.is_file() else {}
    source = next(iter(given_paths(settings, corpus)), settings.source(corpus))
    return json.dumps({"source": source, "attempt": earlier.get("attempt", 0) + earlier.get("retry", False)})


def experiment_fingerprint(name: str) -> str:
    files = files_behind("workflow.steps.thesis_result") | files_behind(f"papers.experiments.{name}")
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(files))).hexdigest()[:16]
