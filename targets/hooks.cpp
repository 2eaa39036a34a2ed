// The hooks that descriptions may name.
#include "target/hooks.h"

#include "ir/error.h"
#include "x86-64/hooks.h"

namespace pleat {

const Hooks *hooksOf(const Target &target) {
  const std::string_view name = target.text(target.machine().hooks);
  if (name.empty())
    return nullptr;
  if (name == "x86-64")
    return &x86::hooks();
  throw CompileError("unknown target hooks '" + std::string(name) + "'");
}

} // namespace pleat
