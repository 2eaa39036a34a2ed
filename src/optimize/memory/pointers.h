// Alias analysis: which object a pointer points into, and which instructions may touch some bytes.
//
// Pointers are integers here, so the way back to an object follows only the sums that are marked as
// addresses, constant offsets, selects and block parameters. Any other use of a pointer lets its object
// escape, as does storing it. A pointer that comes from memory or from a call cannot point to an object that
// has not escaped.
#pragma once

#include "ir/control_flow.h"
#include "optimize/program.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace pleat::optimize {

struct Origin {
  enum class Kind : uint8_t {
    Unset,
    Any,
    Foreign,   ///< Some object that has escaped.
    Parameter, ///< `id` is the node.
    Unique,    ///< `id` is a noalias parameter, or what an allocation gave.
    Stack,     ///< `id` is the stack object.
    Symbol,    ///< `id` is a variable or a function.
  };
  Kind kind = Kind::Unset;
  uint32_t id = 0;

  bool operator==(const Origin &) const = default;
  bool is(Kind wanted) const { return kind == wanted; }
  /// Only the function itself can tell others where it is.
  bool isLocal() const { return kind == Kind::Unique || kind == Kind::Stack; }
};

/// An address as a constant distance from a base.
struct Address {
  Value base;
  uint64_t key = 0; ///< Equal for two addresses only if they have the same base.
  int64_t offset = 0;
};

/// The bytes that an access touches.
struct Location : Address {
  static constexpr uint64_t unknownSize = uint64_t{1} << 62;
  uint64_t size = unknownSize;
  Origin origin;
  uint32_t aliasClass = 0;

  /// How far the other starts after this one. They must have the same base.
  uint64_t distanceTo(const Location &other) const {
    return static_cast<uint64_t>(other.offset) - static_cast<uint64_t>(offset);
  }
  bool covers(const Location &other) const {
    return key == other.key && size != unknownSize && other.size <= size &&
           distanceTo(other) <= size - other.size;
  }
};

class Pointers {
public:
  Pointers(const Program &program, const Function &function, const ControlFlow &flow)
      : program_(program), function_(function), flow_(flow) {}

  /// Forgets the last function, and finds which of this one's objects escape. The answers then hold while
  /// values are replaced by equal ones.
  void analyze();
  /// Calls `visit` for each use by which a pointer of the function escapes. It needs no `analyze` first.
  void forEachEscape(llvm::function_ref<void(Origin)> visit);

  Type type() const { return program_.pointer; }
  Origin originOf(Value value) {
    return value.index < origins_.size() && !origins_[value].is(Origin::Kind::Unset) ? origins_[value]
                                                                                     : findOrigin(value);
  }
  Address split(Value address) const;
  Location locate(Value address, uint64_t size, uint32_t aliasClass = 0) {
    const Address parts = split(address);
    return {parts, size, originOf(parts.base), aliasClass};
  }
  /// What a Load reads, or what a Store or a transfer writes.
  Location locationOf(Value access);
  /// What a MemCopy or a MemMove reads.
  Location sourceOf(Value transfer) { return sideOf(transfer, 1); }

  bool hasEscaped(Origin origin) const;
  bool mayAlias(const Location &one, const Location &other);
  /// These two take any instruction.
  bool mayWrite(Value node, const Location &location) { return mayTouch(node, location, true); }
  bool mayRead(Value node, const Location &location) { return mayTouch(node, location, false); }
  /// Whether the bytes lie within a stack object or a variable, so that reading them cannot fault.
  bool isAlwaysThere(const Location &location) const;
  /// What the address of such bytes is sure to be aligned to.
  uint64_t alignmentOf(const Location &location) const;

private:
  Location sideOf(Value transfer, unsigned position);
  Origin findOrigin(Value value);
  Origin originOfRoot(Value value) const;
  bool mayShareObject(Origin one, Origin other) const;
  bool classesMayAlias(uint32_t one, uint32_t other);
  bool mayTouch(Value node, const Location &location, bool writes);
  bool callMayTouch(Value call, const Location &location, bool writes);
  void findEscapes(Value node, llvm::function_ref<void(Origin)> visit);
  void findEscapes(BlockId block, llvm::function_ref<void(Origin)> visit);

  const Program &program_;
  const Function &function_;
  const ControlFlow &flow_;
  IdVector<Value, Origin> origins_;
  IdVector<StackObjectId, uint8_t> hasObjectEscaped_;
  llvm::SmallDenseSet<uint32_t, 16> privateParameters_; ///< The unique ones that do not escape.
  std::vector<uint32_t> classParents_; ///< What has been asked of Module::aliasClasses, which needs a lock.
};

} // namespace pleat::optimize
