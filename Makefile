BUILD := build
CMAKE_FLAGS ?=
CONFIGURE := cmake -S . -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22
AS_ONE_FILE := -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON
COMMAND_ONLY := -DPLEAT_TESTS=OFF -DPLEAT_INSTALL=OFF
SOURCES = $(shell git ls-files '*.cpp' '*.h' '*.c')
PYTHON = $(filter-out $(file < .ci/unchecked-python),$(shell git ls-files '*.py'))

# The files whose code the profile describes, each with its digest.
DIGESTS := find src targets tools -name '*.cpp' -o -name '*.h' -o -name '*.def' | LC_ALL=C sort | xargs sha1sum

SHELL := bash
.SHELLFLAGS := -e -o pipefail -c
.PHONY: all profile packages build-packages demo test test-long test-aarch64 test-mips test-riscv test-connex \
        test-debugger test-optimizer fuzz sanitize prove snapshots listings bench cliffs own-builds self-build package lint format clean

all: $(BUILD)/configured
	@ninja -C $(BUILD) products
	@if grep -q '^PLEAT_PROFILE:.*/pleat.profile$$' $(BUILD)/CMakeCache.txt && \
	    ! $(DIGESTS) | diff - $(BUILD)/pleat.profile.sources > /dev/null; then \
	  echo 'The profile is stale: the sources have changed since it was taken, so Pleat may compile more slowly.'; \
	  echo 'Run `make profile` to take it again.'; \
	fi

profile:
	rm -f $(BUILD)/pleat.profile $(BUILD)/configured
	$(MAKE) all

packages: | build-packages
	@scripts/install-packages all

build-packages:
	@scripts/install-packages build

# Pleat is built twice: first to take a profile, by which the second build is optimized.
$(BUILD)/pleat.profile: | build-packages
	$(CONFIGURE) -B $(BUILD)/training $(AS_ONE_FILE) -DPLEAT_PROFILE=take $(COMMAND_ONLY)
	ninja -C $(BUILD)/training pleat
	$(DIGESTS) > $@.sources
	scripts/train $(BUILD)/training/bin/pleat $@

# The folder is configured once, so that options given to cmake afterwards stay.
$(BUILD)/configured: | $(BUILD)/pleat.profile
	$(CONFIGURE) -B $(BUILD) $(AS_ONE_FILE) -DPLEAT_PROFILE=$(abspath $(BUILD)/pleat.profile) \
	  -DPLEAT_TESTS=ON -DPLEAT_INSTALL=ON $(CMAKE_FLAGS)
	@touch $@

# The demo takes the build that is there. In a fresh checkout it builds only the pleat command, once, at -O1.
demo:
	@scripts/install-packages demo
	@test -f $(BUILD)/build.ninja || $(CONFIGURE) -B $(BUILD) $(AS_ONE_FILE) $(COMMAND_ONLY) \
	  -DCMAKE_BUILD_TYPE=Quick -DCMAKE_CXX_FLAGS_QUICK=-O1 $(CMAKE_FLAGS)
	@ninja -C $(BUILD) pleat
	@bench/demo.py

# `make test LABEL=lit` runs the tests of one label, and `make test TEST=torture` one test. Both are patterns.
test: $(BUILD)/configured | packages
	@ninja -C $(BUILD)
	@tests/run.py --build $(BUILD) $(if $(LABEL),-L '^($(LABEL))$$') $(if $(TEST),-R '^($(TEST))$$')

test-long test-aarch64 test-mips test-riscv test-connex test-debugger test-optimizer fuzz sanitize prove snapshots \
  bench cliffs own-builds self-build package: | packages

test-long: all
	tests/programs/chained_passes.py $$(bench/workloads.py --only lua --only zlib --only containers)
	tests/programs/signatures.py --count 30
	tests/programs/llvm_inputs.py
	tests/programs/llvm_inputs.py --target mips64
	tests/programs/llvm_objects.py
	tests/programs/llvm_objects.py --target mips64
	tests/programs/stress.py --count 1000
	tests/programs/torture.py
	tests/programs/csmith.py --count 1000

prove: all
	tests/programs/proofs.py --fresh

