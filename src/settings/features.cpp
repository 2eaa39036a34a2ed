#include "settings/features.h"

#include "ir/error.h"
#include "settings/settings.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>

namespace pleat {
namespace {

using llvm::StringRef;

template <class Record>
const Record *findNamed(const Target &target, std::span<const Record> table, std::string_view name) {
  for (const Record &record : table)
    if (target.text(record.name) == name)
      return &record;
  return nullptr;
}

FeatureSet bitOf(const Target &target, const Feature &feature) {
  return FeatureSet{1} << (&feature - target.features.data());
}

/// The features that only state a preference for short vectors. For these, `implied` lists the features
/// without which the preference has no effect.
FeatureSet preferencesOf(const Target &target) {
  FeatureSet preferences = 0;
  for (const Feature &feature : target.features)
    preferences |= feature.vectorBits != 0 ? bitOf(target, feature) : 0;
  return preferences;
}

FeatureSet featuresOfProcessor(const Target &target, StringRef name) {
  if (const Processor *processor = findProcessor(target, name))
    return processor->features;
  if (!name.empty() && name != "generic" && name != "native" && name != "help")
    checkSetting(target, Setting::Kind::Processor, name);
  return target.processors.front().features;
}

FeatureSet applyList(const Target &target, FeatureSet features, StringRef list) {
  const FeatureSet preferences = preferencesOf(target);
  const auto add = [&](FeatureSet implied) {
    features |= (implied & preferences) != 0 ? implied & preferences : implied;
  };
  llvm::SmallMapVector<StringRef, std::pair<const Setting *, StringRef>, 2>
      restricted; // Each with the sign that it had last.
  for (StringRef name : llvm::split(list, ',')) {
    const bool removes = name.consume_front("-");
    name.consume_front("+");
    if (const Feature *feature = findFeature(target, name); feature && removes) {
      const FeatureSet bit = bitOf(target, *feature);
      for (const Feature &other : target.features)
        if ((other.implied & bit) != 0 && other.vectorBits == 0)
          features &= ~bitOf(target, other);
      features &= ~bit;
    } else if (feature) {
      add(feature->implied);
    } else if (const Setting *setting = findSetting(target, Setting::Kind::Feature, name)) {
      add(removes ? 0 : setting->implied);
      if (setting->treatment == Setting::Treatment::Refused)
        restricted[name] = {setting, removes ? "-" : "+"};
    }
  }
  for (const auto &[name, last] : restricted)
    if (isRefused(target, last.first, last.second))
      refuse("target feature " + llvm::Twine(last.second == "-" ? "-" : "") + name);
  return features;
}

/// The ABI of this name. Null if the name is empty, or if the target has no ABIs to choose from.
const Feature *namedAbi(const Target &target, std::string_view name) {
  if (name.empty() || std::ranges::none_of(target.features, &Feature::isAbi))
    return nullptr;
  const Feature *abi = findFeature(target, name);
  if (!abi || !abi->isAbi)
    refuse("the ABI " + llvm::Twine(name));
  return abi;
}

/// Leaves one ABI among the features: the named one, or else the first whose needs they meet.
FeatureSet withOneAbi(const Target &target, FeatureSet features, const Feature *named) {
  const auto lacking = [&](const Feature &abi) { return abi.implied & ~bitOf(target, abi) & ~features; };
  const Feature *chosen = named;
  for (const Feature &abi : target.features)
    if (abi.isAbi) {
      features &= ~bitOf(target, abi);
      chosen = !chosen && lacking(abi) == 0 ? &abi : chosen;
    }
  if (!chosen)
    return features;
  const llvm::StringRef name = target.text(chosen->name);
  const FeatureSet bit = bitOf(target, *chosen);
  if (std::ranges::none_of(target.conventions,
                           [&](const Convention &each) { return (each.features & bit) != 0; }))
    refuse("the ABI " + name + (named ? "" : ", which is the default for these features"));
  if (const FeatureSet missing = lacking(*chosen))
    refuse("the ABI " + name + " without the feature " +
           llvm::StringRef(target.text(target.features[std::countr_zero(missing)].name)));
  return features | bit;
}

FeatureSet withoutExcluded(const Target &target, FeatureSet features) {
  FeatureSet excluded = 0;
  for (const Feature &feature : target.features)
    excluded |= (features & bitOf(target, feature)) != 0 ? feature.excluded : 0;
  for (const Feature &feature : target.features)
    if ((feature.implied & excluded) != 0)
      features &= ~bitOf(target, feature);
  return features;
}

FeatureSet applyVectorWidths(const Target &target, FeatureSet features, const FeatureRequest &request) {
  for (const Feature &limit : target.features) {
    if (limit.vectorBits == 0)
      continue;
    const FeatureSet bit = bitOf(target, limit);
    const bool isWanted = request.preferredVectorBits == 0
                              ? (features & bit) != 0
                              : request.preferredVectorBits < 2 * uint64_t{limit.vectorBits};
    const bool applies =
        isWanted && request.neededVectorBits <= limit.vectorBits && (limit.implied & ~bit & ~features) == 0;
    features = applies ? features | bit : features & ~bit;
  }
  return features;
}

} // namespace

const Processor *findProcessor(const Target &target, std::string_view name) {
  return findNamed(target, target.processors, name);
}

const Feature *findFeature(const Target &target, std::string_view name) {
  return findNamed(target, target.features, name);
}

FeatureSet featuresFor(const Target &target, const FeatureRequest &request) {
  FeatureSet features = featuresOfProcessor(target, request.processor);
  if (!request.tuning.empty()) {
    const Processor *tuning = findProcessor(target, request.tuning);
    const FeatureSet preferences = preferencesOf(target);
    features = (features & ~preferences) | (tuning ? tuning->features & preferences : 0);
  }
  // A function that says nothing of the features that its module's ABI needs has them.
  const Feature *abi = namedAbi(target, request.abi);
  features = withoutExcluded(target, applyList(target, features | (abi ? abi->implied : 0), request.list));
  features = withOneAbi(target, features, abi);
  return withAbsences(target.features, applyVectorWidths(target, features, request));
}

} // namespace pleat
