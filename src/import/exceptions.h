// Invoke, landing pads and resume, for personalities that use the tables of the Itanium C++ ABI. An invoke
// becomes a Try that comes before its call, so that nothing which follows the call is taken to be there in
// the landing pad:
//
//   invoke void @f()           =>             try calling, landing
//       to label %next               calling: call @f lands landing
//       unwind label %pad                     jump next
//                                    landing: jump pad(caught exception, caught selector)
#pragma once

#include "import/calls.h"
#include "import/control.h"

namespace pleat {

class ExceptionImporter {
public:
  ExceptionImporter(Translation &in, BlockImporter &blocks, CallImporter &calls)
      : in_(in), blocks_(blocks), calls_(calls) {}

  /// At the start of each function.
  void importPersonality();
  void importInvoke(const Item &invoke);
  void importResume(const Item &resume);

private:
  uint32_t clausesOf(const Item &pad);

  Translation &in_;
  BlockImporter &blocks_;
  CallImporter &calls_;
  bool hasUsablePersonality_ = false;
  std::vector<uint32_t> pads_; ///< By block: the position in SourceFacts::pads, once there is one.
};

/// The symbol of an exception's type. None stands for every type.
SymbolId exceptionTypeOf(Translation &in, const llvm::Constant *typeInfo);

} // namespace pleat
