PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python
LOCK := $(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate

.PHONY: install demo test lint services chaos bench generate lock bundle

install: .venv/.installed

demo: install
	$(BIN)/tagdrift demo

test: .venv/.dev test-tools
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/.dev frontend/node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	npm --prefix frontend run --silent lint

# Formats frontend/, and builds it into the package. The result is committed, so users need no Node.
bundle: frontend/node_modules
	npm --prefix frontend run --silent format
	npm --prefix frontend run --silent build

services: .venv/.dev test-tools
	$(BIN)/python -m tests.servers

chaos: .venv/.dev test-tools
	$(BIN)/python -m tests.chaos

bench: .venv/.dev test-tools
	$(INSTALL) --group peers --constraint requirements-dev.lock
	$(BIN)/python -m benchmarks $(ONLY)

# Rewrites the files that are made from the code: schemas/, and the settings and metrics pages.
generate: install
	$(BIN)/python -m scripts.generate

lock: $(BIN)/uv
	$(LOCK) --output-file requirements.lock
	$(LOCK) --group dev --constraint requirements.lock --output-file requirements-dev.lock

.PHONY: test-tools
test-tools:
	bash scripts/install-test-tools.sh

frontend/node_modules: frontend/package-lock.json | test-tools
	npm --prefix frontend ci --silent --ignore-scripts
	touch $@

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/.installed: requirements.lock pyproject.toml | $(BIN)/uv
	$(INSTALL) --requirement requirements.lock --editable .
	$(BIN)/python -m compileall -q services
	touch $@

.venv/.dev: requirements-dev.lock .venv/.installed
	$(INSTALL) --requirement requirements-dev.lock
	touch $@
