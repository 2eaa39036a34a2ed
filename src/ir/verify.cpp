// The verifier of imported and generic code.
#include "ir/verifier.h"

#include "ir/type_rules.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <utility>

namespace pleat {
namespace {

class GenericVerifier final : public Verifier {
public:
  using Verifier::Verifier;

  void run() {
    checkStructure();
    require(function_.parameters.count == function_.signature.parameters.count,
            "the parameters do not match the signature");
    defineAll(function_.parameters, Op::Parameter);
    forEachBlock([&] { checkShape(); });
    analyzeFlow();
    isPad_.assign(function_.blocks.size(), false);
    forEachBlock([&] {
      checkBlockPosition();
      forEachInstruction([&](const Node &node) { checkInstruction(node); });
      checkSuccessors();
    });
  }

private:
  void defineAll(Range values, Op op) {
    for (const Value value : values.of(function_.values)) {
      define(value);
      require(function_[value].op == op, "a parameter or result is another kind of node");
      require(function_[value].block == block_, "a node names another block than its own");
    }
  }

  void checkShape() {
    defineAll(function_[block_].parameters, Op::Parameter);
    require(!function_.code(block_).empty(), "the block is empty");
    forEachInstruction([&](const Node &node) {
      define(node_);
      require(node.block == block_, "a node names another block than its own");
      require(isGeneric(node.op) && !has(node.op, OpInfo::Blockless | OpInfo::Pseudo) &&
                  !isOneOf(node.op, {Op::Parameter, Op::Result, Op::Alias}),
              "this is no generic instruction");
      require(function_.phase == Phase::Imported || !has(node.op, OpInfo::Imported),
              "only imported code has this operation");
      require(has(node.op, OpInfo::Terminates) == (step_ == function_.code(block_).size()),
              "a terminator must end the block, and only that");
      if (node.op != Op::Call)
        return;
      require(node.index() < function_.calls.size(), "there is no such call site");
      defineAll(function_.calls[node.index()].results, Op::Result);
    });
  }

  void checkInstruction(const Node &node) {
    for (const Value operand : function_.operands(node_))
      checkUse(operand);
    const int count = infoOf(node.op).operandCount;
    require(count < 0 || node.operands.count == static_cast<unsigned>(count), "wrong number of operands");
    require(hasRightTypes(node), "wrong types");
    if (node.op == Op::Caught)
      require(isDominatedBy(BlockId(node.index())), "it does not follow its landing pad");
    if (node.op == Op::Call && function_.calls[node.index()].landing)
      landings_.push_back(function_.calls[node.index()].landing);
  }

  void checkUse(Value value) const {
    require(exists(value), "an operand is missing");
    const Node &node = function_[value];
    require(isGeneric(node.op) && node.op != Op::Alias, "an operand is an alias or a machine instruction");
    require(!node.type.isNone(), "an operand has no type");
    if (has(node.op, OpInfo::Blockless))
      checkBlockless(node);
    else
      checkDominance(value);
  }

  void checkSuccessors() {
    const Node &node = function_[node_];
    const bool hasAny = node.op == Op::Switch || node.op == Op::IndirectJump;
    const size_t expected = node.op == Op::Branch || node.op == Op::Try ? 2 : node.op == Op::Jump ? 1 : 0;
    require(hasAny ? !edges().empty() : edges().size() == expected, "wrong number of successors");
    if (node.op == Op::Switch)
      checkCases(node);
    // A Try comes before its call, or else ends the call's own block.
    if (node.op == Op::Try)
      isPad_[edges()[1].to.index] = true;
    for (const BlockId pad : std::exchange(landings_, {}))
      require(isInUse(pad) && isPad_[pad.index], "no 'try' leads to the landing pad of a call in this block");
    for (const Edge &edge : edges()) {
      const std::span<const Value> parameters = function_.parametersOf(edge.to);
      require(edge.arguments.count == parameters.size(), "an edge has the wrong number of arguments");
      for (size_t index = 0; index < parameters.size(); ++index) {
        const Value argument = function_.values[edge.arguments.first + index];
        checkUse(argument);
        require(function_.typeOf(argument) == function_.typeOf(parameters[index]),
                "an edge's argument has the wrong type");
      }
    }
  }

