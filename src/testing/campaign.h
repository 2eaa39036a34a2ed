// Tests a description against the processor or an emulator, for `pleat-target test`.
//
// Each form runs on edge and random operands, and must leave what its semantics predict. Each row of the fold
// table runs both ways, and the two must agree:
//
//   movl (%rsi), %ecx; addl %ecx, %eax     against     addl (%rsi), %eax
#pragma once

#include "describe/fold_table.h"
#include "describe/test_bed.h"

namespace pleat::testing {

struct CampaignOptions {
  std::string only; ///< A regular expression. A row is tested if the name of either of its forms matches.
  std::string recording; ///< The file of results from a processor that has all the features, if there is one.
  bool records = false;  ///< Rewrites that file.
  bool simulates = false; ///< Acts as if the processor had only the test bed's common features.
};

/// Prints each failure and then the counts, and returns whether all passed. Throws CompileError if it cannot
/// run.
bool runCampaign(model::Description &description, std::span<const model::FoldRow> rows,
                 const model::TestBed &bed, const CampaignOptions &options, llvm::raw_ostream &out);

} // namespace pleat::testing
