// The hooks that descriptions may name.
#include "target/hooks.h"

#include "ir/error.h"

namespace pleat {

const Hooks *hooksOf(const Target &target) {
  const std::string_view name = target.text(target.machine().hooks);
  if (name.empty())
    return nullptr;
  throw CompileError("unknown target hooks '" + std::string(name) + "'");
}

} // namespace pleat
