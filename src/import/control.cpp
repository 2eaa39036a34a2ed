// The part of FunctionImporter that handles blocks, phis, edges and their probabilities.
#include "import/function_importer.h"

#include "import/object_sizes.h"
#include "ir/error.h"

#include <llvm/IR/Instructions.h>

namespace pleat {
namespace {

constexpr float likely = 0.625F, unlikely = 1 - likely, even = 0.5F;
constexpr float notANumber = 1.0F / 1024;

float guessIntegerComparison(const Item &comparison) {
  using llvm::CmpInst;
  const unsigned predicate = comparison.detail;
  const float ifRarelyEqual = predicate == CmpInst::ICMP_EQ   ? unlikely
                              : predicate == CmpInst::ICMP_NE ? likely
                                                              : even;
  const Item &left = comparison.operand(0), &right = comparison.operand(1);
  if (left.type->isPointerTy())
    return ifRarelyEqual;
  // A single bit is as often set as not.
  if (left.opcode == llvm::Instruction::And && left.operand(1).isNumber() &&
      std::has_single_bit(left.operand(1).unsignedNumber()))
    return even;
  if (predicate == CmpInst::ICMP_SLT && (right.isNumber(0) || right.isNumber(1)))
    return unlikely;
  if (!right.isNumber(0) && !right.isNumber(-1))
    return even;
  return predicate == CmpInst::ICMP_SGT ? likely : ifRarelyEqual;
}

/// The probability that the condition holds.
float guess(const Item &condition) {
  if (condition.opcode == llvm::Instruction::ICmp)
    return guessIntegerComparison(condition);
  if (condition.opcode != llvm::Instruction::FCmp)
    return even;
  switch (condition.detail) {
  case llvm::CmpInst::FCMP_OEQ:
  case llvm::CmpInst::FCMP_UEQ: return unlikely;
  case llvm::CmpInst::FCMP_ONE:
  case llvm::CmpInst::FCMP_UNE: return likely;
  case llvm::CmpInst::FCMP_ORD: return 1 - notANumber;
  case llvm::CmpInst::FCMP_UNO: return notANumber;
  default: return even;
  }
}

/// It is never 0, and 1 if the terminator has no weights.
float weightOf(const Item &terminator, size_t successor) {
  return terminator.weights.empty() ? 1 : static_cast<float>(std::max(terminator.weights[successor], 1U));
}

bool isParameter(const Item &term) {
  return term.opcode == llvm::Instruction::PHI || term.opcode == llvm::Instruction::LandingPad;
}

} // namespace

/// The value of a scalar integer that is worked out from numbers, llvm.is.constant and llvm.objectsize.
std::optional<llvm::APInt> FunctionImporter::foldConstantQuery(const Item &term, unsigned depth) {
  using llvm::Instruction;
  constexpr unsigned maxDepth = 5;
  if (!term.type->isIntegerTy() || depth > maxDepth)
    return std::nullopt;
  const unsigned bits = term.type->getIntegerBitWidth();
  if (term.isNumber())
    return llvm::APInt(bits, term.number, /*isSigned=*/true);
  if (term.intrinsic() == llvm::Intrinsic::is_constant)
    return llvm::APInt(1, isManifestConstant(term.operand(0)));
  if (term.intrinsic() == llvm::Intrinsic::objectsize)
    return objectSizes_->knownAnswer(term);
  if (term.opcode == Instruction::ZExt || term.opcode == Instruction::Trunc) {
    const auto source = foldConstantQuery(term.operand(0), depth + 1);
    return source ? std::optional(source->zextOrTrunc(bits)) : std::nullopt;
  }
  if (term.opcode != Instruction::ICmp && term.opcode != Instruction::And && term.opcode != Instruction::Or &&
      term.opcode != Instruction::Xor)
    return std::nullopt;
  const auto left = foldConstantQuery(term.operand(0), depth + 1),
             right = foldConstantQuery(term.operand(1), depth + 1);
  for (const auto &known : {left, right})
    if (known && (term.opcode == Instruction::And ? known->isZero()
                                                  : term.opcode == Instruction::Or && known->isAllOnes()))
      return known;
  if (!left || !right)
    return std::nullopt;
  if (term.opcode == Instruction::ICmp)
    return llvm::APInt(
        1, llvm::ICmpInst::compare(*left, *right, static_cast<llvm::CmpInst::Predicate>(term.detail)));
  return term.opcode == Instruction::And  ? *left & *right
         : term.opcode == Instruction::Or ? *left | *right
                                          : *left ^ *right;
}

/// Without optimization, code that those two intrinsics rule out may be such as cannot be compiled or linked.
llvm::ArrayRef<uint32_t> FunctionImporter::liveSuccessorsOf(const Item &terminator) {
  if (asksForConstants_ && terminator.opcode == llvm::Instruction::Br && !terminator.operands.empty())
    if (const auto holds = foldConstantQuery(terminator.operand(0), 0))
      return terminator.numbers.slice(holds->isOne() ? 0 : 1, 1);
  return terminator.numbers;
}

/// Numbers the reachable blocks in reverse postorder, and gives them their parameters.
void FunctionImporter::findBlocks() {
  blocks_.assign(body_->blocks.size(), {});
  incomings_.clear();
  order_.clear();
  searchStack_.clear();
  auto enter = [&](uint32_t block) {
    blocks_[block].id = BlockId(0);
    searchStack_.emplace_back(block, liveSuccessorsOf(body_->terminatorOf(block)));
  };
  enter(body_->entry);
  while (!searchStack_.empty()) {
    auto &[block, successorsLeft] = searchStack_.back();
    if (successorsLeft.empty()) {
      order_.push_back(block);
      searchStack_.pop_back();
    } else if (const uint32_t next = successorsLeft.consume_back(); !blocks_[next].id) {
      enter(next);
    }
  }
  std::ranges::reverse(order_);
  for (const uint32_t block : order_) {
    blocks_[block].id = function().addBlock();
    if (isParameter(*body_->codeOf(block).front()))
      createParameters(block);
  }
  // An indirect branch that is never reached leaves its labels without code.
  if (order_.size() != blocks_.size())
    for (const Item *term : body_->code)
      if (term->opcode == llvm::Instruction::IndirectBr && !blocks_[term->block].id && !usesBlockNumbers())
        for (const uint32_t destination : term->numbers) {
          const SymbolId label = labelOf(destination);
          function()[function().addBlock()].label = label;
        }
}

void FunctionImporter::createParameters(uint32_t block) {
  const BlockId id = blocks_[block].id;
  std::vector<Value> &values = function().values;
  const auto first = static_cast<uint32_t>(values.size());
  auto addParameter = [&](Type type) {
    const Value parameter = function().create(Op::Parameter, type);
    function()[parameter].block = id;
    values.push_back(parameter);
  };
  // A landing pad's own value comes along the edges too, after the phis'.
  for (const Item *phi : body_->codeOf(block)) {
    if (!isParameter(*phi))
      break;
    const size_t start = values.size();
    if (phi->type->isAggregateType())
      for (const TypeImporter::Part &part : types_.partsOf(phi->type))
        addParameter(part.type);
    else
      addParameter(types_.convert(phi->type));
    define(*phi, std::span(values).subspan(start));
    if (objectSizes_ && objectSizes_->tracks(*phi)) {
      addParameter(pointer_);
      addParameter(pointer_);
      objectSizes_->define(*phi, values[start + 1], values[start + 2]);
    }
  }
  function()[id].parameters = {first, static_cast<uint32_t>(values.size()) - first};

  // Searching a phi once for each predecessor would take quadratic time.
  for (uint32_t operand = 0; const uint32_t origin : body_->codeOf(block).front()->numbers) {
    uint32_t &head = blocks_[origin].firstIncoming;
    incomings_.push_back({block, operand++, head});
    head = static_cast<uint32_t>(incomings_.size() - 1);
  }
}

SymbolId FunctionImporter::labelOf(uint32_t block) {
  SymbolId &label = blocks_[block].label;
  if (!label)
    label = globals_.labelOf(*body_->blocks[block].origin);
  if (!label)
    label = lateLabelOf(*body_->blocks[block].origin);
  return label;
}

/// For a block of any function that was read too late for the module to have a symbol for it.
SymbolId FunctionImporter::lateLabelOf(const llvm::BasicBlock &block) {
  SymbolId &label = lateLabels_[&block];
  if (!label)
    label = function().addLocalSymbol(
        {.kind = LocalSymbol::Kind::Label,
         .contents = {globals_.symbolOf(*block.getParent()).index(), block.getNumber()}});
  return label;
}

bool FunctionImporter::usesBlockNumbers() {
  if (!usesBlockNumbers_)
    usesBlockNumbers_ = numbersItsBlocks(*source_);
  return *usesBlockNumbers_;
}

void FunctionImporter::noteIncomings(uint32_t origin) {
  for (uint32_t at = blocks_[origin].firstIncoming; at != none; at = incomings_[at].next)
    blocks_[incomings_[at].block].phiOperand = incomings_[at].phiOperand;
}

bool FunctionImporter::followsNoReturn(const Item &instruction) {
  const Item *previous = instruction.position == 0 ? nullptr : body_->code[instruction.position - 1];
  return previous && previous->opcode == llvm::Instruction::Call && attributesOfCall(*previous).neverReturns;
}

void FunctionImporter::importTerminator(const Item &terminator) {
  edges_.clear();
  switch (terminator.opcode) {
  case llvm::Instruction::Br: return importBranch(terminator);
  case llvm::Instruction::Ret: return importReturn(terminator);
  case llvm::Instruction::Switch: return importSwitch(terminator);
  case llvm::Instruction::IndirectBr: return importIndirectBranch(terminator);
  case llvm::Instruction::Invoke: return importInvoke(terminator);
  case llvm::Instruction::Resume: return importResume(terminator);
  case llvm::Instruction::CallBr: return importAssembly(terminator);
  case llvm::Instruction::Unreachable:
    if (options_.trapsIfUnreachable && (options_.trapsAfterNoReturn || !followsNoReturn(terminator)))
      builder_.add(Op::Trap, Type(), {});
    builder_.add(Op::Unreachable, Type(), {});
    return;
  default: refuse(llvm::Twine("instruction ") + terminator.opcodeName());
  }
}

const Item &FunctionImporter::incomingValue(const Item &phi, uint32_t origin) const {
  size_t operand = blocks_[phi.block].phiOperand;
  if (operand >= phi.numbers.size() || phi.numbers[operand] != origin)
    operand = llvm::find(phi.numbers, origin) - phi.numbers.begin();
  return phi.operand(operand);
}

/// Any code that the arguments need goes into the open block.
Edge FunctionImporter::edgeTo(uint32_t destination, uint32_t origin) {
  const BlockId to = blocks_[destination].id;
  if (function()[to].parameters.empty())
    return {to};
  Values arguments;
  for (const Item *phi : body_->codeOf(destination)) {
    if (phi->opcode != llvm::Instruction::PHI)
      break;
    const Item &incoming = incomingValue(*phi, origin);
    appendParts(incoming, arguments);
    if (objectSizes_ && objectSizes_->tracks(*phi))
      objectSizes_->appendArguments(incoming, arguments);
  }
  return {to, function().addValues(arguments)};
}

void FunctionImporter::importBranch(const Item &branch) {
  const llvm::ArrayRef<uint32_t> successors = liveSuccessorsOf(branch);
  Edge ifTrue = edgeTo(successors.front(), branch.block);
  if (successors.front() == successors.back()) {
    function().setSuccessors(builder_.block(), {&ifTrue, 1});
    builder_.add(Op::Jump, Type(), {});
    return;
  }
  Edge ifFalse = edgeTo(successors.back(), branch.block);
  if (branch.weights.empty()) {
    ifTrue.probability = guess(branch.operand(0));
    ifFalse.probability = 1 - ifTrue.probability;
  } else {
    const float total = weightOf(branch, 0) + weightOf(branch, 1);
    ifTrue.probability = weightOf(branch, 0) / total;
    ifFalse.probability = weightOf(branch, 1) / total;
    ifTrue.isMeasured = ifFalse.isMeasured = true;
  }
  builder_.branch(valueOf(branch.operand(0)), ifTrue, ifFalse);
}

/// Adds the weight to the one edge that leads to the destination, and gives its position in edges_.
uint32_t FunctionImporter::successorFor(uint32_t destination, uint32_t origin, float weight) {
  uint32_t &successor = blocks_[destination].successor;
  if (successor == none) {
    successor = static_cast<uint32_t>(edges_.size());
    edges_.push_back(edgeTo(destination, origin));
    edges_.back().probability = 0;
  }
  edges_[successor].probability += weight;
  return successor;
}

/// Turns the weights of edges_ into probabilities.
void FunctionImporter::finishEdges(const Item &terminator, bool isMeasured) {
  for (const uint32_t destination : terminator.numbers)
    blocks_[destination].successor = none;
  double total = 0;
  for (const Edge &edge : edges_)
    total += edge.probability;
  for (Edge &edge : edges_) {
    edge.probability = static_cast<float>(edge.probability / total);
    edge.isMeasured = isMeasured;
  }
}

/// Ends the open block with edges_, and the function's cases from `firstCase` on.
void FunctionImporter::addSwitch(Value selector, size_t firstCase) {
  function().setSuccessors(builder_.block(), edges_);
  const auto count = static_cast<int32_t>(function().cases.size() - firstCase);
  if (count == 0)
    builder_.add(Op::Jump, Type(), {});
  else
    builder_.add(Op::Switch, Type(), {selector}, Node::pack(firstCase, count));
}

void FunctionImporter::importSwitch(const Item &source) {
  if (source.operand(0).type->getIntegerBitWidth() > 64)
    return importWideSwitch(source);
  const size_t firstCase = function().cases.size();
  for (size_t index = 0; index < source.numbers.size(); ++index)
    if (const uint32_t successor = successorFor(source.numbers[index], source.block, weightOf(source, index)))
      function().cases.push_back({source.operand(index).number, successor});
  finishEdges(source, !source.weights.empty());
  addSwitch(valueOf(source.operand(0)), firstCase);
}

/// A SwitchCase holds 64 bits, so a wider selector is first narrowed to the position of its successor.
void FunctionImporter::importWideSwitch(const Item &source) {
  const Value selector = valueOf(source.operand(0));
  Value position = function().constant(i32, successorFor(source.numbers.front(), source.block, 1));
  for (size_t index = 1; index < source.numbers.size(); ++index) {
    const uint32_t successor = successorFor(source.numbers[index], source.block, 1);
    const Value matches = builder_.compare(Op::Eq, selector, valueOf(source.operand(index)));
    position = select(matches, function().constant(i32, successor), position);
  }
  const size_t firstCase = function().cases.size();
  for (uint32_t successor = 1; successor < edges_.size(); ++successor)
    function().cases.push_back({successor, successor});
  finishEdges(source, false);
  addSwitch(position, firstCase);
}

void FunctionImporter::importIndirectBranch(const Item &branch) {
  const Value address = valueOf(branch.operand(0));
  llvm::SmallVector<uint32_t> destinations;
  for (const uint32_t destination : branch.numbers)
    if (successorFor(destination, branch.block, 1) == destinations.size())
      destinations.push_back(destination);
  finishEdges(branch, false);
  if (destinations.empty()) {
    builder_.add(Op::Unreachable, Type(), {});
    return;
  }
  if (usesBlockNumbers()) {
    const size_t firstCase = function().cases.size();
    for (uint32_t successor = 1; successor < destinations.size(); ++successor)
      function().cases.push_back({blockNumberOf(*body_->blocks[destinations[successor]].origin), successor});
    return addSwitch(address, firstCase);
  }

  // The label is on a block of its own, where the edge's arguments can be moved into place.
  const BlockId dispatch = builder_.block();
  builder_.add(Op::IndirectJump, Type(), {address});
  for (auto [edge, destination] : llvm::zip_equal(edges_, destinations)) {
    const BlockId landing = function().addBlock();
    function()[landing].label = labelOf(destination);
    builder_.open(landing);
    const Edge onward{edge.to, edge.arguments};
    function().setSuccessors(landing, {&onward, 1});
    builder_.add(Op::Jump, Type(), {});
    edge = {landing, {}, edge.probability};
  }
  function().setSuccessors(dispatch, edges_);
}

} // namespace pleat
