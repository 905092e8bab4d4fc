PYTHON ?= python3
CORES ?= all
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

FLOORS := build/floors
PYTEST := pytest --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: run test test-all test-floors lint measure docs pins

# make ARGS="--config corpus=articles.csv"
run: $(VENV)/.installed
	$(BIN)/snakemake --cores $(CORES) $(ARGS)

test: $(VENV)/.installed-dev
	$(BIN)/$(PYTEST) -m "not slow" $(ARGS)

test-all: $(VENV)/.installed-dev
	$(BIN)/$(PYTEST) $(ARGS)

# The quick tests and the killed rebuilds, with the lowest version of each dependency that pyproject.toml allows.
test-floors: $(VENV)/.installed-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(FLOORS)
	$(BIN)/uv pip compile pyproject.toml --quiet --extra dask --extra encoder --extra formats --extra peers --no-deps \
		--python $(FLOORS) --resolution lowest-direct --output-file $(FLOORS)/floors.txt
	$(BIN)/uv pip install --quiet --python $(FLOORS) --constraint $(FLOORS)/floors.txt --editable ".[test]"
	NUMBA_CACHE_DIR=$(CURDIR)/$(FLOORS)/numba $(FLOORS)/bin/$(PYTEST) -m "floors or not slow" $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

# make measure WHAT=events ARGS="--first-seed 100"
measure: $(VENV)/.installed-dev
	$(BIN)/python measurements/$(WHAT).py $(ARGS)

docs: $(VENV)/.installed-dev
	$(BIN)/mkdocs build --strict --quiet

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[formats]"
	@touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(INSTALL) --editable ".[dev]"
	@touch $@

# Needs uv. Add ARGS=--upgrade to move to newer versions.
pins:
	uv pip compile pyproject.toml --extra dev --extra peers --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt $(ARGS)
