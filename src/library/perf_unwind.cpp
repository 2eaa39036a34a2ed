// perf makes a shared library of each function, with its unwind table right after the code, and pretends that
// all of that was mapped at the function's address. It then reads the table through that mapping. But the
// next function lies there, and a later mapping hides what it overlaps. So each table starts with padding,
// which puts its entries past the section's end, and past the tables of all later functions:
//
//   the section   | f | g | h | spare room        |
//   f's mapping   | f   . . . . . . . . .  | f's  |
//   g's mapping       | g   . . . . | g's  |
//   h's mapping           | h | h's |
//
// The padding grows with the square of the number of functions in a section, so it has a budget.
#include "library/perf_unwind.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/ExecutionEngine/JITLink/EHFrameSupport.h>
#include <llvm/Support/Endian.h>

namespace pleat {
namespace {

namespace jitlink = llvm::jitlink;
using Inspector = jitlink::EHFrameCFIBlockInspector;

/// For one section. Its earliest functions get no table once this is spent.
constexpr uint64_t paddingBudget = 64 << 20;
/// perf starts a table at a multiple of this, and reads it in words of this size.
constexpr uint64_t perfWordSize = 8;
/// Offsets in a function's entry (an FDE), if its addresses have 32 bits.
constexpr size_t commonEntryField = 4, codeField = 8, codeSizeField = 12;

using FunctionEntries = llvm::DenseMap<std::pair<const jitlink::Block *, uint64_t>, jitlink::Block *>;

/// By the block and the offset of the code that each describes.
FunctionEntries findFunctionEntries(jitlink::Section &table) {
  FunctionEntries entries;
  for (jitlink::Block *block : table.blocks())
    if (const Inspector entry = Inspector::FromEdgeScan(*block); entry.isFDE()) {
      const jitlink::Edge &code = *entry.getPCBeginEdge();
      if (code.getOffset() == codeField && code.getTarget().isDefined())
        entries[{&code.getTarget().getBlock(), code.getTarget().getOffset() + code.getAddend()}] = block;
    }
  return entries;
}

/// Pleat's entries always have addresses of 32 bits, but another compiler's need not.
bool describesInShortForm(const jitlink::Block &entry, const ProfiledFunction &function) {
  return entry.getSize() >= codeSizeField + 4 &&
         llvm::support::endian::read32(&entry.getContent()[codeSizeField], llvm::endianness::native) ==
             function.size;
}

void storeField(std::string &table, size_t offset, uint64_t value) {
  llvm::support::endian::write32(&table[offset], static_cast<uint32_t>(value), llvm::endianness::native);
}

/// A table that starts `distance` bytes after its function does.
std::string makeTable(jitlink::Block &entry, uint64_t distance, uint64_t padding) {
  using namespace llvm::dwarf;
  jitlink::Block &common = Inspector::FromEdgeScan(entry).getCIEEdge()->getTarget().getBlock();
  std::string table(padding, 0);
  table.append(common.getContent().data(), common.getSize());
  // The unwinder would follow an indirect pointer to the personality, which it never calls, and fail to read
  // it.
  if (const jitlink::Edge *personality = Inspector::FromEdgeScan(common).getPersonalityEdge())
    table[padding + personality->getOffset() - 1] &= static_cast<char>(~DW_EH_PE_indirect);

  const size_t entryStart = table.size();
  table.append(entry.getContent().data(), entry.getSize());
  storeField(table, entryStart + commonEntryField, entryStart + commonEntryField - padding);
  storeField(table, entryStart + codeField, -(distance + entryStart + codeField));
  table.resize(llvm::alignTo(table.size() + 4, perfWordSize)); // A length of zero ends the entries.

  const size_t header = table.size();
  constexpr char version = 1;
  table += {version, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4, DW_EH_PE_datarel | DW_EH_PE_sdata4};
  table.resize(header + perfUnwindHeaderSize);
  storeField(table, header + 4, -(header + 4));         // The start of .eh_frame.
  storeField(table, header + 8, 1);                     // The number of functions.
  storeField(table, header + 12, -(distance + header)); // The function.
  storeField(table, header + 16, entryStart - header);  // Its entry.
  return table;
}

/// For the functions of one block. Gives the offset in the block at which the last table ends.
uint64_t nestTables(llvm::MutableArrayRef<ProfiledFunction> functions, const FunctionEntries &entries) {
  uint64_t end = functions.front().block->getSize(), spent = 0;
  for (ProfiledFunction &function : llvm::reverse(functions)) {
    jitlink::Block *entry = entries.lookup({function.block, function.offset});
    if (!entry || !describesInShortForm(*entry, function))
      continue;
    const uint64_t distance = llvm::alignTo(function.size, perfWordSize), start = function.offset + distance;
    // With a word to spare, no read of the table starts in the mapping before it.
    const uint64_t padding = llvm::alignTo(end + perfWordSize - start, perfWordSize);
    spent += padding;
    if (spent > paddingBudget)
      break;
    function.unwindTable = makeTable(*entry, distance, padding);
    end = start + function.unwindTable.size();
  }
  return end;
}

} // namespace

void addPerfUnwindTables(jitlink::LinkGraph &graph, llvm::MutableArrayRef<ProfiledFunction> functions) {
  jitlink::Section *table = jitlink::getEHFrameSection(graph);
  if (!table)
    return;
  const FunctionEntries entries = findFunctionEntries(*table);
  while (!functions.empty()) {
    jitlink::Block &block = *functions.front().block;
    const size_t count =
        functions.take_while([&](const ProfiledFunction &each) { return each.block == &block; }).size();
    const llvm::MutableArrayRef<char> longer =
        graph.allocateBuffer(nestTables(functions.take_front(count), entries));
    std::fill(std::ranges::copy(block.getContent(), longer.begin()).out, longer.end(), 0);
    block.setMutableContent(longer);
    functions = functions.drop_front(count);
  }
}

} // namespace pleat
