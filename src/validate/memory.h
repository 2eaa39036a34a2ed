// The objects that a Snapshot's code can reach, with a term for each byte. Each lies at a fixed address that
// is no more aligned than it must be.
#pragma once

#include "prove/symbolic.h"
#include "validate/snapshot.h"

namespace pleat::validate {

class SymbolicMemory {
public:
  struct Byte {
    prove::SymbolicLane value;
    prove::Term isRead, isWritten;
  };
  /// An access, which is made if `when` holds.
  struct Access {
    prove::Term address;
    unsigned alignment;
    prove::Term when;
  };

  /// `contents` are those of the first objects, as vectors of bytes.
  SymbolicMemory(prove::Terms &terms, const Snapshot &code, llvm::ArrayRef<prove::Symbolic> contents);

  static int64_t addressOf(const Snapshot &code, size_t object);
  prove::Symbolic load(Type type, const Access &access);
  void store(const prove::Symbolic &value, const Access &access);

  std::vector<std::vector<Byte>> objects;
  prove::TermList faults; ///< That an access is misaligned, or is not within one object.

private:
  /// Calls `visit` for each place that the address may be, with the condition that it is.
  void forEachPlace(const Access &access, unsigned size,
                    llvm::function_ref<void(std::span<Byte> bytes, prove::Term isHere)> visit);

  const Snapshot *code_;
};

} // namespace pleat::validate
