// Rewrites the semantics of a plain form into those of its broadcasting or masked form.
//
//   plain:      (set $dst, (add $a, (load v4i32, $b)))
//   broadcast:  (set $dst, (add $a, (splat (load i32, $b))))
//   masked:     (set $dst, (select $enabled, (add $a, (load v4i32, $b)), $dst))
#pragma once

#include "describe/semantics.h"

namespace pleat::model {

bool loadsVector(const FormSemantics &form);
/// Makes the form load one element in place of its vector. Returns the number of lanes.
unsigned broadcastLoad(ExpressionPool &pool, FormSemantics &form);
/// Masks the form's one result by its last operand. Returns null, or the reason why that is impossible.
const char *maskResult(ExpressionPool &pool, FormSemantics &form, bool clears, bool skipsDisabledLanes,
                       bool usesFloats);

} // namespace pleat::model
