// The metadata that Pleat reads, as plain data: debug information, alias tags and branch weights. It is
// decoded straight from bitcode (bitcode/metadata_table.h), or copied from LLVM's objects
// (metadata_copier.h).
//
// A link always leads to an object of its declared class, but nothing else is verified: links may be null,
// and may form cycles.
#pragma once

#include "ir/alias_classes.h"
#include "ir/debug_info.h"
#include "read/pool.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/StringRef.h>

#include <atomic>

namespace llvm {
class Function;
class GlobalVariable;
} // namespace llvm

namespace pleat::metadata {

enum class Class : uint8_t { Other, Text, Number, Local, List, Expression, Location, Entity };

struct Any {
  Class is = Class::Other;
};

template <Class Own>
struct OfClass : Any {
  static constexpr Class ownClass = Own;
  OfClass() : Any{Own} {}
};

/// Null if `object` is null or of another class.
template <class Wanted>
const Wanted *as(const Any *object) {
  return object && object->is == Wanted::ownClass ? static_cast<const Wanted *>(object) : nullptr;
}

/// Equal texts are the same object.
struct Text : OfClass<Class::Text> {
  static constexpr uint32_t noString = ~0U;
  mutable uint32_t string = noString; ///< Its index in DebugInfo, once it is there.
  llvm::StringRef text;
};

inline llvm::StringRef textOf(const Text *text) { return text ? text->text : ""; }

/// An integer constant, or the bits of a floating-point one.
struct Number : OfClass<Class::Number> {
  bool isFloat = false;
  uint32_t bits = 0;
  uint32_t valueNumber = 0; ///< In bitcode.
  llvm::ArrayRef<uint64_t> words;

  static Number &make(ItemPool &pool, const llvm::APInt &value, bool isFloat = false);
  llvm::APInt value() const { return {bits, words}; }
};

/// Any other value in bitcode, such as the alloca that holds a variable.
struct Local : OfClass<Class::Local> {
  uint32_t valueNumber = 0;
};

/// A tuple, or the operands of a debug record.
struct List : OfClass<Class::List> {
  static constexpr uint32_t unknownClass = ~0U;
  /// The result of aliasClassOf, once some thread has asked for it.
  mutable std::atomic<uint32_t> aliasClass = unknownClass;
  llvm::ArrayRef<const Any *> members;

  /// Null if there is no such member, or if it is of another class.
  template <class Wanted>
  const Wanted *at(size_t index) const {
    return index < members.size() ? as<Wanted>(members[index]) : nullptr;
  }
};

inline llvm::ArrayRef<const Any *> membersOf(const List *list) {
  return list ? list->members : llvm::ArrayRef<const Any *>();
}

/// The member that is a list which starts with this name, as a loop's properties are. Null if there is none.
inline const List *propertyOf(const List &properties, llvm::StringRef name) {
  for (const Any *member : properties.members)
    if (const auto *list = as<List>(member); list && textOf(list->at<Text>(0)) == name)
      return list;
  return nullptr;
}

/// A DIExpression.
struct Expression : OfClass<Class::Expression> {
  llvm::ArrayRef<uint64_t> operations;
};

struct Entity;

/// A DILocation.
struct Location : OfClass<Class::Location> {
  uint32_t line = 0, column = 0;
  const Entity *scope = nullptr;
  const Location *inlinedAt = nullptr;
};

/// A DINode or a macro: something that a DWARF entry describes. The members that its kind lacks stay empty.
struct Entity : OfClass<Class::Entity> {
  enum class Kind : uint8_t {
    Other,
    File,
    Unit,
    Function,
    Block,
    BlockFile, ///< A stretch of a block or a function that comes from another file.
    Namespace, ///< Also a module or a common block.
    BasicType,
    DerivedType,
    CompositeType,
    FunctionType,
    StringType,
    SubrangeType,
    GlobalVariable,
    LocalVariable,
    Subrange,
    Enumerator,
    TemplateParameter,
    Import,
    Label,
    Macro, ///< A definition, its end, or an included file. `tag` is its DW_MACINFO code.
  };
  /// What a unit asks for.
  enum class Emission : uint8_t { Nothing, Lines, Everything };
  using Operands = std::array<const Any *, 4>;

