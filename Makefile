# Every target installs what it needs into .venv, at the versions in constraints.txt.
# To use an environment that is already active (conda), pass VENV= to make.
PYTHON ?= python3
VENV ?= .venv
BIN := $(if $(VENV),$(abspath $(VENV))/bin/)
needs = $(if $(VENV),$(addprefix $(VENV)/.has-,$(1)))

# Notebook kernels must start from the same environment, and one BLAS thread each is fastest.
export PATH := $(if $(VENV),$(BIN):)$(PATH)
export OMP_NUM_THREADS := 1
export OPENBLAS_NUM_THREADS := 1

NOTEBOOKS ?= $(sort $(wildcard notebooks/*.ipynb))

.PHONY: book test test-site lint refresh bench pdf lab serve pins clean
.NOTPARALLEL:

book: $(call needs,data book)
	$(BIN)jupyter-book build . -W --keep-going -n --all

test: $(call needs,data book test)
	$(BIN)python -m pytest --nbval --nbval-current-env -n 2 --dist loadscope \
		--ignore tests/site $(NOTEBOOKS) tests

lint: $(call needs,data book test lint)
	$(BIN)ruff check .
	$(BIN)ruff format --check .
	$(BIN)mypy

refresh: $(call needs,data book)
	$(BIN)python tests/refresh.py $(NOTEBOOKS)

bench: $(call needs,bench)
	$(BIN)python tests/benchmark.py

lab: $(call needs,data lab)
	$(BIN)jupyter lab notebooks

pins:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --upgrade \
		--no-header --no-annotate --quiet --output-file constraints.txt

clean:
	rm -rf _build

ifneq ($(VENV),)
$(VENV)/.created:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Python 3.11 or later is needed: choose it with make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/.has-%: pyproject.toml constraints.txt | $(VENV)/.created
	$(BIN)python -m pip install --quiet --constraint constraints.txt --editable ".[$*]"
	@touch $@
endif
