PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin

.PHONY: bench demo install test lint

demo: install
	$(BIN)/authorship demo

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[dev]'
	touch $@

test: install
	$(BIN)/python -m pytest

.venv/bench-installed: .venv/installed
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[bench]'
	touch $@

# sentence-transformers' ONNX and OpenVINO back ends need an older transformers than ours.
.venv/peer/installed: benchmarks/peer-requirements.txt | .venv/installed
	$(PYTHON) -m venv .venv/peer
	.venv/peer/bin/python -m pip install --quiet --requirement $<
	touch $@

# `make bench ROWS=rank` runs one row.
bench: .venv/bench-installed .venv/peer/installed
	.ci/with-corpora $(BIN)/python -m benchmarks $(ROWS)

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
