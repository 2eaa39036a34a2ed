// States what must be proved of a rewrite, by running its steps on symbols. These are the steps that the
// matcher runs, so the proof assumes exactly what the matcher tests:
//
// - A leaf of the pattern is any value or poison, and a constant is any number.
// - A fact about a value is a truth that implies what it says, and a question of profit has any answer.
// - Where every required step holds and the pattern does not trap, the replacement must not trap either, and
//   must refine the pattern.
#include "describe/rewrite_draft.h"
#include "prove/prover.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>

namespace pleat::model {

using prove::Goal;
using prove::Symbolic;
using prove::SymbolicLane;
using prove::Term;
using prove::TermKind;
using prove::TermList;

namespace {

constexpr unsigned numberBits = 64;
/// Part of each key. It must change when this file or rewrite_types.cpp comes to ask more of a rewrite.
constexpr unsigned statementVersion = 2;

Symbolic apply(Op op, Type type, llvm::ArrayRef<Symbolic> operands) {
  return prove::evaluate(op, type, operands).value;
}

void addPoison(SymbolicLane &lane, Term condition) {
  lane = choose(condition, SymbolicLane::poisoned(condition.terms(), lane.bits.width()), lane);
}

/// FMul, as the product of the magnitudes with its sign put on afterwards, which is the same when rounding to
/// nearest. Products that differ only in their signs then share one multiplier.
Symbolic floatProduct(const Symbolic &left, const Symbolic &right) {
  const Type type = left.type;
  Symbolic product = apply(Op::FMul, type, {apply(Op::FAbs, type, left), apply(Op::FAbs, type, right)});
  for (auto [lane, a, b] : llvm::zip(product.lanes, left.lanes, right.lanes)) {
    const Term magnitude = lane.bits.extract(type.elementBits() - 1, 0);
    lane.bits = prove::concat({magnitude, a.bits.sign() ^ b.bits.sign()});
    lane.unspecified |= prove::concat({magnitude.number(0), a.unspecified.sign() | b.unspecified.sign()});
  }
  return product;
}

/// Whether one lane of an operation breaks the promise of a flag. The arguments are scalars.
Term breaksFlag(Op op, Node::Flag flag, llvm::ArrayRef<Symbolic> operands, const Symbolic &result) {
  const Term a = operands.front().bits(), b = operands.back().bits(), r = result.bits();
  const auto holds = [&](Op test, llvm::ArrayRef<Symbolic> compared) {
    return apply(test, i1, compared).bits();
  };
  const bool isSigned = flag == Node::NoSignedWrap;
  if (flag == Node::NoNaNs) {
    Term hasNaN = result.type.isFloat() ? holds(Op::FUnordered, {result, result}) : r.terms().truth(false);
    for (const Symbolic &operand : operands)
      hasNaN |= holds(Op::FUnordered, {operand, operand});
    return hasNaN;
  }
  switch (op) {
  case Op::Add: return holds(isSigned ? Op::SAddOverflow : Op::UAddOverflow, operands);
  case Op::Sub: return holds(isSigned ? Op::SSubOverflow : Op::ULt, operands);
  case Op::Mul: return holds(isSigned ? Op::SMulOverflow : Op::UMulOverflow, operands);
  case Op::Shl: return r.shift(isSigned ? TermKind::AShr : TermKind::LShr, b).ne(a);
  case Op::Truncate: return (isSigned ? r.sext(a.width()) : r.zext(a.width())).ne(a);
  case Op::UDiv: return a.divide(TermKind::URem, b).any();
  case Op::SDiv: return a.divide(TermKind::SRem, b).any();
  case Op::LShr:
  case Op::AShr: return r.shift(TermKind::Shl, b).ne(a);
  case Op::Or: return (a & b).any();
  default: assert(op == Op::ZeroExtend); return a.sign();
  }
}

/// Why the replacement cannot make this operation, or null if it can.
const char *findMakingError(Op op, Type type, llvm::ArrayRef<Symbolic> operands) {
  if (has(op, OpInfo::ConvertsNumber) && type.lanes() != operands[0].type.lanes())
    return "a conversion keeps the number of lanes";
  if (op == Op::Freeze || (has(op, OpInfo::Converts) && type == operands[0].type))
    return nullptr;
  if (op == Op::Select && operands[0].type == type.withElement(i1))
    return nullptr;
  llvm::SmallVector<Expression, 3> leaves;
  for (const Symbolic &operand : operands)
    leaves.push_back({Expression::Kind::Undefined, operand.type});
  return findTypeError(op, type, llvm::to_vector_of<ExpressionRef>(llvm::make_pointer_range(leaves)));
}

/// A rewrite at one choice of types.
class Instance {
public:
  Instance(const DraftRewrite &rewrite, const Typing &known, Goal &goal)
      : rewrite_(rewrite), steps_(rewrite.steps), known_(known), goal_(goal), terms_(goal.terms),
        values_(steps_.size()), isStarted_(steps_.size()), numbers_(steps_.size()) {
    const auto makes = [&](Op op) {
      return llvm::any_of(steps_, [&](const RewriteStep &step) { return isMaking(step) && step.op == op; });
    };
    // FMulAdd may be fused or not. The pattern may do as the replacement does.
    fuses_ = makes(Op::FMulAdd) ? terms_.variable(1) : terms_.truth(makes(Op::FusedMulAdd));
    wanted_ = matched(0);
    for (size_t index = 0; index < steps_.size(); ++index)
      if (steps_[index].isRequired)
        conditions_.push_back(number(index).any());
  }

