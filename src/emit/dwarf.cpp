// Encodes the tree of debugging information entries. It adds what is known only once there is code: the
// address ranges of scopes, and the addresses of variables.
#include "emit/dwarf.h"

#include "emit/bytes.h"
#include "ir/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/BinaryFormat/ELF.h>

namespace pleat {
namespace {

using namespace llvm::dwarf;
using DescribedFunction = DwarfWriter::DescribedFunction;
using FieldKind = DwarfSection::Field::Kind;

constexpr unsigned offsetBytes = 4;

class TreeWriter {
public:
  TreeWriter(const Target &target, const Module &module, bool isAssembly,
             std::span<const DescribedFunction> functions, DwarfSections &sections)
      : target_(target), module_(module), info_(*module.debugInfo), isAssembly_(isAssembly),
        pointerBytes_(target.machine().pointer.bytes()), functions_(functions), sections_(sections),
        bytes_(sections[DwarfSection::Info].bytes), facts_(info_.entries.size()) {}

  void run() {
    for (size_t index = 0; index < facts_.size(); ++index)
      facts_[DebugEntryId(index)].parent = info_.entries[DebugEntryId(index)].parent;
    for (const DescribedFunction &function : functions_)
      survey(function);
    link();
    walk([&](DebugEntryId entry) { facts_[entry].isKept = true; }, [] {});

    const auto size = static_cast<uint8_t>(pointerBytes_);
    std::vector<uint8_t> &ranges = sections_[DwarfSection::Ranges].bytes;
    ranges = {0, 0, 0, 0, 5, 0, size, 0, 0, 0, 0, 0};
    bytes_ = {0, 0, 0, 0, 5, 0, DW_UT_compile, size};
    addOffset(DwarfSection::Abbreviations, 0);
    walk([&](DebugEntryId entry) { write(entry); }, [&] { bytes_.push_back(0); });
    if (bytes_.size() > INT32_MAX)
      throw CompileError("the debug information is larger than the limit of 2 GiB");
    for (const auto &[offset, entry] : references_)
      storeNumber(&bytes_[offset], facts_[entry].offset, offsetBytes);
    sections_[DwarfSection::Abbreviations].bytes.push_back(0);
    for (std::vector<uint8_t> *unit : {&bytes_, &ranges})
      storeNumber(unit->data(), unit->size() - offsetBytes, offsetBytes);
  }

private:
  struct Stretch {
    uint32_t start, end;
  };
  struct Facts {
    DebugEntryId parent, firstChild, next;
    uint32_t offset = 0;
    bool isKept = false;
    const DescribedFunction *function = nullptr;
    const FunctionDebugInfo::Variable *variable = nullptr;
    llvm::SmallVector<Stretch, 0> stretches;
  };

  //===--- The tree ---===//

  /// Each row closes the scopes that it leaves and opens those that it enters.
  void findStretches(const DescribedFunction &function) {
    const auto &scopes = function.info->scopes;
    uint32_t current = 0;
    for (size_t index = 0; index < function.rows.size(); ++index) {
      const LineRow &row = function.rows[index];
      if (index + 1 < function.rows.size() && function.rows[index + 1].position == row.position)
        continue;
      const uint32_t next = function.info->locations[row.location].scope;
      for (uint32_t left = std::exchange(current, next), entered = next; left != entered;) {
        if (scopes[left].depth >= scopes[entered].depth) {
          facts_[scopes[left].entry].stretches.back().end = row.position;
          left = scopes[left].parent;
        } else {
          facts_[scopes[entered].entry].stretches.push_back({row.position, 0});
          entered = scopes[entered].parent;
        }
      }
    }
    facts_[scopes[0].entry].stretches = {{0, function.rows.back().position}};
  }

  /// A scope with no code is dropped, and a block with no variables gives its children to its parent.
  void survey(const DescribedFunction &function) {
    findStretches(function);
    const auto &scopes = function.info->scopes;
    std::vector<DebugEntryId> holders;
    for (const FunctionDebugInfo::Scope &scope : scopes) {
      Facts &facts = facts_[scope.entry];
      facts.function = &function;
      if (!holders.empty())
        facts.parent = scope.isNeeded && !facts.stretches.empty() ? holders[scope.parent] : DebugEntryId();
      holders.push_back(scope.isNeeded ? scope.entry : holders[scope.parent]);
    }
    for (const FunctionDebugInfo::Variable &variable : function.info->variables)
      if (variable.isPlaced)
        facts_[variable.entry].variable = &variable;
  }

  void link() {
    for (size_t index = facts_.size(); index-- > 1;)
      if (Facts &facts = facts_[DebugEntryId(index)]; facts.parent)
        facts.next = std::exchange(facts_[facts.parent].firstChild, DebugEntryId(index));
  }

