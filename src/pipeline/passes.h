// The passes between import and emission, and the reasons for their order.
#pragma once

#include "target/pass.h"

namespace pleat {

struct PassEntry {
  std::string_view name;
  std::unique_ptr<Pass> (*create)(PassContext &);
  Phase takes, leaves;
  bool isOptional; ///< Left out at -O0.
  /// If set, checks what the pass guarantees to those after it.
  void (*verifyResult)(const PassContext &) = nullptr;
};

/// One reason why a pass comes before another.
struct PassOrder {
  std::string_view earlier, later;
  /// Whether the other order would fail on this function, or give wrong code. Null if it would only give
  /// slower code.
  bool (*isEssentialFor)(const Function &);
  std::string_view reason;
};

/// In the order in which they run.
std::span<const PassEntry> pipelinePasses();
std::span<const PassOrder> passOrders();
/// How many passes at the head of the pipeline fit imported code to the target. Every other pass needs all of
/// them, so they run on imported code even when another pass is to run alone.
size_t loweringPassCount();

} // namespace pleat
