#include "library/profiled_function.h"

namespace pleat {

std::vector<ProfiledFunction> findFunctions(llvm::jitlink::LinkGraph &graph) {
  using llvm::jitlink::Symbol;
  std::vector<Symbol *> symbols;
  for (Symbol *symbol : graph.defined_symbols())
    if (symbol->hasName() && symbol->isCallable() && symbol->getSize() != 0 &&
        !symbol->getBlock().isZeroFill())
      symbols.push_back(symbol);
  // The blocks' contents still point into the file.
  const auto placeOf = [](const Symbol *symbol) {
    return std::pair(symbol->getBlock().getContent().data(), symbol->getOffset());
  };
  // Of several names for one function, a global one is the likeliest to be known to the user.
  std::ranges::sort(symbols, {}, [&](const Symbol *symbol) {
    return std::tuple(placeOf(symbol), symbol->getScope(), *symbol->getName());
  });
  symbols.erase(std::ranges::unique(symbols, {}, placeOf).begin(), symbols.end());

  std::vector<ProfiledFunction> functions;
  for (Symbol *symbol : symbols)
    functions.push_back(
        {(*symbol->getName()).str(), &symbol->getBlock(), symbol->getOffset(), symbol->getSize()});
  return functions;
}

} // namespace pleat
