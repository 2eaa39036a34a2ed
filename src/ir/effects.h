// What an instruction does besides computing its result, and so whether it may be deleted, merged or moved.
// This part needs no target, and so knows only generic operations. target/effects.h gives the same Effects
// for machine instructions, adds registers and addresses, and says whether two instructions may swap places.
#pragma once

#include "ir/function.h"

namespace pleat {

struct Effects {
  /// Each has the bit of the operation's property or the node's flag that it comes from.
  enum Kind : uint32_t {
    MayTrap = OpInfo::MayTrap,
    ReadsMemory = OpInfo::ReadsMemory,
    WritesMemory = OpInfo::WritesMemory,
    /// It may do anything that the other kinds do not describe: touch any memory, never return, or read and
    /// change the floating-point environment. Calls, fences and inline assembly are opaque.
    Opaque = OpInfo::HasEffects,
    Terminates = OpInfo::Terminates, ///< It jumps, branches or returns.
    Volatile = Node::Volatile,       ///< Its access is volatile or atomic.
    Invariant = Node::Invariant,     ///< The memory that it reads never changes, and is always there.
    /// It reads the rounding mode, and accumulates exceptions in the floating-point environment.
    StrictFloat = Node::StrictFloat,
    MustRaise = Node::MustRaise, ///< Its exceptions count even if its result is not used.

    OfOperation = MayTrap | ReadsMemory | WritesMemory | Opaque | Terminates,
    OfNode = Volatile | Invariant | StrictFloat | MustRaise,
    AccessesMemory = ReadsMemory | WritesMemory,
  };
  static_assert((OfOperation & OfNode) == 0);

  uint32_t kinds = 0;

  bool any(uint32_t wanted) const { return (kinds & wanted) != 0; }
  /// It runs even if nothing uses its result.
  bool hasSideEffects() const { return any(WritesMemory | Opaque | Terminates | Volatile | MustRaise); }
  /// Its result depends on memory or on the floating-point environment.
  bool dependsOnMemory() const { return any(ReadsMemory) ? !any(Invariant) : any(StrictFloat); }
  /// Its result depends on its operands alone.
  bool isPure() const { return !hasSideEffects() && !dependsOnMemory(); }
  /// It may also run on paths where the original would not have.
  bool isSpeculatable() const { return isPure() && (!any(MayTrap) || any(Invariant)); }
};

/// The node's operation must be generic.
inline Effects effectsOf(const Node &node) {
  // A Reference keeps an index in its flags.
  const uint32_t flags = node.op == Op::Reference ? 0 : node.flags;
  return {(infoOf(node.op).properties & Effects::OfOperation) | (flags & Effects::OfNode)};
}

inline bool hasSideEffects(const Node &node) { return effectsOf(node).hasSideEffects(); }
/// A pure node may be merged with an equal one that dominates it, or computed again wherever it dominates.
inline bool isPure(const Node &node) { return effectsOf(node).isPure(); }
inline bool isSpeculatable(const Node &node) { return effectsOf(node).isSpeculatable(); }

// A pass that moves loads far does not compare them with each instruction on the way. It counts the
// instructions that order memory, and lets a node that depends on memory move only between two places with
// the same count (the same "epoch").

/// Strict operations order nothing: they only accumulate exceptions, so they commute with each other and with
/// every load and store.
inline bool ordersMemory(const Node &node) { return hasSideEffects(node) && !node.is(Node::StrictFloat); }
inline bool dependsOnMemory(const Node &node) { return effectsOf(node).dependsOnMemory(); }

/// No strict operation may pass such a node, which may set the modes, or read or clear the exceptions.
inline bool mayAccessFloatEnvironment(const Node &node) { return effectsOf(node).any(Effects::Opaque); }

/// Such a comparison is repeated before each of its users. That raises no new exception, unless the
/// environment has been accessed in between.
inline bool isStrictScalarComparison(const Node &node) {
  return isFloatComparison(node.op) && node.is(Node::StrictFloat) && node.type == i1;
}

/// Whether a user may compute the node again, as a part of its own instruction.
inline bool isRepeatable(const Node &node) { return isPure(node) || isStrictScalarComparison(node); }

} // namespace pleat