  void checkCases(const Node &node) const {
    const unsigned bits = operandType(node, 0).bits();
    std::vector<int64_t> values;
    for (const SwitchCase &entry : std::span(function_.cases).subspan(node.index(), node.offset())) {
      require(entry.successor < edges().size(), "a case has no successor");
      require(llvm::isIntN(bits, entry.value), "a case is not a signed number of the value's type");
      values.push_back(entry.value);
    }
    std::ranges::sort(values);
    require(std::ranges::adjacent_find(values) == values.end(), "two cases have the same value");
  }

  Type operandType(const Node &node, unsigned position) const {
    return function_.typeOf(function_.values[node.operands.first + position]);
  }
  /// Whether the operands from `first` on have the type.
  bool operandsAre(const Node &node, Type type, unsigned first = 0) const {
    return std::ranges::all_of(node.operands.of(function_.values).subspan(first),
                               [&](Value operand) { return function_.typeOf(operand) == type; });
  }

  bool hasRightTypes(const Node &node) const {
    const Type type = node.type, first = node.operands.empty() ? Type() : operandType(node, 0);
    auto isInteger = [&](unsigned position) { return operandType(node, position).isScalarInteger(); };
    if (has(node.op, OpInfo::Compares))
      return operandsAre(node, first) && first.isFloat() == isFloatComparison(node.op) && type.isInteger() &&
             type.lanes() == first.lanes();
    if (isOptional(node.op))
      return !findOptionalTypeError(
          node.op, type, llvm::map_to_vector(node.operands.of(function_.values), [&](Value operand) {
            return function_.typeOf(operand);
          }));
    if (has(node.op, OpInfo::Arithmetic))
      return operandsAre(node, type) && type.isFloat() == has(node.op, OpInfo::FloatArithmetic);
    if (has(node.op, OpInfo::OnWords))
      return type.isScalarInteger() && operandsAre(node, type) && node.operands.count >= 4 &&
             node.operands.count % 2 == 0;
    if (has(node.op, OpInfo::ConvertsNumber))
      return type.isVector() == first.isVector() &&
             isRightConversion(node.op, first.element(), type.element());
    switch (node.op) {
    case Op::Freeze:
    case Op::Lookup:
    case Op::Permute: return operandsAre(node, type);
    case Op::Select:
      return first.isInteger() && (!first.isVector() || first.lanes() == type.lanes()) &&
             operandsAre(node, type, 1);
    case Op::Bitcast: return first.bits() == type.bits();
    case Op::Splat:
    case Op::ScalarToVector: return type.isVector() && first == type.element();
    case Op::ExtractLane: return first.isVector() && type == first.element() && isInteger(1);
    case Op::InsertLane:
      return type.isVector() && first == type && operandType(node, 1) == type.element() && isInteger(2);
    case Op::BuildVector:
      return type.isVector() && node.operands.count == type.lanes() && operandsAre(node, type.element());
    case Op::Shuffle:
      return operandsAre(node, first) && first.element() == type.element() &&
             node.index() + type.lanes() <= function_.masks.size() &&
             std::ranges::all_of(function_.shuffleMask(node_), [&](int32_t lane) {
               return lane >= -1 && lane < 2 * static_cast<int32_t>(first.lanes());
             });
    case Op::Resize: return type.isVector() && first.isVector() && type.element() == first.element();
    case Op::Intrinsic:
    case Op::IntrinsicWithEffects: return true;
    case Op::OtherOutput:
      return isOneOf(function_[function_.operand(node_, 0)].op, {Op::Intrinsic, Op::IntrinsicWithEffects});
    case Op::RotateLanes: return type.isVector() && first == type && isInteger(1);
    case Op::Reduce: {
      const auto combiner = static_cast<Op>(node.immediate);
      return first.isVector() && !type.isVector() && type.bits() >= first.elementBits() &&
             type.isFloat() == first.isFloat() &&
             isGenericWith(combiner, type.isFloat() ? OpInfo::FloatArithmetic : OpInfo::IntegerArithmetic) &&
             has(combiner, OpInfo::Commutes);
    }
    case Op::BankLoad:
    case Op::BankStore:
      return type == (node.op == Op::BankStore ? Type() : first) && operandType(node, 1) == first &&
             (isInteger(2) || operandType(node, 2) == first);
    case Op::Load:
    case Op::AtomicLoad:
    case Op::StackAllocate: return !type.isNone() && isInteger(0);
    case Op::MaskedLoad:
    case Op::MaskedStore:
    case Op::Gather:
    case Op::Scatter:
      return type == (has(node.op, OpInfo::Stores) ? Type() : first) && operandType(node, 1).isInteger() &&
             operandType(node, 1).lanes() == first.lanes() && isInteger(2) &&
             (node.operands.count == 3 || (operandType(node, 3).lanes() == first.lanes() &&
                                           function_.isConstant(function_.operand(node_, 4)) &&
                                           function_.isConstant(function_.operand(node_, 5))));
    case Op::AtomicUpdate:
    case Op::AtomicSwap:
    case Op::AtomicAdd:
    case Op::AtomicAnd:
    case Op::AtomicOr:
    case Op::AtomicSMin:
    case Op::AtomicSMax:
    case Op::AtomicUMin:
    case Op::AtomicUMax:
    case Op::AtomicXor: return (type.isNone() || type == first) && isInteger(1);
    case Op::CompareAndSwap: return type == first && type == operandType(node, 1) && isInteger(2);
    case Op::ThreadLocal: return type == first && function_[function_.operand(node_, 0)].op == Op::Symbol;
    case Op::ThreadPointer:
    case Op::Caught:
    case Op::ReadRegister:
    case Op::StackSave: return type.isScalarInteger();
    case Op::Store: return type.isNone() && isInteger(1);
    case Op::Call: {
      const CallSite &site = function_.calls[node.index()];
      return type.isNone() && node.operands.count == site.signature.parameters.count + 1 && isInteger(0) &&
             site.results.count == site.signature.results.count;
    }
    case Op::Branch: return type.isNone() && first == i1;
    case Op::LifetimeStart:
    case Op::LifetimeEnd: return type.isNone() && is(function_.operand(node_, 0), Op::StackAddress);
    case Op::IsConstant: return type == i1;
    case Op::Bind: return type.isNone() && function_.debugInfo;
    case Op::ObjectSize: return isInteger(0) && isInteger(1) && type == operandType(node, 1);
    case Op::ExceptionType:
      return type == i32 && (is(function_.operand(node_, 0), Op::Symbol) ||
                             function_.isConstant(function_.operand(node_, 0), 0));
    case Op::Return: return type.isNone() && node.operands.count == function_.signature.results.count;
    default:
      return type.isNone() && std::ranges::all_of(function_.operands(node_), [&](Value operand) {
               return function_.typeOf(operand).isScalarInteger();
             });
    }
  }

  static bool isRightConversion(Op op, Type from, Type to) {
    switch (op) {
    case Op::Truncate: return from.isInteger() && to.isInteger() && to.bits() < from.bits();
    case Op::FExtend: return from.isFloat() && to.isFloat() && to.bits() > from.bits();
    case Op::FTruncate: return from.isFloat() && to.isFloat() && to.bits() < from.bits();
    case Op::FloatToSigned:
    case Op::FloatToUnsigned: return from.isFloat() && to.isInteger();
    case Op::SignedToFloat:
    case Op::UnsignedToFloat: return from.isInteger() && to.isFloat();
    default: return from.isInteger() && to.isInteger() && to.bits() > from.bits();
    }
  }

  std::vector<bool> isPad_;
  std::vector<BlockId> landings_; ///< Of the calls in the current block.
};

} // namespace

void verifyGeneric(const Function &function, const Module &module) {
  GenericVerifier(function, module).run();
  if (function.phase == Phase::Imported)
    verifySourceFacts(function, module);
}

} // namespace pleat
