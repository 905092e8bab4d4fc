RELEASE = f"{CORPUS}/release"


rule dataset:
    """A release of the corpus that others can download, check and cite. Nothing is uploaded."""
    input:
        dataset=DATASET,
        addresses=thesis_addresses,
        published=OPTIONS.release.published or [],
    output:
        out=update(directory(RELEASE)),
    log:
        f"{CORPUS}/logs/release.log",
    benchmark:
        f"{CORPUS}/logs/release.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(60),
    params:
        settings=settings("release"),
        code=code_fingerprint("publish"),
        name=OPTIONS.corpus_name,
    shell:
        "step publish {params.settings:q} {log:q} {threads} --dataset {input.dataset:q} --name {params.name:q}"
        " --addresses {input.addresses:q} --out {output.out:q}"