  /// Adds a fault that happens wherever the rewrite applies, and the pattern is not all poison.
  void forbidApplying() {
    TermList cases;
    for (const SymbolicLane &lane : wanted_.lanes)
      cases.push_back(~lane.poison);
    goal_.faults.push_back({cases, {}, conditions_});
  }

  void requireRefinement() {
    for (size_t index = 0; index < steps_.size(); ++index)
      if (steps_[index].kind >= Kind::MakeConstant && !make(index))
        return;
    const Symbolic actual = values_[rewrite_.result];
    addFault(traps_, {{"the replacement traps, but the pattern gives", wanted_}});
    addFault(actual.differences(wanted_),
             {{"the pattern gives", wanted_}, {"but the replacement gives", actual}});
  }

private:
  using Kind = RewriteStep::Kind;

  static bool isMaking(const RewriteStep &step) {
    return step.kind == Kind::Make || step.kind == Kind::MakeAgain;
  }

  void addFault(TermList cases, std::vector<Goal::Phrase> story) {
    for (const auto &[name, step] : rewrite_.names)
      if (operandsOf(step).empty())
        story.push_back({"\n  with $" + name.str() + " =", values_[step]});
    goal_.faults.push_back({std::move(cases), std::move(story), conditions_});
  }

  //===--- The pattern ---===//

  /// The steps that have this kind, and this first input.
  auto stepsOn(Kind kind, size_t input) const {
    return llvm::make_filter_range(
        steps_, [=](const RewriteStep &step) { return step.kind == kind && step.inputs[0] == input; });
  }
  llvm::SmallVector<size_t, 3> operandsOf(size_t index) const {
    llvm::SmallVector<size_t, 3> operands;
    for (const RewriteStep &step : stepsOn(Kind::Operand, index))
      operands.push_back(&step - steps_.data());
    return operands;
  }
  bool isReused(size_t index) const {
    return rewrite_.result == index || llvm::any_of(steps_, [&](const RewriteStep &step) {
             return step.kind > Kind::MakeConstant && llvm::is_contained(step.inputs, index);
           });
  }

  /// The value of a step of the pattern.
  Symbolic matched(size_t index) {
    const Type type = typeOfNumber(*known_[index]);
    if (isStarted_[index]) // It is unfinished only if two values are said to be parts of each other.
      return values_[index].lanes.empty() ? Symbolic::variableOrPoison(terms_, type) : values_[index];
    isStarted_[index] = true;
    llvm::SmallVector<Symbolic, 3> operands;
    for (const size_t operand : operandsOf(index))
      operands.push_back(matched(operand));
    return values_[index] = operands.empty() ? leaf(index, type) : matchedOperation(index, type, operands);
  }

  Symbolic leaf(size_t index, Type type) {
    if (steps_[index].op == Op::Constant) {
      const unsigned width = std::min(type.elementBits(), numberBits);
      const std::optional<int64_t> fixed = requiredNumber(index);
      return constant(type, fixed ? terms_.constant(width, *fixed) : narrowed(index, terms_.variable(width)));
    }
    if (const auto same = stepsOn(Kind::IsSame, index); !same.empty())
      return matched(same.begin()->inputs[1]);
    Symbolic value = Symbolic::variableOrPoison(terms_, type);
    // Two affine functions that agree at 0 and at 1 agree everywhere. This spares the solver the products.
    const bool isAffine = isAffineIn(rewrite_, known_, index);
    for (SymbolicLane &lane : value.lanes)
      lane.bits = isAffine ? lane.bits.bit(0).zext(type.elementBits()) : narrowed(index, lane.bits);
    return value;
  }

