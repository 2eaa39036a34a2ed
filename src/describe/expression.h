// Typed trees of generic operations. They make up the semantics of instructions, and the patterns and step
// arguments of rules.
#pragma once

#include "ir/evaluate.h"
#include "target/target.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <unordered_set>

namespace pleat::model {

struct Expression;
/// Expressions are interned in an ExpressionPool, so equal ones have the same address. Nothing may depend on
/// the order of those addresses.
using ExpressionRef = const Expression *;
using ExpressionList = llvm::SmallVector<ExpressionRef, 3>;

struct Expression {
  enum class Kind : uint8_t {
    Operation, ///< `op` of `operands`.
    Constant,
    Undefined,
    // These occur only in semantics. `index` says which operand, state, register or function is meant.
    Operand, ///< A Memory operand is a Load of this, its address.
    State,
    Register,
    Opaque, ///< A function of `operands` about which nothing is known.
    // These occur only in rules. `index` means what it does in a StepArgument.
    Capture, ///< A pattern's leaf, with `leaf` and `detail` as in a PatternNode.
    Step,    ///< An earlier step's result or, if `detail` is not 0, its operand `detail - 1`.
    Condition,
    Scratch,
    Reference,
  };
  Kind kind;
  Type type;
  uint32_t index = 0;
  Op op = Op::Undefined;
  ExpressionList operands = {};
  std::vector<int32_t> mask = {}; ///< A Shuffle's lanes; or a Reduce's operation, unless that is Add.
  llvm::APInt bits{1, 0};         ///< A constant's value.
  PatternNode::Kind leaf = PatternNode::Kind::Any;
  uint32_t detail = 0;

  bool is(Kind wanted) const { return kind == wanted; }
  bool is(Op wanted) const { return kind == Kind::Operation && op == wanted; }
  bool is(PatternNode::Kind wanted) const { return kind == Kind::Capture && leaf == wanted; }
  bool has(unsigned properties) const { return kind == Kind::Operation && pleat::has(op, properties); }
  Op reducesBy() const { return mask.empty() ? Op::Add : static_cast<Op>(mask[0]); }
  /// The number in every lane of a constant. Nothing if the lanes differ, or the number needs more than 64
  /// bits.
  std::optional<int64_t> element() const;
  bool operator==(const Expression &other) const;
};

class ExpressionPool {
public:
  ExpressionRef intern(Expression expression) { return &*expressions_.insert(std::move(expression)).first; }
  ExpressionRef leaf(Expression::Kind kind, Type type, size_t index = 0) {
    return intern({kind, type, static_cast<uint32_t>(index)});
  }
  ExpressionRef constant(const Datum &value) {
    return intern({.kind = Expression::Kind::Constant, .type = value.type, .bits = value.bits});
  }
  ExpressionRef constant(Type type, int64_t element) { return constant(Datum::splat(type, element)); }
  ExpressionRef capture(unsigned index, Type type, PatternNode::Kind leaf = PatternNode::Kind::Any,
                        unsigned detail = 0) {
    return intern(
        {.kind = Expression::Kind::Capture, .type = type, .index = index, .leaf = leaf, .detail = detail});
  }
  /// Returns null if any operand is null.
  ExpressionRef operation(Op op, Type type, ExpressionList operands, std::vector<int32_t> mask = {});

private:
  struct Hash {
    size_t operator()(const Expression &expression) const;
  };
  std::unordered_set<Expression, Hash> expressions_;
};

/// Visits the tree in preorder, and descends into a node's operands only if `visit` returns true.
void walk(ExpressionRef expression, llvm::function_ref<bool(ExpressionRef)> visit);
bool contains(ExpressionRef expression, llvm::function_ref<bool(ExpressionRef)> isWanted);
/// A copy of the tree in which `replace` has replaced each outermost subtree that passes `isWanted`. A null
/// tree stays null.
ExpressionRef replaceParts(ExpressionPool &pool, ExpressionRef expression,
                           llvm::function_ref<bool(ExpressionRef)> isWanted,
                           llvm::function_ref<ExpressionRef(ExpressionRef)> replace);
/// Whether any operation in the tree extracts, inserts or rearranges lanes.
inline bool movesLanes(ExpressionRef expression) {
  return contains(expression, [](ExpressionRef part) { return isGenericWith(part->op, OpInfo::MovesLanes); });
}
/// Whether any operation in the tree may round, or raise an exception.
inline bool usesFloatEnvironment(ExpressionRef expression) {
  return contains(expression, [](ExpressionRef part) {
    return part->is(Expression::Kind::Operation) && pleat::usesFloatEnvironment(part->op);
  });
}
using pleat::usesFloatEnvironment;

/// Whether the operation is arithmetic on floats or a comparison of them. Conversions do not count.
inline bool takesFloats(Op op) { return isGenericWith(op, OpInfo::FloatArithmetic | OpInfo::ComparesFloats); }
/// The type of the result of comparing two values of this type.
inline Type comparisonType(Type operand) { return operand.isVector() ? operand.asInteger() : i1; }
/// Why the operation cannot have these types, or null if it can.
const char *findTypeError(Op op, Type result, llvm::ArrayRef<ExpressionRef> operands);

} // namespace pleat::model
