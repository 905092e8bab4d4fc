rule refine:
    """Refine the topics by EM, and measure their prevalence."""
    input:
        dataset=DATASET,
        split=split_for,
        moments=f"{STAGE}/moments.parquet",
        decompositions=decompositions_for,
        paths=f"{STAGE}/paths-{OPTIONS.frame}.parquet",
        n_topics=CHOICE,
    output:
        out=f"{STAGE}/parameters.parquet",
    log:
        f"{STAGE_LOG}/refine.log",
    benchmark:
        f"{STAGE_LOG}/refine.tsv"
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(6000),
        runtime=doubling(60),
    params:
        settings=settings("n_topics", "alpha0", "frame", "kernel", "length_scale", "refine", "refine_from"),
        code=code_fingerprint("refine"),
    shell:
        "step refine {params.settings:q} {log:q} {threads} --dataset {input.dataset:q}"
        " --split {input.split:q} --moments {input.moments:q} --decompositions {input.decompositions:q}"
        " --paths {input.paths:q} --out {output.out:q}"


rule write_model:
    """Infer every document's mixture, and write a model folder that stands alone."""
    input:
        dataset=DATASET,
        parameters=f"{RUN}/stages/all/parameters.parquet",
        evaluation=[f"{RUN}/stages/evaluation.parquet"] if OPTIONS.evaluate else [],
        n_topics=CHOICE,
    output:
        out=update(directory(f"{RUN}/model")),
    log:
        f"{RUN}/logs/model.log",
    benchmark:
        f"{RUN}/logs/model.tsv"
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(6000),
        runtime=doubling(60),
    params:
        settings=settings(*ModelSettings.model_fields),
        code=code_fingerprint("model"),
        title=OPTIONS.title,
    shell:
        "step model {params.settings:q} {log:q} {threads} --dataset {input.dataset:q}"
        " --parameters {input.parameters:q} --evaluation {input.evaluation:q} --title {params.title:q}"
        " --out {output.out:q}"
