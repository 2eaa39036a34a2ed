// Finds the forms that only rearrange the contents of vector registers, by running them on labelled bytes and
// watching where the bytes go. These are permutations, packs into narrower lanes, lookups in one or two
// registers by a vector of indices, and forms that collect the lanes' signs into an integer.
#include "describe/goals/goals.h"
#include "describe/samples.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <unordered_map>
#include <utility>

namespace pleat::model {
namespace {

using Sources = std::vector<uint32_t>;
using Bytes = std::vector<uint8_t>;
constexpr unsigned confirmingRounds = 24;

Datum fromBytes(Type type, const uint8_t *bytes) {
  llvm::APInt bits(type.bits(), 0);
  llvm::LoadIntFromMemory(bits, bytes, type.bytes());
  return {type, std::move(bits)};
}

/// A form that might be a permutation. It takes one or two registers and perhaps an immediate, and sets a
/// register of the same class. Its input bytes are numbered end to end, and each input counts as many bytes
/// as the result has.
class PermutationCandidate {
public:
  static std::optional<PermutationCandidate> of(const Description &description, unsigned index) {
    const Form &form = description.tables.forms[index];
    const FormSemantics &meaning = description.semantics.forms[index];
    if (form.properties != 0 || (form.reads | form.writes) != 0 || form.outputCount != 1)
      return std::nullopt;
    PermutationCandidate candidate(description, index);
    const OperandSemantics &output = meaning.operands[meaning.statements[0].index];
    for (const unsigned position : meaning.arguments()) {
      const OperandSemantics &operand = meaning.operands[position];
      if (operand.isRegister() && operand.registerClass == output.registerClass &&
          operand.fixed == Register::None && operand.wholeRegister.bits() <= output.wholeRegister.bits())
        candidate.registers.push_back(position);
      else if (operand.kind == Operand::Kind::Immediate && !candidate.immediate &&
               description.tables.immediates[operand.detail].computed.empty() &&
               description.tables.immediates[operand.detail].bits <= 8)
        candidate.immediate = position;
      else
        return std::nullopt;
    }
    const bool computes = contains(meaning.statements[0].value, [](ExpressionRef part) {
      return part->is(Expression::Kind::Opaque) || takesFloats(part->op);
    });
    if (computes || isMask(output.type) || description.shortestVectorBits(output.registerClass) == 0 ||
        candidate.registers.empty() || candidate.registers.size() > 2)
      return std::nullopt;
    candidate.bytes = output.wholeRegister.bytes();
    return candidate;
  }

  /// Runs the form and returns the result's bytes, or none if any bit is unspecified.
  Bytes run(const Bytes &inputs) const {
    llvm::SmallVector<Datum, 4> operands;
    const uint8_t *next = inputs.data();
    for (const OperandSemantics &operand : meaning->operands) {
      if (!operand.isRegister())
        operands.push_back(Datum::splat(operand.type, number));
      else if (operand.isInput)
        operands.push_back(fromBytes(operand.wholeRegister, std::exchange(next, next + bytes)));
      else
        operands.push_back(Datum::undefined(operand.wholeRegister));
    }
    SampledMachine machine(description->semantics, 0);
    execute(description->semantics, *meaning, operands, machine);
    const Datum &result = operands[meaning->statements[0].index];
    Bytes output(result.isExact() ? bytes : 0);
    if (result.isExact())
      llvm::StoreIntToMemory(result.bits, output.data(), bytes);
    return output;
  }

  Bytes sample(unsigned round) const {
    const Run sampled(*description, *meaning, round);
    Bytes inputs(registers.size() * bytes);
    for (auto [input, position] : llvm::enumerate(registers))
      llvm::StoreIntToMemory(sampled.operands[position].bits, &inputs[input * bytes],
                             sampled.operands[position].type.bytes());
    return inputs;
  }

  /// Whether, on these inputs, each byte of the result is the input byte that `sources` names.
  bool follows(const Sources &sources, const Bytes &inputs) const {
    return llvm::equal(run(inputs), sources, [&](uint8_t byte, uint32_t source) {
      return byte == (source == Permutation::zeroByte ? 0 : inputs[source]);
    });
  }

