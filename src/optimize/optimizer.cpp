#include "optimize/optimizer.h"

#include "ir/debug_info.h"
#include "ir/error.h"
#include "optimize/calls/summaries.h"
#include "optimize/function_optimizer.h"
#include "optimize/module_facts.h"

namespace pleat {

using namespace optimize;

namespace {

/// The stages for the whole module. Their memory is free again by the time that code is generated.
class ModuleOptimizer {
public:
  explicit ModuleOptimizer(Program &whole) : program_(whole) {}

  /// Returns the functions that get code.
  std::vector<SymbolId> run(std::span<const SymbolId> definitions, const Optimizer::Reader &read) {
    definitions_.resize(definitions.size());
    for (uint32_t index = 0; const SymbolId symbol : definitions)
      program_[symbol].definition = index++;
    const std::vector<bool> isRead =
        reachability_.walk([&](SymbolId symbol) { return readFunction(symbol, read); });
    countOtherReferences(isRead);
    facts_.conclude();
    for (const SymbolId symbol : bottomUp(definitions))
      inFunction(symbol, [&] { optimize(symbol); });
    const std::vector<bool> isNeeded = reachability_.walk([&](SymbolId symbol) { return settle(symbol); });
    std::vector<SymbolId> kept;
    for (const SymbolId symbol : definitions)
      if (isNeeded[symbol.index()] && program_.symbol(symbol).isDefined)
        kept.push_back(symbol);
      else
        program_[symbol].body.reset();
    dropDefinitions(isNeeded, kept);
    return kept;
  }

private:
  static constexpr unsigned maxInliningRounds = 4, maxReshapingRounds = 2;

  struct Definition {
    std::vector<SymbolUse> references;
    std::string error; ///< Why it could not be read. That matters only if the program turns out to need it.
    bool isLeftToCaller = false; ///< It has not been simplified, since its only caller was to inline it.
  };

  Definition &definitionOf(SymbolId symbol) { return definitions_[program_[symbol].definition]; }

  void inFunction(SymbolId symbol, auto work) try { work(); } catch (const CompileError &error) {
    throw CompileError("in function '" + program_.symbol(symbol).name + "': " + error.what());
  }

  /// The bench's function takes the place of the stored one.
  void store() {
    const SymbolId symbol = function_.symbol;
    SymbolFacts &facts = program_[symbol];
    bench_.flow.updateOrder(function_);
    copier_.copyWhole(function_, compacted_);
    if (!facts.body)
      facts.body = std::make_unique<Function>();
    assign(*facts.body, compacted_);
    const std::vector<SymbolUse> old =
        std::exchange(definitionOf(symbol).references, referencesOf(compacted_));
    facts.inlining = inliningOf(program_, compacted_, definitionOf(symbol).references);
    for (const SymbolUse &reference : definitionOf(symbol).references)
      ++program_[reference.symbol].referenceCount;
    release(old, symbol);
  }

  /// A function that nothing refers to any more goes at once, so that the last call of another may show as
  /// that.
  void release(std::span<const SymbolUse> references, SymbolId current) {
    std::vector<SymbolUse> pending(references.begin(), references.end());
    while (!pending.empty()) {
      const SymbolId symbol = pending.back().symbol;
      pending.pop_back();
      SymbolFacts &facts = program_[symbol];
      if (--facts.referenceCount != 0 || !facts.body || symbol == current)
        continue;
      facts.body.reset();
      llvm::append_range(pending, std::exchange(definitionOf(symbol).references, {}));
    }
  }

  std::span<const SymbolUse> readFunction(SymbolId symbol, const Optimizer::Reader &read) {
    constexpr uint64_t growthFactor = 8;
    Definition &definition = definitionOf(symbol);
    try {
      read(program_[symbol].definition, function_);
    } catch (const CompileError &error) {
      definition.error = error.what();
      facts_.noteUnknownUse(symbol);
      return {};
    }
    inFunction(symbol, [&] {
      optimizer_.start();
      store();
    });
    optimizer_.inliner.grant(growthFactor * program_[symbol].inlining.instructionCount);
    facts_.noteFunction(bench_, definition.references);
    return definition.references;
  }

