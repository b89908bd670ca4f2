# Paths are relative, so the checkout's path may contain spaces.
PYTHON := $(file < .python-version)
BIN := .venv/bin
UV = $(shell command -v uv >/dev/null && echo uv || echo .tools/bin/uv)

.PHONY: setup demo test test-all test-wheel lint constraints

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt .python-version
	@command -v $(UV) >/dev/null || { python3 -m venv .tools && .tools/bin/python -m pip install --quiet uv; }
	$(UV) venv --quiet --clear --python $(PYTHON) .venv
	$(UV) pip install --quiet --python $(BIN)/python --compile-bytecode --constraint constraints.txt --editable '.[benchmarks,celery,dev]'
	@touch $@

demo: setup
	$(BIN)/newsmill demo

test: setup
	$(BIN)/python -m pytest -m 'not slow'

test-all: test
	$(BIN)/python -m pytest -m slow

# Runs the demo from a built wheel, in a new environment outside the checkout.
test-wheel: setup
	temp_dir=$$(mktemp -d) && trap 'rm -rf "$$temp_dir"' EXIT && \
	$(UV) build --quiet --wheel --out-dir "$$temp_dir" && \
	$(UV) venv --quiet --python $(BIN)/python "$$temp_dir/venv" && \
	$(UV) pip install --quiet --python "$$temp_dir/venv" --compile-bytecode --constraint constraints.txt "$$temp_dir"/*.whl && \
	cd "$$temp_dir" && venv/bin/newsmill demo --home demo && \
	AIRFLOW_HOME="$$temp_dir/airflow" venv/bin/airflow plugins --output json | grep -q /newsmill && \
	ls venv/lib/*/site-packages/newsmill-*/licenses/NOTICE venv/lib/*/site-packages/newsmill-*/licenses/docs/models/lemmas.md && \
	ls venv/lib/*/site-packages/newsmill_ui/templates/base.html venv/lib/*/site-packages/newsmill_ui/static/corpus.css

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

constraints:
	$(UV) pip compile --quiet --upgrade --universal --all-extras --python-version $(PYTHON) --no-header --no-annotate pyproject.toml --output-file constraints.txt
