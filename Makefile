PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: install demo test lint book benchmark

install: $(VENV)/.dev

# One stamp for each extra in pyproject.toml: .dev, .book and .benchmark.
$(VENV)/.%: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(INSTALL) ".[$*]"
	touch $@

demo: $(VENV)/.dev
	$(BIN)/absa adapt sample-restaurants --source sample-gadgets --epochs 8,8,4 --out runs/demo/model

# The models in the tests are small, so two workers with a thread each beat one with two.
test: $(VENV)/.dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

book: $(VENV)/.book
	$(BIN)/jupyter-book build . --warningiserror --nitpick

benchmark: $(VENV)/.benchmark
	$(BIN)/python benchmarks/speed.py
