// A function's language-specific data area, which tells its personality routine where exceptions land. The
// format is GCC's. Types and personalities are named through pointers in data, so code needs no relocation at
// load time.
#pragma once

#include "emit/function_code.h"

#include <llvm/BinaryFormat/Dwarf.h>

namespace pleat {

inline constexpr uint8_t directPointerEncoding = llvm::dwarf::DW_EH_PE_pcrel | llvm::dwarf::DW_EH_PE_sdata4;
inline constexpr uint8_t indirectPointerEncoding = llvm::dwarf::DW_EH_PE_indirect | directPointerEncoding;
inline constexpr unsigned typeEntryBytes = 4;

/// Notes a call, and says whether it starts a new range. A call with the same landing pad and action as the
/// previous one just extends that one's range.
bool addCallRange(const Node &call, std::vector<CallRange> &ranges, const Function &function);

/// All that comes before the table of call sites, which has the given size and encoding.
std::vector<uint8_t> exceptionTableHeader(const ExceptionTables &tables, uint8_t siteEncoding,
                                          size_t siteBytes);

/// The whole table for an object file, with zeros where the pointers to types go. Those entries are in
/// reverse order, so type 1 comes just before the exception specifications. If the code may shrink, the call
/// sites have fields of four bytes, and `distances` gets those that the linker must fill.
std::vector<uint8_t> encodeExceptionTable(const FunctionCode &code, std::vector<CodeDistance> &distances);

} // namespace pleat
