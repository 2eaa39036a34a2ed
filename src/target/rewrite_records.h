// The records of a Target that hold its rewrites. A rewrite is a straight-line program, which the matcher in
// prepare/ runs on a node and the proof in describe/ runs on symbols:
//
//   Rewrite<(sub $x, constant:$c), (add $x, (sub 0, $c))>
//
//   0: Root sub              3: TypeOf 0                 6: MakeConstant 3, 5
//   1: Operand 0 of 0        4: ConstantOf 2             7: Make add 3, 1, 6
//   2: Operand 1 of 0        5: Compute sub #0, 4
//
// Each step gives one 64-bit result: a Value, a number, or the raw bits of a Type. The root and its operands
// come first, and the steps that can give up all come before those that make nodes.
#pragma once

#include "ir/function.h"

#include <bit>

namespace pleat {

struct RewriteStep {
  enum class Kind : uint8_t {
    // The pattern.
    Root,        ///< The node to rewrite, which is an `op`.
    Operand,     ///< (node): its operand `number`, if that is an `op` or `op` is Alias; else 0.
    HasFlags,    ///< (node): it has the Node::Flag bits in `number`, and is not strict.
    IsSame,      ///< (leaf, value).
    Interleaves, ///< (shuffle): it takes a lane of each operand in turn.

    // Numbers and types.
    Literal,
    ConstantOf, ///< (constant): its element, as a signed number.
    Compute,    ///< (numbers...): see computeNumber.
    TypeOf,     ///< (value).
    WidthOf,    ///< (type): the bits of an element.
    LanesOf,    ///< (type).
    WithWidth,  ///< (type, number): integers of that width, with as many lanes. 0 if there is no such type.
    WithLanes,  ///< (type, number), likewise.
    IsInteger,  ///< (type).
    IsFloat,    ///< (type).
    FloatBits,  ///< (type, number): the element of the float Constant that is nearest to the number.

    // Facts: (value, number). They may be false although every lane fits so many bits, but not for a
    // constant.
    FitsSigned,
    FitsUnsigned,

    // Questions of profit. The proof allows any answer.
    HasOneUse,   ///< (value).
    IsIncrement, ///< (value).
    IsInBlock,   ///< (value).
    IsMadeBy,    ///< (value): it is an `op`.
    SourceWidth, ///< (value): the width of what it converts; 0 if it is no conversion.
    IsLoadable,  ///< (value, type, first bit): those bits can be read from memory again.
    IsLegal,     ///< (type).
    IsPointer,   ///< (type).
    IsScale,     ///< (number).
    HasRule,     ///< (type), for `op`.
    CostOf,      ///< (type), for `op`; noRuleCost if no rule selects it.
    Covers,      ///< (type): a rule for `op` covers operands whose operations are packed in `number`.
    ForSize,

    // The replacement.
    MakeConstant, ///< (type, number).
    Make,         ///< (type, operands...): an `op` with the flags in `number`.
    MakeAgain,    ///< The same, but the node is offered to the rewrites first.
    Reload,       ///< (value, type, first bit).
    Interleave,   ///< (type, first, second).
    Settle,       ///< (value): the same, but with arbitrary bits in place of poison.
  };
  /// As an input, this stands for the step's own `number`. No step has this index.
  static constexpr uint8_t ownNumber = 0xff;

  Kind kind;
  bool isRequired; ///< The rewrite gives up if the result is 0.
  uint8_t inputs[4];
  Op op;
  int64_t number;
};
inline constexpr unsigned maxRewriteSteps = RewriteStep::ownNumber;
inline constexpr int64_t noRuleCost = 1 << 16;

struct Rewrite {
  /// The operations of the root's operands, 16 bits each, and which of those bits matter.
  uint64_t operandOps, operandMask;
  FeatureSet features;
  Range steps;                 ///< In Target::rewriteSteps.
  uint16_t minWidth, maxWidth; ///< Of the elements of the root's key type; see keyTypeOf.
  uint32_t result;             ///< The step that gives the replacement.

  static constexpr uint64_t packed(Op op, unsigned position) {
    return uint64_t{static_cast<uint16_t>(op)} << 16 * position;
  }
};

/// Finds the few rewrites that may suit a node. There is a row for each operation that has any on scalars,
/// and for each that has any on vectors. The canonical rewrites have rows of their own.
struct RewriteRow {
  static constexpr uint16_t none = 0xffff;
  /// Where Target::rewriteIndex has the number of a row, or `none`.
  static constexpr size_t indexOf(Op op, bool isVector, bool isCanonical) {
    return 2 * (static_cast<size_t>(op) + (isCanonical ? genericOpCount : 0)) + isVector;
  }

