BUILD := build
CMAKE_FLAGS ?=
LIT := /usr/lib/llvm-22/bin/lit
SOURCES = $(shell git ls-files '*.cpp' '*.h' '*.c')

.PHONY: all packages demo test bench lint format clean

all: $(BUILD)/build.ninja
	@ninja -C $(BUILD) pleat pleat-sim

packages:
	@scripts/install-packages

$(BUILD)/build.ninja: | packages
	cmake -S . -B $(BUILD) -G Ninja -DCMAKE_BUILD_TYPE=Release \
	  -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 $(CMAKE_FLAGS)

demo: all
	@bench/demo.py

test: $(BUILD)/build.ninja
	@ninja -C $(BUILD)
	$(BUILD)/bin/unit-tests --gtest_brief=1
	$(LIT) --succinct --verbose tests/lit
	tests/programs/rewrites.py
	tests/programs/threads.py
	tests/programs/masked.py
	tests/programs/descriptions.py
	tests/programs/workloads.py
	tests/programs/csmith.py --count 200

bench: all
	@bench/race.py

lint: $(BUILD)/build.ninja
	clang-format-22 --dry-run --Werror $(SOURCES)
	run-clang-tidy-22 -p $(BUILD) -quiet '^$(CURDIR)/(src|targets|tests|tools)/'

format:
	clang-format-22 -i $(SOURCES)

clean:
	rm -rf $(BUILD)
