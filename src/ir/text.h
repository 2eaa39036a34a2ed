// The words of the text form, which the printer and the parser share.
#pragma once

#include "ir/function.h"

namespace pleat::text {

template <class T>
struct Word {
  std::string_view spelling;
  T meaning;
};

inline constexpr Word<Node::Flag> nodeFlags[] = {
    {"nsw", Node::NoSignedWrap},  {"nuw", Node::NoUnsignedWrap},          {"exact", Node::Exact},
    {"volatile", Node::Volatile}, {"invariant", Node::Invariant},         {"strict", Node::StrictFloat},
    {"nonans", Node::NoNaNs},     {"unpredictable", Node::Unpredictable}, {"mustraise", Node::MustRaise},
    {"signals", Node::Signals}};

inline constexpr Word<Passing::Flag> passingFlags[] = {
    {"zeroext", Passing::ZeroExtended}, {"signext", Passing::SignExtended}, {"sret", Passing::ResultPointer},
    {"byval", Passing::InMemory},       {"unnamed", Passing::Unnamed},      {"inreg", Passing::Marked},
    {"carried", Passing::Carried},      {"nest", Passing::Chain},           {"lane", Passing::OneLane}};

inline constexpr Word<bool FunctionAttributes::*> attributes[] = {
    {"framepointer", &FunctionAttributes::keepsFramePointer},
    {"unwind", &FunctionAttributes::needsUnwindTable},
    {"noredzone", &FunctionAttributes::avoidsRedZone},
    {"returnstwice", &FunctionAttributes::callsReturnsTwice},
    {"optsize", &FunctionAttributes::optimizesForSize},
    {"nojumptables", &FunctionAttributes::avoidsJumpTables},
    {"strictfp", &FunctionAttributes::hasStrictFloats},
    {"realigns", &FunctionAttributes::realignsStack},
    {"probes", &FunctionAttributes::probesStack},
    {"markstargets", &FunctionAttributes::marksBranchTargets},
    {"untracked", &FunctionAttributes::isUntracked},
    {"nomerge", &FunctionAttributes::keepsCallsApart},
    {"musttail", &FunctionAttributes::requiresTailCall},
    {"savesall", &FunctionAttributes::savesAllRegisters}};

/// Each of these is indexed by its enumeration.
inline constexpr std::string_view phases[] = {"generic", "selected", "allocated", "laidout"};
inline constexpr std::string_view stackObjectKinds[] = {"object", "spill", "incoming", "outgoing",
                                                        "taken",  "small", "buffer",   "guard"};
inline constexpr std::string_view localSymbolKinds[] = {"constant", "jumptable", "label", "library"};

/// A name with any other character is quoted.
constexpr bool isWordCharacter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '.';
}

} // namespace pleat::text
