#pragma once

#include "ir/control_flow.h"
#include "target/target.h"

#include <memory>

namespace pleat {

struct CodeOptions {
  unsigned optimizationLevel = 2;
  bool isPositionIndependent = false;
  bool emitsAssembly = false;
  bool functionSections = false;
  bool dataSections = false;
  bool namesSectionsUniquely = true;   ///< A section that holds one symbol is named after it.
  bool separatesNamedSections = false; ///< Symbols that name the same section each get their own.
  bool relaxesRelocations = true;      ///< Use relocations that let the linker rewrite instructions.
  bool verifiesEach = false;
  bool ignoresHazards = false;
  bool assumesLibrary = false;    ///< Calls the run-time library even if the target has none.
  bool stressesAllocator = false; ///< Leaves the allocator only a few registers of each class.

  bool optimizes() const { return optimizationLevel > 0; }
};

/// What the passes of one thread share.
struct PassContext {
  const Target &target;
  const Module &module;
  const CodeOptions &options;
  Function function = {};
  ControlFlow controlFlow = {}; ///< A pass that needs it calls `update` first.
};

/// Each thread has its own instance of a pass, which keeps its memory from one function to the next.
class Pass {
public:
  explicit Pass(PassContext &context)
      : target_(context.target), module_(context.module), options_(context.options),
        function_(context.function), flow_(context.controlFlow) {}
  Pass(const Pass &) = delete;
  Pass &operator=(const Pass &) = delete;
  virtual ~Pass() = default;
  /// Transforms the context's function. Throws CompileError for what it cannot compile.
  virtual void run() = 0;

protected:
  const Target &target_;
  const Module &module_;
  const CodeOptions &options_;
  Function &function_;
  ControlFlow &flow_;
};

} // namespace pleat
