#include "emit/dwarf/names.h"

namespace pleat {
namespace {

using namespace llvm::dwarf;

class NameFinder {
public:
  explicit NameFinder(const DebugInfo &info) : info_(info) {}

  const DebugAttribute *find(DebugEntryId entry, uint16_t name) const {
    const auto attributes = info_.entries[entry].attributes.of(info_.attributes);
    const auto found = std::ranges::find(attributes, name, &DebugAttribute::name);
    return found != attributes.end() ? &*found : nullptr;
  }

  /// The entry that has the name and the scope: a definition leaves those to its declaration.
  DebugEntryId declarationOf(DebugEntryId entry) const {
    const DebugAttribute *declared = find(entry, DW_AT_specification);
    return declared ? DebugEntryId(declared->value) : entry;
  }

  /// Empty for an entry that has no name, or that only its function can name.
  std::string qualifiedName(DebugEntryId entry) const {
    constexpr unsigned maxDepth = 256;
    std::string name;
    for (unsigned depth = 0; info_.entries[entry].parent; entry = info_.entries[entry].parent, ++depth) {
      const uint16_t tag = info_.entries[entry].tag;
      const DebugAttribute *own = find(entry, DW_AT_name);
      if (depth == maxDepth || (depth != 0 && tag == DW_TAG_subprogram) ||
          (depth == 0 && !own && tag != DW_TAG_namespace))
        return {};
      if ((own || tag == DW_TAG_namespace) &&
          (depth == 0 || tag != DW_TAG_enumeration_type || find(entry, DW_AT_enum_class)))
        name.insert(0, std::string(own ? info_.string(own->value) : "(anonymous namespace)") +
                           (depth != 0 ? "::" : ""));
    }
    return name;
  }

private:
  const DebugInfo &info_;
};

} // namespace

void writeNameTables(DwarfSections &sections, const TreeWriter &tree, uint32_t unit, Range extent,
                     DwarfSection::Number headers, Range header) {
  const NameFinder finder(sections.info);
  DwarfSection &names = sections[DwarfSection::Names], &types = sections[DwarfSection::TypeNames];
  const std::array<std::pair<DwarfSection *, size_t>, 2> tables{
      {{&names, names.bytes.size()}, {&types, types.bytes.size()}}};
  for (const auto &[table, start] : tables) {
    appendNumber(table->bytes, uint64_t{DW_PUBNAMES_VERSION} << 32, 6);
    sections.addOffset(*table, headers, header.first);
    appendNumber(table->bytes, header.count, 4);
  }
  const DebugAttribute *language = finder.find(sections.info.units[unit].entry, DW_AT_language);
  const bool hasLinkedTypes = language && isCPlusPlus(static_cast<SourceLanguage>(language->value));
  tree.forEachEntry(unit, [&](DebugEntryId entry, uint32_t offset, bool hasCode) {
    const DebugEntryId declared = finder.declarationOf(entry);
    const auto add = [&](DwarfSection &table, GDBIndexEntryKind kind, bool isExternal) {
      const std::string name = finder.qualifiedName(declared);
      if (name.empty() || finder.find(entry, DW_AT_declaration))
        return;
      appendNumber(table.bytes, offset - extent.first, 4);
      table.bytes.push_back(PubIndexEntryDescriptor(kind, isExternal ? GIEL_EXTERNAL : GIEL_STATIC).toBits());
      table.addText(name);
    };
    switch (sections.info.entries[entry].tag) {
    case DW_TAG_subprogram:
      return hasCode ? add(names, GIEK_FUNCTION, finder.find(declared, DW_AT_external)) : void();
    case DW_TAG_variable: return add(names, GIEK_VARIABLE, finder.find(declared, DW_AT_external));
    case DW_TAG_enumerator: return add(names, GIEK_VARIABLE, hasLinkedTypes);
    case DW_TAG_namespace: return add(names, GIEK_TYPE, true);
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type: return add(types, GIEK_TYPE, hasLinkedTypes);
    case DW_TAG_typedef:
    case DW_TAG_base_type: return add(types, GIEK_TYPE, false);
    default: return;
    }
  });
  for (const auto &[table, start] : tables) {
    appendNumber(table->bytes, 0, 4);
    table->closeTable(start);
  }
}

} // namespace pleat