  /// Guesses which input byte each byte of the result comes from. Each run labels the input bytes with one
  /// base-255 digit of their positions, plus 1 so that a cleared byte stands out. Returns nothing if the form
  /// is clearly no permutation.
  Sources guessSources() const {
    constexpr uint32_t base = 255;
    Bytes inputs(registers.size() * bytes);
    Sources sources(bytes);
    for (uint32_t weight = 1; weight < inputs.size(); weight *= base) {
      for (uint32_t position = 0; position < inputs.size(); ++position)
        inputs[position] = position / weight % base + 1;
      const Bytes labels = run(inputs);
      if (labels.empty())
        return {};
      for (unsigned byte = 0; byte < bytes; ++byte)
        sources[byte] =
            labels[byte] == 0 ? Permutation::zeroByte : sources[byte] + (labels[byte] - 1) * weight;
    }
    const auto isPossible = [&](uint32_t source) {
      return source == Permutation::zeroByte || source < inputs.size();
    };
    return llvm::all_of(sources, isPossible) ? sources : Sources();
  }

  const Description *description;
  const FormSemantics *meaning;
  unsigned form;
  unsigned bytes = 0;
  llvm::SmallVector<unsigned, 2> registers;
  std::optional<unsigned> immediate; ///< The position of the immediate operand.
  int32_t number = 0;

private:
  PermutationCandidate(const Description &itsDescription, unsigned index)
      : description(&itsDescription), meaning(&itsDescription.semantics.forms[index]), form(index) {}
};

/// All the candidates, cheapest first.
std::vector<PermutationCandidate> findCandidates(const Description &description) {
  std::vector<PermutationCandidate> candidates;
  for (unsigned index = 0; index < description.formCount(); ++index)
    if (const std::optional<PermutationCandidate> candidate = PermutationCandidate::of(description, index))
      candidates.push_back(*candidate);
  llvm::sort(candidates, [&](const PermutationCandidate &a, const PermutationCandidate &b) {
    return std::pair(description.tables.forms[a.form].cost, a.form) <
           std::pair(description.tables.forms[b.form].cost, b.form);
  });
  return candidates;
}

/// Whether the result is all zeros, or a copy of one input.
bool isTrivial(const Sources &sources) {
  const auto size = static_cast<uint32_t>(sources.size());
  return llvm::all_of(sources, [](uint32_t source) { return source == Permutation::zeroByte; }) ||
         llvm::equal(sources, llvm::seq(0U, size)) || llvm::equal(sources, llvm::seq(size, 2 * size));
}

/// Adds nothing, and returns false, if the permutation is refuted. The last three are for a packing.
bool addPermutation(Description &description, const PermutationCandidate &candidate, const Sources &sources,
                    unsigned packedBytes = 0, bool packsSigned = false, bool saturates = false) {
  TargetTables &tables = description.tables;
  Permutation &permutation = appendZeroed(tables.permutations);
  permutation.form = Target::formOp(candidate.form);
  permutation.inputs = candidate.registers.size();
  permutation.hasImmediate = candidate.immediate.has_value();
  permutation.immediate = candidate.number;
  permutation.packedBytes = packedBytes;
  permutation.packsSigned = packsSigned;
  permutation.saturates = saturates;
  const prove::Claim claim = claimOfPermutation(description, permutation, sources);
  if (!description.claims.admit(claim, {candidate.form})) {
    tables.permutations.pop_back();
    return false;
  }
  permutation.sources = appendAll(tables.numbers, sources);
  description.permutationClaims.push_back(claim.key);
  return true;
}

/// Whether a packing to lanes of `half` bytes gives the same for any lanes as for lanes that are clamped
/// first.
bool saturates(const PermutationCandidate &candidate, unsigned half, bool isSigned) {
  const unsigned bits = 8 * half;
  const llvm::APInt least =
      isSigned ? llvm::APInt::getSignedMinValue(bits).sext(2 * bits) : llvm::APInt(2 * bits, 0);
  const llvm::APInt most = llvm::APInt::getLowBitsSet(2 * bits, isSigned ? bits - 1 : bits);
  return llvm::all_of(llvm::seq(confirmingRounds), [&](unsigned round) {
    const Bytes inputs = candidate.sample(round);
    Bytes clamped(inputs.size());
    for (size_t first = 0; first < inputs.size(); first += size_t{2} * half) {
      const llvm::APInt lane = fromBytes(Type::integer(2 * bits), &inputs[first]).bits;
      llvm::StoreIntToMemory(llvm::APIntOps::smin(llvm::APIntOps::smax(lane, least), most), &clamped[first],
                             2 * half);
    }
    return candidate.run(inputs) == candidate.run(clamped);
  });
}

/// Records the form as a pack if it halves the width of lanes whose values fit, whatever it does to those
/// that do not. It may pack each block of `block` bytes separately.
void derivePacking(Description &description, const PermutationCandidate &candidate, unsigned block) {
  for (unsigned half = 1; 4 * half <= block; half *= 2) {
    Sources sources;
    for (uint32_t start = 0; start < candidate.bytes; start += block)
      for (uint32_t byte = 0; byte < 2 * block; ++byte)
        if ((byte & half) == 0)
          sources.push_back(start + byte % block + byte / block * candidate.bytes);
    for (const bool isSigned : {false, true}) {
      const auto packs = [&](unsigned round) {
        Bytes inputs = candidate.sample(round);
        for (size_t byte = 0; byte < inputs.size(); ++byte)
          if ((byte & half) != 0)
            inputs[byte] = isSigned && inputs[byte / half * half - 1] >= 0x80 ? 0xff : 0;
        return candidate.follows(sources, inputs);
      };
      if (!llvm::all_of(llvm::seq(confirmingRounds), packs))
        continue;
      if (!saturates(candidate, half, isSigned) ||
          !addPermutation(description, candidate, sources, half, isSigned, true))
        addPermutation(description, candidate, sources, half, isSigned);
    }
  }
}

/// Whether the form behaves as `lookup` says. If `clears` is set, this also tests that an index of all ones
/// gives zero.
bool looksUp(const PermutationCandidate &candidate, const LaneLookup &lookup, bool clears) {
  const unsigned size = lookup.laneBytes, bytes = candidate.bytes;
  const unsigned table = lookup.indicesFirst ? bytes : 0, indices = bytes - table;
  for (unsigned round = 0; round < confirmingRounds; ++round) {
    Bytes inputs = candidate.sample(round);
    Random random(round);
    Sources sources;
    for (unsigned lane = 0; lane < bytes; lane += size) {
      const unsigned picked = random.below(lookup.blockBytes / size);
      const bool isCleared = clears && random.below(3) == 0;
      std::fill_n(&inputs[indices + lane], size, isCleared ? 0xff : 0);
      inputs[indices + lane] |= picked << lookup.indexShift;
      for (unsigned byte = 0; byte < size; ++byte)
        sources.push_back(isCleared
                              ? Permutation::zeroByte
                              : table + lane / lookup.blockBytes * lookup.blockBytes + picked * size + byte);
    }
    if (!candidate.follows(sources, inputs))
      return false;
  }
  return true;
}

/// Tries each size of lane and of block, and each order of the inputs, and records the first lookup that the
/// form does.
void deriveLookup(Description &description, const PermutationCandidate &candidate, unsigned shortest) {
  for (unsigned block = candidate.bytes; block >= shortest; block /= 2)
    for (unsigned size = 1; size < block && size <= 8; size *= 2)
      for (const bool indicesFirst : {false, true})
        for (const uint8_t shift : {0, 1}) {
          LaneLookup lookup{Target::formOp(candidate.form),
                            static_cast<uint8_t>(size),
                            shift,
                            static_cast<uint16_t>(block),
                            static_cast<uint16_t>(candidate.bytes),
                            indicesFirst,
                            false};
          if ((block / size << shift) > 0x80 || !looksUp(candidate, lookup, false))
            continue;
          lookup.clears = looksUp(candidate, lookup, true);
          lookup.clears = lookup.clears && admitLookup(description, lookup);
          if (admitLookup(description, lookup))
            return description.tables.laneLookups.push_back(lookup);
        }
}

/// Whether the form's result has one bit for each lane of its input, taken as `type`: the lane's sign.
bool collectsSigns(const Description &description, const FormSemantics &form, Type type) {
  const unsigned input = form.arguments()[0];
  return llvm::all_of(llvm::seq(confirmingRounds), [&](unsigned round) {
    Run run(description, form, round);
    const Type result = form.operands[1 - input].type;
    const Datum signs = *evaluate(Op::LaneSigns, result, {run.operands[input].reinterpreted(type)});
    const Datum &actual = run.execute(description, form).operands[1 - input];
    return actual.isExact() && llvm::APInt::isSameValue(actual.bits, signs.bits);
  });
}

} // namespace

void derivePermutations(Description &description) {
  TargetTables &tables = description.tables;
  std::unordered_map<std::string, std::vector<FeatureSet>> known;
  for (PermutationCandidate &candidate : findCandidates(description)) {
    const FeatureSet features = description.withImplied(tables.forms[candidate.form].features);
    ImmediateKind numbers{0, 0, 1};
    if (candidate.immediate)
      numbers = tables.immediates[candidate.meaning->operands[*candidate.immediate].detail];
    const Bytes random = candidate.sample(0);
    bool isPermutation = false; // For at least one value of the immediate.
    for (int64_t number = numbers.min; number <= numbers.max; number += numbers.multipleOf) {
      candidate.number = static_cast<int32_t>(number);
      const Sources sources = candidate.guessSources();
      if (isTrivial(sources))
        continue;
      std::vector<FeatureSet> &rivals = known[std::string(reinterpret_cast<const char *>(sources.data()),
                                                          sources.size() * sizeof sources[0])];
      if (llvm::any_of(rivals, [&](FeatureSet needed) { return (needed & ~features) == 0; }) ||
          !candidate.follows(sources, random))
        continue;
      // Arithmetic can look like a permutation on random bytes, but not on edge values.
      const auto holds = [&](unsigned round) { return candidate.follows(sources, candidate.sample(round)); };
      const bool onlyMoves = isPermutation && movesLanes(candidate.meaning->statements[0].value);
      if ((!onlyMoves && !llvm::all_of(llvm::seq(1U, confirmingRounds), holds)) ||
          !addPermutation(description, candidate, sources))
        continue;
      isPermutation = true;
      rivals.push_back(features);
    }
    if (isPermutation || candidate.immediate || candidate.registers.size() != 2)
      continue;
    const unsigned shortest =
        description.shortestVectorBits(candidate.meaning->operands[candidate.registers[0]].registerClass) / 8;
    const auto has = [&](Op op) {
      return contains(candidate.meaning->statements[0].value,
                      [&](ExpressionRef part) { return part->is(op); });
    };
    if (has(Op::Lookup))
      deriveLookup(description, candidate, shortest);
    else if (has(Op::Truncate))
      for (unsigned block = candidate.bytes; block >= shortest; block /= 2)
        derivePacking(description, candidate, block);
  }
}

void derivePairLookups(Description &description) {
  ExpressionPool &pool = description.semantics.pool;
  for (auto [index, meaning] : llvm::enumerate(description.semantics.forms)) {
    if (meaning.statements.size() != 1 || meaning.operands.size() != 3 || meaning.arguments().size() != 3 ||
        description.tables.forms[index].properties != 0 || !meaning.statements[0].value->is(Op::Lookup))
      continue;
    const Statement &set = meaning.statements[0];
    const ExpressionRef table = set.value->operands[0], indices = set.value->operands[1];
    const Type type = set.value->type;
    const auto lanes = static_cast<int32_t>(2 * type.lanes());
    if (!table->is(Op::Shuffle) || !llvm::equal(table->mask, llvm::seq(lanes)) || !indices->is(Op::And) ||
        indices->operands[1]->element() != lanes - 1)
      continue;
    const ExpressionList inputs{table->operands[0], table->operands[1], indices->operands[0]};
    ExpressionList captures, arguments(3);
    for (const ExpressionRef input : inputs)
      if (input->is(Expression::Kind::Operand))
        captures.push_back(arguments[input->index] = pool.capture(captures.size(), input->type));
    // Skip a form that overwrites its indices. They are usually a constant that is used many times.
    if (!llvm::is_contained(arguments, nullptr) && indices->operands[0]->index != set.index &&
        description.isLegal(type) && !findTypeError(Op::PairLookup, type, captures))
      description.rules.push_back(
          {RuleKind::Selection,
           pool.operation(Op::PairLookup, type, captures),
           {{Target::formOp(index), type, arguments, static_cast<uint8_t>(set.index)}}});
  }
}

void deriveSignCollectors(Description &description) {
  for (unsigned index = 0; index < description.formCount(); ++index) {
    const Form &form = description.tables.forms[index];
    const FormSemantics &meaning = description.semantics.forms[index];
    if (form.properties != 0 || (form.reads | form.writes) != 0 || form.outputCount != 1 ||
        meaning.operands.size() != 2 || meaning.arguments().size() != 1)
      continue;
    const unsigned position = meaning.arguments()[0];
    const OperandSemantics &input = meaning.operands[position], &output = meaning.operands[1 - position];
    const Type lanes = input.type.asInteger();
    if (!input.isRegister() || !lanes.isVector() || !output.type.isScalarInteger() ||
        output.type.bits() < lanes.lanes() || !description.isLegal(lanes) ||
        !description.isLegal(output.type) || !collectsSigns(description, meaning, lanes))
      continue;
    ExpressionPool &pool = description.semantics.pool;
    const ExpressionRef vector = pool.capture(0, lanes);
    description.rules.push_back(
        {RuleKind::Selection,
         pool.operation(Op::LaneSigns, output.type, {vector}),
         {{Target::formOp(index), output.type, {vector}, static_cast<uint8_t>(1 - position)}}});
  }
}

} // namespace pleat::model
