// LLVM's types and values as LLVM prints them, for messages.
#pragma once

#include <string>

namespace llvm {
class Type;
class Value;
} // namespace llvm

namespace pleat {

std::string textOf(const llvm::Type &type);
std::string textOf(const llvm::Value &value);

} // namespace pleat
