#include "ir/alias_classes.h"

#include "ir/access.h"

namespace pleat {

uint32_t AliasClasses::numberOf(std::string_view name, uint32_t parent) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = numbers_.find({name, parent}); known != numbers_.end())
    return known->second;
  if (classes_.size() == size_t{1} << Access::aliasClassBits)
    return 0;
  classes_.push_back({std::string(name), parent});
  return numbers_[{classes_.back().name, parent}] = classes_.size() - 1;
}

const AliasClasses::Class &AliasClasses::operator[](uint32_t number) const {
  const std::scoped_lock lock(mutex_);
  return classes_[number];
}

bool AliasClasses::mayAlias(uint32_t one, uint32_t other) const {
  if (one == other || one == 0 || other == 0)
    return true;
  const std::scoped_lock lock(mutex_);
  // Climbs from one class until it meets the other, or else the root.
  const auto climb = [&](uint32_t from, uint32_t to) {
    while (from != to && classes_[from].parent != 0)
      from = classes_[from].parent;
    return from;
  };
  const uint32_t aboveOne = climb(one, other), aboveOther = climb(other, one);
  // Two trees come from two languages, neither of which knows the other's rules.
  return aboveOne == other || aboveOther == one || aboveOne != aboveOther;
}

} // namespace pleat
