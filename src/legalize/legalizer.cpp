// The walk over the function, the fast path for legal nodes, and the choice of a rewrite for the others.
#include "legalize/legalizer.h"

#include "ir/error.h"
#include "legalize/passes.h"
#include "target/mismatch.h"

#include <algorithm>

namespace pleat {

std::unique_ptr<Pass> createLegalizer(PassContext &context) {
  return std::make_unique<legalize::Legalizer>(context);
}

namespace legalize {

Term Term::apply(Op op) const { return legalizer_->emit(op, type(), {*this}); }
Term Term::apply(Op op, Value right) const { return legalizer_->emit(op, type(), {*this, right}); }
Term Term::apply(Op op, int64_t right) const { return apply(op, legalizer_->constant(type(), right)); }
Term Term::is(Op comparison, Value right) const {
  return legalizer_->emit(comparison, type().withElement(i1), {*this, right});
}
Term Term::is(Op comparison, int64_t right) const {
  return is(comparison, legalizer_->constant(type(), right));
}
Term Term::select(Value ifTrue, Value ifFalse) const {
  return legalizer_->emit(Op::Select, legalizer_->typeOf(ifTrue), {*this, ifTrue, ifFalse});
}
Term Term::convert(Op op, Type to) const { return to == type() ? *this : legalizer_->emit(op, to, {*this}); }
Term Term::operator-() const { return legalizer_->constant(type(), 0) - *this; }

void Legalizer::run() {
  chooseCapabilities(isStrict() ? Capabilities::Floats::Quiet : Capabilities::Floats::Loose);
  floatEffects_ = 0;
  expansionDepth_ = 0;
  pieces_.clear();
  origins_.clear();
  halves_.clear();
  wholeBits_.clear();
  permutations_.clear();
  libraries_.clear();
  harmless_ = {};
  threadBlock_ = tailCall_ = {};
  resultPassings_ = function_.signature.results;
  returnedCalls_.clear();
  lowerBlockParameters();
  std::ranges::sort(returnedCalls_);

  bool isAtEntry = true;
  builder_.rewrite(function_, [&](Value node) {
    if (std::exchange(isAtEntry, false)) {
      // Unpacking the parameters may open blocks, and the first node may be the terminator.
      const Range successors = function_[builder_.block()].successors;
      location_ = 0;
      lowerParameters();
      function_[builder_.block()].successors = successors;
      resolveInputs(node);
    }
    if (isStrict())
      takeFloatEffectsOf(node);
    if (isPlainlyLegal(node)) {
      builder_.place(node);
      return;
    }
    location_ = function_[node].location;
    if (has(opOf(node), OpInfo::Terminates))
      lowerTerminator(node);
    else if (const Value result = lower(node); result && result != node)
      function_.replace(node, result);
  });
  if (!can_->arrayType().isNone())
    computeLaneConstants();
  if (!hasLibrary())
    for (const LocalSymbol &local : function_.localSymbols)
      if (local.kind == LocalSymbol::Kind::Library)
        throw CompileError("it needs the library function '" + std::string(local.name) +
                           "', but this target has no library");
}

void Legalizer::resolveInputs(Value node) {
  for (Value &value : function_.operands(node))
    value = function_.resolve(value);
  if (has(opOf(node), OpInfo::Terminates))
    for (const EdgeId edge : function_.successors(builder_.block()))
      for (Value &value : function_.arguments(edge))
        value = function_.resolve(value);
}

void Legalizer::chooseCapabilities(Capabilities::Floats floats) {
  const FeatureSet features = function_.attributes.features;
  const auto found = std::ranges::find_if(capabilities_, [&](const Capabilities &known) {
    return known.features() == features && known.floats() == floats;
  });
  can_ = found != capabilities_.end() ? &*found : &capabilities_.emplace_back(target_, features, floats);
}

void Legalizer::lowerBlockParameters() {
  hasNewParameters_.assign(function_.blocks.size(), false);
  for (const BlockId block : function_.order) {
    if (opOf(function_.terminator(block)) == Op::Return)
      noteReturn(block);
    const auto parameters = function_.parametersOf(block);
    if (std::ranges::all_of(parameters, [&](Value parameter) { return can_->isLegal(typeOf(parameter)); }))
      continue;
    Values leaves;
    for (const Value parameter : Values(parameters.begin(), parameters.end())) {
      if (can_->isLegal(typeOf(parameter)))
        leaves.push_back(parameter);
      else
        function_.replace(parameter, createParameter(typeOf(parameter), block, leaves));
    }
    function_[block].parameters = function_.addValues(leaves);
    hasNewParameters_[block] = true;
  }
}

/// Errs only towards false.
inline bool Legalizer::isPlainlyLegal(Value value) const {
  const Node &node = function_[value];
  if (node.operands.empty())
    return false;
  const Node &first = function_[function_.values[node.operands.first]];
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
                                   typeOf(function_.values[first.operands.first]));
  return can_->supports(node.op, node.type, first.type);
}

Value Legalizer::lower(Value node) {
  if (can_->hasMaskRegisters())
    if (const std::optional<Value> result = lowerOnMasks(node))
      return *result;
  const Op op = opOf(node);
  switch (op) {
  case Op::Load: return lowerLoad(node);
  case Op::Store: lowerStore(node); return {};
  case Op::MaskedLoad:
  case Op::MaskedStore:
  case Op::Gather:
  case Op::Scatter: return lowerMasked(node);
  case Op::AtomicLoad: return lowerAtomicLoad(node);
  case Op::AtomicUpdate: return lowerAtomicUpdate(node);
  case Op::CompareAndSwap: return lowerCompareAndSwap(node);
  case Op::ThreadLocal: return lowerThreadLocal(node);
  case Op::AtomicSwap:
  case Op::AtomicAdd:
  case Op::AtomicAnd:
  case Op::AtomicOr:
  case Op::AtomicXor:
  case Op::BankLoad:
  case Op::BankStore:
  case Op::RotateLanes:
  case Op::ThreadPointer:
    if (!isSelectable(node))
      unsupported(node);
    return builder_.place(node);
  case Op::MemCopy:
  case Op::MemMove:
  case Op::MemSet: lowerMemoryCall(node); return {};
  case Op::Call: lowerCall(node); return {};
  case Op::StackAllocate: {
    const Value size = resized(operand(node, 0), ZeroBits, pointer());
    function_.operands(node)[0] = size;
    return builder_.place(node);
  }
  case Op::Caught:
  case Op::Barrier:
  case Op::ReadRegister:
  case Op::StackSave:
  case Op::StackRestore:
  case Op::VariadicStart: return builder_.place(node);
  case Op::Permute: return placePermutation(node);
  case Op::Intrinsic:
  case Op::IntrinsicWithEffects: {
    const auto isHeld = [&](Value value) {
      return typeOf(value).isNone() || can_->isLegal(typeOf(value)) || function_.isConstant(value);
    };
    if (!isHeld(node) || !std::ranges::all_of(function_.operands(node), isHeld))
      unsupported(node);
    return builder_.place(node);
  }
  case Op::Fence:
    if (!tryRules(node))
      callLibrary("__sync_synchronize", Type(), {});
    return {};
  case Op::Trap:
    if (!tryRules(node))
      callLibrary("abort", Type(), {});
    return {};
  case Op::Select: return lowerSelect(node);
  case Op::Truncate:
  case Op::ZeroExtend:
  case Op::SignExtend:
  case Op::AnyExtend: return lowerResize(node);
  case Op::FExtend:
  case Op::FTruncate:
    if (const Value converted = convertHalvesInLanes(node))
      return converted;
    return typeOf(node).isVector() ? convertVector(node) : changePrecision(node);
  case Op::FloatToSigned:
  case Op::FloatToUnsigned: return typeOf(node).isVector() ? convertVector(node) : floatToInteger(node);
  case Op::SignedToFloat:
  case Op::UnsignedToFloat: return typeOf(node).isVector() ? convertVector(node) : integerToFloat(node);
  case Op::Bitcast: return lowerBitcastOnce(node);
  case Op::Splat: return lowerSplat(node);
  case Op::ScalarToVector: return lowerScalarToVector(node);
  case Op::ExtractLane: return lowerExtract(node);
  case Op::InsertLane: return lowerInsert(node);
  case Op::BuildVector: return buildVector(typeOf(node), operandsOf(node));
  case Op::Shuffle: return lowerShuffle(node);
  case Op::Reduce: return reduce(static_cast<Op>(function_[node].immediate), operand(node, 0));
  default: return has(op, OpInfo::Compares) ? lowerComparison(node) : lowerArithmetic(node);
  }
}

/// The operands have the result's type.
Value Legalizer::lowerArithmetic(Value node) {
  const Type type = typeOf(node);
  if (const Value selected = tryRules(node))
    return selected;
  const Shape shape = can_->shapeOf(type);
  if (shape.kind == Kind::Promoted)
    return promote(node, carrierFor(node));
  if (type.isVector())
    return lowerVector(node);
  if (type.isFloat())
    return lowerFloat(node);
  if (shape.kind == Kind::Split)
    return splitInteger(node);
  if (const Type wider = widerWithRules(opOf(node), type); !wider.isNone())
    return promote(node, wider);
  if (const Value expansion = expand(node))
    return expansion;
  if (type.bits() < std::min(32U, can_->widestInteger().bits()))
    return promote(node, can_->integerOfAtLeast(type.bits() + 1));
  return integerByLibrary(node);
}

void Legalizer::lowerTerminator(Value node) {
  const Op op = opOf(node);
  if (op == Op::Return)
    return lowerReturn(node);
  if (op == Op::Switch)
    unsupported(node);
  const Range successors = function_[builder_.block()].successors;
  for (const EdgeId edge : IdRange<EdgeId>(successors)) {
    if (!hasNewParameters_[function_[edge].to])
      continue;
    const auto arguments = function_.arguments(edge);
    const Range leaves = edgeTo({}, Values(arguments.begin(), arguments.end())).arguments;
    function_[edge].arguments = leaves;
  }
  if (op == Op::Branch) {
    const Value condition = operand(node, 0);
    const bool fits = isComparison(condition) &&
                      (can_->supportsCondition(op, Type(), opOf(condition), operand(condition, 0).type()) ||
                       isSelectable(node));
    if (!fits)
      return branch(condition, function_[EdgeId(successors.first)], function_[EdgeId(successors.first + 1)]);
  }
  function_[builder_.block()].successors = successors;
  builder_.place(node);
}

Value Legalizer::create(Op op, Type type, std::span<const Value> operands, int64_t immediate,
                        uint16_t flags) {
  if (floatEffects_ != 0 && usesFloatEnvironment(op) && (flags & Node::StrictFloat) == 0)
    flags |= floatEffects_;
  const Value node = function_.create(op, type, operands, immediate, flags);
  function_[node].location = location_;
  return node;
}

Term Legalizer::emit(Op op, Type type, llvm::ArrayRef<Value> operands, int64_t immediate, uint16_t flags) {
  if (operands.size() == 2 && isLiteral(operands[0]) && !isLiteral(operands[1]))
    if (const auto swapped = withSwappedOperands(op))
      return emit(*swapped, type, {operands[1], operands[0]}, immediate, flags);
  if (const Value folded = fold(op, type, operands))
    return term(folded);
  const Value node = create(op, type, operands, immediate, flags);
  return term(isPlainlyLegal(node) ? builder_.place(node) : lower(node));
}

Term Legalizer::emitLike(Value node, Type type, llvm::ArrayRef<Value> operands) {
  return emit(opOf(node), type, operands, 0, function_[node].flags & (Node::FloatEffects | Node::NoNaNs));
}

bool Legalizer::isSelectable(Value node) const {
  Match match;
  return isFreeConversion(target_, function_, node) || matcher_.findPure(RuleKind::Selection, node, match);
}

Value Legalizer::trySelect(Op op, Type type, llvm::ArrayRef<Value> operands) {
  const Value node = create(op, type, operands);
  return isSelectable(node) ? builder_.place(node) : Value();
}

Value Legalizer::tryRules(Value node) {
  if (!typeOf(node).isNone() && !can_->isLegal(typeOf(node)))
    return {};
  for (const Value value : function_.operands(node))
    if (!can_->isLegal(typeOf(value)))
      return {};
  return isSelectable(node) ? builder_.place(node) : tryExpansion(node);
}

Value Legalizer::tryExpansion(Value node) {
  Match match;
  const Rule *rule = matcher_.findPure(RuleKind::Expansion, node, match);
  if (!rule)
    return {};
  if (constexpr unsigned maxDepth = 64; ++expansionDepth_ > maxDepth)
    throw CompileError("the description's expansions of " + std::string(infoOf(opOf(node)).spelling) +
                       " on " + typeOf(node).name() + " lead back to themselves");
  Values results;
  for (const Step &step : rule->steps.of(target_.steps)) {
    Values operands;
    for (const StepArgument &argument : step.arguments.of(target_.stepArguments)) {
      switch (argument.kind) {
      case StepArgument::Kind::Capture: operands.push_back(match.captures[argument.index]); break;
      case StepArgument::Kind::Step: operands.push_back(results[argument.index]); break;
      case StepArgument::Kind::Constant:
        operands.push_back(createConstant(target_, function_, target_.constants[argument.index]));
        break;
      case StepArgument::Kind::Undefined:
        operands.push_back(undefined(target_.constants[argument.index].type));
        break;
      default: unsupported(node);
      }
    }
    // Descriptions reduce only by adding.
    const int64_t immediate = step.op == Op::Reduce ? static_cast<int64_t>(Op::Add) : 0;
    results.push_back(step.op == Op::Alias ? operands[0] : emit(step.op, step.type, operands, immediate));
  }
  --expansionDepth_;
  return results.back();
}

void Legalizer::unsupported(Value node) const {
  throw CompileError(explainMismatch(target_, function_, node));
}

} // namespace legalize
} // namespace pleat
