// Reads the variables that never change.
#pragma once

#include "optimize/memory/pointers.h"

namespace pleat::optimize {

/// What a load of the type gives, as a new blockless node. None unless that is known.
Value loadConstant(const Program &program, Function &function, const Address &address, Type type);

/// The bytes from the address on, at most `limit`, as far as they are known and hold no address.
std::string constantBytesAt(const Program &program, const Function &function, const Address &address,
                            uint64_t limit);

} // namespace pleat::optimize
