// Finds the forms that only rearrange or clear the bytes of vector registers, by watching where bytes go.
#include "describe/samples.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <map>

namespace pleat::model {
namespace {

using Sources = std::vector<uint32_t>;

struct Candidate {
  unsigned form;
  unsigned output;
  llvm::SmallVector<unsigned, 2> registers = {};
  std::optional<unsigned> immediate = {}; ///< Its position.
  int32_t number = 0;
  unsigned packedBytes = 0; ///< If not 0, the inputs' lanes are extended from this size.
  bool packsSigned = false;
};

void extendLowHalves(llvm::APInt &lanes, unsigned halfBits, bool isSigned) {
  for (unsigned bit = 0; bit + 2 * halfBits <= lanes.getBitWidth(); bit += 2 * halfBits) {
    const llvm::APInt half = lanes.extractBits(halfBits, bit);
    lanes.insertBits(isSigned ? half.sext(2 * halfBits) : half.zext(2 * halfBits), bit);
  }
}

std::optional<Candidate> candidateFor(const Description &description, unsigned index) {
  const Form &form = description.tables.forms[index];
  const FormSemantics &meaning = description.semantics.forms[index];
  if (form.properties != 0 || (form.reads | form.writes) != 0 || form.outputCount != 1)
    return std::nullopt;
  Candidate candidate{index, meaning.statements[0].index};
  const uint8_t holder = meaning.operands[candidate.output].registerClass;
  for (const unsigned position : meaning.arguments()) {
    const OperandSemantics &operand = meaning.operands[position];
    if (operand.isRegister() && operand.registerClass == holder)
      candidate.registers.push_back(position);
    else if (operand.kind == Operand::Kind::Immediate && !candidate.immediate &&
             description.tables.immediates[operand.detail].bits <= 8)
      candidate.immediate = position;
    else
      return std::nullopt;
  }
  const bool holdsVectors =
      llvm::any_of(description.typesOf(holder), [](Type type) { return type.isVector(); });
  if (!holdsVectors || candidate.registers.empty() || candidate.registers.size() > 2)
    return std::nullopt;
  return candidate;
}

/// The bytes of the inputs, end to end, and then those of the result; none if the result is not exact.
std::vector<uint8_t> observe(const Description &description, const Candidate &candidate, unsigned round,
                             bool isRandom) {
  const FormSemantics &form = description.semantics.forms[candidate.form];
  Run run(description, form, round);
  Random random(round);
  std::vector<uint8_t> bytes;
  const auto record = [&](const Datum &value) {
    for (unsigned bit = 0; bit + 8 <= value.type.bits(); bit += 8)
      bytes.push_back(value.bits.extractBitsAsZExtValue(8, bit));
  };
  for (const unsigned position : candidate.registers) {
    if (isRandom)
      run.operands[position] = random.bits(run.operands[position].type);
    if (candidate.packedBytes != 0)
      extendLowHalves(run.operands[position].bits, 8 * candidate.packedBytes, candidate.packsSigned);
    record(run.operands[position]);
  }
  if (candidate.immediate)
    run.operands[*candidate.immediate] =
        Datum::splat(form.operands[*candidate.immediate].type, candidate.number);
  const Datum &result = run.execute(description, form).operands[candidate.output];
  record(result);
  return result.isExact() ? bytes : std::vector<uint8_t>();
}

/// Tells bytes apart by the values that they have over several random runs. Empty if it is no permutation.
Sources guessSources(const Description &description, const Candidate &candidate) {
  std::vector<uint32_t> histories;
  for (unsigned round = 0; round < sizeof(uint32_t); ++round) {
    const std::vector<uint8_t> bytes = observe(description, candidate, round, true);
    if (bytes.empty())
      return {};
    histories.resize(bytes.size());
    for (auto [history, byte] : llvm::zip(histories, bytes))
      history = history << 8 | byte;
  }
  const size_t inputBytes = histories.size() / (candidate.registers.size() + 1) * candidate.registers.size();
  std::map<uint32_t, uint32_t> positions{{0, Permutation::zeroByte}};
  for (uint32_t position = 0; position < inputBytes; ++position)
    positions.emplace(histories[position], position);
  Sources sources;
  for (const uint32_t history : llvm::drop_begin(histories, inputBytes)) {
    const auto found = positions.find(history);
    if (found == positions.end())
      return {};
    sources.push_back(found->second);
  }
  return sources;
}

bool isTrivial(const Sources &sources) {
  const auto size = static_cast<uint32_t>(sources.size());
  return llvm::all_of(sources, [](uint32_t source) { return source == Permutation::zeroByte; }) ||
         llvm::equal(sources, llvm::seq(0U, size)) || llvm::equal(sources, llvm::seq(size, 2 * size));
}

/// Arithmetic can look like a permutation on random bytes, but not on edge values.
bool confirm(const Description &description, const Candidate &candidate, const Sources &sources,
             unsigned rounds) {
  for (unsigned round = 0; round < rounds; ++round) {
    const std::vector<uint8_t> bytes = observe(description, candidate, round, false);
    if (bytes.size() != sources.size() * (candidate.registers.size() + 1))
      return false;
    for (auto [source, byte] : llvm::zip(sources, llvm::ArrayRef(bytes).take_back(sources.size())))
      if (byte != (source == Permutation::zeroByte ? 0 : bytes[source]))
        return false;
  }
  return true;
}

/// Adds the form if it narrows lanes whose values fit, whatever it does to the others.
void derivePacking(Description &description, Candidate candidate) {
  if (candidate.immediate || candidate.registers.size() != 2)
    return;
  const unsigned bytes = description.semantics.forms[candidate.form].operands[candidate.output].type.bytes();
  for (candidate.packedBytes = 1; 4 * candidate.packedBytes <= bytes; candidate.packedBytes *= 2) {
    Sources sources;
    for (uint32_t byte = 0; byte < 2 * bytes; ++byte)
      if ((byte & candidate.packedBytes) == 0)
        sources.push_back(byte);
    for (const bool isSigned : {false, true}) {
      candidate.packsSigned = isSigned;
      if (!confirm(description, candidate, sources, sampleRounds))
        continue;
      Permutation &permutation = appendZeroed(description.tables.permutations);
      permutation.form = Target::formOp(candidate.form);
      permutation.inputs = 2;
      permutation.sources = appendAll(description.tables.numbers, sources);
      permutation.packedBytes = candidate.packedBytes;
      permutation.packsSigned = isSigned;
    }
  }
}

} // namespace

void derivePermutations(Description &description) {
  TargetTables &tables = description.tables;
  std::vector<Candidate> candidates;
  for (unsigned index = 0; index < description.formCount(); ++index)
    if (const std::optional<Candidate> candidate = candidateFor(description, index))
      candidates.push_back(*candidate);
  llvm::sort(candidates, [&](const Candidate &a, const Candidate &b) {
    return std::pair(tables.forms[a.form].cost, a.form) < std::pair(tables.forms[b.form].cost, b.form);
  });

  std::map<Sources, std::vector<FeatureSet>> known;
  for (Candidate &candidate : candidates) {
    const FeatureSet features = tables.forms[candidate.form].features;
    if (!candidate.immediate && guessSources(description, candidate).empty())
      derivePacking(description, candidate);
    ImmediateKind numbers{0, 0, 1};
    if (candidate.immediate)
      numbers =
          tables
              .immediates[description.semantics.forms[candidate.form].operands[*candidate.immediate].detail];
    unsigned rounds = sampleRounds;
    for (int64_t number = numbers.min; number <= numbers.max; number += numbers.multipleOf) {
      candidate.number = static_cast<int32_t>(number);
      const Sources sources = guessSources(description, candidate);
      if (isTrivial(sources) ||
          llvm::any_of(known[sources], [&](FeatureSet needed) { return (needed & ~features) == 0; }) ||
          !confirm(description, candidate, sources, rounds))
        continue;
      rounds = 6; // The form is now known to move bytes blindly.
      known[sources].push_back(features);
      Permutation &permutation = appendZeroed(tables.permutations);
      permutation.form = Target::formOp(candidate.form);
      permutation.inputs = candidate.registers.size();
      permutation.hasImmediate = candidate.immediate.has_value();
      permutation.immediate = candidate.number;
      permutation.sources = appendAll(tables.numbers, sources);
    }
  }
}

} // namespace pleat::model
