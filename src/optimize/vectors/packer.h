// Writes the vector that has some scalars of straight code in its lanes. Where those come from like
// operations, it does that operation on the vectors of their operands, and so on up.
#pragma once

#include "optimize/vectors/linear.h"
#include "optimize/vectors/trial.h"

namespace pleat::optimize {

/// An address as a distance from a base. Bases are numbered as they are met.
struct Whereabouts {
  uint32_t base;
  int64_t offset;
};

class AddressBook {
public:
  AddressBook(const Function &function, const ControlFlow &flow)
      : function_(function), forms_(function, flow, nullptr) {}

  void clear();
  /// For a Load or a Store.
  Whereabouts of(Value access);

private:
  const Function &function_;
  LinearForms forms_;
  std::vector<Linear::Terms> bases_;
  llvm::DenseMap<uint64_t, uint32_t> basesByHash_;
  llvm::DenseMap<uint32_t, Whereabouts> known_;
};

class Packer {
public:
  /// Only the instructions that `mayTake` accepts are done in vectors.
  Packer(Composer &code, AddressBook &addresses, llvm::function_ref<bool(Value)> mayTake)
      : code_(code), function_(code.function()), addresses_(addresses), mayTake_(mayTake) {}

  Value pack(const Values &lanes) { return pack(lanes, 0); }

  Values taken;    ///< The instructions whose work the vector code does too.
  Values gathered; ///< The scalars that it uses.

private:
  Value pack(const Values &lanes, unsigned depth);
  Value gather(const Values &lanes);
  Value packLoads(const Values &lanes);
  Value packExtractions(const Values &lanes);
  Value packNegations(const Values &lanes, unsigned depth);
  Value packOperations(const Values &lanes, unsigned depth);
  llvm::SmallVector<Values, 3> operandsOf(const Values &lanes);
  int likenessOf(Value one, Value other, unsigned depth);

  Composer &code_;
  Function &function_;
  AddressBook &addresses_;
  llvm::function_ref<bool(Value)> mayTake_;
  llvm::SmallVector<std::pair<Values, Value>, 8> packs_;
};

} // namespace pleat::optimize
