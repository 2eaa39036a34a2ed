// Intel's syntax, in which Rust writes its inline assembly. The description has AT&T's.
#pragma once

#include "target/hooks.h"

namespace pleat::x86 {

Hooks::Translation fromIntelSyntax(const Target &target, std::string_view instruction);
std::string toIntelSyntax(std::string_view operand);

} // namespace pleat::x86
