PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
READY = $(VENV)/.ready
SOURCE = beetsplug metalcore_model rebuild benchmarks demo.py

.PHONY: test test-browser test-other-cpu demo accuracy model benchmark clean

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	@# radon's rank D starts at a complexity of 21, and grep fails if it lists nothing.
	! $(BIN)/radon cc --show-closures -s -n D $(SOURCE) | grep .
	$(BIN)/pytest -q -n auto

# Needs chromium on PATH.
test-browser: $(READY)
	$(BIN)/pip install -q --group browser
	$(BIN)/pytest -q tests/browser

# Needs x86-64. Another processor's arithmetic shows a test that a tie or a last digit
# decides.
test-other-cpu: $(READY)
	OPENBLAS_CORETYPE=Nehalem $(BIN)/pytest -q -n auto tests/library

# Through the environment, so that a folder's name is never read as shell code.
export MUSIC CORPUS COLLECTIONS

demo: $(READY)
	@$(BIN)/python demo.py "$${MUSIC:-samples}"

# Without CORPUS or COLLECTIONS, the figures that need it are left out.
accuracy: $(READY)
	$(if $(CORPUS),$(BIN)/python -m rebuild.accuracy "$$CORPUS")
	$(if $(CORPUS),$(BIN)/python -m rebuild.own_library "$$CORPUS")
	$(BIN)/python -m rebuild.verdicts $(if $(COLLECTIONS),"$$COLLECTIONS")

model: $(READY)
	$(BIN)/python -m rebuild.shipped "$${CORPUS:?say where the corpus is, as CORPUS=folder}"

benchmark: $(READY)
	$(BIN)/python -m benchmarks $(ONLY)

clean:
	rm -rf $(VENV) build dist

$(READY): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q --upgrade "pip>=25.1"
	$(BIN)/pip install -q --editable . --group dev
	touch $@
