#include "import/loops.h"

namespace pleat {
namespace {

using metadata::List;

/// A property without a value counts as 1.
std::optional<uint32_t> settingOf(const List &properties, llvm::StringRef name) {
  const List *property = propertyOf(properties, name);
  if (!property)
    return std::nullopt;
  const auto *number = property->at<metadata::Number>(1);
  return number ? std::min<uint64_t>(number->words.front(), UINT16_MAX) : 1;
}

uint32_t unrollingOf(const List &properties) {
  if (settingOf(properties, "llvm.loop.unroll.disable"))
    return 1;
  if (settingOf(properties, "llvm.loop.unroll.full") || settingOf(properties, "llvm.loop.unroll.enable"))
    return SourceLoop::fully;
  return settingOf(properties, "llvm.loop.unroll.count").value_or(0);
}

SourcePlace placeOf(const List &properties, SourcePool &pool) {
  const auto *start = properties.at<metadata::Location>(1);
  if (!start || !start->scope || !start->scope->file)
    return {};
  const metadata::Entity &file = *start->scope->file;
  return {pool.intern(textOf(file.secondName)), pool.intern(textOf(file.name)), start->line, start->column};
}

/// The promise holds only if every access of the loop belongs to a group that it names. `blocks` include the
/// loop's.
bool isParallel(const Body &body, const List &properties, llvm::ArrayRef<uint32_t> blocks) {
  const List *named = propertyOf(properties, "llvm.loop.parallel_accesses");
  if (!named)
    return false;
  const auto isNamed = [&](const metadata::Any *group) { return llvm::is_contained(named->members, group); };
  const auto isCovered = [&](const Item *item) {
    const bool accesses =
        item->opcode == llvm::Instruction::Load || item->opcode == llvm::Instruction::Store ||
        (item->isCall() && !(item->calledFunction() && item->calledFunction()->doesNotAccessMemory()));
    const auto found = std::ranges::lower_bound(body.accessGroups, item->position, {},
                                                [](const auto &each) { return each.first->position; });
    return !accesses || (found != body.accessGroups.end() && found->first == item &&
                         (isNamed(found->second) || llvm::any_of(found->second->members, isNamed)));
  };
  return llvm::all_of(blocks, [&](uint32_t block) { return llvm::all_of(body.codeOf(block), isCovered); });
}

SourceLoop pragmasOf(const List &properties) {
  const auto choiceOf = [&](llvm::StringRef name) {
    const std::optional<uint32_t> setting = settingOf(properties, name);
    return setting ? std::optional(*setting != 0) : std::nullopt;
  };
  SourceLoop loop{.lanes = settingOf(properties, "llvm.loop.vectorize.width").value_or(0),
                  .interleaving = settingOf(properties, "llvm.loop.interleave.count").value_or(0),
                  .unrolling = unrollingOf(properties),
                  .vectorizes = choiceOf("llvm.loop.vectorize.enable"),
                  .masksRemainder = choiceOf("llvm.loop.vectorize.predicate.enable")};
  loop.isVectorized = choiceOf("llvm.loop.isvectorized") == true;
  if (settingOf(properties, "llvm.loop.disable_nonforced") && !loop.vectorizes)
    loop.vectorizes = false;
  // Where both are asked for, clang puts the unrolling there.
  if (const List *afterwards = propertyOf(properties, "llvm.loop.vectorize.followup_all");
      afterwards && loop.unrolling == 0)
    loop.unrolling = unrollingOf(*afterwards);
  return loop;
}

} // namespace

void importLoops(Translation &in, const BlockImporter &blocks, llvm::ArrayRef<uint32_t> order) {
  // Blocks are numbered in reverse postorder, so a loop's lie between its header and its last latch.
  for (const auto &[branch, properties] : in.body().loops) {
    const BlockId latch = branch->isTerminator() ? blocks.idOf(branch->block) : BlockId();
    BlockId header;
    for (const uint32_t successor : latch ? branch->numbers : llvm::ArrayRef<uint32_t>())
      if (const BlockId id = blocks.idOf(successor); id <= latch && (!header || id > header))
        header = id;
    if (!header)
      continue;
    SourceLoop loop = pragmasOf(*properties);
    loop.place = placeOf(*properties, in.globals.pool());
    const uint32_t first = header.index - blocks.idOf(order.front()).index;
    loop.isParallel = isParallel(in.body(), *properties, order.slice(first, latch.index - header.index + 1));
    if (loop == SourceLoop())
      continue;
    SourceLoop &known = in.facts().loops.try_emplace(header.index, loop).first->second;
    known.isParallel &= loop.isParallel;
  }
}

} // namespace pleat
