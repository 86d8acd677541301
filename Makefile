# A front for CMake that also installs what is missing. See docs/building.md.
BUILD ?= build
CMAKE_FLAGS ?=
JOBS ?= $(shell nproc)

SHELL := /bin/bash
TOOL := $(BUILD)/bin/cuda-tidy
VENV := $(BUILD)/venv
export PATH := $(abspath $(BUILD))/conda/bin:$(PATH)

.PHONY: all demo headers test docs lint install package wheel clean
.NOTPARALLEL:

all: $(BUILD)/.configured
	cmake --build $(BUILD) -j $(JOBS) --target cuda-tidy

# Status 1 means findings, which the example is there to show.
demo: headers
	cd compile_commands_example && { "$(abspath $(TOOL))"; test $$? -eq 1; }

headers: all
	scripts/cuda-headers.sh $(BUILD)

test: headers $(VENV)/.installed
	cmake --build $(BUILD) -j $(JOBS)
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure --no-tests=error
	CUDA_TIDY_BUILD=$(BUILD) $(VENV)/bin/pytest

docs: all
	rm -f docs/checks/*.md
	$(TOOL) generate --check-pages docs/checks

lint: $(BUILD)/.configured $(VENV)/.installed
	scripts/lint.sh $(BUILD)

install: all
	cmake --install $(BUILD) --strip $(if $(PREFIX),--prefix "$(PREFIX)")

package: all
	cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)/package
	mkdir -p dist && cp $(BUILD)/package/cuda-tidy*.* dist

wheel: $(BUILD)/.configured $(VENV)/.installed
	scripts/wheel.sh $(BUILD)

clean:
	rm -rf $(BUILD) $(BUILD)-wheel dist

$(BUILD)/.configured:
	scripts/configure.sh $(BUILD) $(CMAKE_FLAGS)
	touch $@

$(VENV)/.installed: tests/requirements.txt
	scripts/pip-install.sh $(VENV) -r $<
	touch $@
