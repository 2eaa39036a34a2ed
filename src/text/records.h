// The text of each record of the IR. Each function here both prints and parses; see channel.h. It may store
// into its arguments in either direction, so the printer passes copies.
#pragma once

#include "ir/source_facts.h"
#include "text/channel.h"

namespace pleat::text {

// module_records.cpp. Where a `label` is given, it is what the text calls the thing. That differs from the
// real name only if two things share one.
void transcribe(Channel &io, Symbol &symbol, std::string_view label);
void transcribe(Channel &io, AliasClasses::Class &aliasClass, std::string_view label);
void transcribe(Channel &io, Variable &variable);
void transcribe(Channel &io, Initializer &initializer);
void transcribe(Channel &io, SectionChoice &placement);
void transcribeAliasee(Channel &io, Symbol &alias);
/// The members that are not lists of symbols, variables or initializers.
void transcribeSettings(Channel &io, Module &module);

// function_records.cpp
/// What follows a function's parameters.
void transcribeHeader(Channel &io, Function &function);
void transcribe(Channel &io, Passing &passing);
void transcribe(Channel &io, StackObject &object);
/// A jump table is given as its block, and positions among that block's edges.
struct JumpTable {
  BlockId block;
  std::vector<uint32_t> positions;
};
void transcribe(Channel &io, LocalSymbol &local, JumpTable &table, Function &function);
void transcribe(Channel &io, InlineAssembly &assembly);
void transcribe(Channel &io, ExceptionTables &tables);
/// What follows a block's parameters.
void transcribeBlock(Channel &io, BlockId block, Function &function);
/// The word for a phase, as in a function's header.
std::string_view nameOf(Phase phase);

// node_records.cpp
/// What follows an instruction's operands: its immediate and flags, and the tables that they lead to.
void transcribeDetails(Channel &io, Node &node, Function &function);
/// What follows the symbol of a Symbol node: how the legalizer has chosen to reach it.
void transcribeSymbolClass(Channel &io, Node &node);

// source_records.cpp: what only imported code has.
/// The convention of a function or a call whose text names none.
inline constexpr std::string_view usualSourceConvention = "ccc";
void transcribe(Channel &io, std::vector<SourceAttributes::Entry> &attributes);
void transcribe(Channel &io, SourceFacts &source);
void transcribe(Channel &io, SourceCall &call, SourceFacts &source);
void transcribe(Channel &io, SourceAssembly &assembly, SourceFacts &source);
void transcribe(Channel &io, LandingClauses &pad);
void transcribe(Channel &io, ObjectArrays &arrays);

/// Gives a channel a run of a pool as a vector of its own. If that changes its length, as reading does, the
/// run moves to the end of the pool.
template <class Item, class Visit>
void transcribeRun(std::vector<Item> &pool, Range &run, Visit visit) {
  std::vector<Item> items(run.of(pool).begin(), run.of(pool).end());
  visit(items);
  if (items.size() != run.count) {
    run = {static_cast<uint32_t>(pool.size()), static_cast<uint32_t>(items.size())};
    pool.resize(run.end());
  }
  std::ranges::copy(items, pool.begin() + run.first);
}

} // namespace pleat::text
