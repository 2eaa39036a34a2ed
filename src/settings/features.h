// Looks up processors and features, as LLVM names them, in a target's tables.
#pragma once

#include "target/target.h"

#include <string>

namespace pleat {

const Processor *findProcessor(const Target &target, std::string_view name);
const Feature *findFeature(const Target &target, std::string_view name);

/// What a function's attributes, or the options in their place, say about the processor.
struct FeatureRequest {
  std::string_view processor;
  std::string_view tuning = {};     ///< The processor whose preferences hold, if it is another.
  std::string list = {};            ///< Such as "+this,-that", applied from left to right.
  std::string_view abi = {};        ///< Empty for the first that the features allow.
  uint64_t preferredVectorBits = 0; ///< 0 if the function does not say.
  uint64_t neededVectorBits = ~uint64_t{0};

  bool operator==(const FeatureRequest &) const = default;
};

/// Turning a feature on also turns on those that it implies, and turning it off also turns off those that
/// imply it. Throws CompileError for a processor or a feature that is refused. As in llc, one that is unknown
/// changes nothing.
FeatureSet featuresFor(const Target &target, const FeatureRequest &request);

} // namespace pleat