  /// Those that do not come from code are never taken back.
  void countOtherReferences(const std::vector<bool> &isRead) {
    for (size_t index = 0; index < isRead.size(); ++index) {
      const SymbolId symbol = SymbolId::global(index);
      if (!isRead[index])
        continue;
      program_[symbol].referenceCount += reachability_.isRoot(symbol) || reachability_.sharesGroup(symbol);
      reachability_.forEachReferenceOfData(symbol, [&](SymbolId other) {
        ++program_[other].referenceCount;
        facts_.noteUnknownUse(other);
      });
    }
  }

  /// Callees come before their callers, but for cycles. So do the functions whose addresses a caller takes,
  /// where they can, since inlining may make calls of those direct.
  std::vector<SymbolId> bottomUp(std::span<const SymbolId> definitions) {
    std::vector<SymbolId> order;
    std::vector<bool> isSeen(definitions.size());
    std::vector<std::pair<SymbolId, std::span<const SymbolUse>>> path;
    const auto enter = [&](SymbolId symbol) {
      if (const Symbol &alias = program_.symbol(symbol); alias.kind == Symbol::Kind::Alias)
        symbol = alias.aliasee;
      if (program_[symbol].body && !isSeen[program_[symbol].definition]) {
        isSeen[program_[symbol].definition] = true;
        path.emplace_back(symbol, definitionOf(symbol).references);
      }
    };
    const auto search = [&](SymbolId start) {
      for (enter(start); !path.empty();) {
        auto &[symbol, rest] = path.back();
        if (rest.empty()) {
          order.push_back(symbol);
          path.pop_back();
        } else if (const SymbolUse next = std::exchange(rest, rest.subspan(1)).front(); next.isCall) {
          enter(next.symbol);
        }
      }
    };
    for (const Definition &definition : definitions_)
      for (const SymbolUse &reference : definition.references)
        if (!reference.isCall)
          search(reference.symbol);
    // A function with one caller is then never entered before that caller.
    for (const bool mayBeOnlyCalled : {false, true})
      for (const SymbolId symbol : definitions)
        if (mayBeOnlyCalled || !facts_.knowsAllCalls(symbol))
          search(symbol);
    return order;
  }

  bool callsAnyBody(SymbolId symbol) {
    return llvm::any_of(definitionOf(symbol).references, [&](const SymbolUse &each) {
      return each.isCall && (program_[each.symbol].body || program_.symbol(each.symbol).aliasee);
    });
  }

  /// Whether copies of the bench's function are likely to be inlined. Any other is reshaped only once, when
  /// it has reached its place.
  bool mayBeCopied() const {
    constexpr uint32_t maxInstructions = 150;
    return function_.source->attributes->has(SourceAttributes::AlwaysInline) ||
           instructionCountOf(function_) < maxInstructions;
  }

  /// None unless the bench's function has one caller, which is all but sure to inline it.
  std::optional<uint32_t> costInOnlyCaller(SymbolId symbol) const {
    if (program_[symbol].referenceCount != 1 || !facts_.knowsAllCalls(symbol) ||
        program_[symbol].inlining.permission != Inlining::Permission::IfCheap)
      return std::nullopt;
    const uint32_t cost = costOf(function_);
    return cost <= lastCallThreshold ? std::optional(cost) : std::nullopt;
  }

  void optimize(SymbolId symbol) {
    SymbolFacts &facts = program_[symbol];
    if (!facts.body)
      return;
    const bool isCalled = facts.referenceCount > (reachability_.isRoot(symbol) ? 1 : 0);
    const auto inlineCalls = [&] { return callsAnyBody(symbol) && optimizer_.inlineCalls(); };
    assign(function_, *facts.body);
    if (facts_.hasNewsFor(symbol, definitionOf(symbol).references)) {
      facts_.applyTo(function_);
      optimizer_.sweep();
      optimizer_.tidy();
      store();
    }
    const bool hasInlined = inlineCalls();
    if (const std::optional<uint32_t> cost = costInOnlyCaller(symbol)) {
      if (hasInlined)
        store();
      facts.inlining.cost = cost;
      definitionOf(symbol).isLeftToCaller = true;
      return;
    }
    if (!hasInlined)
      optimizer_.sweep();
    for (unsigned round = 0; round == 0 || (round < maxInliningRounds && inlineCalls()); ++round) {
      optimizer_.tidy();
      facts.isReshaped = isCalled && mayBeCopied();
      optimizer_.simplify(facts.isReshaped ? maxReshapingRounds : 0);
      store();
    }
    if (!isCalled)
      return;
    facts.inlining.cost = costOf(compacted_);
    if (program_.symbol(symbol).certainty == Certainty::Exact) {
      facts.summary = summarize(bench_);
      if (facts_.knowsAllCalls(symbol))
        findUnusedParameters(facts);
    }
  }

