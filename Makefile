PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test test-slow lint bench

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/shapes sweep vipgan-ablation

test: install
	$(BIN)/pytest

test-slow: install
	$(BIN)/pytest -m slow

# pyrender pins a PyOpenGL that cannot use OSMesa, so that is replaced afterwards.
bench: install
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[bench]'
	$(BIN)/python -m pip install --quiet --no-warn-conflicts --upgrade PyOpenGL
	$(BIN)/python -m benchmarks $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
