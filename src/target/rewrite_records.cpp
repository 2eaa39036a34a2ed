#include "target/rewrite_records.h"

#include "ir/evaluate.h"

#include <llvm/ADT/APFloat.h>

namespace pleat {

int64_t floatBitsOf(Type type, int64_t number) {
  llvm::APFloat value(floatSemanticsOf(type));
  value.convertFromAPInt(llvm::APInt(64, number), /*IsSigned=*/true, llvm::APFloat::rmNearestTiesToEven);
  return value.bitcastToAPInt().getSExtValue();
}

} // namespace pleat