  // The next two build into a leaf what the conditions ask of it anyway, so that the simplifier can use that.

  std::optional<int64_t> requiredNumber(size_t constant) const {
    for (const RewriteStep &element : stepsOn(Kind::ConstantOf, constant))
      for (const RewriteStep &test : stepsOn(Kind::Compute, &element - steps_.data()))
        if (const std::optional<int64_t> number = knownInput(known_, test, 1);
            number && test.isRequired && test.op == Op::Eq)
          return number;
    return std::nullopt;
  }

  Term narrowed(size_t leaf, Term bits) const {
    for (const Kind kind : {Kind::FitsUnsigned, Kind::FitsSigned})
      for (const RewriteStep &fact : stepsOn(kind, leaf))
        if (const int64_t count = knownInput(known_, fact, 1).value_or(0);
            fact.isRequired && count > 0 && count < bits.width())
          return kind == Kind::FitsSigned ? bits.zext(count).sext(bits.width())
                                          : bits.zext(count).zext(bits.width());
    return bits;
  }

  static Symbolic constant(Type type, Term number) {
    Symbolic result{type, {}};
    result.lanes.assign(type.lanes(), SymbolicLane::exact(number.sext(type.elementBits())));
    return result;
  }

  Symbolic matchedOperation(size_t index, Type type, llvm::ArrayRef<Symbolic> operands) {
    uint16_t flags = 0;
    for (const RewriteStep &step : stepsOn(Kind::HasFlags, index))
      flags |= step.number;
    const prove::Evaluation result = operation(steps_[index].op, type, operands, flags, /*isPattern=*/true);
    for (const Term trap : result.traps)
      conditions_.push_back(~trap);
    Symbolic value = result.value;
    // The node may have flags that the pattern does not mention. That matters if the replacement uses it.
    if (isReused(index))
      for (SymbolicLane &lane : value.lanes)
        addPoison(lane, terms_.variable(1));
    return value;
  }

  prove::Evaluation operation(Op op, Type type, llvm::ArrayRef<Symbolic> operands, uint16_t flags,
                              bool isPattern) {
    llvm::SmallVector<int32_t, 16> mask;
    for (unsigned lane = 0; op == Op::Shuffle && lane < type.lanes(); ++lane)
      mask.push_back(static_cast<int32_t>(lane / 2 + lane % 2 * type.lanes() / 2));
    prove::Evaluation result =
        prove::evaluate(op == Op::FMulAdd ? Op::FusedMulAdd : op, type, operands, mask);
    if (op == Op::FMul)
      result.value = floatProduct(operands[0], operands[1]);
    if (op == Op::FMulAdd)
      result.value = choose(fuses_, result.value,
                            apply(Op::FAdd, type, {floatProduct(operands[0], operands[1]), operands[2]}));
    for (unsigned lane = 0; flags != 0 && lane < type.lanes(); ++lane) {
      const auto lanes =
          llvm::map_to_vector(operands, [&](const Symbolic &whole) { return whole.lane(lane); });
      Term isBroken = terms_.truth(false), isExact = terms_.truth(true);
      for (const Node::Flag flag : {Node::NoSignedWrap, Node::NoUnsignedWrap, Node::Exact, Node::NoNaNs})
        if ((flags & flag) != 0)
          isBroken |= breaksFlag(op, flag, lanes, result.value.lane(lane));
      for (const Symbolic &operand : lanes)
        isExact &= operand.isExact();
      // Unspecified bits may break the promise or keep it. Each side takes what is harder to prove.
      addPoison(result.value.lanes[lane], isPattern ? isBroken & isExact : isBroken | ~isExact);
    }
    return result;
  }

  //===--- Numbers ---===//

  Term input(const RewriteStep &step, unsigned position) {
    const uint8_t index = step.inputs[position];
    return index == RewriteStep::ownNumber ? terms_.constant(numberBits, step.number) : number(index);
  }
  Type typeInput(const RewriteStep &step, unsigned position) {
    return typeOfNumber(input(step, position)->bits.getSExtValue());
  }

