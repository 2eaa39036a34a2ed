// The core of the legalizer. pass.cpp says what the pass guarantees, and walks the function.
//
// The core does three things, and knows no rewrite itself:
//
// - It emits operations legally. `emit` takes any operation on any types, and legalizes it on the spot if
//   need be. So each rewrite takes only one step towards legal code. The recursion is as deep as the chain of
//   rewrites, which depends on the types but not on the size of the function.
// - It maps values to their legal parts. A value of an illegal type is a node in no block, which stands for
//   its Pieces as the type's Shape says. The pieces may be of illegal types in turn.
// - It says what the target can do: `can()` for quick questions, and `tryRules` to match a node.
//
// The rewrites are in families, one header each, in the folders beside this file. dispatch.cpp picks the
// family for a node. A rewrite is a function that takes the core and a node, emits code into the open block,
// and returns a value of the node's own type that means the same:
//
//   Value expandAbs(Legalizer &core, Value node) {
//     const BoundValue x = core.operand(node, 0), sign = x.sign();
//     return (x ^ sign) - sign;
//   }
//
// Code is emitted in the order in which C++ evaluates a formula, and C++ leaves the order of two operands
// open. So a formula in which both operands of an operator emit code should name one of them first.
#pragma once

#include "ir/builder.h"
#include "legalize/capabilities.h"
#include "target/match.h"
#include "target/pass.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

#include <deque>
#include <tuple>

namespace pleat::legalize {

class Legalizer;

/// A value bound to the legalizer, so that its operators can emit code and a rewrite reads as a formula. A
/// number stands for a constant of the value's type.
class BoundValue : public Value {
public:
  BoundValue(Legalizer &core, Value value) : Value(value), core_(&core) {}
  Type type() const;
  unsigned width() const { return type().elementBits(); }

  /// These emit an operation whose result has this value's type.
  BoundValue apply(Op op) const;
  BoundValue apply(Op op, Value right) const;
  BoundValue apply(Op op, int64_t right) const;
  /// These emit a comparison, whose result has i1 lanes.
  BoundValue is(Op comparison, Value right) const;
  BoundValue is(Op comparison, int64_t right) const;
  /// A Select with this value as its condition.
  BoundValue select(Value ifTrue, Value ifFalse) const;
  /// Emits nothing if the type is the value's own.
  BoundValue convert(Op op, Type to) const;
  BoundValue as(Type to) const { return convert(Op::Bitcast, to); }

  BoundValue operator+(auto right) const { return apply(Op::Add, right); }
  BoundValue operator-(auto right) const { return apply(Op::Sub, right); }
  BoundValue operator*(auto right) const { return apply(Op::Mul, right); }
  BoundValue operator&(auto right) const { return apply(Op::And, right); }
  BoundValue operator|(auto right) const { return apply(Op::Or, right); }
  BoundValue operator^(auto right) const { return apply(Op::Xor, right); }
  BoundValue operator<<(auto right) const { return apply(Op::Shl, right); }
  /// A logical shift, which shifts zeros in.
  BoundValue operator>>(auto right) const { return apply(Op::LShr, right); }
  BoundValue operator~() const { return *this ^ -1; }
  BoundValue operator-() const;
  /// All ones in each lane that is negative, and zero in the others.
  BoundValue sign() const { return apply(Op::AShr, width() - 1); }

private:
  Legalizer *core_;
};

/// What fills the bits above a narrow integer.
enum Extension : uint8_t { AnyBits = 0, ZeroBits = 1, SignBits = 2 };

/// The values that carry one of an illegal type. They have the types `first` and `second` of its Shape,
/// except that the lanes which carry a mask have whatever width suited the operation that made it.
struct Pieces {
  Value first, second;
  /// For a Promoted value: the set of Extensions that the upper bits of `first` are known to be. A mask
  /// always has SignBits.
  uint8_t known = AnyBits;
};

/// One lane of a vector, or a scalar. Without a source, the lane's contents do not matter.
struct Lane {
  Value source;
  unsigned index = 0;
};

using Kind = Shape::Kind;
using Values = llvm::SmallVector<Value, 8>;
using Lanes = llvm::SmallVector<Lane, 16>;

/// What the families remember while they work on a function. Each defines its own in its header, and no other
/// looks into it.
using FamilyStates = std::tuple<struct BitcastState &, struct CallState &, struct HalvesState &,
                                struct LaneState &, struct LibraryState &, struct MaskedState &,
                                struct PermutationState &, struct ThreadLocalState &>;

class Legalizer {
public:
  Legalizer(PassContext &context, FamilyStates states);
  /// Gets ready for the context's current function.
  void begin();

  const Target &target;
  const Module &module;
  const CodeOptions &options;
  Function &function;
  Builder builder;

  template <class State>
  State &state() const {
    return std::get<State &>(states_);
  }

  //===--- Reading the code ---===//

  BoundValue bind(Value value) { return {*this, value}; }
  BoundValue operand(Value node, unsigned position) { return bind(function.operand(node, position)); }
  /// A copy, which stays valid while code is emitted.
  Values operandsOf(Value node) const {
    return {function.operands(node).begin(), function.operands(node).end()};
  }
  Op opOf(Value value) const { return function[value].op; }
  Type typeOf(Value value) const { return function.typeOf(value); }
  /// Whether it is a Constant node: one number of at most 64 bits, in every lane.
  bool isConstant(Value value) const { return function.isConstant(value); }
  bool isConstant(Value value, int64_t element) const { return function.isConstant(value, element); }
  /// Whether all its bits are known: it is a Constant or a Data node.
  bool isLiteral(Value value) const { return opOf(value) == Op::Constant || opOf(value) == Op::Data; }
  /// Whether a legalized value is a scalar comparison or a chain of them, the only i1 that legal code has.
  bool isComparison(Value value) const {
    return typeOf(value) == i1 && (has(opOf(value), OpInfo::Compares) || isChain(function[value]));
  }

