"""The release, with the thesis's layout beside it where there are addresses to build that from."""

import tempfile
from pathlib import Path

from chronotopics.corpus.build import build_dataset
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.publish.release import publish_dataset
from chronotopics.publish.settings import ReleaseConfig
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    settings = ReleaseConfig(**job.settings["release"])
    with tempfile.TemporaryDirectory() as scratch:
        thesis = None
        for addresses in job.paths("addresses"):
            thesis = build_dataset(
                addresses, Path(scratch), CorpusSettings(preset="thesis"), workers=1
            ).folder
        publish_dataset(
            job.path("dataset"),
            job.path("out"),
            settings,
            name=job.text("name"),
            thesis_folder=thesis,
            force=job.force,
        )
