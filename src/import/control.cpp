#include "import/control.h"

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

/// Guesses the probability that the condition holds.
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

/// What llvm.expect says of a value. LLVM's optimizer would have turned it into weights.
struct Expectation {
  int64_t value;
  float probability;
};

std::optional<Expectation> expectationOf(const Item &item) {
  constexpr float usually = 2000.0F / 2001;
  const llvm::Intrinsic::ID id = item.intrinsic();
  if ((id != llvm::Intrinsic::expect && id != llvm::Intrinsic::expect_with_probability) ||
      !item.operand(1).isNumber())
    return std::nullopt;
  const auto *given = id == llvm::Intrinsic::expect ? nullptr : item.operand(2).as<llvm::ConstantFP>();
  const float probability = given ? static_cast<float>(given->getValue().convertToDouble()) : usually;
  return Expectation{item.operand(1).number,
                     probability > 1 - usually ? std::min(probability, usually) : 1 - usually};
}

/// The probability that the condition holds, if a hint gives it.
std::optional<float> hintedProbabilityOf(const Item &condition) {
  using llvm::CmpInst;
  const bool compares = condition.opcode == llvm::Instruction::ICmp && condition.operand(1).isNumber() &&
                        (condition.detail == CmpInst::ICMP_EQ || condition.detail == CmpInst::ICMP_NE);
  const std::optional<Expectation> expected = expectationOf(compares ? condition.operand(0) : condition);
  if (!expected)
    return std::nullopt;
  const bool holds =
      compares ? (expected->value == condition.operand(1).number) == (condition.detail == CmpInst::ICMP_EQ)
               : expected->value != 0;
  return holds ? expected->probability : 1 - expected->probability;
}

/// A successor's weight. It is never 0, and it is 1 if the terminator has no weights.
float weightOf(const Item &terminator, size_t successor) {
  return terminator.weights.empty() ? 1 : static_cast<float>(std::max(terminator.weights[successor], 1U));
}

bool isParameter(const Item &item) {
  return item.opcode == llvm::Instruction::PHI || item.opcode == llvm::Instruction::LandingPad;
}

} // namespace

llvm::ArrayRef<uint32_t> BlockImporter::findBlocks(ObjectSizes *objectSizes) {
  objectSizes_ = objectSizes;
  blocks_.assign(in_.body().blocks.size(), {});
  incomings_.clear();
  order_.clear();
  searchStack_.clear();
  auto enter = [&](uint32_t block) {
    blocks_[block].id = BlockId(0);
    searchStack_.emplace_back(block, in_.body().terminatorOf(block).numbers);
  };
  enter(in_.body().entry);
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
    blocks_[block].id = in_.function().addBlock();
    if (isParameter(*in_.body().codeOf(block).front()))
      createParameters(block);
  }
  // An indirect branch that is never reached leaves its labels without code.
  if (order_.size() != blocks_.size())
    for (const Item *item : in_.body().code)
      if (item->opcode == llvm::Instruction::IndirectBr && !blocks_[item->block].id &&
          !in_.blockAddresses.areNumbers())
        for (const uint32_t destination : item->numbers) {
          const SymbolId label = in_.blockAddresses.labelOf(destination);
          in_.function()[in_.function().addBlock()].label = label;
        }
  return order_;
}

void BlockImporter::createParameters(uint32_t block) {
  const BlockId id = blocks_[block].id;
  std::vector<Value> &values = in_.function().values;
  const auto first = static_cast<uint32_t>(values.size());
  auto addParameter = [&](Type type) {
    const Value parameter = in_.function().create(Op::Parameter, type);
    in_.function()[parameter].block = id;
    values.push_back(parameter);
  };
  // A landing pad's own value comes along the edges too, after the phis'.
  for (const Item *phi : in_.body().codeOf(block)) {
    if (!isParameter(*phi))
      break;
    const size_t start = values.size();
    if (phi->type->isAggregateType())
      for (const ValueField &field : in_.types.fieldsOf(phi->type))
        addParameter(field.type);
    else
      addParameter(in_.types.convert(phi->type));
    in_.define(*phi, std::span(values).subspan(start));
    if (objectSizes_ && objectSizes_->tracks(*phi)) {
      addParameter(in_.pointer);
      addParameter(in_.pointer);
      objectSizes_->define(*phi, values[start + 1], values[start + 2]);
    }
  }
  in_.function()[id].parameters = {first, static_cast<uint32_t>(values.size()) - first};

  // Searching a phi once for each predecessor would take quadratic time.
  for (uint32_t operand = 0; const uint32_t origin : in_.body().codeOf(block).front()->numbers) {
    uint32_t &head = blocks_[origin].firstIncoming;
    incomings_.push_back({block, operand++, head});
    head = static_cast<uint32_t>(incomings_.size() - 1);
  }
}

void BlockImporter::open(uint32_t block) {
  in_.open(blocks_[block].id);
  edges_.clear();
  for (uint32_t at = blocks_[block].firstIncoming; at != none; at = incomings_[at].next)
    blocks_[incomings_[at].block].phiOperand = incomings_[at].phiOperand;
}

const Item &BlockImporter::incomingValue(const Item &phi, uint32_t origin) const {
  size_t operand = blocks_[phi.block].phiOperand;
  if (operand >= phi.numbers.size() || phi.numbers[operand] != origin)
    operand = llvm::find(phi.numbers, origin) - phi.numbers.begin();
  return phi.operand(operand);
}

Edge BlockImporter::edgeTo(uint32_t destination, uint32_t origin) {
  const BlockId to = blocks_[destination].id;
  if (in_.function()[to].parameters.empty())
    return {to};
  Values arguments;
  for (const Item *phi : in_.body().codeOf(destination)) {
    if (phi->opcode != llvm::Instruction::PHI)
      break;
    const Item &incoming = incomingValue(*phi, origin);
    in_.appendFields(incoming, arguments);
    if (objectSizes_ && objectSizes_->tracks(*phi))
      objectSizes_->appendArguments(incoming, arguments);
  }
  return {to, in_.function().addValues(arguments)};
}

void BlockImporter::jumpAlong(const Edge &edge) {
  in_.function().setSuccessors(in_.block(), {&edge, 1});
  in_.add(Op::Jump, Type(), {});
}

void BlockImporter::importBranch(const Item &branch) {
  const llvm::ArrayRef<uint32_t> successors = branch.numbers;
  Edge ifTrue = edgeTo(successors.front(), branch.block);
  if (successors.front() == successors.back())
    return jumpAlong(ifTrue);
  Edge ifFalse = edgeTo(successors.back(), branch.block);
  if (branch.weights.empty()) {
    const auto hinted = in_.options.feedsOptimizer ? hintedProbabilityOf(branch.operand(0)) : std::nullopt;
    ifTrue.probability = hinted ? *hinted : guess(branch.operand(0));
    ifFalse.probability = 1 - ifTrue.probability;
    ifTrue.isMeasured = ifFalse.isMeasured = hinted.has_value();
  } else {
    const float total = weightOf(branch, 0) + weightOf(branch, 1);
    ifTrue.probability = weightOf(branch, 0) / total;
    ifFalse.probability = weightOf(branch, 1) / total;
    ifTrue.isMeasured = ifFalse.isMeasured = true;
  }
  in_.branch(in_.valueOf(branch.operand(0)), ifTrue, ifFalse);
}

/// Adds the weight to the one edge that leads to the destination, and gives its position in edges_.
uint32_t BlockImporter::successorFor(uint32_t destination, uint32_t origin, float weight) {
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
void BlockImporter::finishEdges(const Item &terminator, bool isMeasured) {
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
void BlockImporter::addSwitch(Value selector, size_t firstCase) {
  in_.function().setSuccessors(in_.block(), edges_);
  const auto count = static_cast<int32_t>(in_.function().cases.size() - firstCase);
  if (count == 0)
    in_.add(Op::Jump, Type(), {});
  else
    in_.add(Op::Switch, Type(), {selector}, Node::pack(firstCase, count));
}

void BlockImporter::importSwitch(const Item &source) {
  if (source.operand(0).type->getIntegerBitWidth() > 64)
    return importWideSwitch(source);
  const size_t firstCase = in_.function().cases.size();
  for (size_t index = 0; index < source.numbers.size(); ++index)
    if (const uint32_t successor = successorFor(source.numbers[index], source.block, weightOf(source, index)))
      in_.function().cases.push_back({source.operand(index).number, successor});
  finishEdges(source, !source.weights.empty());
  addSwitch(in_.valueOf(source.operand(0)), firstCase);
}

/// A SwitchCase holds 64 bits, so a wider selector is first narrowed to the position of its successor.
void BlockImporter::importWideSwitch(const Item &source) {
  const Value selector = in_.valueOf(source.operand(0));
  Value position = in_.function().constant(i32, successorFor(source.numbers.front(), source.block, 1));
  for (size_t index = 1; index < source.numbers.size(); ++index) {
    const uint32_t successor = successorFor(source.numbers[index], source.block, 1);
    const Value matches = in_.compare(Op::Eq, selector, in_.valueOf(source.operand(index)));
    position = in_.select(matches, in_.function().constant(i32, successor), position);
  }
  const size_t firstCase = in_.function().cases.size();
  for (uint32_t successor = 1; successor < edges_.size(); ++successor)
    in_.function().cases.push_back({successor, successor});
  finishEdges(source, false);
  addSwitch(position, firstCase);
}

void BlockImporter::importIndirectBranch(const Item &branch) {
  const Value address = in_.valueOf(branch.operand(0));
  llvm::SmallVector<uint32_t> destinations;
  for (const uint32_t destination : branch.numbers)
    if (successorFor(destination, branch.block, 1) == destinations.size())
      destinations.push_back(destination);
  finishEdges(branch, false);
  if (destinations.empty()) {
    in_.add(Op::Unreachable, Type(), {});
    return;
  }
  if (in_.blockAddresses.areNumbers()) {
    const size_t firstCase = in_.function().cases.size();
    for (uint32_t successor = 1; successor < destinations.size(); ++successor)
      in_.function().cases.push_back({in_.blockAddresses.numberOf(destinations[successor]), successor});
    return addSwitch(address, firstCase);
  }

  // The label is on a block of its own, where the edge's arguments can be moved into place.
  const BlockId dispatch = in_.block();
  in_.add(Op::IndirectJump, Type(), {address});
  for (auto [edge, destination] : llvm::zip_equal(edges_, destinations)) {
    const BlockId landing = in_.function().addBlock();
    in_.function()[landing].label = in_.blockAddresses.labelOf(destination);
    in_.open(landing);
    jumpAlong({edge.to, edge.arguments});
    edge = {landing, {}, edge.probability};
  }
  in_.function().setSuccessors(dispatch, edges_);
}

void BlockImporter::importAssemblyExits(const Item &call, Value exit) {
  // A jump to such an address would miss the epilogue.
  if (llvm::any_of(call.arguments(), [&](const Item *argument) {
        const auto *address = argument->as<llvm::BlockAddress>();
        return address &&
               llvm::is_contained(call.numbers.drop_front(), address->getBasicBlock()->getNumber());
      }))
    refuse("asm goto with the address of one of its labels as an operand");
  const size_t firstCase = in_.function().cases.size();
  for (unsigned index = 0; index < call.numbers.size(); ++index)
    if (const uint32_t successor = successorFor(call.numbers[index], call.block, index == 0 ? 4 : 1))
      in_.function().cases.push_back({index, successor});
  finishEdges(call, false);
  addSwitch(exit, firstCase);
}

} // namespace pleat
