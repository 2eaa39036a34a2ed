#include "ir/type.h"

namespace pleat {

std::string Type::name() const {
  if (isNone())
    return "void";
  const char *letters = isInteger() ? "i" : kind() == Kind::Float ? "f" : "bf";
  return (isVector() ? "v" + std::to_string(lanes()) : "") + letters + std::to_string(elementBits());
}

} // namespace pleat
