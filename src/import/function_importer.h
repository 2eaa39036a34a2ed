// Turns one function body into imported code, in a single walk over its reachable blocks. The result is
// faithful: it keeps what the source says, and decides nothing that depends on a target. That is left to the
// pass `lower`.
//
//     define i32 @f(ptr %p) nounwind {                     function @f(%p: i64) -> i32, "ccc", nounwind
//       %q = getelementptr i32, ptr %p, i64 2                %q = add %p, 8
//       %x = load atomic i32, ptr %q acquire, align 4  =>    %x = load.i32 acquire %q
//       ret i32 %x                                           return %x
//     }
//
// The core is translation.h. Each family of instructions is a part of its own over that.
#pragma once

#include "import/calls.h"
#include "import/control.h"
#include "import/debug_bind_nodes.h"
#include "import/exceptions.h"

namespace pleat {

/// Each thread needs its own.
class FunctionImporter {
public:
  FunctionImporter(const GlobalImporter &globals, AttributeChecks checks)
      : in_(globals), calls_(in_, std::move(checks)) {}

  /// `function` is empty but for its symbol.
  void run(Body &body, Function &function);
  /// The reachable blocks of the last body, in the order in which they were imported.
  llvm::ArrayRef<uint32_t> importedBlocks() const { return order_; }
  /// The pointers of the last body that keepPointer has copied, each with the address of its copy.
  const llvm::DenseMap<const Item *, Value> &keptPointers() const { return keptPointers_; }
  /// For the optimizer, if the last body has debug information: by position, where each instruction starts.
  std::span<const CodePlace> places() const { return places_; }

private:
  void importInstruction(const Item &instruction);
  void importCall(const Item &call);
  void keepPointer(const Item &pointer);

  Translation in_;
  BlockImporter blocks_{in_};
  CallImporter calls_;
  ExceptionImporter exceptions_{in_, blocks_, calls_};
  std::optional<ObjectSizes> objectSizes_; ///< Only if the module asks for any.
  llvm::ArrayRef<uint32_t> order_;
  llvm::DenseMap<const Item *, Value> keptPointers_;
  std::vector<CodePlace> places_;
};

} // namespace pleat
