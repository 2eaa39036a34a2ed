// Writes a module in the GNU assembler's syntax. Assembling the result gives the same sections and symbols as
// the object writer makes.
#include "emit/assembly_names.h"
#include "emit/constant_pool.h"
#include "emit/dwarf/writer.h"
#include "emit/exception_table.h"
#include "emit/feature_traces.h"
#include "emit/sections.h"
#include "emit/writers.h"
#include "ir/error.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Support/Alignment.h>
#include <llvm/Support/LEB128.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace pleat {
namespace {

using namespace llvm::ELF;

constexpr size_t bytesPerLine = 64;

std::string typeName(uint32_t sectionType) {
  switch (sectionType) {
  case SHT_NOBITS: return "nobits";
  case SHT_NOTE: return "note";
  case SHT_INIT_ARRAY: return "init_array";
  case SHT_FINI_ARRAY: return "fini_array";
  case SHT_PREINIT_ARRAY: return "preinit_array";
  case SHT_PROGBITS: return "progbits";
  default: return "0x" + llvm::utohexstr(sectionType);
  }
}

class AssemblyWriter final : public Writer {
public:
  AssemblyWriter(const Target &target, const Module &module, const CodeOptions &options,
                 FeatureSet defaultFeatures)
      : target_(target), module_(module), options_(options), sections_(module, options), byName_(module),
        traces_(target, defaultFeatures), isUsed_(module.symbols.size()), sizes_(module.symbols.size()) {
    if (module.debugInfo)
      dwarf_.emplace(target, module, options);
    header_ = target.text(target.machine().assemblyHeader);
    if (options.isPositionIndependent)
      header_ += target.text(target.machine().positionIndependentHeader);
    if (!sourceFileName(module).empty())
      printString(".file", sourceFileName(module));
    if (!module.assembly.empty()) {
      const AssemblySyntax &syntax = target.assemblySyntax();
      for (const std::string_view lines : {target.text(syntax.opening), std::string_view(module.assembly),
                                           target.text(syntax.ownDialect), target.text(syntax.closing)})
        text_.append(lines) += '\n';
    }
  }

  void add(const FunctionCode &code) override;
  void finish(llvm::raw_ostream &output, llvm::raw_ostream *) override;

private:
  void print(std::string_view directive) { text_.append("\t").append(directive).append(" "); }
  void printNumber(std::string_view directive, uint64_t number);
  void printString(std::string_view directive, std::string_view bytes);
  void printAbout(SymbolId symbol, std::string_view directive, std::string_view argument = {});
  void switchTo(SectionId id);
  void alignTo(uint64_t alignment);
  void printBinding(SymbolId id);
  void printDefinition(SymbolId id, std::string_view type);
  void printBytes(std::span<const uint8_t> bytes, uint64_t start, uint64_t end);
  void printField(const DataReference &reference);
  void printJumpTable(const FunctionCode &code, uint32_t number);
  std::string pointerTo(SymbolId symbol);
  void printExceptionTable(const FunctionCode &code, const std::string &label);
  void printVariable(const Variable &variable);
  void printAlias(SymbolId id);
  void printDebugField(const DwarfSections &sections, const DwarfSection::Field &field);
  void printMark(SymbolId function, CodeMark mark);
  void printDebugInfo();
  void write(llvm::raw_ostream &output) const;

