PYTHON ?= python3
BIN := .venv/bin

.PHONY: app demo test test-lowest windows test-windows lint bench bench-quick

demo: .venv/.product
	$(BIN)/leanfit demo

app: .venv/.product
	$(BIN)/leanfit app

test: .venv/.dev
	$(BIN)/pytest -q -n 2 --dist loadfile

test-lowest: .venv/.dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv/lowest --resolution lowest-direct --editable '.[dev]'
	LEANFIT_CACHE=$(CURDIR)/.venv/lowest/cache .venv/lowest/bin/pytest -q -n 2 --dist loadfile

windows: .venv/.dev
	$(BIN)/python packaging/windows/build.py

test-windows: windows
	$(BIN)/pytest -q packaging/windows

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	$(BIN)/python -m benchmarks

bench-quick: .venv/.dev
	$(BIN)/python -m benchmarks --quick

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	$(BIN)/python -m compileall -q src
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	$(BIN)/python -m compileall -q src
	touch $@ .venv/.product
