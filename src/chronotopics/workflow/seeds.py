"""A job's settings with its seeds. They stand apart, so that other stages do not depend on the code behind them."""

from chronotopics.corpus.dataset import Dataset
from chronotopics.fitting.seed_words import with_seed_columns
from chronotopics.settings import ModelSettings, RequestedSettings, validate
from chronotopics.workflow.inputs import model_settings
from chronotopics.workflow.job import Job


def seeded_settings(job: Job) -> ModelSettings:
    settings = model_settings(job)
    if not job.settings.get("seeds"):
        return settings
    dataset, asked = Dataset.open(job.path("dataset")), dict(settings) | {"seeds": job.settings["seeds"]}
    found = with_seed_columns(validate(RequestedSettings, asked), dataset.vocabulary, dataset.preprocessing)
    return settings.model_copy(update={"seeds": found.seeds})
