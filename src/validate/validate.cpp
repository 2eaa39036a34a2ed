#include "validate/validate.h"

#include "ir/error.h"
#include "legalize/passes.h"
#include "prepare/passes.h"
#include "validate/cases.h"
#include "validate/feature_sets.h"
#include "validate/refinement.h"

#include <unordered_set>

namespace pleat::validate {
namespace {

/// Runs the pass on the case that has just been drawn. Null if there is nothing to claim.
std::shared_ptr<Translation> translate(Pass &pass, bool legalizes, const Sketch &sketch) {
  const auto result = std::make_shared<Translation>();
  result->before = *takeSnapshot(sketch);
  try {
    pass.run();
  } catch (const CompileError &) {
    return nullptr;
  }
  std::optional<Snapshot> after = takeSnapshot(sketch);
  if (!after || after->digest == result->before.digest)
    return nullptr;
  result->after = std::move(*after);
  if (legalizes)
    result->carriers = Carriers(sketch.shapes(), result->before);
  return result;
}

} // namespace

std::vector<prove::Claim> claimsAbout(const PassUnderTest &pass, const Target &target,
                                      llvm::ArrayRef<FeatureSet> featureSets) {
  std::vector<prove::Claim> claims;
  std::unordered_set<uint64_t> keys;
  const Module module;
  const CodeOptions options{.assumesLibrary = true};
  PassContext context{target, module, options};
  const std::unique_ptr<Pass> instance = pass.create(context);
  for (const FeatureSet features : featureSets) {
    const std::string featureNames = nameOf(target, features);
    Sketch sketch(context, features, [&](const Sketch &drawn) {
      const std::shared_ptr<const Translation> code = translate(*instance, pass.legalizes, drawn);
      if (!code)
        return;
      prove::Key key(pass.kind);
      key.add(code->before.digest).add(code->after.digest).add(code->carriers ? code->carriers->digest() : 0);
      if (fusesVectorOfHalves(code->before))
        key.add(1);
      if (keys.insert(key.value()).second)
        claims.push_back({pass.kind, key.value(),
                          [=] { return code->before.formula() + " with " + featureNames; },
                          [code](prove::Goal &goal) { stateRefinement(*code, goal); }});
    });
    pass.drawCases(sketch);
  }
  return claims;
}

std::vector<prove::Claim> claimsAboutPasses(const Target &target) {
  const auto drawLegalization = [](Sketch &sketch) {
    drawArithmetic(sketch);
    drawConversions(sketch);
    drawLaneMoves(sketch);
    drawAccesses(sketch);
  };
  const std::vector<FeatureSet> featureSets = featureSetsOf(target);
  std::vector<prove::Claim> claims =
      claimsAbout({"legalization", createLegalizer, true, drawLegalization}, target, featureSets);
  for (prove::Claim &claim :
       claimsAbout({"simplification", createSimplification, false, drawSimplifications}, target, featureSets))
    claims.push_back(std::move(claim));
  return claims;
}

} // namespace pleat::validate