  //===--- What the target can do ---===//

  const Capabilities &can() const { return *can_; }
  Kind kindOf(Type type) const { return can_->shapeOf(type).kind; }
  Type pointer() const { return target.machine().pointer; }
  bool hasLibrary() const { return target.machine().hasLibrary || options.assumesLibrary; }
  /// The fast path, which takes a table look-up. It may answer false for a legal node, but never the reverse.
  bool isPlainlyLegal(Value node) const;
  /// Whether a selection rule matches the node with its actual operands.
  bool isSelectable(Value node) const;

  bool isStrict() const { return function.attributes.hasStrictFloats; }
  uint16_t floatEffects() const { return floatEffects_; }
  /// In a strict function: gives these Node::FloatEffects to each floating-point operation that is made from
  /// now on, and limits `can()` to the rules that respect them.
  void setFloatEffects(uint16_t effects);

  //===--- Emitting ---===//

  /// Emits the operation as legal code, and returns its result. It may fold to an existing value.
  BoundValue emit(Op op, Type type, llvm::ArrayRef<Value> operands, int64_t immediate = 0,
                  uint16_t flags = 0);
  /// Emits the node's operation, which must not access memory, on other operands.
  BoundValue emitLike(Value node, Type type, llvm::ArrayRef<Value> operands);
  BoundValue constant(Type type, int64_t element) { return bind(function.constant(type, element)); }
  BoundValue undefined(Type type) { return bind(function.undefined(type)); }

  /// Makes a node without placing it.
  Value create(Op op, Type type, std::span<const Value> operands, int64_t immediate = 0, uint16_t flags = 0);
  /// Appends a node to the open block as it is. The caller must know that it is legal, or dead.
  Value place(Value node) { return builder.place(node); }
  /// Places the operation if a selection rule matches it. Otherwise returns no value.
  Value trySelect(Op op, Type type, llvm::ArrayRef<Value> operands);
  /// Applies one of the description's Expansion rules to the node, or returns no value.
  Value tryExpansion(Value node);
  /// If the node's types are legal, tries the selection rules and then the Expansion rules.
  Value tryRules(Value node);
  /// Throws the CompileError that explains why no rule takes the node.
  [[noreturn]] void unsupported(Value node) const;

  /// New nodes get this source location.
  void setLocation(uint32_t location) { location_ = location; }
  /// For a node whose inputs were replaced after Builder::rewrite had handed it over.
  void resolveInputs(Value node);

  //===--- Values and their legal parts ---===//

  /// The value must be of an illegal type, and either a constant or already legalized.
  Pieces piecesOf(Value value);
  BoundValue firstPiece(Value value) { return bind(piecesOf(value).first); }
  BoundValue secondPiece(Value value) { return bind(piecesOf(value).second); }
  /// A new value of an illegal type, which stands for these pieces.
  BoundValue fromPieces(Type type, Pieces pieces);

  /// Appends to `leaves` the legal values that carry a value along an edge.
  void flatten(Value value, Values &leaves);
  /// The inverse: appends to `leaves` new legal Parameter nodes of the block, and returns the value that they
  /// carry.
  Value createParameter(Type type, BlockId block, Values &leaves);
  /// Gives a new block parameters of any types.
  Values addParameters(BlockId block, llvm::ArrayRef<Type> types);
  /// An edge that passes values of any types.
  Edge edgeTo(BlockId block, llvm::ArrayRef<Value> arguments, float probability = 1);

private:
  void chooseCapabilities(Capabilities::Floats floats);

  FamilyStates states_;
  Matcher matcher_;
  std::deque<Capabilities> capabilities_; ///< One for each set of features and kind of floats seen so far.
  const Capabilities *can_ = nullptr;
  IdVector<Value, Pieces> pieces_; ///< Grows on demand.
  uint32_t location_ = 0;
  unsigned expansionDepth_ = 0;
  uint16_t floatEffects_ = 0;
};

inline Type BoundValue::type() const { return core_->typeOf(*this); }

inline bool Legalizer::isPlainlyLegal(Value value) const {
  const Node &node = function[value];
  if (node.operands.empty())
    return false;
  const Node &first = function[function.values[node.operands.first]];
  switch (node.op) {
  case Op::Load: return can_->canAccess(Op::Load, node.type, node.flags & Node::AlignmentMask);
  case Op::Store: return can_->canAccess(Op::Store, first.type, node.flags & Node::AlignmentMask);
  case Op::Branch:
  case Op::MaskedLoad:
  case Op::MaskedStore:
  case Op::Gather:
  case Op::Scatter:
  case Op::CompareAndSwap:
  case Op::BankLoad:
  case Op::BankStore:
  case Op::Reduce:
  case Op::ExtractLane:
  case Op::InsertLane: return false;
  default: break;
  }
  if (node.type == i1)
    return has(node.op, OpInfo::Compares) && can_->isLegal(first.type) && !node.is(Node::StrictFloat);
  if (first.type == i1)
    return has(first.op, OpInfo::Compares) &&
           can_->supportsCondition(node.op, node.type, first.op,
                                   typeOf(function.values[first.operands.first]));
  return can_->supports(node.op, node.type, first.type);
}

} // namespace pleat::legalize
