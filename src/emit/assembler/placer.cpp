#include "emit/assembler/placer.h"

#include "emit/assembly_names.h"
#include "emit/unwind.h"
#include "ir/bytes.h"
#include "ir/error.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace pleat {
namespace {

using namespace llvm::ELF;
using Declared = Assembled::Declaration::Kind;

constexpr std::string_view privatePrefix = ".L";

bool isDefined(const ElfSymbol &symbol) { return symbol.section || symbol.isCommon || symbol.isAbsolute; }

} // namespace

AssemblyPlacer::AssemblyPlacer(ObjectBuilder &builder, std::string_view origin)
    : builder_(builder), origin_(origin) {
  const Module &module = builder.module_;
  for (size_t index = 0; index < module.symbols.size(); ++index) {
    std::string name;
    if (module.symbols[index].linkage == Linkage::Private)
      appendSymbol(name, module, SymbolId::global(index));
    else if (hasLocalAlias(module, builder.options_, SymbolId::global(index)))
      appendLocalAlias(name, module, SymbolId::global(index));
    if (!name.empty())
      names_[name] = ElfSymbolId(index);
  }
}

ElfSymbolId AssemblyPlacer::symbolNamed(const std::string &name) {
  auto &entry = *names_.try_emplace(name).first;
  if (!entry.second && name.starts_with(privatePrefix))
    entry.second = builder_.object_.symbols.append(
        {.name = entry.first().substr(privatePrefix.size()), .isPrivate = true});
  else if (!entry.second)
    entry.second = builder_.externalSymbol(entry.first());
  return entry.second;
}

/// Returns the symbol for a name that the assembly defines. It is local unless a directive says otherwise.
ElfSymbolId AssemblyPlacer::claim(const std::string &name) {
  const ElfSymbolId id = symbolNamed(name);
  ElfSymbol &symbol = builder_.object_.symbols[id];
  const auto &declared = builder_.module_.symbols;
  if (isDefined(symbol) || (id.index < declared.size() && declared[id.index].isDefined))
    throw CompileError("assembly defines '" + name + "', which is defined already");
  if (symbol.binding == STB_GLOBAL && !bound_.contains(id.index))
    symbol.binding = STB_LOCAL;
  symbol.isListed = !symbol.isPrivate;
  return id;
}

AssemblyPlacer::SectionOffset AssemblyPlacer::placePiece(const Assembled &assembled,
                                                         const Assembled::Piece &piece, SymbolId function) {
  const Assembled::Destination &destination = assembled.destinations[piece.destination];
  SectionId section;
  if (destination.kind == Assembled::Destination::Kind::Named) {
    section = builder_.sections_.forDirective(destination.section, destination.hasFlags);
  } else {
    const ElfSymbol &owner = builder_.object_.symbols[ElfSymbolId(function.index())];
    section = owner.section;
    if (assembled.isInLine(piece))
      return {section, owner.value + piece.offset};
  }
  const bool isZeroFilled = builder_.sections_[section].isZeroFilled();
  if (isZeroFilled && std::ranges::any_of(piece.bytes, std::identity()))
    throw CompileError("assembly puts data in section '" + destination.section.name +
                       "', which holds only zeros");
  const uint64_t end = builder_.contents(section).size, alignment = uint64_t{1} << piece.alignmentLog2;
  const bool isAligned = llvm::alignTo(end, alignment) - end <= piece.maxPadding;
  const uint64_t start = builder_.append(section, piece.bytes, piece.bytes.size(), isAligned ? alignment : 1);
  SectionContents &contents = builder_.contents(section);
  contents.alignment = std::max(contents.alignment, alignment);
  if (piece.fill && !isZeroFilled)
    std::fill_n(contents.bytes.data() + end, start - end, *piece.fill);
  return {section, start};
}

