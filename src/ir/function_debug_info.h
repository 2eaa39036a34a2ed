// A function's debug information, from import to emission. It lies beside the code, which never depends on
// it. docs/debug-info.md shows how the parts work together.
//
// Each instruction's location names a point of the source program. The points form a tree: each differs from
// its parent in the meaning of one piece of one variable. So whatever the order of the final code, a walk
// through the tree gives the meaning of every variable at every instruction.
//
//   int x = a + 1;        point 1 (parent 0): x is %a + 1
//   if (c)
//     x = 7;              point 2 (parent 1): x is 7
//   use(x);               point 3 (parent 1): x is %phi
//
// A meaning is a term over the function's values. Which register or spill slot has a value is found last, on
// the final code (debug/contents.h).
#pragma once

#include "ir/debug_info.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

namespace pleat {

using DebugTermId = Id<struct DebugTermTag>;

/// A way to compute a value. Only its low `bits` bits count. A term that is none, or has such an operand, is
/// unknown.
struct DebugTerm {
  enum class Kind : uint8_t {
    Node,     ///< The value `immediate` of generic code. Selection leaves none of these in use.
    Resident, ///< The value `immediate` of selected code; from allocation on, its number among the watched.
    Either,   ///< Both operands are the value, or its low bits. The first is preferred.
    Constant, ///< `immediate`, sign-extended.
    Bytes,    ///< A constant that starts at `immediate` in FunctionDebugInfo::bytes.
    Symbol,   ///< `immediate` is as in the node of this name.
    StackAddress, ///< The same.
    OnEntry,      ///< What the register `immediate` held when the function was entered.
    Load,         ///< From the address `first`. If `immediate` is 1, that memory never changes.
    Join,         ///< `first`, with `second` above it from bit `immediate` on. Either may be unknown.
    Operation,    ///< `op`, on integers. A Truncate also takes the low bits of any other type.
  };
  Kind kind;
  uint32_t bits;
  DebugTermId first = {}, second = {};
  int64_t immediate = 0;
  Op op = Op::Undefined;
};

/// A register, a spill slot, or neither.
struct DebugHome {
  Register reg = Register::None;
  StackObjectId slot = {};
};

struct FunctionDebugInfo {
  struct Location {
    uint32_t file = 0, line = 0, column = 0;
    uint32_t scope = 0, point = 0;
  };
  /// The function, an inlined call, or a block that has variables. A scope comes after its parent.
  struct Scope {
    DebugEntryId entry; ///< Of the block or the function.
    uint32_t parent = 0;
    bool isInlined = false; ///< It is an inlined call, or lies in one.
    uint32_t callFile = 0, callLine = 0, callColumn = 0;
  };
  /// They are in the order of their scopes, and within one the parameters come first.
  struct Variable {
    DebugEntryId entry;
    uint32_t scope = 0;
    Range pieces = {};
    uint32_t bytes = 0; ///< Its size, while it has bindings in place of pieces.
  };
  /// The bytes of a variable that always change together. A variable's pieces are adjacent and cover it.
  struct Piece {
    uint32_t variable, offset, bytes;
    uint32_t meaning = 0; ///< Holds until a point changes it.
  };
  /// What some bytes of a variable are. Meaning 0 says nothing.
  struct Meaning {
    DebugTermId term;
    bool isAddress = false; ///< The term gives their address, and not their value.
    bool isPadded = false;  ///< The variable's bytes beyond the term's are padding.
    uint32_t offset = 0;    ///< Of the first, in the variable.
  };
  /// What a Bind node says, in the optimizer, which keeps no pieces and no points. A term of the kind Node
  /// there stands for the operand of the Bind at position `immediate`.
  struct Binding {
    uint32_t variable, start, end; ///< The bytes from `start` to `end` get the meaning.
    Meaning meaning;
    bool isDeclaration = false; ///< They lie at that address for as long as they exist.
  };
  /// A point comes after its parent. Point 0 is the root, and changes nothing.
  struct Point {
    uint32_t parent = 0, piece = 0, meaning = 0;
    uint32_t overridden = 0; ///< The nearest ancestor that changes the same piece, or else 0.
  };
  struct Label {
    DebugEntryId entry;
    uint32_t scope;
    Range locations; ///< The first of these that has an instruction is its place.
  };
  struct Call {
    Value instruction;
    SymbolId callee;         ///< None if it is indirect, or to the run-time library.
    DebugTermId target = {}; ///< Of an indirect call.
    Range arguments = {};
  };
  struct Argument {
    Register reg;
    DebugTermId term;
  };
  /// What an allocated instruction does that its operands do not show.
  struct Effect {
    enum class Kind : uint8_t {
      Defines,       ///< The home gets the watched value or, if that is 0, some other.
      DefinesOutput, ///< The same, for whichever register the first operand ends up being.
      Spills,        ///< The instruction's register goes to the home.
      Reloads,       ///< The reverse.
    };
    Value instruction;
    Kind kind;
    uint16_t bytes;
    DebugHome home;
    uint32_t watched = 0;
  };
  /// A watched value that is in a home at the head of a block, because it is a parameter.
  struct Arrival {
    BlockId block;
    DebugHome home;
    uint16_t bytes;
    uint32_t watched;
  };
  /// Layout has put a copy of the block `original` after the instruction `last` of the block `into`.
  struct Repetition {
    BlockId into, original;
    Value last; ///< None if the copy comes first.
  };
  struct ObjectPlace {
    bool isPlaced = false;
    Register base = Register::None; ///< None for the canonical frame address.
    int64_t offset = 0;
  };
  static constexpr uint32_t openingLocation = 1, firstLocation = 2;

