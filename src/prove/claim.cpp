#include "prove/claim.h"

#include <llvm/Support/xxhash.h>

namespace pleat::prove {

llvm::StringRef nameOf(Status status) {
  switch (status) {
  case Status::Proved: return "proved";
  case Status::Tested: return "tested";
  case Status::Refuted: return "refuted";
  default: return "open";
  }
}

Key &Key::add(uint64_t number) {
  uint64_t mixed = value_ * 0xd1342543de82ef95 + number + 0x9e3779b97f4a7c15;
  mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
  value_ = mixed ^ mixed >> 31;
  return *this;
}

Key &Key::add(llvm::StringRef text) { return add(llvm::xxh3_64bits(text)); }

Key &Key::add(const llvm::APInt &bits) {
  for (unsigned word = 0; word < bits.getNumWords(); ++word)
    add(bits.getRawData()[word]);
  return add(bits.getBitWidth());
}

} // namespace pleat::prove
