#include "optimize/module_facts.h"

namespace pleat::optimize {

ModuleFacts::ModuleFacts(Program &program, const Reachability &reachability)
    : program_(program), symbols_(program.module.symbols.size()) {
  for (size_t index = 0; index < symbols_.size() && program.options.has(Part::Globals); ++index) {
    const Symbol &symbol = program.module.symbols[index];
    symbols_[index].isOpen = !symbol.isDefined || reachability.isRoot(SymbolId::global(index)) ||
                             symbol.group || !symbol.section.empty() ||
                             symbol.certainty != Certainty::Exact ||
                             (symbol.linkage != Linkage::Internal && symbol.linkage != Linkage::Private);
  }
}

std::optional<uint32_t> ModuleFacts::parametersOf(SymbolId function, uint32_t count) {
  Uses &uses = symbols_[function.index()];
  if (uses.parameters.empty()) {
    uses.parameters = {static_cast<uint32_t>(passed_.size()),
                       count + 1}; // One more, so that it is never empty.
    passed_.resize(uses.parameters.end());
  }
  uses.isOpen |= uses.parameters.count != count + 1;
  return uses.parameters.count == count + 1 ? std::optional(uses.parameters.first) : std::nullopt;
}

void ModuleFacts::pass(uint32_t parameter, const Passed &value) {
  Passed &known = passed_[parameter];
  const Node &ours = known.constant, &given = value.constant;
  if (known.varies ||
      (!value.varies && (given.type.isNone() || (ours.type == given.type && ours.op == given.op &&
                                                 ours.immediate == given.immediate))))
    return;
  known.varies = value.varies || !ours.type.isNone();
  known.constant = given;
  changed_.push_back(parameter);
}

void ModuleFacts::noteCall(const Function &function, Value call) {
  const Node &callee = function[function.operand(call, 0)];
  if (callee.op != Op::Symbol || !isClosed(callee.symbol()))
    return;
  const std::span<const Value> arguments = function.operands(call).subspan(1);
  const std::optional<uint32_t> first = parametersOf(callee.symbol(), arguments.size());
  const std::optional<uint32_t> own =
      isClosed(function.symbol) ? parametersOf(function.symbol, function.parameters.count) : std::nullopt;
  const auto parameters = function.parameters.of(function.values);
  for (uint32_t position = 0; first && position < arguments.size(); ++position) {
    const Node &node = function[arguments[position]];
    const bool isCopied =
        function.passings[siteOf(function, call).signature.parameters.first + position].is(Passing::InMemory);
    if (const auto from =
            node.op == Op::Parameter ? llvm::find(parameters, arguments[position]) : parameters.end();
        own && !isCopied && from != parameters.end())
      passed_[*own + (from - parameters.begin())].passedOn.push_back(*first + position);
    else
      pass(*first + position, {node, isCopied || !program_.isSameEverywhere(node)});
  }
}

void ModuleFacts::noteAccesses(Workbench &bench) {
  const Function &function = bench.function;
  bench.flow.updateOrder(bench.function);
  bench.pointers.forEachEscape([&](Origin origin) {
    if (origin.is(Origin::Kind::Symbol))
      symbols_[origin.id].isOpen = true;
  });
  const auto noteWrite = [&](Value address) {
    if (const Origin origin = bench.pointers.originOf(address); origin.is(Origin::Kind::Symbol))
      symbols_[origin.id].isWritten = true;
  };
  for (const BlockId block : function.order)
    for (const Value value : function.code(block)) {
      const Node &node = function[value];
      if (node.op == Op::Store || isMemoryTransfer(node.op))
        noteWrite(function.operand(value, node.op == Op::Store ? 1 : 0));
      // A debugger or a device may write what is read so.
      if ((node.op == Op::Load || isMemoryTransfer(node.op)) && node.is(Node::Volatile))
        noteWrite(function.operand(value, node.op == Op::Load ? 0 : 1));
    }
}

void ModuleFacts::noteFunction(Workbench &bench, std::span<const SymbolUse> references) {
  const Function &function = bench.function;
  bool callsClosed = false, accessesClosed = false;
  for (const auto [symbol, isCall] : references) {
    const bool isVariable = program_.symbol(symbol).kind == Symbol::Kind::Variable;
    symbols_[symbol.index()].isOpen |= isCall == isVariable;
    callsClosed |= isCall && isClosed(symbol);
    accessesClosed |= isVariable && isClosed(symbol) && !program_[symbol].isConstant;
  }
  if (isClosed(function.symbol))
    symbols_[function.symbol.index()].isOpen |= !parametersOf(function.symbol, function.parameters.count) ||
                                                isLeftAlone(function) || function.signature.isVariadic;
  if (accessesClosed)
    noteAccesses(bench);
  if (callsClosed)
    for (const BlockId block : function.order)
      for (const Value node : function.code(block))
        if (function[node].op == Op::Call)
          noteCall(function, node);
}

void ModuleFacts::conclude() {
  for (size_t index = 0; index < symbols_.size(); ++index) {
    Uses &uses = symbols_[index];
    SymbolFacts &facts = program_[SymbolId::global(index)];
    if (uses.isOpen) {
      for (uint32_t parameter = uses.parameters.first; parameter < uses.parameters.end(); ++parameter)
        pass(parameter, {.varies = true});
    } else if (facts.variable != SymbolFacts::none && !facts.isConstant) {
      facts.isAddressKept = false;
      facts.isConstant = uses.isNewConstant = !uses.isWritten;
    }
  }
  while (!changed_.empty()) {
    const uint32_t parameter = changed_.back();
    changed_.pop_back();
    const Passed value{passed_[parameter].constant, passed_[parameter].varies};
    for (const uint32_t next : passed_[parameter].passedOn)
      pass(next, value);
  }
}

bool ModuleFacts::hasNewsFor(SymbolId function, std::span<const SymbolUse> references) const {
  return llvm::any_of(symbols_[function.index()].parameters.of(passed_),
                      [](const Passed &each) { return !each.varies && !each.constant.type.isNone(); }) ||
         llvm::any_of(references,
                      [&](const SymbolUse &each) { return symbols_[each.symbol.index()].isNewConstant; });
}

void ModuleFacts::applyTo(Function &function) const {
  const Uses &uses = symbols_[function.symbol.index()];
  for (uint32_t position = 0; !uses.isOpen && position < function.parameters.count; ++position) {
    const Passed &passed = passed_[uses.parameters.first + position];
    const Node &constant = passed.constant;
    if (passed.varies ||
        constant.type != function.typeOf(function.values[function.parameters.first + position]))
      continue;
    replaceParameter(function, position, function.create(constant.op, constant.type, {}, constant.immediate));
  }
}

} // namespace pleat::optimize
