#include "pipeline/pass_plan.h"

#include "ir/verify.h"
#include "text/records.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace pleat {
namespace {

constexpr std::string_view importName = "import";

/// How many passes have run once this one has: 0 for "import".
size_t countThrough(std::string_view name) {
  if (name == importName)
    return 0;
  std::string known(importName);
  for (const auto &[position, pass] : llvm::enumerate(pipelinePasses())) {
    if (pass.name == name)
      return position + 1;
    known += ", " + std::string(pass.name);
  }
  throw CompileError("unknown pass '" + std::string(name) + "'; the passes are " + known);
}

std::string quotedName(size_t pass) { return "'" + std::string(pipelinePasses()[pass].name) + "'"; }

/// The first required pass from `first` on, or else `end`.
size_t firstRequired(size_t first, size_t end) {
  while (first < end && pipelinePasses()[first].isOptional)
    ++first;
  return std::min(first, end);
}

} // namespace

PassPlan::PassPlan(const PipelineOptions &options)
    : optimizes_(options.code.optimizes()), runsNone_(options.runPass == importName),
      printAfter_(options.printAfter) {
  if (!options.printAfter.empty())
    countThrough(options.printAfter);
  if (!options.lastPass.empty())
    next_ = countThrough(options.lastPass);
  if (!options.runPass.empty() && !runsNone_)
    alone_ = countThrough(options.runPass) - 1;
}

bool PassPlan::includes(size_t pass) const {
  if (alone_)
    return pass == *alone_ || pass < std::min(*alone_, loweringPassCount());
  return !runsNone_ && (optimizes_ || !pipelinePasses()[pass].isOptional);
}

size_t PassPlan::startOf(const PassContext &context) const {
  const std::span<const PassEntry> passes = pipelinePasses();
  const Phase phase = context.function.phase;
  const auto phaseAt = [&](size_t pass) {
    return pass < passes.size() ? passes[pass].takes : passes.back().leaves;
  };
  const auto wrongPhase = [&](const std::string &claim, Phase wanted) {
    return CompileError(claim + " " + std::string(text::nameOf(wanted)) + " code, but this is " +
                        std::string(text::nameOf(phase)) + " code");
  };
  if (next_ && *next_ != 0 && phaseAt(*next_) != phase)
    throw wrongPhase("the text says that it is after " + quotedName(*next_ - 1) + ", which leaves",
                     phaseAt(*next_));
  size_t start = next_.value_or(0);
  while (start < passes.size() && passes[start].takes < phase)
    ++start;
  if (alone_) {
    const bool isLoweredFirst = phase == Phase::Imported && passes[*alone_].takes == Phase::Generic;
    if (passes[*alone_].takes != phase && !isLoweredFirst)
      throw wrongPhase(quotedName(*alone_) + " takes", passes[*alone_].takes);
    // Optional passes may be repeated in any order, but nothing goes back past a required one.
    if (const size_t passed = firstRequired(*alone_, start); passed < start)
      throw CompileError("it is too late for " + quotedName(*alone_) + ": the code has been through " +
                         quotedName(passed));
    start = isLoweredFirst ? start : *alone_;
  }
  if (alone_ || (!runsNone_ && start > loweringPassCount()))
    requireReady(context, start);
  return start;
}

/// A pass that will run may depend on an earlier one that will not. If the input says that it has not been
/// through that one, this is an error. Otherwise the code must look as if it had.
void PassPlan::requireReady(const PassContext &context, size_t start) const {
  const bool isImported = context.function.phase == Phase::Imported;
  const auto runs = [&](size_t pass) { return pass >= start && includes(pass); };
  for (const PassOrder &order : passOrders()) {
    const size_t earlier = countThrough(order.earlier) - 1, later = countThrough(order.later) - 1;
    const PassEntry &skipped = pipelinePasses()[earlier];
    if (!runs(later) || runs(earlier) || skipped.isOptional || earlier < loweringPassCount() ||
        (!isImported && skipped.leaves != context.function.phase) || !order.isEssentialFor ||
        !order.isEssentialFor(context.function))
      continue;
    const std::string demand = quotedName(later) + " must follow " + quotedName(earlier);
    if (isImported || (next_ && *next_ <= earlier))
      throw CompileError(demand + ": " + std::string(order.reason));
    try {
      if (skipped.verifyResult)
        skipped.verifyResult(context);
    } catch (const InvalidCode &fault) {
      throw CompileError(demand + ": " + fault.what());
    }
  }
}

std::string_view PassPlan::lastPassOfText() const {
  const auto nameAfter = [](size_t count) {
    return count == 0 ? importName : pipelinePasses()[count - 1].name;
  };
  if (!alone_ && !runsNone_ && printAfter_ != importName)
    return printAfter_;
  if (alone_ && !pipelinePasses()[*alone_].isOptional)
    return pipelinePasses()[*alone_].name;
  if (!next_)
    return {};
  if (!alone_)
    return nameAfter(*next_);
  // An optional pass that has run ahead of a required one leaves the code where it was.
  const size_t next = std::max(*next_, loweringPassCount());
  return nameAfter(firstRequired(next, *alone_) < *alone_ ? next : std::max(next, *alone_ + 1));
}

} // namespace pleat
