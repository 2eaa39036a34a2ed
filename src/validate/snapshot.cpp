#include "validate/snapshot.h"

#include "ir/effects.h"
#include "ir/evaluate.h"
#include "prove/claim.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace pleat::validate {
namespace {

using Step = Snapshot::Step;

bool hasKnownMeaning(Op op) {
  return isComputation(op) || isOneOf(op, {Op::Permute, Op::Load, Op::Store, Op::MaskedLoad, Op::MaskedStore,
                                           Op::Gather, Op::Scatter, Op::Jump, Op::Branch, Op::Unreachable});
}

/// The source of each byte of a lookup's result. Its table says nothing about indices out of range.
std::vector<int32_t> bytesLookedUp(const LaneLookup &lookup, const llvm::APInt &indices) {
  std::vector<int32_t> sources;
  for (unsigned byte = 0; byte < lookup.bytes; ++byte) {
    const unsigned within = byte % lookup.laneBytes;
    const llvm::APInt index = indices.extractBits(8 * lookup.laneBytes, 8 * (byte - within));
    const uint64_t start = (index.getLimitedValue(UINT32_MAX) >> lookup.indexShift) * lookup.laneBytes;
    if (index.countr_zero() >= lookup.indexShift && start < lookup.blockBytes)
      sources.push_back(static_cast<int32_t>(byte - byte % lookup.blockBytes + start + within));
    else
      sources.push_back(index.isAllOnes() && lookup.clears ? Step::zeroByte : Step::anyByte);
  }
  return sources;
}

uint64_t digestOf(const Snapshot &code) {
  prove::Key key(code.isStrict ? "strict" : "");
  const auto addAll = [&](const auto &numbers) {
    key.add(numbers.size());
    for (const auto number : numbers)
      key.add(number);
  };
  for (const Step &step : code.steps) {
    key.add(infoOf(step.op).spelling).add(uint64_t{step.flags} << 32 | step.type.raw()).add(step.bits);
    addAll(step.operands);
    addAll(step.details);
  }
  for (const Snapshot::Block &block : code.blocks)
    for (const Snapshot::Edge &edge : block.successors) {
      key.add(edge.to);
      addAll(edge.arguments);
    }
  for (const Snapshot::Object &object : code.objects) {
    key.add(object.size).add(object.alignment);
    addAll(object.contents);
  }
  return key.value();
}

class Photographer {
public:
  explicit Photographer(const Sketch &sketch)
      : target_(sketch.target()), function_(sketch.function()), isLive_(function_.nodes.size()),
        positions_(function_.nodes.size()) {}

  std::optional<Snapshot> run() {
    if (!findLiveNodes())
      return std::nullopt;
    for (const StackObject &object : function_.stackObjects)
      code_.objects.push_back({static_cast<uint32_t>(object.size), object.alignment});
    for (const LocalSymbol &local : function_.localSymbols)
      if (const auto bytes = local.contents.of(function_.data); local.kind == LocalSymbol::Kind::Constant)
        code_.objects.push_back({local.contents.count, local.alignment, {bytes.begin(), bytes.end()}});
      else
        code_.objects.push_back({0, 1});
    for (const BlockId block : function_.order)
      addBlock(block);
    code_.inputBlock = positionOf(Sketch::inputBlock);
    code_.isStrict = function_.attributes.hasStrictFloats;
    code_.digest = digestOf(code_);
    return std::move(code_);
  }

private:
  uint32_t positionOf(BlockId block) const {
    return llvm::find(function_.order, block) - function_.order.begin();
  }

  /// False if one of them has no known meaning.
  bool findLiveNodes() {
    for (const BlockId block : llvm::reverse(function_.order)) {
      for (const EdgeId edge : function_.successors(block))
        for (const Value argument : function_.arguments(edge))
          isLive_[argument] = true;
      for (const Value node : llvm::reverse(function_.code(block))) {
        isLive_[node] |= hasSideEffects(function_[node]);
        if (!isLive_[node])
          continue;
        if (!hasKnownMeaning(function_[node].op))
          return false;
        for (const Value operand : function_.operands(node))
          isLive_[operand] = true;
      }
    }
    return true;
  }

  void addBlock(BlockId block) {
    Snapshot::Block copy;
    copy.parameters = {static_cast<uint32_t>(code_.steps.size()), function_[block].parameters.count};
    for (const Value parameter : function_.parametersOf(block))
      addStep(parameter);
    for (const Value node : function_.code(block).first(function_[block].code.count - 1))
      if (isLive_[node])
        addStep(node);
    for (const EdgeId edge : function_.successors(block)) {
      copy.successors.push_back({positionOf(function_[edge].to)});
      if (block != Sketch::entryBlock)
        for (const Value argument : function_.arguments(edge))
          copy.successors.back().arguments.push_back(use(argument));
    }
    copy.code = {copy.parameters.end(), addStep(function_.terminator(block)) + 1 - copy.parameters.end()};
    code_.blocks.push_back(std::move(copy));
  }

