// Type-based alias analysis. Each access has a class, from LLVM's TBAA metadata, and the classes form trees.
// Two accesses whose classes are in one tree may overlap only if one class is an ancestor of the other, as
// `char` is of every type in C.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <string>

namespace pleat {

/// Threads add classes as they read functions, so the numbers vary from run to run. No output may depend on
/// them.
class AliasClasses {
public:
  struct Class {
    std::string name;
    uint32_t parent = 0; ///< 0 for the root of a tree.
  };

  /// Whether a member of a structure gets a class of its own, below that of its type.
  bool tellsMembersApart = false;

  /// Finds the class or adds it. Gives 0, which stands for any type, if an Access has no room for the number.
  uint32_t numberOf(std::string_view name, uint32_t parent);
  /// For any number but 0.
  const Class &operator[](uint32_t number) const;
  bool mayAlias(uint32_t one, uint32_t other) const;

private:
  mutable std::mutex mutex_;
  std::deque<Class> classes_{1};
  std::map<std::pair<std::string_view, uint32_t>, uint32_t> numbers_;
};

} // namespace pleat
