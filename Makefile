# Each target first sets up .venv and R; a second call skips that.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: reproduce test lint benchmark r

reproduce: .venv/installed r
	$(BIN)/augbayes reproduce ong --out results/ong

test: .venv/installed-dev r
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed-benchmarks r
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/scaling.py

# Where R cannot be installed, the native engine still works, and the tests that need R skip (but not in CI).
r: .venv/installed
	-$(BIN)/augbayes install-r

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
