#include "check/check.h"

#include "check/execution.h"
#include "check/neighbours.h"

namespace pleat {

FinalCodeChecker::FinalCodeChecker(const Target &target, const CodeOptions &options)
    : target_(target), options_(options), roles_(std::make_unique<check::FormRoles>(target)) {}

FinalCodeChecker::~FinalCodeChecker() = default;

void FinalCodeChecker::check(const Function &selected, const Function &laidOut) const {
  const check::Versions versions{target_, target_.machine(), *roles_, selected, laidOut};
  check::checkNeighbours(versions, options_.ignoresHazards);
  const check::Pairing pairing = check::pairInstructions(versions);
  const check::FrameTrace trace(versions, pairing);
  const check::FrameMap map(versions, pairing, trace);
  check::execute(versions, pairing, trace, map);
}

} // namespace pleat