  Term number(size_t index) {
    if (!numbers_[index])
      numbers_[index] = computed(index);
    return numbers_[index];
  }

  Term computed(size_t index) {
    const RewriteStep &step = steps_[index];
    if (known_[index]) {
      // If the width or the length was open, then this instance is for just one of them.
      if (const Type chosen = typeOfNumber(*known_[index]); step.kind == Kind::WithWidth)
        conditions_.push_back(input(step, 1).eq(chosen.elementBits()));
      else if (step.kind == Kind::WithLanes)
        conditions_.push_back(input(step, 1).eq(chosen.lanes()));
      return terms_.constant(numberBits, *known_[index]);
    }
    switch (step.kind) {
    case Kind::HasFlags:
    case Kind::IsSame:
    case Kind::Interleaves: return terms_.constant(numberBits, 1); // The pattern's value was built that way.
    case Kind::ConstantOf: return matched(step.inputs[0]).lanes[0].bits.sext(numberBits);
    case Kind::Compute: return computeNumber(step.op, input(step, 0), input(step, 1), input(step, 2));
    case Kind::FitsSigned:
    case Kind::FitsUnsigned: return fact(step).zext(numberBits);
    case Kind::CostOf:
    case Kind::SourceWidth: return terms_.variable(numberBits);
    default: return terms_.variable(1).zext(numberBits);
    }
  }

  Term fact(const RewriteStep &step) {
    const Symbolic value = matched(step.inputs[0]);
    const Term bits = input(step, 1);
    const auto fits = [&](const SymbolicLane &lane) {
      return fitsBits(step.kind == Kind::FitsSigned, lane.bits.sext(numberBits), bits, bits.number(0),
                      bits.number(1),
                      [](Op op, Term left, Term right) { return computeNumber(op, left, right, right); })
          .any();
    };
    if (steps_[step.inputs[0]].op == Op::Constant)
      return fits(value.lanes[0]);
    if (!value.type.isInteger() || value.type.elementBits() > numberBits)
      return terms_.truth(false);
    const Term isKnown = step.isRequired ? terms_.truth(true) : terms_.variable(1);
    for (const SymbolicLane &lane : value.lanes)
      conditions_.push_back(~isKnown | ~lane.isExact() | fits(lane));
    return isKnown;
  }

  //===--- The replacement ---===//

  static Symbolic resized(Op extension, const Symbolic &value, Type type) {
    return type == value.type ? value : apply(narrows(value, type) ? Op::Truncate : extension, type, value);
  }
  static bool narrows(const Symbolic &value, Type to) { return to.elementBits() < value.type.elementBits(); }

  /// False if the step is ill-typed, which is then a fault.
  bool make(size_t index) {
    const RewriteStep &step = steps_[index];
    Symbolic &result = values_[index];
    switch (step.kind) {
    case Kind::MakeConstant: result = constant(typeInput(step, 0), input(step, 1)); return true;
    case Kind::Settle:
      result = values_[step.inputs[0]].reinterpreted(values_[step.inputs[0]].type);
      return true;
    case Kind::Interleave:
      result = operation(Op::Shuffle, typeInput(step, 0), {values_[step.inputs[1]], values_[step.inputs[2]]},
                         0, false)
                   .value;
      return true;
    case Kind::Reload: {
      const Symbolic &whole = values_[step.inputs[0]];
      const Symbolic lowered = apply(Op::LShr, whole.type, {whole, constant(whole.type, input(step, 2))});
      result = resized(Op::ZeroExtend, lowered, typeInput(step, 1));
      return true;
    }
    default: return makeOperation(step, result);
    }
  }

  bool makeOperation(const RewriteStep &step, Symbolic &result) {
    const Type type = typeInput(step, 0);
    llvm::SmallVector<Symbolic, 3> operands;
    for (const uint8_t operand : llvm::ArrayRef(step.inputs).slice(1, infoOf(step.op).operandCount))
      operands.push_back(values_[operand]);
    const bool isLenient = resizesInteger(step.op) && step.number == 0;
    const Op op = isLenient && narrows(operands[0], type) ? Op::Truncate : step.op;
    if (const char *error = findMakingError(op, type, operands)) {
      addFault({terms_.truth(true)},
               {{"the replacement's " + std::string(infoOf(op).spelling) + " cannot take " +
                 operands[0].type.name() + " and give " + type.name() + ": " + error}});
      return false;
    }
    if (has(op, OpInfo::Converts) && type == operands[0].type) {
      result = operands[0];
      return true;
    }
    const prove::Evaluation made = operation(op, type, operands, step.number, /*isPattern=*/false);
    traps_.append(made.traps);
    result = made.value;
    return true;
  }

