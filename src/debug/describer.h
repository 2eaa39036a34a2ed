// Describes a laid-out function for a debugger, in one walk over its code: its lines, its scopes, where its
// variables are, and what its calls pass.
#pragma once

#include "debug/variables.h"

namespace pleat {

/// Each thread has its own.
class FunctionDescriber {
public:
  FunctionDescriber(const Target &target, const Module &module) : target_(target), module_(module) {}

  /// For a function with debug information.
  std::shared_ptr<FunctionDescription> describe(const Function &function);

private:
  static constexpr uint32_t none = ~0U;

  uint32_t firstLocationIn(Range positions) const;
  void findInheritedLocations();
  void describePart(const DebugContents::Part &part);
  void moveTo(uint32_t location, CodeMark mark, bool startsBlock, bool isOwn);
  void describeCall(const FunctionDebugInfo::Call &call, CodeMark returnsTo);
  void placeLabels();

  const Target &target_;
  const Module &module_;
  DebugContents contents_{target_};
  DebugExpressions expressions_{target_, contents_};
  DebugVariables variables_{contents_, expressions_};

  const Function *function_ = nullptr;
  const FunctionDebugInfo *info_ = nullptr;
  FunctionDescription *description_ = nullptr;
  uint32_t scope_ = 0;
  bool isInPrologue_ = false;
  IdVector<Value, uint32_t> calls_; ///< By instruction: an index into the information's calls.
  struct BlockLocations {
    uint32_t first = 0, last = 0, inherited = none;
  };
  IdVector<BlockId, BlockLocations> blocks_;
  std::vector<CodeMark> reached_; ///< By location: where its code first starts. Only if there are labels.
};

} // namespace pleat
