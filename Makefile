PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint benchmark

# make run ARGS="annotations/ --media audio/"
run: .venv/installed
	$(BIN)/laughviz app $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks.speed $(ARGS)
	$(if $(ARGS),,$(BIN)/python -m benchmarks.reading)

# TORCH_INDEX names another source for torch alone, such as that of its CPU build.
.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(if $(TORCH_INDEX),$(BIN)/pip install $(shell grep -o '^torch==[0-9.]*' requirements.txt) --index-url $(TORCH_INDEX))
	$(BIN)/pip install -r requirements.txt -e .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install -r requirements-dev.txt
	touch $@
