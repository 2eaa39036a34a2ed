// The lines before the first function. Every symbol is declared, and in order, so that a module which is read
// back numbers its symbols as before and gives the same object file.
#include "text/print.h"
#include "text/records.h"
#include "text/writer.h"

namespace pleat {

Printer::Printer(const Target &target, const Module &module) : module_(module), names_(target) {
  for (const Symbol &symbol : module.symbols)
    symbols_.add(symbol.name);
}

std::string Printer::printModule(std::string_view lastPass) const {
  Module module = module_;
  text::Writer out(names_, module_, symbols_);
  const auto printLine = [&](std::string_view word, auto printRest) {
    out.token(word);
    printRest();
    out.endLine();
  };
  printLine("target", [&] { out.name(names_.target.text(names_.target.machine().name)); });
  if (!lastPass.empty())
    printLine("after", [&] { out.name(lastPass); });
  for (size_t index = 0; index < module.symbols.size(); ++index) {
    out.print(SymbolId::global(index));
    printLine("=", [&] { transcribe(out, module.symbols[index], symbols_[index]); });
  }
  for (size_t index = 0; index < module.symbols.size(); ++index)
    if (module.symbols[index].aliasee && module.symbols[index].kind != Symbol::Kind::Label)
      printLine("alias", [&] {
        out.print(SymbolId::global(index));
        transcribeAliasee(out, module.symbols[index]);
      });
  for (Variable &variable : module.variables)
    printLine("variable", [&] { transcribe(out, variable); });
  for (Initializer &initializer : module.constructors)
    printLine("constructor", [&] { transcribe(out, initializer); });
  for (Initializer &initializer : module.destructors)
    printLine("destructor", [&] { transcribe(out, initializer); });
  printLine("module", [&] { transcribeSettings(out, module); });
  return out.take();
}

} // namespace pleat