# After a change to a description. Results are recorded only for the instructions that this processor has.
snapshots: $(BUILD)/configured
	@ninja -C $(BUILD) pleat-target
	for target in x86-64 aarch64 mips64 riscv riscv32 bpf connex; do $(BUILD)/bin/pleat-target prove $$target --record; done
	$(BUILD)/bin/pleat-target folds x86-64 > targets/x86-64/x86-64.folds
	$(BUILD)/bin/pleat-target test x86-64 --record
	tests/programs/llvm_settings.py --page > docs/settings.md

# After a change to a pass. Read the difference in tests/lit/passes before you commit it.
listings: $(BUILD)/configured
	@ninja -C $(BUILD) pleat
	scripts/update_listings.py

test-aarch64: all
	tests/programs/workloads.py --target aarch64
	tests/programs/signatures.py --target aarch64 --count 30
	tests/programs/ir_signatures.py --target aarch64 --count 1200
	tests/programs/llvm_inputs.py --target aarch64
	tests/programs/llvm_objects.py --target aarch64
	tests/programs/torture.py --target aarch64
	tests/programs/csmith.py --target aarch64 --count 500
	tests/programs/random_ir.py --target aarch64
	tests/programs/exceptions.py --target aarch64 --count 1000
	tests/programs/stress.py --target aarch64 --count 500

test-mips: all
	tests/programs/workloads.py --target mips64
	tests/programs/csmith.py --target mips64 --count 200
	tests/programs/torture.py --target mips64

test-riscv: all
	tests/programs/workloads.py --target riscv
	tests/programs/ir_signatures.py --target riscv --count 1200
	tests/programs/llvm_inputs.py --target riscv
	for target in riscv riscv32; do \
	  tests/programs/signatures.py --target $$target --count 30; \
	  tests/programs/torture.py --target $$target; \
	  tests/programs/csmith.py --target $$target --count 500; \
	  tests/programs/random_ir.py --target $$target; \
	  tests/programs/stress.py --target $$target --count 500; \
	done

test-connex: all
	tests/programs/connex.py --count 1000
	tests/programs/connex.py --count 100 --lanes 32
	tests/programs/connex.py --count 10 --lanes 1024

test-debugger: all
	tests/programs/debugger.py --count 500
	tests/programs/debugger.py --count 50 --target aarch64
	tests/programs/debugger.py --count 50 --target riscv

test-optimizer: all
	tests/programs/torture.py --optimize
	tests/programs/torture.py --optimize --c++
	tests/programs/csmith.py --optimize --count 5000
	tests/programs/loop_nests.py --count 10000
	tests/programs/vector_loops.py --count 20000
	tests/programs/torture.py --vect
	for target in aarch64 mips64; do \
	  tests/programs/vector_loops.py --target $$target --count 2000; \
	  tests/programs/torture.py --vect --target $$target --every 3; \
	done
	tests/programs/exceptions.py --optimize --count 2000
	tests/programs/debugger.py --count 100 --clang-flags='-O2 -Xclang -disable-llvm-passes' --flags=--optimize
	for target in aarch64 riscv riscv32 mips64; do \
	  tests/programs/torture.py --optimize --target $$target --every 8; \
	  tests/programs/csmith.py --optimize --target $$target --count 50; \
	  tests/programs/loop_nests.py --target $$target --count 300; \
	done
	for target in aarch64 riscv; do tests/programs/exceptions.py --optimize --target $$target; done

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

# `make bench AGAINST=PATH` races only the compile time of this build against another pleat's.
bench: all
ifdef AGAINST
	@bench/race.py --against $(AGAINST)
else
	@ninja --quiet -C $(BUILD) jit-latency
	@mkdir -p $(BUILD)/race
	@{ bench/race.py; bench/optimizer.py; bench/strict.py; \
	   bench/emulated.py --target aarch64; bench/emulated.py --target riscv; \
	   bench/code_size.py --target mips64; bench/connex.py; $(BUILD)/bin/jit-latency; echo; bench/cliffs.py --debug; \
	 } | tee $(BUILD)/race/results.md
endif

cliffs: all
	@status=0; for flags in -O2 --optimize; do echo "With $$flags"; bench/cliffs.py --flags=$$flags || status=1; done; \
	 exit $$status

own-builds: all
	@bench/builds.py
	@bench/builds.py --optimize

self-build: all
	tests/programs/self_build.py
	tests/programs/self_build.py --optimize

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
