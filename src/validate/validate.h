// Translation validation of the passes whose rewrites are C++. Each claim comes from one case: a tiny
// function that has been run through the real pass. It says that the code which came out refines the code
// which went in.
//
//   %r: i32 = abs %a          ->          %s: i32 = ashr %a, i32 31
//                                         %x: i32 = xor %a, %s
//                                         %r: i32 = sub %x, %s
//
// The *_cases.cpp files draw the cases on a Sketch. Both versions are kept as Snapshots, from which the
// claim's key is made, and refinement.cpp runs those on symbols.
#pragma once

#include "prove/claim.h"
#include "target/pass.h"

namespace pleat::validate {

class Sketch;

/// Claims of the kinds "legalization" and "simplification". No two have the same key, and none refers to the
/// target.
std::vector<prove::Claim> claimsAboutPasses(const Target &target);

struct PassUnderTest {
  llvm::StringRef kind;
  std::function<std::unique_ptr<Pass>(PassContext &)> create;
  bool legalizes; ///< Its output carries values of illegal types in legal ones, and has no poison.
  std::function<void(Sketch &)> drawCases;
};

/// A claim for each case and feature set, unless the pass refuses the case, leaves it as it is, or calls a
/// function whose meaning is not known.
std::vector<prove::Claim> claimsAbout(const PassUnderTest &pass, const Target &target,
                                      llvm::ArrayRef<FeatureSet> featureSets);

} // namespace pleat::validate
