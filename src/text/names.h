// The names that the text form has for what the IR knows only by a position in some table.
#pragma once

#include "target/target.h"

#include <llvm/ADT/StringMap.h>

namespace pleat::text {

/// Gives each position a name of its own: a name that is already taken gets ".2", ".3" and so on.
class NameTable {
public:
  /// `kind` says in diagnostics what is named, such as "a register".
  explicit NameTable(std::string_view kind) : kind_(kind) {}

  /// Names the next position.
  void add(std::string_view name);
  std::string_view kind() const { return kind_; }
  size_t size() const { return names_.size(); }
  std::string_view operator[](size_t position) const { return names_[position]; }
  std::optional<uint32_t> find(std::string_view name) const;

private:
  struct Entry {
    uint32_t position;
    uint32_t repeats = 1;
  };
  std::string_view kind_;
  std::vector<std::string_view> names_; ///< The keys of `entries_`.
  llvm::StringMap<Entry> entries_;
};

/// The names that a target's description gives. Collecting them takes a while, so one serves many functions.
struct TargetNames {
  explicit TargetNames(const Target &itsTarget);

  const Target &target;
  NameTable operations{"an operation"}; ///< By Op: the generic operations, and then the forms.
  NameTable registers{"a register"};
  NameTable registerClasses{"a register class"};
  NameTable conditions{"a condition"};
  NameTable conventions{"a calling convention"};
  NameTable references{"a kind of reference"};
  NameTable processors{"a processor"};
  NameTable features{"a feature"};
  NameTable intrinsics{"an intrinsic"};
  NameTable permutations{"a permutation"}; ///< Each has the name of its form, with its immediate if any.
  NameTable laneLookups{"a lane lookup"};
};

/// Reads what Type::name gives, other than "void".
std::optional<Type> typeNamed(llvm::StringRef name);

} // namespace pleat::text
