// Everything in the compiler that serves a bank: a second memory, made of rows, in which each lane of a
// vector reaches only its own column. A description switches it on by giving its Machine a `bank`. Without
// one, these passes return at once.
//
//   variables.h   lays out the variables that live there
//   lower.cpp     the pass `lower-bank`, which turns accesses into those of rows, by accesses.h
//   frame.cpp     the pass `bank-frame`, which places the spill slots that live there
//   budget.h      checks that variables and spills fit
#pragma once

#include "target/pass.h"

namespace pleat {

std::unique_ptr<Pass> createBankLowering(PassContext &context);
std::unique_ptr<Pass> createBankFrameLayout(PassContext &context);

} // namespace pleat
