// Copies the local symbols that a function's code uses into its FunctionCode. The rest are dropped.
#pragma once

#include "emit/function_code.h"

namespace pleat {

class LocalSymbols {
public:
  void start(const Function &function) { numbers_.assign(function.localSymbols.size(), SymbolId()); }

  /// Returns the symbol's number in the FunctionCode, and copies it there at its first use. A jump table's
  /// targets are copied as numbers of blocks.
  SymbolId use(SymbolId symbol, const Function &function, FunctionCode &code) {
    if (!symbol.isLocal())
      return symbol;
    SymbolId &number = numbers_[symbol.index()];
    if (!number)
      number = copy(function.localSymbols[symbol.index()], function, code);
    return number;
  }

private:
  static SymbolId copy(LocalSymbol local, const Function &function, FunctionCode &code);

  std::vector<SymbolId> numbers_;
};

/// The labels of blocks that were dropped. Data may still name them, so they go at the function's start.
std::vector<SymbolId> labelsWithoutCode(const Function &function);

} // namespace pleat
