PYTHON_VERSION := $(shell cat .python-version)
BIN := .venv/bin
LOCK := requirements.lock
BUILT := transcribe/static/built/site.js
FRONTEND := $(shell find frontend -name node_modules -prune -o -type f -print)
MESSAGES := $(patsubst %.po,%.mo,$(wildcard transcribe/locale/*/LC_MESSAGES/*.po))
MFA_HOME := $(or $(DOSLOVA_MFA),$(CURDIR)/.cache/mfa)
CONDA ?= $(firstword $(foreach name,micromamba mamba conda,$(shell command -v $(name))))

.PHONY: run test test-model cluster lint lint-python lint-frontend verify setup lock upgrade messages wheel mfa services services-stop

run: setup
	$(BIN)/doslova serve --demo $(ARGS)

# Browser tests share a database that the others would clear, so they run in a separate command.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest
PARALLEL := --numprocesses 2 --dist worksteal

test: lint test-model
	cd frontend && npm test
	$(PYTEST) $(PARALLEL) --ignore tests/browser -m "not (verify or alone)"
	$(PYTEST) $(PARALLEL) tests/browser -m "not (verify or alone)"
	$(PYTEST) -m "alone and not verify"

# The tests would train it themselves. With `make --jobs 2`, it is done while mypy runs.
test-model: setup
	$(BIN)/python -c "from tests.tiny_aligner import get_tiny_model_directory; get_tiny_model_directory()"

cluster: setup services
	DOSLOVA_TEST_CLUSTER=1 $(PYTEST) $(PARALLEL) tests/transcribe $(ARGS)
	DOSLOVA_TEST_CLUSTER=1 $(PYTEST) tests/browser $(ARGS)

lint: lint-python lint-frontend

lint-python: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	DOSLOVA_DATA=.cache/mypy-data $(BIN)/mypy

lint-frontend: $(BUILT)
	cd frontend && npm run check

verify: setup
	$(BIN)/pytest -m verify $(ARGS)

messages: .venv/installed
	$(BIN)/python deploy/messages.py

wheel: setup
	$(BIN)/uv build --wheel --build-constraints $(LOCK)

lock: .venv/created
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version $(PYTHON_VERSION) \
		--quiet --no-annotate --custom-compile-command "make lock" --output-file $(LOCK) $(LOCK_OPTIONS)

# Locks the latest releases within the declared bounds, then lists those still held back.
upgrade: LOCK_OPTIONS := --upgrade
upgrade: lock
	cd frontend && npm update
	$(MAKE) setup
	$(BIN)/uv pip list --python $(BIN)/python --outdated
	cd frontend && { npm outdated || true; }

services:
	deploy/services start

services-stop:
	deploy/services stop

mfa: $(MFA_HOME)/bin/mfa

$(MFA_HOME)/bin/mfa: deploy/mfa.yml
	$(if $(CONDA),,$(error MFA needs micromamba, mamba or conda on the PATH))
	$(CONDA) env create --yes --quiet --prefix $(MFA_HOME) --file $<
	touch $@

setup: .venv/installed $(BUILT) $(MESSAGES)

.venv/created: .python-version
	@python=$$(deploy/find-python $(PYTHON_VERSION) $(PYTHON)) && "$$python" -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --constraint $(LOCK) uv
	touch $@

# As constraints, the locked CUDA packages are installed only if the selected torch build needs them.
.venv/installed: pyproject.toml $(LOCK) .venv/created
	$(BIN)/uv pip install --python $(BIN)/python --exact --constraints $(LOCK) \
		--build-constraints $(LOCK) --editable '.[dev]'
	touch $@

frontend/node_modules/.package-lock.json: frontend/package-lock.json
	cd frontend && npm ci

$(BUILT): frontend/node_modules/.package-lock.json $(FRONTEND)
	cd frontend && npm run build

%.mo: %.po | .venv/installed
	$(BIN)/pybabel --quiet compile --input-file $< --output-file $@
