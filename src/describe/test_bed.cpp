#include "describe/test_bed.h"

#include "describe/read_code.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::model {

TestBed readTestBed(Source &source, const Description &description) {
  const CodeReader code(source, description);
  TestBed bed;
  for (const Record *record : source.enumerate("TestBed", 1)) {
    for (const llvm::StringRef word : source.strings(*record, "compiler"))
      bed.compiler.push_back(word.str());
    for (const llvm::StringRef word : source.strings(*record, "emulator"))
      bed.emulator.push_back(word.str());
    if (!record->isValueUnset("commonFeatures"))
      bed.common = description.withImplied(source.set(*record, "commonFeatures"));
    for (const Record *instruction : source.children(*record, "misemulated"))
      for (const Form &form : source.forms.at(instruction).of(description.tables.forms))
        bed.misemulated.push_back(description.indexOf(form));
    for (const Record *held : source.children(*record, "stateWords")) {
      StateWord word{{},
                     code.bytesOf(*held, "loadAssembly"),
                     code.bytesOf(*held, "storeAssembly"),
                     source.numbers(*held, "values")};
      const Records states = source.children(*held, "states");
      const std::vector<int64_t> bits = source.numbers(*held, "firstBits");
      if (states.size() != bits.size() || word.values.empty())
        source.fail(*held, "a StateWord needs a first bit for each state, and at least one value");
      for (auto [state, bit] : llvm::zip(states, bits)) {
        if (bit < 0 || bit + source.type(*state, "type").bits() > 64)
          source.fail(*held, state->getName() + " does not lie within the word's 64 bits");
        word.fields.emplace_back(source.indexOf(*state), bit);
      }
      bed.words.push_back(std::move(word));
    }
  }
  return bed;
}

} // namespace pleat::model