  uint32_t use(Value value) {
    if (has(function_[value].op, OpInfo::Blockless))
      return addStep(value);
    assert(positions_[value] && "a value is used that no block defines");
    return *positions_[value];
  }

  uint32_t addStep(Value value) {
    const Node &node = function_[value];
    Step step{node.op, node.flags, node.type};
    std::span<const Value> operands = function_.operands(value);
    switch (node.op) {
    case Op::Constant: step.bits = Datum::splat(node.type.element(), node.immediate).bits; break;
    case Op::Data: step.bits = datumOf(function_, value)->bits; break;
    case Op::StackAddress: step.details = {static_cast<int32_t>(node.index()), node.offset()}; break;
    case Op::Symbol:
      step.op = Op::StackAddress;
      step.details = {static_cast<int32_t>(function_.stackObjects.size() + node.symbol().index()),
                      node.offset()};
      break;
    case Op::Reduce: step.details = {static_cast<int32_t>(node.immediate)}; break;
    case Op::Shuffle: llvm::append_range(step.details, function_.shuffleMask(value)); break;
    case Op::Lookup:
      step.op = Op::Permute;
      step.details =
          bytesLookedUp(target_.laneLookups[node.immediate], datumOf(function_, operands[1])->bits);
      operands = operands.first(1);
      break;
    case Op::Permute: {
      const Permutation &entry = target_.permutations[node.immediate];
      for (const uint32_t source : entry.sources.of(target_.numbers))
        step.details.push_back(source == Permutation::zeroByte ? Step::zeroByte
                                                               : static_cast<int32_t>(source));
      if (entry.packedBytes != 0)
        step.flags = entry.packedBytes | (entry.packsSigned ? Step::PacksSigned : 0) |
                     (entry.saturates ? Step::Saturates : 0);
      operands = operands.first(entry.inputs);
      break;
    }
    default: break;
    }
    for (const Value operand : operands)
      step.operands.push_back(use(operand));
    code_.steps.push_back(std::move(step));
    return *(positions_[value] = code_.steps.size() - 1);
  }

  const Target &target_;
  const Function &function_;
  IdVector<Value, uint8_t> isLive_;
  IdVector<Value, std::optional<uint32_t>> positions_;
  Snapshot code_;
};

std::string formulaOf(const Snapshot &code, uint32_t position) {
  constexpr size_t mostShown = 8;
  const Step &step = code.steps[position];
  std::string text(infoOf(step.op).spelling);
  switch (step.op) {
  case Op::Parameter:
    return step.type.name() + " " + nameOfInput(position - code.blocks[code.inputBlock].parameters.first);
  case Op::Constant: return llvm::toString(step.bits, 10, /*Signed=*/step.bits.getBitWidth() > 1);
  case Op::Freeze:
    if (code.steps[step.operands[0]].op == Op::StackAddress)
      return "$memory";
    break;
  case Op::Reduce: text.append(" ").append(infoOf(static_cast<Op>(step.details[0])).spelling); break;
  default: break;
  }
  if (has(step.op, OpInfo::ReadsMemory | OpInfo::WritesMemory))
    text += " align " + std::to_string(1U << (step.flags & Node::AlignmentMask));
  for (const auto &[flag, word] : {std::pair(Node::NoSignedWrap, " nsw"),
                                   {Node::NoUnsignedWrap, " nuw"},
                                   {Node::Exact, " exact"},
                                   {Node::NoNaNs, " nonans"},
                                   {Node::StrictFloat, " strict"},
                                   {Node::Signals, " signals"}})
    text += (step.flags & flag) != 0 ? word : "";
  llvm::SmallVector<std::string> parts;
  for (const uint32_t operand : step.operands)
    parts.push_back(formulaOf(code, operand));
  if (step.op == Op::Shuffle)
    for (const int32_t lane : step.details)
      parts.push_back(std::to_string(lane));
  if (parts.size() > mostShown) {
    parts.resize(mostShown);
    parts.back() = "...";
  }
  const bool showsType = has(step.op, OpInfo::Converts | OpInfo::ReadsMemory) || step.op == Op::Shuffle;
  return text + (showsType ? " " + step.type.name() : "") +
         (parts.empty() ? "" : "(" + llvm::join(parts, ", ") + ")");
}

} // namespace

std::string nameOfInput(size_t position) {
  return "$" + (position < 26 ? std::string(1, static_cast<char>('a' + position)) : std::to_string(position));
}

std::string Snapshot::formula() const {
  const Block &body = blocks[inputBlock];
  const uint32_t terminator = body.code.end() - 1;
  if (steps[terminator].op == Op::Branch)
    return formulaOf(*this, terminator);
  return formulaOf(*this, results().empty() ? terminator - 1 : body.successors[0].arguments[0]);
}

std::optional<Snapshot> takeSnapshot(const Sketch &sketch) { return Photographer(sketch).run(); }

} // namespace pleat::validate
