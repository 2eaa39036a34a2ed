// Chooses the section for each function and datum, as llc does. Objects and assembly share the choice.
#pragma once

#include "target/pass.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>

namespace pleat {

using SectionId = Id<struct SectionTag>;

struct Section {
  std::string name;
  uint32_t type = 0;
  uint32_t flags = 0;
  uint32_t entryBytes = 0; ///< If not 0, the size of the entries, which the linker may merge.
  SectionGroup group;
  /// If not 0, it tells the section from others of its name and group.
  uint32_t uniqueNumber = 0;
  SymbolId linkedTo; ///< With the flag SHF_LINK_ORDER: it lives as long as this symbol's section, if any.

  bool isZeroFilled() const;
};

/// An entry of an array of constructors or destructors.
struct PlacedInitializer {
  SectionId section;
  SymbolId function;
};

/// A section exists from when it is first chosen.
class Sections {
public:
  Sections(const Module &module, const CodeOptions &options) : module_(module), options_(options) {}

  const IdVector<SectionId, Section> &all() const { return sections_; }
  const Section &operator[](SectionId section) const { return sections_[section]; }

  SectionId forFunction(const Symbol &function, const SectionChoice &placement);
  SectionId forJumpTables(const Symbol &function);
  SectionId forExceptionTable(const Symbol &function);
  /// The empty section whose flags are those that the stack needs.
  SectionId forStackNote();
  /// The section for the pointers through which exception tables name symbols.
  SectionId forPointers() { return shared(Relocated); }
  SectionId forConstant(uint64_t size, uint32_t alignment);
  /// None for a common symbol, which the linker places.
  SectionId forVariable(const Variable &variable);
  /// All the constructors and destructors, in the order in which they are written.
  std::vector<PlacedInitializer> placeInitializers();
  /// A section of text that only tools read, such as .comment.
  SectionId forStrings(const char *name);

  /// The section that a .section directive names. If it gives no flags, the name implies them.
  SectionId forDirective(Section section, bool hasFlags);
  SectionId intern(Section section);

private:
  enum Standard : uint8_t { Code, ReadOnly, Relocated, Data, Zeros, ThreadData, ThreadZeros, StandardCount };

  static Section describe(Standard kind);
  Standard classify(const Variable &variable) const;
  SectionId shared(Standard kind);
  /// Adds a section that stays apart from all others, even from those of the same name.
  SectionId addUnique(Section section);
  SectionId forOwner(Section section, const Symbol &symbol, const SectionChoice &placement, bool isAlone);
  SectionId sectionOfItsOwn(Section section, const Symbol &symbol, const SectionChoice &placement = {});
  SectionId withPrefix(Section section, const Symbol &symbol, const SectionChoice &placement, bool isAlone);
  SectionId userSection(Standard kind, const Symbol &symbol, const SectionChoice &placement);

  const Module &module_;
  const CodeOptions &options_;
  IdVector<SectionId, Section> sections_;
  std::array<SectionId, StandardCount> shared_;
  /// The sections that share a name and a group.
  llvm::StringMap<llvm::SmallVector<SectionId, 1>> namesakes_;
};

/// How many bytes the variable takes up. An empty variable has one, so that its address differs from the next
/// one's.
uint64_t roomFor(const Module &module, const Variable &variable);
/// The alignment that the symbol asks for or, for a large array, the target's arrayAlignment if that is more.
uint32_t alignmentOf(const Target &target, const Module &module, const Variable &variable);

} // namespace pleat
