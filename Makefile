BUILD := build
CMAKE_FLAGS ?=
CONFIGURE := cmake -S . -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22
AS_ONE_FILE := -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON
LIT := /usr/lib/llvm-22/bin/lit
SOURCES = $(shell git ls-files '*.cpp' '*.h' '*.c')
PYTHON = $(filter-out $(file < .ci/unchecked-python),$(shell git ls-files '*.py'))

.PHONY: all packages demo test test-long test-mips test-connex fuzz sanitize snapshots bench cliffs own-builds self-build package lint format clean

all: $(BUILD)/build.ninja
	@ninja -C $(BUILD) products

packages:
	@scripts/install-packages

# Pleat is built twice: first to take a profile, by which the second build is optimized.
$(BUILD)/pleat.profile: | packages
	$(CONFIGURE) -B $(BUILD)/training $(AS_ONE_FILE) -DPLEAT_PROFILE=take -DPLEAT_TESTS=OFF
	ninja -C $(BUILD)/training pleat
	scripts/train $(BUILD)/training/bin/pleat $@

$(BUILD)/build.ninja: | $(BUILD)/pleat.profile
	$(CONFIGURE) -B $(BUILD) $(AS_ONE_FILE) -DPLEAT_PROFILE=$(abspath $(BUILD)/pleat.profile) $(CMAKE_FLAGS)

demo: $(BUILD)/build.ninja
	@ninja -C $(BUILD) pleat
	@bench/demo.py

test: $(BUILD)/build.ninja
	@ninja -C $(BUILD)
	$(BUILD)/bin/unit-tests --gtest_brief=1
	$(BUILD)/bin/library-tests --gtest_brief=1
	$(LIT) --succinct --verbose tests/lit
	$(BUILD)/bin/pleat-target test x86-64
	$(BUILD)/bin/pleat-target test x86-64 --simulate
	$(BUILD)/bin/pleat-target test mips64
	tests/programs/llvm_folds.py
	tests/programs/x86_intrinsics.py
	tests/programs/shuffles.py
	tests/programs/rewrites.py
	tests/programs/threads.py
	tests/programs/threads.py --target mips64
	tests/programs/msa.py
	tests/programs/strict_floats.py
	tests/programs/strict_floats.py --target mips64
	tests/programs/workloads.py --target mips64 --only zlib
	tests/programs/masked.py
	tests/programs/masks.py
	tests/programs/masks.py --simulate --level avx2 --level v4-512
	tests/programs/scalar_code.py
	tests/programs/connex.py --count 30
	tests/programs/connex.py --count 30 --lanes 32
	bench/connex.py
	tests/programs/descriptions.py
	tests/programs/installed.py
	tests/programs/workloads.py
	tests/programs/random_ir.py --count 256
	tests/programs/exceptions.py --count 200
	tests/programs/mutations.py --count 40
	tests/programs/bitcode.py
	tests/programs/signatures.py --count 3
	tests/programs/ir_signatures.py
	tests/programs/vector_idioms.py --count 900
	tests/programs/llvm_settings.py
	tests/programs/llvm_inputs.py --every 12
	tests/programs/llvm_inputs.py --every 6 --target mips64
	tests/programs/llvm_objects.py --every 24
	tests/programs/stress.py --count 100
	tests/programs/torture.py --every 16
	tests/programs/csmith.py --count 40

test-long: all
	tests/programs/signatures.py --count 30
	tests/programs/llvm_inputs.py
	tests/programs/llvm_inputs.py --target mips64
	tests/programs/llvm_objects.py
	tests/programs/llvm_objects.py --target mips64
	tests/programs/stress.py --count 1000
	tests/programs/torture.py
	tests/programs/csmith.py --count 1000

# After a change to x86-64's description. Results are recorded only for the instructions that this processor has.
snapshots: $(BUILD)/build.ninja
	@ninja -C $(BUILD) pleat-target
	$(BUILD)/bin/pleat-target folds x86-64 > targets/x86-64/x86-64.folds
	$(BUILD)/bin/pleat-target test x86-64 --record
	tests/programs/llvm_settings.py --page > docs/settings.md

test-mips: all
	tests/programs/workloads.py --target mips64
	tests/programs/csmith.py --target mips64 --count 200
	tests/programs/torture.py --target mips64

test-connex: all
	tests/programs/connex.py --count 1000
	tests/programs/connex.py --count 100 --lanes 32
	tests/programs/connex.py --count 10 --lanes 1024

fuzz: all
	tests/programs/fuzz.py

# LLVM's own code is not instrumented, so what its headers poison stays so; and the commands never free their memory.
sanitize: export ASAN_OPTIONS = allow_user_poisoning=0:detect_container_overflow=0:detect_leaks=0:abort_on_error=1
sanitize: export UBSAN_OPTIONS = print_stacktrace=1:abort_on_error=1
sanitize: all
	$(CONFIGURE) -B $(BUILD)/address $(AS_ONE_FILE) -DPLEAT_SANITIZERS=address,undefined
	ninja -C $(BUILD)/address pleat pleat-sim
	tests/programs/workloads.py --pleat $(BUILD)/address/bin/pleat
	tests/programs/fuzz.py --pleat $(BUILD)/address/bin/pleat --percent 5
	$(CONFIGURE) -B $(BUILD)/thread $(AS_ONE_FILE) -DPLEAT_SANITIZERS=thread
	ninja -C $(BUILD)/thread pleat
	tests/programs/workloads.py --pleat $(BUILD)/thread/bin/pleat --test threads

bench: all
	@bench/race.py
	@bench/strict.py
	@bench/connex.py
	@bench/code_size.py --target mips64
	@ninja --quiet -C $(BUILD) jit-latency && $(BUILD)/bin/jit-latency

cliffs: all
	@bench/cliffs.py

own-builds: all
	@bench/builds.py

self-build: all
	tests/programs/self_build.py

package: all
	cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)

# clang-tidy spends most of its time in LLVM's headers, so it reads each library as one file.
lint: | packages
	clang-format-22 --dry-run --Werror $(SOURCES)
	$(CONFIGURE) -B $(BUILD)/lint --log-level=WARNING $(AS_ONE_FILE)
	run-clang-tidy-22 -p $(BUILD)/lint -quiet -config-file=.clang-tidy '^(?!.*/built_in\.cpp)'
	flake8 --max-line-length=120 $(PYTHON)
	echo $(filter-out tests/%,$(PYTHON)) | xargs -r mypy --strict --follow-imports=silent --cache-dir=$(BUILD)/mypy

format:
	clang-format-22 -i $(SOURCES)

clean:
	rm -rf $(BUILD)
