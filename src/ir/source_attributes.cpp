#include "ir/source_attributes.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace pleat {
namespace {

/// The text is such as "read, argmem: readwrite". A part without a place is for all that no other part names.
uint8_t memoryAllowedBy(llvm::StringRef text) {
  const auto bitsOf = [](llvm::StringRef access) {
    return (access.contains("read") ? 1U : 0U) | (access.contains("write") ? 2U : 0U);
  };
  unsigned others = 0, more = 0;
  std::optional<unsigned> arguments, hidden;
  for (const llvm::StringRef part : llvm::split(text, ", ")) {
    const auto [place, access] = part.split(": ");
    if (access.empty())
      others = bitsOf(place);
    else if (place == "argmem")
      arguments = bitsOf(access);
    else if (place == "inaccessiblemem")
      hidden = bitsOf(access);
    else
      more |= bitsOf(access);
  }
  return arguments.value_or(others) * SourceAttributes::ReadsArguments |
         hidden.value_or(others) * SourceAttributes::ReadsHidden |
         (others | more) * SourceAttributes::ReadsOthers;
}

} // namespace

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
      {"dontcall-warn", DontCall},
      {"willreturn", WillReturn},
      {"noinline", NoInline},
      {"alwaysinline", AlwaysInline},
      {"inlinehint", InlineHint},
      {"nobuiltin", NoBuiltin},
      {"builtin", Builtin},
      {"noduplicate", NoDuplicate},
      {"convergent", NoDuplicate},
      {"optsize", ForSize},
      {"minsize", ForSize},
      {"optnone", OptNone},
      {"naked", OptNone}};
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
    set.memory_ = memoryAllowedBy(set.valueOf("memory", "readwrite"));
  }
  return &set;
}

} // namespace pleat
