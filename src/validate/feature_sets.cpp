#include "validate/feature_sets.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>

namespace pleat::validate {
namespace {

/// The answers to most of what a pass may ask about a target with these features.
std::vector<bool> abilitiesOf(const Target &target, FeatureSet features) {
  const auto isAvailable = [&](const auto &entry) { return (entry.features & ~features) == 0; };
  std::vector<bool> abilities{target.allowsUnalignedAccess(features)};
  for (const LegalType &legal : target.legalTypes) {
    abilities.push_back(isAvailable(legal));
    for (const Op op : genericOperations)
      abilities.push_back(
          isAvailable(legal) &&
          std::ranges::any_of(target.rulesFor(RuleKind::Selection, op, legal.type), isAvailable));
  }
  for (const LaneLookup &lookup : target.laneLookups)
    abilities.push_back(isAvailable(target.form(lookup.form)));
  return abilities;
}

} // namespace

std::vector<FeatureSet> featureSetsOf(const Target &target) {
  std::vector<FeatureSet> candidates{target.processors.front().features, 0};
  for (const Feature &feature : target.features)
    candidates.push_back(feature.implied);
  candidates.push_back(std::ranges::max(target.processors, {}, [](const Processor &processor) {
                         return std::popcount(processor.features);
                       }).features);
  std::vector<FeatureSet> sets;
  std::set<std::vector<bool>> seen;
  for (const FeatureSet candidate : candidates)
    if (const FeatureSet features = withAbsences(target.features, candidate);
        seen.insert(abilitiesOf(target, features)).second)
      sets.push_back(features);
  return sets;
}

std::string nameOf(const Target &target, FeatureSet features) {
  FeatureSet implied = 0;
  for (const auto &[index, feature] : llvm::enumerate(target.features))
    if (const FeatureSet bit = FeatureSet{1} << index; (features & bit) != 0)
      implied |= feature.unless != 0 ? bit : feature.implied & ~bit;
  std::string text;
  for (const auto &[index, feature] : llvm::enumerate(target.features))
    if (((features & ~implied) >> index & 1) != 0)
      text.append(text.empty() ? "+" : ",+").append(target.text(feature.name));
  return text.empty() ? "no features" : text;
}

} // namespace pleat::validate