std::vector<AssemblyPlacer::Procedure> AssemblyPlacer::add(const Assembled &assembled, SymbolId function) {
  std::vector<SectionOffset> pieceStarts;
  for (const Assembled::Piece &piece : assembled.pieces)
    pieceStarts.push_back(placePiece(assembled, piece, function));
  const auto locate = [&](const Assembled::Position &position) {
    return SectionOffset{pieceStarts[position.piece].section,
                         pieceStarts[position.piece].offset + position.offset};
  };
  for (const Assembled::Label &label : assembled.labels) {
    const SectionOffset location = locate(label.position);
    builder_.define(claim(label.name), location.section, location.offset, 0,
                    (builder_.sections_[location.section].flags & SHF_TLS) != 0 ? STT_TLS : STT_NOTYPE);
  }
  for (const auto &[start, end] : assembled.data)
    builder_.noteData(locate(start).section, locate(start).offset, locate(end).offset);
  for (const Assembled::Field &field : assembled.fields)
    fields_.push_back({locate(field.position), field, function});
  declarations_.insert(declarations_.end(), assembled.declarations.begin(), assembled.declarations.end());

  std::vector<Procedure> procedures;
  for (const Assembled::Procedure &stated : assembled.procedures) {
    const SectionOffset start = locate(stated.start);
    const auto offsetOf = [&](const Assembled::Position &position) {
      if (locate(position).section != start.section)
        throw CompileError("assembly has a procedure that spans sections");
      return static_cast<uint32_t>(locate(position).offset - start.offset);
    };
    Procedure &procedure = procedures.emplace_back(Procedure{builder_.addLabel(), offsetOf(stated.end)});
    builder_.define(procedure.start, start.section, start.offset);
    // Assembly has no marks, so only padding that the linker trims could lie within.
    if (builder_.mayShrinkBetween(start.section, start.offset, start.offset + procedure.size))
      throw CompileError(
          "assembly has alignment in a procedure that follows code which the linker may shorten");
    const ShrinkPoints none;
    std::vector<CodeDistance> distances;
    UnwindProgram program(builder_.target_, procedure.unwindProgram, none, distances);
    for (const Assembled::Unwind &unwind : stated.unwinds)
      program.add(unwind.bytes, offsetOf(unwind.position));
  }
  return procedures;
}

void AssemblyPlacer::declare(const Assembled::Declaration &declaration) {
  const ElfSymbolId id = symbolNamed(declaration.name);
  ElfSymbol &symbol = builder_.object_.symbols[id];
  if (declaration.kind == Declared::Binding) {
    if (symbol.binding != STB_WEAK || declaration.detail != STB_GLOBAL)
      symbol.binding = declaration.detail;
    symbol.isListed |= declaration.detail != STB_LOCAL;
    bound_.insert(id.index);
  } else if (declaration.kind == Declared::Visibility) {
    symbol.visibility = declaration.detail;
  } else if (declaration.kind == Declared::Common) {
    const bool isLocal = symbol.binding == STB_LOCAL;
    bound_.insert(id.index);
    claim(declaration.name);
    const uint64_t size = declaration.value.number;
    const SectionId section = isLocal ? builder_.sections_.forDirective({".bss"}, false) : SectionId();
    builder_.define(id, section,
                    isLocal ? builder_.append(section, {}, size, declaration.detail) : declaration.detail,
                    size, STT_OBJECT);
    symbol.isCommon = !isLocal;
  }
}

/// The expression's value, if no linker is needed to compute it.
std::optional<int64_t> AssemblyPlacer::numberOf(const Sum &sum) {
  const auto find = [&](const std::string &name) {
    if (name.empty())
      return ElfSymbol{.isAbsolute = true};
    const ElfSymbolId id = symbolNamed(name);
    return builder_.object_.symbols[id];
  };
  const ElfSymbol plus = find(sum.plus), minus = find(sum.minus);
  if (!sum.decoration.empty() ||
      !((plus.isAbsolute && minus.isAbsolute) || (plus.section && plus.section == minus.section)))
    return {};
  return static_cast<int64_t>(plus.value - minus.value + sum.number);
}

/// Whether the sum is a distance in a section, which the linker may change.
bool AssemblyPlacer::mayShrink(const Sum &sum) {
  if (sum.plus.empty() || sum.minus.empty())
    return false;
  const ElfSymbolId plusId = symbolNamed(sum.plus), minusId = symbolNamed(sum.minus);
  const ElfSymbol &plus = builder_.object_.symbols[plusId], &minus = builder_.object_.symbols[minusId];
  return plus.section && plus.section == minus.section &&
         builder_.mayShrinkBetween(plus.section, plus.value, minus.value);
}

