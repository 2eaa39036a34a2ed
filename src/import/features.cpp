#include "import/features.h"

#include <llvm/ADT/StringExtras.h>

namespace pleat {
namespace {

template <class Record>
const Record *findNamed(const Target &target, std::span<const Record> table, std::string_view name) {
  for (const Record &record : table)
    if (target.text(record.name) == name)
      return &record;
  return nullptr;
}

} // namespace

const Processor *findProcessor(const Target &target, std::string_view name) {
  return findNamed(target, target.processors, name);
}

const Feature *findFeature(const Target &target, std::string_view name) {
  return findNamed(target, target.features, name);
}

FeatureSet featuresOfProcessor(const Target &target, std::string_view name) {
  if (const Processor *processor = findProcessor(target, name))
    return processor->features;
  return target.processors.empty() ? 0 : target.processors.front().features;
}

FeatureSet applyVectorWidths(const Target &target, FeatureSet features, uint64_t preferred, uint64_t needed) {
  for (size_t index = 0; index < target.features.size(); ++index) {
    const Feature &limit = target.features[index];
    const FeatureSet bit = FeatureSet{1} << index;
    if (limit.vectorBits == 0)
      continue;
    const bool isWanted = preferred == 0 ? (features & bit) != 0 : preferred < 2 * uint64_t{limit.vectorBits};
    const bool applies = isWanted && needed <= limit.vectorBits && (limit.implied & ~bit & ~features) == 0;
    features = applies ? features | bit : features & ~bit;
  }
  return withAbsences(target.features, features);
}

FeatureSet applyFeatures(const Target &target, FeatureSet features, std::string_view list) {
  for (llvm::StringRef name : llvm::split(list, ',')) {
    const bool removes = name.consume_front("-");
    name.consume_front("+");
    const Feature *feature = findFeature(target, name);
    if (!feature)
      continue;
    if (!removes) {
      features |= feature->implied;
      continue;
    }
    for (size_t index = 0; index < target.features.size(); ++index)
      if ((target.features[index].implied & feature->implied) == feature->implied)
        features &= ~(FeatureSet{1} << index);
  }
  return withAbsences(target.features, features);
}

} // namespace pleat
