// Weaves the vectors of a record's fields into one, as they lie in memory. Where every field is computed
// alike from the same field of other records, it computes on the whole records, and needs no shuffles:
//
//   %red = shuffle %in [0, 2]; %green = shuffle %in [1, 3]
//   weave (fmul %red, %k), (fmul %green, %k)           ->        fmul %in, (shuffle %k [0, 0, 1, 1])
#pragma once

#include "ir/composer.h"

namespace pleat::optimize {

/// With `isReversed`, the last lanes make the first record.
Value weaveRecords(Composer &code, const Composer::Values &fields, bool isReversed);

} // namespace pleat::optimize
