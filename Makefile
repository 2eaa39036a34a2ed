BUILD ?= build
CMAKE_FLAGS ?=

.PHONY: all packages clean

all: $(BUILD)/build.ninja
	@ninja -C $(BUILD) pleat

packages:
	@scripts/install-packages

$(BUILD)/build.ninja: | packages
	cmake -S . -B $(BUILD) -G Ninja -DCMAKE_BUILD_TYPE=Release \
	  -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 $(CMAKE_FLAGS)

clean:
	rm -rf $(BUILD)
