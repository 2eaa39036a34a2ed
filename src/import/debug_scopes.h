// Finds the scopes of a function's instructions, and checks them as it follows them.
#pragma once

#include "ir/function_debug_info.h"
#include "read/body.h"

namespace pleat {

/// A scope or a variable, with the call that it is inlined at.
using DebugInstance = std::pair<const metadata::Entity *, const metadata::Location *>;

/// The instruction's Node::location. It is 0 for one with no line, which then counts as part of its
/// neighbour's. But a call must be exact, since it shows in backtraces.
inline uint32_t debugLocationOf(const Body &body, const Item &instruction) {
  const bool hasOwn = body.subprogram &&
                      (body.locations[instruction.location].line != 0 ||
                       (instruction.isCall() && instruction.intrinsic() == llvm::Intrinsic::not_intrinsic));
  return hasOwn ? FunctionDebugInfo::firstLocation + instruction.position : 0;
}

class DebugScopes {
public:
  struct Scope {
    DebugInstance instance;
    uint32_t parent;
  };
  static constexpr uint32_t none = ~0U;

  /// Fills `info.locations`, but for their files and points. `blocks` are the reachable ones.
  void locate(const Body &body, llvm::ArrayRef<uint32_t> blocks, FunctionDebugInfo &info);
  /// `none` if no instruction lies in the scope.
  uint32_t find(const metadata::Entity *scope, const metadata::Location *call) const;

  /// The function comes first, and a scope after its parent.
  std::vector<Scope> scopes;
  std::vector<const metadata::Entity *> files; ///< By location.

private:
  uint32_t add(const metadata::Entity *innermost, const metadata::Location *call);
  bool isOutermost(DebugInstance scope) const;

  llvm::DenseMap<DebugInstance, uint32_t> numbers_;
};

/// Throws CompileError unless it is right.
void requireDebugKind(bool isRight);

} // namespace pleat
