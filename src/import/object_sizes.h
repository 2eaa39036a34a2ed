// Works out what llvm.objectsize asks, where the optimizer has not: in optnone functions, and at -O0. The
// checks of _FORTIFY_SOURCE rest on the answer.
#pragma once

#include "import/translation.h"

#include <llvm/ADT/SmallPtrSet.h>

namespace pleat {

class ObjectSizes {
public:
  /// Must be made before any block is imported.
  explicit ObjectSizes(Translation &in);

  /// Gives an ObjectSize with the answer.
  Value import(const Item &call);
  /// A phi is tracked if an answer at run time depends on it. Its block then has two more parameters, the
  /// object's size and the pointer's offset, which `define` is given.
  bool tracks(const Item &phi) const { return tracked_.contains(&phi); }
  void define(const Item &phi, Value size, Value offset) { tracked_[&phi] = {size, offset}; }
  /// Appends an edge's arguments for those two parameters.
  void appendArguments(const Item &incoming, Values &arguments);

private:
  /// The size of the object that a pointer points into, and the pointer's offset from its start.
  template <class Number>
  struct Bounds {
    Number size, offset;
  };
  /// Where there is a choice of objects, which one counts.
  enum class Choice : uint8_t { Least, Greatest, OnlyIfEqual };
  using Known = std::optional<Bounds<int64_t>>;

  /// Nothing if the answer is worked out at run time.
  std::optional<llvm::APInt> knownAnswer(const Item &call);
  Known knownBounds(const Item &pointer, Choice choice, bool isNullUnknown, unsigned depth = 0);
  Known knownObject(const Item &pointer, Choice choice, bool isNullUnknown);
  bool trackSources(const Item &pointer);
  Bounds<Value> computeBounds(const Item &pointer);
  llvm::SmallVector<const Item *, 2> sizeFactorsOf(const Item &pointer) const;
  const Item &asInstruction(const Item &item);

  Translation &in_;
  unsigned budget_ = 0; ///< How many more steps the search at hand may take.
  llvm::DenseMap<const Item *, Bounds<Value>> tracked_;
  llvm::SmallPtrSet<const Item *, 4> computed_; ///< The calls whose answers are worked out at run time.
};

} // namespace pleat
