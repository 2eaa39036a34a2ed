#include "validate/interpreter.h"

#include "validate/operations.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace pleat::validate {
namespace {

using prove::Symbolic;
using prove::SymbolicLane;
using prove::Term;
using prove::TermList;

class Interpreter {
public:
  Interpreter(const Snapshot &code, Reading reading, SymbolicMemory memory, Term rounding)
      : code_(code), reading_(reading), terms_(rounding.terms()), rounding_(rounding),
        values_(code.steps.size()), outcome_{.memory = std::move(memory)} {}

  /// The first block that is waiting runs next. A block comes after those that dominate it, so all the ways
  /// to it have been merged by then.
  Outcome run(llvm::ArrayRef<Symbolic> inputs) {
    waiting_[0] = {};
    while (true) {
      const auto entry = waiting_.extract(waiting_.begin());
      const Snapshot::Block &block = code_.blocks[entry.key()];
      const Arrival &arrival = entry.mapped();
      if (block.successors.empty()) {
        outcome_.results = arrival.arguments;
        outcome_.traps.append(outcome_.memory.faults);
        return std::move(outcome_);
      }
      llvm::copy(entry.key() == code_.inputBlock ? inputs : llvm::ArrayRef(arrival.arguments),
                 values_.begin() + block.parameters.first);
      runBlock(entry.key(), arrival.path);
    }
  }

private:
  using Step = Snapshot::Step;
  struct Arrival {
    TermList path; ///< The conditions that lead here.
    std::vector<Symbolic> arguments;
  };

  Term allOf(llvm::ArrayRef<Term> conditions) {
    Term all = terms_.truth(true);
    for (const Term condition : conditions)
      all &= condition;
    return all;
  }

  void runBlock(uint32_t index, const TermList &path) {
    const Snapshot::Block &block = code_.blocks[index];
    isRunning_ = allOf(path);
    for (uint32_t position = block.code.first; position + 1 < block.code.end(); ++position) {
      values_[position] = execute(code_.steps[position]);
      if (reading_ == Reading::Legal)
        for (SymbolicLane &lane : values_[position].lanes)
          lane.poison = terms_.truth(false);
      // Which zero these give is open, but not what later arithmetic makes of it.
      if (isOneOf(code_.steps[position].op, {Op::FMinNum, Op::FMaxNum}))
        settle(position);
    }
    const Step &terminator = code_.steps[block.code.end() - 1];
    Term condition = terminator.op == Op::Branch ? settle(terminator.operands[0]).bits() : terms_.truth(true);
    for (const Snapshot::Edge &edge : block.successors) {
      assert((edge.to > index || condition.isConstant()) && "a loop must run a constant number of times");
      if (!condition.isZero())
        follow(edge, path, condition);
      condition = ~condition;
    }
  }

  void follow(const Snapshot::Edge &edge, TermList path, Term condition) {
    if (!condition.isConstant())
      path.push_back(condition);
    Arrival arrival{std::move(path), {}};
    for (const uint32_t argument : edge.arguments)
      arrival.arguments.push_back(values_[argument]);
    const auto [entry, isFirst] = waiting_.try_emplace(edge.to, arrival);
    if (isFirst)
      return;
    Arrival &merged = entry->second;
    const size_t shared = std::ranges::mismatch(merged.path, arrival.path).in1 - merged.path.begin();
    const Term isEarlier = allOf(llvm::ArrayRef(merged.path).drop_front(shared));
    const Term isEither = isEarlier | allOf(llvm::ArrayRef(arrival.path).drop_front(shared));
    for (auto [value, other] : llvm::zip_equal(merged.arguments, arrival.arguments))
      value = choose(isEarlier, value, other);
    merged.path.truncate(shared);
    if (!isEither.isAllOnes())
      merged.path.push_back(isEither);
  }

  /// Makes the unspecified bits of a step new variables. prove::evaluate only tracks which bits they can
  /// reach, and would lose that a NaN compares as one whatever its payload.
  const Symbolic &settle(uint32_t position) {
    if (reading_ == Reading::Wanted || reading_ == Reading::WantedUnfused)
      return values_[position];
    for (SymbolicLane &lane : values_[position].lanes) {
      const Term loose = lane.unspecified, byPoison = lane.poison.sext(loose.width());
      if (loose == byPoison)
        continue;
      const Term garbage = terms_.variable(loose.width());
      lane.bits = loose == loose.sign().sext(loose.width()) ? loose.sign().choose(garbage, lane.bits)
                                                            : (lane.bits & ~loose) | (garbage & loose);
      lane.unspecified = byPoison;
    }
    return values_[position];
  }

