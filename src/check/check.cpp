#include "check/check.h"

#include "check/execution.h"
#include "check/neighbours.h"

#include <algorithm>

namespace pleat {
namespace {

/// Whether inline assembly takes an input in a stack pointer. Only its author knows where the frame is then.
bool setsStackPointer(const check::Versions &versions) {
  return std::ranges::any_of(versions.selected.assemblies, [&](const InlineAssembly &assembly) {
    return std::ranges::any_of(assembly.slots, [&](const Slot &slot) {
      return slot.role == Slot::Role::Input && versions.isStackPointer(slot.fixed);
    });
  });
}

} // namespace

FinalCodeChecker::FinalCodeChecker(const Target &target, const CodeOptions &options)
    : target_(target), options_(options), roles_(std::make_unique<check::FormRoles>(target)),
      unfuser_(std::make_unique<check::Unfuser>(target)) {}

FinalCodeChecker::~FinalCodeChecker() = default;

void FinalCodeChecker::check(const Function &selected, const Function &laidOut) const {
  const auto withParts = target_.fusions.empty() ? nullptr : std::make_unique<Function>(laidOut);
  const check::FusedParts parts = withParts ? unfuser_->addParts(*withParts) : check::FusedParts();
  const check::Versions versions{
      target_, target_.machine(), *roles_, selected, withParts ? *withParts : laidOut, parts};
  check::checkNeighbours(versions, options_.ignoresHazards);
  const check::Pairing pairing = check::pairInstructions(versions);
  if (setsStackPointer(versions))
    return;
  const check::FrameTrace trace(versions, pairing);
  const check::FrameMap map(versions, pairing, trace);
  check::execute(versions, pairing, trace, map);
}

} // namespace pleat
