// Checks of what a pass leaves for those after it, beyond what holds throughout its phase. They run on text
// that claims to be past the pass, and under --verify-each. Each throws InvalidCode.
#pragma once

#include "target/pass.h"

namespace pleat {

void verifyNoSwitches(const PassContext &context);
/// The part of what legalize/legalizer.h guarantees for which the selector has no diagnostic of its own.
void verifyLegalTypes(const PassContext &context);
void verifyLandingsAttached(const PassContext &context);
void verifyNoStackObjects(const PassContext &context);

} // namespace pleat
