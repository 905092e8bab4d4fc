rule split_documents:
    """Hold out documents, and whole sources."""
    input:
        dataset=DATASET,
    output:
        out=SPLIT,
    log:
        f"{RUN}/logs/split.log",
    benchmark:
        f"{RUN}/logs/split.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=doubling(2000),
        runtime=doubling(15),
    params:
        settings=settings("held_out"),
        code=code_fingerprint("split"),
    shell:
        "step split {params.settings:q} {log:q} {threads} --dataset {input.dataset:q} --out {output.out:q}"


rule evaluate:
    """Score the model and its baselines on what was held out."""
    input:
        dataset=DATASET,
        split=SPLIT,
        moments=f"{RUN}/stages/train/moments.parquet",
        decomposition=f"{RUN}/stages/train/decomposition-{OPTIONS.method}.parquet",
        separate=f"{RUN}/stages/train/separate.parquet",
        frozen=f"{RUN}/stages/train/paths-frozen.parquet",
        shared=f"{RUN}/stages/train/paths-shared.parquet",
        refined=f"{RUN}/stages/train/parameters.parquet",
    output:
        out=f"{RUN}/stages/evaluation.parquet",
    log:
        f"{RUN}/logs/evaluate.log",
    benchmark:
        f"{RUN}/logs/evaluate.tsv"
    priority: 1
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(30),
    params:
        settings=settings("theta", "kernel", "length_scale", "prior_strength"),
        code=code_fingerprint("evaluate"),
    shell:
        "step evaluate {params.settings:q} {log:q} {threads} --dataset {input.dataset:q}"
        " --split {input.split:q} --moments {input.moments:q} --decomposition {input.decomposition:q}"
        " --separate {input.separate:q} --frozen {input.frozen:q}"
        " --shared {input.shared:q} --refined {input.refined:q} --out {output.out:q}"