  /// Visits the entries in preorder. `close` follows the last of an entry's children.
  template <class Visit, class Close>
  void walk(Visit visit, Close close) {
    for (DebugEntryId entry = DebugInfo::unit; entry;) {
      visit(entry);
      if (facts_[entry].firstChild) {
        entry = facts_[entry].firstChild;
        continue;
      }
      for (; entry != DebugInfo::unit && !facts_[entry].next; entry = facts_[entry].parent)
        close();
      entry = facts_[entry].next;
    }
  }

  //===--- Fields ---===//

  void addField(DwarfSection::Number to, FieldKind kind, SymbolId symbol, uint32_t position = 0) {
    DwarfSection &section = sections_[to];
    section.fields.push_back({static_cast<uint32_t>(section.bytes.size()), kind, to, symbol, position});
    appendNumber(section.bytes, 0,
                 kind == FieldKind::Distance || kind == FieldKind::Offset ? offsetBytes : pointerBytes_);
  }

  void addOffset(DwarfSection::Number into, uint32_t offset) {
    addField(DwarfSection::Info, FieldKind::Offset, {}, offset);
    sections_[DwarfSection::Info].fields.back().section = into;
  }

  void addRanges(const DescribedFunction &function, std::span<const Stretch> stretches) {
    std::vector<uint8_t> &bytes = sections_[DwarfSection::Ranges].bytes;
    const bool hasOffsets = !isAssembly_ && function.shrinkPoints.empty();
    if (hasOffsets) {
      bytes.push_back(DW_RLE_base_address);
      addField(DwarfSection::Ranges, FieldKind::Code, function.symbol);
    }
    for (const Stretch &stretch : stretches) {
      bytes.push_back(hasOffsets ? DW_RLE_offset_pair : DW_RLE_start_end);
      for (const uint32_t position : {stretch.start, stretch.end})
        hasOffsets ? appendUnsigned(bytes, position)
                   : addField(DwarfSection::Ranges, FieldKind::Code, function.symbol, position);
    }
  }

  //===--- Attributes ---===//

  void declare(uint16_t name, llvm::dwarf::Form form) { shape_.insert(shape_.end(), {name, form}); }

  template <class AddRanges>
  void writeRangeList(AddRanges addAll) {
    declare(DW_AT_ranges, DW_FORM_sec_offset);
    addOffset(DwarfSection::Ranges, sections_[DwarfSection::Ranges].bytes.size());
    addAll();
    sections_[DwarfSection::Ranges].bytes.push_back(DW_RLE_end_of_list);
  }

  void writeUnitCode() {
    declare(DW_AT_stmt_list, DW_FORM_sec_offset);
    addOffset(DwarfSection::Lines, 0);
    if (functions_.empty())
      return;
    declare(DW_AT_low_pc, DW_FORM_addr);
    appendNumber(bytes_, 0, pointerBytes_);
    writeRangeList([&] {
      for (const DescribedFunction &function : functions_)
        addRanges(function, std::array{Stretch{0, function.rows.back().position}});
    });
  }

  void writeCode(const Facts &facts, bool isFunction) {
    const SymbolId function = facts.function->symbol;
    if (facts.stretches.size() > 1 || (isAssembly_ && !isFunction))
      return writeRangeList([&] { addRanges(*facts.function, facts.stretches); });
    const auto [start, end] = facts.stretches.front();
    declare(DW_AT_low_pc, DW_FORM_addr);
    addField(DwarfSection::Info, FieldKind::Code, function, start);
    declare(DW_AT_high_pc, DW_FORM_data4);
    // All of a function's sizes are relocated or none, so that they still nest if the linker drops the
    // function.
    if (isAssembly_ || !facts.function->shrinkPoints.empty()) {
      addField(DwarfSection::Info, FieldKind::Distance, function, end);
      sections_[DwarfSection::Info].fields.back().from = start;
    } else {
      appendNumber(bytes_, end - start, offsetBytes);
    }
    if (isFunction) {
      declare(DW_AT_frame_base, DW_FORM_exprloc);
      bytes_.insert(bytes_.end(), {1, DW_OP_call_frame_cfa});
    }
  }

  void appendBytes(Range range) { llvm::append_range(bytes_, range.of(info_.bytes)); }

  void writeFrameLocation(const FunctionDebugInfo::Variable &variable) {
    std::vector<uint8_t> address{DW_OP_fbreg};
    if (variable.base != Register::None) {
      address = {DW_OP_bregx};
      appendUnsigned(address, target_.info(variable.base).dwarfNumber);
    }
    appendSigned(address, variable.offset);
    declare(DW_AT_location, DW_FORM_exprloc);
    appendUnsigned(bytes_, address.size() + variable.operations.count);
    llvm::append_range(bytes_, address);
    appendBytes(variable.operations);
  }