  Kind kind = Kind::Other;
  uint16_t tag = 0;
  // DebugEntries keeps its results in these three, in place of hash tables.
  mutable DebugEntryId entry;
  mutable uint32_t number = 0;    ///< Of a file, a unit or a namespace.
  mutable bool hasLocals = false; ///< A block with variables or labels, or a function whose own are declared.

  Emission emission = Emission::Nothing;
  bool listsNames = false; ///< A unit that asks for GNU's tables of names.
  uint32_t flags = 0;      ///< llvm::DINode::DIFlags
  /// llvm::DISubprogram::DISPFlags. A global variable uses those for being local and for being a definition.
  uint32_t functionFlags = 0;
  uint32_t line = 0, scopeLine = 0;
  /// A basic type's encoding, a parameter's position from 1 on, a function's index in its virtual table, a
  /// unit's language, or 1 for an unsigned enumerator.
  uint32_t detail = 0;
  uint32_t alignment = 0; ///< In bits, like the next two.
  uint64_t size = 0, offset = 0;
  const Text *name = nullptr;
  /// A linkage name, a file's directory, a unit's producer or a macro's value.
  const Text *secondName = nullptr;
  const Entity *scope = nullptr, *file = nullptr, *unit = nullptr;
  const Entity *type = nullptr; ///< For a derived or composite type, its base type.
  /// The declaration that a definition completes, the subject of an import, or a variant part's
  /// discriminator.
  const Entity *related = nullptr;
  /// A composite's elements, a function type's result and parameters, the nodes that a function retains, or
  /// the macros of a unit or an included file.
  const List *elements = nullptr;
  const List *templateParameters = nullptr;
  /// An enumerator's or a template parameter's value, a derived type's extra data, or the class that holds
  /// the virtual table of a composite or a function.
  const Any *value = nullptr;
  /// Only these kinds have them, and any of them may be null.
  /// - Subrange: the count, the lower bound, the upper bound and the stride.
  /// - CompositeType: the data's location, whether it is associated, whether it is allocated, and the rank.
  /// - StringType: the length as a variable, the length as an expression, and the data's location.
  /// - Unit: the lists of global variables, enumerations, retained types and imports.
  const Operands *operands = nullptr;

  /// From a llvm::DICompileUnit's DebugEmissionKind and DebugNameTableKind.
  void setUnitKinds(uint64_t emissionKind, uint64_t nameTableKind);
  const Any *operand(size_t index) const { return (*operands)[index]; }
  bool has(uint32_t flag) const { return (flags & flag) != 0; }
  bool isType() const {
    return llvm::is_contained({Kind::BasicType, Kind::DerivedType, Kind::CompositeType, Kind::FunctionType,
                               Kind::StringType, Kind::SubrangeType},
                              kind);
  }
  bool isVariable() const { return kind == Kind::GlobalVariable || kind == Kind::LocalVariable; }
  bool isFileOrUnit() const { return kind == Kind::File || kind == Kind::Unit; }
  bool isBlock() const { return kind == Kind::Block || kind == Kind::BlockFile; }
  bool isLocalScope() const { return kind == Kind::Function || isBlock(); }
  bool isScope() const { return isType() || isFileOrUnit() || isLocalScope() || kind == Kind::Namespace; }
};

/// Where a module's debug information starts. A global variable is described by a List of its Entity and an
/// Expression.
struct DebugRoots {
  size_t nodeCount = 0; ///< Of all the metadata outside functions.
  std::vector<const Entity *> units;
  std::vector<std::pair<const llvm::GlobalVariable *, const List *>> variables;
  std::vector<std::pair<const llvm::Function *, const Entity *>> declarations;
};

/// The class of the type that a !tbaa tag accesses. It is 0, which aliases everything, for a tag of any
/// unknown shape.
uint32_t aliasClassOf(const List &tag, AliasClasses &classes);

} // namespace pleat::metadata
