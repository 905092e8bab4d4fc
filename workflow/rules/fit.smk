# A small corpus's jobs are mostly start-up, so the model and its twin for the evaluation share the cores.
SIDE_BY_SIDE = OPTIONS.evaluate and setup.is_small(OPTIONS.corpus)


rule encode:
    """Give each document its sentence vector. A text that was encoded before is read from the cache."""
    input:
        dataset=DATASET,
    output:
        out=f"{RUN}/stages/vectors.parquet",
    log:
        f"{RUN}/logs/vectors.log",
    benchmark:
        f"{RUN}/logs/vectors.tsv"
    priority: 2  # a wrong name must show before the other stages run
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(6000),
        runtime=doubling(240),
    params:
        settings=settings("encoder"),
        code=code_fingerprint("encode"),
        contents=encoder_contents,
    shell:
        "step encode {params.settings:q} {log:q} {threads} --dataset {input.dataset:q} --out {output.out:q}"


for stage in STAGES:

    rule:
        name:
            stage.rule
        input:
            dataset=DATASET,
            split=split_for,
            results=results_for(stage),
            vectors=VECTORS if stage.rule == "refine" else [],
            n_topics=CHOICE if "n_topics" in stage.settings else [],
        output:
            out=f"{STAGE}/{stage.gives}.parquet",
        log:
            f"{STAGE_LOG}/{stage.gives}.log",
        benchmark:
            f"{STAGE_LOG}/{stage.gives}.tsv"
        wildcard_constraints:
            **WILDCARDS,
        priority: int(stage.gives == "separate")  # the longest job of a small corpus must not start last
        conda:
            ENVIRONMENT
        threads: 8 if stage.passes and not SIDE_BY_SIDE else 1
        resources:
            mem_mb=doubling(6000 if stage.passes else 4000),
            runtime=doubling(60),
        params:
            settings=settings(*stage.settings.split()),
            code=code_fingerprint(stage.rule),
            step=stage.rule,
        shell:
            "step {params.step} {params.settings:q} {log:q} {threads} --dataset {input.dataset:q}"
            " --split {input.split:q} --results {input.results:q} --vectors {input.vectors:q} --out {output.out:q}"


rule write_model:
    """Infer every document's mixture, and write a model folder that stands alone."""
    input:
        dataset=DATASET,
        parameters=f"{RUN}/stages/all/parameters.parquet",
        edits=[] if OPTIONS.edits == "none" else [local(OPTIONS.edits)],
        evaluation=[f"{RUN}/stages/evaluation.parquet"] if OPTIONS.evaluate else [],
        n_topics=CHOICE,
        vectors=VECTORS,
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
        " --edits {input.edits:q} --vectors {input.vectors:q} --out {output.out:q}"
