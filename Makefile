PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test test-all lint benchmark

setup: .venv/.installed

.venv/.installed: setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev,benchmark]"
	touch $@

demo: setup
	@cat examples/chat.txt
	@echo
	@$(BIN)/finds summarize examples/chat.txt

test: setup
	$(BIN)/pytest -q

# Also the tests that start several processes, download the default model's base, or need Chromium.
test-all: setup
	$(BIN)/pytest -q -m ""

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: setup
	$(BIN)/python benchmarks/speed.py --data "$(CHATS)" --meetings "$(MEETINGS)"
