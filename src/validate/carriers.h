// How legal values carry one of an illegal type along an edge. This is the validator's own statement of what
// a Shape means: the legalizer must accept any garbage that it allows, and leave no other.
#pragma once

#include "prove/symbolic.h"
#include "validate/snapshot.h"

#include <map>

namespace pleat::validate {

class Carriers {
public:
  /// Notes the shapes of the code's inputs and results.
  Carriers(const TypeShapes &shapes, const Snapshot &code);
  uint64_t digest() const;

  /// Appends the legal values that carry an exact value. Their spare bits and lanes are new variables.
  void spread(const prove::Symbolic &value, std::vector<prove::Symbolic> &leaves) const;
  /// The inverse, which takes its values from the front of `leaves`.
  prove::Symbolic gather(Type type, llvm::ArrayRef<prove::Symbolic> &leaves) const;

private:
  void note(const TypeShapes &shapes, Type type);

  std::map<uint32_t, Shape> shapes_; ///< By Type::raw.
};

} // namespace pleat::validate
