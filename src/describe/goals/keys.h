// Digests of the parts of a description that claims speak of. They leave out names, costs, encodings and the
// positions of forms, so a claim keeps its key until the semantics that it rests on change.
#pragma once

#include "describe/description.h"

namespace pleat::model {

/// A key for a claim of this kind about these forms. Add whatever else the claim depends on.
prove::Key keyOf(const Description &description, llvm::StringRef subject, llvm::ArrayRef<unsigned> forms);
/// The expression may be null.
uint64_t digestOf(const Description &description, ExpressionRef expression);

} // namespace pleat::model
