// What the optimizer knows of the whole module: a record for each symbol.
#pragma once

#include "ir/source_facts.h"
#include "optimize/options.h"
#include "target/target.h"

namespace pleat::optimize {

using Part = OptimizerOptions::Part;

/// What a call may do, besides giving its results.
struct CallEffects {
  uint8_t memory = SourceAttributes::Reads | SourceAttributes::Writes; ///< SourceAttributes::Memory
  bool mayThrow = true;
  bool mayNotReturn = true; ///< It may loop for ever, exit or jump away.
  bool neverReturns = false;

  static CallEffects of(const SourceAttributes &attributes) {
    return {attributes.memory(), !attributes.has(SourceAttributes::NoUnwind),
            !attributes.has(SourceAttributes::WillReturn), attributes.has(SourceAttributes::NoReturn)};
  }
  /// Adds what another source knows.
  void narrow(const CallEffects &other) {
    memory &= other.memory;
    mayThrow &= other.mayThrow;
    mayNotReturn &= other.mayNotReturn;
    neverReturns |= other.neverReturns;
  }
  bool alwaysContinues() const { return !mayThrow && !mayNotReturn && !neverReturns; }
  bool isRemovable() const { return (memory & SourceAttributes::Writes) == 0 && alwaysContinues(); }
};

/// The functions of the C library whose calls the optimizer may work out or replace.
enum class LibraryFunction : uint8_t {
  None,
  Other, ///< Only its effects are known.
  Length,
  CompareStrings,
  CompareMemory,
  CopyString,
  CheckedCopy,
  CheckedMove,
  CheckedFill,
  Power,
  Allocate,
  Free
};

/// What a caller may assume of a function. A parameter after the first 32 has no bit.
struct Summary {
  CallEffects effects;
  uint32_t parameterCount = 0; ///< The bits below hold only for a call with as many arguments.
  uint32_t uncaptured = 0;     ///< No copy of these pointers outlives the call.
  uint32_t unwritten = 0;      ///< Nothing is written through these.
  bool allocates = false;      ///< Nothing else points to where its result does.
  LibraryFunction library = LibraryFunction::None;
  Node returned = {};  ///< The constant or the symbol that it always returns, if its type is not void.
  uint32_t unused = 0; ///< These parameters need no value.
};

/// What the inliner knows of a body.
struct Inlining {
  enum class Permission : uint8_t { Never, IfForced, IfCheap };
  Permission permission = Permission::Never;
  /// About how many machine instructions it takes. None until its own calls have been inlined.
  std::optional<uint32_t> cost = {};
  uint32_t instructionCount = 0;
};

struct SymbolFacts {
  static constexpr uint32_t none = ~0U;

  // Of a function.
  uint32_t definition = none;     ///< Its index among the module's bodies.
  std::unique_ptr<Function> body; ///< Null until it has been read, and again once nothing refers to it.
  Summary summary;
  bool isReshaped = false; ///< Its jumps have been threaded, and its selects formed.
  Inlining inlining;
  uint32_t referenceCount = 0;

  // Of a variable.
  uint32_t variable = none;  ///< In Module::variables.
  bool isConstant = false;   ///< It always holds its initial contents.
  bool isAddressKept = true; ///< Otherwise no pointer to it is ever stored, passed or returned.
};

class Program {
public:
  Program(const Target &machine, Module &whole, const OptimizerOptions &given);

  SymbolFacts &operator[](SymbolId symbol) { return facts_[symbol.index()]; }
  const SymbolFacts &operator[](SymbolId symbol) const { return facts_[symbol.index()]; }
  const Symbol &symbol(SymbolId id) const { return module.symbols[id.index()]; }
  /// Whether the node is a constant that means the same in any of the module's functions.
  bool isSameEverywhere(const Node &node) const {
    return node.op == Op::Constant || (node.op == Op::Symbol && !node.symbol().isLocal() &&
                                       symbol(node.symbol()).kind != Symbol::Kind::Label);
  }
  /// Null unless the symbol is a variable that the module defines for good.
  const Variable *variableOf(SymbolId id) const {
    return id.isLocal() || (*this)[id].variable == SymbolFacts::none ||
                   symbol(id).certainty == Certainty::Replaceable
               ? nullptr
               : &module.variables[(*this)[id].variable];
  }

  /// The function that a Call names, through any alias that cannot change. None for any other call.
  SymbolId calleeOf(const Function &function, Value call) const;
  /// Null if nothing is known of the callee but what the call's attributes say.
  const Summary *summaryFor(const Function &function, Value call) const;
  CallEffects effectsOf(const Function &function, Value call) const;
  /// Passing::NoCapture and Passing::ReadOnly, for the argument at a position from 0.
  uint8_t promisesFor(const Function &function, Value call, unsigned position) const;

  const Target &target;
  Module &module;
  const OptimizerOptions options;
  const Type pointer;

private:
  std::vector<SymbolFacts> facts_;
};

} // namespace pleat::optimize
