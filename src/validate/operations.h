// What the steps of a Snapshot mean, where prove::evaluate does not say.
#pragma once

#include "prove/symbolic.h"
#include "validate/snapshot.h"

namespace pleat::validate {

prove::Symbolic permute(const Snapshot::Step &step, llvm::ArrayRef<prove::Symbolic> operands);

/// A Reduce may combine the lanes in any order. This one goes by halves, as vector code does.
prove::Symbolic reduceByHalves(Op op, const prove::Symbolic &vector, prove::SymbolicFloats &floats);

/// Makes each lane of the step's result poison if the promise of one of the step's flags is broken there.
void poisonBrokenPromises(const Snapshot::Step &step, llvm::ArrayRef<prove::Symbolic> operands,
                          prove::Symbolic &result);

} // namespace pleat::validate
