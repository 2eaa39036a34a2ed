// The attributes of calls in a module's bitcode, without those that only an optimizer needs.
#pragma once

#include "read/bitcode/value_table.h"

#include <llvm/ADT/DenseMap.h>

#include <optional>

namespace pleat::bitcode {

class AttributeLists {
public:
  AttributeLists(llvm::LLVMContext &context, const ValueTable &values) : context_(context), values_(values) {}

  /// The first holds the attributes of one parameter, result or function each, and the second lists of those.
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
