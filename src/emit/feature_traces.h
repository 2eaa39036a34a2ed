// What a file says about the features of its code: flags in the ELF header, build attributes, and directives.
//
// A file has the features that all its functions share. So a linker never assumes more than some function
// allows, and a function with more, which a program may call only after a test, asks nothing of the
// processor.
#pragma once

#include "target/target.h"

#include <string>

namespace pleat {

class FeatureTraces {
public:
  FeatureTraces(const Target &target, FeatureSet withoutFunctions)
      : target_(target), shared_(withoutFunctions) {}

  void addFunction(FeatureSet features) {
    shared_ = std::exchange(hasFunctions_, true) ? shared_ & features : features;
  }

  // These are for when all the functions have been added.
  uint32_t elfFlags() const;
  /// The contents of the target's AttributeSection.
  std::vector<uint8_t> attributeBytes(const AttributeSection &section) const;
  /// The lines that open an assembly file.
  std::string fileDirectives() const;
  /// The lines that a function with these features needs besides.
  std::string functionDirectives(FeatureSet features) const;

private:
  struct Attribute {
    uint32_t tag, number;
    std::optional<std::string> text;
  };
  std::vector<Attribute> attributes() const;

  const Target &target_;
  FeatureSet shared_;
  bool hasFunctions_ = false;
};

} // namespace pleat
