rule analysis:
    """Ask the questions in the `analysis` section. They cost more than the fit, so `all` leaves them out."""
    input:
        f"{RUN}/analysis/index.html",


rule ask:
    """Answer one question."""
    input:
        dataset=DATASET,
        model=f"{RUN}/model",
        sheets=sheets_for,
    output:
        out=update(directory(f"{RUN}/analysis/{{question}}")),
    log:
        f"{RUN}/logs/analysis/{{question}}.log",
    benchmark:
        f"{RUN}/logs/analysis/{{question}}.tsv"
    wildcard_constraints:
        question=r"\w+",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=doubling(6000),
        runtime=doubling(60),
    params:
        settings=lambda wildcards: OPTIONS.analysis.for_question(wildcards.question).model_dump_json(),
        code=question_fingerprint,
    shell:
        "step question {params.settings:q} {log:q} {threads} --dataset {input.dataset:q}"
        " --model {input.model:q} --question {wildcards.question:q} --out {output.out:q}"


rule report_answers:
    """The explorer, with the answers in it."""
    input:
        model=f"{RUN}/model",
        answers=expand(f"{RUN}/analysis/{{question}}", question=OPTIONS.analysis.questions),
    output:
        out=report(f"{RUN}/analysis/index.html", caption="../report/explorer.rst", category="Analysis"),
    log:
        f"{RUN}/logs/analysis/report.log",
    benchmark:
        f"{RUN}/logs/analysis/report.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(30),
    params:
        settings=settings("passages", "columns"),
        names=asked_names(),
        code=lambda wildcards: code_fingerprint("answers"),
    shell:
        "step answers {params.settings:q} {log:q} {threads} --model {input.model:q}"
        " --answers {input.answers:q} --out {output.out:q}"


rule choose_n_topics:
    """Settle n_topics=auto, before any stage needs the number."""
    input:
        dataset=DATASET,
        vectors=VECTORS,
    output:
        out=directory(N_TOPICS),
    log:
        f"{RUN}/logs/n_topics.log",
    benchmark:
        f"{RUN}/logs/n_topics.tsv"
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=doubling(6000),
        runtime=doubling(60),
    params:
        settings=settings(*ModelSettings.model_fields.keys() - {"n_topics", "subtopics"}),
        code=lambda wildcards: code_fingerprint("n_topics"),
    shell:
        "step n_topics {params.settings:q} {log:q} {threads} --dataset {input.dataset:q}"
        " --vectors {input.vectors:q} --out {output.out:q}"
