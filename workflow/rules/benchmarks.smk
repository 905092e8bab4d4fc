# This package beside its peers (docs/benchmarks.md).


rule benchmarks:
    """A page and a table of every run."""
    input:
        cases=benchmark_cases,
    output:
        out=f"{BENCHMARKS}/index.md",
        table=f"{BENCHMARKS}/runs.csv",
    log:
        f"{BENCHMARKS}/logs/summary.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=doubling(1000),
        runtime=doubling(10),
    params:
        code=code_fingerprint("benchmark_summary"),
    shell:
        "step benchmark_summary '{{}}' {log:q} {threads} --cases {input.cases:q} --out {output.out:q}"


rule benchmark_corpus:
    """Draw or read a corpus, with its codes or its test documents."""
    input:
        source=benchmark_source,
    output:
        out=directory(f"{BENCHMARKS}/corpora/{{name}}"),
    log:
        f"{BENCHMARKS}/logs/corpus-{{name}}.log",
    wildcard_constraints:
        name="|".join(sorted(set(filter(None, CORPUS_OF_CASE.values())))),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=doubling(6000),
        runtime=doubling(20),
    params:
        settings=lambda wildcards: OPTIONS.benchmarks.model_dump_json(include={"scale", "topics"}),
        code=code_fingerprint("benchmark_corpus"),
    shell:
        "step benchmark_corpus {params.settings:q} {log:q} {threads} --name {wildcards.name:q}"
        " --source {input.source:q} --out {output.out:q}"


rule benchmark_case:
    """Time and score the solvers of one case. It asks for every core, so that no other job runs beside it."""
    input:
        corpus=benchmark_corpus_for,
    output:
        out=f"{BENCHMARKS}/cases/{{case}}.json",
    log:
        f"{BENCHMARKS}/logs/{{case}}.log",
    wildcard_constraints:
        case="|".join(CORPUS_OF_CASE),
    conda:
        ENVIRONMENT
    threads: max(workflow.resource_settings.cores or 0, OPTIONS.benchmarks.cores)
    resources:
        mem_mb=doubling(12000),
        runtime=doubling(30 + int((OPTIONS.benchmarks.cap + OPTIONS.benchmarks.long_cap) / 15)),
    params:
        settings=lambda wildcards: OPTIONS.benchmarks.model_dump_json(
            exclude={"cases", "speeches", "labelled", "embeddings", "topics"}
        ),
        code=code_fingerprint("benchmark_case"),
    shell:
        "step benchmark_case {params.settings:q} {log:q} {threads} --case {wildcards.case:q}"
        " --corpus {input.corpus:q} --out {output.out:q}"
