# Only for `--software-deployment-method conda`, from a checkout. The path starts from .snakemake/conda/.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint ../../constraints.txt
      - --editable ../..