/// A name that is set several times keeps its last value. One may stand for another that is set later.
void AssemblyPlacer::defineAliases() {
  for (const Assembled::Declaration &declaration : declarations_)
    if (declaration.kind == Declared::Alias)
      aliases_[declaration.name] = &declaration.value;
  for (const Assembled::Declaration &declaration : declarations_) {
    if (aliases_.lookup(declaration.name) != &declaration.value)
      continue;
    Sum value = declaration.value;
    for (size_t steps = 0;
         const Sum *next = value.minus.empty() && steps < aliases_.size() ? aliases_.lookup(value.plus)
                                                                          : nullptr;
         ++steps)
      value = {value.number + next->number, next->plus, next->minus};
    const std::optional<int64_t> number = numberOf(value);
    const ElfSymbolId baseId = value.plus.empty() ? ElfSymbolId() : symbolNamed(value.plus);
    const ElfSymbol base = baseId ? builder_.object_.symbols[baseId] : ElfSymbol();
    if (mayShrink(value))
      throw CompileError("assembly sets '" + declaration.name + "' to a distance that the linker may change");
    if (!number && (!base.section || !value.minus.empty() || !value.decoration.empty()))
      throw CompileError("assembly sets '" + declaration.name +
                         "' to something that this module does not define");
    const ElfSymbolId id = claim(declaration.name);
    if (number)
      builder_.define(id, SectionId(), *number);
    else
      builder_.define(id, base.section, base.value + value.number);
    builder_.object_.symbols[id].isAbsolute = number.has_value();
  }
}

/// An alias with no type or size of its own takes them from the first symbol along its chain that has them.
void AssemblyPlacer::inheritTypeAndSize(const std::string &alias) {
  const ElfSymbolId id = symbolNamed(alias);
  bool isWhole = true;
  for (const Sum *value = aliases_.lookup(alias); value && !value->plus.empty() && value->minus.empty();
       value = aliases_.lookup(value->plus)) {
    const ElfSymbolId baseId = symbolNamed(value->plus);
    const ElfSymbol &base = builder_.object_.symbols[baseId];
    ElfSymbol &symbol = builder_.object_.symbols[id];
    isWhole &= value->number == 0;
    if (symbol.type == STT_NOTYPE)
      symbol.type = base.type;
    if (symbol.size == 0 && isWhole)
      symbol.size = base.size;
  }
}

/// Handles .symver: a defined symbol gets the versioned name too, and an undefined one is renamed to it.
void AssemblyPlacer::addVersion(const Assembled::Declaration &declaration) {
  const ElfSymbolId id = symbolNamed(declaration.name);
  ElfSymbol versioned = builder_.object_.symbols[id];
  std::string name = declaration.value.plus;
  const size_t either = name.find("@@@");
  if (either != std::string::npos)
    name.erase(either, isDefined(versioned) ? 1 : 2);
  versioned.name = names_.try_emplace(name).first->first();
  if (isDefined(versioned) && either == std::string::npos)
    builder_.object_.symbols.append(versioned);
  else
    builder_.object_.symbols[id] = versioned;
}