  const DraftRewrite &rewrite_;
  const std::vector<RewriteStep> &steps_;
  const Typing &known_;
  Goal &goal_;
  prove::Terms &terms_;
  std::vector<Symbolic> values_;
  std::vector<bool> isStarted_;
  std::vector<Term> numbers_;
  Term fuses_;
  Symbolic wanted_;
  TermList conditions_, traps_;
};

/// Whether there are types and values to which the rewrite applies. Without them its other claims say
/// nothing.
bool canApply(const DraftRewrite &rewrite) {
  prove::Prover prover;
  return llvm::any_of(keyTypesOf(rewrite), [&](Type key) {
    return findTyping(rewrite, key, [&](const Typing &typing) {
      Goal goal;
      Instance(rewrite, typing, goal).forbidApplying();
      return prover.decide(goal).status == prove::Status::Refuted;
    });
  });
}

prove::Key keyOf(const DraftRewrite &rewrite) {
  prove::Key key("rewrite");
  key.add(statementVersion).add(rewrite.result);
  for (const RewriteStep &step : rewrite.steps) {
    key.add(static_cast<uint64_t>(step.kind) << 33 | uint64_t{step.isRequired} << 32 |
            llvm::support::endian::read32le(step.inputs));
    // The operations that Covers asks about are numbered by their places in a table, and do not matter.
    key.add(step.kind == RewriteStep::Kind::Covers ? 0 : step.number);
    if (step.op != Op::Undefined)
      key.add(infoOf(step.op).spelling);
  }
  for (const Type named : rewrite.namedTypes)
    key.add(named.raw());
  return key;
}

} // namespace

Term computeNumber(Op op, Term first, Term second, Term third) {
  switch (op) {
  case Op::Shl: return first.shift(TermKind::Shl, second);
  case Op::LShr: return first.shift(TermKind::LShr, second);
  case Op::AShr: return first.shift(TermKind::AShr, second);
  case Op::UDiv: return first.divide(TermKind::UDiv, second);
  case Op::URem: return first.divide(TermKind::URem, second);
  case Op::Select: return first.any().choose(second, third);
  default: break;
  }
  const Symbolic operands[] = {Symbolic::fromBits(i64, first), Symbolic::fromBits(i64, second)};
  return apply(op, has(op, OpInfo::Compares) ? i1 : i64, llvm::ArrayRef(operands, infoOf(op).operandCount))
      .bits()
      .zext(numberBits);
}

std::vector<prove::Claim> claimsOf(const std::shared_ptr<const DraftRewrite> &rewrite) {
  const auto nameOf = [rewrite](const std::string &subject) {
    const std::string pattern = rewriteText(*rewrite->record->getValueAsDag("pattern"));
    return llvm::join(llvm::split(pattern, "?:$"), "$") + ", " + subject +
           (rewrite->variant == 0 ? "" : ", alternative " + std::to_string(rewrite->variant + 1));
  };
  const prove::Key content = keyOf(*rewrite);
  prove::Key all = content;
  std::vector<prove::Claim> claims;
  for (const Type type : keyTypesOf(*rewrite)) {
    if (!findTyping(*rewrite, type, [](const Typing &) { return true; }))
      continue;
    all.add(type.raw());
    const auto state = [rewrite, type](Goal &goal) {
      findTyping(*rewrite, type, [&](const Typing &typing) {
        Instance(*rewrite, typing, goal).requireRefinement();
        return false;
      });
    };
    claims.push_back({"rewrite", prove::Key(content).add(type.raw()).value(),
                      [nameOf, type] { return nameOf("at " + type.name()); }, state});
  }
  const auto state = [rewrite](Goal &goal) {
    if (!canApply(*rewrite))
      goal.forbid(goal.terms.truth(true),
                  (rewrite->variant == 0 ? "it" : "its alternative " + std::to_string(rewrite->variant + 1)) +
                      " applies at none of the types that are tried; loosen its conditions, or write a type");
  };
  claims.push_back({"rewrite", all.add("applies").value(), [nameOf] { return nameOf("can apply"); }, state});
  return claims;
}

} // namespace pleat::model
