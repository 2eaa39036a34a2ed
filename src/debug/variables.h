// Follows a function's variables through its final code, and notes where each is over which stretch.
//
// A variable is looked at again only if its meaning has changed or a home that it relies on, and only while
// the code is in its scope. So the work grows with the size of the result.
#pragma once

#include "debug/expressions.h"

namespace pleat {

class DebugVariables {
public:
  DebugVariables(DebugContents &contents, DebugExpressions &expressions)
      : contents_(contents), expressions_(expressions) {}

  void start(const FunctionDebugInfo &info, FunctionDescription &description);
  /// The code from the mark on has this scope and this point. Marks must not decrease.
  void moveTo(uint32_t scope, uint32_t point, CodeMark mark) {
    if (scope != scope_)
      changeScope(scope, mark);
    if (point != point_)
      changePoint(point);
    update(mark);
  }
  /// Takes in what has happened to the homes.
  void update(CodeMark mark) {
    if (!contents_.overwritten.empty() || !contents_.arrived.empty() || !pending_.empty())
      describePending(mark);
  }
  /// Fills the description's scopes and variables.
  void finish(CodeMark end);
  /// Adds the last result of the expression writer to the description.
  FunctionDescription::Expression keepExpression();

private:
  static constexpr uint32_t none = ~0U;
  struct ScopeState {
    bool isOpen = false;
    CodeMark start = 0;      ///< Of its last stretch.
    CodeMark earlierEnd = 0; ///< Of the last stretch that is closed.
    uint32_t stale = none;   ///< A list of the variables that wait for it to open.
  };
  struct VariableState {
    bool isStale = true;
    CodeMark start = 0;
    FunctionDescription::Expression expression = {};
  };
  struct Link {
    uint32_t variable, next;
  };

  void wait(uint32_t &list, uint32_t variable);
  void wake(uint32_t &list);
  void markStale(uint32_t variable) {
    if (!std::exchange(variables_[variable].isStale, true))
      pending_.push_back(variable);
  }
  void changeScope(uint32_t next, CodeMark mark);
  void changePoint(uint32_t next);
  void describePending(CodeMark mark);
  void describe(uint32_t variable, CodeMark mark);
  void close(uint32_t variable, CodeMark end);

  DebugContents &contents_;
  DebugExpressions &expressions_;
  const FunctionDebugInfo *info_ = nullptr;
  FunctionDescription *description_ = nullptr;
  uint32_t scope_ = 0, point_ = 0;
  /// Keeps the time linear. Once it is spent, only the meanings that never change are known.
  int64_t budget_ = 0;
  std::vector<ScopeState> scopes_;
  std::vector<VariableState> variables_;
  std::vector<uint32_t> meanings_; ///< By piece.
  std::vector<uint32_t> pending_, path_;
  std::vector<Link> links_;
  uint32_t freeLinks_ = none;
  std::array<uint32_t, DebugContents::homeCount> users_ = {}; ///< By home: a list.
  std::vector<uint32_t> seekers_;                             ///< By watched value: a list.
  std::vector<std::pair<uint32_t, FunctionDescription::Stretch>> stretches_;
  std::vector<std::pair<uint32_t, FunctionDescription::Whereabouts>> whereabouts_;
};

} // namespace pleat
