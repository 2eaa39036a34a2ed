// The feature sets under which the passes are run. A poor set reaches expansions that a rich one never needs.
#pragma once

#include "target/target.h"

namespace pleat::validate {

/// No features, the default processor's, each feature with those that it implies, and the richest
/// processor's. Of sets that have the same types and rules for the same operations, only the first is kept.
std::vector<FeatureSet> featureSetsOf(const Target &target);

/// As in "+avx2,+bmi", without the features that others imply.
std::string nameOf(const Target &target, FeatureSet features);

} // namespace pleat::validate
