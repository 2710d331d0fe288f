BIN := .venv/bin

.PHONY: demo test lint install lock openapi

# Pass options to the server as ARGS, such as: make demo ARGS="--port 8080"
demo: install
	@exec $(BIN)/evenhand serve --demo $(ARGS)

test:
	@scripts/install.sh --tests
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install:
	@scripts/install.sh

# Moves every dependency to its latest release. CUDA packages are left to torch's own metadata.
lock: install
	PATH="$$PATH:.tools/uv/bin" uv pip compile pyproject.toml --extra compare --group dev \
		--universal --no-annotate --no-header --quiet | grep -vE '^(nvidia-|cuda-|triton==)' > lock.tmp
	mv lock.tmp requirements.lock

openapi: install
	$(BIN)/python -m evenhand.service.app > openapi/openapi.json
