// The hooks that descriptions may name in their Machine's field `hooks`.
#include "target/hooks.h"

#include "ir/error.h"
#include "x86-64/hooks.h"

namespace pleat {

const Hooks &hooksOf(const Target &target) {
  static constexpr Hooks none;
  if (target.suppliedHooks)
    return *target.suppliedHooks;
  const std::string_view name = target.text(target.machine().hooks);
  if (name.empty())
    return none;
  if (name == "x86-64")
    return x86::hooks();
  throw CompileError("unknown target hooks '" + std::string(name) + "'");
}

} // namespace pleat
