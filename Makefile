PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
NOTEBOOKS ?= $(sort $(wildcard notebooks/*.ipynb))
MATHJAX := book/_static/mathjax/tex-svg-full.js

.PHONY: install demo test test-notebooks test-slice test-book lint book lab notebooks address \
	wheel scores spacy-model sample benchmark

install: $(VENV)/.dev

# One stamp for each extra in pyproject.toml: .dev, .book, .lab and .benchmark.
$(VENV)/.%: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(INSTALL) ".[$*]"
	touch $@

demo: $(VENV)/.dev
	$(BIN)/absa adapt sample-restaurants --source sample-gadgets --task uabsa --model t5 \
		--out runs/demo/model
	$(BIN)/absa predict runs/demo/model sample-restaurants --out runs/demo/tuples.jsonl
	$(BIN)/absa report runs/demo/tuples.jsonl --out runs/demo/report.html

# The models in the tests are small, so two workers with a thread each beat one with two.
test: $(VENV)/.dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

test-notebooks: $(VENV)/.dev
	$(BIN)/pytest --nbval --nbval-current-env $(NOTEBOOKS)

# Chapter 6 alone, on an empty cache and the first lines of a real benchmark.
test-slice: $(VENV)/.dev
	scratch=$$(mktemp -d) && trap 'rm -r "$$scratch"' EXIT && ABSA_CACHE_DIR=$$scratch \
	$(BIN)/papermill notebooks/06-final-training.ipynb "$$scratch/out.ipynb" --no-progress-bar \
		-p task aste -p source laptop14 -p target rest14 -p limit 128 -y 'epochs: [4, 2, 1]'

# Needs chromium on PATH, and npm for the maths.
test-book: book $(VENV)/.dev
	$(BIN)/pytest tests/test_book.py

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# With npm at hand the book carries its own MathJax. Without, pages fetch it from a CDN.
book: wheel $(VENV)/.book $(if $(shell command -v npm),$(MATHJAX))
	$(BIN)/python -m tools.results_page
	$(BIN)/jupyter-book build . --all --warningiserror --nitpick

$(MATHJAX):
	npm install --silent --no-save --prefix _build/node mathjax@3.2.2
	mkdir -p $(@D) && cp _build/node/node_modules/mathjax/es5/$(@F) $@

lab: $(VENV)/.lab
	$(BIN)/jupyter lab notebooks

notebooks: $(VENV)/.dev
	TQDM_DISABLE=1 HF_HUB_DISABLE_PROGRESS_BARS=1 HF_HUB_VERBOSITY=error \
	$(BIN)/python -m tools.run_notebooks $(NOTEBOOKS)

# make address URL=https://github.com/OWNER/NAME
address: $(VENV)/.dev
	$(BIN)/python -m tools.stamp_address $(URL)

# The book offers it as a download, for Colab.
wheel: $(VENV)/.book
	rm -rf build
	$(BIN)/python -m pip wheel --quiet --no-deps --wheel-dir dist .

scores: $(VENV)/.dev
	$(BIN)/python -m tools.scores
	$(BIN)/python -m tools.results_page

# conda-forge's build of en_core_web_lg. With pip alone: python -m spacy download en_core_web_lg
spacy-model: $(VENV)/.dev
	test -d $(VENV)/spacy-model/en_core_web_lg || micromamba create --yes --quiet --no-deps \
		--prefix $(abspath $(VENV))/spacy-model --channel conda-forge spacy-model-en_core_web_lg=3.8.0
	echo $(abspath $(VENV))/spacy-model > \
		"$$($(BIN)/python -c 'import site; print(site.getsitepackages()[0])')/spacy-model.pth"
	$(BIN)/python -c "import en_core_web_lg"

sample: $(VENV)/.dev
	$(BIN)/python -m tools.write_sample

benchmark: $(VENV)/.benchmark
	$(BIN)/python benchmarks/speed.py
