// What the unwind directives tell an unwinder that starts at each call. They hold in the order of the code in
// memory, whatever the way that control takes.
#pragma once

#include "check/versions.h"

#include <map>

namespace pleat::check {

struct UnwindRule {
  /// The canonical frame address is this register plus `offset`.
  Register base;
  int64_t offset;
  /// Where the caller's value of each register is, from that address. The others still hold theirs.
  std::map<Register, int64_t> saved = {};
};

class UnwindRules {
public:
  explicit UnwindRules(const Versions &versions);

  const UnwindRule &at(Place call) const { return rules_[ruleOfCall_.at({call.block, call.position})]; }

private:
  std::vector<UnwindRule> rules_;
  std::map<std::pair<BlockId, uint32_t>, size_t> ruleOfCall_;
};

} // namespace pleat::check
