#include "emit/exception_table.h"

#include "ir/bytes.h"
#include "target/machine.h"

namespace pleat {

using namespace llvm::dwarf;

bool addCallRange(const Node &call, std::vector<CallRange> &ranges, const Function &function) {
  CallRange range;
  if ((call.flags & MachineFlags::mayLand) != 0) {
    const Landing &landing = function.landings[call.block];
    range = {.pad = landing.pad.index, .action = landing.action};
  }
  if (!ranges.empty() && ranges.back().pad == range.pad && ranges.back().action == range.action)
    return false;
  ranges.push_back(range);
  return true;
}

std::vector<uint8_t> exceptionTableHeader(const ExceptionTables &tables, uint8_t siteEncoding,
                                          size_t siteBytes) {
  std::vector<uint8_t> sites{siteEncoding};
  appendUnsigned(sites, siteBytes);
  std::vector<uint8_t> header{DW_EH_PE_omit}; // Landing pads count from the function's start.
  if (tables.types.empty() && tables.specifications.empty()) {
    header.push_back(DW_EH_PE_omit);
  } else {
    header.push_back(indirectPointerEncoding);
    appendUnsigned(header,
                   sites.size() + siteBytes + tables.actions.size() + tables.types.size() * typeEntryBytes);
  }
  header.insert(header.end(), sites.begin(), sites.end());
  return header;
}

std::vector<uint8_t> encodeExceptionTable(const FunctionCode &code, std::vector<CodeDistance> &distances) {
  std::vector<uint8_t> sites;
  const bool isFixed = code.shrinkPoints.empty();
  uint32_t start = 0;
  for (const CallRange &range : code.callRanges) {
    for (const auto &[from, to] :
         {std::pair(0U, start), {start, range.end}, {0, range.hasPad() ? range.pad : 0}})
      isFixed ? appendUnsigned(sites, to - from)
              : appendDistance(sites, 4, from, to, code.shrinkPoints, distances);
    appendUnsigned(sites, range.action);
    start = range.end;
  }
  const ExceptionTables &tables = code.exceptions;
  std::vector<uint8_t> bytes =
      exceptionTableHeader(tables, isFixed ? DW_EH_PE_uleb128 : DW_EH_PE_udata4, sites.size());
  for (CodeDistance &distance : distances)
    distance.offset += bytes.size();
  bytes.insert(bytes.end(), sites.begin(), sites.end());
  bytes.insert(bytes.end(), tables.actions.begin(), tables.actions.end());
  bytes.resize(bytes.size() + tables.types.size() * typeEntryBytes);
  bytes.insert(bytes.end(), tables.specifications.begin(), tables.specifications.end());
  return bytes;
}

} // namespace pleat
