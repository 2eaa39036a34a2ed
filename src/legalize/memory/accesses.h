// Loads and stores that no rule takes, as smaller ones that together touch exactly the same bytes. Each part
// keeps the memory descriptor of the whole. The target is little-endian.
//
//   %v: i24 = load %p align 4         %l: i16 = load %p align 4
//                                     %h: i8 = load %p+2 align 2
//                                     ; %v is zext %h << 16 | zext %l
//
// The other families make all their plain accesses through `load` and `store` here.
#pragma once

#include "legalize/legalizer.h"
#include "legalize/memory/access_facts.h"

namespace pleat::legalize {

/// `address + offset`. The offset merges with one that the address already has.
Value offsetAddress(Legalizer &core, Value address, uint64_t offset);
/// Loads any type from `address + offset`. `facts` has the alignment of `address`.
BoundValue load(Legalizer &core, Type type, Value address, uint64_t offset, AccessFacts facts);
/// Stores any value to `address + offset`. `facts` has the alignment of `address`.
void store(Legalizer &core, Value value, Value address, uint64_t offset, AccessFacts facts);
/// The address of a new stack object, and the facts for accessing it.
std::pair<Value, AccessFacts> temporary(Legalizer &core, uint64_t bytes);
/// Whether it is a vector of 16-bit floats that is best loaded and stored as integers. Its lanes are carried
/// as separate scalars, but its conversions take and give whole vectors of their bits.
bool movesAsIntegers(Legalizer &core, Type type);
/// Whether the value is a recent load in the open block whose memory cannot have changed, and whose lanes
/// have addresses of their own.
bool canLoadAgain(Legalizer &core, Value value);
/// Legalizes a Load whose type or alignment no rule takes.
Value legalizeLoad(Legalizer &core, Value node);
/// Legalizes a Store whose type or alignment no rule takes.
void legalizeStore(Legalizer &core, Value node);

} // namespace pleat::legalize
