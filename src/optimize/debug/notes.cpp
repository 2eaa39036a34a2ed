#include "optimize/debug/notes.h"

#include <llvm/ADT/DenseSet.h>

namespace pleat::optimize {

Value DebugNotes::make(const Binding &binding, std::span<const Value> operands) {
  info().bindings.push_back(binding);
  return function_.create(Op::Bind, Type(), operands, static_cast<int64_t>(info().bindings.size() - 1));
}

SourcePlace DebugNotes::placeOf(Value node, const Module &module) const {
  const uint32_t index = function_[node].location;
  if (index == 0 || !function_.debugInfo || info().locations[index].file == 0)
    return {};
  const FunctionDebugInfo::Location &location = info().locations[index];
  const DebugFile &file = module.debugInfo->files[location.file - 1];
  return {file.directory, file.name, location.line, location.column};
}

Value DebugNotes::forget(Value bind) {
  const Binding old = bindingOf(bind);
  return make({old.variable, old.start, old.end, {}}, {});
}

DebugTermId DebugNotes::formulaFor(Value value, Values &operands, llvm::function_ref<bool(Value)> isLive) {
  value = function_.resolve(value);
  const Node node = function_[value];
  if (--budget_ < 0 || node.op == Op::Undefined)
    return {};
  if (has(node.op, OpInfo::Blockless) || isLive(value) ||
      (node.op == Op::Parameter && node.block == function_.order.front())) {
    operands.push_back(value);
    return info().termFor(Value(operands.size() - 1), node.type.bits());
  }
  if (node.op == Op::Freeze || node.op == Op::Bitcast)
    return formulaFor(function_.operand(value, 0), operands, isLive);
  if (!isDebugOperation(node.op) || !node.type.isScalarInteger())
    return {};
  const DebugTermId first = formulaFor(function_.operand(value, 0), operands, isLive);
  const bool isBinary = node.operands.count == 2;
  const DebugTermId second =
      first && isBinary ? formulaFor(function_.operand(value, 1), operands, isLive) : DebugTermId();
  return first && (second || !isBinary) ? info().operation(node.op, node.type.bits(), first, second)
                                        : DebugTermId();
}

DebugTermId DebugNotes::formulaFor(DebugTermId id, Value bind, Values &operands,
                                   llvm::function_ref<bool(Value)> isLive) {
  DebugTerm term = info().terms[id];
  if (term.kind == DebugTerm::Kind::Node)
    return formulaFor(function_.operand(bind, term.immediate), operands, isLive);
  for (DebugTermId *part : {&term.first, &term.second})
    if (*part && (--budget_ < 0 || !(*part = formulaFor(*part, bind, operands, isLive))))
      return {};
  return info().terms.append(term);
}

void DebugNotes::salvage(llvm::function_ref<bool(Value)> isLive) {
  constexpr int maxTerms = 12;
  llvm::SmallDenseSet<std::tuple<uint32_t, uint32_t, uint32_t>, 16> rebound;
  for (const BlockId block : function_.order)
    for (Value &bind : llvm::reverse(function_[block].code.of(function_.schedule))) {
      if (function_[bind].op != Op::Bind) {
        if (isLive(bind))
          rebound.clear();
        continue;
      }
      Binding binding = bindingOf(bind);
      if (!binding.isDeclaration && !rebound.insert({binding.variable, binding.start, binding.end}).second) {
        bind = Value(); // No node is less alive.
        continue;
      }
      bool isWhole = true;
      for (Value &operand : function_.operands(bind)) {
        operand = function_.resolve(operand);
        isWhole &= function_[operand].op != Op::Undefined && (!function_[operand].block || isLive(operand));
      }
      if (isWhole)
        continue;
      Values operands;
      budget_ = maxTerms;
      binding.meaning.term = formulaFor(binding.meaning.term, bind, operands, isLive);
      if (!binding.meaning.term)
        operands.clear();
      // Copies of the node share its binding, so that cannot be changed.
      info().bindings.push_back(binding);
      function_[bind].immediate = static_cast<int64_t>(info().bindings.size() - 1);
      function_[bind].operands = function_.addValues(operands);
    }
}

void DebugNotes::handOver(BlockId block, BlockId next, Insertions &insertions) {
  if (!isOn())
    return;
  for (const Value bind : function_.code(block)) {
    if (function_[bind].op != Op::Bind)
      continue;
    const Values operands(function_.operands(bind).begin(), function_.operands(bind).end());
    const bool isFixed = bindingOf(bind).isDeclaration && llvm::none_of(operands, [&](Value operand) {
                           return bool(function_[operand].block);
                         });
    insertions.atStart(next, isFixed ? make(Binding(bindingOf(bind)), operands) : forget(bind));
  }
}

bool DebugNotes::declaresResident(Value bind) const {
  const Binding &binding = bindingOf(bind);
  return binding.isDeclaration && binding.meaning.isAddress && binding.meaning.term &&
         info().terms[binding.meaning.term].kind == DebugTerm::Kind::Node &&
         function_[function_.operand(bind, 0)].op == Op::StackAddress;
}

void DebugNotes::findResidents() {
  residents_.clear();
  if (!isOn())
    return;
  for (const BlockId block : function_.order)
    for (const Value bind : function_.code(block))
      if (function_[bind].op == Op::Bind && declaresResident(bind)) {
        const Binding &binding = bindingOf(bind);
        const Node &address = function_[function_.operand(bind, 0)];
        residents_.push_back({StackObjectId(address.index()),
                              int64_t{address.offset()} - binding.meaning.offset, binding.variable,
                              binding.start, binding.end, address.type});
      }
  const auto keyOf = [](const Resident &each) {
    return std::tuple(each.variable, each.start, each.object, each.origin);
  };
  std::ranges::sort(residents_, {}, keyOf);
  residents_.erase(std::ranges::unique(residents_, {}, keyOf).begin(), residents_.end());
  // The copies of a block may declare one variable in different places.
  for (size_t index = 1; index < residents_.size(); ++index)
    if (Resident &one = residents_[index - 1], &other = residents_[index];
        one.variable == other.variable && one.start == other.start)
      one.end = other.end = 0;
  std::ranges::sort(residents_, {},
                    [&](const Resident &each) { return std::pair(each.object, keyOf(each)); });
}

/// Visits each with the part of its variable that lies in the bytes.
void DebugNotes::forEachResident(Bytes bytes, auto visit) {
  constexpr size_t mostVisited = 16;
  const std::span own = std::ranges::equal_range(residents_, bytes.object, {}, &Resident::object);
  for (const Resident &each : own.first(own.size() > mostVisited ? 0 : own.size())) {
    const int64_t start = std::max<int64_t>(bytes.start - each.origin, each.start),
                  end = std::min<int64_t>(bytes.end - each.origin, each.end);
    if (start < end)
      visit(each, Binding{each.variable, static_cast<uint32_t>(start), static_cast<uint32_t>(end), {}});
  }
}

Values DebugNotes::bindValue(Bytes bytes, Value value) {
  Values binds;
  forEachResident(bytes, [&](const Resident &resident, Binding binding) {
    const Type type = value ? function_.typeOf(value) : Type();
    if (!value || isMask(type) || bytes.start < resident.origin)
      return binds.push_back(make(binding, {}));
    binding.meaning = {info().termFor(Value(0), type.bits()), false, !type.isScalarInteger(),
                       static_cast<uint32_t>(bytes.start - resident.origin)};
    if (type.isScalarInteger() && type.bits() % 8 != 0)
      binding.meaning.term = info().operation(Op::ZeroExtend, 8 * type.bytes(), binding.meaning.term);
    // The rest of such a float is padding.
    if (type.isFloat() && !std::has_single_bit(type.bytes()))
      binding.end = std::min(resident.end, binding.start + std::bit_ceil(type.bytes()));
    binds.push_back(make(binding, {&value, 1}));
  });
  return binds;
}

Values DebugNotes::bindMemory(Bytes bytes, bool isDeclaration) {
  Values binds;
  forEachResident(bytes, [&](const Resident &resident, Binding binding) {
    const Value address =
        function_.addressOf(resident.object, resident.pointer, static_cast<int32_t>(resident.origin));
    binding.meaning = {info().termFor(Value(0), resident.pointer.bits()), true};
    binding.isDeclaration = isDeclaration;
    binds.push_back(make(binding, {&address, 1}));
  });
  return binds;
}

} // namespace pleat::optimize
