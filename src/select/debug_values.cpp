#include "select/debug_values.h"

#include "select/selector.h"

namespace pleat {
namespace {

using TermKind = DebugTerm::Kind;

/// Of the values that a formula goes through.
constexpr unsigned maxFormulaDepth = 8;
constexpr DebugTermId notLowered(DebugTermId::noIndex - 1);

} // namespace

void DebugValues::start() {
  info_ = function_.debugInfo.get();
  hasUnreadBits_ = overwritesParameters_ = false;
  if (!info_)
    return;
  nodes_ = function_.nodes;
  values_ = function_.values;
  // Where there is only one way into a block, no move marks where its parameters begin.
  for (const BlockId block : function_.order)
    if (const auto predecessors = flow_.predecessors(block); predecessors.size() == 1)
      for (uint32_t index = 0; const Value parameter : function_.parametersOf(block)) {
        nodes_[parameter].op = Op::Alias;
        nodes_[parameter].operands = {function_[predecessors[0].edge].arguments.first + index++, 1};
      }
}

void DebugValues::noteCall(Value call, const CallSite &site, const ArgumentLocations &assignment,
                           bool isTail) {
  overwritesParameters_ |= isTail && assignment.stackBytes != 0;
  if (!info_ || !info_->describesCalls || site.form != noForm || call.index >= nodes_.size())
    return;
  FunctionDebugInfo::Call &noted = info_->calls.emplace_back(FunctionDebugInfo::Call{call});
  const Value callee = operandOf(nodes_[call], 0);
  if (const Node &target = nodes_[callee]; target.op != Op::Symbol && target.op != Op::Reference)
    noted.target = info_->termFor(callee, pointer_.bits());
  else if (!target.symbol().isLocal() && target.offset() == 0)
    noted.callee = target.symbol();
  noted.arguments.first = info_->arguments.size();
  for (unsigned position = 1; const ArgumentLocation &place : assignment.list)
    if (const Value argument = operandOf(nodes_[call], position++);
        place.reg != Register::None && nodes_[argument].type.bits() <= pointer_.bits())
      info_->arguments.push_back({place.reg, info_->termFor(argument, nodes_[argument].type.bits())});
  noted.arguments.count = info_->arguments.size() - noted.arguments.first;
}

void DebugValues::describeParameters() {
  const ArgumentLocations &locations = selector_.parameters.locations();
  for (uint32_t index = 0; index < function_.parameters.count; ++index) {
    const Value parameter = values_[function_.parameters.first + index];
    const ArgumentLocation place = locations.list[index];
    const uint32_t bits = nodes_[parameter].type.bits();
    DebugTermId &term = lowered_[parameter];
    if (place.reg != Register::None) {
      info_->parameters.emplace_back(parameter, place.reg);
      term = info_->terms.append({.kind = TermKind::Resident, .bits = bits, .immediate = parameter.index});
      if (info_->describesCalls && bits <= pointer_.bits())
        term = info_->either(term, info_->terms.append({.kind = TermKind::OnEntry,
                                                        .bits = bits,
                                                        .immediate = static_cast<int64_t>(place.reg)}));
      continue;
    }
    term = info_->terms.append(
        {.kind = TermKind::StackAddress,
         .bits = pointer_.bits(),
         .immediate = Node::pack(selector_.parameters.incomingArea().index, place.offset)});
    if (!function_.passings[function_.signature.parameters.first + index].is(Passing::InMemory))
      term = overwritesParameters_ ? residentFor(parameter)
                                   : info_->terms.append({TermKind::Load, bits, term, {}, 1});
  }
}

/// Debug sections get no dynamic relocations, so the symbol must be this module's own.
bool DebugValues::isLinkable(SymbolId symbol) const {
  if (symbol.isLocal())
    return false;
  const Symbol &found = module_.symbols[symbol.index()];
  return found.isDefined && !found.isPreemptible && found.threadLocal == ThreadLocalModel::None &&
         (found.kind == Symbol::Kind::Variable || found.kind == Symbol::Kind::Function);
}

DebugTermId DebugValues::lowerBlockless(const Node &node) {
  const Type type = node.type;
  switch (node.op) {
  case Op::Constant: {
    if (!type.isVector() || node.immediate == 0 || node.immediate == -1)
      return info_->constant(node.immediate, type.bits());
    if (type.elementBits() % 8 != 0 || type.elementBits() > 64)
      return {};
    std::vector<uint8_t> bytes;
    while (bytes.size() < type.bytes())
      bytes.push_back(node.immediate >> 8 * bytes.size() % type.elementBits());
    return info_->literal(bytes);
  }
  case Op::Data: return info_->literal({function_.data.data() + node.index(), type.bytes()});
  case Op::Symbol:
    if (!isLinkable(node.symbol()))
      return {};
    [[fallthrough]];
  case Op::StackAddress:
    return info_->terms.append({.kind = node.op == Op::Symbol ? TermKind::Symbol : TermKind::StackAddress,
                                .bits = type.bits(),
                                .immediate = node.immediate});
  default: return {};
  }
}

DebugTermId DebugValues::residentFor(Value value) {
  if (!uses_[value].isDemanded)
    return {};
  const Type type = nodes_[value].type;
  uint32_t bits = std::min(type.bits(), function_.typeOf(function_.resolve(value)).bits());
  if (const unsigned read = uses_.readBitsOf(value); hasUnreadBits_ && type.isScalarInteger() &&
                                                     read != Usage::allBits &&
                                                     !isOneOf(nodes_[value].op, {Op::Load, Op::Result}))
    bits = std::min(bits, read);
  return info_->terms.append({.kind = TermKind::Resident, .bits = bits, .immediate = value.index});
}

/// A resident gets only a formula that is short, for when its register has been overwritten.
DebugTermId DebugValues::formulaFor(const Node &node, bool isResident, unsigned depth) {
  if (depth >= maxFormulaDepth || node.operands.empty())
    return {};
  const Value first = operandOf(node, 0);
  if (node.op == Op::Freeze || node.op == Op::Bitcast)
    return lower(first, depth + 1);
  if (!isDebugOperation(node.op) || !node.type.isScalarInteger() ||
      (isResident && node.operands.count == 2 && nodes_[operandOf(node, 1)].op != Op::Constant))
    return {};
  const DebugTermId left = lower(first, depth + 1);
  const DebugTermId right =
      node.operands.count == 2 && left ? lower(operandOf(node, 1), depth + 1) : DebugTermId();
  if (!left || (node.operands.count == 2 && !right))
    return {};
  return info_->operation(node.op, node.type.bits(), left, right);
}

DebugTermId DebugValues::lower(Value value, unsigned depth) {
  if (lowered_[value] != notLowered)
    return lowered_[value];
  lowered_[value] = {};
  const Type type = nodes_[value].type;
  Value meant = value;
  auto standIn = info_->standIns.find(meant.index);
  while (standIn == info_->standIns.end() && nodes_[meant].op == Op::Alias) {
    meant = operandOf(nodes_[meant], 0);
    // A mask may have become wide lanes.
    if (nodes_[meant].type.bits() != type.bits())
      return {};
    if (lowered_[meant] != notLowered)
      return lowered_[value] = lowered_[meant];
    standIn = info_->standIns.find(meant.index);
  }
  const Node &node = nodes_[meant];
  DebugTermId term;
  if (standIn != info_->standIns.end()) {
    term = depth < 2 * maxFormulaDepth ? lower(standIn->second, depth + 1) : DebugTermId();
  } else if (isMask(type)) {
    term = {};
  } else if (has(node.op, OpInfo::Blockless)) {
    term = lowerBlockless(node);
  } else {
    const DebugTermId resident = residentFor(meant);
    const bool isWhole = resident && info_->terms[resident].bits == type.bits();
    const DebugTermId formula = formulaFor(node, isWhole, depth);
    // A resident that lacks some bits serves only those who need no more.
    term = resident && !isWhole ? info_->terms.append({TermKind::Either, type.bits(), resident, formula})
                                : info_->either(resident, formula);
  }
  return lowered_[value] = lowered_[meant] = term;
}

DebugTermId DebugValues::lower(DebugTermId term, unsigned depth) {
  if (!term || loweredTerms_[term] != notLowered)
    return term ? loweredTerms_[term] : term;
  const DebugTerm old = info_->terms[term];
  DebugTermId result = term;
  if (old.kind == TermKind::Node) {
    result = lower(Value(old.immediate), depth);
  } else if (old.kind == TermKind::Symbol && !isLinkable(Node{.immediate = old.immediate}.symbol())) {
    result = {};
  } else if (old.first) {
    const DebugTermId first = lower(old.first, depth), second = lower(old.second, depth);
    info_->terms[term].first = first;
    info_->terms[term].second = second;
    const bool needsBoth = old.kind != TermKind::Either && old.kind != TermKind::Join;
    if (needsBoth ? !first || (old.second && !second) : !first && !second)
      result = {};
  }
  return loweredTerms_[term] = result;
}

void DebugValues::finish() {
  if (!info_)
    return;
  lowered_.assign(nodes_.size(), notLowered);
  loweredTerms_.assign(info_->terms.size(), notLowered);
  describeParameters();
  for (FunctionDebugInfo::Meaning &meaning : info_->meanings)
    meaning.term = lower(meaning.term, 0);
  for (FunctionDebugInfo::Call &call : info_->calls)
    call.target = lower(call.target, 0);
  for (FunctionDebugInfo::Argument &argument : info_->arguments)
    argument.term = lower(argument.term, 0);
  info_->standIns.clear();
}

} // namespace pleat
