PYTHON ?= python3
PORT ?= 8000
BIN = .venv/bin
# Only `make lint` needs Node.js. Biome has no dependencies, so this pin needs no lock file.
BIOME = npx --yes @biomejs/biome@2.6.12

.PHONY: install models run test lint pins

install: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

models: install
	$(BIN)/pip install --quiet --requirement requirements-models.txt

run: install
	$(BIN)/trustsurvey demo --port $(PORT)

test: install
	$(BIN)/pytest --numprocesses auto

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIOME) lint --error-on-warnings

# Needs uv. Its lock file records the registry that it used, so only the export is kept.
pins:
	uv export --quiet --no-hashes --no-emit-project --no-header --no-annotate --output-file requirements.txt
	rm uv.lock
