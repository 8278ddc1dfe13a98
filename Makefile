PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test lint portable schema constraints test-browser test-browser-scaled test-firefox test-scaled test-label-studio test-real-judge up

demo: $(INSTALLED)
	$(BIN)/kgaudit demo

test: $(INSTALLED)
	$(BIN)/pytest -n auto --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict services
	$(BIN)/lint-imports

# What can be checked of Windows and macOS from Linux.
portable: $(INSTALLED)
	$(BIN)/ruff check --preview --select PLW1514 services
	$(BIN)/mypy --strict --platform win32 --cache-dir .mypy_cache/win32 services
	for platform in x86_64-pc-windows-msvc aarch64-apple-darwin; do \
	  $(BIN)/uv pip compile --quiet --python-version 3.11 --python-platform $$platform --only-binary :all: \
	    -c constraints.txt pyproject.toml >/dev/null || exit; \
	done

test-browser: $(INSTALLED)
	$(BIN)/pytest -m browser

test-browser-scaled: $(INSTALLED)
	BROWSER_SERVER=scaled $(BIN)/pytest -m browser

# The pinned Playwright sends a command that Firefox ESR 153 lacks.
test-firefox: $(INSTALLED)
	$(BIN)/uv pip install --quiet --python $(BIN)/python --target .venv/firefox playwright==1.58.0
	PYTHONPATH=.venv/firefox BROWSER_ENGINE=firefox $(BIN)/pytest -m browser

test-scaled: $(INSTALLED)
	$(BIN)/pytest -m scaled

test-label-studio: $(INSTALLED)
	$(BIN)/pytest -m label_studio

# Needs llama.cpp's llama-server on PATH, and downloads a model of 270 MB.
test-real-judge: $(INSTALLED)
	$(BIN)/uv pip install --quiet --python $(BIN)/python -c constraints.txt --target .venv/real-judge gguf==0.19.0 huggingface_hub
	PYTHONPATH=.venv/real-judge $(BIN)/python -m benchmarks.real_judge

up: $(INSTALLED)
	$(BIN)/python -m deploy.local

bench-import: $(INSTALLED)
	@$(BIN)/python -m benchmarks.importing

bench-judge-peers: $(INSTALLED)
	@$(BIN)/uv pip install --quiet --python $(BIN)/python -c constraints.txt --target .venv/peers ppi-python==0.2.3
	@PYTHONPATH=.venv/peers $(BIN)/python -m benchmarks.judge_peers

bench-%: $(INSTALLED)
	@$(BIN)/python -m benchmarks.$*

schema: $(INSTALLED)
	$(BIN)/python -m kgaudit.server.write_schema api-schema

constraints: $(INSTALLED)
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate --extra dev -o constraints.txt pyproject.toml

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -c constraints.txt -e '.[dev]'
	touch $@
