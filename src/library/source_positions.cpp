#include "library/source_positions.h"

#include <llvm/BinaryFormat/Dwarf.h>

namespace pleat {

SourcePositions::SourcePositions(Module &module, Function &function, const std::string &file, unsigned line)
    : module_(*(module.debugInfo = std::make_shared<DebugInfo>())),
      function_(*(function.debugInfo = std::make_shared<FunctionDebugInfo>())) {
  using namespace llvm::dwarf;
  using enum DebugAttribute::Kind;
  const auto addEntry = [&](uint16_t tag, DebugEntryId parent,
                            std::initializer_list<DebugAttribute> attributes) {
    const Range range{static_cast<uint32_t>(module_.attributes.size()),
                      static_cast<uint32_t>(attributes.size())};
    module_.attributes.insert(module_.attributes.end(), attributes);
    return module_.entries.append({.tag = tag, .parent = parent, .attributes = range});
  };
  const uint32_t number = numberOf(file);
  const DebugEntryId unit = addEntry(DW_TAG_compile_unit, {},
                                     {{DW_AT_producer, String, module_.addString("Pleat")},
                                      {DW_AT_language, Small, DW_LANG_C},
                                      {DW_AT_name, String, module_.addString(file)}});
  module_.units.push_back({unit, number});
  function_.scopes.push_back(
      {addEntry(DW_TAG_subprogram, unit,
                {{DW_AT_name, String, module_.addString(module.symbols[function.symbol.index()].name)},
                 {DW_AT_decl_file, File, number},
                 {DW_AT_decl_line, Small, line},
                 {DW_AT_external, Flag}})});
  function_.locations.assign(FunctionDebugInfo::firstLocation, {number, line});
}

uint32_t SourcePositions::numberOf(const std::string &file) {
  const auto [known, isNew] = files_.try_emplace(file, module_.files.size() + 1);
  if (isNew)
    module_.files.push_back({"", file});
  return known->second;
}

uint32_t SourcePositions::locationAt(const std::string &file, unsigned line, unsigned column) {
  function_.locations.push_back({numberOf(file), line, column <= UINT16_MAX ? column : 0});
  return function_.locations.size() - 1;
}

} // namespace pleat
