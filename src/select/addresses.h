// Splits a value into the parts of an address, as far as an address mode allows:
//
//   add (add %p, (shl %i, 3)), 16     ->     base %p, index %i, scale 8, displacement 16
//
// An operation that becomes part of an address is "absorbed". The arithmetic is pure, so it may come from any
// block that dominates the access. That is how addresses sink to their users, with no pass of their own.
#pragma once

#include "select/part.h"

namespace pleat {

/// `base + (index << scaleLog2) + anchor + displacement`. The values are still generic, and any may be none.
struct Address {
  Value root = {}; ///< The node being selected, if the address is wanted as its value.
  Value base = {}, index = {};
  Value anchor =
      {}; ///< A Reference or a StackAddress, which the linker or the frame's layout makes a number.
  int64_t displacement = 0;
  uint32_t scaleLog2 = 0;
  unsigned operations = 0; ///< How many generic operations it has absorbed.
};

struct Request;

class AddressMatcher : SelectorPart {
public:
  using SelectorPart::SelectorPart;

  /// `forMemory` is false if the address is wanted as a number, and the value is the node being selected.
  Address match(Value value, const AddressMode &mode, bool forMemory);
  /// Of the request's form and those with other address modes, takes the one whose mode absorbs the most.
  void chooseMode(Request &request);
  /// Selects a sum or a product as the instruction that computes an address, if that saves an instruction.
  bool selectAsAddress(Value node);
  /// `base + offset`, which takes an instruction only if its user's address cannot hold the offset.
  Value blocklessSum(Value base, int64_t offset);

private:
  bool mayAbsorb(Value value, bool isOffset, bool forMemory) const;
  Value absorbOffsets(Value value, Address &address, const AddressMode &mode, unsigned scaleLog2,
                      bool forMemory);
  bool absorbIndex(Value value, Address &address, const AddressMode &mode, bool forMemory);
  bool absorbNarrowIndex(Value value, Address &address, const AddressMode &mode, bool forMemory);
  Address matchParts(Value value, const AddressMode &mode, bool forMemory);
  bool takesDisplacement(Value anchor, int64_t displacement) const;
};

} // namespace pleat
