"""The documents' sentence vectors, as the centres that each is nearest to."""

from chronotopics.corpus.dataset import Dataset
from chronotopics.corpus.meaning.encoder import Encoder
from chronotopics.fitting.meaning import space_of
from chronotopics.storage.records import write_record
from chronotopics.workflow.job import Job


def run(job: Job) -> None:
    encoder = Encoder.open(job.settings["encoder"])
    write_record(space_of(Dataset.open(job.path("dataset")), encoder, job.threads), job.path("out"))
