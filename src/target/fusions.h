// Applies the fusion table to machine instructions, on values or on registers.
#pragma once

#include "target/effects.h"

#include <ranges>

namespace pleat {

/// The entries of which the form is a part.
inline auto fusionsOf(const Target &target, Op form) {
  return target.form(form).fusions.of(target.numbers) |
         std::views::transform([&target](uint32_t index) -> const Fusion & { return target.fusions[index]; });
}

/// A new node, in no block, that does what `first` and then `second` do. None if no entry suits their forms
/// and their operands. Volatile and atomic accesses are never fused.
Value fuse(const Target &target, Function &function, Value first, Value second);

/// The form that does two neighbouring accesses of this form at once, or noForm.
Op pairFormOf(const Target &target, Op access, FeatureSet features);
/// How far this access can move its base, both up and down. 0 if it has no write-back.
int64_t writeBackReach(const Target &target, Op access, FeatureSet features);
/// The form that sets state beside this one's result, from the same operands in the same order, or noForm.
Op stateSettingFormOf(const Target &target, Op form, FeatureSet features);

/// One of the two positions, at which both instructions could run in their order. It is the earlier if both
/// would do and `prefersEarly` is set. Entries of `code` that are none are skipped.
std::optional<size_t> meetingPlace(const EffectsQuery &query, std::span<const Value> code, size_t first,
                                   size_t second, bool prefersEarly);

} // namespace pleat
