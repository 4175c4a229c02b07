PYTHON ?= python3
HOST := 127.0.0.1
PORT ?= 8000

BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: serve install test lint constraints

serve: .venv/.runtime
	$(BIN)/lgpsvm serve --host $(HOST) --port $(PORT)

install: .venv/.dev

test: .venv/.dev
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Pins the newest versions that pyproject.toml allows on the oldest supported Python.
constraints: .venv/.dev
	$(BIN)/uv pip compile --quiet --upgrade --extra dev --python-version 3.11 \
		--no-annotate --no-header --output-file constraints.txt pyproject.toml

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("lgpsvm needs Python 3.11 or newer. Try: make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing lgpsvm into .venv"
	$(INSTALL) -e ".[h5ad]"
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing lgpsvm and its development tools into .venv"
	$(INSTALL) -e ".[dev]"
	@touch $@ .venv/.runtime
