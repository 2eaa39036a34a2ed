// An instruction with no location, such as a spill, counts as part of the one before it. At the head of a
// block it belongs to the one after it, since the code before it in memory need not have run.
#include "debug/describer.h"

#include <algorithm>

namespace pleat {

uint32_t FunctionDescriber::firstLocationIn(Range positions) const {
  for (uint32_t position = positions.first; position < positions.end(); ++position)
    if (const uint32_t location = (*function_)[contents_.instructionAt(position)].location)
      return location;
  return 0;
}

/// A block that has no location at all takes the one at which its predecessors end, if they agree, or else
/// the one at which its only successor starts.
void FunctionDescriber::findInheritedLocations() {
  blocks_.assign(function_->blocks.size(), {});
  bool lacksAny = false;
  for (const DebugContents::Part &part : contents_.parts()) {
    if (part.isCopy)
      continue;
    BlockLocations &own = blocks_[part.block];
    own.first = firstLocationIn(part.positions);
    lacksAny |= own.first == 0;
    for (uint32_t position = part.positions.end(); own.first != 0 && own.last == 0;)
      own.last = (*function_)[contents_.instructionAt(--position)].location;
  }
  blocks_[function_->order.front()].inherited = FunctionDebugInfo::openingLocation;
  if (!lacksAny)
    return;
  for (const BlockId block : contents_.reversePostorder()) {
    const uint32_t end = blocks_[block].last != 0 ? blocks_[block].last : blocks_[block].inherited;
    for (const EdgeId edge : function_->successors(block)) {
      uint32_t &start = blocks_[(*function_)[edge].to].inherited;
      start = start == none || start == end ? end : 0;
    }
  }
  for (const BlockId block : llvm::reverse(contents_.reversePostorder()))
    if (const IdRange<EdgeId> edges = function_->successors(block);
        blocks_[block].inherited == 0 && edges.size() == 1) {
      const BlockLocations &next = blocks_[(*function_)[edges[0]].to];
      blocks_[block].inherited = next.first != 0 ? next.first : next.inherited;
    }
}

/// A location that is not the code's own starts no statement.
void FunctionDescriber::moveTo(uint32_t location, CodeMark mark, bool startsBlock, bool isOwn) {
  const FunctionDebugInfo::Location &next = info_->locations[location];
  const FunctionDescription::Row last = description_->rows.back();
  const bool endsPrologue = isOwn && next.line != 0 && std::exchange(isInPrologue_, false);
  const bool isNewLine = next.line != last.line || next.file != last.file;
  if (isNewLine || next.column != last.column || endsPrologue || next.scope != scope_ ||
      (isOwn && startsBlock && !last.startsStatement))
    description_->rows.push_back({mark, next.file, next.line, static_cast<uint16_t>(next.column),
                                  isOwn && next.line != 0 && (isNewLine || startsBlock || endsPrologue),
                                  endsPrologue});
  if (isOwn && location < reached_.size())
    reached_[location] = std::min(reached_[location], mark);
  variables_.moveTo(scope_ = next.scope, next.point, mark);
}

void FunctionDescriber::describeCall(const FunctionDebugInfo::Call &call, CodeMark returnsTo) {
  const Value instruction = function_->resolve(call.instruction);
  const bool isTail = leavesFunction((*function_)[instruction]), isShared = contents_.isShared(instruction);
  expressions_.writeDuringCall(isShared ? DebugTermId() : call.target, scope_);
  FunctionDescription::Call described{returnsTo,
                                      isTail,
                                      call.callee,
                                      variables_.keepExpression(),
                                      {static_cast<uint32_t>(description_->arguments.size()), 0}};
  // A debugger must know of every tail call, or it would take one function's arguments for another's.
  if (!described.callee && !described.target && !isTail)
    return;
  if (!isShared && (described.callee || described.target))
    for (const FunctionDebugInfo::Argument &argument : call.arguments.of(info_->arguments)) {
      expressions_.writeDuringCall(argument.term, scope_);
      if (const FunctionDescription::Expression value = variables_.keepExpression())
        description_->arguments.push_back({argument.reg, value});
    }
  described.arguments.count = description_->arguments.size() - described.arguments.first;
  description_->calls.push_back(described);
}

void FunctionDescriber::describePart(const DebugContents::Part &part) {
  const Range positions = part.positions;
  contents_.enter(part.block);
  const bool isEntry = part.block == function_->order.front();
  uint32_t location = firstLocationIn({positions.first, isEntry ? 1 : positions.count});
  if (location != 0)
    moveTo(location, markAt(positions.first), true, true);
  else if (const uint32_t inherited = blocks_[part.block].inherited; inherited != 0 && inherited != none)
    moveTo(inherited, markAt(positions.first), true, false);
  else
    variables_.moveTo(scope_, 0, markAt(positions.first));

  for (uint32_t position = positions.first; position < positions.end(); ++position) {
    const Value instruction = contents_.instructionAt(position);
    const Node &node = (*function_)[instruction];
    if (node.location != 0 && node.location != location)
      moveTo(location = node.location, markAt(position), false, true);
    else
      variables_.update(markAt(position));
    const uint32_t own = position;
    if (!isGeneric(node.op) && target_.form(node.op).is(Form::Calls | Form::Jumps)) {
      position += target_.form(node.op).is(Form::HasDelaySlot) ? 1 : 0;
      // A debugger looks up a caller's variables one byte before the return address. What the callee
      // overwrites must not count there.
      const bool isDescribed = !calls_.empty() && calls_[instruction] != none;
      // It also makes up frames for the functions that have made tail calls.
      if (isDescribed && leavesFunction(node))
        contents_.leaveFunction();
      else
        contents_.startCall(own);
      variables_.update(markBefore(position + 1));
      if (isDescribed)
        describeCall(info_->calls[calls_[instruction]], markAt(position + 1));
    }
    contents_.finish(own);
  }
}

void FunctionDescriber::placeLabels() {
  for (const FunctionDebugInfo::Label &label : info_->labels) {
    const std::span<const CodeMark> marks = label.locations.of(reached_);
    const auto first = std::ranges::find_if(marks, [](CodeMark mark) { return mark != none; });
    description_->labels.push_back(
        {label.entry, label.scope, first != marks.end() ? std::optional(*first) : std::nullopt});
  }
  std::ranges::sort(description_->labels, {},
                    [](const FunctionDescription::Label &each) { return std::pair(each.scope, each.entry); });
}

std::shared_ptr<FunctionDescription> FunctionDescriber::describe(const Function &function) {
  auto description = std::make_shared<FunctionDescription>();
  function_ = &function;
  info_ = function.debugInfo.get();
  description_ = description.get();
  description->unit = info_->unit;
  description->describesCalls = info_->describesCalls;
  contents_.analyze(function);
  expressions_.start(*info_, module_.debugInfo->version);
  variables_.start(*info_, *description);
  findInheritedLocations();
  calls_.assign(info_->calls.empty() ? 0 : function.nodes.size(), none);
  for (uint32_t index = 0; index < info_->calls.size(); ++index)
    calls_[function.resolve(info_->calls[index].instruction)] = index;
  reached_.assign(info_->labels.empty() ? 0 : info_->locations.size(), none);

  const FunctionDebugInfo::Location &opening = info_->locations[FunctionDebugInfo::openingLocation];
  description->rows.reserve(contents_.positionCount() / 2);
  description->rows.push_back({0, opening.file, opening.line, 0, true, false});
  scope_ = 0;
  isInPrologue_ = true;
  for (const DebugContents::Part &part : contents_.parts())
    if (!part.positions.empty())
      describePart(part);
  description->end = markAt(contents_.positionCount());
  variables_.finish(description->end);
  placeLabels();
  return description;
}

} // namespace pleat
