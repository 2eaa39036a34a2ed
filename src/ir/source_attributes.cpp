#include "ir/source_attributes.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace pleat {

const SourceAttributes SourceAttributes::empty = {};

const SourceAttributes::Entry *SourceAttributes::find(std::string_view name) const {
  const auto found = std::ranges::find(entries_, name, &Entry::first);
  return found == entries_.end() ? nullptr : &*found;
}

std::string_view SourceAttributes::valueOf(std::string_view name, std::string_view otherwise) const {
  const Entry *entry = find(name);
  return entry ? entry->second : otherwise;
}

uint64_t SourceAttributes::numberOf(std::string_view name, uint64_t otherwise) const {
  uint64_t number = 0;
  return llvm::StringRef(valueOf(name)).getAsInteger(0, number) ? otherwise : number;
}

std::string_view SourcePool::intern(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  const auto found = texts_.find(text);
  return found != texts_.end() ? *found : *texts_.emplace(text).first;
}

const SourceAttributes *SourcePool::intern(std::vector<SourceAttributes::Entry> entries) {
  using enum SourceAttributes::Trait;
  static constexpr std::pair<std::string_view, SourceAttributes::Trait> traits[] = {
      {"cold", Cold},
      {"returns_twice", ReturnsTwice},
      {"noreturn", NoReturn},
      {"nounwind", NoUnwind},
      {"nocf_check", NoCfCheck},
      {"nomerge", NoMerge},
      {"dontcall-error", DontCall},
      {"dontcall-warn", DontCall}};
  if (entries.empty())
    return &SourceAttributes::empty;
  std::ranges::sort(entries);
  for (auto &[name, value] : entries) {
    name = intern(name);
    value = intern(value);
  }
  const std::scoped_lock lock(mutex_);
  const auto [place, isNew] = sets_.try_emplace(entries);
  SourceAttributes &set = place->second;
  if (isNew) {
    set.entries_ = std::move(entries);
    for (const auto &[name, trait] : traits)
      set.traits_ |= set.has(name) ? trait : 0;
  }
  return &set;
}

} // namespace pleat
