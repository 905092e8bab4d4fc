# Settings, paths and helpers for all rules.
#
# A rule's shell text is `step NAME SETTINGS LOG THREADS --name PATH...`, which runs `run(job)` in
# src/chronotopics/workflow/steps/NAME.py. Its params are the settings that it uses and a fingerprint of that
# module and its imports, so that a change to either runs it again.

import shlex
import sys
import time
from pathlib import Path

from chronotopics.analysis.settings import filled_sheets
from chronotopics.benchmarks.settings import CORPUS_OF_CASE
from chronotopics.config import ADDRESS_SOURCES
from chronotopics.corpus.settings import CorpusSettings
from chronotopics.settings import ModelSettings
from chronotopics.workflow import fingerprints, rebuilds, setup
from chronotopics.workflow.fingerprints import source_fingerprint
from chronotopics.workflow.stages import STAGES, TRACES, WILDCARDS
from chronotopics.workflow.thesis import given_paths

STARTED = time.time()
# Where results/ really is: a workflow that uses this one as a module may give it a prefix.
RESULTS = str(workflow.modifier.modify_path("results/")).rstrip("/")
OPTIONS = setup.checked_config(config, RESULTS)
REBUILT = setup.rebuilt_folders(OPTIONS, RESULTS)
rebuilds.leave_in_place(REBUILT.values())
ENVIRONMENT = "../envs/chronotopics.yaml"

CORPUS = f"results/{OPTIONS.corpus_name}"
DATASET = local(OPTIONS.corpus) if setup.is_dataset(OPTIONS.corpus) else f"{CORPUS}/dataset"
RUN = f"{CORPUS}/{OPTIONS.run}"
BENCHMARKS = "results/benchmarks"
SPLIT = f"{RUN}/stages/split.parquet"
N_TOPICS = setup.n_topics_folder(OPTIONS)
CHOICE = [N_TOPICS] if OPTIONS.n_topics == "auto" else []  # an input of each rule that uses n_topics
VECTORS = [] if OPTIONS.encoder == "none" else [f"{RUN}/stages/vectors.parquet"]
# `all` is the model that the report shows; `train` is its twin for the evaluation.
STAGE = f"{RUN}/stages/{{part}}"
STAGE_LOG = f"{RUN}/logs/{{part}}"

PYTHON = "python" if workflow.deployment_settings.deployment_method else shlex.quote(sys.executable)
# The backend is not among the params: it changes where a job runs, and not what it finds.
VARIABLES = f"CHRONOTOPICS_BACKEND={shlex.quote(OPTIONS.backend)} CHRONOTOPICS_FORCE={OPTIONS.force}"
shell.prefix(f'set -euo pipefail; step() ( {VARIABLES} exec {PYTHON} -m chronotopics.workflow "$@" ); ')


wildcard_constraints:
    part="all|train",


def settings(*keys):
    return setup.settings_json(OPTIONS, *keys, results=RESULTS)


def asked_names():
    """What a names.json in the model's folder says, so that the pages are written again when it changes."""
    path = Path(RUN, "model", "names.json")
    return path.read_bytes().hex() if path.is_file() else ""


def code_fingerprint(step):
    failure = rebuilds.last_failure(REBUILT[step]) if step in REBUILT else ""
    return fingerprints.code_fingerprint(step) + failure


def question_fingerprint(wildcards):
    return code_fingerprint("question") + rebuilds.last_failure(REBUILT[f"question {wildcards.question}"])


def results_for(stage):
    def paths(wildcards):
        shown = wildcards.part == "all"
        options = OPTIONS if shown else OPTIONS.model_copy(update={"refine": True})  # as the step has them
        names = stage.needs(options) + TRACES * (shown and stage.rule == "refine")
        return [f"{RUN}/stages/{wildcards.part}/{name}.parquet" for name in dict.fromkeys(names)]

    return paths


def sheets_for(wildcards):
    """The folder itself is no output, since Snakemake would delete the readers' work with it."""
    own = OPTIONS.analysis.for_question(wildcards.question)
    return [local(str(path)) for path in [*filled_sheets(own.sheets), own.coded_sheet] if path]


def split_for(wildcards):
    return [SPLIT] if wildcards.part == "train" else []


def corpus_source(wildcards):
    return f"data/{OPTIONS.corpus}.parquet" if OPTIONS.corpus in ADDRESS_SOURCES else local(OPTIONS.corpus)


# These take no `input`: Snakemake would then never compare their values with the last run's.
def corpus_contents(wildcards):
    return "" if OPTIONS.corpus in ADDRESS_SOURCES else source_fingerprint(OPTIONS.corpus)


def encoder_contents(wildcards):
    return source_fingerprint(OPTIONS.encoder) if Path(OPTIONS.encoder).is_dir() else ""


def thesis_corpus_contents(wildcards):
    return " ".join(map(source_fingerprint, given_paths(OPTIONS.thesis, wildcards.corpus)))


def benchmark_cases(wildcards):
    OPTIONS.benchmarks.check_names()
    return [f"{BENCHMARKS}/cases/{case}.json" for case in OPTIONS.benchmarks.cases]


def benchmark_source(wildcards):
    if given := OPTIONS.benchmarks.given(wildcards.name):
        return [local(path) for path in given]
    return ["data/sotu.parquet"] if wildcards.name in ("sotu", "speeches") else []


def benchmark_corpus_for(wildcards):
    name = CORPUS_OF_CASE[wildcards.case]
    return [f"{BENCHMARKS}/corpora/{name}"] if name else []


def thesis_addresses(wildcards):
    source = OPTIONS.release.thesis_source
    source = OPTIONS.corpus if source == "auto" else source
    return [f"data/{source}.parquet"] if source in ADDRESS_SOURCES else []


def doubling(amount):
    """A resource that doubles each time a cluster retries the job."""
    return lambda wildcards, attempt: amount * 2 ** (attempt - 1)


# Snakemake runs no handlers of a module, so the workflow that uses one calls these from its own.
def start():
    setup.claim(OPTIONS, RESULTS)


def succeed():
    setup.record_source(OPTIONS, RESULTS)


def fail():
    setup.repeat_errors(STARTED, RESULTS)


onstart:
    start()


onsuccess:
    succeed()


onerror:
    fail()
