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
  uint32_t entryBytes = 0; ///< Of a section whose entries the linker may merge.
  std::string group;
  /// If not 0, it tells the section from others of its name and group.
  uint32_t uniqueNumber = 0;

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

  SectionId forFunction(const Symbol &function);
  SectionId forJumpTables(const Symbol &function);
  SectionId forExceptionTable(const Symbol &function);
  /// The empty section whose flags are those that the stack needs.
  SectionId forStackNote();
  /// For the pointers through which exception tables name symbols.
  SectionId forPointers() { return shared(Relocated); }
  SectionId forConstant(uint64_t size, uint32_t alignment);
  /// None for a common symbol, which the linker places.
  SectionId forVariable(const Variable &variable);
  /// All the constructors and destructors, in the order in which they are written.
  std::vector<PlacedInitializer> placeInitializers();
  /// For assembly. Without flags, the name alone decides.
  SectionId forDirective(Section section, bool hasFlags);
  SectionId intern(Section section);

private:
  enum Standard : uint8_t { Code, ReadOnly, Relocated, Data, Zeros, ThreadData, ThreadZeros, StandardCount };

  static Section describe(Standard kind);
  Standard classify(const Variable &variable) const;
  SectionId shared(Standard kind);
  SectionId sectionOfItsOwn(Section section, const Symbol &symbol);
  SectionId userSection(Standard kind, const Symbol &symbol);

  const Module &module_;
  const CodeOptions &options_;
  IdVector<SectionId, Section> sections_;
  std::array<SectionId, StandardCount> shared_;
  /// By name and group.
  llvm::StringMap<llvm::SmallVector<SectionId, 1>> namesakes_;
};

/// At least what its symbol asks for.
uint32_t alignmentOf(const Target &target, const Module &module, const Variable &variable);

} // namespace pleat