  Symbolic execute(const Step &step) {
    const Op op = step.op;
    const bool accessesMemory = has(op, OpInfo::ReadsMemory | OpInfo::WritesMemory);
    const bool needsBits = has(op, OpInfo::IntegerArithmetic | OpInfo::ComparesIntegers |
                                       OpInfo::TestsOverflow | OpInfo::OnWords) ||
                           isOneOf(op, {Op::Freeze, Op::SignExtend, Op::CopySign, Op::Load});
    llvm::SmallVector<Symbolic, 3> operands;
    for (const uint32_t operand : step.operands)
      operands.push_back(needsBits || (operands.empty() ? op == Op::Select : accessesMemory)
                             ? settle(operand)
                             : values_[operand]);
    switch (op) {
    case Op::Undefined: return Symbolic::undefined(terms_, step.type);
    case Op::Data: return Symbolic::of(terms_, Datum(step.type, step.bits));
    case Op::Constant:
      return {step.type,
              decltype(Symbolic::lanes)(step.type.lanes(), SymbolicLane::exact(terms_.constant(step.bits)))};
    case Op::StackAddress: {
      const int64_t address = SymbolicMemory::addressOf(code_, step.details[0]) + step.details[1];
      return Symbolic::of(terms_, Datum::splat(step.type, address));
    }
    case Op::Permute: return permute(step, operands);
    default: return accessesMemory ? access(step, operands) : compute(step, operands);
    }
  }

  Symbolic compute(const Step &step, llvm::ArrayRef<Symbolic> operands) {
    prove::SymbolicFloats floats{rounding_};
    prove::Evaluation result;
    if (step.op == Op::Reduce && step.type == operands[0].type.element()) {
      result.value = reduceByHalves(static_cast<Op>(step.details[0]), operands[0], floats);
    } else if (step.op == Op::FMulAdd && reading_ == Reading::WantedUnfused) {
      const Symbolic product =
          prove::evaluate(Op::FMul, step.type, operands.take_front(2), {}, &floats).value;
      result = prove::evaluate(Op::FAdd, step.type, {product, operands[2]}, {}, &floats);
    } else {
      result = prove::evaluate(step.op, step.type, operands, step.details, &floats);
    }
    poisonBrokenPromises(step, operands, result.value);
    for (const Term trap : result.traps)
      outcome_.traps.push_back(isRunning_ & trap);
    if (code_.isStrict)
      for (const Term flags : floats.raisedIf((step.flags & Node::Signals) != 0))
        outcome_.raised.push_back(isRunning_.choose(flags, flags.number(0)));
    return result.value;
  }

  Symbolic access(const Step &step, llvm::ArrayRef<Symbolic> operands) {
    SymbolicMemory &memory = outcome_.memory;
    const unsigned alignment = 1U << (step.flags & Node::AlignmentMask);
    if (step.op == Op::Load)
      return memory.load(step.type, {operands[0].bits(), alignment, isRunning_});
    Symbolic value = operands[0];
    if (step.op == Op::Store) {
      memory.store(value, {operands[1].bits(), alignment, isRunning_});
      return {};
    }
    const Term base = operands[2].bits();
    const bool hasIndices = step.op == Op::Gather || step.op == Op::Scatter;
    for (unsigned lane = 0; lane < value.type.lanes(); ++lane) {
      const Term mask = operands[1].lanes[lane].bits, isEnabled = mask.sign();
      outcome_.traps.push_back(isRunning_ & mask.ne(isEnabled.sext(mask.width())));
      const unsigned offset = hasIndices ? 0 : lane * value.type.element().bytes();
      SymbolicMemory::Access place{base + base.number(offset),
                                   static_cast<unsigned>(llvm::MinAlign(alignment, offset)),
                                   isRunning_ & isEnabled};
      if (hasIndices) {
        const Term index = operands[3].lanes[lane].bits;
        const Term extended =
            operands[5].bits().isZero() ? index.zext(base.width()) : index.sext(base.width());
        place.address = base + extended * operands[4].bits();
      }
      if (has(step.op, OpInfo::Stores))
        memory.store(value.lane(lane), place);
      else
        value.lanes[lane] =
            choose(isEnabled, memory.load(value.type.element(), place).lanes[0], value.lanes[lane]);
    }
    return value;
  }

  const Snapshot &code_;
  Reading reading_;
  prove::Terms &terms_;
  Term rounding_, isRunning_;
  std::vector<Symbolic> values_; ///< By step. In a loop, those of the latest round.
  std::map<uint32_t, Arrival> waiting_;
  Outcome outcome_;
};

} // namespace

Outcome interpret(const Snapshot &code, Reading reading, llvm::ArrayRef<Symbolic> inputs,
                  SymbolicMemory memory, Term rounding) {
  return Interpreter(code, reading, std::move(memory), rounding).run(inputs);
}

} // namespace pleat::validate
