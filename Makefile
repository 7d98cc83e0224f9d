# Every target installs what it needs. The machine needs only Python 3.11 or later, git and make.

PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
UV := .tools/uv/bin/uv
MAKEFLAGS += --no-print-directory

.PHONY: test test-kind lint demo bench crds lock

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# `make test` runs this when a Docker engine answers. pytest-kind downloads kind and kubectl into the
# working folder, and brings pykube-ng, which must stay out of .venv because kopf would log in with it.
test-kind:
	$(PYTHON) -m venv .tools/kind
	.tools/kind/bin/pip install --quiet --constraint requirements/dev.txt ".[kind]" pytest pytest-timeout trustme
	cd .tools/kind && KIND_VERSION=v0.30.0 KUBECTL_VERSION=v1.34.3 \
		bin/pytest --timeout 1200 --cluster-name releasefeed-check ../../hack/kind_check.py

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

demo: $(INSTALLED)
	@$(BIN)/python -m hack.demo $(if $(NOTES),--notes "$(patsubst ~/%,$(HOME)/%,$(NOTES))")

bench: $(INSTALLED)
	@$(BIN)/python -m hack.bench

# The chart gets copies: it cannot read outside its folder, and a symbolic link does not survive every checkout.
crds: $(INSTALLED)
	$(BIN)/python -m hack.crds
	cp $(filter-out crds/kustomization.yaml,$(wildcard crds/*.yaml)) deploy/chart/definitions/

# Keeps the versions already locked. `make lock UPGRADE=1` takes the newest.
lock: COMPILE = $(UV) pip compile pyproject.toml --quiet --universal --python-version 3.11 \
	--custom-compile-command "make lock" $(if $(UPGRADE),--upgrade)
lock: $(UV)
	$(COMPILE) --generate-hashes --output-file requirements/runtime.txt
	$(COMPILE) --extra dev --constraint requirements/runtime.txt --no-annotate --output-file requirements/dev.txt

$(INSTALLED): requirements/dev.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements/dev.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	$(BIN)/python -m compileall -q operator
	@touch $@

$(UV):
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/pip install --quiet uv
