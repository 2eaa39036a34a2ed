// Looks for values that satisfy a question, without a solver.
#include "prove/solver.h"

#include <llvm/ADT/STLExtras.h>

#include <random>

namespace pleat::prove {
namespace {

using llvm::APInt;

/// The most terms that are computed for one question, when all values are tried and when samples are.
constexpr uint64_t exhaustiveWork = 1 << 25, sampleWork = 1 << 19;
constexpr uint64_t mostSamples = 4096, fewestSamples = 32;

Answer tryAll(const Question &question, unsigned bitCount) {
  for (uint64_t all = 0; all >> bitCount == 0; ++all) {
    std::vector<APInt> values;
    for (unsigned position = 0; const Term variable : question.variables)
      values.emplace_back(variable.width(), all >> std::exchange(position, position + variable.width()),
                          /*isSigned=*/false, /*implicitTrunc=*/true);
    if (question.holdsFor(values))
      return {Status::Refuted, std::move(values)};
  }
  return {Status::Proved};
}

class Sampler {
public:
  explicit Sampler(const Question &question) {
    for (const Term part : question.parts)
      if (part.isConstant() && part.width() > 1)
        for (const APInt &near : {part->bits, part->bits + 1, part->bits - 1})
          constants.push_back(near);
  }

  APInt sample(unsigned width, llvm::ArrayRef<APInt> earlier) {
    llvm::SmallVector<uint64_t, 2> words(APInt::getNumWords(width));
    for (uint64_t &word : words)
      word = random_();
    const APInt any(width, words), power = APInt::getOneBitSet(width, below(width));
    const auto nudged = [&](const APInt &value) { return value.sextOrTrunc(width) + below(3) - 1; };
    switch (below(8)) {
    case 0: return constants.empty() ? any : constants[below(constants.size())].sextOrTrunc(width);
    case 1: return earlier.empty() ? any : nudged(earlier[below(earlier.size())]);
    case 2: return nudged(below(2) == 0 ? APInt(width, 0) : APInt::getSignMask(width));
    case 3: return nudged(below(2) == 0 ? power : -power);
    case 4: return any.lshr(below(width));
    case 5: return any.shl(below(width)); // As a float, it has few digits.
    default: return any;
    }
  }

  unsigned below(size_t limit) { return random_() % limit; }

  std::vector<APInt> constants;

private:
  std::mt19937_64 random_; // NOLINT(bugprone-random-generator-seed): the outcome must be reproducible.
};

} // namespace

Answer trySamples(const Question &question, llvm::ArrayRef<std::optional<APInt>> hints) {
  unsigned bitCount = 0;
  for (const Term variable : question.variables)
    bitCount += variable.width();
  if (bitCount < 32 && question.parts.size() << bitCount <= exhaustiveWork)
    return tryAll(question, bitCount);

  Sampler sampler(question);
  const size_t count = question.variables.size();
  const size_t randomRounds =
      std::clamp(sampleWork / (question.parts.size() + 1), fewestSamples, mostSamples);
  const size_t placedRounds = std::min(2 * count * sampler.constants.size(), 4 * randomRounds);
  for (size_t round = 0; round < placedRounds + randomRounds; ++round) {
    std::vector<APInt> values;
    for (const auto &[variable, hint] : llvm::zip(question.variables, hints))
      values.push_back(
          hint && round % 2 == 0 && sampler.below(4) != 0 ? *hint : sampler.sample(variable.width(), values));
    // The last rounds give each constant to each variable.
    if (round >= randomRounds) {
      APInt &placed = values[round / sampler.constants.size() % count];
      placed = sampler.constants[round % sampler.constants.size()].sextOrTrunc(placed.getBitWidth());
    }
    if (question.holdsFor(values))
      return {Status::Refuted, std::move(values)};
  }
  return {Status::Tested};
}

} // namespace pleat::prove
