// Puts the assembler's pieces into an object's sections, defines its labels as symbols, and fills in or
// relocates the fields that name symbols.
#pragma once

#include "emit/assembler/assembled.h"
#include "emit/object_builder.h"

#include <llvm/ADT/DenseSet.h>

namespace pleat {

class AssemblyPlacer {
public:
  /// The stretch of code that a .cfi_startproc opened.
  struct Procedure {
    ElfSymbolId start;
    uint32_t size;
    std::vector<uint8_t> unwindProgram;
  };

  /// `origin` is what messages call the assembly that is in no function.
  explicit AssemblyPlacer(ObjectBuilder &builder, std::string_view origin = moduleAssemblyOrigin);
  /// Lets the assembly refer to a label that the compiler defines.
  void nameLabel(const std::string &name, ElfSymbolId label) { names_[name] = label; }
  /// If the assembly is inside a function, that must already be in its section.
  std::vector<Procedure> add(const Assembled &assembled, SymbolId function = {});
  /// Call this once all the module's symbols are defined, and before any other field is resolved.
  void finish();

private:
  struct SectionOffset {
    SectionId section;
    uint64_t offset = 0;
  };
  struct PlacedField {
    SectionOffset location;
    Assembled::Field field;
    SymbolId function;
  };

  ElfSymbolId symbolNamed(const std::string &name);
  ElfSymbolId claim(const std::string &name);
  SectionOffset placePiece(const Assembled &assembled, const Assembled::Piece &piece, SymbolId function);
  void declare(const Assembled::Declaration &declaration);
  void defineAliases();
  void inheritTypeAndSize(const std::string &alias);
  void addVersion(const Assembled::Declaration &declaration);
  std::optional<int64_t> numberOf(const Sum &sum);
  bool mayShrink(const Sum &sum);
  void resolve(const PlacedField &placed);

  ObjectBuilder &builder_;
  std::string origin_;
  llvm::StringMap<ElfSymbolId> names_;
  llvm::DenseSet<uint32_t> bound_; ///< The symbols whose binding a directive states.
  std::vector<Assembled::Declaration> declarations_;
  llvm::StringMap<const Sum *> aliases_; ///< The last value of each name that is set.
  std::vector<PlacedField> fields_;
};

} // namespace pleat
