// The part of FunctionImporter that handles blocks, phis, edges and their probabilities.
#include "import/function_importer.h"

#include "ir/error.h"

#include <llvm/IR/ProfDataUtils.h>

namespace pleat {
namespace {

constexpr float likely = 0.625F, unlikely = 1 - likely, even = 0.5F;
constexpr float notANumber = 1.0F / 1024;

float guessIntegerComparison(const llvm::ICmpInst &comparison) {
  using llvm::CmpInst;
  const CmpInst::Predicate predicate = comparison.getPredicate();
  const float ifRarelyEqual = predicate == CmpInst::ICMP_EQ   ? unlikely
                              : predicate == CmpInst::ICMP_NE ? likely
                                                              : even;
  const llvm::Value *left = comparison.getOperand(0);
  if (left->getType()->isPointerTy())
    return ifRarelyEqual;
  const auto *right = llvm::dyn_cast<llvm::ConstantInt>(comparison.getOperand(1));
  if (!right)
    return even;
  // A single bit is as often set as not.
  if (const auto *masked = llvm::dyn_cast<llvm::BinaryOperator>(left);
      masked && masked->getOpcode() == llvm::Instruction::And)
    if (const auto *mask = llvm::dyn_cast<llvm::ConstantInt>(masked->getOperand(1));
        mask && mask->getValue().isPowerOf2())
      return even;
  if (predicate == CmpInst::ICMP_SLT && (right->isZero() || right->isOne()))
    return unlikely;
  if (predicate == CmpInst::ICMP_SGT && (right->isZero() || right->isMinusOne()))
    return likely;
  return right->isZero() || right->isMinusOne() ? ifRarelyEqual : even;
}

/// The probability that the condition holds.
float guess(const llvm::Value *condition) {
  if (const auto *comparison = llvm::dyn_cast<llvm::ICmpInst>(condition))
    return guessIntegerComparison(*comparison);
  const auto *comparison = llvm::dyn_cast<llvm::FCmpInst>(condition);
  switch (comparison ? comparison->getPredicate() : llvm::CmpInst::BAD_FCMP_PREDICATE) {
  case llvm::CmpInst::FCMP_OEQ:
  case llvm::CmpInst::FCMP_UEQ: return unlikely;
  case llvm::CmpInst::FCMP_ONE:
  case llvm::CmpInst::FCMP_UNE: return likely;
  case llvm::CmpInst::FCMP_ORD: return 1 - notANumber;
  case llvm::CmpInst::FCMP_UNO: return notANumber;
  default: return even;
  }
}

/// One weight for each successor if the terminator has them, else none. No weight is 0.
llvm::SmallVector<uint32_t, 4> weightsOf(const llvm::Instruction &terminator) {
  llvm::SmallVector<uint32_t, 4> weights;
  if (!terminator.hasMetadataOtherThanDebugLoc() || !llvm::extractBranchWeights(terminator, weights) ||
      weights.size() != terminator.getNumSuccessors())
    weights.clear();
  for (uint32_t &weight : weights)
    weight = std::max(weight, 1U);
  return weights;
}

} // namespace

/// Numbers the reachable blocks in reverse postorder, and gives them their parameters.
void FunctionImporter::findBlocks() {
  blocks_.assign(source_->getMaxBlockNumber(), {});
  incomings_.clear();
  order_.clear();
  searchStack_.clear();
  auto enter = [&](const llvm::BasicBlock &block) {
    const llvm::Instruction *terminator = block.getTerminator();
    if (!terminator)
      throw CompileError("invalid IR: a block has no terminator");
    factsOf(block).id = BlockId(0);
    searchStack_.emplace_back(terminator, terminator->getNumSuccessors());
  };
  enter(source_->getEntryBlock());
  while (!searchStack_.empty()) {
    auto &[terminator, successorsLeft] = searchStack_.back();
    if (successorsLeft == 0) {
      order_.push_back(terminator->getParent());
      searchStack_.pop_back();
    } else if (const llvm::BasicBlock &next = *terminator->getSuccessor(--successorsLeft);
               !factsOf(next).id) {
      enter(next);
    }
  }
  std::ranges::reverse(order_);
  for (const llvm::BasicBlock *block : order_) {
    factsOf(*block).id = function().addBlock();
    if (llvm::isa<llvm::PHINode, llvm::LandingPadInst>(block->front()))
      createParameters(*block);
  }
  // An indirect branch that is never reached leaves its labels without code.
  if (order_.size() != blocks_.size())
    for (const llvm::BasicBlock &block : *source_)
      if (!factsOf(block).id && llvm::isa_and_present<llvm::IndirectBrInst>(block.getTerminator()) &&
          !usesBlockNumbers())
        for (const llvm::BasicBlock *destination : llvm::successors(&block)) {
          const SymbolId label = labelOf(*destination);
          function()[function().addBlock()].label = label;
        }
}

void FunctionImporter::createParameters(const llvm::BasicBlock &block) {
  const BlockId id = factsOf(block).id;
  std::vector<Value> &values = function().values;
  const auto first = static_cast<uint32_t>(values.size());
  auto addParameter = [&](Type type) {
    const Value parameter = function().create(Op::Parameter, type);
    function()[parameter].block = id;
    values.push_back(parameter);
  };
  // A landing pad's own value comes along the edges too, after the phis'.
  for (const llvm::Instruction &phi : block) {
    if (!llvm::isa<llvm::PHINode, llvm::LandingPadInst>(phi))
      break;
    const size_t start = values.size();
    if (phi.getType()->isAggregateType())
      for (const TypeImporter::Part &part : types_.partsOf(phi.getType()))
        addParameter(part.type);
    else
      addParameter(types_.convert(phi.getType()));
    define(phi, std::span(values).subspan(start));
  }
  function()[id].parameters = {first, static_cast<uint32_t>(values.size()) - first};

  // Searching a phi once for each predecessor would take quadratic time.
  if (!llvm::isa<llvm::PHINode>(block.front()))
    return;
  const auto &phi = llvm::cast<llvm::PHINode>(block.front());
  for (unsigned operand = 0; operand < phi.getNumIncomingValues(); ++operand) {
    uint32_t &head = factsOf(*phi.getIncomingBlock(operand)).firstIncoming;
    incomings_.push_back({block.getNumber(), operand, head});
    head = static_cast<uint32_t>(incomings_.size() - 1);
  }
}

SymbolId FunctionImporter::labelOf(const llvm::BasicBlock &block) {
  SymbolId &label = factsOf(block).label;
  if (!label)
    label = globals_.labelOf(block);
  if (!label)
    label = function().addLocalSymbol({.kind = LocalSymbol::Kind::Label});
  return label;
}

bool FunctionImporter::usesBlockNumbers() {
  if (!usesBlockNumbers_)
    usesBlockNumbers_ = numbersItsBlocks(*source_);
  return *usesBlockNumbers_;
}

void FunctionImporter::importTerminator(const llvm::Instruction &terminator) {
  for (uint32_t at = factsOf(*terminator.getParent()).firstIncoming; at != none; at = incomings_[at].next)
    blocks_[incomings_[at].block].phiOperand = incomings_[at].phiOperand;
  edges_.clear();
  switch (terminator.getOpcode()) {
  case llvm::Instruction::Br: return importBranch(llvm::cast<llvm::BranchInst>(terminator));
  case llvm::Instruction::Ret: return importReturn(llvm::cast<llvm::ReturnInst>(terminator));
  case llvm::Instruction::Switch: return importSwitch(llvm::cast<llvm::SwitchInst>(terminator));
  case llvm::Instruction::IndirectBr:
    return importIndirectBranch(llvm::cast<llvm::IndirectBrInst>(terminator));
  case llvm::Instruction::Invoke: return importInvoke(llvm::cast<llvm::InvokeInst>(terminator));
  case llvm::Instruction::Resume: return importResume(llvm::cast<llvm::ResumeInst>(terminator));
  case llvm::Instruction::CallBr: return importAssembly(llvm::cast<llvm::CallBrInst>(terminator));
  case llvm::Instruction::Unreachable:
    if (options_.trapsIfUnreachable)
      builder_.add(Op::Trap, Type(), {});
    builder_.add(Op::Unreachable, Type(), {});
    return;
  default: refuse(llvm::Twine("instruction ") + terminator.getOpcodeName());
  }
}

/// Any code that the arguments need goes into the open block.
Edge FunctionImporter::edgeTo(const llvm::BasicBlock &destination, const llvm::BasicBlock &origin) {
  const BlockFacts &facts = factsOf(destination);
  if (function()[facts.id].parameters.empty())
    return {facts.id};
  Values arguments;
  for (const llvm::PHINode &phi : destination.phis()) {
    const bool isInPlace =
        facts.phiOperand < phi.getNumIncomingValues() && phi.getIncomingBlock(facts.phiOperand) == &origin;
    const int operand = isInPlace ? static_cast<int>(facts.phiOperand) : phi.getBasicBlockIndex(&origin);
    if (operand < 0)
      throw CompileError("invalid IR: a phi has no value for a predecessor");
    appendParts(phi.getIncomingValue(operand), arguments);
  }
  return {facts.id, function().addValues(arguments)};
}

void FunctionImporter::importBranch(const llvm::BranchInst &branch) {
  const llvm::BasicBlock &origin = *branch.getParent();
  Edge ifTrue = edgeTo(*branch.getSuccessor(0), origin);
  if (branch.isUnconditional() || branch.getSuccessor(0) == branch.getSuccessor(1)) {
    function().setSuccessors(builder_.block(), {&ifTrue, 1});
    builder_.add(Op::Jump, Type(), {});
    return;
  }
  Edge ifFalse = edgeTo(*branch.getSuccessor(1), origin);
  if (const auto weights = weightsOf(branch); weights.empty()) {
    ifTrue.probability = guess(branch.getCondition());
    ifFalse.probability = 1 - ifTrue.probability;
  } else {
    const float total = static_cast<float>(weights[0]) + static_cast<float>(weights[1]);
    ifTrue.probability = static_cast<float>(weights[0]) / total;
    ifFalse.probability = static_cast<float>(weights[1]) / total;
    ifTrue.isMeasured = ifFalse.isMeasured = true;
  }
  builder_.branch(valueOf(branch.getCondition()), ifTrue, ifFalse);
}

/// Adds the weight to the one edge that leads to the destination, and gives its position in edges_.
uint32_t FunctionImporter::successorFor(const llvm::BasicBlock &destination, const llvm::BasicBlock &origin,
                                        float weight) {
  uint32_t &successor = factsOf(destination).successor;
  if (successor == none) {
    successor = static_cast<uint32_t>(edges_.size());
    edges_.push_back(edgeTo(destination, origin));
    edges_.back().probability = 0;
  }
  edges_[successor].probability += weight;
  return successor;
}

/// Turns the weights of edges_ into probabilities.
void FunctionImporter::finishEdges(const llvm::Instruction &terminator, bool isMeasured) {
  for (const llvm::BasicBlock *destination : llvm::successors(&terminator))
    factsOf(*destination).successor = none;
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

void FunctionImporter::importSwitch(const llvm::SwitchInst &source) {
  if (source.getCondition()->getType()->getIntegerBitWidth() > 64)
    return importWideSwitch(source);
  const auto weights = weightsOf(source);
  auto successorAt = [&](unsigned index) {
    return successorFor(*source.getSuccessor(index), *source.getParent(),
                        weights.empty() ? 1 : static_cast<float>(weights[index]));
  };
  const size_t firstCase = function().cases.size();
  successorAt(0);
  for (const auto &entry : source.cases())
    if (const uint32_t successor = successorAt(entry.getSuccessorIndex()); successor != 0)
      function().cases.push_back({entry.getCaseValue()->getSExtValue(), successor});
  finishEdges(source, !weights.empty());
  addSwitch(valueOf(source.getCondition()), firstCase);
}

/// A SwitchCase holds 64 bits, so a wider selector is first narrowed to the position of its successor.
void FunctionImporter::importWideSwitch(const llvm::SwitchInst &source) {
  const Value selector = valueOf(source.getCondition());
  Value position = function().constant(i32, successorFor(*source.getDefaultDest(), *source.getParent(), 1));
  for (const auto &entry : source.cases()) {
    const uint32_t successor = successorFor(*entry.getCaseSuccessor(), *source.getParent(), 1);
    const Value matches = builder_.compare(Op::Eq, selector, valueOf(entry.getCaseValue()));
    position = select(matches, function().constant(i32, successor), position);
  }
  const size_t firstCase = function().cases.size();
  for (uint32_t successor = 1; successor < edges_.size(); ++successor)
    function().cases.push_back({successor, successor});
  finishEdges(source, false);
  addSwitch(position, firstCase);
}

void FunctionImporter::importIndirectBranch(const llvm::IndirectBrInst &branch) {
  const Value address = valueOf(branch.getAddress());
  llvm::SmallVector<const llvm::BasicBlock *> destinations;
  for (const llvm::BasicBlock *destination : branch.successors())
    if (successorFor(*destination, *branch.getParent(), 1) == destinations.size())
      destinations.push_back(destination);
  finishEdges(branch, false);
  if (destinations.empty()) {
    builder_.add(Op::Unreachable, Type(), {});
    return;
  }
  if (usesBlockNumbers()) {
    const size_t firstCase = function().cases.size();
    for (uint32_t successor = 1; successor < destinations.size(); ++successor)
      function().cases.push_back({blockNumberOf(*destinations[successor]), successor});
    return addSwitch(address, firstCase);
  }

  // The label is on a block of its own, where the edge's arguments can be moved into place.
  const BlockId dispatch = builder_.block();
  builder_.add(Op::IndirectJump, Type(), {address});
  for (auto [edge, destination] : llvm::zip_equal(edges_, destinations)) {
    const BlockId landing = function().addBlock();
    function()[landing].label = labelOf(*destination);
    builder_.open(landing);
    const Edge onward{edge.to, edge.arguments};
    function().setSuccessors(landing, {&onward, 1});
    builder_.add(Op::Jump, Type(), {});
    edge = {landing, {}, edge.probability};
  }
  function().setSuccessors(dispatch, edges_);
}

} // namespace pleat
