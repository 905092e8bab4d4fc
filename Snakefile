# How the topics of a dated corpus change. The settings are in config.yaml, and the science in src/.

from snakemake.utils import min_version

min_version("9.14")  # earlier ones delete the previous model when a rebuild fails


configfile: workflow.current_basedir.join("config.yaml").get_path_or_uri(secret_free=True)


include: "workflow/rules/common.smk"


rule all:
    default_target: workflow.modifier.base_snakefile is None  # a module leaves that to its user
    input:
        f"{RUN}/report/index.html",


include: "workflow/rules/corpus.smk"
include: "workflow/rules/fit.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/benchmarks.smk"
include: "workflow/rules/publish.smk"
include: "workflow/rules/analysis.smk"
include: "workflow/rules/thesis.smk"