  /// By the operation of the first operand: an entry of Target::rewriteLists, which is a run of rewrites,
  /// best first. The next entry is for a node whose last operand is a Constant.
  std::array<uint16_t, genericOpCount> lists;
};

inline int64_t numberOfType(Type type) { return type.raw(); }
inline Type typeOfNumber(int64_t number) { return std::bit_cast<Type>(static_cast<uint32_t>(number)); }

/// The operations that computeNumber knows.
inline constexpr Op numberOperations[] = {
    Op::Add,      Op::Sub,          Op::Mul,  Op::UDiv, Op::URem,   Op::And,
    Op::Or,       Op::Xor,          Op::Shl,  Op::LShr, Op::AShr,   Op::SMin,
    Op::SMax,     Op::UMin,         Op::UMax, Op::Eq,   Op::Ne,     Op::SLt,
    Op::SLe,      Op::SGt,          Op::SGe,  Op::ULt,  Op::ULe,    Op::USubSaturate,
    Op::PopCount, Op::LeadingZeros, Op::UGt,  Op::UGe,  Op::Select, Op::TrailingZeros};

/// An operation on i64 that always has a result. A long shift leaves none of the bits, a division by 0 gives
/// -1 and leaves the dividend as its remainder, and a comparison gives 1 or 0.
[[gnu::always_inline]] constexpr int64_t computeNumber(Op op, int64_t first, int64_t second, int64_t third) {
  const uint64_t a = first, b = second;
  const auto wrap = [](uint64_t bits) { return static_cast<int64_t>(bits); };
  switch (op) {
  case Op::Add: return wrap(a + b);
  case Op::Sub: return wrap(a - b);
  case Op::Mul: return wrap(a * b);
  case Op::UDiv: return b == 0 ? -1 : wrap(a / b);
  case Op::URem: return b == 0 ? first : wrap(a % b);
  case Op::And: return first & second;
  case Op::Or: return first | second;
  case Op::Xor: return first ^ second;
  case Op::Shl: return b < 64 ? wrap(a << b) : 0;
  case Op::LShr: return b < 64 ? wrap(a >> b) : 0;
  case Op::AShr: return first >> (b < 64 ? b : 63);
  case Op::SMin: return first < second ? first : second;
  case Op::SMax: return first > second ? first : second;
  case Op::UMin: return a < b ? first : second;
  case Op::UMax: return a > b ? first : second;
  case Op::USubSaturate: return a > b ? wrap(a - b) : 0;
  case Op::PopCount: return std::popcount(a);
  case Op::LeadingZeros: return std::countl_zero(a);
  case Op::TrailingZeros: return std::countr_zero(a);
  case Op::Eq: return a == b;
  case Op::Ne: return a != b;
  case Op::SLt: return first < second;
  case Op::SLe: return first <= second;
  case Op::SGt: return first > second;
  case Op::SGe: return first >= second;
  case Op::ULt: return a < b;
  case Op::ULe: return a <= b;
  case Op::UGt: return a > b;
  case Op::UGe: return a >= b;
  default: assert(op == Op::Select); return first != 0 ? second : third;
  }
}

/// Whether a number fits so many bits. It is written in terms of `compute`, which is computeNumber or
/// something that stands for it, so that the reader, the matcher and the proof all ask the same.
template <class Number, class Compute>
Number fitsBits(bool isSigned, Number number, Number bits, Number zero, Number one, Compute compute) {
  if (!isSigned)
    return compute(Op::Eq, compute(Op::AShr, number, bits), zero);
  const Number signs = compute(Op::AShr, number, compute(Op::Sub, bits, one));
  return compute(Op::ULe, compute(Op::Add, signs, one), one);
}

int64_t floatBitsOf(Type type, int64_t number);

/// The result of a step whose inputs are a type and perhaps a number: WidthOf, WithWidth and the like.
inline int64_t computeOnType(RewriteStep::Kind kind, Type type, int64_t number) {
  using enum RewriteStep::Kind;
  switch (kind) {
  case WidthOf: return type.elementBits();
  case LanesOf: return type.lanes();
  case WithWidth:
    return number < 1 || number > Type::maxElementBits ? 0 : type.withElement(Type::integer(number)).raw();
  case WithLanes: return number < 1 || number > Type::maxLanes ? 0 : type.withLanes(number).raw();
  case IsInteger: return type.isInteger();
  case IsFloat: return type.isFloat();
  default: assert(kind == FloatBits); return floatBitsOf(type, number);
  }
}

} // namespace pleat