  const Target &target_;
  const Module &module_;
  const CodeOptions &options_;
  Sections sections_;
  SymbolsByName byName_;
  std::optional<DwarfWriter> dwarf_;
  bool unwindsAtRunTime_ = false, unwindsForDebugger_ = false; ///< Some function does.
  FeatureTraces traces_;
  ConstantPool<std::string> constants_; ///< Each has the lines that define its labels.
  std::vector<bool> isUsed_;
  std::vector<uint64_t> sizes_; ///< The size of each variable, by its symbol.
  std::set<uint32_t> pointees_; ///< The symbols that exception tables name.
  SectionId current_;
  std::string header_, text_;
  /// Each function's part of the text, if the target may have to surround it with directives.
  struct FunctionText {
    size_t start, end;
    FeatureSet features;
  };
  std::vector<FunctionText> functions_;
};

void AssemblyWriter::printNumber(std::string_view directive, uint64_t number) {
  print(directive);
  text_ += std::to_string(number) + '\n';
}

void AssemblyWriter::printString(std::string_view directive, std::string_view bytes) {
  print(directive);
  appendString(text_, bytes);
  text_ += '\n';
}

void AssemblyWriter::printAbout(SymbolId symbol, std::string_view directive, std::string_view argument) {
  print(directive);
  appendSymbol(text_, module_, symbol);
  text_.append(argument.empty() ? "" : ", ").append(argument) += '\n';
}

void AssemblyWriter::switchTo(SectionId id) {
  if (std::exchange(current_, id) == id)
    return;
  constexpr std::pair<uint32_t, char> letters[] = {
      {SHF_ALLOC, 'a'}, {SHF_WRITE, 'w'}, {SHF_EXECINSTR, 'x'},  {SHF_MERGE, 'M'},   {SHF_STRINGS, 'S'},
      {SHF_TLS, 'T'},   {SHF_GROUP, 'G'}, {SHF_GNU_RETAIN, 'R'}, {SHF_EXCLUDE, 'e'}, {SHF_LINK_ORDER, 'o'}};
  const Section &section = sections_[id];
  print(".section");
  appendName(text_, section.name);
  text_ += ",\"";
  for (const auto &[flag, letter] : letters)
    if ((section.flags & flag) != 0)
      text_ += letter;
  text_.append("\",@").append(typeName(section.type));
  if (section.entryBytes != 0)
    appendDecimal(text_ += ',', section.entryBytes);
  if (section.linkedTo && module_.symbols[section.linkedTo.index()].isDefined)
    appendSymbol(text_ += ',', module_, section.linkedTo);
  else if ((section.flags & SHF_LINK_ORDER) != 0)
    text_ += ",0";
  if (section.group) {
    appendName(text_ += ',', section.group.name);
    text_ += section.group.isComdat ? ",comdat" : "";
  }
  if (section.uniqueNumber != 0)
    appendDecimal(text_ += ",unique,", section.uniqueNumber);
  text_ += '\n';
}

void AssemblyWriter::alignTo(uint64_t alignment) {
  if (alignment > 1)
    printNumber(".p2align", std::countr_zero(alignment));
}

void AssemblyWriter::printBinding(SymbolId id) {
  const Symbol &symbol = module_.symbols[id.index()];
  if (symbol.linkage == Linkage::Weak)
    printAbout(id, ".weak");
  else if (!isLocal(symbol) && symbol.isDefined)
    printAbout(id, ".globl");
  if (symbol.visibility != Visibility::Default)
    printAbout(id, symbol.visibility == Visibility::Hidden ? ".hidden" : ".protected");
  if (symbol.conventionFlags != 0)
    if (const auto marked =
            std::ranges::find(target_.conventions, symbol.conventionFlags, &Convention::symbolFlags);
        marked != target_.conventions.end())
      printAbout(id, target_.text(marked->symbolDirective));
}

void AssemblyWriter::printDefinition(SymbolId id, std::string_view type) {
  printBinding(id);
  printAbout(id, ".type", type);
  appendSymbol(text_, module_, id);
  text_ += ":\n";
  if (hasLocalAlias(module_, options_, id)) {
    appendLocalAlias(text_, module_, id);
    text_ += ":\n";
  }
}

/// Prints the offsets `start` to `end` of some data, which consists of `bytes` followed by zeros.
void AssemblyWriter::printBytes(std::span<const uint8_t> bytes, uint64_t start, uint64_t end) {
  uint64_t zeros = std::clamp<uint64_t>(bytes.size(), start, end);
  while (zeros > start && bytes[zeros - 1] == 0)
    --zeros;
  for (uint64_t line = start; line < zeros; line += bytesPerLine)
    printString(".ascii", llvm::toStringRef({&bytes[line], std::min<uint64_t>(bytesPerLine, zeros - line)}));
  if (zeros < end)
    printNumber(".zero", end - zeros);
}

void AssemblyWriter::printField(const DataReference &reference) {
  if (!std::has_single_bit(reference.bytes) || reference.bytes > 8)
    throw CompileError("assembly has no field of " + std::to_string(reference.bytes) +
                       " bytes for an address");
  constexpr std::string_view directives[] = {".byte", ".2byte", ".4byte", ".8byte"};
  print(directives[std::countr_zero(reference.bytes)]);
  isUsed_[reference.symbol.index()] = true;
  if (reference.base && hasLocalAlias(module_, options_, reference.symbol))
    appendLocalAlias(text_, module_, reference.symbol);
  else
    appendSymbol(text_, module_, reference.symbol);
  if (reference.base)
    appendSymbol(text_ += '-', module_, reference.base);
  appendOffset(text_, reference.addend);
  text_ += '\n';
}

void AssemblyWriter::printJumpTable(const FunctionCode &code, uint32_t number) {
  const LocalSymbol &table = code.localSymbols[number];
  std::string label;
  appendLabel(label, code.symbol, LabelKind::Local, number);
  switchTo(sections_.forJumpTables(module_.symbols[code.symbol.index()]));
  alignTo(std::max(table.alignment, 4U));
  text_ += label + ":\n";
  for (const uint32_t block : table.contents.of(code.jumpTargets)) {
    print(".4byte");
    appendLabel(text_, code.symbol, LabelKind::Block, block);
    text_.append("-").append(label) += '\n';
  }
}

std::string AssemblyWriter::pointerTo(SymbolId symbol) {
  pointees_.insert(symbol.index());
  std::string label;
  appendLabel(label, symbol, LabelKind::Pointer, 0);
  return label;
}

/// The call sites get fields of a fixed size, so the table's size, which its header states, does not depend
/// on how the assembler relaxes branches.
void AssemblyWriter::printExceptionTable(const FunctionCode &code, const std::string &label) {
  constexpr size_t fieldBytes = 4;
  const ExceptionTables &tables = code.exceptions;
  auto printAll = [&](std::span<const uint8_t> bytes) { printBytes(bytes, 0, bytes.size()); };
  auto printDistance = [&](LabelKind toKind, uint32_t to, LabelKind fromKind, uint32_t from) {
    print(".4byte");
    appendLabel(text_, code.symbol, toKind, to);
    appendLabel(text_ += '-', code.symbol, fromKind, from);
    text_ += '\n';
  };
  size_t siteBytes = 0;
  for (const CallRange &range : code.callRanges)
    siteBytes += 3 * fieldBytes + llvm::getULEB128Size(range.action);
  switchTo(sections_.forExceptionTable(module_.symbols[code.symbol.index()]));
  text_ += label + ":\n";
  printAll(exceptionTableHeader(tables, llvm::dwarf::DW_EH_PE_udata4, siteBytes));
  for (uint32_t number = 0; number < code.callRanges.size(); ++number) {
    const CallRange &range = code.callRanges[number];
    printDistance(LabelKind::CallRange, number, LabelKind::ExceptionTable, 1);
    printDistance(LabelKind::CallRange, number + 1, LabelKind::CallRange, number);
    if (range.hasPad())
      printDistance(LabelKind::Block, range.pad, LabelKind::ExceptionTable, 1);
    else
      printNumber(".4byte", 0);
    printNumber(".uleb128", range.action);
  }
  printAll(tables.actions);
  for (const SymbolId type : tables.types | std::views::reverse)
    text_ += "\t.4byte " + (type ? pointerTo(type) + "-." : "0") + '\n';
  printAll(tables.specifications);
}

void AssemblyWriter::add(const FunctionCode &code) {
  if (dwarf_)
    dwarf_->add(code);
  (code.isUnwoundAtRunTime ? unwindsAtRunTime_ : unwindsForDebugger_) |= code.hasUnwindTable;
  text_ += '\n';
  switchTo(sections_.forFunction(module_.symbols[code.symbol.index()], code.placement));
  const size_t start = text_.size();
  const llvm::Align alignment(uint64_t{1} << code.alignmentLog2);
  alignTo(alignment.value());
  if (const std::vector<uint8_t> &prefix = code.placement.prefix; !prefix.empty()) {
    printBytes({}, 0, llvm::offsetToAlignment(prefix.size(), alignment));
    printBytes(prefix, 0, prefix.size());
  }
  printDefinition(code.symbol, "@function");
  if (code.hasUnwindTable)
    text_ += "\t.cfi_startproc\n";
  if (code.hasUnwindTable && code.signingKey < target_.returnSignings.size())
    if (const Text directive = target_.returnSignings[code.signingKey].directive; !directive.empty())
      text_.append("\t").append(target_.text(directive)) += '\n';
  std::string exceptionTable;
  if (const SymbolId personality = code.exceptions.personality; personality && code.hasUnwindTable) {
    appendLabel(exceptionTable, code.symbol, LabelKind::ExceptionTable, 0);
    const unsigned encoding = target_.machine().assemblesRelativeUnwinding ? directPointerEncoding : 0;
    text_ += "\t.cfi_personality " + std::to_string(llvm::dwarf::DW_EH_PE_indirect | encoding) + ", " +
             pointerTo(personality) + "\n\t.cfi_lsda " + std::to_string(encoding) + ", " + exceptionTable +
             '\n';
    appendLabel(text_, code.symbol, LabelKind::ExceptionTable, 1); // The table's distances count from here.
    text_ += ":\n";
  }
  text_ += code.text;
  if (code.hasUnwindTable)
    text_ += "\t.cfi_endproc\n";
  std::string size = ".-";
  appendSymbol(size, module_, code.symbol);
  printAbout(code.symbol, ".size", size);
  traces_.addFunction(code.features);
  if (!target_.featureTraces.empty())
    functions_.push_back({start, text_.size(), code.features});
  if (!exceptionTable.empty())
    printExceptionTable(code, exceptionTable);

  for (const SymbolId symbol : code.undefinedSymbols)
    isUsed_[symbol.index()] = true;
  for (uint32_t number = 0; number < code.localSymbols.size(); ++number) {
    const LocalSymbol &local = code.localSymbols[number];
    if (local.kind == LocalSymbol::Kind::JumpTable) {
      printJumpTable(code, number);
    } else if (local.kind == LocalSymbol::Kind::Constant) {
      std::string &labels = constants_.add(code, local);
      appendLabel(labels, code.symbol, LabelKind::Local, number);
      labels += ":\n";
    } else if (local.kind == LocalSymbol::Kind::Library) {
      if (const SymbolId declared = byName_[local.name])
        isUsed_[declared.index()] = true;
    }
  }
}

void AssemblyWriter::printVariable(const Variable &variable) {
  const uint32_t alignment = alignmentOf(target_, module_, variable);
  sizes_[variable.symbol.index()] = variable.size;
  text_ += '\n';
  const SectionId section = sections_.forVariable(variable);
  if (!section) {
    printBinding(variable.symbol);
    printAbout(variable.symbol, ".comm",
               std::to_string(std::max<uint64_t>(variable.size, 1)) + ", " + std::to_string(alignment));
    return;
  }
  switchTo(section);
  alignTo(alignment);
  printDefinition(variable.symbol, "@object");
  uint64_t printed = 0;
  for (const DataReference &reference : variable.references) {
    printBytes(variable.bytes, printed, reference.offset);
    printField(reference);
    printed = reference.offset + reference.bytes;
  }
  printBytes(variable.bytes, printed, roomFor(module_, variable));
  printAbout(variable.symbol, ".size", std::to_string(variable.size));
}

void AssemblyWriter::printAlias(SymbolId id) {
  const Definition definition = definitionOf(module_, id);
  const bool isFunction = module_.symbols[definition.symbol.index()].kind == Symbol::Kind::Function;
  std::string value;
  appendSymbol(value, module_, definition.symbol);
  appendOffset(value, definition.offset);
  text_ += '\n';
  printBinding(id);
  printAbout(id, ".type",
             definition.isIndirect ? "@gnu_indirect_function"
             : isFunction          ? "@function"
                                   : "@object");
  printAbout(id, ".set", value);
  if (const uint64_t size = sizes_[definition.symbol.index()]; !isFunction)
    printAbout(id, ".size", std::to_string(size - std::min<uint64_t>(definition.offset, size)));
  if (hasLocalAlias(module_, options_, id)) {
    print(".set");
    appendLocalAlias(text_, module_, id);
    text_ += ", " + value + '\n';
  }
}

void AssemblyWriter::printMark(SymbolId function, CodeMark mark) {
  appendLabel(text_, function, LabelKind::Position, positionOf(mark));
  appendOffset(text_, -int64_t{bytesBeforePosition(mark)});
}

void AssemblyWriter::printDebugField(const DwarfSections &sections, const DwarfSection::Field &field) {
  using enum DwarfSection::Field::Kind;
  const Machine &machine = target_.machine();
  if (field.kind == Address)
    return printField({.bytes = static_cast<uint8_t>(machine.pointer.bytes()), .symbol = field.symbol});
  if (field.kind == ThreadOffset) {
    expandSyntax(target_.text(machine.threadOffsetSyntax), text_ += '\t',
                 [&](std::string_view) { appendSymbol(text_, module_, field.symbol); });
    appendOffset(text_, machine.threadOffsetBias);
  } else {
    print("." + std::to_string(field.bytes) + "byte");
    if (field.kind == Offset)
      appendOffset(text_ += sections[field.section].header.name, field.position);
    else
      printMark(field.symbol, field.position);
    if (field.kind == Distance)
      appendLabel(text_ += '-', field.symbol, LabelKind::Position, positionOf(field.from));
  }
  text_ += '\n';
}

void AssemblyWriter::printDebugInfo() {
  const DwarfSections &sections = dwarf_->finish();
  for (const DwarfSection &part : sections.all) {
    if (part.bytes.empty() && &part != &sections[DwarfSection::Lines])
      continue;
    switchTo(sections_.intern(part.header));
    uint64_t printed = 0;
    for (const DwarfSection::Field &field : part.fields) {
      printBytes(part.bytes, printed, field.offset);
      printDebugField(sections, field);
      printed = field.offset + field.bytes;
    }
    printBytes(part.bytes, printed, part.bytes.size());
  }
  if (!leavesLinesToAssembler(module_, options_))
    return;
  // Files must be numbered before their first use. ".file 0" asks for DWARF 5. It comes last, or llvm-mc
  // would drop file 1, which has the same name.
  const DebugInfo &info = *module_.debugInfo;
  const DebugFile &main = info.files[info.units[0].file - 1];
  std::string files;
  for (size_t index = 0; index < info.files.size(); ++index) {
    appendString(files += "\t.file " + std::to_string(index + 1) + ' ',
                 pathOf(info.files[index], main.directory));
    files += '\n';
  }
  if (info.version >= 5) {
    appendString(files += "\t.file 0 ", main.directory);
    appendString(files += ' ', main.name);
    files += '\n';
  }
  header_.insert(0, files);
}

void AssemblyWriter::write(llvm::raw_ostream &output) const {
  output << header_ << traces_.fileDirectives();
  const llvm::StringRef text = text_;
  size_t written = 0;
  for (const auto &[start, end, features] : functions_)
    if (const std::string directives = traces_.functionDirectives(features); !directives.empty())
      output << text.slice(std::exchange(written, end), start) << '\t'
             << target_.text(target_.machine().pushOptions) << '\n'
             << directives << text.slice(start, end) << '\t' << target_.text(target_.machine().popOptions)
             << '\n';
  output << text.substr(written);
}

void AssemblyWriter::finish(llvm::raw_ostream &output, llvm::raw_ostream *) {
  for (const auto &constant : constants_.entries()) {
    text_ += '\n';
    switchTo(sections_.forConstant(constant.bytes.size(), constant.alignment));
    alignTo(constant.alignment);
    text_ += constant.handle;
    printBytes(constant.bytes, 0, constant.bytes.size());
  }
  for (const Variable &variable : module_.variables)
    printVariable(variable);
  const uint8_t pointerBytes = target_.machine().pointer.bytes();
  for (const uint32_t index : pointees_) {
    switchTo(sections_.forPointers());
    alignTo(pointerBytes);
    text_ += pointerTo(SymbolId::global(index)) + ":\n";
    printField({.bytes = pointerBytes, .symbol = SymbolId::global(index)});
  }
  for (const auto [section, function] : sections_.placeInitializers()) {
    switchTo(section);
    alignTo(pointerBytes);
    printField({.bytes = pointerBytes, .symbol = function});
  }
  for (size_t index = 0; index < module_.symbols.size(); ++index) {
    if (isAliasOrIndirect(module_.symbols[index]))
      printAlias(SymbolId::global(index));
    else if (isUsed_[index] && !module_.symbols[index].isDefined)
      printBinding(SymbolId::global(index));
  }

  text_ += '\n';
  if (dwarf_)
    printDebugInfo();
  // An assembler puts all functions into the same tables.
  if (options_.debug.forcesFrameSection || (unwindsForDebugger_ && !unwindsAtRunTime_))
    header_ +=
        unwindsAtRunTime_ ? "\t.cfi_sections .eh_frame, .debug_frame\n" : "\t.cfi_sections .debug_frame\n";
  for (const std::string &producer : module_.producers)
    printString(".ident", producer);
  printString(".ident", producerName);
  if (!module_.commandLines.empty()) {
    switchTo(sections_.forStrings(commandLineSection));
    printString(".ascii", joinedStrings(module_.commandLines));
  }
  switchTo(sections_.forStackNote());
  write(output);
}

} // namespace

std::unique_ptr<Writer> createAssemblyWriter(const Target &target, const Module &module,
                                             const CodeOptions &options, FeatureSet defaultFeatures) {
  return std::make_unique<AssemblyWriter>(target, module, options, defaultFeatures);
}

} // namespace pleat
