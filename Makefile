PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test lint model

demo: .venv/installed
	$(BIN)/chartkit generate sample_songs/neon-tide.ogg --out build/demo --force
	$(BIN)/chartkit preview build/demo/neon-tide.chart.json --difficulty medium --to 0:20

test: .venv/installed-dev
	$(BIN)/pytest -q --numprocesses 2 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# See docs/model.md.
model: .venv/installed
	test -d "$(CORPUS)"
	$(BIN)/python -m pip install --quiet --editable ".[train]"
	$(BIN)/python -m tools.render build/rendered
	$(BIN)/python -m tools.train "$(CORPUS)" build/rendered

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed
