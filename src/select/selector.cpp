#include "select/selector.h"
#include "target/tail_calls.h"

#include "ir/effects.h"
#include "ir/error.h"
#include "select/passes.h"

#include <algorithm>
#include <ranges>

namespace pleat {
namespace {

bool addsCarry(const Function &function, Value sum) {
  Value addend = function.operand(sum, 1);
  while (function[addend].op == Op::ZeroExtend)
    addend = function.operand(addend, 0);
  return function[addend].op == Op::UAddOverflow;
}

} // namespace

Selector::Selector(PassContext &context)
    : Pass(context), matcher_(target_, function_), tidier_(target_, function_, flow_),
      pointer_(target_.machine().pointer) {}

void Selector::run() {
  flow_.update(function_);
  analyzeUsage();
  tidier_.start();
  hoisted_.assign(1, {});
  firstHoisted_.assign(function_.blocks.size(), 0);
  scratch_ = incoming_ = outgoing_ = aboveOutgoing_ = saveArea_ = {};
  ruleDepth_ = 0;
  caught_.clear();
  linkReads_.clear();
  assignParameters();
  for (const BlockId block : function_.order | std::views::reverse)
    selectBlock(block);
  if (aboveOutgoing_ && outgoing_)
    function_.stackObjects[aboveOutgoing_].offset = static_cast<int64_t>(
        llvm::alignTo(function_.stackObjects[outgoing_].size, target_.machine().stackAlignment));
  tidier_.finish();
  function_.phase = Phase::Selected;
}

void Selector::endGroup() {
  for (const Value node : group_ | std::views::reverse)
    reversedCode_.push_back(node);
  group_.clear();
}

void Selector::selectBlock(BlockId block) {
  block_ = block;
  reversedCode_.clear();
  comparisons_.clear();
  Range code = function_[block].code;
  const Value terminator = function_.terminator(block);
  const Value tailCall = callToReplaceReturn(target_, options_, function_, block);
  const Value last = tailCall ? tailCall : terminator;
  while (function_.schedule[code.first + --code.count] != last) {
  }
  epoch_ = usage_[last].epoch;
  location_ = function_[last].location;
  if (tailCall)
    selectCall(tailCall, true);
  else
    select(terminator);
  endGroup();
  selectEdgeArguments(block);
  selectHoisted(block);
  endGroup();

  for (uint32_t position = code.end(); position-- > code.first;) {
    const Value node = function_.schedule[position];
    if (!usage_[node].isDemanded && !hasSideEffects(function_[node]))
      continue;
    epoch_ = usage_[node].epoch;
    location_ = function_[node].location;
    if (!function_.attributes.hasStrictFloats || !selectForExceptions(node))
      select(node);
    endGroup();
  }
  if (block == function_.order.front())
    selectEntry();
  else if (!caught_.empty())
    selectLanding(block);
  endGroup();
  function_[block].code = {static_cast<uint32_t>(function_.schedule.size()),
                           static_cast<uint32_t>(reversedCode_.size())};
  function_.schedule.insert(function_.schedule.end(), reversedCode_.rbegin(), reversedCode_.rend());
}

void Selector::selectEdgeArguments(BlockId block) {
  for (const EdgeId edge : function_.successors(block)) {
    const BlockId to = function_[edge].to;
    const bool areUsersSelected = flow_.position(to) > flow_.position(block);
    const Range arguments = function_[edge].arguments;
    for (uint32_t index = 0; index < arguments.count; ++index) {
      const Usage &parameter = usage_[function_.parametersOf(to)[index]];
      const bool isUsed = areUsersSelected ? parameter.isDemanded : parameter.count > 0;
      const Value source = isUsed ? asMoveSource(function_.values[arguments.first + index]) : Value();
      function_.values[arguments.first + index] = source;
    }
  }
}

void Selector::select(Value node) {
  switch (function_[node].op) {
  case Op::Caught:
    if (usage_[node].isDemanded)
      caught_.push_back(node);
    return;
  case Op::Try:
  case Op::Jump:
  case Op::Unreachable: group_.push_back(node); return;
  case Op::Barrier: return;
  case Op::Call:
    return function_.calls[function_[node].index()].assembly ? selectAssembly(node) : selectCall(node, false);
  case Op::Return: selectReturn(node); return;
  case Op::VariadicStart: selectVariadicStart(node); return;
  case Op::ReadRegister:
  case Op::StackAllocate:
  case Op::StackSave:
  case Op::StackRestore: selectStackOperation(node); return;
  case Op::Permute: {
    Request request = requestForPermutation(node);
    build(request);
    return;
  }
  case Op::Store:
    if (foldStore(node))
      return;
    break;
  case Op::Lookup: selectLookup(node); return;
  case Op::Intrinsic:
  case Op::IntrinsicWithEffects: {
    Match match;
    std::ranges::copy(function_.operands(node), match.captures.begin());
    apply(target_.rules[target_.intrinsics[function_[node].immediate].rule], node, match,
          function_[node].op == Op::Intrinsic);
    return;
  }
  case Op::IndirectJump: {
    Request request{.form = target_.machine().indirectJump, .foldable = 1, .result = node};
    if (request.form == noForm)
      throw CompileError("no instruction jumps to the address in a register");
    request.inputs[0] = function_.operand(node, 0);
    build(request);
    return;
  }
  case Op::Add:
  case Op::Or:
  case Op::Mul:
    if (selectAsAddress(node))
      return;
    break;
  default:
    if (isFreeConversion(target_, function_, node)) {
      function_.replace(node, inRegister(function_.operand(node, 0)));
      return;
    }
  }
  if (function_.typeOf(node).isVector() && selectUnderMask(node))
    return;
  tidier_.noteGeneric(node);
  if (function_.attributes.hasStrictFloats)
    noteComparisonOf(node);
  Match match;
  bool isExclusive = false;
  const Rule &rule = chooseRule(RuleKind::Selection, node, match, isExclusive);
  apply(rule, node, match, isExclusive);
}

Value Selector::selectNew(Op op, Type type, std::initializer_list<Value> operands, uint16_t flags) {
  const Value node = function_.create(op, type, operands, 0, flags);
  function_[node].block = block_;
  select(node);
  return function_.resolve(node);
}

Selector::Request Selector::requestForPermutation(Value node) {
  const Permutation &permutation = target_.permutations[function_[node].immediate];
  Request request{.form = permutation.form, .result = node, .resultSlot = 0};
  const auto operands = target_.form(permutation.form).operands.of(target_.operands);
  unsigned registers = 0;
  for (unsigned index = 0; index < operands.size(); ++index) {
    if (operands[index].kind == Operand::Kind::Immediate) {
      request.inputs[index] = function_.constant(operands[index].type, permutation.immediate);
    } else if (operands[index].inputSlot != noIndex) {
      request.inputs[index] = function_.operand(node, registers++);
      request.foldable |= 1U << index;
    }
  }
  return request;
}

/// Rules cover the stores of what generic operations give. A permutation's must come from the fold table.
bool Selector::foldStore(Value store) {
  const Value stored = function_.operand(store, 0);
  if (!function_.typeOf(stored).isVector())
    return false;
  const Value origin = originOfLowBytes(stored);
  if (function_[origin].op != Op::Permute || !hasOneUse(origin) || function_[origin].block != block_)
    return false;
  Request request = requestForPermutation(origin);
  for (const Fold &fold : target_.form(request.form).folds.of(target_.folds)) {
    if (fold.kind != Fold::Kind::Store || fold.bytes != function_.typeOf(stored).bytes() ||
        fold.alignment > function_[store].alignment() ||
        (target_.form(fold.form).features & ~function_.attributes.features) != 0)
      continue;
    request = {.form = request.form, .inputs = request.inputs, .result = store};
    foldIn(request, fold, store);
    build(request);
    return true;
  }
  return false;
}

void Selector::selectLookup(Value node) {
  const LaneLookup &lookup = target_.laneLookups[function_[node].immediate];
  Request request{.form = lookup.form, .foldable = ~0U, .result = node, .resultSlot = 0};
  const auto operands = target_.form(lookup.form).operands.of(target_.operands);
  unsigned taken = 0;
  for (unsigned index = 0; index < operands.size(); ++index)
    if (operands[index].inputSlot != noIndex)
      request.inputs[index] = function_.operand(node, taken++ ^ (lookup.indicesFirst ? 1 : 0));
    else
      request.foldable &= ~(1U << index);
  build(request);
}

/// Uses the form that computes an address where that does the work of several instructions.
bool Selector::selectAsAddress(Value node) {
  const Op form = target_.legalTypes[target_.typeIndex(function_.typeOf(node))].loadAddress;
  if (form == noForm || addsCarry(function_, node))
    return false;
  Request request{.form = form, .result = node, .resultSlot = 0};
  const auto operands = target_.form(form).operands.of(target_.operands);
  const unsigned position = operands[0].kind == Operand::Kind::Address ? 0 : 1;
  request.address = matchAddress(node, target_.addressModes[operands[position].detail], false);
  if (request.address->operations < 2)
    return false;
  build(request);
  return true;
}

std::unique_ptr<Pass> createSelector(PassContext &context) { return std::make_unique<Selector>(context); }

} // namespace pleat
