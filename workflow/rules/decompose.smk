rule decompose:
    """Decompose the pooled tensor, and keep the iterations."""
    input:
        dataset=DATASET,
        split=split_for,
        moments=f"{STAGE}/moments.parquet",
        n_topics=CHOICE,
    output:
        out=f"{STAGE}/decomposition-{{method}}.parquet",
    log:
        f"{STAGE_LOG}/decomposition-{{method}}.log",
    benchmark:
        f"{STAGE_LOG}/decomposition-{{method}}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(30),
    params:
        settings=settings("n_topics", "alpha0", "theta", "random_state"),
        code=code_fingerprint("decompose"),
    shell:
        "step decompose {params.settings:q} {log:q} {threads} --dataset {input.dataset:q}"
        " --split {input.split:q} --moments {input.moments:q} --method {wildcards.method:q}"
        " --out {output.out:q}"
