PYTHON ?= python3.11
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder
TORCH := $(shell grep '^torch==' requirements.lock)

.PHONY: install demo test test-all lint lock

install: .venv/installed

# PyPI's Linux build of torch brings gigabytes of CUDA, so a machine with no GPU takes the CPU build.
.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	if [ "$$(uname)" = Linux ] && ! nvidia-smi >/dev/null 2>&1; then \
	    $(PIP) --no-deps '$(TORCH)+cpu' 2>/dev/null || \
	    $(PIP) --no-deps '$(TORCH)+cpu' --index-url https://download.pytorch.org/whl/cpu; \
	fi
	$(PIP) --constraint requirements.lock --editable '.[dev]'
	$(BIN)/python -m compileall -q src deployments flows tasks
	touch $@

demo: install
	$(BIN)/cloudir demo

test: install
	$(PYTEST) -m 'not opt_in and not slow'

test-all: install
	$(PYTEST)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock:
	$(BIN)/python -m pip freeze --exclude-editable | sed 's/+cpu$$//' > requirements.lock
