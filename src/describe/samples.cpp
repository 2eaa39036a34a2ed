#include "describe/samples.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/STLExtras.h>

#include <cmath>
#include <unordered_map>

namespace pleat::model {

using llvm::APFloat;
using llvm::APInt;

namespace {

constexpr unsigned extremeCount = 7;

APInt floatBits(Type type, double number) {
  APFloat value(number);
  bool isInexact = false;
  value.convert(floatSemanticsOf(type), APFloat::rmNearestTiesToEven, &isInexact);
  return value.bitcastToAPInt();
}

APInt extremeValue(Type type, unsigned which) {
  if (type.isFloat()) {
    static constexpr double extremes[extremeCount] = {1, 0.0, -1, NAN, -0.0, INFINITY, -INFINITY};
    return floatBits(type, extremes[which]);
  }
  const unsigned width = type.bits();
  switch (which) {
  case 0: return APInt(width, 1);
  case 1: return APInt(width, 0);
  case 2: return APInt::getAllOnes(width);
  case 3: return APInt::getSignedMinValue(width);
  case 4: return APInt::getSignedMaxValue(width);
  case 5: return APInt(64, width - 1).zextOrTrunc(width);
  default: return APInt(64, width).zextOrTrunc(width);
  }
}

APInt randomFloat(Type type, Random &random) {
  const llvm::fltSemantics &semantics = floatSemanticsOf(type);
  const bool isNegative = random.below(3) == 0;
  const double sign = isNegative ? -1 : 1;
  const APInt fraction = random.bits(type).bits.getLoBits(APFloat::semanticsPrecision(semantics) - 1);
  // Conversions to integers change their behaviour at these powers of two.
  static constexpr int exponents[] = {7, 8, 15, 16, 23, 24, 30, 31, 31, 32, 52, 53, 62, 63, 63, 64};
  const double power = sign * std::ldexp(1, exponents[random.below(std::size(exponents))]);
  switch (random.below(10)) {
  case 0: return floatBits(type, sign * random.below(40) / 4);
  case 1: return floatBits(type, power + random.below(3) - 1);
  case 2:
  case 3:
  case 4: return floatBits(type, power) | fraction;
  case 5: return fraction;
  case 6: return APFloat::getLargest(semantics, isNegative).bitcastToAPInt();
  default: return floatBits(type, std::ldexp(sign, static_cast<int>(random.below(24)) - 4)) | fraction;
  }
}

APInt randomInteger(Type type, Random &random) {
  const unsigned width = type.bits();
  const auto power = [&] { return APInt::getOneBitSet(width, random.below(width)); };
  APInt value = random.bits(type).bits;
  switch (random.below(10)) {
  case 0:
  case 1:
  case 2: return APInt(64, random.below(width + 2)).zextOrTrunc(width);
  case 3: value = power() + random.below(3) - 1; break;
  case 4: value.lshrInPlace(random.below(width)); break;
  case 5: // An integer that lies halfway between two floats, or just beyond, to test rounding.
    value = APInt::getSignMask(width).lshr(random.below(2));
    value |= value.lshr(std::min(width, random.below(2) ? 24U : 53U));
    return value + random.below(2);
  default: return value;
  }
  return random.below(3) == 0 ? -value : value;
}

/// A value that is equal, opposite or adjacent to another input.
APInt relatedValue(Type type, APInt other, Random &random) {
  const unsigned choice = random.below(8);
  if (type.isFloat())
    return choice < 6 ? other : other ^ APInt::getSignMask(type.bits());
  switch (choice) {
  case 0: return -other;
  case 1: return ~other;
  case 2: return other + 1;
  case 3: return other - 1;
  case 4: other.flipBit(random.below(type.bits())); return other;
  default: return other;
  }
}

/// Brings a sampled value into the range of an immediate. The extreme values map to the ends of the range.
int64_t fitted(const Description &description, const APInt &value, const ImmediateKind &kind, Type type) {
  if (const auto numbers = computedNumbersOf(description, kind, type); !numbers.empty())
    return numbers[value.isMaxSignedValue() ? numbers.size() - 1 : value.urem(numbers.size())].number;
  const Bounds bounds = boundsOf(kind, type);
  const APInt low = value.trunc(std::min(value.getBitWidth(), 64U));
  int64_t number = kind.min < 0 ? low.getSExtValue() : static_cast<int64_t>(low.getZExtValue());
  if (number < bounds.min || number > bounds.max) {
    const uint64_t count = static_cast<uint64_t>(bounds.max) - bounds.min + 1;
    number = value.isMinSignedValue()   ? bounds.min
             : value.isMaxSignedValue() ? bounds.max
                                        : static_cast<int64_t>(bounds.min + low.getZExtValue() % count);
  }
  return kind.scaledPart(kind.scaledPart(number) / kind.multipleOf * kind.multipleOf);
}

const Datum *lastWrite(llvm::ArrayRef<SampledMachine::Write> writes, uint64_t location) {
  for (const SampledMachine::Write &write : llvm::reverse(writes))
    if (write.location == location)
      return &write.value;
  return nullptr;
}

} // namespace

uint64_t Random::next() {
  uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
  mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
  return mixed ^ mixed >> 31;
}

Datum Random::bits(Type type) {
  llvm::SmallVector<uint64_t, 2> words(APInt::getNumWords(type.bits()));
  for (uint64_t &word : words)
    word = next();
  return {type, APInt(type.bits(), words)};
}

Datum Random::address(Type pointer) { return Datum::splat(pointer, static_cast<int64_t>(next() << 8)); }

Datum Random::inRegister(const Datum &value, Type whole) {
  if (value.type.bits() >= whole.bits())
    return value.reinterpreted(whole);
  Datum result = bits(whole);
  if (const unsigned choice = below(8); choice < 3) // Sometimes make the garbage look like an extension.
    result.bits = choice == 0 ? APInt::getAllOnes(whole.bits()) : APInt(whole.bits(), 0);
  result.bits.insertBits(value.bits, 0);
  result.unspecified.insertBits(value.unspecified, 0);
  return result;
}

static Samples makeSamples(const Description &description, llvm::ArrayRef<SampleRequest> requests,
                           unsigned round) {
  Random random(round);
  llvm::SmallVector<Datum, 4> values(requests.size());
  const Datum *previous = nullptr;
  unsigned sampled = 0;
  const auto sampleLane = [&](Type type, unsigned lane) {
    const Type element = type.element();
    if (round % 3 == 2 && round < sampleRounds) {
      const unsigned pair = round / 3 * std::min(type.lanes(), 8U) + lane;
      const unsigned choices[] = {pair, pair + pair / extremeCount, random.below(extremeCount)};
      return extremeValue(element, choices[std::min(sampled, 2U)] % extremeCount);
    }
    if (element.isFloat() && sampled == 0 && round % 21 == 4) // Ties tell the rounding modes apart.
      return floatBits(element, (round / 21 * type.lanes() + lane) % 7 - 2.5);
    if (element.isFloat() && sampled == 0 && round % 21 == 7) // These fit only an unsigned integer.
      return floatBits(element, std::ldexp(1.5, (8 << (round / 21 * type.lanes() + lane) % 4) - 1));
    const unsigned choice = round == 0 ? 9 : random.below(10);
    if (choice == 0)
      return extremeValue(element, random.below(extremeCount));
    if (choice < 4 && previous && (element.isInteger() || previous->type.element() == element))
      return relatedValue(element, previous->lane(lane % previous->type.lanes()).sextOrTrunc(element.bits()),
                          random);
    return element.isFloat() ? randomFloat(element, random) : randomInteger(element, random);
  };
  // Immediates come first, so that the others can be related to them.
  for (const bool wantsImmediates : {true, false}) {
    for (auto [request, value] : llvm::zip(requests, values)) {
      if ((request.immediate != nullptr) != wantsImmediates)
        continue;
      // Sample a mask as one integer. Lane by lane it would seldom be all ones or all zeros.
      const Type type = isMask(request.type) ? Type::integer(request.type.bits()) : request.type;
      value = Datum::splat(
          type,
          wantsImmediates ? fitted(description, sampleLane(type.element(), 0), *request.immediate, type) : 0);
      for (unsigned lane = 0; lane < type.lanes() && !wantsImmediates; ++lane)
        value.bits.insertBits(sampleLane(type, lane), lane * type.elementBits());
      // Some instructions look for equal lanes, which random lanes would never be.
      if (round % 9 == 3 && type.lanes() > 1 && !wantsImmediates)
        value.bits.insertBits(value.lane(0), (type.lanes() - 1) * type.elementBits());
      if (isMask(request.type))
        value = value.reinterpreted(request.type);
      previous = &value;
      ++sampled;
    }
  }
  return {std::move(values), random};
}

/// Most forms ask for the same few lists of types, so their samples are made only once.
class SampleCache : public std::unordered_map<std::string, Samples> {};

const Samples &sampleValues(const Description &description, llvm::ArrayRef<SampleRequest> requests,
                            unsigned round) {
  std::string key;
  const auto add = [&](auto number) { key.append(reinterpret_cast<const char *>(&number), sizeof number); };
  add(round);
  for (const SampleRequest &request : requests) {
    add(request.type.raw());
    add(static_cast<uint8_t>(request.immediate ? request.immediate - description.tables.immediates.data()
                                               : noIndex));
  }
  if (!description.samples)
    description.samples = std::make_shared<SampleCache>();
  const auto known = description.samples->find(key);
  return known != description.samples->end()
             ? known->second
             : description.samples->emplace(std::move(key), makeSamples(description, requests, round))
                   .first->second;
}

unsigned roundsFor(const FormSemantics &form) {
  unsigned lanes = ~0U;
  for (const OperandSemantics &operand : form.operands)
    if (operand.isInput && operand.kind != Operand::Kind::Immediate)
      lanes = std::min(lanes, operand.type.isVector() ? operand.type.lanes() : 1);
  return roundsFor(sampleRounds, lanes);
}

Datum SampledMachine::state(unsigned index) {
  if (const Datum *written = lastWrite(states, index))
    return *written;
  const StateSemantics &info = semantics_->states[index];
  return info.usual ? Datum::splat(info.type, *info.usual)
                    : Random(seed_ << 16 | 0x100 | index).bits(info.type);
}

Datum SampledMachine::reservedRegister(Register reg, Type type) {
  const Datum *written = lastWrite(registers, static_cast<uint64_t>(reg));
  return written ? *written : Random(seed_ << 16 | 0x200 | static_cast<unsigned>(reg)).address(type);
}

Datum SampledMachine::load(Type type, uint64_t address) {
  loads.push_back({address, type.bytes()});
  if (!memory_.empty() && memory_.back().location == address &&
      memory_.back().value.type.bits() >= type.bits())
    return memory_.back().value.reinterpreted(type);
  Datum result = Datum::splat(Type::integer(type.bytes() * 8), 0);
  for (unsigned offset = 0; offset < type.bytes(); ++offset) {
    uint64_t bits = Random(seed_ + address + offset).next() & 0xff, unspecified = 0;
    for (const auto &[location, value] : memory_) {
      if (const uint64_t within = address + offset - location; within < value.type.bytes()) {
        const unsigned count = std::min<unsigned>(8, value.type.bits() - 8 * within);
        bits = value.bits.extractBitsAsZExtValue(count, 8 * within);
        unspecified = value.unspecified.extractBitsAsZExtValue(count, 8 * within);
      }
    }
    result.bits.insertBits(bits, 8 * offset, 8);
    result.unspecified.insertBits(unspecified, 8 * offset, 8);
  }
  return result.reinterpreted(type);
}

void SampledMachine::store(const Datum &value, uint64_t address) {
  stores.push_back({address, value.type.bytes()});
  preset(value, address);
}

Run::Run(const Description &description, const FormSemantics &form, unsigned round)
    : machine(description.semantics, round) {
  const auto isSampled = [](const OperandSemantics &operand) {
    return operand.isInput && !operand.type.isNone() && operand.kind != Operand::Kind::Condition &&
           operand.kind != Operand::Kind::Label;
  };
  llvm::SmallVector<SampleRequest, 4> requests;
  for (const OperandSemantics &operand : llvm::make_filter_range(form.operands, isSampled)) {
    const bool isImmediate = operand.kind == Operand::Kind::Immediate;
    requests.push_back(
        {operand.type, isImmediate ? &description.tables.immediates[operand.detail] : nullptr});
  }
  const Samples &samples = sampleValues(description, requests, round);
  Random random = samples.random;
  const Datum *value = samples.values.begin();
  for (const OperandSemantics &operand : form.operands) {
    switch (operand.kind) {
    case Operand::Kind::Register:
      operands.push_back(!operand.isInput         ? Datum::undefined(operand.wholeRegister)
                         : operand.needsExtension ? extended(*value++, operand.wholeRegister)
                                                  : random.inRegister(*value++, operand.wholeRegister));
      break;
    case Operand::Kind::Immediate: operands.push_back(*value++); break;
    case Operand::Kind::Condition:
      operands.push_back(Datum::splat(i32, random.below(description.semantics.conditions.size())));
      break;
    default:
      operands.push_back(random.address(description.pointer()));
      if (isSampled(operand))
        machine.preset(*value++, operands.back().bits.getZExtValue());
    }
  }
}

bool Run::refinesEffects(Run &wanted) {
  const auto refines = [](const Datum &actual, const Datum &asked) {
    return actual.type == asked.type && (asked.type.isNone() || actual.refines(asked));
  };
  const auto sameWrite = [&](const SampledMachine::Write &actual, const SampledMachine::Write &asked) {
    return actual.location == asked.location && refines(actual.value, asked.value);
  };
  const auto sameState = [&](const SampledMachine::Write &write) {
    return machine.state(write.location).refines(wanted.machine.state(write.location));
  };
  const uint8_t raised = wanted.machine.floats.raised;
  return (machine.floats.raised == raised || (raised & FloatEnvironment::Unknown) != 0) &&
         outcome.kind == wanted.outcome.kind && refines(outcome.destination, wanted.outcome.destination) &&
         std::ranges::equal(outcome.effects, wanted.outcome.effects, refines) &&
         std::ranges::equal(machine.registers, wanted.machine.registers, sameWrite) &&
         llvm::all_of(machine.states, sameState) && llvm::all_of(wanted.machine.states, sameState);
}

} // namespace pleat::model