  void writeGlobalLocation(const DebugAttribute &attribute) {
    const SymbolId symbol = SymbolId::global(attribute.value);
    const bool isThreadLocal = module_.symbols[symbol.index()].threadLocal != ThreadLocalModel::None;
    if (isThreadLocal && target_.machine().threadOffsetSyntax.empty())
      return;
    declare(attribute.name, DW_FORM_exprloc);
    appendUnsigned(bytes_, 1 + pointerBytes_ + (isThreadLocal ? 1 : 0) + attribute.bytes.count);
    bytes_.push_back(!isThreadLocal ? DW_OP_addr : pointerBytes_ == 8 ? DW_OP_const8u : DW_OP_const4u);
    addField(DwarfSection::Info, isThreadLocal ? FieldKind::ThreadOffset : FieldKind::Address, symbol);
    if (isThreadLocal)
      bytes_.push_back(DW_OP_form_tls_address);
    appendBytes(attribute.bytes);
  }

  void writeAttribute(const DebugAttribute &attribute) {
    using enum DebugAttribute::Kind;
    switch (attribute.kind) {
    case Flag: return declare(attribute.name, DW_FORM_flag_present);
    case Unsigned: declare(attribute.name, DW_FORM_udata); return appendUnsigned(bytes_, attribute.value);
    case Signed:
      declare(attribute.name, DW_FORM_sdata);
      return appendSigned(bytes_, static_cast<int64_t>(attribute.value));
    case String:
      declare(attribute.name, DW_FORM_strp);
      return addOffset(DwarfSection::Strings, attribute.value);
    case Variable: return writeGlobalLocation(attribute);
    case Entry:
      if (facts_[DebugEntryId(attribute.value)].isKept) {
        declare(attribute.name, DW_FORM_ref4);
        references_.emplace_back(bytes_.size(), attribute.value);
        appendNumber(bytes_, 0, offsetBytes);
      }
      return;
    case Block:
    case Expression:
      declare(attribute.name, attribute.kind == Block ? DW_FORM_block : DW_FORM_exprloc);
      appendUnsigned(bytes_, attribute.bytes.count);
      return appendBytes(attribute.bytes);
    }
  }

  /// An entry starts with the number of its abbreviation, which is known only after its attributes are
  /// encoded.
  void write(DebugEntryId id) {
    const DebugEntry &entry = info_.entries[id];
    Facts &facts = facts_[id];
    auto &fields = sections_[DwarfSection::Info].fields;
    const size_t firstField = fields.size(), firstReference = references_.size();
    facts.offset = bytes_.size();
    shape_ = {entry.tag, static_cast<uint16_t>(facts.firstChild ? DW_CHILDREN_yes : DW_CHILDREN_no)};
    for (const DebugAttribute &attribute : entry.attributes.of(info_.attributes))
      writeAttribute(attribute);
    if (id == DebugInfo::unit)
      writeUnitCode();
    else if (facts.function)
      writeCode(facts, entry.tag == DW_TAG_subprogram);
    else if (facts.variable)
      writeFrameLocation(*facts.variable);

    uint8_t number[maxLeb128Bytes];
    const unsigned size = llvm::encodeULEB128(abbreviation(), number);
    bytes_.insert(bytes_.begin() + facts.offset, number, number + size);
    for (DwarfSection::Field &field : std::span(fields).subspan(firstField))
      field.offset += size;
    for (auto &reference : std::span(references_).subspan(firstReference))
      reference.first += size;
  }

  uint32_t abbreviation() {
    const llvm::StringRef key(reinterpret_cast<const char *>(shape_.data()),
                              shape_.size() * sizeof(uint16_t));
    const auto [known, isNew] = abbreviations_.try_emplace(key, abbreviations_.size() + 1);
    if (isNew) {
      std::vector<uint8_t> &table = sections_[DwarfSection::Abbreviations].bytes;
      appendUnsigned(table, known->second);
      for (const uint16_t number : shape_)
        appendUnsigned(table, number);
      table.insert(table.end(), {0, 0});
    }
    return known->second;
  }

  const Target &target_;
  const Module &module_;
  const DebugInfo &info_;
  const bool isAssembly_;
  const unsigned pointerBytes_;
  std::span<const DescribedFunction> functions_;
  DwarfSections &sections_;
  std::vector<uint8_t> &bytes_;
  IdVector<DebugEntryId, Facts> facts_;
  std::vector<std::pair<uint32_t, DebugEntryId>> references_;
  std::vector<uint16_t> shape_; ///< The abbreviation of the entry that is being written.
  llvm::StringMap<uint32_t> abbreviations_;
};

} // namespace

DwarfSections DwarfWriter::finish() const {
  using namespace llvm::ELF;
  const uint32_t type = SHT_PROGBITS;
  DwarfSections sections{{{{".debug_str", type, SHF_MERGE | SHF_STRINGS, 1}},
                          {{".debug_abbrev", type}},
                          {{".debug_rnglists", type}},
                          {{".debug_line", type}},
                          {{".debug_info", type}}}};
  const DebugInfo &info = *module_.debugInfo;
  sections[DwarfSection::Strings].bytes.assign(info.strings.begin(), info.strings.end());
  if (!options_.emitsAssembly)
    writeLineTable(info, functions_, target_.machine().pointer.bytes(), sections[DwarfSection::Lines]);
  TreeWriter(target_, module_, options_.emitsAssembly, functions_, sections).run();
  return sections;
}

} // namespace pleat
