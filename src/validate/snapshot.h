// The live code of a Sketch, with everything that its meaning depends on and nothing else. It refers to no
// target, so equal code has one digest whatever the target and the features were.
#pragma once

#include "validate/sketch.h"

namespace pleat::validate {

struct Snapshot {
  /// A node. Operands are positions in `steps`. A blockless node is repeated before each of its uses.
  struct Step {
    /// What a Permute has in place of a source byte.
    static constexpr int32_t zeroByte = -1, anyByte = -2;
    /// How a Permute narrows the lanes of its operands first. See Permutation::packedBytes.
    enum Packing : uint16_t { PackedBytes = 0xff, PacksSigned = 1 << 8, Saturates = 1 << 9 };

    Op op;
    uint16_t flags; ///< The node's, or a Permute's Packing.
    Type type;
    llvm::SmallVector<uint32_t, 3> operands = {};
    /// A Shuffle's lanes, a Permute's bytes, a Reduce's operation, or a StackAddress's object and offset.
    /// A Lookup by constant indices is kept as a Permute, and a pooled constant as an object.
    std::vector<int32_t> details = {};
    llvm::APInt bits{1, 0}; ///< A Constant's element, or all the lanes of Data.
  };
  struct Edge {
    uint32_t to;
    llvm::SmallVector<uint32_t> arguments = {};
  };
  struct Block {
    Range parameters, code; ///< In `steps`. The code ends with the terminator.
    std::vector<Edge> successors = {};
  };
  struct Object {
    uint32_t size, alignment;
    std::vector<uint8_t> contents = {}; ///< Empty unless it is constant.
  };

  std::vector<Step> steps;
  std::vector<Block> blocks;   ///< The entry comes first, and the block of the results last.
  std::vector<Object> objects; ///< Those of Sketch::memory come first.
  uint32_t inputBlock = 0;
  bool isStrict = false;
  uint64_t digest = 0;

  std::span<const Step> inputs() const { return blocks[inputBlock].parameters.of(steps); }
  std::span<const Step> results() const { return blocks.back().parameters.of(steps); }
  /// For a case as it was drawn: its first result or its last store, as in "udiv(i32 $a, 7)".
  std::string formula() const;
};

/// "$a", "$b" and so on.
std::string nameOfInput(size_t position);

/// Nothing if the code has an operation whose meaning is not known.
std::optional<Snapshot> takeSnapshot(const Sketch &sketch);

} // namespace pleat::validate
