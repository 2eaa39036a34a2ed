// Folds a Select on a mask into the instruction that computes the selected value, which is called the "work":
//
//   %s = add %x, %y
//   %r = select %mask, %s, %old     ->     %r = ADD %x, %y under %mask, merging into %old
//
// An And of a mask and a comparison likewise becomes a comparison under that mask.
#pragma once

#include "select/instructions.h"

namespace pleat {

class MaskFolder : SelectorPart {
public:
  using SelectorPart::SelectorPart;

  /// Returns false if the node is still to be selected. Its work may then have been selected without the
  /// mask.
  bool selectUnderMask(Value node);
  /// Whether the node is the work that selectUnderMask is selecting.
  bool awaits(Value node) const { return masking_.work && masking_.work == node; }
  /// Changes the work's request to the masked form, if there is one that fits.
  void applyMask(Request &request);

private:
  Value maskableWork(Value value) const;
  bool tryInvert(Value comparison);
  bool moveToTiedOperand(Request &request, unsigned tied, Value wanted) const;

  struct {
    Value work, mask;
    Value otherwise; ///< What the disabled lanes get. None stands for zeros.
    Type type;
    bool isApplied = false;
  } masking_;
};

} // namespace pleat
