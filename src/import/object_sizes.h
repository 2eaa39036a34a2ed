// Works out what llvm.objectsize asks, where the optimizer has not: in optnone functions, and at -O0. The
// checks of _FORTIFY_SOURCE rest on the answer.
#pragma once

#include "import/translation.h"

#include <llvm/ADT/SmallPtrSet.h>

namespace pleat {

class ObjectSizes {
public:
  /// Before any block is imported.
  explicit ObjectSizes(Translation &in);

  /// Gives an ObjectSize with the answer.
  Value import(const Item &call);
  /// Such a phi is followed by two more parameters of its block, which `define` is given.
  bool tracks(const Item &phi) const { return tracked_.contains(&phi); }
  void define(const Item &phi, Value size, Value offset) { tracked_[&phi] = {size, offset}; }
  /// The arguments for those two.
  void appendArguments(const Item &incoming, Values &arguments);

private:
  /// Of the object that a pointer is in, and of the pointer from its start.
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
  unsigned budget_ = 0; ///< Of steps, for one question.
  llvm::DenseMap<const Item *, Bounds<Value>> tracked_;
  llvm::SmallPtrSet<const Item *, 4> computed_; ///< The calls whose answers are worked out at run time.
};

} // namespace pleat