void AssemblyPlacer::resolve(const PlacedField &placed) {
  const auto &[position, value, field, form, reference] = placed.field;
  const SectionId section = placed.location.section;
  const uint64_t start = placed.location.offset, at = start + field.offset;
  const bool isLabel = form && field.slot == form->labelSlot;
  const Machine &machine = builder_.target_.machine();
  if (builder_.sections_[section].isZeroFilled())
    throw CompileError("a section of zeros names a symbol");
  for (const std::string *name : {&value.plus, &value.minus})
    if (!name->empty())
      if (const ElfSymbolId id = symbolNamed(*name);
          builder_.object_.symbols[id].binding == STB_LOCAL && !isDefined(builder_.object_.symbols[id]))
        throw CompileError("the label '" + *name + "' is not defined");

  uint32_t type = !reference              ? 0
                  : field.relocation != 0 ? field.relocation
                  : form                  ? relocationIn(builder_.target_, *form, *reference)
                                          : reference->relocation;
  if (value.isNumber() && reference) // Such as "%hi(0x12345678)", which the linker computes.
    return builder_.relocate(section, {at, {}, type, value.number}, false);
  if (reference && reference->namesHighPart && (value.number != 0 || !value.minus.empty()))
    throw CompileError("a low part must name the label of its high part, and nothing more");
  const bool isPlainDistance =
      field.bytes != 0 && type != 0 && type == machine.relativeRelocations[std::countr_zero(field.bytes)];
  const bool isRelative = isLabel || isPlainDistance || (reference && reference->isRelative);
  if (const std::optional<int64_t> number = numberOf(value);
      number && !isRelative && field.bytes != 0 && !mayShrink(value)) {
    const bool mayBeUnsigned = !reference || field.relocation != 0;
    if (!llvm::isIntN(8 * field.bytes, *number) &&
        !(mayBeUnsigned && llvm::isUIntN(8 * field.bytes, *number)))
      throw CompileError("a value is too large for its field");
    return storeNumber(&builder_.contents(section).bytes[at], *number, field.bytes);
  }
  if (value.plus.empty())
    throw CompileError("'" + value.minus + "' is subtracted from no symbol");
  const ElfSymbolId id = symbolNamed(value.plus);
  int64_t addend = value.number + (isRelative && form ? field.offset - field.origin : 0);
  if (!value.minus.empty()) {
    const ElfSymbolId baseId = symbolNamed(value.minus);
    const ElfSymbol &base = builder_.object_.symbols[baseId];
    if (!reference && !builder_.isRelativeToField(section, at, base, field.bytes) &&
        builder_.canRelocateDifference(field.bytes))
      return builder_.relocateDifference(section, at, field.bytes, id, baseId, addend);
    if (base.section != section || (reference && (form || !isRelative)))
      throw CompileError("the distance from '" + value.minus + "' to '" + value.plus +
                         "' cannot be relocated");
    addend += static_cast<int64_t>(at - base.value);
  }
  const ElfSymbol symbol = builder_.object_.symbols[id];
  const bool needsSymbol = !isLabel && !value.decoration.empty();
  const bool viaSection = !needsSymbol && builder_.isSectionRelative(id, isRelative);
  if (symbol.section == section && (viaSection || !reference) && (isLabel || isPlainDistance) &&
      !builder_.mayShrinkBetween(section, at, symbol.value)) {
    const int64_t distance = static_cast<int64_t>(symbol.value - at) + addend;
    if (!isLabel)
      return storeNumber(&builder_.contents(section).bytes[at], distance, field.bytes);
    const ImmediateKind &reach = reachOf(builder_.target_, *form);
    if (distance < reach.min || distance > reach.max ||
        distance % std::max<int64_t>(reach.multipleOf, 1) != 0)
      throw CompileError("a branch cannot reach '" + value.plus + "'");
    const Function none;
    const Node node;
    return builder_.encoder_.setDistance({builder_.target_, none, node, *form}, field, distance,
                                         &builder_.contents(section).bytes[start]);
  }
  if (!reference && isLabel)
    type = form->labelRelocation;
  if (!reference && type == 0 && (isLabel || field.bytes == 0))
    throw CompileError("an instruction cannot reach '" + value.plus + "'");
  if (!reference && !isLabel)
    type = builder_.relocationType(field.bytes, !value.minus.empty());
  builder_.relocate(section, {at, id, type, addend}, viaSection);
}

void AssemblyPlacer::finish() {
  for (const Assembled::Declaration &declaration : declarations_)
    declare(declaration);
  defineAliases();
  for (const Assembled::Declaration &declaration : declarations_) {
    const ElfSymbolId id = symbolNamed(declaration.name);
    if (declaration.kind == Declared::Type) {
      builder_.object_.symbols[id].type = declaration.detail;
    } else if (declaration.kind == Declared::Size) {
      const std::optional<int64_t> size = numberOf(declaration.value);
      if (!size)
        throw CompileError("assembly gives '" + declaration.name + "' a size that is no number");
      builder_.object_.symbols[id].size = *size;
    } else if (ElfSymbol &symbol = builder_.object_.symbols[id];
               !symbol.isPrivate && !isDefined(symbol) && symbol.binding == STB_LOCAL) {
      symbol.binding = STB_GLOBAL;
    }
  }
  for (const Assembled::Declaration &declaration : declarations_)
    if (declaration.kind == Declared::Alias)
      inheritTypeAndSize(declaration.name);
  for (const Assembled::Declaration &declaration : declarations_)
    if (declaration.kind == Declared::Version)
      addVersion(declaration);
  for (const PlacedField &placed : fields_) {
    try {
      resolve(placed);
    } catch (const CompileError &error) {
      throw CompileError((placed.function
                              ? "in function '" + builder_.module_.symbols[placed.function.index()].name +
                                    "': inline assembly"
                              : origin_) +
                         ": " + error.what());
    }
  }
}

} // namespace pleat
