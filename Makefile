PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
INSTALLED := $(VENV)/installed
PIP_INSTALL ?= $(BIN)/python -m pip install --disable-pip-version-check
PYODIDE := $(VENV)/pyodide
# One more than the cores, since many tests wait on a kernel or a browser.
WORKERS ?= $(shell echo $$(($$(getconf _NPROCESSORS_ONLN) + 1)))
export PATH := $(BIN):$(PATH)

.PHONY: demo practice lint quick test thorough ranges bench hub refresh messages pins

demo: $(INSTALLED)
	$(BIN)/regcourse demo --replace

practice: $(INSTALLED)
	$(BIN)/regcourse lab --practice

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check --exclude release .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

quick: lint
	$(BIN)/pytest -n auto -m "not slow" tests

# Without npm, the site is not tried in a browser.
test: lint $(if $(shell command -v npm),$(PYODIDE)/installed)
	command -v chromium || command -v google-chrome || $(BIN)/playwright install chromium
	$(BIN)/pytest -n $(WORKERS) -m "not thorough"

thorough: test ranges
	$(BIN)/pytest -n auto -m thorough tests

# The oldest and the newest versions that pyproject.toml allows must mark the demo as the pinned ones do.
ranges: $(INSTALLED)
	$(PIP_INSTALL) --quiet uv
	$(BIN)/python tests/ranges_check.py

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks $(PARTS)

# Needs root, to make three accounts: see docs/jupyterhub.md.
hub: $(INSTALLED)
	PYTHONPATH=tests/shared $(BIN)/python tests/hub_check.py

# After editing source/: store the outputs, which nbval compares and lessons show, and rebuild release/.
refresh: $(INSTALLED)
	$(BIN)/ruff format source
	$(BIN)/jupyter nbconvert --execute --inplace --log-level WARN --coalesce-streams \
		--ExecutePreprocessor.record_timing=False --ExecutePreprocessor.store_widget_state=False source/*/*.ipynb
	$(BIN)/regcourse build

# After adding or rewording a message, or editing a catalogue. A new language starts as a copy of fr.po.
messages: $(INSTALLED)
	$(BIN)/pybabel -q extract -F pyproject.toml --add-location=file --sort-by-file --project=regression-course \
		--version="" -o $(VENV)/messages.pot src
	for po in src/regression_language/locale/*.po; do \
		$(BIN)/pybabel -q update --no-fuzzy-matching --ignore-obsolete --ignore-pot-creation-date --width 110 \
			-i $(VENV)/messages.pot -l $$(basename $$po .po) -o $$po && \
		$(BIN)/pybabel -q compile -i $$po -o $${po%.po}.mo || exit 1; done

# Needs uv. jsonschema does without rfc3987-syntax and its parser, which add over a second to each start of Jupyter or nbgrader.
pins:
	echo "# The versions that make demo and make test install. Regenerate with make pins." > requirements.txt
	uv pip compile --quiet --universal --python-version 3.11 --fork-strategy fewest --no-header --no-annotate \
		--no-emit-package rfc3987-syntax --no-emit-package lark --extra test pyproject.toml >> requirements.txt

# Bytecode is compiled on every core, where pip uses one. Some libraries ship files that are not meant to compile.
$(INSTALLED): pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11" * (sys.version_info < (3, 11)) or 0)'
	$(PYTHON) -m venv $(VENV)
	$(PIP_INSTALL) --quiet --no-deps --no-compile -r requirements.txt
	$(PIP_INSTALL) --quiet --no-deps --editable .
	$(BIN)/python -m compileall -qq -j 0 $(VENV)/lib src regression_helpers || true
	touch $@

# The version is the one that jupyterlite-pyodide-kernel expects.
$(PYODIDE)/installed: tests/fixtures/pyodide-wheels.txt $(INSTALLED)
	rm -rf $(PYODIDE)
	npm install --loglevel=error --no-audit --no-fund --no-save --ignore-scripts --prefix $(PYODIDE) pyodide@314.0.8 axe-core@4.10.3
	$(BIN)/python -m pip download --quiet --disable-pip-version-check --no-deps --only-binary :all: \
		--python-version 3.14 --platform pyemscripten_2026_0_wasm32 --dest $(PYODIDE) -r $<
	touch $@
