// Gathers the debug information of function bodies: locations, their scopes, and variables.
#pragma once

#include "ir/debug_info.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace llvm {
class Function;
class Instruction;
class Module;
class Value;
} // namespace llvm

namespace pleat {

class GlobalImporter;

class DebugImporter {
public:
  /// Null if the module has no debug information. Otherwise it sets `module.debugInfo`.
  static std::unique_ptr<DebugImporter> create(const llvm::Module &source, const GlobalImporter &globals,
                                               Module &module);
  virtual ~DebugImporter() = default;

  /// Sets `function.debugInfo`, if the source has any. Only then may the others be called.
  virtual void start(const llvm::Function &source, Function &function) = 0;
  /// For Node::location. It also notes the variables that are declared before the instruction.
  virtual uint32_t visit(const llvm::Instruction &instruction) = 0;
  /// `valueOf` gives what an alloca or an argument was imported as, if anything.
  virtual void finish(llvm::function_ref<Value(const llvm::Value &)> valueOf) = 0;
};

} // namespace pleat