  /// Callers will pass nothing for them, so a debugger must not show what arrives.
  void findUnusedParameters(SymbolFacts &facts) {
    for (uint32_t position = 0; position < std::min(function_.parameters.count, 32U); ++position) {
      const Passing &passing = function_.passings[function_.signature.parameters.first + position];
      if (bench_.uses[function_.values[function_.parameters.first + position]] == 0 &&
          !passing.is(Passing::InMemory) && !passing.is(Passing::ResultPointer))
        facts.summary.unused |= 1U << position;
    }
  }

  /// For a function that gets code. Its dead code must go now, with whatever only that refers to.
  std::span<const SymbolUse> settle(SymbolId symbol) {
    const Definition &definition = definitionOf(symbol);
    if (!program_.symbol(symbol).isDefined)
      return {};
    inFunction(symbol, [&] {
      if (!definition.error.empty())
        throw CompileError(definition.error);
      if (const Function &body = *program_[symbol].body;
          definition.isLeftToCaller || body.mayContain(Op::IsConstant) || body.mayContain(Op::ObjectSize)) {
        bench_.isFinal = true;
        assign(function_, body);
        optimizer_.sweep();
        optimizer_.simplify(maxReshapingRounds);
        store();
      }
    });
    return definition.references;
  }

  void dropDefinitions(const std::vector<bool> &isNeeded, std::span<const SymbolId> kept) {
    Module &module = program_.module;
    for (size_t index = 0; index < isNeeded.size(); ++index)
      if (Symbol &symbol = module.symbols[index];
          !isNeeded[index] && symbol.isDefined &&
          !(symbol.kind == Symbol::Kind::Label && isNeeded[symbol.aliasee.index()])) {
        symbol.isDefined = false;
        symbol.kind = symbol.aliasee ? Symbol::Kind::Function : symbol.kind;
        program_[SymbolId::global(index)].variable = SymbolFacts::none;
      }
    std::erase_if(module.variables,
                  [&](const Variable &variable) { return !isNeeded[variable.symbol.index()]; });
    for (uint32_t index = 0; const Variable &variable : module.variables)
      program_[variable.symbol].variable = index++;
    for (const SymbolId symbol : kept)
      if (const FunctionDebugInfo *info = program_[symbol].body->debugInfo.get())
        for (const FunctionDebugInfo::Scope &scope : info->scopes)
          if (DebugEntry &entry = module.debugInfo->entries[scope.entry]; scope.isInlined && !entry.isLocal)
            entry.isInlined = true;
  }

  Program &program_;
  std::vector<Definition> definitions_;
  Reachability reachability_{program_};
  ModuleFacts facts_{program_, reachability_};
  FunctionOptimizer optimizer_{program_};
  Workbench &bench_ = optimizer_.bench;
  Function &function_ = bench_.function;
  Copier copier_;
  Function compacted_;
};

} // namespace

struct Optimizer::State {
  Program program;
  std::vector<SymbolId> kept;
};

Optimizer::Optimizer(const Target &target, Module &module, std::span<const SymbolId> definitions,
                     const Reader &read, const OptimizerOptions &options)
    : state_(new State{{target, module, options}, {}}) {
  state_->kept = ModuleOptimizer(state_->program).run(definitions, read);
}

Optimizer::~Optimizer() = default;

size_t Optimizer::functionCount() const { return state_->kept.size(); }
size_t Optimizer::definitionOf(size_t index) const { return state_->program[state_->kept[index]].definition; }

Optimizer::Reader Optimizer::createReader(const BackEnd &backEnd) {
  return [&state = *state_, optimizer = std::make_shared<FunctionOptimizer>(state_->program, backEnd)](
             size_t index, Function &function) {
    function.symbol = state.kept[index];
    SymbolFacts &facts = state.program[function.symbol];
    Function &own = optimizer->bench.function;
    assign(own, *std::exchange(facts.body, nullptr));
    for (uint32_t position = 0; position < std::min(own.parameters.count, 32U); ++position)
      if ((facts.summary.unused >> position & 1) != 0)
        replaceParameter(own, position,
                         own.undefined(own.typeOf(own.values[own.parameters.first + position])));
    optimizer->finish(function, facts.isReshaped);
  };
}

} // namespace pleat
