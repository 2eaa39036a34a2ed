#include "settings/settings.h"

#include "ir/error.h"

#include <llvm/ADT/Twine.h>

#include <algorithm>

namespace pleat {
namespace {

[[noreturn]] void refuseSetting(Setting::Kind kind, llvm::StringRef name) {
  refuse(llvm::Twine(Setting::kindNames[static_cast<size_t>(kind)]) + " " + name);
}

} // namespace

std::span<const Setting> settingsOf(const Target &target, Setting::Kind kind) {
  return std::ranges::equal_range(target.settings, kind, {}, &Setting::kind);
}

const Setting *findSetting(const Target &target, Setting::Kind kind, llvm::StringRef name) {
  const std::span<const Setting> settings = settingsOf(target, kind);
  const auto nameOf = [&](const Setting &setting) { return llvm::StringRef(target.text(setting.name)); };
  if (const auto exact = std::ranges::lower_bound(settings, name, {}, nameOf);
      exact != settings.end() && nameOf(*exact) == name)
    return &*exact;
  const Setting *longest = nullptr;
  for (const Setting &setting : settings)
    if (llvm::StringRef start = nameOf(setting); start.consume_back("*") && name.starts_with(start))
      longest = &setting; // A longer pattern sorts after a shorter one that it extends.
  return longest;
}

bool isRefused(const Target &target, const Setting *setting, llvm::StringRef value) {
  return setting && setting->treatment == Setting::Treatment::Refused &&
         std::ranges::none_of(setting->idleValues.of(target.texts),
                              [&](Text idle) { return value == llvm::StringRef(target.text(idle)); });
}

void checkSetting(const Target &target, Setting::Kind kind, llvm::StringRef name, llvm::StringRef value) {
  if (isRefused(target, findSetting(target, kind, name), value))
    refuseSetting(kind, name);
}

void checkListedSetting(const Target &target, Setting::Kind kind, llvm::StringRef name) {
  if (const Setting *setting = findSetting(target, kind, name); !setting || isRefused(target, setting))
    refuseSetting(kind, name);
}

} // namespace pleat