  // From import on.
  uint32_t unit = 0;
  bool describesCalls = false;     ///< And so may rely on what its callers say of their arguments.
  std::vector<Location> locations; ///< By Node::location.
  std::vector<Scope> scopes;
  std::vector<Variable> variables;
  std::vector<Piece> pieces;
  std::vector<Meaning> meanings = {{}};
  std::vector<Point> points = {{}};
  std::vector<Label> labels;
  std::vector<Binding> bindings;
  IdVector<DebugTermId, DebugTerm> terms;
  std::vector<uint8_t> bytes;
  /// Until selection: what some values mean, whose nodes no longer say so.
  llvm::DenseMap<uint32_t, DebugTermId> standIns;

  // From selection on.
  std::vector<Call> calls;
  std::vector<Argument> arguments;
  std::vector<std::pair<Value, Register>> parameters; ///< Those that arrive in registers.

  // From allocation on.
  uint32_t watchedCount = 1; ///< The values that terms name are numbered from 1.
  std::vector<Effect> effects;
  std::vector<Arrival> arrivals;
  /// For a spill slot that has become the upper half of another: that one.
  std::vector<std::pair<StackObjectId, StackObjectId>> upperHalves;
  std::vector<std::pair<Value, Value>> pairedTransfers; ///< A spill or a reload, and what has replaced it.
  std::vector<Value> sharedInstructions;                ///< Each does the work of several.
  std::vector<BlockId> sharedBlocks; ///< Each has gained predecessors that pass it no arguments.
  IdVector<StackObjectId, ObjectPlace> objects;
  Register frameRegister = Register::None; ///< The one from which the code reaches its spill slots.
  std::vector<Repetition> repetitions;
  /// By edge: the empty blocks that it now leads past.
  llvm::DenseMap<uint32_t, llvm::SmallVector<BlockId, 2>> bypassed;

  DebugTermId termFor(Value node, unsigned bits) {
    return terms.append({.kind = DebugTerm::Kind::Node, .bits = bits, .immediate = node.index});
  }
  DebugTermId constant(int64_t number, unsigned bits) {
    return terms.append({.kind = DebugTerm::Kind::Constant, .bits = bits, .immediate = number});
  }
  DebugTermId operation(Op op, unsigned bits, DebugTermId first, DebugTermId second = {}) {
    return terms.append({DebugTerm::Kind::Operation, bits, first, second, 0, op});
  }
  DebugTermId either(DebugTermId first, DebugTermId second) {
    return first && second ? terms.append({DebugTerm::Kind::Either, terms[first].bits, first, second})
           : first         ? first
                           : second;
  }
  DebugTermId literal(std::span<const uint8_t> contents);

  /// Whether the two say the same. It may answer false for two that do.
  bool areAlike(uint32_t meaning, uint32_t other) const;
  /// A location for an instruction that does the work of two: it says only what holds for both.
  uint32_t commonLocation(uint32_t one, uint32_t other);

private:
  bool areAlike(DebugTermId one, DebugTermId other) const;
  uint32_t commonPoint(uint32_t one, uint32_t other);

  std::pair<uint32_t, uint32_t> lastGiven_;
  uint32_t lastCommon_ = 0;
};

/// Whether a DebugTerm can have this operation.
constexpr bool isDebugOperation(Op op) {
  return isIntegerComparison(op) || resizesInteger(op) || isDivision(op) ||
         isOneOf(op, {Op::Add, Op::Sub, Op::Mul, Op::And, Op::Or, Op::Xor, Op::Shl, Op::LShr, Op::AShr});
}

} // namespace pleat
