// What a module holds besides function bodies. It is complete before the first function is compiled, and
// never changes afterwards, so threads share it freely. Only the optimizer, which runs before that, changes
// it.
#pragma once

#include "ir/alias_classes.h"
#include "ir/id.h"
#include "ir/source_attributes.h"
#include "ir/type.h"

#include <memory>
#include <optional>
#include <string>

namespace pleat {

/// Indexes Module::symbols or, if isLocal, the Function::localSymbols of the function that uses it.
struct SymbolId {
  static constexpr uint32_t localBit = 1U << 31;
  uint32_t raw = ~0U;

  static SymbolId global(size_t index) { return {static_cast<uint32_t>(index)}; }
  static SymbolId local(size_t index) { return {static_cast<uint32_t>(index) | localBit}; }
  explicit operator bool() const { return raw != ~0U; }
  bool isLocal() const { return (raw & localBit) != 0; }
  uint32_t index() const { return raw & ~localBit; }
  bool operator==(const SymbolId &) const = default;
};

enum class Linkage : uint8_t { Private, Internal, External, Weak, Common };
enum class Visibility : uint8_t { Default, Hidden, Protected };
enum class ThreadLocalModel : uint8_t { None, GeneralDynamic, LocalDynamic, InitialExec, LocalExec };

/// How far the module's definition of a symbol is the one that the program will have.
enum class Certainty : uint8_t {
  Exact,
  Equivalent,  ///< The linker may take another, which comes from the same source but was optimized otherwise.
  Replaceable, ///< Any other may take its place.
};

/// Sections that the linker keeps or drops together.
struct SectionGroup {
  std::string name;     ///< Empty if there is none.
  bool isComdat = true; ///< The linker keeps only one group of the name.

  explicit operator bool() const { return !name.empty(); }
};

struct Symbol {
  /// A Label is the address of a block, defined by the function that has it.
  enum class Kind : uint8_t { Function, Variable, Alias, IndirectFunction, Label };

  std::string name; ///< As in the object file. Never empty. The writer prefixes a private symbol's.
  Kind kind = Kind::Function;
  Linkage linkage = Linkage::External;
  Visibility visibility = Visibility::Default;
  ThreadLocalModel threadLocal = ThreadLocalModel::None;
  bool isDefined = false;
  bool isPreemptible = false;  ///< May be resolved outside the executable or library being linked.
  bool isRetained = false;     ///< Survives the linker's garbage collection.
  bool bindsEagerly = false;   ///< Calls must not go through a stub that binds it lazily.
  uint8_t conventionFlags = 0; ///< The Convention::symbolFlags of a function.
  Certainty certainty = Certainty::Exact;
  bool isDiscardable = false; ///< The definition may go if nothing in the module refers to it.
  bool mayBeNull = false;
  uint32_t alignment = 1;
  std::string section; ///< Empty unless the user chose one.
  SectionGroup group;
  SymbolId aliasee; ///< What an alias stands for, or an indirect function's resolver.
  int64_t aliaseeOffset = 0;
};

/// What a definition says about its section, beyond what its Symbol holds. Variable and Function each have
/// one.
struct SectionChoice {
  std::string sectionPrefix; ///< Such as "unlikely": a part of the section's name, by which the linker sorts.
  /// If set, the linker keeps the section exactly when it keeps this symbol's. The symbol may be none.
  std::optional<SymbolId> associated;
  bool isExcluded = false;     ///< The section is for tools, and the linker leaves it out.
  std::vector<uint8_t> prefix; ///< Data that lies just before a function's entry.
};

/// A field of a variable that holds `symbol + addend - base`, or `symbol + addend` without a base.
struct DataReference {
  uint64_t offset = 0;
  uint8_t bytes = 0;
  SymbolId symbol;
  SymbolId base;
  int64_t addend = 0;
};

struct Variable {
  SymbolId symbol;
  uint64_t size = 0;
  std::vector<uint8_t> bytes;            ///< The first bytes; the rest are zero.
  std::vector<DataReference> references; ///< In order of offset.
  bool isConstant = false;
  bool isMergeable = false;   ///< Its address is not significant.
  uint8_t characterBytes = 0; ///< For a string whose only zero character ends it: a character's size.
  SectionChoice placement;
};

struct Initializer {
  SymbolId function;
  uint32_t priority = 65535;
  SectionGroup group;
};

struct Module {
  std::string sourceName;
  std::vector<std::string> producers;
  std::vector<std::string> commandLines; ///< To be recorded in the object file.
  std::string assembly;                  ///< Module-level assembly.
  std::vector<Symbol> symbols;
  std::vector<Variable> variables;
  std::vector<Initializer> constructors;
  std::vector<Initializer> destructors;
  /// The variable whose bytes must be copied to the start of the target's bank before the program runs.
  SymbolId bankImage;
  uint64_t bankBytes = 0;          ///< Its size.
  unsigned pointerBits = 0;        ///< Of a pointer in memory, if that is fewer than the target's.
  unsigned otherPointerBits = 0;   ///< The same, for a pointer into the other address space.
  std::string system;              ///< The operating system, as a triple names it.
  std::string abi;                 ///< As -target-abi names it. Empty for the processor's default.
  bool marksBranchTargets = false; ///< An indirect branch may land only on a mark.
  bool protectsReturns = false;    ///< The code must work with a shadow stack.
  bool needsExecutableStack = false;
  bool mayLieAnywhere = false;  ///< By its code model, addresses may be too large for absolute references.
  bool isForExecutable = false; ///< It will not be part of a shared library.
  bool bindsLibraryEagerly = false;   ///< As Symbol::bindsEagerly, for the functions of the run-time library.
  bool usesThreadDescriptors = false; ///< In place of __tls_get_addr, if the target has them.
  uint8_t elfAbi = 0;                 ///< The EI_OSABI byte of the object's header.
  // These three alone grow as functions are read.
  std::shared_ptr<SourcePool> sourcePool = std::make_shared<SourcePool>();
  std::shared_ptr<AliasClasses> aliasClasses = std::make_shared<AliasClasses>();
  /// Null if it has none. Nothing looks at it before the last function has been read.
  std::shared_ptr<struct DebugInfo> debugInfo;
};

} // namespace pleat
