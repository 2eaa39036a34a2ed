// The types by which a language lets a compiler tell accesses apart, from LLVM's type-based alias metadata.
// They form trees. Two accesses of one tree touch the same object only if one's class lies above the other's,
// as `char` lies above every type in C.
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
