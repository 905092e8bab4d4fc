rule pooled_moments:
    """Weigh the documents, whiten, and take the third moment of the whole corpus."""
    input:
        dataset=DATASET,
        split=split_for,
        n_topics=CHOICE,
    output:
        out=f"{STAGE}/moments.parquet",
    log:
        f"{STAGE_LOG}/moments.log",
    benchmark:
        f"{STAGE_LOG}/moments.tsv"
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(30),
    params:
        settings=settings("n_topics", "alpha0", "robust", "whitening", "refine", "random_state"),
        code=code_fingerprint("moments"),
    shell:
        "step moments {params.settings:q} {log:q} {threads} --dataset {input.dataset:q}"
        " --split {input.split:q} --out {output.out:q}"


rule slice_moments:
    """Each period's moments, in the pooled frame."""
    input:
        dataset=DATASET,
        split=split_for,
        moments=f"{STAGE}/moments.parquet",
    output:
        out=f"{STAGE}/slices.parquet",
    log:
        f"{STAGE_LOG}/slices.log",
    benchmark:
        f"{STAGE_LOG}/slices.tsv"
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(30),
    params:
        settings=settings(),
        code=code_fingerprint("slices"),
    shell:
        "step slices {params.settings:q} {log:q} {threads} --dataset {input.dataset:q}"
        " --split {input.split:q} --moments {input.moments:q} --out {output.out:q}"
