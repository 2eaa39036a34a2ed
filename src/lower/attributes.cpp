#include "lower/attributes.h"

#include "settings/features.h"
#include "settings/settings.h"

namespace pleat {
namespace {

/// Refuses features that bring a class of registers, but not the instructions that copy and spill them.
void requireTransfers(const Target &target, FeatureSet features) {
  const auto lacking = [&](const Transfer &transfer) { return transfer.features & ~features; };
  for (const LegalType &legal : target.legalTypes) {
    const auto transfers = target.registerClasses[legal.registerClass].transfers.of(target.transfers);
    if (legal.features != 0 && (legal.features & ~features) == 0 && !transfers.empty() &&
        std::ranges::all_of(transfers, lacking))
      refuse("target feature -" +
             llvm::StringRef(target.text(target.features[std::countr_zero(lacking(transfers[0]))].name)) +
             ", which leaves no way to copy a value of type " + legal.type.name());
  }
}

} // namespace
namespace {

/// The attributes for branch protection mean nothing to llc on the targets whose tables do not honour them.
bool asksFor(const Target &target, const SourceAttributes &set, std::string_view name) {
  if (!set.has(name) || set.valueOf(name) == "false" || set.valueOf(name) == "none")
    return false;
  const Setting *setting = findSetting(target, Setting::Kind::FunctionAttribute, name);
  return setting && setting->treatment == Setting::Treatment::Honoured;
}

uint8_t signingKeyOf(const Target &target, const SourceAttributes &set) {
  const std::string_view key = set.valueOf("sign-return-address-key");
  for (size_t index = 0; index < target.returnSignings.size(); ++index)
    if (key.empty() || key == target.text(target.returnSignings[index].key))
      return index;
  refuse("signing the return address with the key '" + llvm::Twine(key) + "'");
}

} // namespace

FunctionAttributes interpretAttributes(Lowering &code, const SourceAttributes &set) {
  const LoweringOptions &options = code.options.lowering;
  if (set.numberOf("stack-probe-size", stackProbeBytes) < stackProbeBytes)
    refuse("function attribute stack-probe-size");
  // As in LLVM, the attribute is another way to ask for the feature.
  const bool isSoft = set.valueOf("use-soft-float") == "true";
  if (isSoft && !findFeature(code.target, "soft-float"))
    refuse("function attribute use-soft-float");
  const FeatureRequest request{.processor = set.valueOf("target-cpu", options.processor),
                               .tuning = set.valueOf("tune-cpu"),
                               .list = std::string(set.valueOf("target-features", options.defaultFeatures)) +
                                       "," + options.features + (isSoft ? ",+soft-float" : ""),
                               .abi = code.module.abi,
                               .preferredVectorBits = set.numberOf("prefer-vector-width", 0),
                               .neededVectorBits = set.numberOf("min-legal-vector-width", ~uint64_t{0})};
  if (!code.knownFeatures || code.knownFeatures->first != request) {
    const FeatureSet features = featuresFor(code.target, request);
    requireTransfers(code.target, features);
    code.knownFeatures = {request, features};
  }
  // If the description cannot call a function that probes, the probes are inline. (llc then leaves them out.)
  const std::string_view probe = set.valueOf("probe-stack");
  const bool callsProbe =
      !probe.empty() && probe != "inline-asm" && !code.target.assemblySyntax().probeCall.empty();
  const std::string_view framePointer = set.valueOf("frame-pointer", options.framePointer);
  const bool chainsFrames = !framePointer.empty() && framePointer != "none" && !set.has("naked");
  const bool marksTargets = asksFor(code.target, set, "branch-target-enforcement");
  if (marksTargets && code.target.machine().branchMark == noForm)
    refuse("function attribute branch-target-enforcement");
  const bool signs = asksFor(code.target, set, "sign-return-address") && !set.has("naked");
  return {.features = code.knownFeatures->second,
          .keepsFramePointer = (callsProbe || framePointer == "all") && !set.has("naked"),
          .chainsFrames = chainsFrames && framePointer != "all",
          .avoidsRedZone = set.has("noredzone"),
          .realignsStack = set.has("stackrealign"),
          .optimizesForSize = options.favoursSize || set.has(SourceAttributes::ForSize),
          .avoidsJumpTables = set.valueOf("no-jump-tables") == "true",
          .probesStack = set.has("probe-stack"),
          .probeFunction = callsProbe ? probe : "",
          .frameLimit = set.numberOf("warn-stack-size", ~uint64_t{0}),
          .marksBranchTargets = code.module.marksBranchTargets || marksTargets,
          .isUntracked = code.module.marksBranchTargets && set.has(SourceAttributes::NoCfCheck),
          .signsReturn = signs,
          .signsInLeaves = signs && set.valueOf("sign-return-address") == "all",
          .signingKey = signs ? signingKeyOf(code.target, set) : uint8_t{0}};
}

} // namespace pleat
