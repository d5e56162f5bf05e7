# Every target but `dev` and `c-test` makes its own virtual environment, and needs only Python and
# a C compiler.

PYTHON ?= python3
JOBS ?= $(shell nproc)

.PHONY: demo test lint format test-c test-python test-threads test-sanitized test-clang
.PHONY: test-versions fuzz dev c-test clean
.NOTPARALLEL:

export PIP_DISABLE_PIP_VERSION_CHECK := 1

demo:
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install --quiet .
	.venv-demo/bin/python examples/demo.py

# The checks

VENV ?= .venv
NUMPY ?= numpy
EXTRAS ?= test,lint
BIN := $(VENV)/bin
RUN := PATH="$(abspath $(BIN)):$$PATH"
BUILD := build/$(VENV:.%=%)
PYTEST := $(BIN)/pytest --numprocesses $(JOBS) --timeout 600 --quiet

C_FILES = $(shell find src ext tests benchmarks $(wildcard include tools) examples -name '*.[ch]')

test: lint test-c test-threads test-python

$(VENV)/ready: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet cmake ninja scikit-build-core "$(NUMPY)"
	touch $@

# Installs a wheel built with assertions on, so that the tests see what users get.
.PHONY: installed
installed: $(VENV)/ready
	$(RUN) pip install --quiet --no-build-isolation ".[$(EXTRAS)]" "$(NUMPY)" -Cbuild-dir=$(BUILD) \
		-Ccmake.define.CMAKE_C_FLAGS_RELEASE=-O1 -Ccmake.define.FRIT_SANITIZE=$(SANITIZE) \
		-Ccmake.define.FRIT_WERROR=ON

test-python: installed
	$(TEST_ENVIRONMENT) $(PYTEST)

test-c: $(VENV)/ready
	$(RUN) cmake -S . -B build/c -G Ninja -DCMAKE_BUILD_TYPE=Debug -DFRIT_PYTHON=OFF \
		-DFRIT_TESTS=ON -DFRIT_WERROR=ON -DFRIT_SANITIZE=address,undefined
	$(RUN) cmake --build build/c --target c_tests
	$(RUN) ctest --test-dir build/c --parallel $(JOBS) --timeout 300 --output-on-failure

test-threads:
	mkdir -p build
	for test in test_team test_batch; do \
		$(CC) -O1 -g -fsanitize=thread -D_GNU_SOURCE -Isrc tests/c/$$test.c src/runtime/*.c -pthread \
			-o build/$$test && build/$$test || exit 1; \
	done

lint: installed
	@$(BIN)/clang-format --dry-run --Werror $(C_FILES)
	$(BIN)/ruff check --quiet
	$(BIN)/ruff format --check --quiet
	$(BIN)/mypy
	find src ext -name '*.c' | xargs -n 8 -P $(JOBS) $(BIN)/clang-tidy --quiet -p $(BUILD) \
		--extra-arg=-fno-caret-diagnostics

format: installed
	@$(BIN)/clang-format -i $(C_FILES)
	$(BIN)/ruff check --select I --fix --quiet
	$(BIN)/ruff format --quiet

# Longer checks, which CI leaves out

# The Python tests, with the extension and the kernels under ASan and UBSan. Needs gcc.
test-sanitized:
	$(MAKE) test-python VENV=.venv-sanitized EXTRAS=test SANITIZE=address,undefined \
		TEST_ENVIRONMENT="LD_PRELOAD=$$(gcc -print-file-name=libasan.so) PYTHONMALLOC=malloc \
		ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
		FRIT_CC=$(abspath tests/sanitized_cc.sh)"

# The Python tests, with clang for both the extension and the kernels.
test-clang:
	CC=clang FRIT_CC=clang $(MAKE) test-python VENV=.venv-clang EXTRAS=test

test-versions:
	tests/versions.sh

# Needs clang and its libFuzzer.
FUZZ_SECONDS ?= 600
FUZZERS ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
fuzz: $(VENV)/ready
	$(RUN) cmake -S . -B build/fuzz -G Ninja -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=Debug \
		-DFRIT_PYTHON=OFF -DFRIT_FUZZERS=ON -DFRIT_SANITIZE=address,undefined,fuzzer-no-link
	$(RUN) cmake --build build/fuzz --target $(FUZZERS)
	cd build/fuzz && for name in $(FUZZERS); do mkdir -p corpus/$$name && \
		./$$name -max_total_time=$(FUZZ_SECONDS) -timeout=10 corpus/$$name \
			../../tests/$$([ $$name = fuzz_ir ] && echo c/data || echo fuzz/seeds) || exit; done

# The inner loop, with your own cmake, ninja and NumPy

BUILD_TYPE ?= Debug

# An incremental build, in place: use it with PYTHONPATH=python.
dev: build/dev/build.ninja
	@cmake --build build/dev --parallel $(JOBS) --target _core

# One C test, such as `make c-test TEST=test_settings`.
c-test: build/dev/build.ninja
	@cmake --build build/dev --parallel $(JOBS) --target $(TEST)
	@cd tests/c && ../../build/dev/$(TEST)

build/dev/build.ninja:
	cmake -S . -B build/dev -G Ninja -DCMAKE_BUILD_TYPE=$(BUILD_TYPE) -DFRIT_IN_PLACE=ON \
		-DFRIT_PYTHON=ON -DFRIT_TESTS=ON -DPython_EXECUTABLE="$$(command -v $(PYTHON))"

clean:
	rm -rf build dist .venv .venv-* python/frit/*.so
