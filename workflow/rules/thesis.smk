# `snakemake thesis`: the tables and figures of both papers (docs/papers.md).
import json

from chronotopics.papers.catalogue import CATALOGUE
from chronotopics.papers.settings import TITLES
from chronotopics.workflow.thesis import corpus_settings, experiment_fingerprint, given_paths

THESIS = "results/thesis"
THESIS_CORPUS = f"{THESIS}/corpora/{{corpus}}"
THESIS_SETTINGS = json.dumps({"size": OPTIONS.thesis.size, "random_state": OPTIONS.random_state})
# Read once, because the job changes what these are read from.
THESIS_SOURCES = {name: corpus_settings(OPTIONS.thesis, THESIS_CORPUS.format(corpus=name)) for name in TITLES}


rule thesis:
    """One page that sets each result beside the paper's claim."""
    input:
        results=expand(f"{THESIS}/{{result}}", result=CATALOGUE),
        corpora=expand(THESIS_CORPUS, corpus=TITLES),
    output:
        out=f"{THESIS}/index.html",
    log:
        f"{THESIS}/logs/page.log",
    benchmark:
        f"{THESIS}/logs/page.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=doubling(1000),
        runtime=doubling(10),
    params:
        settings=THESIS_SETTINGS,
        code=code_fingerprint("thesis_page"),
    shell:
        "step thesis_page {params.settings:q} {log:q} {threads} --results {input.results:q}"
        " --corpora {input.corpora:q} --out {output.out:q}"


rule prepare_thesis_corpus:
    """Read or download a corpus. One that cannot be downloaded is recorded as missing."""
    input:
        given=lambda wildcards: given_paths(OPTIONS.thesis, wildcards.corpus),
    output:
        out=directory(THESIS_CORPUS),
    log:
        f"{THESIS}/logs/corpus-{{corpus}}.log",
    benchmark:
        f"{THESIS}/logs/corpus-{{corpus}}.tsv"
    wildcard_constraints:
        corpus="|".join(TITLES),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(60),
    params:
        settings=lambda wildcards: THESIS_SOURCES[wildcards.corpus],
        code=code_fingerprint("thesis_corpus"),
        contents=thesis_corpus_contents,
    shell:
        "step thesis_corpus {params.settings:q} {log:q} {threads} --out {output.out:q}"


rule rebuild_thesis_result:
    """Run one experiment, on one thread so that its times compare."""
    input:
        corpora=lambda wildcards: expand(THESIS_CORPUS, corpus=CATALOGUE[wildcards.result].corpora),
    output:
        out=report(
            directory(f"{THESIS}/{{result}}"),
            patterns=["{name}.{kind,png|pdf|csv|md|tex|txt}"],
            caption="../report/thesis.rst",
            category="The papers",
            subcategory=lambda wildcards: CATALOGUE[wildcards.result].title,
            labels={"result": "{name}", "format": "{kind}"},
        ),
    log:
        f"{THESIS}/logs/{{result}}.log",
    benchmark:
        f"{THESIS}/logs/{{result}}.tsv"
    wildcard_constraints:
        result="|".join(CATALOGUE),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(60),
    params:
        settings=THESIS_SETTINGS,
        code=lambda wildcards: experiment_fingerprint(wildcards.result),
        caption=lambda wildcards: "{0.source}: {0.title}. The claim: {0.claim}".format(
            CATALOGUE[wildcards.result]
        ),
    shell:
        "step thesis_result {params.settings:q} {log:q} {threads} --corpora {input.corpora:q}"
        " --out {output.out:q}"
