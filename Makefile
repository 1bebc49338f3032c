PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
DEMO := $(BIN)/lookalike --index build/demo.index

.PHONY: demo test lint wheel-check benchmark

demo: $(VENV)/.product
	$(BIN)/python scripts/draw_examples.py build/examples
	$(DEMO) search build/examples/harbor/harbor-2.jpg build/examples --top 6 --sheet build/demo.png
	@echo "Those results are drawn in build/demo.png. For the page: $(DEMO) serve"

test: $(VENV)/.development
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto  # a process a core, so more threads only spin

lint: $(VENV)/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: $(VENV)/.development
	$(BIN)/python -m scripts.check_install

benchmark: $(VENV)/.peers
	$(BIN)/python -m benchmarks $(ONLY)

$(VENV)/.product: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.development: $(VENV)/.product
	$(BIN)/python -m pip install --quiet --editable ".[neural,cluster,report]" --group dev
	touch $@

$(VENV)/.peers: $(VENV)/.development
	$(BIN)/python -m pip install --quiet --group peers
	touch $@
