PYTHON ?= python3
BUILD_TYPE ?= Debug
JOBS ?= 2

PYTHON_PATH := $(shell command -v $(PYTHON))
DEV := build/dev

.PHONY: dev c-test

# An incremental build with assertions, in place: use it with PYTHONPATH=python.
dev: $(DEV)/build.ninja
	@cmake --build $(DEV) --parallel $(JOBS) --target _core

# One C test, such as `make c-test TEST=test_options`.
c-test: $(DEV)/build.ninja
	@cmake --build $(DEV) --parallel $(JOBS) --target $(TEST)
	@cd tests/c && ../../$(DEV)/$(TEST)

$(DEV)/build.ninja:
	cmake -S . -B $(DEV) -G Ninja -DCMAKE_BUILD_TYPE=$(BUILD_TYPE) -DFRIT_IN_PLACE=ON \
		-DFRIT_TESTS=ON -DPython_EXECUTABLE=$(PYTHON_PATH)
