#pragma once

#include "ir/control_flow.h"
#include "ir/source_facts.h"
#include "target/target.h"

#include <functional>
#include <memory>

namespace llvm {
class CallInst;
} // namespace llvm

namespace pleat {

/// What `lower` assumes where a function's attributes are silent.
struct LoweringOptions {
  std::string processor;
  std::string features;        ///< "+this,-that", applied after each function's own.
  std::string defaultFeatures; ///< For functions that list none.
  std::string framePointer;    ///< The value of the attribute frame-pointer.
  bool allowsTailCalls = true; ///< Those that are optional.
  bool trapsIfUnreachable = false;
  bool trapsAfterNoReturn = true; ///< If it traps at all.
  bool favoursSize = false;       ///< As if every function had the attribute optsize.
};

/// The form of the debug information.
struct DebugOptions {
  enum class Compression : uint8_t { None, Zlib, Zstd };
  /// If not empty, most of it is split off, and this is the name under which a debugger finds that part.
  std::string splitFile;
  Compression compression = Compression::None; ///< Of an object's sections.
  bool forcesFrameSection = false;             ///< Functions that are in .eh_frame are in .debug_frame too.
};

struct CodeOptions {
  LoweringOptions lowering;
  DebugOptions debug;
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

/// Something that the user should hear of, which does not stop the compilation.
struct Notice {
  enum class Kind : uint8_t {
    Warning,
    Remark, ///< Why code is slower than it might be.
    // These two are shown only to a user who asks about their `pass`.
    Passed, ///< What an optimization has done.
    Missed, ///< Why it could not.
  };
  Kind kind;
  std::string text;
  const llvm::CallInst *call = nullptr; ///< SourceCall::origin, if it is about a call that must not be made.
  const char *pass = nullptr;           ///< The name of LLVM's pass for the same job, by which users ask.
  SourcePlace place = {};
  size_t definition = 0; ///< Which of the input's functions it is about. The pipeline fills it in.
};

/// What the passes of one thread share.
struct PassContext {
  const Target &target;
  const Module &module;
  const CodeOptions &options;
  Function function = {};
  std::vector<Notice> notices = {}; ///< About the function at hand.
  ControlFlow controlFlow = {};     ///< A pass that needs it calls `update` first.
};

/// A thread's passes, which the optimizer may try code on while it prepares that thread's next function.
struct BackEnd {
  PassContext *context = nullptr;
  std::function<void()> select = {}; ///< Takes the context's function from imported to selected code.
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
