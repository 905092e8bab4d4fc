rule write_report:
    """One page that opens from disk, with tidy tables beside it."""
    input:
        dataset=DATASET,
        model=f"{RUN}/model",
    output:
        out=report(f"{RUN}/report/index.html", caption="../report/explorer.rst", category="Topics"),
        tables=update(directory(f"{RUN}/report/tables")),
    log:
        f"{RUN}/logs/report.log",
    benchmark:
        f"{RUN}/logs/report.tsv"
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(30),
    params:
        settings=settings("passages", "columns"),
        names=asked_names(),
        code=code_fingerprint("report"),
    shell:
        "step report {params.settings:q} {log:q} {threads} --dataset {input.dataset:q}"
        " --model {input.model:q} --out {output.out:q} --tables {output.tables:q}"
