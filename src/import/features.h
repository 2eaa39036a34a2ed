// Processor and feature names, as LLVM writes them, against a target's tables.
#pragma once

#include "target/target.h"

namespace pleat {

const Processor *findProcessor(const Target &target, std::string_view name);
const Feature *findFeature(const Target &target, std::string_view name);
/// The default processor stands in for one that the target does not describe.
FeatureSet featuresOfProcessor(const Target &target, std::string_view name);
/// Applies a list such as "+this,-that" from left to right. A feature comes with those that it implies, and
/// goes with those that imply it. Names that the target does not describe change nothing.
FeatureSet applyFeatures(const Target &target, FeatureSet features, std::string_view list);
/// Sets or clears the features that limit the length of vectors. `preferred` is 0 if the function does not
/// say.
FeatureSet applyVectorWidths(const Target &target, FeatureSet features, uint64_t preferred, uint64_t needed);

} // namespace pleat
