rule algorithm1:
    """Algorithm 1 in the shared frame; `frozen` keeps the pooled eigenvectors, and only smooths."""
    input:
        dataset=DATASET,
        split=split_for,
        moments=f"{STAGE}/moments.parquet",
        slices=f"{STAGE}/slices.parquet",
        decomposition=f"{STAGE}/decomposition-{OPTIONS.method}.parquet",
        n_topics=CHOICE,
    output:
        out=f"{STAGE}/paths-{{variant}}.parquet",
    log:
        f"{STAGE_LOG}/paths-{{variant}}.log",
    benchmark:
        f"{STAGE_LOG}/paths-{{variant}}.tsv"
    wildcard_constraints:
        variant="shared|frozen",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(30),
    params:
        settings=settings(
            "n_topics", "alpha0", "theta", "kernel", "length_scale", "prior_strength", "prior_mean"
        ),
        code=code_fingerprint("algorithm1"),
    shell:
        "step algorithm1 {params.settings:q} {log:q} {threads} --dataset {input.dataset:q}"
        " --split {input.split:q} --moments {input.moments:q} --slices {input.slices:q}"
        " --decomposition {input.decomposition:q} --variant {wildcards.variant:q} --out {output.out:q}"


rule separate_periods:
    """Whiten and decompose each period by itself."""
    input:
        dataset=DATASET,
        split=split_for,
        moments=f"{STAGE}/moments.parquet",
        n_topics=CHOICE,
    output:
        out=f"{STAGE}/separate.parquet",
    log:
        f"{STAGE_LOG}/separate.log",
    benchmark:
        f"{STAGE_LOG}/separate.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(60),
    params:
        settings=settings("n_topics", "alpha0", "whitening", "method", "theta", "random_state"),
        code=code_fingerprint("separate"),
    shell:
        "step separate {params.settings:q} {log:q} {threads} --dataset {input.dataset:q}"
        " --split {input.split:q} --moments {input.moments:q} --out {output.out:q}"


rule algorithm1_as_printed:
    """Tie the separate periods together, as the thesis does."""
    input:
        separate=f"{STAGE}/separate.parquet",
        n_topics=CHOICE,
    output:
        out=f"{STAGE}/paths-per_slice.parquet",
    log:
        f"{STAGE_LOG}/paths-per_slice.log",
    benchmark:
        f"{STAGE_LOG}/paths-per_slice.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(30),
    params:
        settings=settings("n_topics", "alpha0", "theta", "kernel", "length_scale", "prior_strength"),
        code=code_fingerprint("tie"),
    shell:
        "step tie {params.settings:q} {log:q} {threads} --separate {input.separate:q} --out {output.out:q}"
