// The attributes of calls in a module's bitcode, without those of arguments that the importer does not read.
// LLVM's object for a list is made when a call first uses it.
#pragma once

#include "read/bitcode/value_table.h"

#include <llvm/ADT/DenseMap.h>

#include <optional>

namespace pleat::bitcode {

/// One object reads the module's lists. Each thread works on a copy, which remembers the lists that it has
/// made.
class AttributeLists {
public:
  explicit AttributeLists(const ValueTable &values) : values_(values) {}

  /// A group has the attributes of one parameter, one result or one function. A list has the groups of one
  /// call.
  void read(const Stream &stream, const BlockPlace &groups, const BlockPlace &lists, ItemPool &pool);
  /// From 1 on; 0 is the empty list.
  llvm::AttributeList operator[](uint64_t number);

private:
  struct Group {
    unsigned index = 0; ///< As in llvm::AttributeList.
    Fields fields = {};
    std::optional<llvm::AttributeSet> made = {};
  };
  struct List {
    llvm::ArrayRef<uint64_t> groups = {};
    std::optional<llvm::AttributeList> made = {};
  };

  llvm::AttributeSet makeSet(const Group &group) const;
  /// Gives an invalid attribute for one that is left out.
  llvm::Attribute readAttribute(Fields &fields, bool isOfFunction) const;

  const ValueTable &values_;
  llvm::DenseMap<uint64_t, Group> groups_; ///< By number.
  std::vector<List> lists_{1};
};

} // namespace pleat::bitcode
