# Conveniences for a checkout; each installs the Debian packages that it lacks.
# Users and packagers need only CMake: see the README.
BUILD ?= build
PYTHON ?= /usr/bin/python3
TOOLS = $(BUILD)/lint-tools/bin
TEST_PYTHON = $(BUILD)/test-tools/bin/python
BIOME = $(BUILD)/biome/bin/biome
CUDAS = $(BUILD)/cuda-12.9 $(BUILD)/cuda-13.1 $(BUILD)/cuda-13.2
PYTHONS = $(BUILD)/python-3.9 $(BUILD)/python-3.14t
CONTAINERS = $(BUILD)/apptainer $(BUILD)/sysroot-2.17 $(BUILD)/sysroot-2.28
PYTEST = EAVES_BUILD=$(abspath $(BUILD)) $(TEST_PYTHON) -m pytest
# PYTEST_OPTIONS may pick tests of one kind only.
NONE_CHOSEN = [ $$? = 5 -a -n "$(PYTEST_OPTIONS)" ]
C_FILES = $(shell find include src tests bench examples -name fortran -prune -o \( -name '*.[ch]' -o -name '*.cpp' -o -name '*.cu' \) -print)

# Open MPI refuses root, as in a container, unless told twice.
export OMPI_ALLOW_RUN_AS_ROOT = 1
export OMPI_ALLOW_RUN_AS_ROOT_CONFIRM = 1

.PHONY: all demo test test-stacks soak dist test-dist test-gpu gpu-kit fuzz bench lint format downloads clean
.NOTPARALLEL:

all: packages-build
	cmake -B $(BUILD) $(if $(wildcard $(BUILD)/CMakeCache.txt),,-G Ninja) $(OPTIONS) --log-level=WARNING
	cmake --build $(BUILD)

packages-%:
	@scripts/install-packages $*

demo: packages-demo all
	scripts/demo $(BUILD)

test: OPTIONS = -D EAVES_UNIT_TESTS=ON
test: packages-test all $(BUILD)/test-tools/installed $(BUILD)/julia $(PYTHONS) $(CUDAS) $(CONTAINERS) $(BUILD)/llvm-19
	cmake --build $(BUILD) --target enlarge
	ctest --test-dir $(BUILD)/tests/unit --output-on-failure --no-tests=error
	$(PYTEST) -m untimed --numprocesses 3 --dist loadgroup $(PYTEST_OPTIONS) || $(NONE_CHOSEN)
	$(PYTEST) -m 'not untimed' $(PYTEST_OPTIONS) || $(NONE_CHOSEN)

test-stacks: packages-stacks all $(BUILD)/test-tools/installed
	PYTEST_OPTIONS="$(PYTEST_OPTIONS)" scripts/test-stacks $(BUILD) $(STACKS)

SEED ?= $(shell date +%s)
soak: OPTIONS = -D EAVES_UNIT_TESTS=ON
soak: packages-test all $(BUILD)/test-tools/installed
	scripts/soak $(BUILD) $(SEED) $(SOAK)

dist: packages-test $(BUILD)/dist-tools
	scripts/dist $(BUILD)

test-dist: dist all $(BUILD)/test-tools/installed
	$(PYTEST) tests/packages $(PYTEST_OPTIONS)

# These install nothing. The kit is for a GPU's machine that lacks the packages to build eaves.
test-gpu:
	[ -d $(BUILD)/gpu-kit ] || { cmake -B $(BUILD) --log-level=WARNING && cmake --build $(BUILD) --parallel; }
	python3 tests/gpu/run.py $(firstword $(wildcard $(BUILD)/gpu-kit) $(BUILD))

gpu-kit: all
	scripts/gpu-kit $(BUILD)

FUZZ_SECONDS ?= 60
fuzz: packages-test all
	scripts/fuzz $(BUILD) $(FUZZ_SECONDS) $(FUZZ_TARGETS)

bench: packages-bench all $(BUILD)/test-tools/installed
	cmake --build $(BUILD) --target enlarge
	$(TEST_PYTHON) bench/run.py --build $(BUILD) $(BENCH_OPTIONS)

$(BUILD)/%-tools/installed: scripts/%-requirements.txt
	$(PYTHON) -m venv --system-site-packages $(@D)
	$(@D)/bin/pip install --quiet --requirement $<
	touch $@

# What needs no Debian package.
downloads: $(BIOME) $(BUILD)/julia $(PYTHONS) $(CUDAS) $(CONTAINERS)

# Debian has no Julia. Without micromamba, its tests are skipped.
$(BUILD)/julia:
	! command -v micromamba || micromamba create --quiet --yes --prefix $(abspath $@) --channel conda-forge julia=1.12

# Likewise skipped. A version that ends in t is free-threaded.
$(BUILD)/python-%:
	! command -v micromamba || micromamba create --quiet --yes --prefix $(abspath $@) --channel conda-forge \
	    python=$(*:t=) $(if $(filter %t,$*),python-freethreading)

# NVIDIA's own headers and libraries, which need no GPU. Likewise skipped.
$(BUILD)/cuda-%:
	! command -v micromamba || micromamba create --quiet --yes --prefix $(abspath $@) --channel conda-forge \
	    cuda-version=$* cuda-cupti-dev cuda-cudart-dev cuda-nvtx-dev cuda-driver-dev cuda-crt-dev_linux-64

# For containers, and the glibc of their images. Likewise skipped.
$(BUILD)/apptainer:
	! command -v micromamba || micromamba create --quiet --yes --prefix $(abspath $@) --channel conda-forge apptainer=1.4

$(BUILD)/sysroot-%:
	! command -v micromamba || micromamba create --quiet --yes --prefix $(abspath $@) --channel conda-forge sysroot_linux-64=$*

# A compiler and libraries for glibc 2.28.
$(BUILD)/dist-tools:
	micromamba create --quiet --yes --prefix $(abspath $@) --channel conda-forge gcc_linux-64=14 gxx_linux-64=14 \
	    sysroot_linux-64=2.28 elfutils libsqlite jansson zlib yaml libhwloc liblzma-devel libxml2-devel pkg-config patchelf

$(BUILD)/llvm-19:
	scripts/unpack-packages $@ clang-19 clang-tools-19 libclang-cpp19 libclang-common-19-dev libllvm19 libomp-19-dev libomp5-19

$(BIOME):
	micromamba create --quiet --yes --prefix $(abspath $(BUILD)/biome) --channel conda-forge biome=2.4.10

lint: OPTIONS = -D EAVES_UNIT_TESTS=ON -D EAVES_WERROR=ON
lint: packages-lint all $(BUILD)/lint-tools/installed $(BIOME) $(BUILD)/cuda-13.1
	@clang-format --dry-run --Werror $(C_FILES)
	$(TOOLS)/ruff format --check --no-cache
	$(TOOLS)/ruff check --no-cache
	$(TOOLS)/mypy
	$(BIOME) ci --error-on-warnings
	tsc --project .
	scripts/check-layers $(BUILD)
	scripts/tidy $(BUILD)

format: packages-lint $(BUILD)/lint-tools/installed $(BIOME)
	@clang-format -i $(C_FILES)
	$(TOOLS)/ruff check --fix-only --quiet --no-cache
	$(TOOLS)/ruff format --no-cache
	$(BIOME) check --write

clean:
	rm -rf $(BUILD)
