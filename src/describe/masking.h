// Forms that are made from others: with one element in memory for a whole vector, and under a mask.
#pragma once

#include "describe/semantics.h"

namespace pleat::model {

bool loadsVector(const FormSemantics &form);
/// Makes the form load one element in place of its vector, and gives the number of lanes.
unsigned broadcastLoad(ExpressionPool &pool, FormSemantics &form);
/// Puts the form's one result under its last operand. Says why not, if it cannot.
const char *maskResult(ExpressionPool &pool, FormSemantics &form, bool clears, bool skipsDisabledLanes,
                       bool usesFloats);

} // namespace pleat::model
