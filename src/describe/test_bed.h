// What a description says about running its instructions for real. targets/pleat.td explains the fields.
#pragma once

#include "describe/description.h"

namespace pleat::model {

class Source;

struct StateWord {
  std::vector<std::pair<unsigned, unsigned>> fields; ///< A state, and its first bit.
  std::vector<uint8_t> loadCode, storeCode;
  std::vector<int64_t> values;
};

struct TestBed {
  std::vector<std::string> compiler, emulator;
  std::vector<StateWord> words;
  FeatureSet common = ~FeatureSet{0};
  std::vector<unsigned> misemulated; ///< Forms that some releases of the emulator get wrong.
};

/// The result's `compiler` is empty if the description has no TestBed.
TestBed readTestBed(Source &source, const Description &description);

} // namespace pleat::model
