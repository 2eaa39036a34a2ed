#include "library/source_positions.h"

#include <llvm/BinaryFormat/Dwarf.h>

namespace pleat {

SourcePositions::SourcePositions(Module &module, const std::string &file)
    : module_(module), info_(*(module.debugInfo = std::make_shared<DebugInfo>())) {
  using namespace llvm::dwarf;
  using enum DebugAttribute::Kind;
  const uint32_t number = numberOf(file);
  info_.units.push_back({addEntry(DW_TAG_compile_unit, {},
                                  {{DW_AT_producer, String, info_.addString("Pleat")},
                                   {DW_AT_language, Small, DW_LANG_C},
                                   {DW_AT_name, String, info_.addString(file)}}),
                         number});
}

DebugEntryId SourcePositions::addEntry(uint16_t tag, DebugEntryId parent,
                                       std::initializer_list<DebugAttribute> attributes) {
  const Range range{static_cast<uint32_t>(info_.attributes.size()), static_cast<uint32_t>(attributes.size())};
  info_.attributes.insert(info_.attributes.end(), attributes);
  return info_.entries.append({.tag = tag, .parent = parent, .attributes = range});
}

uint32_t SourcePositions::numberOf(const std::string &file) {
  const auto [known, isNew] = files_.try_emplace(file, info_.files.size() + 1);
  if (isNew)
    info_.files.push_back({"", file});
  return known->second;
}

uint32_t SourcePositions::locationAt(Function &function, const std::string &file, unsigned line,
                                     unsigned column) {
  using namespace llvm::dwarf;
  using enum DebugAttribute::Kind;
  const uint32_t number = numberOf(file);
  if (!function.debugInfo) {
    function.debugInfo = std::make_shared<FunctionDebugInfo>();
    function.debugInfo->scopes.push_back(
        {addEntry(DW_TAG_subprogram, info_.units[0].entry,
                  {{DW_AT_name, String, info_.addString(module_.symbols[function.symbol.index()].name)},
                   {DW_AT_decl_file, File, number},
                   {DW_AT_decl_line, Small, line},
                   {DW_AT_external, Flag}})});
    function.debugInfo->locations.assign(FunctionDebugInfo::firstLocation, {number, line});
  }
  function.debugInfo->locations.push_back({number, line, column <= UINT16_MAX ? column : 0});
  return function.debugInfo->locations.size() - 1;
}

} // namespace pleat
