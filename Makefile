PYTHON ?= python3
BIN := .venv/bin
# Each worker has a core, so the numeric libraries get no threads of their own.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4

.PHONY: demo test test-slow verify lint docs benchmark

demo: .venv/.product
	$(BIN)/recspread run demo --out results/demo --force

# Files keep their order, or the engine's few long tests would come last and run alone.
test: .venv/.development
	$(PYTEST) -m "not slow" --dist loadfile --no-loadscope-reorder

test-slow: .venv/.development
	$(PYTEST) -m slow --dist loadfile --no-loadscope-reorder

verify: .venv/.development
	RECSPREAD_EFFORT=10 $(PYTEST) -m "slow or statistical"

lint: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python .ci/check_types_and_layers.py

docs: .venv/.product
	$(BIN)/python docs/generate.py

benchmark: .venv/.development
	$(BIN)/python benchmarks/peers.py $(EDGES)
	$(BIN)/python benchmarks/social_models.py
	$(BIN)/python benchmarks/shapes.py
	$(BIN)/python benchmarks/sweeps.py
	$(BIN)/python benchmarks/scale.py
	$(BIN)/python benchmarks/growth.py
	$(BIN)/python benchmarks/functions.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml setup.cfg | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.development: pyproject.toml setup.cfg | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/.product
