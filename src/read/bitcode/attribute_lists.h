// The attributes of calls in a module's bitcode, without those that only an optimizer needs.
#pragma once

#include "read/bitcode/value_table.h"

#include <llvm/ADT/DenseMap.h>

#include <optional>

namespace pleat::bitcode {

/// One object reads the module's lists. Each thread works on a copy, which remembers the lists that it has
/// made.
class AttributeLists {
public:
  explicit AttributeLists(const ValueTable &values) : context_(values.context()), values_(values) {}

  /// A group has the attributes of one parameter, one result or one function. A list has the groups of one
  /// call.
  void read(const Stream &stream, const BlockPlace &groups, const BlockPlace &lists);
  /// From 1 on; 0 is the empty list.
  llvm::AttributeList operator[](uint64_t number);

private:
  using Group = std::pair<unsigned, llvm::AttributeSet>;
  struct List {
    Range groups; ///< In members_.
    std::optional<llvm::AttributeList> made = {};
  };

  void readGroup(Fields fields);
  llvm::Attribute readAttribute(uint64_t form, Fields &fields);

  llvm::LLVMContext &context_;
  const ValueTable &values_;
  llvm::DenseMap<uint64_t, Group> groups_; ///< Those that are not empty, by number.
  std::vector<Group> members_;
  std::vector<List> lists_{1};
};

} // namespace pleat::bitcode
