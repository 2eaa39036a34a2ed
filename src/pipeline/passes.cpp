// To add a pass, give it a row in `passes`, and at least one in `orders` that says why it stands there. The
// static assertions at the end check the two tables against each other.
#include "pipeline/passes.h"
#include "pipeline/pass_results.h"

#include "allocate/passes.h"
#include "bank/passes.h"
#include "finish/passes.h"
#include "legalize/passes.h"
#include "lower/passes.h"
#include "prepare/passes.h"
#include "select/passes.h"

#include <algorithm>

namespace pleat {
namespace table {

using enum Phase;
constexpr bool optional = true, required = false;

// clang-format off
constexpr PassEntry passes[] = {
    // name                   factory                    takes      leaves
    {"lower",                 createLowering,            Imported,  Generic,   required},
    {"lower-bank",            createBankLowering,        Generic,   Generic,   required},
    {"lower-switches",        createSwitchLowering,      Generic,   Generic,   required, verifyNoSwitches},
    {"interleave-accesses",   createAccessInterleaving,  Generic,   Generic,   optional},
    {"form-branches",         createBranchFormation,     Generic,   Generic,   optional},
    {"reduce-strength",       createStrengthReduction,   Generic,   Generic,   optional},
    {"simplify",              createSimplification,      Generic,   Generic,   optional},
    {"move-code",             createCodeMotion,          Generic,   Generic,   optional},
    {"choose-mask-registers", createMaskRegisterChoice,  Generic,   Generic,   optional},
    {"order-floats",          createStrictFloatOrdering, Generic,   Generic,   required},
    {"legalize",              createLegalizer,           Generic,   Generic,   required, verifyLegalTypes},
    {"order-vectors",         createVectorOrdering,      Generic,   Generic,   optional},
    {"widen",                 createWidening,            Generic,   Generic,   optional, verifyLegalTypes},
    {"split-offsets",         createOffsetSplitting,     Generic,   Generic,   optional},
    {"attach-landings",       createLandingAttachment,   Generic,   Generic,   required, verifyLandingsAttached},
    {"select",                createSelector,            Generic,   Selected,  required},
    {"choose-classes",        createClassChoice,         Selected,  Selected,  optional},
    {"fuse",                  createInstructionFusion,   Selected,  Selected,  optional},
    {"allocate",              createAllocator,           Selected,  Allocated, required},
    {"peephole",              createPeephole,            Allocated, Allocated, optional},
    {"clean-registers",       createRegisterCleaning,    Allocated, Allocated, required},
    {"confine-masks",         createMaskConfinement,     Allocated, Allocated, required},
    {"pair-spills",           createSpillPairing,        Allocated, Allocated, optional},
    {"merge-tails",           createTailMerging,         Allocated, Allocated, optional},
    {"bank-frame",            createBankFrameLayout,     Allocated, Allocated, required},
    {"frame",                 createFrameLayout,         Allocated, Allocated, required, verifyNoStackObjects},
    {"layout",                createBlockLayout,         Allocated, LaidOut,   required},
    {"mark-targets",          createTargetMarking,       LaidOut,   LaidOut,   required},
    {"fill-hazards",          createHazardFilling,       LaidOut,   LaidOut,   required},
    {"fill-slots",            createSlotFilling,         LaidOut,   LaidOut,   required},
};
// clang-format on

// For which functions an order is essential.
constexpr bool always(const Function &) { return true; }
bool ifSwitches(const Function &function) { return function.mayContain(Op::Switch); }
bool ifLandings(const Function &function) { return function.mayContain(Op::Try); }
bool ifStrict(const Function &function) { return function.attributes.hasStrictFloats; }
bool ifOtherSpace(const Function &function) {
  return std::ranges::any_of(function.nodes, [](const Node &node) {
    return isOneOf(node.op, {Op::Load, Op::Store}) && node.access().isInOtherSpace;
  });
}
constexpr std::nullptr_t forSpeed = nullptr;

constexpr PassOrder orders[] = {
    {"lower", "lower-bank", always,
     "lower makes accesses too, and leaves those to the bank's address space as they are"},
    {"lower-bank", "simplify", ifOtherSpace,
     "simplify would merge and expand accesses as if there were one memory"},
    {"lower-switches", "simplify", forSpeed, "the comparisons of a search tree can be simplified and shared"},
    {"lower-switches", "legalize", ifSwitches, "the legalizer has no rule for a switch"},
    {"interleave-accesses", "simplify", forSpeed,
     "simplify would turn some of the shuffles into shifts and masks"},
    {"form-branches", "move-code", forSpeed,
     "code motion sinks the computations that a new branch has made conditional"},
    {"reduce-strength", "simplify", forSpeed,
     "the start and end values of a new induction variable usually fold"},
    {"simplify", "move-code", forSpeed, "code motion deletes the dead code that simplification leaves"},
    {"move-code", "choose-mask-registers", forSpeed,
     "a move between register files is weighed by how often its final block runs"},
    {"move-code", "order-floats", ifStrict,
     "nothing may part a strict comparison from its user once they have been brought together"},
    {"choose-mask-registers", "legalize", always,
     "the passes up to here may use any type and operation, and only the legalizer removes the illegal ones"},
    {"order-floats", "legalize", ifStrict,
     "the legalizer may repeat a strict comparison, which is safe only next to its user"},
    {"legalize", "order-vectors", forSpeed, "splitting long vectors is what makes too many values live"},
    {"legalize", "widen", always,
     "the legalizer adds most of the extensions, and settles how values are passed"},
    {"widen", "attach-landings", ifLandings,
     "widen adds code after a call, and a Try must follow its call directly"},
    {"legalize", "split-offsets", forSpeed, "the accesses that the legalizer splits can share a base too"},
    {"legalize", "attach-landings", ifLandings,
     "the legalizer adds code after a call, and a Try must follow its call directly"},
    {"legalize", "select", always, "the selector has rules only for legal types and operations"},
    {"attach-landings", "select", ifLandings, "the edge to a landing pad must leave from the call itself"},
    {"select", "choose-classes", always, "only the forms show where a value moves between register classes"},
    {"select", "allocate", always, "an instruction's form says which registers it can take"},
    {"choose-classes", "fuse", forSpeed, "a fused instruction has no twin in another class"},
    {"fuse", "allocate", forSpeed, "on values, no reuse of a register keeps two instructions apart"},
    {"pair-spills", "frame", forSpeed, "spill slots can be made neighbours only before they have offsets"},
    {"allocate", "peephole", always, "the cheaper forms depend on which registers were chosen"},
    {"peephole", "merge-tails", forSpeed, "instructions are compared in their final forms"},
    {"clean-registers", "frame", always,
     "the epilogue goes directly before a return, and so after the cleaning instruction"},
    {"confine-masks", "merge-tails", always,
     "a stretch in which lanes are switched off must still lie within one block"},
    {"merge-tails", "frame", forSpeed, "returns that have been merged share one epilogue"},
    {"bank-frame", "frame", always, "a spill slot in the bank must not get space in the stack frame too"},
    {"frame", "layout", always,
     "layout repeats epilogues and follows the unwind state, and leaves no terminators to add blocks by"},
    {"layout", "mark-targets", always, "layout moves labels from empty blocks to their successors"},
    {"mark-targets", "fill-hazards", always, "a hazard depends on which instructions are finally neighbours"},
    {"fill-hazards", "fill-slots", always, "nothing may move between a jump and its delay slot"},
};

constexpr size_t positionOf(std::string_view name) {
  return std::ranges::find(passes, name, &PassEntry::name) - std::begin(passes);
}

static_assert(std::ranges::adjacent_find(passes,
                                         [](const PassEntry &pass, const PassEntry &next) {
                                           return pass.leaves != next.takes;
                                         }) == std::end(passes),
              "each pass must take the phase that the one before it leaves");
static_assert(std::ranges::none_of(passes,
                                   [](const PassEntry &pass) {
                                     return pass.isOptional && pass.takes != pass.leaves;
                                   }),
              "an optional pass cannot change the phase");
static_assert(std::ranges::all_of(orders,
                                  [](const PassOrder &order) {
                                    return positionOf(order.earlier) < positionOf(order.later) &&
                                           positionOf(order.later) < std::size(passes);
                                  }),
              "the passes do not stand as an entry of `orders` demands, or the entry misspells one");
static_assert(std::ranges::all_of(passes,
                                  [](const PassEntry &pass) {
                                    return std::ranges::count(orders, pass.name, &PassOrder::earlier) != 0 ||
                                           std::ranges::count(orders, pass.name, &PassOrder::later) != 0;
                                  }),
              "every pass needs an entry of `orders` that says why it stands where it does");

} // namespace table

std::span<const PassEntry> pipelinePasses() { return table::passes; }
std::span<const PassOrder> passOrders() { return table::orders; }
size_t loweringPassCount() { return table::positionOf("lower-switches"); }

} // namespace pleat
