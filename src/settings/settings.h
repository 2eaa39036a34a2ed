// Looks up what the target's table says of an attribute, a flag or another of LLVM's settings.
//
// A module may carry attributes and metadata of its own making, which mean nothing to llc either. So a name
// that the table lacks is let through, unless it is from one of LLVM's enumerations. Tests show that the
// table has every name that llc looks for.
#pragma once

#include "target/target.h"

#include <llvm/ADT/StringRef.h>

namespace pleat {

/// The entry of that very name, or else the longest pattern that fits it, or null.
const Setting *findSetting(const Target &target, Setting::Kind kind, llvm::StringRef name);

bool isRefused(const Target &target, const Setting *setting, llvm::StringRef value = "on");

/// Throws CompileError if the setting is refused with this value.
void checkSetting(const Target &target, Setting::Kind kind, llvm::StringRef name,
                  llvm::StringRef value = "on");
/// The same for a member of an enumeration, which is also refused if the table lacks it.
void checkListedSetting(const Target &target, Setting::Kind kind, llvm::StringRef name);

/// The entries of one kind.
std::span<const Setting> settingsOf(const Target &target, Setting::Kind kind);

} // namespace pleat
