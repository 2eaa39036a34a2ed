// What a rewrite must carry from an access to the accesses that replace it.
#pragma once

#include "ir/function.h"

#include <algorithm>

namespace pleat::legalize {

struct AccessFacts {
  Access descriptor;
  uint8_t alignmentLog2 = 0;

  static AccessFacts of(const Node &node) {
    return {node.access(), static_cast<uint8_t>(node.flags & Node::AlignmentMask)};
  }
  /// For memory that the legalizer itself provides, on the stack or among the constants.
  static AccessFacts plain(uint64_t alignment) {
    return {Access(), static_cast<uint8_t>(std::countr_zero(alignment))};
  }

  uint64_t alignment() const { return uint64_t{1} << alignmentLog2; }
  /// For a part of the access that starts at this offset, or at any multiple of it.
  AccessFacts atOffset(uint64_t offset) const {
    return {descriptor, static_cast<uint8_t>(std::countr_zero(alignment() | offset))};
  }
  /// For the aligned word of this size that contains the access. Its other bytes may belong to any object.
  AccessFacts widenedTo(uint64_t bytes) const {
    AccessFacts word{descriptor, static_cast<uint8_t>(std::countr_zero(bytes))};
    word.descriptor.aliasClass = 0;
    word.descriptor.isInvariant = word.descriptor.isDereferenceable = false;
    return word;
  }

  /// The two fields of a generic Node that hold these facts.
  int64_t immediate() const { return asNode().immediate; }
  uint16_t flags() const { return asNode().flags; }

private:
  Node asNode() const {
    Node node;
    node.flags = alignmentLog2;
    node.setAccess(descriptor);
    return node;
  }
};

} // namespace pleat::legalize
