// What follows from seeing every use of a symbol that no other module can name:
//
// - A variable that nothing writes is a constant.
// - One whose address is never kept cannot be reached through any pointer from elsewhere.
// - A parameter to which every call passes the same constant is that constant.
#pragma once

#include "optimize/references.h"
#include "optimize/workbench.h"

namespace pleat::optimize {

class ModuleFacts {
public:
  ModuleFacts(Program &program, const Reachability &reachability);

  /// For each function that the program may need, once it is simplified in the bench.
  void noteFunction(Workbench &bench, std::span<const SymbolUse> references);
  /// For a use by anything else.
  void noteUnknownUse(SymbolId symbol) { symbols_[symbol.index()].isOpen = true; }
  /// When all have been noted. It tells the Program about the variables.
  void conclude();

  /// Whether every use of the function is a call that has been seen.
  bool knowsAllCalls(SymbolId function) const { return !symbols_[function.index()].isOpen; }
  /// Whether `applyTo`, or a variable that has turned out to be constant, would change the function.
  bool hasNewsFor(SymbolId function, std::span<const SymbolUse> references) const;
  /// Replaces the parameters that are constants.
  void applyTo(Function &function) const;

private:
  /// Void until some call has passed a value.
  struct Passed {
    Node constant = {};
    bool varies = false;
    std::vector<uint32_t> passedOn = {}; ///< The parameters that get this one's value.
  };
  struct Uses {
    bool isOpen = true, isWritten = false, isNewConstant = false;
    Range parameters = {}; ///< In passed_. Empty until they are first asked for.
  };

  bool isClosed(SymbolId symbol) const { return !symbol.isLocal() && !symbols_[symbol.index()].isOpen; }
  /// The first of them. Nothing if the function has turned out to have another number.
  std::optional<uint32_t> parametersOf(SymbolId function, uint32_t count);
  void pass(uint32_t parameter, const Passed &value);
  void noteCall(const Function &function, Value call);
  void noteAccesses(Workbench &bench);

  Program &program_;
  std::vector<Uses> symbols_;
  std::vector<Passed> passed_;
  std::vector<uint32_t> changed_;
};

} // namespace pleat::optimize
