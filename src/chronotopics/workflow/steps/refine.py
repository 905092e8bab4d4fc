"""Run EM, and count each topic's share of the text."""

from chronotopics.decompose.stage import Decomposition
from chronotopics.fitting.finish import finish
from chronotopics.fitting.start import Start
from chronotopics.moments.pooled import PooledMoments
from chronotopics.storage.records import write_record
from chronotopics.temporal.shared_frame import TopicPaths
from chronotopics.workflow.inputs import corpus_part, result, results
from chronotopics.workflow.job import Job
from chronotopics.workflow.seeds import seeded_settings


def run(job: Job) -> None:
    corpus, settings = corpus_part(job), seeded_settings(job)
    if job.paths(
        "split"
    ):  # the evaluation has a row for the refined model, whether or not the run is refined
        settings = settings.model_copy(update={"refine": True})
    decomposition, *traces = results(job, Decomposition, "decomposition")
    paths = (
        next(results(job, TopicPaths, "paths"), None) if len(corpus.documents.distinct_periods) > 1 else None
    )
    pooled, start = result(job, PooledMoments, "moments"), next(results(job, Start, "start"), None)
    write_record(finish(corpus, settings, pooled, decomposition, paths, start, traces), job.path("out"))
