# `make` sets up what is missing and builds raw/. `make test` sets up, lints, type-checks and tests.
BIN := .venv/bin

.PHONY: all setup test test-wheel bench lock

all: setup
	@$(BIN)/retirage build

setup:
	@sh tools/setup.sh

test:
	@sh tools/setup.sh test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest -n auto --dist worksteal

test-wheel: setup
	sh tools/check_wheel.sh

bench:
	@sh tools/setup.sh bench
	$(BIN)/pytest -n auto -m corpus
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.accuracy
	$(BIN)/python -m benchmarks.accuracy designs 7
	$(BIN)/python -m benchmarks.charts
	$(BIN)/python -m benchmarks.shared
	$(BIN)/python -m benchmarks.published
	$(BIN)/python -m benchmarks.published altered
	$(BIN)/python -m benchmarks.published composed
	$(BIN)/python -m benchmarks.published speed
	$(BIN)/python -m benchmarks.facsimile
	$(BIN)/python -m benchmarks.corrector

# After a change to the dependencies in pyproject.toml. Needs uv.
LOCK := uv pip compile pyproject.toml --quiet --universal --python-version 3.10 --no-annotate --no-header
lock:
	$(LOCK) --extra dev -c tools/lock/limits.txt -o requirements-dev.lock
	$(LOCK) -c requirements-dev.lock --excludes tools/lock/unused.txt -o requirements.lock
